"""Checks on real dialogues. They run when ARMILU_TEST_CORPORA names a folder that has them."""

import json

import datasets
import pytest
from conftest import run
from test_dataset import COLUMNS, assert_graph_and_bio_agree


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


def test_the_starter_model_is_accurate(cli, stand_in):
    assert json.loads(cli("evaluate", "--data", stand_in, "--json").out)["turn_accuracy"] >= 0.77
