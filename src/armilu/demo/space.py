"""Put the demo on the Hub as a Space. ARMILU is not on PyPI, so the Space gets a copy of the package."""

import importlib.metadata
from pathlib import Path

from armilu.errors import DataError
from armilu.extras import is_installed, requirements
from armilu.hub.push import Repository
from armilu.models.config import ONNX_FILE
from armilu.models.loading import is_starter, model_folder

_APP = '''"""The ARMILU demo. The package lies beside this file."""

import armilu
from armilu.demo.app import build_app
from armilu.demo.launch import launch

MODEL = {model!r}

demo = build_app(armilu.load(MODEL), MODEL, microphone={microphone})
launch(demo)
'''
_CARD = """---
title: ARMILU
sdk: gradio
sdk_version: {gradio}
python_version: "3.14"
app_file: app.py
license: apache-2.0
short_description: Parses dialogue turns into graphs
---

Type a turn, and see its intents, slots and values. A private model needs the secret `HF_TOKEN`.
"""
_CPU_TORCH = "--extra-index-url https://download.pytorch.org/whl/cpu"
_PACKAGE_FILES = (".py", ".toml", ".html", ".css", ".js", ".svg", ".json", ".onnx", ".md")


def space_files(model: str | None, exported: bool, microphone: bool) -> dict[str, Path | bytes]:
    """Return the Space's files by name.

    `model` is a Hub id, or None for the starter; an `exported` one needs no torch, unless there is a `microphone`.
    """
    package = Path(__file__).parents[1]
    own = {f"armilu/{path.relative_to(package).as_posix()}": path for path in package.rglob("*")}
    extras = ([] if exported else requirements("train")) + (requirements("speech") if microphone else [])
    needs = dict.fromkeys(requirements() + ([_CPU_TORCH, *extras] if extras else []))
    files: dict[str, Path | bytes] = {name: path for name, path in own.items() if path.suffix in _PACKAGE_FILES}
    return files | {
        "app.py": _APP.format(model=model, microphone=microphone).encode(),
        "README.md": _CARD.format(gradio=importlib.metadata.version("gradio")).encode(),
        "requirements.txt": "\n".join([*needs, ""]).encode(),
    }


def push_space(model: str | None, repo: str, public: bool) -> str:
    """Upload the demo of a model on the Hub, or of the starter model, as a Space. Return the Space's address.

    The Space has a microphone if the speech extra is installed here.
    """
    if is_starter(model):
        model = None
    elif Path(str(model)).exists():
        raise DataError(f"a Space cannot read {model}; upload it with `armilu push`, and give its Hub id")
    files = space_files(model, exported=(model_folder(model) / ONNX_FILE).is_file(), microphone=is_installed("speech"))
    space = Repository(repo, "space", public, sdk="gradio")
    space.push_files(files)
    return space.url
