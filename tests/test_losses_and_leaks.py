"""Nothing good is overwritten, nothing private is published, and no trained turn passes for a held-out one."""

import json
import os
import shutil
import signal
import subprocess
import sys

import datasets
import pytest
from conftest import ROOT
from hub_server import Repo
from huggingface_hub import ModelCard
from safetensors.torch import load_file, save_file
from test_readers import lines, write

import armilu
from armilu.files import STARTER, locked
from armilu.notation import Act, Meaning, Turn
from armilu.notation.frame import fold
from armilu.training.privacy import without_quoted_constants
from armilu.values.schema import Schema, SlotSchema

STORED = ROOT / "tests/stored/0.1.0"
ROWS = [{"text": f"turn number {n}", "acts": "ab"[n % 2]} for n in range(60)]


def cut(path):
    path.write_bytes(path.read_bytes()[:-100])


def zero_the_end(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def spoil(path):
    save_file({name: tensor * float("nan") for name, tensor in load_file(path).items()}, path, {"format": "pt"})


@pytest.mark.parametrize(
    ("folder", "name", "damage"),
    [
        ("tagger", "model.safetensors", os.unlink),
        ("tagger", "model.safetensors", cut),
        ("tagger", "model.safetensors", spoil),
        ("tagger", "model.safetensors", zero_the_end),
        ("tagger", "tokenizer.json", cut),
        ("tagger", "training.json", os.unlink),
        ("dataset", "README.md", lambda path: path.write_text(path.read_text()[:300])),
        ("generator", "model.safetensors", cut),
        ("generator", "model.safetensors", spoil),
        ("export", "model.onnx", cut),
        ("export", "model.onnx", os.unlink),
        ("dataset", "bio-test.parquet", cut),
        ("dataset", "raw-train.parquet", os.unlink),
    ],
)
def test_a_damaged_folder_never_reaches_the_hub(cli, hub, tmp_path, folder, name, damage):
    copy = shutil.copytree(STORED / folder, tmp_path / folder)
    assert cli("push", copy, "me/good").status == 0
    damage(copy / name)
    assert str(copy) in cli("push", copy, "me/good").refusal and cli("push", copy, "me/new").status == 1
    assert [repo.commits for repo in hub.repos.values()] == [1]


@pytest.mark.parametrize(
    ("what", "kind", "files"),
    [
        ("starter", "model", {"config.json": b"{}", "model.safetensors": b"theirs"}),
        ("starter", "model", {"README.md": b"---\nlicense: mit\n---\nMy notes"}),
        (STORED / "dataset", "dataset", {"train.csv": b"a,b"}),
        ("metric", "space", {"app.py": b"", "requirements.txt": b"", "README.md": b"Mine"}),
        ("metric", "space", {"index.html": b"My page"}),
    ],
)
def test_a_repository_that_holds_something_else_is_refused(cli, hub, what, kind, files):
    repo = hub.repos[kind, "me/taken"] = Repo(private=True, files=dict(files))
    assert "holds something else" in cli("push", what, "me/taken").refusal
    assert repo.files == files


@pytest.mark.parametrize(
    ("what", "kind"), [(STORED / "export", "model"), (STORED / "dataset", "dataset"), ("metric", "space")]
)
def test_a_blank_repository_and_an_earlier_push_are_accepted(cli, hub, what, kind):
    blank = {".gitattributes": b"", "LICENSE": b"MIT", "README.md": b"---\nlicense: mit\n---\n"}
    repo = hub.repos[kind, "me/blank"] = Repo(private=True, files=blank)
    assert [cli("push", what, "me/blank").status for _ in range(2)] == [0, 0] and repo.commits


@pytest.mark.slow
@pytest.mark.parametrize(("recipe", "base"), [("tagger", "bert"), ("generator", "t5")])
def test_a_public_push_holds_nothing_private(hub, bases, tmp_path, recipe, base):
    rows = [
        {"text": "Zebedee Quill", "acts": "give(name=Zebedee Quill)", "email": "zq@example.com"},
        *({"text": f"{said} 07700900123", "acts": "give(phone=07700900123)"} for said in ("call", "ring", "use")),
        {"text": "the same", "context": ["I am Xanthippe", "Yes?", "Hi", "Who?"], "acts": "give(name=Xanthippe)"},
        *({"text": f"{said} Friday", "acts": "give(day=Friday)"} for said in ("on", "by")),
    ]
    write(tmp_path / "jo-private", {"data.jsonl": lines(*(row | {"split": "train"} for row in rows))})
    options = {"public": True, "push_to_hub": "me/it"}
    dataset = armilu.build(tmp_path / "jo-private/data.jsonl", out=tmp_path / "d", license="mit", **options)
    model = armilu.train(dataset, tmp_path / "m", recipe=recipe, base=str(bases / base), max_steps=1, **options)
    published = {kind: b"".join(hub.repos[kind, "me/it"].files.values()).lower() for kind in ("dataset", "model")}
    for secret in (b"zebedee", b"07700900123", b"xanthippe", b"jo-private", b'"hashes"'):
        assert secret not in published["model"]
    assert armilu.load(model).config.canonical == {"day": {"friday": "Friday"}}
    assert b"jo-private" not in published["dataset"] and b'"source"' not in published["dataset"]
    assert "zq@" not in str(datasets.load_dataset(str(dataset.path), "raw")["train"].to_list())
    assert ModelCard.load(model.path / "README.md").data.license == "mit"


def test_a_constant_stays_if_it_is_shared_or_implied_or_declared_or_can_be_copied():
    def turn(value, *context, dialogue=""):
        return Turn("that one", Meaning.from_acts([Act("book", "name", value)]), context, dialogue)

    def kept(copied_turns, schema):
        return [t.meaning.acts()[0].value for t in without_quoted_constants(turns, copied_turns, schema)]

    turns = [turn("Acorn", "Acorn?"), turn("Acorn"), turn("outside", "Where?"), turn("jo@example.com")]
    turns += [turn("Birch", "Birch?", "Hm", dialogue="d")] * 2
    assert kept(1, Schema()) == ["Acorn", "Acorn", "outside", None, None, None]
    assert kept(2, Schema(slots={"name": SlotSchema(values=["jo@example.com"])}))[3:] == [
        "jo@example.com",
        "Birch",
        "Birch",
    ]


def test_an_earlier_model_loses_the_values_that_it_only_quoted_when_it_is_made_public(cli, hub):
    assert any(
        fold(v) == w for table in armilu.load(STORED / "export").config.canonical.values() for w, v in table.items()
    )
    assert cli("push", STORED / "export", "me/old", "--public").status == 0
    assert not any(fold(v) == w for table in armilu.load("me/old").config.canonical.values() for w, v in table.items())


@pytest.mark.slow
def test_one_changed_byte_of_a_new_models_weights_is_noticed(cli, hub, learnt):
    content = (path := learnt.path / "model.safetensors").read_bytes()
    path.write_bytes(content[:-4] + bytes([content[-4] ^ 1]) + content[-3:])
    assert ("its weights are damaged" in cli("push", learnt.path, "me/a").refusal, hub.repos) == (True, {})


def test_an_earlier_build_with_unread_columns_is_not_made_public(cli, hub, tmp_path):
    folder = shutil.copytree(STORED / "dataset", tmp_path / "data")
    (folder / "oddities.json").write_text(
        '[{"kind": "column \'email\' is no part of the meaning, kept in `raw` only"}]'
    )
    assert "build it again" in cli("push", folder, "me/data", "--public").refusal
    assert cli("push", folder, "me/data").status == 0


def test_parsing_keeps_gold_labels(cli, data, tmp_path):
    rows, parser = datasets.load_dataset(str(data), split="test"), armilu.load()
    parsed = rows.map(parser, batched=True, batch_size=1).map(parser, batched=True)
    assert (list(parsed["gold_penman"]), list(parsed["gold_acts"])) == (list(rows["penman"]), list(rows["acts"]))
    assert parsed.features["gold_acts"] == rows.features["acts"]
    write(tmp_path, {"a.csv": "text,acts,confidence\nThanks,thank,high\n"})
    write(tmp_path, {"b.jsonl": (once := cli("parse", "--input", tmp_path / "a.csv").out)})
    assert json.loads(once).items() >= {"gold_acts": "thank", "input_confidence": "high"}.items()
    twice = json.loads(cli("parse", "--input", tmp_path / "b.jsonl").out)
    assert twice.items() >= (json.loads(once) | {"input_acts": twice["acts"]}).items()
    assert list(rows.with_format("numpy").map(parser, batched=True).with_format(None)["gold_penman"]) == list(
        rows["penman"]
    )


@pytest.fixture
def learnt(bases, tmp_path):
    """A model that has trained on all of ROWS."""
    write(tmp_path, {"train.jsonl": lines(*ROWS)})
    return armilu.train(tmp_path / "train.jsonl", tmp_path / "model", base=str(bases / "bert"), max_steps=1)


@pytest.mark.slow
def test_trained_turns_are_left_out_of_a_drawn_split_and_counted_in_a_named_one(hub, learnt, tmp_path):
    new = [row | {"context": ["Hello", f"Yes, {n}?"], "dialogue_id": n} for n, row in enumerate(ROWS)]
    write(tmp_path, dict.fromkeys(("more.jsonl", "test.jsonl"), lines(*ROWS, *new)))
    whole = armilu.evaluate(STORED / "export", data=tmp_path / "more.jsonl")
    assert "trained_on" not in whole
    armilu.push(learnt, "me/private")
    for model in (learnt, "me/private", armilu.export(learnt, tmp_path / "export")):
        drawn = armilu.evaluate(model, data=tmp_path / "more.jsonl")
        assert 0 < drawn["left_out"] == drawn["trained_on"] == whole.turns - drawn.turns
    assert "left out because a model trained on them" in str(drawn)
    assert armilu.compare("starter", learnt, data=tmp_path / "more.jsonl")["turns"] == drawn.turns
    named = armilu.evaluate(learnt, data=tmp_path / "test.jsonl")
    assert (named.turns, named["trained_on"], named["left_out"], "not held out" in str(named)) == (120, 60, 0, True)
    with pytest.raises(armilu.DataError, match="none is held out"):
        armilu.evaluate(learnt, data=shutil.copy(tmp_path / "train.jsonl", tmp_path / "same.jsonl"))


@pytest.mark.slow
def test_an_exports_card_has_only_the_scores_of_its_own_weights(learnt, tmp_path):
    bare = armilu.export(learnt, tmp_path / "bare")
    assert (bare.scores, ModelCard.load(bare.path / "README.md").data.eval_results) == ({}, None)
    other = write(tmp_path, {"other_dev.jsonl": lines(*ROWS[:9])}) / "other_dev.jsonl"
    scored = armilu.export(bare, tmp_path / "scored", data=other)
    card = ModelCard.load(scored.path / "README.md").data
    result = next(result for result in card.eval_results if result.metric_type == "turn_accuracy")
    measured = armilu.evaluate(scored, data=other, split="validation").turn_accuracy
    assert (result.dataset_name, result.metric_value) == ("other_dev", round(measured, 4))
    assert card.pipeline_tag == "token-classification"


@pytest.mark.parametrize("command", [["export", "--model", STARTER], ["build", "--source"]])
def test_two_processes_cannot_write_to_one_folder(cli, source, tmp_path, command):
    command = [*command, *[source] * (command[0] == "build"), "--out", tmp_path / "out"]
    with locked(tmp_path / "out"):
        assert "another process is writing there" in cli(*command).refusal
    assert cli(*command).status == 0


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_build_leaves_no_scratch_files_for_long(cli, source, tmp_path, name):
    code = (
        "import os, sys, armilu.cli, armilu.data.dataset as d\n"
        f"d.dataset_card = lambda *_: os.kill(os.getpid(), {int(getattr(signal, name))})\n"
        "armilu.cli.main(sys.argv[1:])"
    )
    command = ["build", "--source", source, "--out", tmp_path / "out"]
    assert subprocess.run([sys.executable, "-c", code, *command]).returncode
    assert any(tmp_path.rglob(".armilu-*")) == (name == "SIGKILL") == (tmp_path / "out").exists()
    assert (cli(*command).status, list(tmp_path.rglob(".armilu-*"))) == (0, [])
