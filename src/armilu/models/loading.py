"""Open a checkpoint as a parser, with the engine that suits its files."""

from pathlib import Path
from typing import Any

from armilu.errors import ArmiluError, ModelError, reason
from armilu.hub.download import find_folder
from armilu.models.inputs import InputWriter
from armilu.models.model import Model
from armilu.models.parser import Parser
from armilu.models.settings import SETTINGS, Settings
from armilu.models.tagger.model import Tagger
from armilu.models.tokenizer import Tokenizer
from armilu.version import __version__

STARTER = Path(__file__).parents[1] / "starter"
ONNX_WEIGHTS = "model.onnx"
TOKENIZER = "tokenizer.json"


def load(model: str | Path | None = None, device: str | None = None, precision: str = "auto") -> Parser:
    """Load a model from a folder or the Hub. None is the starter model that comes with the package.

    `device` is a torch device; the default is a GPU if there is one. `precision` is `bf16`, `fp32`, or `auto`
    for the fastest mix that the hardware has. An exported model, such as the starter, always runs in int8 on the CPU.
    """
    folder = model_folder(model)
    settings = Settings.load(folder)
    try:
        writer = settings.input_writer(Tokenizer.from_file(folder / TOKENIZER))
        parser = Parser(settings, writer, _model(folder, settings, writer, device, precision))
    except ArmiluError:
        raise
    except Exception as error:  # The libraries that read these files raise plain Exception.
        raise ModelError(f"{model or folder}: cannot load this model ({reason(error)})") from error
    parser.origin = _load_again, (folder.resolve(), device, precision, _stamp(folder))
    return parser


def _load_again(folder: Path, device: str | None, precision: str, stamp: object) -> Parser:
    if stamp != _stamp(folder):
        raise ModelError(f"{folder}: the model has changed since this parser was loaded from it")
    return load(folder, device, precision)


def _stamp(folder: Path) -> object:
    """Changes when the model does, so that `Dataset.map` never serves an earlier model's parses from its cache."""
    files = (path for path in sorted(folder.iterdir()) if path.name in (SETTINGS, ONNX_WEIGHTS, "model.safetensors"))
    return __version__, [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]


def model_folder(model: str | Path | None, **hub: Any) -> Path:
    """The folder of a checkpoint. From the Hub it takes data files only: no code and no pickle."""
    folder = (
        STARTER if model is None else find_folder(model, "model", ["*.json", "model*.safetensors", ONNX_WEIGHTS], **hub)
    )
    for name in (SETTINGS, TOKENIZER):
        if not (folder / name).is_file():
            raise ModelError(f"{model} is not an ARMILU model: it has no {name}")
    return folder


def _model(folder: Path, settings: Settings, writer: InputWriter, device: str | None, precision: str) -> Model:
    if (folder / ONNX_WEIGHTS).is_file():
        from armilu.models.tagger.onnx_engine import OnnxEngine

        return Tagger(settings, OnnxEngine(folder / ONNX_WEIGHTS))

    from armilu.models.hardware import choose_device, choose_dtype

    place = choose_device(device)
    dtype = choose_dtype(place, precision)
    if settings.kind == "generator":
        from armilu.models.generator.engine import T5Engine
        from armilu.models.generator.int8 import has_int8
        from armilu.models.generator.model import Generator

        engine = T5Engine.load(folder, place, dtype, int8=precision == "auto" and has_int8(place))
        return Generator(settings, writer.tokenizer, engine)

    from armilu.models.networks import load_network
    from armilu.models.tagger.torch_engine import TorchEngine

    return Tagger(settings, TorchEngine(load_network(folder, settings.kind).to(place), dtype))
