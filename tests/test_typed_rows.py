"""What the rows of a sheet mean together: the places of repeated words, typing mistakes, and other kinds of column."""

import datetime
import json

import openpyxl
import pytest
from test_readers import acts_of, corpus_of, lines, turns_of

import armilu
from armilu import Act, DataError, dumps

BOOKINGS = [
    (f"Book for {n} on {day}", f"book(people={n}, day={day}, time=late)") for n in "234" for day in ("Friday", "Monday")
]


def sheet(*rows, column="acts"):
    return {"a.jsonl": lines(*({"text": text, column: labels} for text, labels in rows))}


def starts(corpus):
    return {act.slot: act.start for act in corpus.turns[-1].meaning.acts()}


@pytest.mark.parametrize(
    ("others", "row", "expected"),
    [
        ([], ("2 rooms for 2 nights", "a(nights=2, room_count=2)"), {"room_count": 0, "nights": 12}),
        (
            [("3 rooms", "a(n=3)"), ("for 5 nights", "a(stay=5)")],
            ("2 rooms for 2 nights", "a(stay=2, n=2)"),
            {"n": 0, "stay": 12},
        ),
        ([("for 3", "a(n=3)")], ("at 5 for 5", "a(n=5)"), {"n": 9}),
        ([], ("At 5:30 for 5 people", "a(n=5, at=5:30)"), {"at": 3, "n": 12}),
        ([], ("At 5:30 for 5", "a(n=5)"), {"n": 12}),
        ([], ("New York or York", "a(b=York, c=New York)"), {"c": 0, "b": 12}),
    ],
)
def test_repeated_words_go_where_the_evidence_points(tmp_path, others, row, expected):
    corpus = corpus_of(tmp_path, sheet(*others, row))
    assert (starts(corpus), corpus.warnings) == (expected, [])


def test_a_typed_graph_is_placed_in_the_same_way(tmp_path):
    graph = '(a / a :nights (n / nights :op1 "2") :rooms (r / rooms :op1 "2"))'
    corpus = corpus_of(tmp_path, sheet(("At 2:30, 2 rooms for 2 nights", graph), column="penman"))
    assert starts(corpus) == {"rooms": 9, "nights": 21}
    assert armilu.locate(armilu.loads('(a / a :n (n / n :op1 "5"))'), "At 5:30 for 5").acts()[0].start == 12


def test_what_stays_ambiguous_keeps_its_typed_order_and_is_reported(tmp_path):
    corpus = corpus_of(tmp_path, sheet(("2 and 2", "a(y=2, x=2)")))
    assert starts(corpus) == {"y": 0, "x": 6}
    assert json.loads(corpus.warnings[0].detail) == {"text": "2 and 2", "value": "2", "slots": ["y", "x"]}


def test_an_intent_that_is_written_twice_makes_two_frames(tmp_path):
    row = "A large funghi and a large diavola", "order(size=large, pizza=diavola) + order(size=large, pizza=funghi)"
    (turn,) = (corpus := corpus_of(tmp_path, sheet(row))).turns
    assert [[(str(s.value), s.value.start) for s in frame.slots] for frame in turn.meaning.frames] == [
        [("large", 2), ("funghi", 8)],
        [("large", 21), ("diavola", 27)],
    ]
    assert (armilu.loads(dumps(turn.meaning)), corpus.warnings) == (turn.meaning, [])


