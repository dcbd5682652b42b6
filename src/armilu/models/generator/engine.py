"""Run a T5-family network one decoding step at a time.

Stock `generate` spends most of a step on bookkeeping and on output rows that the grammar forbids. This engine reads
the same weights and computes the same function, for the allowed tokens and the unfinished rows only.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from armilu.models.networks import Network, mask_of, padded

_BATCH_TOKENS = {"cpu": 4096, "cuda": 16_384}


class _Projection:
    """Linear layers that read one input, as one matrix product. `norm` is the layer norm before them."""

    def __init__(self, layers: Sequence[Network], dtype: torch.dtype, norm: Network = None) -> None:
        self.weight = torch.cat([layer.weight.detach() for layer in layers]).to(dtype)
        self.norm = norm

    def __call__(self, hidden: Tensor) -> Tensor:
        if self.norm is not None:
            hidden = _normalised(hidden, self.norm)
        return functional.linear(hidden.to(self.weight.dtype), self.weight)


def _normalised(hidden: Tensor, norm: Network) -> Tensor:
    return functional.rms_norm(hidden, norm.weight.shape, norm.weight, norm.variance_epsilon)


class _Block:
    """One layer of the encoder or the decoder. The residual stream stays in fp32."""

    def __init__(self, block: Network, dtype: torch.dtype) -> None:
        first, last = block.layer[0], block.layer[-1]
        own, dense = first.SelfAttention, last.DenseReluDense
        self.heads, self.activation, self.gated = own.n_heads, dense.act, hasattr(dense, "wi_0")
        self.own_in = _Projection([own.q, own.k, own.v], dtype, first.layer_norm)
        self.own_out = _Projection([own.o], dtype)
        self.dense_in = _Projection([dense.wi_0, dense.wi_1] if self.gated else [dense.wi], dtype, last.layer_norm)
        self.dense_out = _Projection([dense.wo], dtype)
        if own.is_decoder:
            cross = block.layer[1].EncDecAttention
            self.query = _Projection([cross.q], dtype, block.layer[1].layer_norm)
            self.memory = _Projection([cross.k, cross.v], dtype)
            self.cross_out = _Projection([cross.o], dtype)

    def split(self, projected: Tensor, parts: int) -> Tensor:
        """From (batch, length, parts * heads * size) to (parts, batch, heads, length, size)."""
        return projected.unflatten(-1, (parts, self.heads, -1)).permute(2, 0, 3, 1, 4)

    def feed_forward(self, hidden: Tensor) -> Tensor:
        inner = self.dense_in(hidden)
        if self.gated:
            gate, inner = inner.chunk(2, -1)
            return self.dense_out(self.activation(gate) * inner)
        return self.dense_out(self.activation(inner))


def _attend(query: Tensor, memory: Tensor, bias: Tensor) -> Tensor:
    keys, values = memory
    return functional.scaled_dot_product_attention(query, keys, values, bias, scale=1.0).transpose(1, 2).flatten(2)


def _position_bias(stack: Network, length: int) -> Tensor:
    return stack.block[0].layer[0].SelfAttention.compute_bias(length, length).contiguous()


class T5Engine:
    """A network's weights, laid out for decoding."""

    def __init__(self, network: Network, dtype: torch.dtype) -> None:
        self.network, self.dtype, self.device = network, dtype, network.device
        self.batch_tokens = _BATCH_TOKENS.get(self.device.type, _BATCH_TOKENS["cpu"])
        self.encoder = [_Block(block, dtype) for block in network.encoder.block]
        self.decoder = [_Block(block, dtype) for block in network.decoder.block]

    @torch.inference_mode()
    def start(self, ids: list[list[int]]) -> "Decoding":
        """Encode a batch, and take the first decoding step."""
        stack = self.network.encoder
        padding = torch.where(mask_of(ids, self.device), 0, -torch.inf)[:, None, None].to(self.dtype)
        bias = _position_bias(stack, padding.shape[-1]).to(self.dtype) + padding
        hidden = stack.embed_tokens(padded(ids, self.device))
        for block in self.encoder:
            own = block.split(block.own_in(hidden), 3)
            hidden += block.own_out(_attend(own[0], own[1:], bias))
            hidden += block.feed_forward(hidden)
        return Decoding(self, _normalised(hidden, stack.final_layer_norm), padding)


class Decoding:
    """The decoder's state for the unfinished rows of a batch."""

    def __init__(self, engine: T5Engine, encoded: Tensor, padding: Tensor) -> None:
        self.engine, self.padding = engine, padding
        self.memories = [block.split(block.memory(encoded), 2) for block in engine.decoder]
        self.pasts = [memory[:, :, :, :0] for memory in self.memories]
        rows = len(encoded)
        self.advance(list(range(rows)), [engine.network.config.decoder_start_token_id] * rows)

    @torch.inference_mode()
    def advance(self, kept: list[int], tokens: list[int]) -> None:
        """Keep only some rows, and give each its next token."""
        engine, stack = self.engine, self.engine.network.decoder
        if len(kept) < len(self.padding):
            rows = torch.tensor(kept, device=engine.device)
            self.padding = self.padding[rows]
            self.memories = [memory[:, rows] for memory in self.memories]
            self.pasts = [past[:, rows] for past in self.pasts]
        bias = _position_bias(stack, self.pasts[0].shape[3] + 1)[:, :, -1:].to(engine.dtype)
        hidden = stack.embed_tokens(torch.tensor(tokens, device=engine.device)[:, None])
        for n, block in enumerate(engine.decoder):
            own = block.split(block.own_in(hidden), 3)
            self.pasts[n] = torch.cat([self.pasts[n], own[1:]], 3)
            hidden += block.own_out(_attend(own[0], self.pasts[n], bias))
            hidden += block.cross_out(_attend(block.split(block.query(hidden), 1)[0], self.memories[n], self.padding))
            hidden += block.feed_forward(hidden)
        self.hidden = _normalised(hidden[:, 0], stack.final_layer_norm)

    @torch.inference_mode()
    def choose(self, allowed: list[list[int]]) -> tuple[list[int], list[float]]:
        """Each row's best token among its allowed ones, and that token's probability among them."""
        network = self.engine.network
        candidates = padded(allowed, self.engine.device, filler=-1)
        logits = candidate_logits(network, self.hidden, candidates, lambda ids: network.lm_head.weight[ids])
        probabilities, best = logits.softmax(-1).max(-1, keepdim=True)
        return candidates.gather(1, best).flatten().tolist(), probabilities.flatten().tolist()


def candidate_logits(
    network: Network, hidden: Tensor, candidates: Tensor, output_rows: Callable[[Tensor], Tensor]
) -> Tensor:
    """The output layer, cut to each state's candidate tokens. A candidate of -1 is padding."""
    ids, columns = candidates.clamp(min=0).unique(return_inverse=True)
    if getattr(network.config, "scale_decoder_outputs", False):
        hidden = hidden * network.config.d_model**-0.5
    with torch.autocast(hidden.device.type, enabled=False):
        logits = hidden.float() @ output_rows(ids).T
    return logits.gather(1, columns).masked_fill(candidates < 0, -torch.inf)
