"""Run a tagger's network with PyTorch."""

import copy
from collections.abc import Sequence

import torch

from armilu.models.batching import in_batches
from armilu.models.inputs import Input
from armilu.models.linear import FrozenLinear
from armilu.models.networks import Network
from armilu.models.tagger.outputs import Logits
from armilu.models.tensors import mask_of, padded

_BATCH_TOKENS = {"cpu": 1024, "cuda": 32_768}


def features(network: Network, inputs: Sequence[Input]) -> dict[str, torch.Tensor]:
    """A batch as the network takes it. Networks with segment embeddings get the turn as second segment."""
    ids, device = [source.ids for source in inputs], network.device
    batch = {"input_ids": padded(ids, device, network.config.pad_token_id or 0), "attention_mask": mask_of(ids, device)}
    if has_segments(network):
        starts = torch.tensor([source.turn_start for source in inputs], device=device)
        batch["token_type_ids"] = (torch.arange(batch["input_ids"].shape[1], device=device) >= starts[:, None]).long()
    return batch


def has_segments(network: Network) -> bool:
    """Whether the network has BERT's embeddings for a first and a second segment."""
    return getattr(network.config, "type_vocab_size", 0) > 1


class TorchEngine:
    """Computes logits in batches of like length."""

    def __init__(self, network: Network, dtype: torch.dtype) -> None:
        # A copy that shares the network's tensors, with frozen linear layers.
        replaced: dict[int, object] = {id(tensor): tensor for tensor in (*network.parameters(), *network.buffers())}
        for layer in network.modules():
            if isinstance(layer, torch.nn.Linear):
                replaced[id(layer)] = FrozenLinear(layer.weight, layer.bias, dtype)
        self.network, self.dtype = copy.deepcopy(network, replaced).eval(), dtype

    def __call__(self, inputs: Sequence[Input]) -> list[Logits]:
        """Each input's logits."""
        return in_batches(self._run, inputs, _BATCH_TOKENS.get(self.network.device.type, _BATCH_TOKENS["cpu"]))

    @torch.inference_mode()
    def _run(self, inputs: list[Input]) -> list[Logits]:
        with torch.autocast(self.network.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            return list(self.network(**features(self.network, inputs)).logits.float().cpu().numpy())
