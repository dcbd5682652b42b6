"""Make a pretrained network shallower, so that it needs less arithmetic."""

import torch
from torch import nn

from armilu.errors import ModelError
from armilu.models.networks import Network

#: The types of network that keep their layers in one list, and whose config has no setting for each layer.
_ALIKE_LAYERS = ("bert", "distilbert", "electra", "roberta", "xlm-roberta", "t5", "mt5")


def prune_encoder(network: Network, layers: int) -> bool:
    """Keep at most some layers of a token classifier's encoder, or with 0 all of them. Tell whether any were removed.

    Raises ModelError if the network is of a type whose layers cannot simply be removed.
    """
    config = network.config
    if not layers or layers >= (depth := config.num_hidden_layers):
        return False
    if config.model_type not in _ALIKE_LAYERS:
        raise ModelError(f"--layers needs a base of type {' or '.join(_ALIKE_LAYERS)}, not {config.model_type}")
    stacks = (module for module in network.modules() if isinstance(module, nn.ModuleList) and len(module) == depth)
    _keep_evenly_spaced(next(stacks), layers)
    config.num_hidden_layers = layers
    return True


def prune_decoder(network: Network, layers: int) -> None:
    """Keep some of the layers of a T5's decoder. With 0, or as many as it has, nothing changes."""
    if 0 < layers < len(network.decoder.block):
        _keep_evenly_spaced(network.decoder.block, layers)
        network.config.num_decoder_layers = network.decoder.config.num_layers = layers


def _keep_evenly_spaced(stack: nn.ModuleList, layers: int) -> None:
    """Remove the other layers from a stack. The first is always kept, because in T5 it holds the position bias."""
    kept = torch.linspace(0, len(stack) - 1, layers).round().int().tolist()
    for number in reversed(range(len(stack))):
        if number not in kept:
            del stack[number]
