"""Read Rasa's Markdown training data, which is the format of Rasa 1."""

import re
from collections.abc import Iterator

from armilu.data.archives import File
from armilu.data.corpus import ReaderOutput, left_out
from armilu.data.formats.rasa.examples import KINDS, declaration, read_marked
from armilu.data.formats.rasa.project import find_lookup_file, read_lookup_file
from armilu.data.text_files import at_place, read_source_text
from armilu.errors import DataError

_SECTION = re.compile(rf"^[ \t]*##[ \t]*({'|'.join(KINDS)})[ \t]*:(.*)", re.MULTILINE)
_ITEM = re.compile(r"[-*+]\s*(.+)")
_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->", re.DOTALL)


def recognises(path: File, head: str) -> bool:
    """Tell whether a file has a heading such as `## intent:greet`, and is not a manual that shows one."""
    section = _SECTION.search(head)
    if section is None or path.stem.lower() == "readme" or section[0].startswith(("    ", "\t")):
        return False
    return "```" not in head[: section.start()]


def lookup_files(path: File) -> list[File]:
    """List the text files that the file's lookup tables name."""
    names = (line for _, kind, _, line in _lines(path) if kind == "lookup" and not _ITEM.match(line))
    return [file for name in names for file in find_lookup_file(name, path)]


def read(path: File) -> ReaderOutput:
    """Yield the turns and the declarations of a file."""
    for number, kind, name, line in _lines(path):
        with at_place(f"{path}, line {number}"):
            if re.match("##(?!#)", line):  # Its items must not go to the section before it.
                raise DataError(f"a heading is `## KIND:name`, where KIND is {', '.join(KINDS)}")
            if kind and (item := _ITEM.match(line)):
                yield from read_marked(item[1], name) if kind == "intent" else [declaration(kind, name, [item[1]])]
            elif kind == "lookup":
                yield from read_lookup_file(name, line, path)
            else:
                yield left_out("line of Markdown that is no example", f"{path.name}, line {number}")


def _lines(path: File) -> Iterator[tuple[int, str, str, str]]:
    """Yield each line of the sections that is not blank, after its number and the kind and name of its section."""
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), read_source_text(path))
    kind = name = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if section := _SECTION.match(line):
            kind, name = section[1], section[2].strip()
        elif line:
            yield number, kind, name, line
