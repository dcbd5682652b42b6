import json
import subprocess
import sys

import pytest
import torch
import transformers
from conftest import KINDS, ROOT
from corpus import turn, write_log
from safetensors.torch import load_file

import armilu
from armilu.data.dataset import open_dataset
from armilu.models.config import UNCALIBRATED
from armilu.models.generator.config import AUTO_CLASS
from armilu.models.networks import load_network
from armilu.models.tagger.learner import TaggerLearner
from armilu.training.batches import epoch_batches
from armilu.training.processes import start_accelerator
from armilu.training.recipe import RECIPE_NAMES, load_recipe
from armilu.training.run import make_learner


@pytest.fixture
def train(cli, data, bases, tmp_path):
    def call(*options, recipe="tagger", base="bert", out="out"):
        fixed = ["--recipe", recipe, "--base", bases / base, "--data", data, "--out", tmp_path / out]
        return cli("train", *fixed, "--max-steps", 4, "--min-steps", 0, *options)

    return call


def launch(script, *options):
    launcher = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", ROOT / "accelerate_config.yaml"]
    command = [*launcher, "--num_processes", 2, "--main_process_port", 0, script, *options]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=200, check=False)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_learns_and_its_card_has_the_score_of_evaluate(cli, trained, data, kind):
    options = ["--model", trained(kind), "--data", data, "--split", "validation", "--precision", "fp32", "--json"]
    scores = json.loads(cli("evaluate", *options).out)
    assert scores.pop("inexpressible") == 0
    assert scores["turn_accuracy"] == 1
    assert json.loads((trained(kind) / "training.json").read_text())["scores"].items() <= scores.items()


@pytest.mark.parametrize("kind", KINDS)
def test_a_checkpoint_is_a_stock_one(trained, kind):
    auto = transformers.AutoModelForTokenClassification if "tagger" in kind else transformers.AutoModelForSeq2SeqLM
    _, found = auto.from_pretrained(trained(kind), output_loading_info=True)
    assert not any(found.values())
    assert {path.suffix for path in trained(kind).iterdir()} == {".json", ".safetensors", ".md"}
    assert len(transformers.AutoTokenizer.from_pretrained(trained(kind)).tokenize("[USER]")) == 1


@pytest.mark.parametrize("frozen", [True, False])
@pytest.mark.parametrize("family", ["t5", "t5-untied", "mt5"])
def test_the_output_layer_keeps_its_tie_or_its_own_weights(bases, data, tmp_path, family, frozen):
    base = bases / family
    recipe = load_recipe("generator", base=str(base), freeze_embeddings=frozen)
    learner = make_learner(recipe, open_dataset(data).turns("train"))
    learner(learner.examples[:4]).backward()
    torch.optim.SGD(learner.parameters(), 0.1).step()
    loss = learner(learner.examples[:4])
    learner.commit()
    assert learner(learner.examples[:4]) == loss
    learner.save(tmp_path, learner.config)
    network, stock = load_network(tmp_path, AUTO_CLASS), load_network(base, AUTO_CLASS)
    assert network.encoder.embed_tokens.weight is network.decoder.embed_tokens.weight
    assert torch.equal(network.lm_head.weight, network.shared.weight) == (family == "t5")
    assert torch.equal(network.lm_head.weight[: stock.config.vocab_size][2:-1], stock.lm_head.weight[2:-1]) == frozen
    ids = torch.tensor([learner.examples[0].source.ids])
    for stack in (network.encoder, network.decoder, learner.network.encoder, learner.network.decoder):
        stack.set_attn_implementation("eager")  # Kernels round differently.
    assert torch.equal(network(ids, decoder_input_ids=ids).logits, learner.network(ids, decoder_input_ids=ids).logits)


def test_the_papers_recipes_have_its_settings():
    settings = {name: load_recipe(name) for name in RECIPE_NAMES}
    assert set(settings) >= {"armilu-mt5", "bio-mbert", "bio-mt5", "generator", "tagger", "starter"}
    paper = [
        (r.model.base, r.training.epochs, r.training.batch_size, r.model.max_length)
        for r in map(settings.get, RECIPE_NAMES[:3])
    ]
    assert paper == [
        ("google/mt5-base", 20, 3, 100),
        ("google-bert/bert-base-multilingual-cased", 50, 100, 100),
        ("google/mt5-base", 50, 100, 100),
    ]
    assert (settings["armilu-mt5"].model.linearization, settings["generator"].model.linearization) == (
        "penman",
        "compact",
    )


