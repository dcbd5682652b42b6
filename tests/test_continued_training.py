"""Training whose base is one of ARMILU's own checkpoints."""

import json
import shutil
from functools import partial

import pytest
import torch
from conftest import KINDS
from stopped_runs import stop_at_step

import armilu
from armilu.data.dataset import open_dataset
from armilu.errors import DataError, ModelError
from armilu.files import STARTER
from armilu.models.networks import load_network
from armilu.models.tagger import labels
from armilu.models.tagger.config import AUTO_CLASS
from armilu.models.trained_turns import not_among, read_hashes, save_trained_turns
from armilu.notation import Turn
from armilu.training.card import TrainingRecord
from armilu.training.recipe import load_recipe, stored_recipe
from armilu.training.run import make_learner


def starting_weights(checkpoint, turns, **changes):
    """Return the network from which a new run would start, with a checkpoint as its base and with that one's recipe."""
    learner = make_learner(
        stored_recipe(TrainingRecord.load(checkpoint).recipe | {"base": str(checkpoint)} | changes), turns
    )
    return learner.network.cpu()


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind.endswith("tagger")])
def test_a_tagger_with_the_same_labels_starts_as_its_base_ended(trained, data, kind):
    network = starting_weights(trained(kind), open_dataset(data).turns("train"))
    torch.testing.assert_close(network.state_dict(), load_network(trained(kind), AUTO_CLASS).state_dict())


def test_the_bonus_for_having_no_intent_is_not_added_twice(trained, data, monkeypatch):
    monkeypatch.setattr(labels, "_USUAL_INTENTS", 1)
    network = starting_weights(base := trained("clause-tagger"), open_dataset(data).turns("train"))
    torch.testing.assert_close(network.classifier.bias, load_network(base, AUTO_CLASS).classifier.bias)


def test_outputs_that_were_read_in_another_way_start_afresh(trained, data):
    network = starting_weights(base := trained("bert-tagger"), open_dataset(data).turns("train"), pooling="tokens")
    earlier = load_network(base, AUTO_CLASS).classifier.weight
    assert network.classifier.weight.shape == earlier.shape
    assert not torch.allclose(network.classifier.weight, earlier, atol=0.01)


def test_the_licence_of_the_first_base_stays_on_the_card_of_each_descendant(trained, data, tmp_path):
    base = shutil.copytree(trained("bert-tagger"), tmp_path / "first")
    record = json.loads((base / "training.json").read_text())
    (base / "training.json").write_text(json.dumps(record | {"recipe": record["recipe"] | {"base": "armilu-base"}}))
    for name in ("second", "third"):
        base = armilu.train(data, tmp_path / name, recipe="bio-mbert", base=base, max_steps=1).path
        assert "`armilu-base`, which is under CC BY-SA 4.0" in (base / "README.md").read_text()


@pytest.mark.parametrize(("share", "named"), [(0.5, "without the turns that"), (1, "which the base had learnt")])
def test_turns_that_the_base_learnt_are_not_taken_as_held_out(trained, data, tmp_path, share, named):
    base = shutil.copytree(trained("bert-tagger"), tmp_path / "first")
    validation = open_dataset(data).turns("validation")
    save_trained_turns(base, learnt := validation[: int(share * len(validation))], {})
    second = armilu.train(data, tmp_path / "second", recipe="bio-mbert", base=base, max_steps=1)
    assert named in second.validated_on
    assert second.scores["turns"] == (len(not_among(validation, read_hashes(base))) or len(validation))
    assert not_among(learnt, read_hashes(second.path)) == []


@pytest.mark.parametrize("kind", ["bert-tagger", "clause-tagger"])
def test_outputs_are_kept_by_name_when_labels_move_or_are_added(trained, data, kind):
    new = Turn("What a day", armilu.loads("(s / small-talk)"))
    network = starting_weights(trained(kind), [new, *open_dataset(data).turns("train")[::-1]])
    earlier = load_network(trained(kind), AUTO_CLASS)
    places = [network.config.label2id[earlier.config.id2label[n]] for n in range(earlier.config.num_labels)]
    assert "small-talk" in network.config.label2id and places != sorted(places)
    torch.testing.assert_close(network.classifier.weight[places], earlier.classifier.weight)


