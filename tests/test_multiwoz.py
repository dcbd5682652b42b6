import json
import re

import pytest
from corpus import turn, write_archive, write_log

from armilu import Act, DataError, dumps, to_bio
from armilu.data import text_files
from armilu.data.formats import multiwoz_release
from armilu.data.reading import read_corpus
from armilu.data.source import find_source
from armilu.hub.download import git_blob_id


def read(source):
    return read_corpus(find_source(source))


def one_turn(tmp_path, record):
    corpus = read(write_log(tmp_path, record))
    return corpus.splits["train"][0], corpus.warnings


def test_user_turns_carry_their_context(source):
    splits = read(source).splits
    assert {split: len(turns) for split, turns in splits.items()} == {"train": 54, "validation": 9, "test": 9}
    second = splits["validation"][1]
    assert (second.dialogue_id, second.number) == ("D01", 2)
    assert second.context == ("I need a cheap hotel in the north .", "Is friday good ?")


def test_a_span_is_placed_by_its_tokens_not_by_its_words(tmp_path):
    record = turn("is the west lodge\nin the west ?", ("H", "Name", "west lodge", "west lodge"), ("H", "Area", "west"))
    record["span_info"].append(["H", "Area", "west", 6, 6])
    found, _ = one_turn(tmp_path, record)
    assert to_bio(found.meaning, found.text).tags[2:7] == [["B-H+Name"], ["I-H+Name"], [], [], ["B-H+Area"]]


def test_a_span_inside_another_overwrites_nothing(tmp_path):
    record = turn(
        "is the west lodge in the west ?", ("H", "Name", "west lodge", "west lodge"), ("H", "Area", "west", "west")
    )
    found, _ = one_turn(tmp_path, record)
    assert list(map(set, to_bio(found.meaning, found.text).tags[2:7])) == [
        {"B-H+Name", "B-H+Area"},
        {"I-H+Name"},
        *[set()] * 3,
    ]


def test_odd_spans_are_reported_and_their_acts_kept(tmp_path):
    record = turn("one night", ("H", "Stay", "1", "one"), ("H", "Day", "monday"), ("H", "Area", "west"))
    record["span_info"] += [["H", "Day", "monday", 1, 2], ["H", "Area", "west", 1, 0]]
    found, warnings = one_turn(tmp_path, record)
    assert found.meaning.acts() == [
        Act("H", "Stay", "one", "1", 0, 3),
        Act("H", "Area", "west", "west"),
        Act("H", "Day", "monday", "monday"),
    ]
    assert [(odd.dialogue_id, odd.turn, json.loads(odd.detail)) for odd in warnings] == [
        ("D", 0, span) for span in record["span_info"]
    ]


@pytest.mark.parametrize(
    "odd",
    [
        {},
        {"dialog_act": "No Annotation"},
        {"dialog_act": {"H": []}},
        {"dialog_act": {"H": [["Area"], None]}},
        {"dialog_act": {}, "span_info": [["H", "Area", "west", 0, 0], ["H"], 7]},
        {"dialog_act": {}, "coreference": {"H": [["Day", "same day", "monday", -1, ""]]}},
    ],
)
def test_an_odd_annotation_is_never_fatal(tmp_path, odd):
    found, warnings = one_turn(tmp_path, {"text": "west"} | odd)
    assert dumps(found.meaning) == "(a / and)"
    assert found.annotation == odd
    assert warnings


def test_a_coreference_becomes_a_link(tmp_path):
    links = {"T": [["Day", "same day", "tuesday", -1, ""]]}
    found, _ = one_turn(tmp_path, turn("the same day", ("T", "Day", "same day", "same day"), coreference=links))
    assert dumps(found.meaning) == '(t / T :Day (d / Day :op1 "same" :op2 "day" :ref (d2 / Day :op1 "tuesday")))'
    assert found.meaning.acts()[0].canonical == "tuesday"


def test_split_lists_as_people_save_them(tmp_path):
    dialogue = {"log": [turn("hello")]}
    write_archive(tmp_path / "a.zip", {"A.json": dialogue, "B.json": dialogue, "PMUL4707.json": dialogue})
    (tmp_path / "testListFile.txt").write_bytes(b"\xef\xbb\xbfB.json\r\n\r\n")
    splits = read(tmp_path).splits
    assert {split: [t.dialogue_id for t in turns] for split, turns in splits.items()} == {"train": ["A"], "test": ["B"]}
    (tmp_path / "valListFile.json").write_text('["A.json"]')
    with pytest.raises(DataError, match="one name a line"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", b"PK\x03\x04cut", "cannot be read whole"),
        ("data.json", b'{"A": ', "line 1 column 7"),
        ("data.json", b"[]", "expected an object"),
        ("data.json", b'{"A": 1}', "no labelled user turn"),
    ],
)
def test_a_wrong_source_is_one_line(cli, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in cli("build", "--source", tmp_path / name, "--format", "multiwoz", "--out", tmp_path / "out").refusal
    assert not (tmp_path / "out").exists()


def test_an_archive_past_the_limit_is_refused(source, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_FILE_BYTES", 100)
    with pytest.raises(DataError, match="the limit is 100"):
        read(source)


@pytest.mark.parametrize(("acts", "splits"), [({"general-bye": [["none", "none"]]}, ["B", "PMUL4707"]), ({}, ["B"])])
def test_the_unlisted_dialogue_is_for_validation_if_it_has_acts(tmp_path, acts, splits):
    dialogues = {f"{name}.json": {"log": [{"text": "bye", "dialog_act": acts}]} for name in ("A", "B", "PMUL4707")}
    (tmp_path / "data.json").write_text(json.dumps(dialogues))
    (tmp_path / "valListFile").write_text("B")
    found = {split: [turn.dialogue_id for turn in turns] for split, turns in read(tmp_path).splits.items()}
    assert found == {"train": ["A"], "validation": splits}


def test_every_download_is_pinned_to_a_commit():
    assert all(
        re.search("/[0-9a-f]{40}/", file.url) for file in (multiwoz_release.ARCHIVE, *multiwoz_release.LISTS.values())
    )


def test_the_archive_checksum_is_gits():
    assert git_blob_id(b"hello\n") == "ce013625030ba8dba906f756967f9e9ca394464a"


@pytest.mark.parametrize("name", ["small.zip", "testListFile"])
def test_a_bad_download_is_refused_and_a_retry_works(cli, hub, source, tmp_path, monkeypatch, name):
    def served(pinned, path):
        hub.plain[f"/{path.name}"] = path.read_bytes()
        return pinned._replace(
            url=f"{hub.url}/{path.name}",
            expected=pinned.digest(path.read_bytes()),
            mirrors=(f"{hub.url}/mirror/{path.name}",),
        )

    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(multiwoz_release, "ARCHIVE", served(multiwoz_release.ARCHIVE, source))
    for split, file in (("validation", "valListFile"), ("test", "testListFile")):
        monkeypatch.setitem(
            multiwoz_release.LISTS, split, served(multiwoz_release.LISTS[split], source.with_name(file))
        )
    whole = hub.plain.pop(f"/{name}")
    for wrong in (None, whole[: len(whole) // 2], b"<html>Sign in</html>"):
        hub.plain |= {f"/{name}": wrong} if wrong else {}
        refusal = cli("build", "--out", tmp_path / "out").refusal
        assert name in refusal and "--source" in refusal
    hub.plain[f"/mirror/{name}"] = whole
    assert "train: 54 turns (the paper has 56,775)" in cli("build", "--out", tmp_path / "out").out
    hub.plain.clear()
    assert cli("build", "--out", tmp_path / "cached").status == 0
