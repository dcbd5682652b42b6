import json
import shutil
import subprocess
import sys

import pytest
from huggingface_hub import ModelCard

from armilu.study.preset import PRESETS, load_preset
from armilu.study.tables import markdown
from armilu.training.card import TrainingRecord
from armilu.training.recipe import load_recipe

SYSTEMS = ["bio-mbert", "bio-mt5", "armilu-mt5", "generator"]


@pytest.fixture
def reproduce(cli, source, bases, tmp_path):
    tiny = [f"sentence-transformers/all-MiniLM-L6-v2={bases / 'bert'}", f"google-t5/t5-small={bases / 'mt5'}"]
    fixed = ["--preset", "small", "--source", source, "--out", tmp_path / "study", *(f"--base={pair}" for pair in tiny)]
    return lambda *more: cli("reproduce", *fixed, *more)


def test_the_papers_preset_is_the_papers_recipes_and_ours():
    assert [system.recipe() for system in load_preset("paper", {})] == list(map(load_recipe, SYSTEMS))
    assert all(len(load_preset(name, {})) == 4 for name in PRESETS)


@pytest.mark.slow
def test_the_small_study_resumes_writes_its_tables_and_publishes(reproduce, hub, tmp_path):
    out = tmp_path / "study"
    (tmp_path / "output.json").write_text(json.dumps([{"predict": [["general-thank", "none", "none"]]}] * 9))
    assert (first := reproduce()).status == 0, first.err
    shutil.rmtree(out / "generator")
    (out / "predictions" / "bio-mbert.jsonl").write_text((tmp_path / "output.json").read_text())
    again = reproduce(f"--also=BERTNLU={tmp_path / 'output.json'}", "--also=ready=starter", "--push-to-hub=me/study")
    assert [line for line in again.err.splitlines() if line.startswith("Training")] == ["Training generator."]
    assert again.out == (out / "results.md").read_text()
    assert set(first.out.splitlines()) <= set(again.out.splitlines())
    assert "| BERTNLU | 28.6 | 25.0 | 25.0 | 33.3 (12.1 to 64.6) |" in again.out
    assert again.out.index("cannot be compared") < again.out.index("The paper: ARMILU mT5 | 96.2")
    for folder in ("reports", "predictions"):
        assert {path.stem for path in (out / folder).iterdir()} == {*SYSTEMS, "BERTNLU", "ready"}

    names = [name for _, name in hub.repos]
    assert names == [f"me/study-{name}" for name in ("data", "metric", *SYSTEMS)]
    for (_, name), repo in hub.repos.items():
        assert repo.private and all(
            f"[{other}](" in repo.files["README.md"].decode() for other in names if other != name
        )
    card = ModelCard(hub.repos["model", "me/study-generator"].files["README.md"].decode())
    assert card.data.datasets == ["me/study-data"] and card.data.eval_results

    results = json.loads((out / "results.json").read_text())
    beside = markdown("MultiWOZ 2.3", True, results["scores"], results["leads"], {})
    assert beside.index("The paper: ARMILU mT5 | 96.2") < beside.index("## Turn accuracy in")
    linked = {name: scores | {"coreference_support": 1} for name, scores in results["scores"].items()}
    records = {name: TrainingRecord.load(out / name) for name in SYSTEMS}
    assert "| --- |\n| generator | 2 | 0.0 |\n\n## Training" in markdown("", True, linked, {}, records)


@pytest.mark.slow
def test_a_study_trains_in_two_processes(cli, source, bases, tmp_path):
    (tmp_path / "one.toml").write_text(f'[one]\nrecipe = "tagger"\nbase = "{bases / "bert"}"\nmax_steps = 2')
    given = ["--preset", tmp_path / "one.toml", "--source", source, "--out", tmp_path / "study"]
    assert "| one | tagger | bert | 8 | 32 | 2 |" in cli("reproduce", *given, "--processes", 2).out
    again = cli("reproduce", *given, "--processes", 1)
    assert "| 8 | 32 | 2 |" in again.out and "Training" not in again.err
    (tmp_path / "test.csv").write_text("text,acts\nhello,greet\n")
    assert "a study of other data" in cli("reproduce", *given, "--source", tmp_path / "test.csv").refusal


@pytest.mark.slow
def test_a_study_that_is_told_to_stop_lets_its_training_save(source, bases, tmp_path):
    (tmp_path / "one.toml").write_text(f'[one]\nrecipe = "tagger"\nbase = "{bases / "bert"}"\nepochs = 999')
    given = ["--preset", tmp_path / "one.toml", "--source", source, "--out", tmp_path / "study", "--processes=1"]
    with subprocess.Popen(
        [sys.executable, "-m", "armilu", "reproduce", *given], stderr=subprocess.PIPE, text=True
    ) as job:
        next(line for line in job.stderr if line.startswith("epoch 1"))
        job.terminate()
        said = job.stderr.read()
    assert job.returncode == 1 and "Saved at step" in said and "the training of one stopped" in said
    assert (tmp_path / "study" / "one" / "resume.safetensors").is_file()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--base", "google/mt5-large=x"], "has the base google/mt5-large"),
        (["--also", "../x=y"], "cannot name a system"),
        (["--also", "x=missing.json"], "missing.json"),
        (["--push-to-hub", "me/study"], "hf auth login"),
    ],
)
def test_a_mistake_is_refused_before_any_training(reproduce, tmp_path, options, cause):
    assert cause in reproduce(*options).refusal
    assert not (tmp_path / "study").exists()
