"""Run a tagger's network with PyTorch."""

from collections.abc import Sequence

import torch

from armilu.models.batching import in_batches
from armilu.models.inputs import Input
from armilu.models.networks import Network, mask_of, padded
from armilu.models.tagger.outputs import Logits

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
        self.network, self.dtype = network, dtype

    def __call__(self, inputs: Sequence[Input]) -> list[Logits]:
        """Each input's logits."""
        device = self.network.device.type
        with torch.no_grad(), torch.autocast(device, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            return in_batches(self._run, inputs, _BATCH_TOKENS.get(device, _BATCH_TOKENS["cpu"]))

    def _run(self, inputs: list[Input]) -> list[Logits]:
        return list(self.network(**features(self.network, inputs)).logits.float().cpu().numpy())