@pytest.mark.parametrize(
    ("row", "message", "schema"),
    [
        (
            ("Book on Friday", "book(day=Firday)"),
            "value 'Firday' looks like a typing mistake for 'Friday'",
            "slots: {day: {values: [Firday]}}",
        ),
        (("Book on Sunday", "book(day=Sundya)"), "value 'Sundya' .* for 'Sunday'", "synonyms: {Sunday: Sundya}"),
        (("Book at ten", "book(time=ltae)"), "value 'ltae' .* for 'late'", "slots: {time: {values: ltae}}"),
        (("A table", "bok"), "intent 'bok' .* for 'book'", "intents: [bok]"),
        (("For 2", "book(peple=2)"), "slot 'peple' .* for 'people'", "slots: [peple]"),
        (("For 2", "book(pepel=2)"), "slot 'pepel' .* for 'people'", "slots: {pepel: Guests}"),
    ],
)
def test_a_typing_mistake_stops_the_build_unless_the_schema_lists_it(tmp_path, row, message, schema):
    with pytest.raises(DataError, match=f"a.jsonl, line 7: the {message}.*schema.yml"):
        corpus_of(tmp_path, sheet(*BOOKINGS, row))
    assert len(corpus_of(tmp_path, {"schema.yml": schema}).turns) == 7


@pytest.mark.parametrize(
    "row",
    [
        ("In ten minutes", "book(timer=ten)"),
        ("Make me a meal", "cook"),
        ("Undo that", "unbook"),
        ("Two lattes", "book(drink=latte)"),
        ("Some smoothies", "book(drink=smoothy)"),
        ("A savoury one", "book(taste=savory)"),
        ("On Fridays", "book(day=Friday)"),
        ("An expresso", "book(drink=espresso)"),
        ("It is refunded", "book(state=refund)"),
        ("Do Warszawy", "book(city=Warszawa)"),
        ("Outside", "book(terrace=yes, people=20, day2=none)"),
        ("On Firday", "book(day=Friday)"),
        ("On Firday", "book(day=Firday)"),
    ],
)
def test_what_is_no_typing_mistake_builds(tmp_path, row):
    assert len(corpus_of(tmp_path, sheet(*BOOKINGS, row)).turns) == 7


@pytest.mark.parametrize(
    "rows",
    [
        [("On Friday", "book(day=Firday)")] * 3,
        [("bok it", "bok")],
        [("a", "book(da=x)")],
        [("firday", "book"), ("On Friday", "book(day=Firday)")],
    ],
)
def test_a_mistake_is_found_if_it_was_copied_or_is_in_a_text_too(tmp_path, rows):
    with pytest.raises(DataError, match="looks like a typing mistake"):
        corpus_of(tmp_path, sheet(*BOOKINGS * 10, *rows))


def test_entities_without_offsets_are_placed_by_evidence(tmp_path):
    entities = [{"entity": "nights", "value": "2"}, {"entity": "rooms", "value": 2}]
    files = {"a.jsonl": lines({"text": "2 rooms for 2 nights", "intent": "a", "entities": entities})}
    assert starts(corpus_of(tmp_path, files)) == {"rooms": 0, "nights": 12}


def test_corpora_and_exports_are_never_checked_for_typing_mistakes(tmp_path):
    rows = [*[("a", "book")] * 5, ("b", "bok")]
    rasa = "nlu:\n" + "".join(f"- intent: {intent}\n  examples: [{text}]\n" for text, intent in rows)
    entities = lines(*({"text": text, "intent": intent, "entities": []} for text, intent in rows))
    parses = sheet(*((text, [Act(intent)._asdict()]) for text, intent in rows))
    for number, files in enumerate([parses, sheet(*rows, column="category"), {"a.yml": rasa}, {"a.jsonl": entities}]):
        assert len(turns_of(tmp_path / str(number), files)) == 6


@pytest.mark.parametrize("column", ["intent", "label", "Category"])
def test_a_column_may_only_name_the_intent(tmp_path, column):
    files = {"a.csv": f"text,{column}\na,c++ \nb,Shipping (EU)\nc,7\nd,-"}
    assert acts_of(tmp_path, files) == [[Act("c++")], [Act("Shipping (EU)")], [Act("7")], []]


def test_a_category_never_stands_in_for_a_missing_intent(tmp_path):
    with pytest.raises(DataError, match="line 3: there is no `acts`"):
        corpus_of(tmp_path, {"a.csv": "text,category,intent\na,SALES,buy\nb,SALES,"})


