"""The layers of T5 and mT5, for inference. They read a stock checkpoint's weights and compute the same function."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor

from armilu.models.generator.int8 import Int8Linear, Int8Relu, Quantised, quantise
from armilu.models.onednn import FrozenLinear


@dataclass(frozen=True)
class Weights:
    """The tensors of a checkpoint whose names begin with `prefix`, and the settings for building layers from them."""

    tensors: Mapping[str, Tensor]
    config: Mapping[str, Any]
    dtype: torch.dtype
    #: Whether the layers that follow a layer norm compute in int8.
    int8: bool = False
    prefix: str = ""

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[f"{self.prefix}{name}.weight"]

    def under(self, name: str) -> Self:
        """Return the weights of the submodule called `name`."""
        return replace(self, prefix=f"{self.prefix}{name}.")

    def linear(self, name: str) -> FrozenLinear:
        """Build the linear layer called `name`."""
        return FrozenLinear(self[name], None, self.dtype)

    def after_norm(self, *names: str, activation: str = "none") -> Callable[[Any], Tensor]:
        """Build one fused layer from the named linear layers, which all take the output of `normaliser`."""
        matrix = torch.cat([self[name] for name in names])
        if self.int8:
            return Int8Linear(matrix, self.dtype, activation)
        return FrozenLinear(matrix.mul_(self["layer_norm"]), None, self.dtype, activation)

    def normaliser(self) -> Callable[[Tensor], Any]:
        """Build T5's layer norm.

        In int8 it applies its own scale and quantises the result. Otherwise `after_norm` folds that scale into the next
        matrix.
        """
        scale, epsilon, dtype, int8 = (
            self["layer_norm"].clone(),
            self.config["layer_norm_epsilon"],
            self.dtype,
            self.int8,
        )

        def normalise(hidden: Tensor) -> Tensor | Quantised:
            mean_square = torch.linalg.vector_norm(hidden, dim=-1, keepdim=True).square_().div_(hidden.shape[-1])
            factor = mean_square.add_(epsilon).rsqrt_()
            return quantise(hidden * scale, factor) if int8 else (hidden * factor).to(dtype)

        return normalise


def feed_forward(weights: Weights) -> Callable[[Tensor], Tensor]:
    """Build a feed-forward layer, as a function that returns the residual to add to the hidden state."""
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
    """A self-attention layer. Its methods return the residual to add to the hidden state."""

    def __init__(self, weights: Weights) -> None:
        self.normalise, self.parts = weights.normaliser(), (3, weights.config["num_heads"], -1)
        self.into = weights.after_norm(*(f"SelfAttention.{part}" for part in "qkv"))
        self.out = weights.linear("SelfAttention.o")

    def encode(self, hidden: Tensor, bias: Tensor) -> Tensor:
        """Attend over whole sequences, as the encoder does. `hidden` has the shape (rows, length, size)."""
        own = self.into(self.normalise(hidden)).unflatten(-1, self.parts)
        query, keys, values = own.permute(2, 0, 3, 1, 4).contiguous()
        mixed = (query @ keys.mT).float().add_(bias).softmax(-1).to(values.dtype) @ values
        return self.out(mixed.transpose(1, 2).flatten(2))

    def step(self, hidden: Tensor, past: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """Attend from one new token, as the decoder does, and also return the cache `past` with that token added.

        `hidden` has the shape (rows, size).
        """
        own = self.into(self.normalise(hidden)).unflatten(-1, self.parts).float()[:, None]
        past = torch.cat([past, own[:, :, 1:].contiguous()], 1)
        keys, values = past.unbind(2)
        shares = (keys * own[:, :, 0]).sum(-1).add_(bias).softmax(1)
        return self.out((values * shares[..., None]).sum(1).flatten(1)), past


class CrossAttention:
    """A decoder's attention over the output of the encoder.

    An output has far fewer tokens than its input. So the key and value matrices are applied to the single query and its
    result, instead of to every input token, and no layer has to cache the input's keys and values.
    """

    def __init__(self, weights: Weights) -> None:
        self.normalise, self.heads = weights.normaliser(), (weights.config["num_heads"], -1)
        self.query, self.out = weights.after_norm("EncDecAttention.q"), weights.linear("EncDecAttention.o")
        self.keys = weights["EncDecAttention.k"].to(weights.dtype).unflatten(0, self.heads)
        self.values = weights["EncDecAttention.v"].to(weights.dtype).unflatten(0, self.heads).mT.contiguous()

    def __call__(self, hidden: Tensor, encoded: Tensor, padding: Tensor) -> Tensor:
        """Return the residual to add to `hidden`, which is (rows, size). `encoded` is (rows, length, size)."""
        query = self.query(self.normalise(hidden)).unflatten(-1, self.heads).transpose(0, 1)
        scores = (query @ self.keys).transpose(0, 1).contiguous() @ encoded.mT
        mixed = (scores + padding).softmax(-1).to(encoded.dtype) @ encoded
        return self.out((mixed.transpose(0, 1) @ self.values).transpose(0, 1).flatten(1))


class PositionBias:
    """T5's learnt attention bias for the distance between two tokens."""

    def __init__(self, weights: Weights, bidirectional: bool) -> None:
        self.table = weights["block.0.layer.0.SelfAttention.relative_attention_bias"].float()
        self.bidirectional, self.far = bidirectional, weights.config["relative_attention_max_distance"]

    def __call__(self, relative_position: Tensor) -> Tensor:
        """Return each head's bias for keys at these positions relative to their queries.

        Each short distance has a bucket of its own, and longer ones share buckets on a logarithmic scale.
        """
        buckets = len(self.table) // (2 if self.bidirectional else 1)
        near, distance = buckets // 2, relative_position.abs()
        scaled = near + (torch.log(distance.clamp(min=1) / near) / math.log(self.far / near) * (buckets - near)).long()
        bucket = torch.where(distance < near, distance, scaled.clamp(max=buckets - 1))
        return self.table[bucket + buckets * (relative_position > 0)]
