"""Writes `api.md` from the docstrings, and `commands.md` from `--help`. Run it as `python -m docs.reference`."""

import inspect
import re
import textwrap
from annotationlib import Format
from argparse import ArgumentParser, HelpFormatter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import armilu
from armilu.cli import COMMANDS

_GROUPS = {
    "Parsing": "load Parser Parse ParsedAct DialogueParse resolve",
    "Commands as functions": "build train evaluate compare export push reproduce load_dataset score",
    "Their results": "BuildResult ModelResult Evaluation Comparison PushResult StudyResult",
    "Graphs": "loads dumps loads_dialogue locate to_bio from_bio Meaning Frame Slot Words Act Dialogue Bio",
    "Errors": "ArmiluError DataError GraphError ModelError HubError MissingExtraError",
}
_NOTICE = "<!-- `python -m docs.reference` writes this page. Edit the {} instead. -->"
_LISTS = re.compile(r"^(Args|Attributes|Raises):\n((?:    .*\n?)+)", re.MULTILINE)
_BLOCKS = re.compile(r"^(Returns|Example):\n((?:    .*\n?)+)", re.MULTILINE)


def pages() -> dict[str, str]:
    """Return the text of each page, by its file name."""
    return {name: "\n\n".join(parts) + "\n" for name, parts in (("api.md", _api()), ("commands.md", _commands()))}


def _api() -> Iterator[str]:
    assert set(" ".join(_GROUPS.values()).split()) == set(armilu.__all__) - {"__version__"}
    yield from ("# Python API", _NOTICE.format("docstrings"))
    yield (
        "Every name here is in the module `armilu`. `StrPath` is a string or a path. The examples that read "
        "`examples.csv` use the file from [Train on your own data](your-data.md)."
    )
    for title, names in _GROUPS.items():
        yield f"## {title}"
        for name in names.split():
            yield from _entry("###", name, member := getattr(armilu, name))
            for method in vars(member) if inspect.isclass(member) else ():
                own = getattr(member, method)
                public = not method.startswith("_") or method == "__call__"
                if public and (inspect.isroutine(own) or isinstance(own, property)):
                    yield from _entry("####", f"{name}.{method}", own)


def _entry(level: str, name: str, member: Any) -> Iterator[str]:
    yield f"{level} {name}"
    if inspect.isroutine(member):
        signature = inspect.signature(member, annotation_format=Format.STRING)
        signature = signature.replace(parameters=[p for p in signature.parameters.values() if p.name != "self"])
        yield f"```python\n{name}{signature.format(max_width=100 - len(name), quote_annotation_strings=False)}\n```"
    yield _BLOCKS.sub(_block, _LISTS.sub(_list, inspect.getdoc(member) or "")).rstrip()


def _list(section: re.Match[str]) -> str:
    items = re.sub(r"^(\S+):", r"- `\1`:", textwrap.dedent(section[2]), flags=re.MULTILINE).replace("\n    ", "\n  ")
    return f"**{section[1].replace('Args', 'Arguments')}**\n\n{items}"


def _block(section: re.Match[str]) -> str:
    text = re.sub(r" +# doctest:.*", "", textwrap.dedent(section[2])).rstrip()
    return f"```pycon\n{text}\n```\n" if section[1] == "Example" else f"**Returns:** {text}\n"


def _commands() -> Iterator[str]:
    yield from ("# Commands", _NOTICE.format("options in `src/armilu/cli`"))
    yield (
        "Results go to standard output, and progress to standard error. A mistake gives one line and a non-zero exit "
        "status. `parse` and `score` are in the core, `serve` and `demo` need the extras of those names, and the rest "
        "need `train`. Recordings also need `speech`."
    )
    for run, add_options in COMMANDS:
        formatter = partial(HelpFormatter, width=116, max_help_position=34)
        parser = ArgumentParser(f"armilu {run.__name__}", add_help=False, formatter_class=formatter, color=False)
        add_options(parser)
        yield from (f"## armilu {run.__name__}", str(run.__doc__), f"```text\n{parser.format_help()}```")


if __name__ == "__main__":
    for file, page in pages().items():
        Path(__file__).with_name(file).write_text(page, encoding="utf-8")
