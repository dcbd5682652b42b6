"""The parts of `benchmarks/` that a figure of accuracy rests on."""

import json
from importlib.util import find_spec

import pytest

from armilu import loads
from benchmarks.coreference import write_corpus
from benchmarks.peers import bertnlu_training


@pytest.mark.skipif(not find_spec("convlab"), reason="convlab is not installed")
@pytest.mark.slow
def test_bertnlu_learns_a_small_corpus(cli, data, bases, tmp_path):
    options = ["--data", data, "--out", tmp_path / "output.json", "--base", bases / "bert", "--epochs", 15]
    bertnlu_training.main(list(map(str, [*options, "--batch-size", 8, "--learning-rate", 4e-3])))
    scores = json.loads(cli("evaluate", "--predictions", tmp_path / "output.json", "--data", data, "--json").out)
    assert scores["turn_accuracy"] == 1


def test_a_synthetic_link_is_to_the_users_latest_value_and_mostly_not_the_systems(tmp_path):
    write_corpus(tmp_path / "corpus.jsonl")
    latest, also_the_systems = {}, []
    for row in map(json.loads, (tmp_path / "corpus.jsonl").read_text().splitlines()):
        for slot in loads(row["penman"]).frames[0].slots:
            key = row["dialogue_id"], slot.name
            if referent := getattr(slot.value, "ref", None):
                assert str(referent) == latest[key]
                also_the_systems.append(f" {referent}" in " ".join(row["context"][1::2]))
            else:
                latest[key] = str(slot.value)
    assert len(also_the_systems) > 1000 and sum(also_the_systems) < 0.4 * len(also_the_systems)
