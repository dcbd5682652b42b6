"""Read YAML files. Every scalar is text, so that `no` and `007` stay as they were written."""

from collections.abc import Callable
from typing import Any

import yaml

from armilu.data.archives import File
from armilu.data.text_files import read_source_text
from armilu.errors import DataError, reason

YAML_SUFFIXES = (".yml", ".yaml")


class _Loader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuse a key that stands twice, since its second value would replace its first."""
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"the key {key.value!r:.60} stands twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def yaml_content(path: File) -> Any:
    """Read a YAML file as dicts, lists and strings."""
    return _parsed(path, yaml.load)


def yaml_nodes(path: File) -> yaml.Node | None:
    """Read a YAML file as a tree of nodes, which know their line numbers."""
    return _parsed(path, yaml.compose)


def _parsed(path: File, parse: Callable[[str, Any], Any]) -> Any:
    text = read_source_text(path)
    try:
        return parse(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", reason(error))
        raise DataError(f"{path}{f', line {mark.line + 1}' if mark else ''}: not YAML ({problem})") from None
