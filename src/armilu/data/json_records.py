"""Read the objects of a JSON Lines file, or of a JSON document that lists them, each with its place for messages."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from armilu.data.archives import File
from armilu.data.text_files import Line, at_place, read_source_text
from armilu.errors import DataError

#: How many lists and objects may lie one inside another. The public corpora need fewer than ten.
MAX_JSON_DEPTH = 200

type JsonObject = dict[str, Any]

_DECODER = json.JSONDecoder()
_SEPARATORS = re.compile(r"[\s,\ufeff]*")
#: The opening of a list, or of an object whose next field is on a line of its own.
_DOCUMENT = re.compile(r'\s*+(\[\s*([{"]|\]\s*\Z)|\{([^\n]*[{,:])?[ \t]*\n\s*"|\{[^\n]*\[[ \t]*\n)')
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def json_objects(path: File, member: str = "") -> Iterator[tuple[str, JsonObject]]:
    """Yield the place and content of each object in a file, or in the `member` of a zip archive.

    Raises DataError at the first object that is malformed or that cannot be stored as UTF-8.
    """
    text = read_source_text(path, member)
    check_encoding = _ESCAPED_SURROGATE.search(text)
    in_list = text.lstrip().startswith("[")

    def place_of(line: int, item: int) -> str:
        return f"{path}, line {line}" + (f", item {item}" if in_list else "")

    for place, content in _scan(text, place_of, in_list):
        if check_encoding:
            with at_place(place):
                json.dumps(content, ensure_ascii=False).encode()
        yield place, content


def json_document(path: File) -> JsonObject:
    """Read a file that holds one JSON object."""
    if len(objects := [content for _, content in json_objects(path)]) != 1:
        raise DataError(f"{path}: expected one JSON object, found {len(objects):,}")
    return objects[0]


def json_lines(lines: Iterable[Line]) -> Iterator[tuple[str, JsonObject] | DataError]:
    """Yield the place and content of each object in a stream. A bad line yields its error, and reading goes on."""
    for line in lines:
        try:
            with at_place(line.place):
                line.check()
            objects = list(_scan(line.text, lambda *_: line.place))  # noqa: B023
        except DataError as error:
            yield error
        else:
            yield from objects


def json_value(text: str) -> Any:
    """Decode a text that is one JSON value, within the limit on nesting. Call it inside `at_place`."""
    _check_depth(content := json.loads(text), text)
    return content


def is_json_document(opening: str) -> bool:
    """Tell from the start of a text whether it is a JSON list or indented JSON, as opposed to JSON Lines."""
    return _DOCUMENT.match(opening) is not None


def _scan(text: str, place_of: Callable[[int, int], str], in_list: bool = False) -> Iterator[tuple[str, JsonObject]]:
    """Yield the objects that follow each other in a text, on any lines, or that are the items of its one list.

    They are decoded one at a time, so that `place_of(line, item)` can say where each one starts.
    """
    text = text.rstrip()
    offset = text.index("[") + 1 if in_list else 0
    line, counted_to, number = 1, 0, 0
    while (offset := _skip_separators(text, offset)) < len(text):
        if in_list and offset == len(text) - 1 and text[offset] == "]":
            return
        line, counted_to, number = line + text.count("\n", counted_to, offset), offset, number + 1
        with at_place(place := place_of(line, number)):
            content, offset = _decode_object(text, offset, line)
        yield place, content
    if in_list:
        raise DataError(f"{place_of(line, number)}: the JSON list is never closed, so the file may be cut short")


def _skip_separators(text: str, offset: int) -> int:
    match = _SEPARATORS.match(text, offset)
    return match.end() if match else offset


def _decode_object(text: str, start: int, line: int) -> tuple[JsonObject, int]:
    """Decode the object that begins at `start`, on the line `line`, and return it with the offset of its end."""
    try:
        content, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        if error.lineno > line + 1:  # In an indented object, the fault may be far from the start.
            raise DataError(f"not JSON ({error.msg}, on line {error.lineno})") from None
        raise
    _check_depth(content, text[start:end])
    if not isinstance(content, dict):
        raise DataError(f"expected a JSON object, found {type(content).__name__}")
    return content, end


def _check_depth(content: Any, text: str) -> None:
    """Raise DataError if what a text decoded to is nested too deeply."""
    if not isinstance(content, dict | list) or text.count("{") + text.count("[") <= MAX_JSON_DEPTH:
        return
    level = [content]
    for _ in range(MAX_JSON_DEPTH):
        children = (parent.values() if isinstance(parent, dict) else parent for parent in level)
        if not (level := [child for some in children for child in some if isinstance(child, dict | list)]):
            return
    raise DataError(f"it is nested too deeply; the limit is {MAX_JSON_DEPTH} levels")
