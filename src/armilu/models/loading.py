"""Find a model by its name, and load it as a parser."""

import os
from pathlib import Path
from typing import Any

from armilu.errors import ArmiluError, ModelError, reason
from armilu.extras import needs_extra
from armilu.files import STARTER, StrPath
from armilu.hub.download import find_folder
from armilu.models.config import CONFIG_FILE, ONNX_FILE, TOKENIZER_FILE
from armilu.models.inputs import InputEncoder
from armilu.models.kinds import model_kind, read_config
from armilu.models.parser import Parser
from armilu.models.tokenizer import Tokenizer
from armilu.values.resolution.locales import check_locale
from armilu.values.resolution.reference import Now, check_now
from armilu.version import __version__


def load(
    model: StrPath | None = None,
    device: str | None = None,
    precision: str = "auto",
    *,
    now: Now = None,
    locale: str | None = None,
    recogniser: StrPath | None = None,
) -> Parser:
    """Load a model as a parser.

    Args:
        model: A folder, a Hub id, or `"starter"` for the model that comes with the package, which is the default.
        device: A torch device, such as `"cpu"` or `"cuda:1"`. The default is a GPU if there is one.
        precision: `"bf16"`, `"fp32"`, or `"auto"` for the fastest that the hardware has. An exported model, such as
            the starter, always runs in int8 on the CPU.
        now: A fixed time from which to resolve the values of turns that are given none. See `Parser.parse`.
        locale: The locale of turns that are given none, in place of the schema's.
        recogniser: The Whisper model for recordings, as a Hub id or a folder. The default is `openai/whisper-base`.

    Raises:
        DataError: `now` or `locale` is malformed.
        HubError: There is no such folder, and the Hub has no such model.
        ModelError: The folder is not an ARMILU model, or its files are damaged.
        MissingExtraError: The model is not exported, and the `train` extra is not installed.

    Example:
        >>> load().parse("Thank you!").penman
        '(g / general-thank)'
    """
    now, locale, folder = check_now(now), check_locale(locale), model_folder(model)
    config, name = read_config(folder), os.fspath(model or "starter")
    try:
        tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE)
        with needs_extra("train", f"{name} is not an exported model, so it"):
            loaded = model_kind(config.kind).load(folder, config, tokenizer, device, precision)
        parser = Parser(config, InputEncoder(tokenizer, config), loaded)
        if device and not device.startswith(("cpu", "cuda")):  # Such as Apple's MPS, which lacks some of torch.
            _try_device(parser, device)
    except ArmiluError:
        raise
    except Exception as error:  # The libraries that read these files raise plain Exception.
        raise ModelError(f"{name}: cannot load this model ({reason(error)})") from error
    parser.folder, parser.now, parser.locale = folder.resolve(), now, locale
    parser.recogniser = recogniser or parser.recogniser
    parser.reloader = _reload, (parser.folder, device, precision, _fingerprint(folder))
    return parser


def _try_device(parser: Parser, device: str) -> None:
    try:
        parser.parse("Hello")
    except (RuntimeError, TypeError) as error:
        raise ModelError(f"this model cannot run on the device {device} ({reason(error)}); use --device cpu") from None


def is_starter(model: StrPath | None) -> bool:
    """Tell whether a name stands for the starter model. A user's own model in a folder called `starter` comes first."""
    return model is None or (model == "starter" and not Path(model, CONFIG_FILE).exists())


def public_name(model: StrPath | None) -> str:
    """Return what others may be shown as a model's name. A folder is named without the folders above it."""
    if model is None or is_starter(model):
        return "starter"
    return Path(model).resolve().name if Path(model).exists() else os.fspath(model)


def model_folder(model: StrPath | None, **hub: Any) -> Path:
    """Return the folder of a model, downloading it if it is a Hub id. No code and no pickle is ever downloaded."""
    if model is None or is_starter(model):
        return STARTER
    folder = find_folder(model, "model", ["*.json", "model*.safetensors", ONNX_FILE], **hub)
    for name in (CONFIG_FILE, TOKENIZER_FILE):
        if not (folder / name).is_file():
            raise ModelError(f"{os.fspath(model)} is not an ARMILU model: it has no {name}")
    return folder


def _reload(folder: Path, device: str | None, precision: str, fingerprint: object) -> Parser:
    if fingerprint != _fingerprint(folder):
        raise ModelError(f"{folder}: the model has changed since this parser was loaded from it")
    return load(folder, device, precision)


def _fingerprint(folder: Path) -> object:
    """Return a value that changes when the model does, so that `Dataset.map` never reuses an older model's parses."""
    files = (path for path in sorted(folder.iterdir()) if path.name in (CONFIG_FILE, ONNX_FILE, "model.safetensors"))
    return __version__, [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]
