import json
import re
import shutil

import datasets
import pytest
from corpus import turn, write_log

import armilu
from armilu.data.dataset import open_dataset
from armilu.data.reading import read_corpus
from armilu.data.source import find_source

COMMON = ["id", "dialogue_id", "turn", "text", "context"]
COLUMNS = {"armilu": ["penman", "acts"], "bio": ["tokens", "tags", "labels"], "raw": ["annotation"]}


def assert_graph_and_bio_agree(folder):
    graphs, tagged = (datasets.load_dataset(str(folder), config) for config in ("armilu", "bio"))
    for split in graphs:
        for graph, row in zip(graphs[split], tagged[split], strict=True):
            meaning = armilu.from_bio(armilu.Bio(row["tokens"], row["tags"], row["labels"]), row["text"])
            assert [act._replace(canonical=None) for act in meaning.acts(row["text"])] == [
                armilu.Act(**act | {"canonical": None}) for act in graph["acts"]
            ]
            assert armilu.score([meaning], [graph["penman"]])["turn_accuracy"] == 1


@pytest.mark.parametrize("config", COLUMNS)
def test_the_built_folder_and_the_script_give_the_same_rows(data, source, config):
    built, scripted = datasets.load_dataset(str(data), config), armilu.load_dataset(config, source)
    assert built.num_rows == {"train": 54, "validation": 9, "test": 9}
    assert built["train"].column_names == COMMON + COLUMNS[config]
    for split in built:
        assert built[split].features == scripted[split].features
        assert built[split].to_list() == scripted[split].to_list()


def test_every_config_keeps_turns_with_no_acts(cli, tmp_path):
    source = write_log(
        tmp_path / "source", turn("bye", ("Bye", "none", "none")), turn("-"), turn("well"), turn("-"), {"text": "hm"}
    )
    assert cli("build", "--source", source, "--out", tmp_path / "out").status == 0
    for config in COLUMNS:
        assert list(datasets.load_dataset(str(tmp_path / "out"), config, split="train")["text"]) == [
            "bye",
            "well",
            "hm",
        ]


def test_graph_and_bio_agree(data):
    assert_graph_and_bio_agree(data)


def test_rows_read_back_as_the_turns_they_were(data, source):
    for written, read in zip(
        read_corpus(find_source(source)).splits["test"], open_dataset(data).turns("test"), strict=True
    ):
        assert (read.text, read.context, read.meaning) == (written.text, written.context, written.meaning)
        assert read.meaning.acts(read.text) == written.meaning.acts(written.text)


def test_an_edited_source_gives_new_rows(cli, tmp_path):
    for price in ("cheap", "expensive"):
        source = write_log(tmp_path / "source", turn(f"a {price} one", ("H", "Price", price, price)))
        assert cli("build", "--source", source, "--out", tmp_path / "out").status == 0
        for config, columns in COLUMNS.items():
            assert price in str(datasets.load_dataset(str(tmp_path / "out"), config)["train"][0][columns[0]])
            assert price in str(armilu.load_dataset(config, source, "train")[0][columns[0]])


@pytest.mark.parametrize("change", ["notes.txt", "README.md", None])
def test_a_build_replaces_only_its_own_untouched_files(cli, source, tmp_path, change):
    out = tmp_path / "out"
    another = shutil.copy(source, tmp_path)
    assert cli("build", "--source", source if change else another, "--out", out).status == 0
    if change:
        (out / change).write_text("mine")
    before = {path: path.read_bytes() for path in out.iterdir()}
    assert "already exists" in cli("build", "--source", source, "--out", out).refusal
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_half_an_emoji_does_not_stop_a_build(cli, tmp_path):
    source = write_log(tmp_path / "source", turn("a \ud83d one", ("H", "Name", "\ud83d", "\ud83d")))
    assert "1 warning: broken character" in cli("build", "--source", source, "--out", tmp_path / "out").err
    assert open_dataset(tmp_path / "out").turns("train")[0].text == "a \ufffd one"


def test_the_cards_snippet_runs_in_its_folder(data, monkeypatch):
    monkeypatch.chdir(data)
    exec(re.search(r"```python\n(.*?)```", (data / "README.md").read_text(), re.S)[1], names := {})
    assert names["dataset"]["test"].num_rows == 9


def test_a_newer_format_is_refused(cli, tmp_path):
    (tmp_path / "build.json").write_text(json.dumps({"format_version": 99}))
    assert "needs a newer release" in cli("evaluate", "--data", tmp_path).refusal


def test_a_pushed_dataset_loads_with_stock_datasets(cli, hub, source, data, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "USE_PARQUET_EXPORT", False)
    assert cli("build", "--source", source, "--out", tmp_path / "out", "--push-to-hub", "me/turns").status == 0
    repo = hub.repos["dataset", "me/turns"]
    assert repo.private
    (snippet,) = re.findall(r"```python\n(.*?)```", repo.files["README.md"].decode(), re.S)
    assert '"me/turns"' in snippet
    exec(snippet, names := {})
    assert names["dataset"]["test"].to_list() == datasets.load_dataset(str(data))["test"].to_list()
    assert datasets.load_dataset("me/turns", "bio")["test"].column_names[-1] == "labels"
    assert open_dataset("me/turns").turns("test") == open_dataset(data).turns("test")
