"""Run a tagger's network with torch."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch

from armilu.models.batching import attention_mask, in_batches, padded
from armilu.models.hardware import choose_device, choose_dtype
from armilu.models.inputs import EncodedInput
from armilu.models.networks import Network, load_network
from armilu.models.onednn import FrozenLinear
from armilu.models.tagger.config import AUTO_CLASS
from armilu.models.tagger.labels import Logits

_BATCH_TOKENS = {"cpu": 1024, "cuda": 32_768}


def features(network: Network, inputs: Sequence[EncodedInput]) -> dict[str, torch.Tensor]:
    """Pad inputs into the tensors that a network takes.

    If it has segment embeddings, the turn is the second segment.
    """
    ids, device = [source.ids for source in inputs], network.device
    batch = {
        "input_ids": padded(ids, device, network.config.pad_token_id or 0),
        "attention_mask": attention_mask(ids, device),
    }
    if has_segments(network):
        starts = torch.tensor([source.turn_start for source in inputs], device=device)
        batch["token_type_ids"] = (torch.arange(batch["input_ids"].shape[1], device=device) >= starts[:, None]).long()
    return batch


def has_segments(network: Network) -> bool:
    """Tell whether a network has BERT's embeddings for a first and a second segment."""
    return getattr(network.config, "type_vocab_size", 0) > 1


class TorchEngine:
    """Computes a tagger's logits in batches of similar length, with its linear layers frozen for inference."""

    def __init__(self, network: Network, dtype: torch.dtype) -> None:
        # A copy that shares the network's tensors, with frozen linear layers.
        replaced: dict[int, object] = {id(tensor): tensor for tensor in (*network.parameters(), *network.buffers())}
        for layer in network.modules():
            if isinstance(layer, torch.nn.Linear):
                replaced[id(layer)] = FrozenLinear(layer.weight, layer.bias, dtype)
        self.network, self.dtype = copy.deepcopy(network, replaced).eval(), dtype

    @classmethod
    def load(cls, folder: Path, device: str | None, precision: str) -> Self:
        """Load a checkpoint's network onto a device."""
        place = choose_device(device)
        dtype = choose_dtype(place, precision)
        return cls(load_network(folder, AUTO_CLASS).to(place), dtype)

    def __call__(self, inputs: Sequence[EncodedInput]) -> list[Logits]:
        """Return the logits of each input, in order."""
        return in_batches(self._run, inputs, _BATCH_TOKENS.get(self.network.device.type, _BATCH_TOKENS["cpu"]))

    @torch.inference_mode()
    def _run(self, inputs: list[EncodedInput]) -> list[Logits]:
        with torch.autocast(self.network.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            return list(self.network(**features(self.network, inputs)).logits.float().cpu().numpy())
