import re
import types

import pytest
import torch
from conftest import ROOT
from transformers.activations import ACT2FN

import armilu
from armilu.models import onednn

STORED = ROOT / "tests/stored/0.1.0"


def remove_private_operators(monkeypatch):
    """Make torch look like a build without oneDNN's operators, such as that for macOS."""
    for namespace in ("mkldnn", "onednn"):
        monkeypatch.setattr(torch.ops, namespace, types.SimpleNamespace(), raising=False)


@pytest.mark.parametrize("private", [True, False])
@pytest.mark.parametrize("activation", ["relu", "gelu", "gelu_new", "silu"])
def test_a_frozen_layer_computes_what_transformers_does(monkeypatch, activation, private):
    if not private:
        remove_private_operators(monkeypatch)
    torch.manual_seed(0)
    layer, hidden = torch.nn.Linear(16, 24), 4 * torch.randn(3, 5, 16)
    frozen = onednn.FrozenLinear(layer.weight, layer.bias, torch.float32, activation)
    assert torch.allclose(frozen(hidden), ACT2FN[activation](layer(hidden)), atol=1e-5)


@pytest.mark.parametrize("model", ["tagger", "generator"])
def test_a_model_parses_alike_without_the_private_operators(monkeypatch, model):
    texts = ["I need a cheap hotel in the north.", "Thank you!"]
    expected = [parse.penman for parse in armilu.load(STORED / model, "cpu").parse(texts)]
    remove_private_operators(monkeypatch)
    assert [parse.penman for parse in armilu.load(STORED / model, "cpu").parse(texts)] == expected


def test_only_one_module_calls_the_private_operators():
    callers = [path.name for path in ROOT.glob("src/**/*.py") if re.search(r"torch\.(ops|_)", path.read_text())]
    assert callers == ["onednn.py"]
