"""Read the objects of a JSON Lines file, or of a JSON document that lists them, each with its place for messages."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from armilu.data.text_files import Line, at_place, read_source_text, split_lines
from armilu.errors import DataError

#: How many lists and objects may lie one inside another. The public corpora need fewer than ten.
MAX_JSON_DEPTH = 200

type JsonObject = dict[str, Any]

_DECODER = json.JSONDecoder()
_SEPARATORS = re.compile(r"[\s,\ufeff]*")
#: The opening of a list, or of an object whose next field is on a line of its own.
_DOCUMENT = re.compile(r'\s*+(\[\s*([{"]|\]\s*\Z)|\{([^\n]*[{,:])?[ \t]*\n\s*"|\{[^\n]*\[[ \t]*\n)')
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def json_objects(path: Path, member: str = "") -> Iterator[tuple[str, JsonObject]]:
    """Yield the place and content of each object in a file, or in the `member` of a zip archive.

    Raises DataError at the first object that is malformed or that cannot be stored as UTF-8.
    """
    text = read_source_text(path, member)
    check_encoding = _ESCAPED_SURROGATE.search(text)
    for found in _document_objects(text, path) if is_json_document(text) else json_lines(split_lines(text, path)):
        if isinstance(found, DataError):
            raise found
        if check_encoding:
            with at_place(found[0]):
                json.dumps(found[1], ensure_ascii=False).encode()
        yield found


def json_lines(lines: Iterable[Line]) -> Iterator[tuple[str, JsonObject] | DataError]:
    """Yield the place and content of each object in JSON Lines. A bad line yields its error, and reading goes on."""
    for line in lines:
        objects, offset = [], 0
        try:
            with at_place(line.place):
                line.check()
                while (offset := _skip_separators(line.text, offset)) < len(line.text):
                    content, offset = _decode_object(line.text, offset)
                    objects.append((line.place, content))
        except DataError as error:
            yield error
        else:
            yield from objects


def is_json_document(opening: str) -> bool:
    """Tell from the start of a text whether it is a JSON list or indented JSON, as opposed to JSON Lines."""
    return _DOCUMENT.match(opening) is not None


def _document_objects(text: str, path: Path) -> Iterator[tuple[str, JsonObject]]:
    """Decode one object at a time, so that a message can give the line on which it starts."""
    text = text.rstrip()
    in_list = text.lstrip().startswith("[")
    offset = text.index("[") + 1 if in_list else 0
    line, counted_to, number = 1, 0, 0
    while (offset := _skip_separators(text, offset)) < len(text):
        if in_list and offset == len(text) - 1 and text[offset] == "]":
            return
        line, counted_to, number = line + text.count("\n", counted_to, offset), offset, number + 1
        place = f"{path}, line {line}" + (f", item {number}" if in_list else "")
        with at_place(place):
            content, offset = _decode_object(text, offset)
        yield place, content
    if in_list:
        raise DataError(f"{path}: the JSON list is never closed, so the file may be cut short")


def _skip_separators(text: str, offset: int) -> int:
    match = _SEPARATORS.match(text, offset)
    return match.end() if match else offset


def _decode_object(text: str, start: int) -> tuple[JsonObject, int]:
    """Decode the object that begins at `start`, and return it with the offset of its end."""
    content, end = _DECODER.raw_decode(text, start)
    if text.count("{", start, end) + text.count("[", start, end) > MAX_JSON_DEPTH and _is_too_deep(content):
        raise DataError(f"it is nested too deeply; the limit is {MAX_JSON_DEPTH} levels")
    if not isinstance(content, dict):
        raise DataError(f"expected a JSON object, found {type(content).__name__}")
    return content, end


def _is_too_deep(content: Any) -> bool:
    level = [content]
    for _ in range(MAX_JSON_DEPTH):
        children = (parent.values() if isinstance(parent, dict) else parent for parent in level)
        if not (level := [child for some in children for child in some if isinstance(child, dict | list)]):
            return False
    return True
