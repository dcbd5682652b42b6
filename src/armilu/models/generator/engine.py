"""Run a T5-family checkpoint one decoding step at a time.

Stock `generate` spends most of a step on bookkeeping, and on the logits of tokens that the grammar forbids. This engine
computes only the allowed tokens of the unfinished rows. It also starts without importing Transformers.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file
from torch import Tensor

from armilu.files import read_json
from armilu.models.batching import padded
from armilu.models.generator.layers import CrossAttention, PositionBias, SelfAttention, Weights, feed_forward

#: The most input tokens in a batch. Decoding is fastest with many rows, but on a CPU the encoder is fastest when its
#: input fits in the processor's cache, so it takes a batch in smaller parts.
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS, _CPU_ENCODER_TOKENS = 16_384, 65_536, 2048


class T5Engine:
    """A T5 checkpoint's weights, arranged for fast decoding. Layers compute in `dtype`; the hidden state is in fp32."""

    def __init__(
        self, tensors: Mapping[str, Tensor], config: Mapping[str, Any], dtype: torch.dtype, int8: bool = False
    ) -> None:
        weights = Weights(tensors, config, dtype)
        self.config, self.dtype, self.embeddings = config, dtype, weights["shared"]
        self.output, self.device = tensors.get("lm_head.weight", self.embeddings), self.embeddings.device
        self.batch_tokens = _CPU_BATCH_TOKENS if self.device.type == "cpu" else _GPU_BATCH_TOKENS
        encoder, decoder = replace(weights.under("encoder"), int8=int8), weights.under("decoder")
        self.encoder = [
            (SelfAttention(block.under("0")), feed_forward(block.under("1")))
            for block in (encoder.under(f"block.{n}.layer") for n in range(config["num_layers"]))
        ]
        self.decoder = [
            (SelfAttention(block.under("0")), CrossAttention(block.under("1")), feed_forward(block.under("2")))
            for block in (decoder.under(f"block.{n}.layer") for n in range(config["num_decoder_layers"]))
        ]
        self.encoder_norm, self.decoder_norm = encoder["final_layer_norm"], decoder["final_layer_norm"]
        self.encoder_bias, self.decoder_bias = (
            PositionBias(encoder, bidirectional=True),
            PositionBias(decoder, bidirectional=False),
        )

    @classmethod
    def load(cls, folder: Path, device: torch.device, dtype: torch.dtype, int8: bool = False) -> Self:
        """Load the weights and the config from a checkpoint's folder."""
        return cls(load_file(folder / "model.safetensors", str(device)), read_json(folder / "config.json"), dtype, int8)

    @torch.inference_mode()
    def start(self, ids: list[list[int]]) -> DecoderState:
        """Run the encoder on a batch of token ids, and return the decoder's state after its first step."""
        width = _round_up(max(map(len, ids)))
        positions = torch.arange(width, device=self.device)
        lengths = torch.tensor(list(map(len, ids)), device=self.device)
        padding = torch.where(positions < lengths[:, None, None], 0, -torch.inf)
        bias = self.encoder_bias(positions - positions[:, None]).permute(2, 0, 1).contiguous()
        encoded = torch.zeros(len(ids), width, self.config["d_model"], dtype=self.dtype, device=self.device)
        size = max(1, _CPU_ENCODER_TOKENS // width) if self.device.type == "cpu" else len(ids)
        for rows in (slice(first, first + size) for first in range(0, len(ids), size)):
            hidden = self.embeddings[padded(ids[rows], self.device)].float()
            length = hidden.shape[1]
            mask = bias[:, :length, :length] + padding[rows, None, :, :length]
            for attention, dense in self.encoder:
                hidden += attention.encode(hidden, mask)
                hidden += dense(hidden)
            encoded[rows, :length] = self.final_norm(hidden, self.encoder_norm)
        return DecoderState(self, encoded, padding)

    def final_norm(self, hidden: Tensor, scale: Tensor) -> Tensor:
        """Apply the layer norm that ends the encoder or the decoder."""
        return torch.nn.functional.rms_norm(hidden, scale.shape, scale.float(), self.config["layer_norm_epsilon"])


class DecoderState:
    """The decoder's cached keys and values, and its latest hidden state, for the unfinished rows of a batch."""

    def __init__(self, engine: T5Engine, encoded: Tensor, padding: Tensor) -> None:
        self.engine, self.encoded, self.padding = engine, encoded, padding
        empty = torch.empty(len(encoded), 0, 2, engine.config["num_heads"], engine.config["d_kv"], device=engine.device)
        self.pasts = [empty] * len(engine.decoder)
        self.advance(list(range(len(encoded))), [engine.config["decoder_start_token_id"]] * len(encoded))

    @torch.inference_mode()
    def advance(self, kept: list[int], tokens: list[int]) -> None:
        """Keep only the rows `kept`, in that order, and run one decoding step with each row's next token."""
        engine = self.engine
        self._keep(kept)
        bias = engine.decoder_bias(torch.arange(-self.pasts[0].shape[1], 1, device=engine.device))
        hidden = engine.embeddings[
            torch.tensor(tokens + [0] * (len(self.encoded) - len(tokens)), device=engine.device)
        ].float()
        for n, (attention, cross_attention, dense) in enumerate(engine.decoder):
            attended, self.pasts[n] = attention.step(hidden, self.pasts[n], bias)
            hidden += attended
            hidden += cross_attention(hidden, self.encoded, self.padding)
            hidden += dense(hidden)
        self.hidden = engine.final_norm(hidden, engine.decoder_norm)

    def _keep(self, kept: list[int]) -> None:
        tensors = [self.encoded, self.padding, *self.pasts]
        if moves := [(to, row) for to, row in enumerate(kept) if to != row]:
            to, rows = torch.tensor(moves, device=self.engine.device).T
            for tensor in tensors:
                tensor[to] = tensor[rows]
        if (size := _round_up(len(kept))) < len(self.encoded):
            self.encoded, self.padding, *self.pasts = (tensor[:size] for tensor in tensors)

    @torch.inference_mode()
    def choose(self, allowed: list[list[int]]) -> tuple[list[int], list[float]]:
        """Return each row's best token among its allowed ones, and that token's probability among them."""
        engine = self.engine
        candidates = padded(allowed, engine.device, filler=-1)
        logits = candidate_logits(engine.config, self.hidden[: len(allowed)], candidates, engine.output.__getitem__)
        probabilities, best = logits.softmax(-1).max(-1, keepdim=True)
        return candidates.gather(1, best).flatten().tolist(), probabilities.flatten().tolist()


def _round_up(size: int) -> int:
    """Round a size up to a multiple of 8, unless it is tiny.

    oneDNN compiles a kernel for each new shape, which costs more than computing a few unused rows or columns.
    """
    return size + -size % (8 if size > 4 else 1)


def output_scale(config: Mapping[str, Any]) -> float:
    """Return the factor by which the decoder's hidden state is multiplied before the output layer."""
    return config["d_model"] ** -0.5 if config.get("scale_decoder_outputs") else 1.0


def candidate_logits(
    config: Mapping[str, Any], hidden: Tensor, candidates: Tensor, output_rows: Callable[[Tensor], Tensor]
) -> Tensor:
    """Compute in fp32 the logits of only the `candidates` of each hidden state. A candidate of -1 is padding.

    `output_rows` returns the output layer's rows for some token ids.
    """
    ids, columns = candidates.clamp(min=0).unique(return_inverse=True)
    with torch.autocast(hidden.device.type, enabled=False):
        logits = (hidden.float() * output_scale(config)) @ output_rows(ids).float().T
    return logits.gather(1, columns).masked_fill(candidates < 0, -torch.inf)
