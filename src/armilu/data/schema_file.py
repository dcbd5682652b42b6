"""Read the `schema.yml` that a user writes beside some rows."""

from dataclasses import fields

from armilu.data.archives import File
from armilu.data.text_files import at_place
from armilu.data.yaml_files import yaml_content
from armilu.values.schema import Schema

SCHEMA_FILES = ("schema.yml", "schema.yaml")


def read_schema_file(path: File, notes: list[str]) -> Schema:
    """Read a schema, and add a note that says so. Other tools use the same file name; such a file is only named."""
    content, keys = yaml_content(path), [member.name for member in fields(Schema)]
    if content and (not isinstance(content, dict) or content.keys().isdisjoint(keys)):
        notes.append(f"Not read: {path.name}, which has none of a schema's keys ({', '.join(keys)}).")
        return Schema()
    notes.append(f"The schema is from {path.name}.")
    with at_place(str(path)):
        return Schema.from_dict(content)
