"""Read Rasa's YAML training data, which is the format of Rasa 2 and 3."""

import re
from collections.abc import Iterator

import yaml

from armilu.data.archives import File
from armilu.data.corpus import ReaderOutput, left_out
from armilu.data.formats.rasa.examples import KINDS, declaration, read_marked
from armilu.data.text_files import at_place, read_source_text
from armilu.data.yaml_files import yaml_nodes
from armilu.errors import DataError

#: The key `nlu`, and then a list or an item's own key. In `config.yml` and `endpoints.yml` it has other keys.
_NLU = re.compile(rf"""^["']?nlu["']?\s*:(?:\s|#.*)*+(?:[-\[&*!]|(?:{"|".join(KINDS)})\s*:|\Z)""", re.MULTILINE)


def recognises(path: File, head: str) -> bool:
    """Tell whether a file lists training data under the key `nlu`. It may come late, after long lists of stories."""
    return bool(_NLU.search(read_source_text(path)))


def read(path: File) -> ReaderOutput:
    """Yield the turns and the declarations of a file."""
    root = yaml_nodes(path)
    with at_place(str(path)):
        if not isinstance(nlu := (top := _fields(root))["nlu"], yaml.SequenceNode) and nlu.value:
            raise DataError("`nlu` must be a list")
    yield from (
        left_out("part of a Rasa file that is no training example", key) for key in top if key not in ("nlu", "version")
    )
    for node in nlu.value or []:
        with at_place(f"{path}, line {node.start_mark.line + 1}"):
            item = _fields(node)
            if not (kind := next((key for key in KINDS if key in item), None)) or not isinstance(item[kind].value, str):
                raise DataError(f"expected one of {', '.join(KINDS)}, with a name")
            name, lines = item[kind].value, list(_lines(item["examples"])) if "examples" in item else []
        yield from _read_item(kind, name, [(f"{path}, line {number}", line) for number, line in lines])
        if "metadata" in item:
            yield left_out("metadata of an intent", name)


def _read_item(kind: str, name: str, lines: list[tuple[str, str]]) -> ReaderOutput:
    for place, line in lines:
        if re.match(r"examples\s*:", line):
            raise DataError(f"{place}: this item is indented so far that it counts as an example")
        if not line.startswith("-") or (kind == "intent" and not line[1:].strip()):
            raise DataError(f"{place}: an example is a dash and then its text")
    if not lines:
        yield left_out(f"{kind} without examples", name)
    elif kind != "intent":
        yield declaration(kind, name, (line[1:] for _, line in lines))
    else:
        for place, line in lines:
            with at_place(place):
                yield from read_marked(line[1:].strip(), name)


def _fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        raise DataError("expected keys with values")
    if len(fields := {key.value: value for key, value in node.value}) < len(node.value):
        raise DataError("a key stands twice; is a `- ` missing?")
    return fields


def _lines(node: yaml.Node) -> Iterator[tuple[int, str]]:
    """Yield the line number and the text of each example. The text starts with a dash."""
    if isinstance(node, yaml.SequenceNode):
        for example in node.value:
            text = example if isinstance(example, yaml.ScalarNode) else _fields(example)["text"]
            yield example.start_mark.line + 1, f"- {text.value.strip()}"
    elif getattr(node, "style", None) == ">":
        raise DataError("`examples: >` runs the examples together; write `examples: |`")
    else:
        numbered = enumerate(map(str.strip, node.value.split("\n")), node.start_mark.line + 2)
        yield from ((line, text) for line, text in numbered if text and not text.startswith("#"))
