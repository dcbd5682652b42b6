import io
import os
import re
import shutil

import pytest
import torch
from conftest import KINDS
from hub_server import READ_TOKEN, WRITE_TOKEN, Repo
from huggingface_hub import ModelCard
from safetensors.torch import load_file

import armilu
from armilu.data.dataset import open_dataset
from armilu.models.options import ModelOptions
from armilu.models.pretrained import load_base


@pytest.fixture
def train(cli, data, bases, tmp_path):
    def call(*options):
        fixed = ["--recipe", "tagger", "--base", bases / "bert", "--data", data, "--out", tmp_path / "out"]
        return cli("train", *fixed, "--max-steps", 2, "--push-to-hub", "me/model", *options)

    return call


def assert_same_parses(name, folder, data):
    turns = open_dataset(data).turns("test")
    texts, contexts = [turn.text for turn in turns], [turn.context for turn in turns]
    assert armilu.load(name).parse(texts, contexts) == armilu.load(folder).parse(texts, contexts)


@pytest.mark.parametrize("kind", KINDS)
def test_a_pushed_model_parses_from_an_empty_cache(cli, hub, trained, data, kind):
    assert cli("push", trained(kind), f"me/{kind}").out == f"{hub.url}/me/{kind}\n"
    assert_same_parses(f"me/{kind}", trained(kind), data)
    card = ModelCard(hub.repos["model", f"me/{kind}"].files["README.md"].decode())
    assert {result.metric_type: result.metric_value for result in card.data.eval_results}["turn_accuracy"] == 1
    exec("".join(re.findall(r"```python\n(.*?)```", card.text, re.S)), names := {})
    assert names["pipeline"](names["parse"].text, context=names["parse"].context) == names["parse"].to_dict()


def test_real_mbert_trains_pushes_and_parses(mbert, train, hub, data, tmp_path):
    assert train("--recipe", "bio-mbert", "--base", mbert).status == 0
    assert_same_parses("me/model", tmp_path / "out", data)


@pytest.mark.parametrize("public", [False, True])
def test_a_new_repository_is_private_unless_asked(train, hub, tmp_path, public):
    assert train(*["--public"] * public).status == 0
    repo = hub.repos["model", "me/model"]
    assert repo.private != public
    assert set(repo.files) == {path.name for path in (tmp_path / "out").iterdir()} - {
        "run.json",
        *["trained_turns.json"] * public,
    }
    for content in repo.files.values():
        assert str(tmp_path.parent).encode() not in content and WRITE_TOKEN.encode() not in content


def test_a_public_repository_needs_consent(train, hub):
    repo = hub.repos["model", "me/model"] = Repo(private=False)
    assert "is public; add --public" in train().refusal
    assert not repo.files


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("token", ["", "hf_wrong", READ_TOKEN])
def test_the_token_is_checked_before_training(train, hub, tmp_path, monkeypatch, token, exists):
    hub.repos |= {("model", "me/model"): Repo(private=True)} if exists else {}
    monkeypatch.setenv("HF_TOKEN", token)
    refusal = train().refusal
    assert "hf auth login" in refusal and "hf_" not in refusal
    assert not (tmp_path / "out").exists()


def test_a_local_mistake_creates_no_repository(train, hub):
    assert "no such folder" in train("--data", "./missing").refusal
    assert not hub.repos


@pytest.mark.parametrize("options", [[], ["--public"]])
def test_a_failed_upload_keeps_the_model_and_says_how_to_send_it(cli, train, hub, tmp_path, options):
    hub.refuse_commits = True
    failed = train(*options, "--log-with", "tensorboard")
    command = re.search(r"`armilu (push .*)`", failed.refusal)[1]
    kept = [
        failed.out.encode(),
        failed.err.encode(),
        *(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()),
    ]
    assert not any(WRITE_TOKEN.encode() in content for content in kept)
    hub.refuse_commits = False
    assert cli(*command.split()).status == 0
    assert "model.safetensors" in hub.repos["model", "me/model"].files


def test_a_push_sends_only_the_model_and_replaces_only_a_model(cli, hub, trained, tmp_path):
    repo = hub.repos["model", "me/model"] = Repo(
        private=True, files={"armilu.json": b"{}", "model.onnx": b"old", "LICENSE": b"theirs"}
    )
    folder = shutil.copytree(trained("bert-tagger"), tmp_path / "model")
    (folder / ".env").write_text("SECRET=1")
    (folder / "customers.json").write_text("[]")
    assert cli("push", folder, "me/model").status == 0
    assert set(repo.files) == {"LICENSE", *(path.name for path in trained("bert-tagger").iterdir())} - {"run.json"}


GATED = {"error": "Access is restricted"}, 403, {"X_Error_Code": "GatedRepo"}


@pytest.mark.parametrize(
    ("command", "part", "refusal", "cause"),
    [
        (
            "push starter me/a",
            "validate-yaml",
            ({"errors": [{"message": '"license" is wrong'}]}, 400, {}),
            '"license" is wrong',
        ),
        (
            "demo --push-to-hub me/a",
            "repos/create",
            ({"error": "Spaces need PRO"}, 402, {}),
            "paid plan: Spaces need PRO",
        ),
        ("push metric me/a", "/commit/", ({"error": "Storage quota exceeded"}, 403, {}), "403: Storage quota exceeded"),
        ("parse hi --model me/gated", "/resolve/", GATED, "me/gated: it is gated: accept its terms"),
        ("train --base me/gated --data examples.csv --out out", "/resolve/", GATED, "it is gated: accept its terms"),
    ],
)
def test_a_refusal_by_the_hub_keeps_its_cause(cli, hub, examples, command, part, refusal, cause):
    hub.repos["model", "me/gated"] = Repo(private=False, files={"armilu.json": b"{}", "config.json": b"{}"})
    hub.refusals[part] = refusal
    line = cli(*command.split()).refusal
    assert cause in line and "may write" not in line


@pytest.mark.slow
def test_a_base_without_safetensors_is_downloaded_once(hub, bases, monkeypatch):
    torch.save(load_file(bases / "bert/model.safetensors"), weights := io.BytesIO())
    files = {"config.json": (bases / "bert/config.json").read_bytes(), "pytorch_model.bin": weights.getvalue()}
    hub.repos["model", "me/pickled"], conversions = Repo(private=False, files=files), []
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr("transformers.modeling_utils.Thread", lambda **options: conversions.append(options))
    assert load_base(ModelOptions(base="me/pickled"), "AutoModel").config.hidden_size == 32
    assert (conversions, os.getenv("DISABLE_SAFETENSORS_CONVERSION")) == ([], None)
