"""A user's own CSV and JSON Lines, and how any source is split."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_readers import FILES, acts_of, corpus_of, lines, turns_of, write

import armilu
from armilu import Act, DataError, dumps
from armilu.data.dataset import open_dataset
from armilu.data.reading import read_corpus
from armilu.data.source import find_source
from armilu.data.typed_acts import parse_acts

CLEAN = 'text,context,acts\n"Two, on Friday",Hi | How many?,"book(people=two, day=Friday) + greet"\nHmm,,-\n'


def test_a_typed_row(tmp_path):
    first, second = turns_of(tmp_path, {"a.csv": CLEAN})
    assert first.context == ("Hi", "How many?")
    assert first.meaning.acts(first.text) == [
        Act("book", "people", "Two", "two", 0, 3),
        Act("book", "day", "Friday", "Friday", 8, 14),
        Act("greet"),
    ]
    assert dumps(second.meaning) == "(a / and)"


@pytest.mark.parametrize(
    "saved",
    [
        "sep=;\nText;Context;Acts\nTwo, on Friday;Hi | How many?;book(people=two, day=Friday) + greet\n;;\nHmm;;-",
        '"Examples, text, acts",,\n,,\n' + CLEAN.replace("text,context,acts", " TEXT , Context ,Acts,,"),
        'acts\ttext\tcontext\nbook(people=two, day=Friday) + greet\tTwo, on Friday\t"Hi\r\nHow many?"\n-\tHmm\n',
        CLEAN.replace("Hmm", "text,context,acts\nHmm").replace("\n", "\r"),
    ],
    ids=["semicolons", "title", "tabs", "header twice"],
)
def test_a_sheet_as_people_save_it(tmp_path, saved):
    assert turns_of(tmp_path / "saved", {"a.csv": saved}) == turns_of(tmp_path / "clean", {"a.csv": CLEAN})


def test_only_whole_words_of_the_text_are_words(tmp_path):
    corpus = corpus_of(tmp_path, {"a.csv": 'text,acts\nI know 4 and 4?,"a(b=no, c=4, d=4, e=?)"'})
    assert [act.start for act in corpus.turns[0].meaning.acts()] == [7, 13, None, None]
    assert json.loads(corpus.warnings[-1].detail) == ["a", "b", "no"]


NAMES = st.from_regex(r"[a-zé_.][\w.-]{0,3}( [a-z]{1,2})?", fullmatch=True)
VALUES = st.text("ab ,;=()+?", max_size=6)


@given(st.lists(st.tuples(NAMES, st.lists(st.tuples(NAMES, VALUES), max_size=3)), min_size=1, max_size=3))
def test_typed_acts_read_back(frames):
    inside = [", ".join(f'{name}="{value}"' for name, value in slots) for _, slots in frames]
    cell = " + ".join(f"{intent}({slots})" for (intent, _), slots in zip(frames, inside, strict=True))
    assert parse_acts(cell) == [[Act(intent, *slot) for slot in slots or [()]] for intent, slots in frames]


def test_full_width_signs_and_curly_apostrophes(tmp_path):
    rows = lines({"text": "\uff12 at Jo\u2019s", "acts": "a\uff08n\uff1d2\uff0cat=Jo's\uff09\uff0bb"})
    assert [(act.intent, act.start) for act in acts_of(tmp_path, {"a.jsonl": rows})[0]] == [
        ("a", 0),
        ("a", 5),
        ("b", None),
    ]


def test_one_row_names_the_split_of_its_dialogue(tmp_path):
    assert list(corpus_of(tmp_path, {"a.csv": "text,acts,dialogue_id,split\na,b,1,test\nc,d,1,"}).splits) == ["test"]


def test_a_graph_a_list_and_a_cell_say_the_same(tmp_path):
    forms = [
        {"penman": '(b / book :people (p / people :op1 "2"))'},
        {"acts": [{"intent": "book", "slot": "people", "value": 2}]},
        {"Intent": "book(people=2)"},
    ]
    rows = lines(*({"text": "for 2"} | form for form in forms))
    assert acts_of(tmp_path, {"a.jsonl": rows}) == [[Act("book", "people", "2", "2", 4, 5)]] * 3


def test_the_parsers_output_is_a_source(tmp_path):
    parse = armilu.load().parse("A moderately priced hotel with free parking", ["Hi", "Hello"])
    (turn,) = turns_of(tmp_path, {"a.jsonl": lines(parse.to_dict())})
    assert (turn.meaning.acts(turn.text), list(turn.context)) == ([act[:6] for act in parse.acts], parse.context)


def test_a_label_that_a_spreadsheet_capitalised_is_the_same_label(tmp_path):
    corpus = corpus_of(tmp_path, {"a.csv": "text,acts\na,Book(Day=a)\nb,book(day=b)\nc,book(day=c)"})
    assert dumps(corpus.turns[0].meaning) == '(b / book :day (d / day :op1 "a"))'
    assert [warning.detail for warning in corpus.warnings] == ['"Book"', '"Day"']


def test_a_column_that_is_not_read_is_reported(tmp_path):
    (warning,) = corpus_of(tmp_path, {"a.csv": "text,intent,city\nto Rome,fly,Rome"}).warnings
    assert "column 'city'" in warning.kind


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,acts\nyes, please,agree", "line 2: there are more cells than columns"),
        ("a.csv", 'text,acts\n"a\nb",c\n"open,d\ne,f', "line 4: not CSV"),
        ("a.csv", "text,acts,notes\nThanks, bye,thank,\nb,c,", "line 2: there are more cells than columns"),
        ("a.csv", "text,acts,context\nhi, there,greet", "line 2: a comma seems to be part of a cell"),
        ("a.csv", "text,acts,context\na,b,\"['c', 'd']\"", "line 2: `context` holds a list that is not JSON"),
        ("a.csv", "text,acts,dialogue_id,split\na,b,1,test\nc,d,1,train", "line 3: dialogue '1' is in test"),
        ("a.jsonl", '{"text": "a", "acts": NaN}', "line 1: there is no `acts`"),
        ("a.csv", "text,acts\nhello,", "line 2: there is no `acts` or `penman`"),
        ("a.csv", "text,acts\n,greet", "line 2: there is no `text`"),
        ("a.csv", "text,acts\nto Rome,fly(Rome)", "line 2: cannot read the acts at 'Rome'"),
        ("a.csv", "text,penman\nhello,(g / greet", "line 2: the graph is malformed"),
        ("a.csv", "text,acts,penman\nhello,bye,(g / greet)", "line 2: `penman` and `acts` disagree"),
        ("a.csv", "text,acts,Text\na,b,c", "line 1: there are two columns called 'text'"),
        ("a.csv", "utterance,acts\na,b", "no header row has a column called `text`"),
        ("a.csv", "text,acts\n", "no labelled user turn"),
        ("a.csv", f"text,acts\n{'a' * 20_001},b", "line 2: a text has 20,001 characters"),
        ("a.jsonl", '{"text": "a", "acts": []}\n{"text": "b", "acts": [}', "line 2: not JSON"),
        ("a.jsonl", '{"text": "a", "acts": [], "context": [1]}', "line 1: expected text, found 1"),
        ("a.jsonl", '{"text": "\\ud83d", "acts": []}', "line 1: it holds half of a character"),
        ("a.jsonl", lines({"text": "a b", "acts": [Act("i", "s", "b", None, 0, 1)._asdict()]}), "are not 'b'"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_row_is_named(tmp_path, name, content, message):
    with pytest.raises(DataError, match=message):
        corpus_of(tmp_path, {name: content})


@pytest.mark.parametrize(
    ("names", "source", "splits"),
    [
        (["test.csv"], "test.csv", {"test": 1}),
        (["mine.csv", "mine_test.csv", "dev/more.csv"], ".", {"train": 1, "validation": 1, "test": 1}),
        (["dev/mine.csv"], "dev/mine.csv", {"train": 1}),
    ],
)
def test_names_give_splits(tmp_path, names, source, splits):
    write(tmp_path, dict.fromkeys(names, FILES["table"]["a.csv"]))
    assert {split: len(turns) for split, turns in read_corpus(find_source(tmp_path / source)).splits.items()} == splits


def test_a_lone_test_folder_stays_a_test_split(tmp_path):
    assert list(corpus_of(tmp_path / "test", FILES["seq"]).splits) == ["test"]


def test_a_seeded_split_keeps_dialogues_whole_and_every_label_in_train(tmp_path):
    rows = [{"text": f"turn {n}", "dialogue_id": n // 2, "acts": f"intent{min(n // 2, 30)}"} for n in range(400)]
    splits = corpus_of(tmp_path, {"a.jsonl": lines(*rows)}).splits
    assert splits == corpus_of(tmp_path, {}).splits
    assert list(splits) == ["train", "validation", "test"]
    assert sum(len({turn.dialogue_id for turn in turns}) for turns in splits.values()) == 200
    assert len({turn.meaning for turn in splits["train"]}) == 31


def test_repeated_texts_stay_in_one_split(tmp_path):
    splits = corpus_of(tmp_path, {"a.jsonl": lines(*({"text": f"t {n % 40}", "acts": "a"} for n in range(80)))}).splits
    assert (len(splits), sum(len({turn.text for turn in turns}) for turns in splits.values())) == (3, 40)


def test_a_turn_keeps_its_split_when_other_rows_change(tmp_path):
    def splits(rows):
        corpus = corpus_of(tmp_path, {"a.jsonl": lines(*({"text": f"turn {n}", "acts": "a"} for n in rows))})
        return {turn.text: split for split, turns in corpus.splits.items() for turn in turns}

    before, after = splits(range(1000)), splits(range(1200, 0, -1))
    assert {text: after[text] for text in before if text != "turn 0"}.items() <= before.items()
    assert all(70 < list(before.values()).count(split) < 130 for split in ("validation", "test"))


@pytest.mark.parametrize(
    ("name", "more", "cause"),
    [("a.jsonl", {"dialogue_id": 1}, "have one dialogue id"), ("train.jsonl", {}, "names only train")],
)
def test_a_missing_split_is_explained(tmp_path, name, more, cause):
    corpus = corpus_of(tmp_path, {name: lines(*({"text": f"turn {n}", "acts": "a"} | more for n in range(50)))})
    assert corpus.notes[-1].startswith("There is no validation or test split") and cause in corpus.notes[-1]


def test_the_answers_to_one_question_are_spread_over_the_splits(tmp_path):
    rows = ({"text": f"day {n}", "context": ["Which day?"], "acts": "a"} for n in range(200))
    assert 140 < corpus_of(tmp_path, {"a.jsonl": lines(*rows)}).sizes["train"] < 180


def test_sources_in_any_formats_are_joined_and_a_file_is_read_once(cli, tmp_path):
    write(tmp_path, {"one/a.csv": "text,acts,dialogue_id\na,b,1", "two/a.csv": "text,acts,dialogue_id\nc,d,1"})
    sources = [tmp_path / "one/a.csv", tmp_path / "two/a.csv", tmp_path / "two", write(tmp_path / "x", FILES["tokens"])]
    assert cli("build", *(f"--source={source}" for source in sources), "--out", tmp_path / "out").status == 0
    dataset = open_dataset(tmp_path / "out")
    assert (dataset.name, len({turn.id for turn in dataset.turns("train")})) == ("a + x", 4)


def test_ids_that_several_files_use_are_told_apart(tmp_path):
    turns = turns_of(tmp_path, {f"{split}/a.json": FILES["sgd"]["a.json"] for split in ("train", "test")})
    assert [turn.dialogue_id for turn in turns] == ["test/a.json:1_00000", "train/a.json:1_00000"]


@pytest.mark.parametrize(
    "saved",
    [
        '{"text": "a", "acts": ["b"]}\n{\n "text": "c",\n "acts": ["d"]\n}',
        '{"text": "a", "acts": ["b"]\n}{"text": "c"\n, "acts": ["d"]},',
        '[{"text": "a", "acts": ["b"]},\n{"text": "c", "acts": ["d"]}]',
    ],
)
def test_json_objects_may_lie_on_any_lines(tmp_path, saved):
    assert acts_of(tmp_path, {"a.jsonl": saved}) == [[Act("b")], [Act("d")]]
