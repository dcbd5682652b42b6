"""Load the pretrained model and tokenizer that training starts from."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download

from armilu.errors import ModelError
from armilu.hub.download import limit_hub_timeout
from armilu.hub.failures import hub_cause
from armilu.models.base_weights import read_weights
from armilu.models.config import CONFIG_FILE, ONNX_FILE
from armilu.models.hardware import attention_for, choose_device
from armilu.models.loading import is_starter, model_folder
from armilu.models.networks import Network, quietly
from armilu.models.options import ModelOptions

#: A `transformers.PreTrainedTokenizerBase`.
type BaseTokenizer = Any


@contextmanager
def _loading(base: str) -> Iterator[None]:
    limit_hub_timeout()
    try:
        with quietly(), _one_weight_format():
            yield
    except Exception as error:  # Transformers passes on the errors of several libraries.
        raise ModelError(
            f"cannot load the base model {base} ({hub_cause(error)}); choose another with --base"
        ) from error


@contextmanager
def _one_weight_format() -> Iterator[None]:
    """Stop Transformers from fetching a converted copy of a model that has no safetensors, such as mT5-base.

    It would download that copy in the background and not use it. A variable is its only switch.
    """
    variable = "DISABLE_SAFETENSORS_CONVERSION"
    is_ours = variable not in os.environ
    os.environ.setdefault(variable, "1")
    try:
        yield
    finally:
        if is_ours:
            os.environ.pop(variable, None)


def base_checkpoint(options: ModelOptions) -> Path | None:
    """Return the folder of the base if it is one of ARMILU's own models, downloading it if it is on the Hub.

    Raises ModelError if it is an export, which has no weights that can be trained.
    """
    if Path(place := options.base_location).exists():
        if not Path(place, CONFIG_FILE).is_file():
            return None
    elif not is_starter(place):
        limit_hub_timeout()
        try:
            hf_hub_download(place, CONFIG_FILE)
        except Exception:  # If the base itself cannot be fetched, loading it says why.
            return None
    if ((folder := model_folder(place)) / ONNX_FILE).is_file():
        raise ModelError(f"the base {options.base} is an export; give the checkpoint that it was made from")
    return folder


def load_tokenizer(options: ModelOptions) -> BaseTokenizer:
    """Load the base model's Transformers tokenizer."""
    with _loading(options.base):
        return transformers.AutoTokenizer.from_pretrained(options.base_location, trust_remote_code=False)


def whole_words(tokenizer: BaseTokenizer) -> list[str]:
    """List the alphabetic tokens of four letters or more in a vocabulary, in lower case and roughly commonest first."""
    by_id = sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
    words = (token.lstrip("\u2581\u0120").lower() for token, _ in by_id)
    return [word for word in words if len(word) > 3 and word.isalpha()]


def load_base(options: ModelOptions, auto_class: str, model_types: Sequence[str] = (), **changes: object) -> Network:
    """Load the base model in fp32 with the named `Auto` class, and with `changes` applied to its config.

    Raises ModelError if it cannot be loaded, is not one of `model_types`, lacks weights, or has too few positions.
    """
    with _loading(options.base):
        config = transformers.AutoConfig.from_pretrained(place := options.base_location, trust_remote_code=False)
        if model_types and config.model_type not in model_types:
            raise ModelError(f"this kind of model needs a {' or '.join(model_types)} base, not {config.model_type}")
        config.update({key: options.dropout for key in config.to_dict() if "dropout" in key} | changes)
        weights = read_weights(Path(place))
        # Only the model's own class takes weights that are already in memory.
        loader = getattr(transformers, auto_class)
        network, loading_info = (loader._model_mapping[type(config)] if weights else loader).from_pretrained(
            None if weights else place,
            state_dict=weights,
            config=config,
            dtype=torch.float32,
            attn_implementation=attention_for(choose_device()),
            ignore_mismatched_sizes=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        unread = {*loading_info["missing_keys"], *(name for name, *_ in loading_info["mismatched_keys"])}
        if untrained := [name for name in unread if not name.startswith("classifier.")]:
            raise ModelError(f"it has no weights for {min(untrained)} and {len(untrained) - 1} more")
    if options.max_length > (positions := getattr(config, "max_position_embeddings", options.max_length + 2)) - 2:
        raise ModelError(f"{options.base} has {positions} positions; lower --max-length to {positions - 2}")
    return network
