import pytest
import torch

from armilu.models.hardware import FastDropout


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_dropout_keeps_its_rate_and_the_mean_at_each_of_a_draws_four_places(rate):
    torch.manual_seed(0)
    ones = torch.ones(50_001, 4, requires_grad=True)
    with FastDropout():
        dropped = torch.nn.Dropout(rate)(ones)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert dropped.max().item() == pytest.approx(1 / (1 - rate))
    dropped.sum().backward()
    assert torch.equal(ones.grad, dropped)


def test_dropout_follows_the_seed_and_rests_outside_training():
    ones, masks = torch.ones(7, 11), []
    with FastDropout():
        for seed in (0, 0, 1):
            torch.manual_seed(seed)
            masks.append(torch.nn.functional.dropout(ones, 0.5))
        assert torch.equal(torch.nn.Dropout(0.5).eval()(ones), ones)
    assert torch.equal(masks[0], masks[1])
    assert not torch.equal(masks[0], masks[2])
