"""Recognise the format of a file, and the one in which a folder is meant to be read."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from armilu.data.archives import File, folder_of
from armilu.data.formats import FORMATS, table
from armilu.data.splits import split_in_name
from armilu.data.text_files import read_head, read_source_text
from armilu.data.workbooks import WORKBOOK_SUFFIXES
from armilu.errors import DataError

if TYPE_CHECKING:
    from armilu.data.source import Source


def format_of(file: File) -> str | None:
    """Recognise the format of a file by its name and its start. Returns None if it has none that is known."""
    suffix, head = file.suffix.lower(), read_head(file)
    if suffix in WORKBOOK_SUFFIXES or (table.recognises(file, head) and table.has_text_column(head)):
        return "table"
    try:
        return next(
            (name for name in (["rasa"] if suffix == ".md" else FORMATS) if reader_of(name).recognises(file, head)),
            None,
        )
    except DataError:
        if suffix == ".zip":  # A broken archive may have nothing to do with the corpus.
            return None
        raise


def why_unknown(path: Path) -> str:
    """Say why a file has no format that is known, and what to do."""
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        return "save the sheet as .xlsx, or as CSV in UTF-8, and use that"
    if "_usersays_" in path.name:
        return "it is one file of a Dialogflow agent; give the agent's folder or its zip"
    cause = "its format is not known" if read_source_text(path).strip() else "it is empty"
    return f"{cause}; --format takes {', '.join(FORMATS)}"


def formats_of(files: list[File]) -> dict[File, str | None]:
    """Recognise the format of each file, leaving out those that are read as the companion of another."""
    formats: dict[File, str | None] = {}
    companions: set[File] = set()
    for file in files:
        if file not in companions:
            formats[file] = name = format_of(file)
            companions.update(companions_of(name, file) if name else ())
    return {file: name for file, name in formats.items() if file not in companions}


def main_format(source: Source, formats: dict[File, str | None]) -> str:
    """Return the format that a folder is read in. Raises DataError if it has none, or if two could be meant."""
    if source.is_project and "rasa" in formats.values():
        return "rasa"
    found = {name: file for file, name in formats.items() if name}
    # Logs and reports often look like rows, so a table that is only JSON or a workbook gives way to any other format.
    tables = (file.suffix.lower() for file, name in formats.items() if name == "table")
    if len(found) > 1 and all(suffix in (".json", *WORKBOOK_SUFFIXES) for suffix in tables):
        found.pop("table", None)
    if len(found) > 1:
        kinds = " and ".join(f"{name} ({source.name_of(file)})" for name, file in found.items())
        raise DataError(f"{source.path}: it holds {kinds}; choose with --format, or give each its own --source")
    if not found:
        raise DataError(f"{source.path}: no file in it has a known format")
    return next(iter(found))


def is_stray(file: File, source: Source, formats: dict[File, str | None]) -> bool:
    """Tell whether a workbook or a Markdown file only lies beside a folder's data, as copies, budgets and notes do."""
    if (suffix := file.suffix.lower()) not in (".md", *WORKBOOK_SUFFIXES) or not formats[file]:
        return False
    others = (other for other, name in formats.items() if name and other != file)
    if suffix != ".md":
        return (folder_of(file) / f"{file.stem}.csv").exists() or (any(others) and not table.has_rows(file))
    *folders, _ = source.name_of(file).split("/")
    if source.is_project and source.root and (source.root / "data").is_dir():
        return "data" not in folders and not any(map(split_in_name, [file.stem, *folders]))
    return not source.is_project and any(formats[other] != "rasa" and other.suffix != ".json" for other in others)


def companions_of(format: str, file: File) -> list[File]:
    """List the other files that the reader of a format opens to read this one."""
    reader = reader_of(format)
    return reader.companions(file) if hasattr(reader, "companions") else []


def reader_of(format: str) -> ModuleType:
    """Return the module that reads a format."""
    return import_module(f"armilu.data.formats.{format}")
