"""MultiWOZ 2.3 for `datasets`, with the configs `armilu`, `bio` and `raw`.

`datasets` 4 and later do not run scripts, so `armilu.load_dataset(config)` runs this builder.
"""

import hashlib
import os
from collections.abc import Iterator
from typing import Any

import datasets

from armilu import __version__
from armilu.data.reading import read_corpus
from armilu.data.rows import CONFIGS
from armilu.data.source import Paths, find_sources
from armilu.data.text_files import read_source_bytes
from armilu.notation import Turn


class Multiwoz23(datasets.GeneratorBasedBuilder):
    """Yields a row for each user turn of `source`, which is a corpus in any format. By default it is MultiWOZ 2.3."""

    BUILDER_CONFIGS = tuple(
        datasets.BuilderConfig(name=name, version=datasets.Version("1.0.0"), description=config.description)
        for name, config in CONFIGS.items()
    )
    DEFAULT_CONFIG_NAME = "armilu"

    def __init__(self, *args: Any, source: Paths | None = None, **kwargs: Any) -> None:
        self.sources = find_sources(source)
        # The cache is keyed by content, so that an edited source never returns its old rows.
        digest = hashlib.sha256(__version__.encode())
        for path in (path for source in self.sources for path in source.inputs()):
            digest.update(os.fsencode(os.path.realpath(str(path))) + read_source_bytes(path))
        super().__init__(*args, **kwargs | {"hash": digest.hexdigest()})

    def _info(self) -> datasets.DatasetInfo:
        features = datasets.Features.from_arrow_schema(CONFIGS[self.config.name].schema)
        return datasets.DatasetInfo(description=self.config.description, features=features)

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        splits = read_corpus(*self.sources).splits
        return [datasets.SplitGenerator(name, {"turns": turns}) for name, turns in splits.items()]

    def _generate_examples(self, turns: list[Turn]) -> Iterator[tuple[int, dict[str, Any]]]:
        yield from enumerate(map(CONFIGS[self.config.name].row, turns))
