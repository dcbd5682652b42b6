"""The layers of T5 and mT5, for inference. They read a stock checkpoint's weights and compute the same function."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor

from armilu.models.generator.int8 import Int8Linear, Int8Relu, Quantised, quantised
from armilu.models.linear import FrozenLinear


@dataclass(frozen=True)
class Weights:
    """The tensors of a checkpoint whose names begin with `prefix`, with its config and the dtype to compute in."""

    tensors: Mapping[str, Tensor]
    config: Mapping[str, Any]
    dtype: torch.dtype
    #: Whether the layers that follow a layer norm compute in int8.
    int8: bool = False
    prefix: str = ""

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[f"{self.prefix}{name}.weight"]

    def under(self, name: str) -> Self:
        """The weights of one part."""
        return replace(self, prefix=f"{self.prefix}{name}.")

    def linear(self, name: str) -> FrozenLinear:
        """A linear layer."""
        return FrozenLinear(self[name], None, self.dtype)

    def after_norm(self, *names: str, activation: str = "none") -> Callable[[Any], Tensor]:
        """Linear layers that read `normalise`'s output, as one matrix."""
        matrix = torch.cat([self[name] for name in names])
        if self.int8:
            return Int8Linear(matrix, self.dtype, activation)
        return FrozenLinear(matrix.mul_(self["layer_norm"]), None, self.dtype, activation)

    def normaliser(self) -> Callable[[Tensor], Any]:
        """T5's layer norm. In int8 its scale evens out the input's columns; otherwise the matrix holds it."""
        scale, epsilon, dtype, int8 = (
            self["layer_norm"].clone(),
            self.config["layer_norm_epsilon"],
            self.dtype,
            self.int8,
        )

        def normalise(hidden: Tensor) -> Tensor | Quantised:
            mean_square = torch.linalg.vector_norm(hidden, dim=-1, keepdim=True).square_().div_(hidden.shape[-1])
            factor = mean_square.add_(epsilon).rsqrt_()
            return quantised(hidden * scale, factor) if int8 else (hidden * factor).to(dtype)

        return normalise


def feed_forward(weights: Weights) -> Callable[[Tensor], Tensor]:
    """What a feed-forward layer adds to the hidden state, for any number of leading dimensions."""
    normalise, gated, activation = weights.normaliser(), weights.config["is_gated_act"], weights.config["dense_act_fn"]
    if weights.int8 and activation == "relu" and not gated:
        both = Int8Relu(weights["DenseReluDense.wi"], weights["DenseReluDense.wo"], weights.dtype)
        return lambda hidden: both(normalise(hidden))
    up = weights.after_norm("DenseReluDense.wi_0" if gated else "DenseReluDense.wi", activation=activation)
    down = weights.linear("DenseReluDense.wo")
    if not gated:
        return lambda hidden: down(up(normalise(hidden)))
    gate = weights.after_norm("DenseReluDense.wi_1")
    return lambda hidden: down(up(normal := normalise(hidden)).mul_(gate(normal)))


class SelfAttention:
    """What a self-attention layer adds to the hidden state."""

    def __init__(self, weights: Weights) -> None:
        self.normalise, self.parts = weights.normaliser(), (3, weights.config["num_heads"], -1)
        self.into = weights.after_norm(*(f"SelfAttention.{part}" for part in "qkv"))
        self.out = weights.linear("SelfAttention.o")

    def whole(self, hidden: Tensor, bias: Tensor) -> Tensor:
        """For the encoder: `hidden` is (rows, length, size)."""
        own = self.into(self.normalise(hidden)).unflatten(-1, self.parts)
        query, keys, values = own.permute(2, 0, 3, 1, 4).contiguous()
        mixed = (query @ keys.mT).float().add_(bias).softmax(-1).to(values.dtype) @ values
        return self.out(mixed.transpose(1, 2).flatten(2))

    def step(self, hidden: Tensor, past: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """For the decoder: `hidden` is (rows, size). Also returns each row's keys and values so far."""
        own = self.into(self.normalise(hidden)).unflatten(-1, self.parts).float()[:, None]
        past = torch.cat([past, own[:, :, 1:].contiguous()], 1)
        keys, values = past.unbind(2)
        shares = (keys * own[:, :, 0]).sum(-1).add_(bias).softmax(1)
        return self.out((values * shares[..., None]).sum(1).flatten(1)), past


class CrossAttention:
    """What a decoder layer adds to the hidden state from the encoder's output.

    An output has far fewer tokens than its input. So the key and value matrices are applied to the one query and its
    result, not to every input token, and no layer keeps a copy of the input.
    """

    def __init__(self, weights: Weights) -> None:
        self.normalise, self.heads = weights.normaliser(), (weights.config["num_heads"], -1)
        self.query, self.out = weights.after_norm("EncDecAttention.q"), weights.linear("EncDecAttention.o")
        self.keys = weights["EncDecAttention.k"].to(weights.dtype).unflatten(0, self.heads)
        self.values = weights["EncDecAttention.v"].to(weights.dtype).unflatten(0, self.heads).mT.contiguous()

    def __call__(self, hidden: Tensor, encoded: Tensor, padding: Tensor) -> Tensor:
        """`hidden` is (rows, size) and `encoded` is (rows, length, size)."""
        query = self.query(self.normalise(hidden)).unflatten(-1, self.heads).transpose(0, 1)
        scores = (query @ self.keys).transpose(0, 1).contiguous() @ encoded.mT
        mixed = (scores + padding).softmax(-1).to(encoded.dtype) @ encoded
        return self.out((mixed.transpose(0, 1) @ self.values).transpose(0, 1).flatten(1))


class PositionBias:
    """T5's learnt bias for the distance between two tokens."""

    def __init__(self, weights: Weights, both_ways: bool) -> None:
        self.table = weights["block.0.layer.0.SelfAttention.relative_attention_bias"].float()
        self.both_ways, self.far = both_ways, weights.config["relative_attention_max_distance"]

    def __call__(self, ahead: Tensor) -> Tensor:
        """Each head's bias for keys that are `ahead` of their queries. Near distances have a bucket each."""
        buckets = len(self.table) // (2 if self.both_ways else 1)
        near, distance = buckets // 2, ahead.abs()
        scaled = near + (torch.log(distance.clamp(min=1) / near) / math.log(self.far / near) * (buckets - near)).long()
        bucket = torch.where(distance < near, distance, scaled.clamp(max=buckets - 1))
        return self.table[bucket + buckets * (ahead > 0)]
