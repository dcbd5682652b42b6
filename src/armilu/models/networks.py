"""The Transformers networks behind both kinds of model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from armilu.errors import ModelError
from armilu.models.inputs import InputWriter
from armilu.models.model import Model
from armilu.models.settings import Kind, Settings

#: A `transformers.PreTrainedModel`.
Network = Any

AUTO_CLASSES = {"tagger": "AutoModelForTokenClassification", "generator": "AutoModelForSeq2SeqLM"}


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
    with quietly():
        network, found = getattr(transformers, AUTO_CLASSES[kind]).from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    if found["missing_keys"]:
        raise ModelError(f"{folder}: the checkpoint lacks weights, such as {min(found['missing_keys'])}")
    return network.eval()


def model_of(network: Network, settings: Settings, writer: InputWriter, dtype: torch.dtype) -> Model:
    """A model that runs a network on the device where it is."""
    if settings.kind == "tagger":
        from armilu.models.tagger.model import Tagger
        from armilu.models.tagger.torch_engine import TorchEngine

        return Tagger(settings, TorchEngine(network, dtype))

    from armilu.models.generator.engine import T5Engine
    from armilu.models.generator.model import Generator

    return Generator(settings, writer.tokenizer, T5Engine(network, dtype))


def padded(rows: Sequence[Sequence[int]], device: torch.device, filler: int = 0) -> torch.Tensor:
    """Rows of numbers as one tensor, filled on the right."""
    width = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows], device=device)


def mask_of(rows: Sequence[Sequence[int]], device: torch.device) -> torch.Tensor:
    """Which cells of `padded(rows)` are not filler."""
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return torch.arange(max(map(len, rows)), device=device) < lengths[:, None]
