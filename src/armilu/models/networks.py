"""Load the Transformers network of a trained checkpoint, without running any code that the checkpoint names."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from armilu.errors import ModelError
from armilu.files import read_json

#: A `transformers.PreTrainedModel`.
type Network = Any


#: Config keys that would make Transformers fetch code or read other weights. They are dropped when a model is loaded.
_UNSAFE_KEYS = re.compile("_implementation|auto_map|quantization_config|transformers_weights")


@contextmanager
def quietly() -> Iterator[None]:
    """Silence Transformers' reports and progress bars inside the block. Callers check what was loaded themselves."""
    logging = transformers.utils.logging
    verbosity, hook = logging.get_verbosity(), logging.set_tqdm_hook(_without_bar)
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def _without_bar(factory: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return factory(*args, **kwargs | {"disable": True})


def load_network(folder: Path, auto_class: str) -> Network:
    """Load a checkpoint's network in fp32, with the named `Auto` class.

    Raises ModelError if any weights are missing.
    """
    stored = {key: value for key, value in read_json(folder / "config.json").items() if not _UNSAFE_KEYS.search(key)}
    with quietly():
        config = transformers.AutoConfig.for_model(**stored)
        network, loading_info = getattr(transformers, auto_class).from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    if loading_info["missing_keys"]:
        raise ModelError(f"{folder}: the checkpoint lacks weights, such as {min(loading_info['missing_keys'])}")
    return network.eval()


def make_weights_readable(folder: Path) -> None:
    """Give a saved network's weights the permissions of its config. safetensors writes for the owner only."""
    for weights in folder.glob("*.safetensors"):
        shutil.copymode(folder / "config.json", weights)
