import json
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from corpus import turn, write_log
from safetensors.torch import load_file, save_file

import armilu
from armilu.models.tagger.learner import TaggerLearner

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not hasattr(os, "fork"), reason="the runs are forked")]


@pytest.fixture(scope="module")
def worker():
    command = [sys.executable, Path(__file__).with_name("faulty_train.py")]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        yield process


@pytest.fixture
def arguments(data, bases, tmp_path):
    def of(out="out", recipe="tagger", base="bert", *more):
        fixed = ["--recipe", recipe, "--base", bases / base, "--data", data, "--out", tmp_path / out]
        small = ["--epochs", 3, "--min-steps", 0, "--batch-size", 4, "--dropout", 0.1, "--save-every", 2]
        return list(map(str, [*fixed, *small, *more]))

    return of


@pytest.fixture
def attempt(worker):
    def call(arguments, processes=1, **fault):
        print(json.dumps({"arguments": arguments, "processes": processes} | fault), file=worker.stdin, flush=True)
        return tuple(json.loads(worker.stdout.readline()).values())

    return call


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("processes", "kind"), [(1, ("tagger", "bert")), (2, ("generator", "mt5"))])
def test_twenty_kills_end_with_the_files_of_an_unbroken_run(attempt, arguments, tmp_path, processes, kind):
    more, rng, torn = ["--batch-size", 4 // processes], random.Random(0), 0
    statuses, said = attempt(arguments("whole/model", *kind, *more), processes)
    assert statuses == [0] * processes, said
    for _ in range(20):
        statuses, said = attempt(arguments("model", *kind, *more), processes, fault="kill", after=rng.randint(1, 45))
        assert statuses[0] == -signal.SIGKILL, said
        torn += any((tmp_path / "model").glob(".armilu-*/draft"))
        if (tmp_path / "model" / "armilu.json").exists():
            assert armilu.load(tmp_path / "model").parse("Thank you").penman.startswith("(")
    statuses, said = attempt(arguments("model", *kind, *more), processes)
    assert (statuses, "Resuming from step" in said, torn > 0) == ([0] * processes, True, True)
    assert files(tmp_path / "model") == files(tmp_path / "whole" / "model")


def test_an_untied_output_layer_resumes(attempt, arguments, tmp_path):
    kind = ("generator", "t5-untied", "--no-freeze-embeddings", "--max-steps", 6)
    attempt(arguments("whole/model", *kind))
    attempt(arguments("model", *kind), fault="term", after=3)
    assert "Resuming from step 3" in attempt(arguments("model", *kind))[1]
    assert files(tmp_path / "model") == files(tmp_path / "whole" / "model")


@pytest.mark.parametrize(("fault", "processes"), [("ctrl-c", 1), ("term", 2)])
def test_a_signal_to_any_process_saves_first(attempt, arguments, fault, processes):
    command = arguments("out", "tagger", "bert", "--save-every", 0)
    statuses, said = attempt(command, processes, fault=fault, after=5, rank=processes - 1)
    assert (statuses, "Saved at step 5" in said) == ([130] * processes, True)
    assert "Resuming from step 5" in attempt(command, processes)[1]


@pytest.mark.parametrize(("processes", "save_every"), [(1, 0), (1, 2), (2, 2)])
def test_a_full_disk_stops_every_process_and_keeps_the_last_checkpoint(
    attempt, arguments, tmp_path, processes, save_every
):
    command = arguments("out", "tagger", "bert", "--save-every", save_every, "--off-topic", 0)
    statuses, said = attempt(command, processes, fault="full", after=16)
    assert statuses == [1] * processes
    assert "could not be written" in said and "Traceback" not in said
    assert json.loads((tmp_path / "out" / "training.json").read_text())["steps"] == 14
    assert armilu.load(tmp_path / "out").parse("Thank you").penman.startswith("(")
    assert attempt(command, processes)[0] == [0] * processes


@pytest.fixture
def stopped(cli, arguments, monkeypatch):
    """A run that a NaN loss has ended in its second epoch."""
    forward, factors = TaggerLearner.forward, iter([*[1] * 16, float("nan")])
    with monkeypatch.context() as patch:
        patch.setattr(TaggerLearner, "forward", lambda self, batch: forward(self, batch) * next(factors))
        assert "not finite at step 17" in cli("train", *arguments()).refusal


def test_a_nan_loss_keeps_the_last_good_state(stopped, tmp_path):
    for name in ("model.safetensors", "resume.safetensors"):
        assert all(tensor.isfinite().all() for tensor in load_file(tmp_path / "out" / name).values())


def test_another_recipe_or_other_data_is_refused_by_name(cli, arguments, stopped, tmp_path):
    cli("build", "--source", write_log(tmp_path / "s", turn("bye", ("Bye", "none", "none"))), "--out", tmp_path / "d")
    before = files(tmp_path / "out")
    assert "epochs was 3, not 4" in cli("train", *arguments(), "--epochs", 4).refusal
    assert "turns differ" in cli("train", *arguments(), "--data", tmp_path / "d").refusal
    assert files(tmp_path / "out") == before


def test_a_base_folder_with_other_weights_is_refused(cli, arguments, bases, tmp_path):
    other = shutil.copytree(bases / "bert", tmp_path / "bert")
    save_file(
        {name: weight + 1 for name, weight in load_file(bases / "bert/model.safetensors").items()},
        other / "model.safetensors",
    )
    assert cli("train", *arguments(), "--max-steps", 1).status == 0
    assert "base model's weights differ" in cli("train", *arguments(), "--max-steps", 1, "--base", other).refusal


def test_a_moved_base_is_said_to_be_missing_and_works_from_its_new_place(cli, arguments, bases, tmp_path):
    base = shutil.copytree(bases / "bert", tmp_path / "old/bert")
    assert cli("train", *arguments(), "--max-steps", 1, "--base", base).status == 0
    moved = base.parent.rename(tmp_path / "new") / "bert"
    assert f"{base} does not exist" in cli("train", *arguments(), "--max-steps", 1, "--base", base).refusal
    assert cli("train", *arguments(), "--max-steps", 1, "--base", moved).status == 0


def test_a_base_on_the_hub_in_place_of_a_folder_is_another_run(cli, arguments):
    assert cli("train", *arguments(), "--max-steps", 1).status == 0
    assert (
        "base was 'bert', not 'me/other'" in cli("train", *arguments(), "--max-steps", 1, "--base", "me/other").refusal
    )


def test_ctrl_c_under_the_launcher_saves_first(arguments, tmp_path):
    root = Path(__file__).parents[1]
    launch = ["accelerate.commands.launch", "--config_file", root / "accelerate_config.yaml", "--num_processes=2"]
    command = [sys.executable, "-m", *launch, "--main_process_port=0", root / "train.py", *arguments()]
    with subprocess.Popen([*command, "--epochs=999", "--save-every=0"], stderr=subprocess.PIPE, text=True) as launcher:
        next(line for line in launcher.stderr if line.startswith("epoch 1"))
        launcher.send_signal(signal.SIGINT)
        said = launcher.stderr.read()
    assert "Saved at step" in said and (tmp_path / "out" / "resume.safetensors").is_file()


def test_a_damaged_state_is_named(cli, arguments, stopped, tmp_path):
    whole = (path := tmp_path / "out" / "resume.safetensors").read_bytes()
    for damaged in (
        b"cut",
        whole[:-9],
        whole[:-9] + bytes(byte ^ 1 for byte in whole[-9:]),
        whole.replace(b"sched", b"xched"),
    ):
        path.write_bytes(damaged)
        assert "resume.safetensors: the run cannot be resumed" in cli("train", *arguments()).refusal


def test_a_damaged_checkpoint_is_replaced_on_resuming_and_refused_once_finished(cli, arguments, stopped, tmp_path):
    (tmp_path / "out" / "model.safetensors").write_bytes(b"cut")
    assert "is damaged, so the next epoch will replace it" in cli("train", *arguments()).err
    assert armilu.load(tmp_path / "out").parse("Thank you").penman.startswith("(")
    (tmp_path / "out" / "model.safetensors").write_bytes(b"cut")
    assert "cannot load this model" in cli("train", *arguments()).refusal


@pytest.mark.parametrize(("first", "other"), [("fp32", "bf16"), ("bf16", "fp32")])
def test_a_resumed_run_keeps_its_precision(attempt, arguments, tmp_path, first, other):
    command = [*arguments(), "--max-steps", "4"]
    attempt([*command, "--precision", first], fault="term", after=2)
    assert f"precision was '{first}', not '{other}'" in attempt([*command, "--precision", other])[1]
    assert attempt(command)[0] == [0]
    assert json.loads((tmp_path / "out" / "run.json").read_text())["precision"] == first


@pytest.mark.parametrize(("processes", "step"), [(1, 14), (2, 7), (1, 42)])
def test_a_signal_puts_validation_off_until_the_run_resumes(attempt, arguments, tmp_path, processes, step):
    whole, broken = (arguments(out, "tagger", "bert", "--off-topic", 0) for out in ("whole/model", "model"))
    attempt(whole, processes)
    said = attempt(broken, processes, fault="term", after=step, rank=processes - 1)[1]
    assert f"Saved at step {step}" in said and f", step {step}," not in said
    assert f", step {step}," in attempt(broken, processes)[1]
    assert files(tmp_path / "model") == files(tmp_path / "whole" / "model")


def test_a_finished_run_is_not_trained_again(cli, arguments, tmp_path):
    assert cli("train", *arguments(), "--max-steps", 3).status == 0
    before, again = files(tmp_path / "out"), cli("train", *arguments(), "--max-steps", 3)
    assert (again.status, "already holds this run" in again.err, files(tmp_path / "out")) == (0, True, before)


def test_two_runs_cannot_share_a_folder(cli, attempt, arguments, monkeypatch):
    forward, second = TaggerLearner.forward, []
    command = [*arguments(), "--max-steps", "1"]
    monkeypatch.setattr(TaggerLearner, "forward", lambda *given: second.append(attempt(command)) or forward(*given))
    assert cli("train", *command).status == 0
    assert "another process is training there" in second[0][1]