@pytest.mark.parametrize(
    "entity",
    [
        {"start": 4, "end": 9, "entity": "plant", "value": "roses", "annotator": "private"},
        {"startPos": 4, "endPos": 8, "entity": "plant"},
        {"label": "plant", "value": "roses"},
        [4.0, "9", "plant"],
        {"start": 4, "end": 8, "entity": "plant", "value": "roses"},
    ],
)
def test_rows_with_entities(tmp_path, entity):
    (turn,) = turns_of(tmp_path, {"a.jsonl": lines({"text": "the roses", "intent": "water", "entities": [entity]})})
    assert turn.meaning.acts() == [Act("water", "plant", "roses", "roses", 4, 9)]
    assert "private" not in str(turn.annotation)


@pytest.mark.parametrize(
    "row",
    [
        {"acts": [{"intent": " book ", "slot": " day\t", "value": "Friday"}]},
        {"label": " book ", "entities": [[0, 6, " day "]]},
        {"utt": "Friday", "annot_utt": "[day : Friday]", "intent": "book "},
    ],
)
def test_labels_are_trimmed(tmp_path, row):
    (turn,) = turns_of(tmp_path, {"a.jsonl": lines(row if "utt" in row else {"text": "Friday"} | row)})
    assert dumps(turn.meaning) == '(b / book :day (d / day :op1 "Friday"))'


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        page.sheet_state = "hidden" if title == "old" else "visible"
        for row in rows:
            page.append(row)
    book.save(path)
    return book


def test_a_workbook_reads_as_it_was_typed(cli, tmp_path):
    rows = [
        ["My examples"],
        [],
        [None, "Text", "Acts"],
        [None, 2, "count(n=2)", "a note"],
        [None, datetime.time(17, 30), "at(time=17:30)"],
    ]
    workbook(tmp_path / "a.xlsx", rows=rows, test=[["text", "acts"], ["one", "count"]], notes=[["To do"]], old=rows)
    corpus = corpus_of(tmp_path, {})
    assert {split: [turn.text for turn in turns] for split, turns in corpus.splits.items()} == {
        "train": ["2", "17:30"],
        "test": ["one"],
    }
    assert [warning.detail for warning in corpus.warnings] == ["notes", "old", "number_4"]
    done = cli("parse", "--input", tmp_path / "a.xlsx")
    assert [json.loads(line)["text"] for line in done.out.splitlines()] == ["2", "17:30", "one"]
    assert "'notes'" in done.err


def test_a_sheets_name_gives_its_split_and_a_stray_workbook_is_only_named(tmp_path):
    rows = [["text", "acts", "split"], ["a", "b"]]
    workbook(tmp_path / "a.xlsx", **{"Test data": rows, "Development": rows})
    workbook(tmp_path / "budget.xlsx", costs=[["item", "price"]])
    corpus = corpus_of(tmp_path, {"NOTES.md": "## intent:a\n- b", "b.csv": "text,acts\nc,b"})
    assert (corpus.sizes, corpus.notes[0]) == ({"train": 2, "test": 1}, "Not read as table: NOTES.md, budget.xlsx.")


def test_a_workbooks_faults_are_named(tmp_path):
    book = workbook(path := tmp_path / "a.xlsx", rows=[["text", "acts"], ["a", "b("]])
    with pytest.raises(DataError, match=r"a\.xlsx, sheet 'rows', row 2: cannot read"):
        corpus_of(tmp_path, {})
    book["rows"]["XFD100000"] = "stray"
    book.save(path)
    with pytest.raises(DataError, match="span 1,638,400,000 cells; the limit is"):
        corpus_of(tmp_path, {})
    with pytest.raises(DataError, match=r"a\.xlsx: cannot be read whole"):
        corpus_of(tmp_path, {"a.xlsx": path.read_bytes()[:-30]})