def test_batches_cover_every_example_and_are_of_like_length():
    lengths = [n * 7 % 100 for n in range(100)]
    batches = [batch for share in epoch_batches(lengths, 10, 2, "seed") for batch in share]
    assert sorted(n for batch in batches for n in batch) == list(range(100))
    assert {lengths[batch[-1]] - lengths[batch[0]] for batch in batches} == {9}


@pytest.mark.slow
def test_a_seed_repeats_a_run(train, tmp_path):
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert train("--seed", seed, out=out).status == 0
    a, b, c = ((tmp_path / out / "model.safetensors").read_bytes() for out in "abc")
    assert a == b != c


@pytest.mark.parametrize(("turns", "best"), [(100, 1), (5, 2)])
@pytest.mark.slow
def test_the_best_checkpoint_is_kept_unless_its_lead_is_luck(train, tmp_path, monkeypatch, turns, best):
    from armilu.training import loop

    validate, accuracies, weights = loop.validate, iter([0.2, 0.8, 0.6]), []

    def scripted(learner, *arguments):
        settings, scores = validate(learner, *arguments)
        weights.append(learner.network.classifier.weight.detach().clone())
        return settings, scores | {"turn_accuracy": next(accuracies), "turns": turns}

    monkeypatch.setattr(loop, "validate", scripted)
    assert train("--max-steps", 6).status == 0
    kept = load_file(tmp_path / "out" / "model.safetensors")["classifier.weight"]
    assert [torch.equal(kept, epoch) for epoch in weights] == [n == best for n in range(3)]


@pytest.mark.parametrize("split", ["train", "validation"])
@pytest.mark.slow
def test_confidence_is_calibrated_only_on_turns_that_training_left_out(cli, train, bases, tmp_path, split):
    options = ["--recipe", "generator", "--base", bases / "t5", "--no-coreference"]
    rows = [f"train,hello {n},Greet" for n in range(60)] + [f"{split},hello there {n},Greet" for n in range(60)]
    (tmp_path / "turns.csv").write_text("\n".join(["split,text,acts", *rows]))
    assert cli("build", "--source", tmp_path / "turns.csv", "--out", tmp_path / "data").status == 0
    assert train("--data", tmp_path / "data", *options).status == 0
    assert (tuple(armilu.load(tmp_path / "out").config.calibration) == UNCALIBRATED) == (split == "train")


@pytest.mark.slow
def test_a_small_corpus_is_repeated_up_to_the_least_steps(train, tmp_path):
    assert "epoch 2, step 14" in train("--epochs", 2, "--min-steps", 12, "--max-steps", 0, "--off-topic", 0).err


@pytest.mark.slow
def test_a_tracker_gets_loss_and_scores(train, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    assert train("--log-with", "tensorboard", "--max-steps", 10).status == 0
    events = EventAccumulator(str(tmp_path / "out" / "logs" / "armilu")).Reload()
    assert {"loss", "validation/turn_accuracy"} <= set(events.Tags()["scalars"])


@pytest.mark.slow
def test_validation_scores_against_whole_references(cli, train, tmp_path):
    (source := tmp_path / "source").mkdir()
    ten = " ".join(f':s{n} "v{n}"' for n in range(10))
    for split, graph in (("train", '(h / Hotel :s0 "v0")'), ("validation", f"(h / Hotel {ten})")):
        (source / f"{split}.jsonl").write_text(json.dumps({"text": "a hotel", "penman": graph}))
    cli("build", "--source", source, "--out", tmp_path / "data")
    assert train("--data", tmp_path / "data", recipe="generator", base="t5").status == 0
    scores = json.loads((tmp_path / "out" / "training.json").read_text())["scores"]
    graph = armilu.load(tmp_path / "out").parse("a hotel").penman
    assert (scores["slot_support"], scores["slot_f1"]) == (10, armilu.score([graph], [f"(h / Hotel {ten})"])["slot_f1"])


@pytest.mark.parametrize(("recipe", "base"), [("tagger", "bert"), ("generator", "mt5")])
@pytest.mark.slow
def test_one_turn_with_no_slot_and_no_validation_trains(cli, train, tmp_path, recipe, base):
    source = write_log(tmp_path / "source", turn("bye", ("Bye", "none", "none")))
    cli("build", "--source", source, "--out", tmp_path / "data")
    assert "the training turns themselves" in train("--data", tmp_path / "data", recipe=recipe, base=base).err
    assert armilu.load(tmp_path / "out").config.ontology.top == ["Bye"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--precision", "fp16"], "bf16 or fp32"),
        (["--batch-size", "0"], "batch_size must be"),
        (["--recipe", "best"], "no recipe 'best'"),
        (["--base", "me/missing"], "cannot load the base model me/missing"),
        (["--kind", "generator"], "needs a t5 or mt5 base"),
        (["--data", "missing.csv"], "missing.csv: no such file"),
        (["--spelling", "penman"], "spelling applies to a generator, not to a tagger"),
        (["--max-length", "600"], "512 positions"),
        (["--log-with", "nothing"], "nothing"),
    ],
)
def test_a_mistake_is_refused_before_training(train, tmp_path, options, cause):
    assert cause in train(*options).refusal
    assert not (tmp_path / "out").exists()


