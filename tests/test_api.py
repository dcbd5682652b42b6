"""The commands as functions, and what a library owes to the process that imports it."""

import gc
import inspect
import json
import logging
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import ROOT

import armilu
from armilu.cli import COMMANDS
from armilu.data.dataset import open_dataset
from armilu.training.recipe import load_recipe

STORED = ROOT / "tests/stored/0.1.0"


def test_every_name_of_the_first_release_is_still_public():
    names = """Act ArmiluError Bio DataError Dialogue DialogueParse Frame GraphError HubError Meaning ModelError Parse
        Parser Slot Words __version__ dumps from_bio load load_dataset loads loads_dialogue locate score to_bio"""
    assert set(names.split()) <= set(armilu.__all__) <= set(dir(armilu))
    assert all(getattr(armilu, name) for name in armilu.__all__)


@pytest.mark.parametrize("name", ["build", "train", "evaluate", "compare", "export", "push", "reproduce"])
def test_a_function_has_the_options_of_its_command(name):
    next(command for command in COMMANDS if command.run.__name__ == name).add_options(parser := ArgumentParser())
    settings = {*load_recipe("tagger").to_dict(), *load_recipe("generator").to_dict()} if name == "train" else set()
    options = {action.dest for action in parser._actions} - {"help", "json"} - settings
    assert options == inspect.signature(getattr(armilu, name)).parameters.keys() - {"settings"}


@pytest.mark.slow
def test_results_chain_from_a_spreadsheet_to_the_hub(examples, tiny_starter, hub):
    dataset = armilu.build(examples, out="data", name="Café")
    assert (dataset.path, dataset.name, len(dataset.warnings)) == (Path("data"), "Café", 2)
    model = armilu.train(dataset, "model", max_steps=150, precision="fp32")
    exported = armilu.export(armilu.load(model), "export", data=dataset)
    evaluation = armilu.evaluate(exported, data=dataset, split="validation", report="report.html")
    # The final fit learnt these turns. An evaluation gives the earlier predictions, and the export is scored afresh.
    assert evaluation.turn_accuracy == evaluation["turn_accuracy"] == model.scores["turn_accuracy"]
    assert exported.scores["turn_accuracy"] == 1
    assert "export on Café (validation)" in Path("report.html").read_text()
    assert armilu.compare("starter", armilu.load(model), data=dataset, split="train").difference > 0.5
    assert armilu.push(exported, "me/cafe") == armilu.PushResult("me/cafe", "model", f"{hub.url}/me/cafe")
    assert armilu.load("me/cafe").parse("Thanks!") == armilu.load(exported).parse("Thanks!")


@pytest.mark.slow
def test_a_source_trains_the_model_that_its_dataset_trains(cli, examples, tiny_starter):
    direct = cli("train", "--data", examples, "--out", "direct/model", "--max-steps", 4)
    assert (direct.out, "2 warnings: value is not in the text" in direct.err) == ("direct/model\n", True)
    built = armilu.train(armilu.build(examples, out="data"), "built/model", max_steps=4)
    for file in built.path.iterdir():
        assert file.read_bytes() == Path("direct/model", file.name).read_bytes(), file.name
    assert sorted(map(str, Path().iterdir())) == ["built", "data", "direct", "examples.csv"]


def test_a_source_is_evaluated_as_its_dataset_is(cli, source, data):
    from_source = armilu.evaluate(data=source)
    assert from_source.scores == json.loads(cli("evaluate", "--data", data, "--json").out)
    assert "partitions" in from_source and dict(from_source) == from_source.scores
    assert f"{from_source}\n" == cli("evaluate", "--data", source, "--format", "multiwoz").out


