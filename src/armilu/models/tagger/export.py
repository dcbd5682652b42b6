"""Export a tagger's network to int8 ONNX."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from armilu.models.networks import Network, load_network
from armilu.models.tagger.config import AUTO_CLASS
from armilu.models.tagger.torch_engine import has_segments


class _OneTurn(torch.nn.Module):
    """Wraps a network so that it takes one input without padding, and therefore without an attention mask."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor, segments: torch.Tensor) -> torch.Tensor:
        extra = {"token_type_ids": segments} if has_segments(self.network) else {}
        return self.network(input_ids=ids, **extra).logits


def export_network(source: Path, max_length: int, out: Path) -> None:
    """Write the network of the checkpoint in `source` to the file `out`, for inputs of up to `max_length` tokens."""
    network = load_network(source, AUTO_CLASS)
    network.set_attn_implementation("eager")
    with _quietly(), tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        onnx.save(_trace(network, max_length), fp32 := Path(scratch, "fp32.onnx"))
        # Seven-bit weights cannot overflow the integer arithmetic of processors without VNNI.
        quantize_dynamic(fp32, out, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)


def _trace(network: Network, max_length: int) -> onnx.ModelProto:
    example = torch.ones(1, 8, dtype=torch.long)
    length = {1: torch.export.Dim("length", min=2, max=max_length + 2)}
    program = torch.onnx.export(
        _OneTurn(network).eval(),
        (example, example.clone()),
        input_names=["ids", "segments"],
        output_names=["logits"],
        dynamic_shapes=(length, length),
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold stack traces, with the paths of this machine.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    del graph.value_info[:]
    return model


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the exporter and the quantiser inside the block. Their many warnings do not apply to these networks."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    # The quantiser logs through the root logger, which configures itself for good unless it has a handler.
    logging.root.addHandler(handler := logging.NullHandler())
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(handler)
        logging.disable(before)