def test_a_base_on_the_hub_is_known_as_a_checkpoint(hub, trained, data):
    armilu.push(base := trained("clause-tagger"), "me/earlier")
    network = starting_weights(base, open_dataset(data).turns("train"), base="me/earlier")
    torch.testing.assert_close(network.state_dict(), load_network(base, AUTO_CLASS).state_dict())


def test_a_stopped_run_is_not_resumed_after_its_base_on_the_hub_has_changed(hub, trained, data, tmp_path, monkeypatch):
    armilu.push(first := trained("bert-tagger"), "me/earlier")
    train = partial(armilu.train, data, recipe="bio-mbert", max_steps=2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at_step(1, patch)
        train(tmp_path / "stopped", base="me/earlier")
    armilu.push(train(tmp_path / "second", base=first), "me/earlier")
    with pytest.raises(ModelError, match="the base's weights have changed"):
        train(tmp_path / "stopped", base="me/earlier")


@pytest.mark.parametrize("option", ["--base", "--teacher"])
def test_a_damaged_model_is_refused_as_a_base_or_a_teacher(cli, trained, bases, data, tmp_path, option):
    weights = shutil.copytree(trained("bert-tagger"), tmp_path / "damaged") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-400] + bytes(400))
    (logs := tmp_path / "logs.txt").write_text("A room for Zebedee")
    options = ["--recipe", "tagger", "--base", bases / "bert", "--data", data, "--unlabelled", logs, "--max-steps", 1]
    done = cli("train", *options, "--out", tmp_path / "out", option, weights.parent)
    assert "its weights are damaged" in done.refusal


def test_unknown_turns_of_a_base_stay_unknown_in_each_descendant(trained, data, tmp_path, capsys):
    base = shutil.copytree(trained("bert-tagger"), tmp_path / "first")
    armilu.evaluate(base, data=data)
    assert "no record" not in capsys.readouterr().err
    (base / "trained_turns.json").unlink()
    for name in ("second", "third"):
        base = armilu.train(data, tmp_path / name, recipe="bio-mbert", base=base, max_steps=1).path
        assert "The base has no record" in capsys.readouterr().err
        armilu.evaluate(base, data=data)
        assert "overlap is unknown" in capsys.readouterr().err


def test_a_card_keeps_the_logs_of_its_base_and_the_credits_of_datasets_with_one_name(trained, data, tmp_path):
    base = shutil.copytree(trained("bert-tagger"), tmp_path / "first")
    record = json.loads((base / "training.json").read_text())
    record |= {"data": "ours", "credit": "By us.", "earlier_data": {"ours": "By them."}, "unlabelled_turns": 5}
    (base / "training.json").write_text(json.dumps(record))
    second = armilu.train(data, tmp_path / "second", recipe="bio-mbert", base=base, max_steps=1)
    card = (second.path / "README.md").read_text()
    assert "By them. By us." in card and "also learnt turns that other models had labelled" in card


@pytest.mark.parametrize("base", [STARTER, "starter"])
def test_an_export_is_refused_as_a_base(data, tmp_path, base):
    with pytest.raises(ModelError, match="is an export; give the checkpoint"):
        armilu.train(data, tmp_path / "out", base=base)


def test_the_card_names_the_bases_data_and_folds_are_refused(trained, data, tmp_path):
    second = armilu.train(data, tmp_path / "second", recipe="bio-mbert", base=trained("bert-tagger"), max_steps=1)
    assert "Its base is an earlier model, which had learnt" in (second.path / "README.md").read_text()
    with pytest.raises(DataError, match="may have learnt the turns of every fold"):
        armilu.evaluate(second, data=data, folds=2)


def test_two_intents_without_slots_can_be_pooled_over_tokens(bases):
    turns = [Turn("hello", armilu.loads("(g / greet)")), Turn("bye", armilu.loads("(b / bye)"))]
    learner = make_learner(load_recipe("tagger", base=str(bases / "bert"), pooling="tokens"), turns)
    assert learner.outputs.names == ["greet", "bye"]