def test_a_run_keeps_its_held_out_dialogues_and_every_label_in_training(tmp_path, bases):
    rows = [f"hello {n},{'greet' if n < 150 else f'rare{n}'}" for n in range(250)]
    (tmp_path / "train.csv").write_text("\n".join(["text,acts", *rows]))
    model = armilu.train(tmp_path / "train.csv", tmp_path / "out", base=bases / "bert", max_steps=1)
    assert model.validated_on == "a held-out tenth of the training dialogues" and 8 < model.scores["turns"] < 25
    held_out = json.loads((model.path / "run.json").read_text())["held_out_dialogues"]
    turns = open_dataset(tmp_path / "train.csv").turns("train")
    assert [turn.meaning.frames[0].intent for turn in turns if turn.dialogue_id in held_out] == [
        "greet"
    ] * model.scores["turns"]


def test_the_word_starter_names_the_starter_model_in_every_command(cli, hub, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("parse", "Thank you!", "--model", "starter").out == "(g / general-thank)\n"
    assert cli("evaluate", "--model", "starter", "--data", data).out == cli("evaluate", "--data", data).out
    assert cli("export", "--model", "starter", "--out", "copy").status == 0
    assert cli("push", "starter", "me/starter").status == 0
    assert hub.repos["model", "me/starter"].files["model.onnx"] == Path("copy/model.onnx").read_bytes()


def test_a_users_own_model_called_starter_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("starter").mkdir()
    assert armilu.load("starter").config == armilu.load().config
    shutil.copytree(STORED / "export", "starter", dirs_exist_ok=True)
    assert armilu.load("starter").config == armilu.load(STORED / "export").config


def process_state():
    import transformers
    from accelerate.state import AcceleratorState, PartialState

    return {
        "random": (random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()),
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "signals": list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM))),
        "logging": (logging.root.manager.disable, logging.root.level, transformers.logging.get_verbosity()),
        "handlers": list(logging.root.handlers),
        "torch": (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype()),
        "accelerate": (dict(PartialState._shared_state), dict(AcceleratorState._shared_state)),
        "environment": {name: value for name, value in os.environ.items() if name.startswith(("ACCELERATE", "OMP"))},
    }


@pytest.mark.slow
def test_training_twice_in_two_precisions_leaves_the_process_as_it_was(data, bases, tmp_path, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])  # As in a program that has not set up its logging yet.
    before = process_state()
    for precision in ("bf16", "fp32"):
        armilu.train(data, tmp_path / precision, base=bases / "bert", max_steps=1, precision=precision)
    armilu.export(tmp_path / "fp32", tmp_path / "export")
    assert process_state() == before


def test_a_generator_leaves_the_garbage_collector_alone(monkeypatch):
    parser, seen = armilu.load(STORED / "generator"), []
    start = parser.model.engine.start
    monkeypatch.setattr(parser.model.engine, "start", lambda ids: seen.append(gc.isenabled()) or start(ids))
    parser.parse("Thank you!")
    assert seen == [True]


@pytest.mark.parametrize(("model", "limit"), [("generator", "256"), ("export", "None")])
def test_loading_a_torch_model_from_python_limits_the_kernel_caches(model, limit):
    code = "import os, sys, armilu; armilu.load(sys.argv[1]); print(os.getenv('ONEDNN_PRIMITIVE_CACHE_CAPACITY'))"
    environment = {name: value for name, value in os.environ.items() if "CACHE_CAPACITY" not in name}
    done = subprocess.run([sys.executable, "-c", code, STORED / model], env=environment, capture_output=True, text=True)
    assert done.stdout == f"{limit}\n", done.stderr


def test_an_export_starts_its_threads_once(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    parser, started, start = armilu.load(), [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda thread: started.append(thread) or start(thread))
    for _ in range(5):
        parser.parse(["Thank you!"] * 4)
    assert 1 <= len(started) <= 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_parser_that_has_used_its_threads_works_after_a_fork():
    code = """if True:
        import os, signal, armilu
        parser = armilu.load()
        parser.parse(["Thank you!"] * 8)
        if not os.fork():
            signal.alarm(30)
            print(parser.parse(["Thank you!"] * 2)[1], flush=True)
            os._exit(0)
        os.wait()"""
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout == "(g / general-thank)\n"
