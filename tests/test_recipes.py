import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT

from armilu import DataError
from armilu.data.dataset import open_dataset
from armilu.training.recipe import RECIPE_NAMES, load_recipe
from armilu.training.run_folder import recipe_for


def write_recipe(path, settings):
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
    return str(path)


@pytest.mark.parametrize("name", RECIPE_NAMES)
def test_writing_a_recipe_and_loading_it_are_inverse(name, tmp_path):
    recipe = load_recipe(name)
    assert load_recipe(write_recipe(tmp_path / "mine.toml", recipe.to_dict())) == recipe


def test_every_setting_of_the_first_release_keeps_its_key_and_its_value():
    recorded = json.loads((ROOT / "tests/stored/0.1.0/starter-recipe.json").read_text())
    tagger, generator = (load_recipe("minilm", kind=kind).to_dict() for kind in ("tagger", "generator"))
    assert (tagger | generator | {"kind": "tagger"}).items() >= recorded.items()


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("starter", {"spelling": "compact"}, "spelling applies to a generator, not to a tagger"),
        ("starter", {"decoder_layers": 2}, "decoder_layers applies to a generator"),
        ("starter", {"coreference": False}, "coreference applies to a generator"),
        ("generator", {"whole_meaning": False}, "whole_meaning applies to a tagger, not to a generator"),
        ("generator", {"one_intent": True}, "one_intent applies to a tagger"),
        ("snips", {"compose": 1}, "does not go with compose"),
        ("bio-mbert", {"one_intent": True}, "needs whole_meaning"),
        ("starter", {"epoch": 3}, "there is no setting 'epoch'"),
        ("starter", {"kind": "oracle"}, "kind must be generator or tagger"),
        ("starter", {"epochs": "3"}, "epochs must be of type int"),
        ("generator", {"spelling": "xml"}, "spelling must be compact or penman"),
    ],
)
def test_a_setting_that_cannot_apply_is_refused(name, settings, cause):
    with pytest.raises(DataError, match=cause):
        load_recipe(name, **settings)


def test_a_file_with_a_setting_of_another_kind_is_refused_by_name(tmp_path):
    with pytest.raises(DataError, match=r"mine\.toml: decoder_layers applies to a generator"):
        load_recipe(write_recipe(tmp_path / "mine.toml", {"base": "a/b", "decoder_layers": 2}))


def test_a_file_that_names_no_kind_takes_that_of_the_options(tmp_path):
    path = write_recipe(tmp_path / "mine.toml", {"base": "a/b", "spelling": "penman", "joiners": " und ", "invent": 0})
    recipe = load_recipe(path, kind="generator", learning_rate=np.float64(0.5), epochs=np.int64(2))
    assert (recipe.model.linearization, recipe.training.learning_rate, recipe.training.epochs) == ("penman", 0.5, 2)
    assert recipe.given & recipe.switched_off().keys() == {"joiners"}


def test_an_option_may_switch_off_settings_that_the_recipe_has():
    assert "spelling" not in load_recipe("generator", kind="tagger").to_dict()
    assert load_recipe("generator", spelling="penman", swap=0).model.linearization == "penman"
    assert load_recipe("starter", one_intent=True).model.single_intent


@pytest.mark.parametrize(
    ("name", "key"),
    [("armilu-mt5", "new_learning_rate"), ("snips", "off_topic"), ("bio-mbert", "invent"), ("starter", "joiners")],
)
def test_a_recipe_knows_which_settings_its_others_switch_off(name, key):
    assert key in load_recipe(name).switched_off()
    assert not load_recipe("generator", compose=1).switched_off(has_unlabelled=True)


def test_training_names_an_option_that_has_no_effect(cli, data, bases, tmp_path):
    done = cli("train", "--data", data, "--out", tmp_path, "--base", bases / "bert", "--max-steps=1", "--joiners= und ")
    assert (done.status, done.err.count("has no effect")) == (0, 1)
    assert "joiners has no effect, because compose is 0." in done.err


NEW_KIND = """
from dataclasses import dataclass, replace

from armilu.models.options import option
from armilu.models.tagger import TaggerKind
from armilu.models.tagger.config import TaggerConfig, TaggerOptions


@dataclass(frozen=True, kw_only=True)
class Options(TaggerOptions):
    mood: str = option("calm", "how it feels")


@dataclass(frozen=True, kw_only=True)
class Config(TaggerConfig):
    kind = "moody"
    mood: str = ""


class Kind(TaggerKind):
    options_class, config_class, limits = Options, Config, ["It has moods."]

    def learner(self, options, turns, schema):
        learner = super().learner(options, turns, schema)
        learner.config = replace(Config(**vars(learner.config)), mood=options.mood)
        return learner


KIND = Kind()
"""


@pytest.mark.slow
def test_a_new_kind_of_model_is_one_new_folder(data, bases, tmp_path):
    package = shutil.copytree(ROOT / "src/armilu", tmp_path / "src/armilu")
    shutil.copy(ROOT / "model_card.md", tmp_path)
    (package / "models/moody").mkdir()
    (package / "models/moody/__init__.py").write_text(NEW_KIND)
    train = ["train", "--kind=moody", "--mood=cross", f"--base={bases / 'bert'}", f"--data={data}", "--max-steps=1"]
    for command in ([*train, "--out=model"], ["parse", "Thank you", "--model=model"]):
        subprocess.run([sys.executable, "-m", "armilu", *command], cwd=package.parent, check=True)
    config = json.loads((package.parent / "model/armilu.json").read_text())
    assert (config["kind"], config["mood"]) == ("moody", "cross")
    assert "- It has moods." in (package.parent / "model/README.md").read_text()


def test_our_generator_sees_as_far_back_as_the_links_of_its_data_reach(tmp_path):
    graph = '(b / book :day (d / day :op1 "then" :ref (d2 / day :op1 "friday")))'
    row = {"text": "book it then", "context": ["friday", "on friday", "a", "b", "c", "d"], "penman": graph}
    (source := tmp_path / "links.jsonl").write_text(json.dumps(row | {"split": "train"}))

    def window(name, **settings):
        model = recipe_for(name, tmp_path / "out", open_dataset(source), settings)[1].model
        return model.context_turns, model.max_length

    assert window("generator") == (5, 160)
    assert window("generator", context_turns=2) == window("armilu-mt5") == (2, 100)
    assert load_recipe("generator", 0, lambda: 40).model.context_turns == 12
