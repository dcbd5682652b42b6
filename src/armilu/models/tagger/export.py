"""Export a tagger to int8 ONNX."""

import logging
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from armilu.errors import ModelError
from armilu.files import write_json
from armilu.models.loading import ONNX_WEIGHTS, TOKENIZER
from armilu.models.networks import Network, load_network
from armilu.models.settings import Settings
from armilu.models.tagger.torch_engine import has_segments


class _OneTurn(torch.nn.Module):
    """A network for one unpadded input, which needs no mask."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor, segments: torch.Tensor) -> torch.Tensor:
        extra = {"token_type_ids": segments} if has_segments(self.network) else {}
        return self.network(input_ids=ids, **extra).logits


def export(source: Path, out: Path) -> None:
    """Write the checkpoint in `source` as a new folder with int8 weights, the same tokenizer and the same settings."""
    settings = Settings.load(source)
    if settings.kind != "tagger" or (source / ONNX_WEIGHTS).exists():
        raise ModelError(f"{source}: only a tagger from `armilu train` can be exported")
    network = load_network(source, settings.kind)
    network.set_attn_implementation("eager")
    out.mkdir()
    with _quietly(), tempfile.TemporaryDirectory(dir=out) as scratch:
        graph = _trace(network, settings.max_length)
        # Seven-bit weights cannot overflow the integer arithmetic of processors without VNNI.
        onnx.save(graph, fp32 := Path(scratch, "fp32.onnx"))
        quantize_dynamic(fp32, out / ONNX_WEIGHTS, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
    shutil.copyfile(source / TOKENIZER, out / TOKENIZER)
    write_json(out / "config.json", {"model_type": "armilu"})  # For `armilu.hf`.
    settings.save(out)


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
    """The exporter and the quantiser warn of much that does not apply here."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
