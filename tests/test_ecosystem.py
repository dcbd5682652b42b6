import json
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ElementTree
from concurrent.futures import ThreadPoolExecutor

import datasets
import penman
import pyarrow
import pytest
import transformers
from hypothesis import given
from test_penman import TABLE, meanings
from transformers.pipelines.pt_utils import KeyDataset

import armilu
import armilu.hf
from armilu.data.dataset import open_dataset
from armilu.files import STARTER

KINDS = [None, "bert-tagger", "mt5-compact"]


@pytest.fixture
def folder(request, trained):
    return trained(request.param) if request.param else STARTER


def test_a_plain_import_loads_no_heavy_library():
    code = "import sys, armilu; print(*{'torch', 'transformers', 'numpy', 'pyarrow', 'datasets'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize("folder", KINDS, indirect=True)
def test_the_pipeline_parses_as_the_parser_does(folder):
    pipeline, parser = transformers.pipeline("armilu", model=str(folder)), armilu.load(folder)
    rows = [{"text": "Thank you !"}, {"text": "Yes , with parking .", "context": ["A hotel", "Is monday good ?"]}]
    expected = [parser.parse(**row).penman for row in rows]
    assert [parse["penman"] for parse in pipeline([rows[0]["text"], rows[1]])] == expected
    assert pipeline(rows[1]) == pipeline(rows[1]["text"], context=rows[1]["context"])


def test_the_pipeline_streams_a_key_dataset(monkeypatch):
    texts, pipeline = ["Thank you!", "I need a taxi", "Bye"], transformers.pipeline("armilu")
    rows = datasets.Dataset.from_dict({"utterance": texts})
    monkeypatch.setattr(armilu.hf, "CHUNK_SIZE", 2)
    parses = pipeline(KeyDataset(rows, "utterance"), batch_size=8)
    assert (len(parses), list(parses)) == (3, pipeline(texts))
    damaged = pipeline(KeyDataset(rows.add_item({"utterance": None}), "utterance"))
    assert next(damaged)["text"] == texts[0]  # The bad row is in the second chunk, which has not been read.
    with pytest.raises(armilu.DataError, match="must be a string"):
        list(damaged)


def test_the_pipeline_refuses_another_model(bases):
    with pytest.raises(armilu.ModelError, match="not an ARMILU model"):
        transformers.pipeline("armilu", model=str(bases / "bert"))


def test_the_auto_classes_load_an_export():
    assert transformers.AutoModel.from_pretrained(STARTER)("Thank you!").penman == "(g / general-thank)"
    assert transformers.AutoTokenizer.from_pretrained(STARTER).tokenize("[USER] hotel") == ["[USER]", "hotel"]


@pytest.mark.parametrize("folder", KINDS, indirect=True)
def test_a_parser_maps_a_dataset_whose_first_batch_has_no_slots(folder):
    rows = datasets.Dataset.from_dict({"text": ["Thank you !", "I need a cheap hotel"], "label": ["a", "b"]})
    rows, parser = rows.class_encode_column("label"), armilu.load(folder)
    mapped = rows.map(parser, batched=True, batch_size=1)
    assert mapped.features["label"] == rows.features["label"]
    assert mapped.remove_columns(["text", "label"]).to_list() == [
        parser.parse(text).output_fields() for text in rows["text"]
    ]


@pytest.mark.parametrize(
    "form", [lambda rows: rows, datasets.Dataset.to_iterable_dataset, lambda rows: rows.with_format("torch")]
)
def test_a_map_replaces_and_removes_columns_in_any_kind_of_dataset(form):
    rows = datasets.Dataset.from_dict({"text": ["Thank you!"], "context": [["It is booked."]], "acts": [3]})
    (row,) = form(rows).map(armilu.load(), batched=True, remove_columns=["context"])
    assert (set(row), row["acts"][0]["intent"]) == (
        {"text", "gold_acts", "penman", "confidence", "acts"},
        "general-thank",
    )
    assert row["gold_acts"] == 3


def test_a_data_frame_is_not_parsed_as_its_column_names():
    frame = datasets.Dataset.from_dict({"text": ["Thank you!"]}).to_pandas()
    for parse in (armilu.load().parse, transformers.pipeline("armilu")):
        with pytest.raises(armilu.DataError, match="not DataFrame"):
            parse(frame)
        assert len(parse(frame["text"])) == 1


def test_a_pipeline_keeps_the_context_that_it_was_made_with():
    assert transformers.pipeline("armilu", context=["How many?"], dtype="float32")("3")["context"] == ["How many?"]


def test_a_map_is_cached_until_the_model_changes(data, tmp_path):
    rows, folder = datasets.load_dataset(str(data), split="test"), shutil.copytree(STARTER, tmp_path / "model")
    first, again = (rows.map(armilu.load(folder, now="2027-03-01"), batched=True, num_proc=2) for _ in range(2))
    assert first.cache_files == again.cache_files
    (folder / "armilu.json").write_text((folder / "armilu.json").read_text().replace("Hotel-", "Inn-"))
    assert "Inn-Inform" in rows.map(armilu.load(folder, now="2027-03-01"), batched=True, num_proc=2)[0]["penman"]


@given(meanings)
def test_a_meaning_converts_and_draws_itself(meaning):
    assert meaning.to_graph() == penman.decode(armilu.dumps(meaning))
    frames = json.loads(json.dumps(meaning.to_dict()))["frames"]
    assert [(frame["intent"], len(frame["slots"])) for frame in frames] == [
        (f.intent, len(f.slots)) for f in meaning.frames
    ]
    assert {part.tag.partition("}")[2] for part in ElementTree.fromstring(meaning._repr_svg_())} <= {
        "rect",
        "path",
        "text",
    }


def test_a_drawing_has_every_label():
    picture = ElementTree.fromstring(armilu.loads(TABLE[5])._repr_svg_())
    assert set(picture.itertext()) == {"Train-Inform", "Day", "same day", "ref", "tuesday"}


@pytest.mark.parametrize("folder", KINDS, indirect=True)
def test_threads_share_a_parser(folder, data):
    parser, turns = armilu.load(folder), open_dataset(data).turns("train")
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda turn: parser.parse(turn.text, turn.context), turns * 2))
    assert together == [parser.parse(turn.text, turn.context) for turn in turns] * 2


def test_an_arrow_table_comes_back_whole_with_its_parses():
    table = armilu.load()(pyarrow.table({"id": [1, 2], "text": ["Thank you!", "hm"], "penman": ["mine", None]}))
    assert table.column_names == ["id", "text", "gold_penman", "penman", "confidence", "acts"]
    assert table["penman"][0].as_py() == "(g / general-thank)"
