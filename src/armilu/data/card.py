"""Write the card of a built dataset. Its YAML header is what tells `datasets` about the configs."""

import json
from collections import Counter
from collections.abc import Iterable

import pyarrow as pa

from armilu.data.corpus import Corpus
from armilu.data.rows import CONFIGS
from armilu.hub.cards import fill, known_metadata


def dataset_card(corpus: Corpus, files: dict[str, dict[str, str]], digest: str, folder: str) -> str:
    """Return the card's text. `files` gives the file name of each config and split.

    Each config's description includes `digest`, so that `datasets` does not serve cached rows after a rebuild.
    """
    header = {
        "pretty_name": f"{corpus.name} as ARMILU graphs",
        **known_metadata(corpus.license, corpus.schema.locale),
        "tags": ["armilu", "dialogue", "multi-intent", "slot-filling"],
        "task_categories": ["token-classification", "text-generation"],
        "configs": [
            {
                "config_name": config,
                "default": config == "armilu",
                "description": f"{CONFIGS[config].description} (content {digest})",
                "data_files": [{"split": split, "path": path} for split, path in paths.items()],
            }
            for config, paths in files.items()
        ],
        "dataset_info": [{"config_name": config, "features": _features(CONFIGS[config].schema)} for config in files],
    }
    warnings = Counter(warning.kind for warning in corpus.warnings)
    path = json.dumps(f"../{folder}")  # `datasets` does not take ".".
    return fill("dataset_script/dataset_card.md", header, corpus=corpus, configs=CONFIGS, warnings=warnings, path=path)


def _features(fields: Iterable[pa.Field]) -> list[dict[str, object]]:
    """Describe Arrow columns in the form that a card's `dataset_info` takes."""
    return [
        {"name": field.name, "list" if pa.types.is_list(field.type) else "dtype": _content(field.type)}
        for field in fields
    ]


def _content(kind: pa.DataType) -> object:
    if not pa.types.is_list(kind):
        return str(kind)
    if pa.types.is_struct(item := kind.value_type):
        return _features(item)
    return {"list": _content(item)} if pa.types.is_list(item) else str(item)
