"""The code that builds the shipped base, on a tiny model."""

import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import armilu
from armilu.files import BASE, STARTER
from armilu.models.base_weights import read_weights, write_weights
from armilu.notation.frame import fold
from pretraining import assistants
from pretraining.loop import pretrain
from pretraining.model import BaseInTraining
from pretraining.packing import Packed
from pretraining.sampling import Sampler, SmallTalk

TASKS = [assistants.read_assistant(assistants.FOLDER / f"{name}.txt") for name in ("hair_salon", "online_shop_modular")]
SAMPLER = Sampler(TASKS[0], SmallTalk.gather(TASKS), ["zebra", "quartz"] * 16)


def test_every_made_up_assistant_can_be_read():
    assert all(assistants.read_assistant(file).turns for file in assistants.FOLDER.glob("*.txt"))


def test_all_shipped_weights_stay_under_50_mb():
    assert sum(file.stat().st_size for file in (*BASE.glob("*.safetensors"), STARTER / "model.onnx")) < 50e6


@pytest.mark.parametrize("seed", range(12))
def test_made_turns_keep_their_labels_and_their_clauses_true(seed):
    for turn in SAMPLER.episode(random.Random(seed)).queries:
        edges = [0, *turn.clause_starts[1:], len(turn.text)] if turn.clause_starts else None
        for n, frame in enumerate(turn.meaning.frames):
            for act in armilu.Meaning((frame,)).acts():
                assert act.start is None or fold(turn.text[act.start : act.end]) == fold(act.value)
                assert (
                    act.start is None
                    or not edges
                    or len(edges) != len(turn.meaning.frames) + 1
                    or edges[n] <= act.start
                )


@given(st.integers(0, 10**6))
def test_writing_weights_and_reading_them_are_nearly_inverse(tmp_path_factory, seed):
    folder, generator = tmp_path_factory.getbasetemp(), torch.Generator().manual_seed(seed)
    weights = {name: torch.randn(shape, generator=generator) for name, shape in (("a", (3, 128)), ("b", (5,)))}
    write_weights(folder, weights)
    torch.testing.assert_close(read_weights(folder), weights, atol=0.02, rtol=0)


def test_packed_inputs_do_not_see_each_other(bases):
    model = BaseInTraining(str(bases / "bert"), 1.0).eval()
    inputs = [([2, *range(10, 10 + length), 3], 2) for length in (70, 5, 90, 30)]
    together = Packed.pack(inputs).states(model.encoder, model.embeddings)
    for states, one in zip(together, inputs, strict=True):
        (alone,) = Packed.pack([one]).states(model.encoder, model.embeddings)
        torch.testing.assert_close(states[: len(alone)], alone, atol=1e-4, rtol=0)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
def test_pretraining_lowers_the_loss_and_gives_a_base_that_trains(bases, examples):
    model = BaseInTraining(str(bases / "bert"), 1.0)
    losses = [float(loss) for loss, _ in pretrain(model, [(TASKS[0], 1.0), (TASKS[1], 0.0)], 30, 3e-3, 0)]
    assert sum(losses[-10:]) < sum(losses[:10])
    model.save(base := bases.parent / "pretrained")
    assert armilu.train(examples, "model", base=base, max_steps=2).steps == 2
