"""Run the `datasets` loading script, which `datasets` 4 and later no longer do themselves."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

from armilu.dataset.rows import CONFIGS
from armilu.errors import DataError
from armilu.files import bundled


def load_dataset(config: str = "armilu", source: str | Path | None = None, split: str | None = None) -> Any:
    """MultiWOZ 2.3, or a local `source` in any layout, as a `DatasetDict`; with `split`, as one `Dataset`."""
    if config not in CONFIGS:
        raise DataError(f"there is no config {config!r}; choose from {', '.join(CONFIGS)}")
    spec = importlib.util.spec_from_file_location("armilu_multiwoz23", bundled("dataset_script/multiwoz23.py"))
    assert spec is not None and spec.loader is not None
    script = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    builder = script.Multiwoz23(config_name=config, source=source)
    builder.download_and_prepare()
    return builder.as_dataset(split)
