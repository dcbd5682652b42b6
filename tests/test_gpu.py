"""What only a GPU can show. The other tests train and parse on a GPU too, where there is one."""

import pytest
import torch
from conftest import KINDS
from test_generator import SPELLINGS, TURNS

import armilu
from armilu.training.recipe import load_recipe
from armilu.training.run import make_learner

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_recorded_step_has_the_gradients_of_an_ordinary_one(bases, spelling):
    recipe = load_recipe("generator", base=str(bases / "mt5"), spelling=spelling, batch_size=4)

    def gradients(recorded):
        learner = make_learner(recipe, TURNS).cuda().train()
        if recorded:
            learner.record()
        for first in range(0, len(TURNS), 4):  # The last batch is too small for the recording.
            learner.zero_grad()
            with torch.autocast("cuda", torch.bfloat16):
                loss = learner(learner.examples[first : first + 4])
            loss.backward()
            yield torch.cat([p.grad.flatten() for p in learner.parameters() if p.requires_grad])

    for usual, replayed in zip(list(gradients(False)), gradients(True), strict=True):
        assert (usual - replayed).norm() < 0.05 * usual.norm()


@pytest.mark.parametrize("kind", KINDS)
def test_a_gpu_parses_as_a_cpu_does(trained, kind):
    texts = ["I need a cheap hotel in the north .", "Thank you !", "What is the address ?"]
    on_cpu, on_gpu = (armilu.load(trained(kind), *place).parse(texts) for place in (("cpu", "fp32"), ("cuda", "bf16")))
    assert [parse.penman for parse in on_gpu] == [parse.penman for parse in on_cpu]
