"""Read the training examples of Rasa's `nlu.yml`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from armilu.data.corpus import DataWarning, ReaderOutput, Record, Synonym, Warnings
from armilu.data.slot_assignment import UNASSIGNED, unassigned_meaning
from armilu.data.spans import strip_markup, with_span
from armilu.data.text_files import at_place, read_source_text
from armilu.errors import DataError, reason
from armilu.notation import Act, Turn

CREDIT = ""

_KINDS = ("intent", "synonym", "regex", "lookup")
_MARK = re.compile(
    r"\[(?P<words>[^\[\]]+)\](?:\((?P<entity>[^():]+)(?::(?P<value>[^()]+))?\)|(?P<json>\{[^{}]+\}|\[\s*\{[^\[\]]+\]))"
)


def recognises(path: Path, head: str) -> bool:
    """Tell whether a file is YAML with the key `nlu`. The key may come late, after long lists of stories."""
    return path.suffix.lower() in (".yml", ".yaml") and bool(
        re.search(r"""^["']?nlu["']?\s*:""", read_source_text(path), re.M)
    )


def read(path: Path) -> ReaderOutput:
    """Yield a turn for each example, and each synonym. An intent called `a+b` is read as two intents."""
    for node in _nlu(path):
        with at_place(f"{path}, line {node.start_mark.line + 1}"):
            item = _fields(node)
            if not (kind := next((key for key in _KINDS if key in item), None)) or not isinstance(
                item[kind].value, str
            ):
                raise DataError(f"expected one of {', '.join(_KINDS)}, with a name")
            name, examples = item[kind].value, list(_examples(item["examples"])) if "examples" in item else []
        if kind == "synonym":
            yield from (Synonym(text.removeprefix("-"), name) for _, text in examples)
        elif kind == "intent" and examples:
            for line, example in examples:
                with at_place(f"{path}, line {line}"):
                    yield _record(example, name)
        else:
            yield DataWarning("regex, lookup table or intent without examples, left out", "", None, name)


def _nlu(path: Path) -> list[yaml.Node]:
    """Return the items under `nlu` as YAML nodes, which keep their line numbers and do not read `no` as a boolean."""
    try:
        root = yaml.compose(read_source_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", reason(error))
        raise DataError(f"{path}{f', line {mark.line + 1}' if mark else ''}: not YAML ({problem})") from None
    with at_place(str(path)):
        if not isinstance(nlu := _fields(root)["nlu"], yaml.SequenceNode) and nlu.value:
            raise DataError("`nlu` must be a list")
    return nlu.value or []


def _fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        raise DataError("expected keys with values")
    if len(fields := {key.value: value for key, value in node.value}) < len(node.value):
        raise DataError("a key stands twice; is a `- ` missing?")
    return fields


def _examples(node: yaml.Node) -> Iterator[tuple[int, str]]:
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


def _record(example: str, intent: str) -> Record:
    if not example.startswith("-") or not (example := example[1:].strip()):
        raise DataError("an example is a dash and then its text")
    if example.startswith(tuple(f"{kind}: " for kind in _KINDS)):
        raise DataError("this item is indented so far that it counts as an example")
    text, marks = strip_markup(example, _MARK, r"\] ?[({]|\[[^\[\]]*[({][^\[\]]*$")
    slots = []
    warnings: Warnings = []
    for mark, span in marks:
        entities = json.loads(mark["json"]) if mark["json"] else mark.groupdict()
        for entity in entities if isinstance(entities, list) else [entities]:
            name = ".".join(str(part) for part in (entity["entity"], entity.get("role"), entity.get("group")) if part)
            value = None if entity.get("value") is None else str(entity["value"])
            slots.append(with_span(Act(UNASSIGNED, name.strip(), mark["words"], value, *span), text, warnings))
    meaning = unassigned_meaning(intent.split("+"), slots)
    return Record(Turn(text, meaning, annotation={"intent": intent, "example": example}), warnings)
