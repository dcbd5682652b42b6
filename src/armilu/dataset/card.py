"""The card of a built dataset. Its header is what tells `datasets` about the configs."""

import json
from collections import Counter
from collections.abc import Iterable

import pyarrow as pa

from armilu.corpora.corpus import Corpus
from armilu.dataset.rows import CONFIGS
from armilu.hub.cards import fill


def dataset_card(corpus: Corpus, files: dict[str, dict[str, str]], digest: str, folder: str) -> str:
    """Fill the card. The content's digest is in each config so that no cache outlives a rebuild."""
    header = {
        "pretty_name": f"{corpus.name} as ARMILU graphs",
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
    oddities = Counter(oddity.kind for oddity in corpus.oddities)
    path = json.dumps(f"../{folder}")  # `datasets` does not take ".".
    return fill("dataset_script/dataset_card.md", header, corpus=corpus, configs=CONFIGS, oddities=oddities, path=path)


def _features(fields: Iterable[pa.Field]) -> list[dict[str, object]]:
    """Columns as a card declares them."""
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
