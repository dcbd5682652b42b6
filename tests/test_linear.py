import pytest
import torch
from transformers.activations import ACT2FN

from armilu.models import linear


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("activation", ["relu", "gelu", "gelu_new", "silu"])
def test_a_frozen_layer_computes_what_transformers_does(monkeypatch, activation, packed):
    if not packed:
        monkeypatch.setattr(linear, "_can_pack", lambda dtype: False)
    torch.manual_seed(0)
    layer, hidden = torch.nn.Linear(16, 24), 4 * torch.randn(3, 5, 16)
    frozen = linear.FrozenLinear(layer.weight, layer.bias, torch.float32, activation)
    assert torch.allclose(frozen(hidden), ACT2FN[activation](layer(hidden)), atol=1e-5)
