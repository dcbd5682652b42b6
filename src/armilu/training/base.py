"""Load a pretrained model and make room in it for ARMILU's tokens."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from tokenizers import AddedToken

from armilu.errors import ModelError, reason
from armilu.models.hardware import choose_device
from armilu.models.networks import AUTO_CLASSES, Network, quietly
from armilu.training.kernels import attention_for
from armilu.training.recipe import Recipe

#: A `transformers.PreTrainedTokenizerBase`.
BaseTokenizer = Any

_T5_FAMILY = ("t5", "mt5")


@contextmanager
def _loading(base: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except Exception as error:  # Transformers passes on the errors of several libraries.
        raise ModelError(f"cannot load the base model {base} ({reason(error)}); choose another with --base") from error


def load_tokenizer(recipe: Recipe) -> BaseTokenizer:
    """The base model's tokenizer."""
    with _loading(recipe.base):
        return transformers.AutoTokenizer.from_pretrained(recipe.base, trust_remote_code=False)


def whole_words(tokenizer: BaseTokenizer) -> list[str]:
    """The longer words of a vocabulary, in lower case. Vocabularies list the more common ones first."""
    by_id = sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
    words = (token.lstrip("\u2581\u0120").lower() for token, _ in by_id)
    return [word for word in words if len(word) > 3 and word.isalpha()]


def load_base(recipe: Recipe, **changes: object) -> Network:
    """The base model in fp32, as the stock class for the recipe's kind, with some changes to its config."""
    with _loading(recipe.base):
        config = transformers.AutoConfig.from_pretrained(recipe.base, trust_remote_code=False)
        if recipe.kind == "generator" and config.model_type not in _T5_FAMILY:
            raise ModelError(f"a generator needs a T5 or mT5, not {config.model_type}")
        config.update({key: recipe.dropout for key in config.to_dict() if "dropout" in key} | changes)
        network, found = getattr(transformers, AUTO_CLASSES[recipe.kind]).from_pretrained(
            recipe.base,
            config=config,
            dtype=torch.float32,
            attn_implementation=attention_for(choose_device()),
            ignore_mismatched_sizes=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        unread = {*found["missing_keys"], *(name for name, *_ in found["mismatched_keys"])}
        if random := [name for name in unread if not name.startswith("classifier.")]:
            raise ModelError(f"it has no weights for {min(random)} and {len(random) - 1} more")
    if recipe.max_length > (positions := getattr(config, "max_position_embeddings", recipe.max_length + 2)) - 2:
        raise ModelError(f"{recipe.base} has {positions} positions; lower --max-length to {positions - 2}")
    return network


def thin_decoder(network: Network, layers: int) -> None:
    """Keep evenly spaced layers of a T5's decoder, from the first, which holds the position bias, to the last."""
    blocks = network.decoder.block
    if 0 < layers < len(blocks):
        kept = torch.linspace(0, len(blocks) - 1, layers).round().int().tolist()
        network.decoder.block = torch.nn.ModuleList(blocks[n] for n in kept)
        network.config.num_decoder_layers = network.decoder.config.num_layers = layers


def add_tokens(tokenizer: BaseTokenizer, descriptions: Mapping[str, str]) -> dict[int, list[int]]:
    """Add the tokens that a tokenizer lacks. Returns each new id with the ids of the words that describe it."""
    new = [token for token in descriptions if tokenizer.backend_tokenizer.token_to_id(token) is None]
    words = [tokenizer.encode(descriptions[token], add_special_tokens=False) for token in new]
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in new])
    return dict(zip(tokenizer.convert_tokens_to_ids(new), words, strict=True))


@torch.no_grad()
def add_rows(network: Network, described: Mapping[int, list[int]]) -> None:
    """Give each new token the mean embedding of its description, in the output layer too if that is separate."""
    embeddings, output = network.get_input_embeddings(), network.get_output_embeddings()
    separate = output is not None and output.weight is not embeddings.weight
    if separate:
        # T5 and mT5 configs claim a tie whatever the weights, and resizing would then overwrite the output layer.
        network.config.tie_word_embeddings = False
    if (size := max(described, default=0) + 1) > len(embeddings.weight):
        network.resize_token_embeddings(size, mean_resizing=False)
    layers = [network.get_input_embeddings(), network.get_output_embeddings()]
    for layer in layers if separate else layers[:1]:
        for token, words in described.items():
            layer.weight[token] = layer.weight[words or [0]].mean(0)
