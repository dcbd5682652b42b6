"""Damaged, oversized and booby-trapped input ends in a result or in one of our own errors."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import zipfile
import zlib

import pyarrow as pa
import pytest
from corpus import turn, write_archive
from hypothesis import example, given, settings
from hypothesis import strategies as st
from test_penman import TABLE
from test_readers import FILES, LUIS, MASSIVE, RASA_JSON, SGD, SNIPS, UNIFIED, write

import armilu
from armilu import ArmiluError
from armilu.data.reading import read_corpus
from armilu.data.rows import CONFIGS, turn_from_row
from armilu.data.source import find_source

BITS = [
    *'()[]{}/:"\\#%~,;=|+-\t\n\r\0 ',
    "null",
    "-1",
    "1e999",
    "true",
    "[IN:",
    "[SL:",
    "B-",
    "\\ud800",
    "\u0085",
    "9" * 30,
]
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(["", *BITS])), min_size=1, max_size=3)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 10**12) | st.floats() | st.sampled_from(["", "a", "user", "[IN:A ]"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "slot", "a"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def damaged(text, changes):
    for where, cut, inserted in changes:
        text = text[: (at := int(where * len(text)))] + inserted + text[at + cut :]
    return text


def build(folder, layout):
    """Return whether the source could be read. Only reading may refuse it: what is read must survive its rows."""
    try:
        splits = read_corpus(find_source(folder, layout)).splits
    except ArmiluError as error:
        assert str(folder.parent) in str(error) and "\n" not in str(error)
        return False
    for turns in splits.values():
        for config in CONFIGS.values():
            pa.Table.from_pylist([config.row(turn) for turn in turns], config.schema)
        assert [turn_from_row(CONFIGS["armilu"].row(turn)).meaning for turn in turns] == [t.meaning for t in turns]
    return True


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [path, *(found for key, item in inner for found in places(item, (*path, key)))]


def with_value(record, path, value):
    if not path:
        return value
    copy = record.copy()
    copy[path[0]] = with_value(record[path[0]], path[1:], value)
    return copy


MULTIWOZ = {
    "D": {"log": [turn("the same day", ("T", "Day", "x", "same day"), coreference={"T": [["Day", "same day", "y"]]})]}
}
ROW = {
    "text": "for two",
    "context": ["a"],
    "dialogue_id": 1,
    "split": "test",
    "acts": [{"intent": "i", "slot": "s", "value": "two", "canonical": "2", "start": 4, "end": 7}],
}
TREE = {"original_sentence": "call me", "mtop_parsing": "[IN:CALL [SL:WHO me ] ]"}
RECORDS = {"sgd": [SGD], "unified": [UNIFIED], "massive": MASSIVE, "multiwoz": MULTIWOZ, "table": ROW, "top": TREE}
RECORDS |= {"rasa": RASA_JSON, "luis": LUIS, "snips": SNIPS}
TEXTS = FILES | {"multiwoz": {"data.json": json.dumps(MULTIWOZ)}}


def source_of(folder, name, layout):
    """An agent is given as its folder, and any other format as one of its files."""
    return folder if layout == "dialogflow" else folder / name


def test_the_files_and_records_build_before_they_are_damaged(tmp_path):
    for layout, files in TEXTS.items():
        assert all(build(source_of(write(tmp_path / layout, files), name, layout), layout) for name in files), layout
    for layout, record in RECORDS.items():
        assert build(write(tmp_path / "records", {"a.json": json.dumps(record)}) / "a.json", layout), layout


@pytest.mark.parametrize("layout", TEXTS)
@given(changes=edits, which=st.integers(0, 8), named=st.booleans())
def test_a_damaged_file(tmp_path_factory, layout, changes, which, named):
    name = list(files := TEXTS[layout])[which % len(files)]
    folder = write(tmp_path_factory.mktemp("fuzz"), files | {name: damaged(files[name], changes)})
    build(source_of(folder, name, layout), layout if named else None)


@pytest.mark.parametrize("layout", RECORDS)
@given(data=st.data(), value=values)
def test_a_record_with_any_value_anywhere(tmp_path_factory, layout, data, value):
    record = with_value(RECORDS[layout], data.draw(st.sampled_from(places(RECORDS[layout]))), value)
    build(write(tmp_path_factory.mktemp("fuzz"), {"a.json": json.dumps(record)}) / "a.json", layout)


@given(changes=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=4))
@example(changes=[(0.875, ord("\n"))])
def test_a_damaged_archive(tmp_path_factory, changes):
    content = bytearray((path := write_archive(tmp_path_factory.mktemp("fuzz") / "a.zip", MULTIWOZ)).read_bytes())
    for where, byte in changes:
        content[int(where * len(content))] = byte
    path.write_bytes(content)
    build(path, None)


@settings(max_examples=1000)
@given(st.sampled_from(TABLE), edits)
@example(TABLE[5], [])
def test_a_damaged_dialogue_graph(graph, changes):
    text = damaged(f'(x / dialogue :op1 {graph} :op2 (y / I :s (z / s :op1 "a")))', changes)
    try:
        dialogue = armilu.loads_dialogue(text)
    except armilu.GraphError as error:
        assert changes and 1 <= error.line <= text.count("\n") + 1
    else:
        assert armilu.loads_dialogue(armilu.dumps(dialogue)) == dialogue


@pytest.mark.parametrize("depth", [201, 20_000, 100_000])
@pytest.mark.parametrize("form", ["{}", "[{}]"])
def test_deep_json_is_refused_in_plain_words(cli, tmp_path, depth, form):
    row = f'{{"text": "a", "penman": "(a / and)", "more": {"[" * depth}{"]" * depth}}}'
    (path := tmp_path / "a.jsonl").write_text(form.format(row))
    commands = [
        ["build", "--source", path, "--out", tmp_path / "out"],
        ["score", f"--predictions={path}", f"--references={path}"],
    ]
    for command in commands + [["parse", "--input", path]] * (form == "{}"):
        assert "it is nested too deeply" in cli(*command).refusal


def bomb(folder, claimed):
    """An archive whose member has a gigabyte of zeros and more, whatever size it claims."""
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH)
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr("data.json", block * 1500)
        archive.filelist[0].compress_type, archive.filelist[0].file_size = zipfile.ZIP_DEFLATED, claimed
    return ["build", "--source", folder / "a.zip", "--out", folder / "out"]


def sparse(path, opening):
    path.write_bytes(opening)
    os.truncate(path, 2**31)
    return path


def graphs(folder, graph):
    (path := folder / "a.jsonl").write_text(json.dumps({"penman": graph}))
    return ["score", "--predictions", path, "--references", path]


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (lambda at: bomb(at, 1500 * 2**20), "the limit is 1,073,741,824"),
        (lambda at: bomb(at, 100), "cannot be read whole"),
        (lambda at: ["build", "--source", sparse(at / "a.csv", b"text,acts\n"), "--out", at / "out"], "the limit is"),
        (
            lambda at: ["build", "--format=multiwoz", "--source", sparse(at / "a.zip", b"PK"), "--out", at / "o"],
            "limit",
        ),
        (lambda at: graphs(at, "".join(f"(v{n} / I :s " for n in range(9000)) + '"x"' + ")" * 9000), "50 deep"),
        (lambda at: graphs(at, "(" * 2_000_000), "at most 1,000,000"),
        (lambda at: ["parse", "word " * 10_000], "the limit is 20,000"),
    ],
    ids=range(7),
)
@pytest.mark.slow
def test_what_is_past_a_limit_is_refused_in_little_memory(tmp_path, command, cause):
    capped = "import resource as r, armilu.cli; r.setrlimit(r.RLIMIT_DATA, (2**29, 2**29)); exit(armilu.cli.main())"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    arguments = [sys.executable, "-c", capped, *map(str, command(tmp_path))]
    done = subprocess.run(arguments, capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("kind", ["bert-tagger", "mt5-compact"])
def test_loading_runs_no_code_from_a_model(trained, tmp_path, kind):
    folder, sprung = shutil.copytree(trained(kind), tmp_path / "model"), tmp_path / "sprung"
    (folder / "trap.py").write_text(f"open({str(sprung)!r}, 'w')")
    (folder / "pytorch_model.bin").write_bytes(pickle.dumps(Trap(sprung)))
    classes = dict.fromkeys(("AutoConfig", "AutoModelForTokenClassification"), "trap.Trap")
    kernels = dict.fromkeys(("attn_implementation", "_attn_implementation_internal"), "me/kernel")
    config = json.loads((folder / "config.json").read_text()) | {"auto_map": classes} | kernels
    (folder / "config.json").write_text(json.dumps(config))
    assert armilu.load(folder).parse("Thank you !") == armilu.load(trained(kind)).parse("Thank you !")
    (folder / "model.safetensors").unlink()
    with pytest.raises(armilu.ModelError):
        armilu.load(folder)
    assert not sprung.exists()
