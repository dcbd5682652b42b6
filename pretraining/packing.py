"""Run an encoder on many short inputs without padding, by packing several into each row."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from armilu.models.networks import Network

#: As long as the longest input.
_ROW_TOKENS = 100


class Packed(NamedTuple):
    """Rows of tokens, each with its position, its segment and the number of its input."""

    ids: Tensor
    positions: Tensor
    segments: Tensor
    owners: Tensor
    #: For each input, where its tokens are in the flattened rows. Its padding points to some other token.
    places: Tensor

    @classmethod
    def pack(cls, inputs: Sequence[tuple[Sequence[int], int]]) -> Self:
        """Pack inputs, each given as its token ids and the index at which its second segment starts."""
        starts, used = [0] * len(inputs), [0] * len(inputs)
        for n in sorted(range(len(inputs)), key=lambda n: -len(inputs[n][0])):  # The longest first, each where it fits.
            row = next(row for row, count in enumerate(used) if count + len(inputs[n][0]) <= _ROW_TOKENS)
            starts[n], used[row] = row * _ROW_TOKENS + used[row], used[row] + len(inputs[n][0])
        table = np.zeros((4, end := _ROW_TOKENS * sum(map(bool, used))), np.int64)
        for n, (start, (ids, second)) in enumerate(zip(starts, inputs, strict=True), 1):
            positions = np.arange(len(ids))
            table[:, start : start + len(ids)] = np.array([ids, positions, positions >= second, [n] * len(ids)])
        places = np.minimum(np.add.outer(starts, np.arange(max(len(ids) for ids, _ in inputs))), end - 1)
        return cls(*map(torch.from_numpy, (*table.reshape(4, -1, _ROW_TOKENS), places)))

    def states(self, encoder: Network, embed: Callable[[Tensor], Tensor]) -> Tensor:
        """Return the encoder's state for each token of each input, padded. A token attends only to its own input."""
        ids, positions, segments, owners, places = (tensor.to(encoder.device, non_blocking=True) for tensor in self)
        mask = (owners[:, None, :, None] != owners[:, None, None]) * -1e4
        states = encoder(inputs_embeds=embed(ids), attention_mask=mask, token_type_ids=segments, position_ids=positions)
        return torch.nn.functional.embedding(places, states[0].flatten(0, 1).float())
