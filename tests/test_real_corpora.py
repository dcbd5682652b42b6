"""Checks on real dialogues. They run when ARMILU_TEST_CORPORA names a folder that has them."""

import json

import datasets
import pytest
from conftest import run
from test_dataset import COLUMNS, assert_graph_and_bio_agree

import armilu
from armilu.data.dataset import open_dataset
from armilu.data.reading import read_corpus
from armilu.data.rows import CONFIGS, turn_from_row
from armilu.data.source import find_source
from armilu.notation.frame import fold
from benchmarks.few_shot_data import everyday
from benchmarks.starter_accuracy import parsed_travel_turns


@pytest.fixture(scope="module")
def stand_in(corpora, tmp_path_factory):
    out = tmp_path_factory.mktemp("stand_in")
    assert run("build", "--source", corpora / "multiwoz_stand_in", "--out", out) == 0
    return out


def test_the_stand_in_builds_whole(stand_in):
    for config in COLUMNS:
        assert datasets.load_dataset(str(stand_in), config).num_rows == {"train": 6638, "validation": 727, "test": 3685}
    assert_graph_and_bio_agree(stand_in)


def test_the_fragments_keep_their_coreferences(cli, corpora, tmp_path):
    assert cli("build", "--source", corpora / "multiwoz23_fragments", "--out", tmp_path).status == 0
    assert " ".join(datasets.load_dataset(str(tmp_path))["train"]["penman"]).count(":ref") == 3
    assert_graph_and_bio_agree(tmp_path)


@pytest.mark.parametrize(("window", "recall"), [(2, 0), (10, 1)])
def test_a_generator_can_write_the_fragments_links_within_its_window(cli, corpora, bases, tmp_path, window, recall):
    cli("build", "--source", corpora / "multiwoz23_fragments", "--out", tmp_path / "data")
    options = ["--base", bases / "t5", "--context-turns", window, "--max-length=2000", "--max-steps=1", "--swap=0"]
    assert (
        cli("train", "--recipe=generator", "--data", tmp_path / "data", "--out", tmp_path / "out", *options).status == 0
    )
    turns, parser = open_dataset(tmp_path / "data").turns("train"), armilu.load(tmp_path / "out")
    scores = armilu.score(map(parser.oracle, turns), [turn.meaning for turn in turns])
    assert (scores["coreference_support"], scores["coreference_recall"]) == (3, recall)


@pytest.mark.parametrize(
    ("source", "sizes"),
    [
        ("snips", {"train": 13084, "validation": 700, "test": 700}),
        ("mixsnips", {"validation": 2198}),
        ("mtop/en", {"train": 15667, "validation": 2235}),
        ("mtop/xsemplr", {"validation": 859 * 6}),
        ("top", {"validation": 4462}),
        ("massive", {"train": 11514, "validation": 2033 * 2, "test": 2974}),
        ("sgd", {"validation": 1908}),
        ("convlab3_unified", {"train": 1909, "validation": 538, "test": 535}),
    ],
)
def test_every_turn_of_a_public_corpus_survives_its_row(corpora, source, sizes):
    splits = read_corpus(find_source(corpora / source)).splits
    assert {split: len(turns) for split, turns in splits.items()} == sizes
    for turn in (turn for turns in splits.values() for turn in turns):
        stored = turn_from_row(CONFIGS["armilu"].row(turn))
        assert (stored.meaning, stored.meaning.acts(turn.text)) == (turn.meaning, turn.meaning.acts(turn.text))
        for act in turn.meaning.acts():
            assert act.start is None or fold(turn.text[act.start : act.end]) == fold(act.value)


def test_the_starter_model_is_accurate(cli, stand_in):
    assert json.loads(cli("evaluate", "--data", stand_in, "--json").out)["turn_accuracy"] >= 0.792


def test_the_starter_model_understands_everyday_travel_talk(corpora):
    figures = everyday(*parsed_travel_turns(corpora))
    assert (figures["right"] >= 80, figures["right when sure"] >= 92) == (True, True)
