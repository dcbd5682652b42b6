"""The files of a Space that runs the demo. ARMILU is not on PyPI, so they include the package."""

import importlib.metadata
from pathlib import Path

_APP = '''"""The ARMILU demo. The package lies beside this file."""

import armilu
from armilu.demo.app import build_app

MODEL = {model!r}

build_app(armilu.load(MODEL), examples=MODEL is None).launch()
'''
_CARD = """---
title: ARMILU
sdk: gradio
sdk_version: {gradio}
python_version: "3.12"
app_file: app.py
license: apache-2.0
short_description: Parses dialogue turns into graphs
---

Type a dialogue, and see the intents, slots and values of its last turn. A private model needs the secret `HF_TOKEN`.
"""
_PACKAGE_FILES = (".py", ".toml", ".html", ".json", ".onnx", ".md")


def space_files(model: str | None) -> dict[str, Path | bytes]:
    """The Space's files by name, for a model on the Hub or else the starter model."""
    package = Path(__file__).parents[1]
    own = {f"armilu/{path.relative_to(package).as_posix()}": path for path in package.rglob("*")}
    needs = [need for need in importlib.metadata.requires("armilu") or () if "extra ==" not in need]
    files: dict[str, Path | bytes] = {name: path for name, path in own.items() if path.suffix in _PACKAGE_FILES}
    return files | {
        "app.py": _APP.format(model=model).encode(),
        "README.md": _CARD.format(gradio=importlib.metadata.version("gradio")).encode(),
        "requirements.txt": "\n".join(["--extra-index-url https://download.pytorch.org/whl/cpu", *needs, ""]).encode(),
    }
