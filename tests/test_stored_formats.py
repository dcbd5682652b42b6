"""What release 0.1.0 stored still opens, and gives what it gave then. `stored/make.py` wrote the folders."""

import json
import shutil

import datasets
import pytest
import torch
from conftest import ROOT
from safetensors.torch import load_file

import armilu
from armilu.data.dataset import open_dataset
from armilu.models.kinds import read_config
from armilu.training.run_folder import read_run

STORED = ROOT / "tests/stored/0.1.0"
MODELS = ["tagger", "generator", "penman-generator", "export"]


def assert_parses_as_stored(folder, name):
    parser = armilu.load(folder, "cpu", "fp32")
    for row in map(json.loads, (STORED / f"{name}.jsonl").read_text().splitlines()):
        parse = parser.parse(row["text"], row.get("context")).to_dict()
        assert all(parse["confidence"] <= act.pop("confidence") <= 1 for act in parse["acts"])
        assert all(act.pop("resolved") is None for act in parse["acts"])
        assert (parse["penman"], parse["acts"]) == (row["penman"], row["acts"])
        assert parse["confidence"] == pytest.approx(row["confidence"], abs=0.02 if name == "export" else 1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_the_same_graphs(name):
    assert_parses_as_stored(STORED / name, name)


@pytest.mark.parametrize("name", MODELS)
def test_saving_a_config_and_reading_it_are_inverse(name, tmp_path):
    (config := read_config(STORED / name)).save(tmp_path)
    assert read_config(tmp_path) == config
    saved, stored = (json.loads((folder / "armilu.json").read_text()) for folder in (tmp_path, STORED / name))
    added = {"schema": {}, "checksums": {}, "read_symbols": False, "pooling": "cls", "synonym_slots": {}, "affixes": {}}
    added |= {"splits_addresses": False, "types": {}, "combinations": []}
    added |= {"wording": {"pairs": {}, "rare_share": 1.0, "is_english": False}}
    assert saved.items() <= (stored | added | {"format_version": 4}).items()


@pytest.mark.slow
def test_a_tagger_exports_as_it_did(tmp_path):
    assert_parses_as_stored(armilu.export(STORED / "tagger", tmp_path / "export"), "export")
    assert "| spelling |" not in (tmp_path / "export" / "README.md").read_text()


def test_a_dataset_has_the_rows_of_a_new_build(data):
    for config in ("armilu", "bio", "raw"):
        stored, built = (datasets.load_dataset(str(folder), config) for folder in (STORED / "dataset", data))
        assert {split: rows.to_list() for split, rows in stored.items()} == {s: r.to_list() for s, r in built.items()}
    assert open_dataset(STORED / "dataset").turns("test") == open_dataset(data).turns("test")


def test_a_finished_run_is_recognised(tmp_path):
    out = shutil.copytree(STORED / "tagger", tmp_path / "tagger")
    settings = {"epochs": 40, "min_steps": 0, "batch_size": 8, "learning_rate": 6e-3, "new_learning_rate": 2e-2}
    settings |= {"base": STORED / "base", "dropout": 0}
    assert armilu.train(STORED / "dataset", out, **settings).scores["turn_accuracy"] == 1
    assert (out / "run.json").read_bytes() == (STORED / "tagger/run.json").read_bytes()
    with pytest.raises(armilu.DataError, match=r"another run \(epochs was 40, not 3\)"):
        armilu.train(STORED / "dataset", out, **settings | {"epochs": 3})


def test_a_stopped_run_ends_with_the_weights_that_its_release_gave(tmp_path, capsys):
    out, data = shutil.copytree(STORED / "stopped-run", tmp_path / "run"), STORED / "unsplit-dataset"
    held_out = read_run(out, open_dataset(data))["held_out_dialogues"]
    armilu.train(data, out, base=STORED / "base", precision="fp32", epochs=4, min_steps=0)
    assert "Resuming from step" in capsys.readouterr().err
    if not torch.cuda.is_available():  # A GPU draws other random numbers for dropout.
        expected = load_file(STORED / "resumed-run.safetensors")
        torch.testing.assert_close(load_file(out / "model.safetensors"), expected, atol=2e-4, rtol=0)
    migrated = json.loads((out / "run.json").read_text())
    assert (migrated["format_version"], migrated["held_out_dialogues"], len(held_out)) == (4, held_out, 24)
    assert "one_intent" in migrated["recipe"] and "spelling" not in migrated["recipe"]


def test_the_oldest_run_files_get_the_settings_that_they_lack(tmp_path):
    stored = json.loads((STORED / "penman-generator/run.json").read_text())
    older = {key: value for key, value in stored.items() if key not in ("off_topic", "coreference", "whole_meaning")}
    (tmp_path / "run.json").write_text(json.dumps(older))
    recipe = read_run(tmp_path, open_dataset(STORED / "dataset"))["recipe"]
    assert (recipe["off_topic"], recipe["coreference"], "whole_meaning" in recipe) == (0, True, False)


@pytest.mark.parametrize(("version", "cause"), [(1, "it has no 'data'"), (2, "it has no 'finished'"), (5, "newer")])
def test_a_run_file_that_cannot_be_read_is_named(cli, tmp_path, version, cause):
    (tmp_path / "run.json").write_text(json.dumps({"format_version": version}))
    refusal = cli("train", "--data", STORED / "dataset", "--out", tmp_path).refusal
    assert "run.json" in refusal and cause in refusal
