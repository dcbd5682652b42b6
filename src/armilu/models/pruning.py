"""Make a pretrained network shallower, so that it needs less arithmetic."""

import torch
from torch import nn

from armilu.errors import ModelError
from armilu.models.networks import Network


def prune_encoder(network: Network, layers: int) -> None:
    """Keep some of the layers of a token classifier's encoder. With 0, or as many as it has, nothing changes.

    Raises ModelError if the network has no list of its layers, as when they all share their weights.
    """
    if not 0 < layers < (depth := network.config.num_hidden_layers):
        return
    stacks = (module for module in network.modules() if isinstance(module, nn.ModuleList) and len(module) == depth)
    if (stack := next(stacks, None)) is None:
        raise ModelError(f"the layers of a {network.config.model_type} base cannot be taken out; leave out --layers")
    _keep_evenly_spaced(stack, layers)
    network.config.num_hidden_layers = layers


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
