"""The Transformers networks behind both kinds of model."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from armilu.errors import ModelError
from armilu.files import read_json
from armilu.models.settings import Kind

#: A `transformers.PreTrainedModel`.
Network = Any

AUTO_CLASSES = {"tagger": "AutoModelForTokenClassification", "generator": "AutoModelForSeq2SeqLM"}

#: Keys of a config through which Transformers would fetch kernels or classes, or read other weights.
_NAMES_CODE = re.compile("_implementation|auto_map|quantization_config|transformers_weights")


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back Transformers' loading reports and progress bars. Callers check what was loaded themselves."""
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


def load_network(folder: Path, kind: Kind) -> Network:
    """The network of a trained checkpoint, in fp32."""
    stored = {key: value for key, value in read_json(folder / "config.json").items() if not _NAMES_CODE.search(key)}
    with quietly():
        config = transformers.AutoConfig.for_model(**stored)
        network, found = getattr(transformers, AUTO_CLASSES[kind]).from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    if found["missing_keys"]:
        raise ModelError(f"{folder}: the checkpoint lacks weights, such as {min(found['missing_keys'])}")
    return network.eval()