def test_a_base_without_the_weights_is_refused(train, trained):
    assert "no weights for decoder" in train("--base", trained("mt5-tagger"), recipe="generator").refusal


def test_fp16_from_the_launcher_is_refused(train, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "fp16")
    assert "bf16 or fp32" in train().refusal


def test_an_occupied_folder_is_left_alone(train, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "README.md").write_text("mine")
    assert "already exists" in train().refusal
    assert (tmp_path / "out" / "README.md").read_text() == "mine"


def test_a_nan_loss_stops_the_run_and_pushes_nothing(train, hub, tmp_path, monkeypatch):
    forward, factors = TaggerLearner.forward, iter([1, 1, torch.nan])
    monkeypatch.setattr(TaggerLearner, "forward", lambda self, batch: forward(self, batch) * next(factors))
    assert "not finite at step 3" in train("--push-to-hub", "me/model").refusal
    assert not hub.repos["model", "me/model"].files
    assert 0 <= armilu.load(tmp_path / "out").parse("hello").confidence <= 1


@pytest.mark.parametrize(("recipe", "base"), [("tagger", "bert"), ("generator", "mt5")])
@pytest.mark.slow
def test_two_processes_train_one_model(cli, data, bases, tmp_path, recipe, base):
    options = [
        "--recipe",
        recipe,
        "--base",
        bases / base,
        "--data",
        data,
        "--out",
        tmp_path / "out",
        "--precision=fp32",
    ]
    done = launch(
        ROOT / "tests" / "watched_train.py", tmp_path, *options, "--epochs", 1, "--min-steps", 0, "--batch-size", 8
    )
    assert done.returncode == 0, done.stderr
    first, second = (json.loads((tmp_path / f"rank-{rank}.json").read_text()) for rank in range(2))
    assert first["world_size"] == second["world_size"] == 2
    assert first["weights"] == second["weights"] != first["initial_weights"]
    assert first["first_batch"] != second["first_batch"]
    assert first["validated"] + second["validated"] == [turn.text for turn in open_dataset(data).turns("validation")]
    record = json.loads((tmp_path / "out" / "training.json").read_text())
    assert (record["processes"], record["steps"], record["scores"]["turns"]) == (2, 4, 9)
    alone = cli("evaluate", "--model", tmp_path / "out", "--data", data, "--split=validation", "--json", options[-1])
    assert record["scores"].items() <= json.loads(alone.out).items()


@pytest.mark.slow
def test_a_launched_script_trains_two_models(data, bases, tmp_path):
    calls = (
        f"armilu.train({str(data)!r}, {str(tmp_path / out)!r}, base={str(bases / 'bert')!r}, max_steps=1)"
        for out in "ab"
    )
    (tmp_path / "twice.py").write_text("\n".join(["import armilu", *calls]))
    assert (done := launch(tmp_path / "twice.py")).returncode == 0, done.stderr
    assert json.loads((tmp_path / "b" / "training.json").read_text())["processes"] == 2


@pytest.mark.slow
def test_an_unwritable_folder_stops_every_process(data, bases, tmp_path):
    (tmp_path / "file").touch()
    options = ["--recipe", "tagger", "--base", bases / "bert", "--data", data, "--out", tmp_path / "file" / "out"]
    done = launch(ROOT / "train.py", *options)
    assert done.returncode != 0
    assert "cannot be written" in done.stderr


def test_several_gpus_without_nccl_get_one_line(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: False)
    with pytest.raises(armilu.ModelError, match="no NCCL, as on Windows"):
        start_accelerator()


def test_a_device_on_which_a_model_cannot_run_gets_one_line(cli, trained):
    refusal = cli("parse", "hi", "--model", trained("bert-tagger"), "--device", "meta").refusal
    assert "cannot run on the device meta" in refusal and "--device cpu" in refusal
