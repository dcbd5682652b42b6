"""Fetch Whisper's weights from their makers, and convert them for CTranslate2. Both happen only once."""

import os
import sys
from pathlib import Path

from huggingface_hub import cached_assets_path

from armilu.errors import ArmiluError, ModelError, reason
from armilu.files import StrPath, read_json, staged
from armilu.hub.download import find_folder, sha256

TOKENIZER_FILE = "tokenizer.json"
_CONVERTED_FILE = "model.bin"


def converted_folder(name: StrPath) -> Path:
    """Return a folder with a Whisper model in CTranslate2's format. `name` is a Hub id, or a folder in either format.

    A conversion is kept in the Hugging Face cache. Once it is there, neither the Hub nor torch is used.
    """
    if Path(name, _CONVERTED_FILE).is_file():
        return Path(name)
    weights = [(str(path.resolve()), path.stat().st_mtime_ns) for path in sorted(Path(name).glob("*.safetensors"))]
    folder = cached_assets_path("armilu", "whisper", sha256(repr(weights or os.fspath(name)).encode())[:16])
    if not (folder / _CONVERTED_FILE).is_file():
        _convert(find_folder(name, "model", ["*.json", "merges.txt", "model*.safetensors"]), folder, os.fspath(name))
    return folder


def _convert(source: Path, folder: Path, name: str) -> None:
    from ctranslate2.converters import TransformersConverter

    if not any(source.glob("*.safetensors")) or read_json(source / "config.json").get("model_type") != "whisper":
        raise ModelError(f"{name} is not a Whisper model with safetensors weights")
    print(f"Converting the speech recogniser {name}, which is done only once.", file=sys.stderr)
    try:
        with staged(folder, last=_CONVERTED_FILE) as draft:
            TransformersConverter(str(source), copy_files=[TOKENIZER_FILE]).convert(str(draft), quantization="int8")
    except ArmiluError, ModuleNotFoundError:
        raise
    except Exception as error:  # The libraries that read these files raise plain Exception.
        raise ModelError(f"{name}: cannot convert this recogniser ({reason(error)})") from error
