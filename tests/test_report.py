"""The report, in a real browser."""

import csv
import json
import re
from pathlib import Path

import openpyxl
import pytest
from conftest import HOSTILE
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from armilu import Act, Frame, Meaning, Slot, dumps, loads
from armilu.data.dataset import open_dataset
from armilu.evaluation.predictions import SystemOutput
from armilu.evaluation.report import write_report
from armilu.evaluation.report.differences import marked_tree
from armilu.evaluation.report.mistakes import find_mistakes
from armilu.evaluation.systems import summarise
from armilu.notation import Turn, locate
from armilu.scoring.metric import exact_matches

NORTH = '(h / Hotel :Area (a / Area :op1 "north"))'
#: Each turn's text, reference and prediction.
ROWS = [
    ("I do not want the north", NORTH, '(t / Taxi :Area (a / Area :op1 "north"))'),
    ("Somewhere in the north, please", NORTH, "(h / Hotel)"),
    ("A room up north", NORTH, "(h / HOTEL)"),
    ("The far north", NORTH, '(h / Hotel :Area (a / Area :op1 "far"))'),
    ("A taxi", "(t / Taxi)", '(t / Taxi :Car "red")'),
    ("Bye", "(b / Bye)", "(b / Bye)"),
]


def labelled(text, graph, context=()):
    return Turn(text, locate(loads(graph), text), context)


@pytest.fixture
def show(page, tmp_path):
    """Opens the report of some rows, each a turn or a text with its graph, then a prediction and a confidence."""
    complaints = []
    page.on("pageerror", complaints.append)
    page.on("console", lambda message: complaints.append(message.text))

    def open_report(rows=ROWS, view="", title="A title", **more_scores):
        rows = [row if isinstance(row[0], Turn) else (labelled(*row[:2]), *row[2:]) for row in rows]
        turns, outputs = [row[0] for row in rows], [SystemOutput(*row[1:]) for row in rows]
        write_report(tmp_path / "report.html", title, turns, outputs, summarise(turns, outputs) | more_scores)
        page.goto((tmp_path / "report.html").as_uri() + view)

    yield open_report
    assert complaints == []


def assert_lists(page, *texts):
    expect(page.locator("article .columns > :first-child .text")).to_have_text(list(texts))


def test_each_kind_of_error_stands_apart_and_opens_its_turns(show, page):
    show()
    kinds = ["Missed 2 turns", "Swapped 1 turn", "Invented 1 turn", "Wrong value 1 turn"]
    expect(page.locator("#errors h3")).to_have_text(kinds)
    for within, link, rows in (
        ("#errors", "Hotel → Taxi", [0]),
        ("#errors", "2 turns", [1, 2]),
        ("#errors", "Car", [4]),
        ("#intents", "Taxi", [0, 4]),
        ("#slots", "Area", [1, 2, 3]),
        ("#partitions", "Negation", [0]),
        ("#partitions", "Negation", [0]),
    ):
        page.locator(within).get_by_role("link", name=link, exact=True).click()
        assert_lists(page, *(ROWS[n][0] for n in rows))
        expect(page.locator("article").first).to_be_in_viewport()
    page.get_by_label("Error", exact=True).select_option("missed (slot): Area")
    expect(page.locator("#chosen-error")).to_contain_text(re.compile(r"missed \(slot\): Area.*Add examples"))
    page.locator("#slots").get_by_role("link", name="none").click()
    assert_lists(page, *(ROWS[n][0] for n in (1, 2, 4)))
    expect(page.locator("#chosen-error")).to_be_hidden()


def test_the_json_counts_each_missed_and_invented_slot_and_the_report_pairs_them():
    turns = [labelled("a b c", '(h / Hotel :Area "a" :Area "b")'), labelled("c", '(h / Hotel :Area "c")')]
    outputs = [SystemOutput('(h / Hotel :Area "c")'), SystemOutput("(h / Hotel)")]
    rows = {tuple(row.values()) for row in summarise(turns, outputs)["slot_confusions"]}
    assert rows == {("Area", None, 3), (None, "Area", 1), (None, "none", 1)}
    assert [error.kind for error in find_mistakes(turns, outputs)[0].errors] == ["missed", "wrong value"]


def test_search_takes_words_in_any_order_and_no_filter_minds_case(show, page):
    show(view="#intent=hOTEL")
    assert_lists(page, *(row[0] for row in ROWS[:4]))
    assert page.get_by_label("Intent", exact=True).locator("option").count() == 3
    page.get_by_label("Search").fill("PLEASE  somewhere area")
    assert_lists(page, ROWS[1][0])
    show(view="#intent=constructor&search=a%0Ab&page=x")
    expect(page.locator("#list")).to_contain_text("No wrong turn")


def test_the_address_keeps_the_view(show, page):
    show()
    page.get_by_label("Error", exact=True).select_option("missed")
    page.get_by_label("Search").press_sequentially("room")
    page.reload()
    assert_lists(page, ROWS[2][0])
    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator("output")).to_have_text("5 turns")
    expect(page.locator("#turns h2")).to_be_focused()
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("room")
    page.go_back()
    assert_lists(page, ROWS[1][0], ROWS[2][0])
    expect(page.get_by_label("Error", exact=True)).to_have_value("missed")


def test_every_wrong_turn_can_be_reached(show, page):
    hello = loads("(h / Hello)")
    show([(Turn(f"Turn {n}.", hello), "(b / Bye)", n / 5001) for n in range(5001)], "#page=200")
    page.get_by_role("button", name="Next").click()
    assert_lists(page, "Turn 5000.")
    page.get_by_role("button", name="Previous").click()
    expect(page.locator("article")).to_have_count(25)
    expect(page.locator("#turns h2")).to_be_focused()
    page.locator("article").last.scroll_into_view_if_needed()
    page.get_by_label("Order").select_option("sure")
    expect(page.locator("article").first).to_contain_text("Turn 5000.")
    expect(page.locator("article").first).to_be_in_viewport(ratio=1)


def test_differences_inside_nested_graphs_are_marked(show, page):
    graph = '(g / Go :From (p / Place :Kind "{}") :To (p2 / Place :Kind "{}"))'
    show([("From home to work", graph.format("home", "work"), graph.format("work", "home"))])
    expect(page.locator("article .differs")).to_have_text(["home", "work", "work", "home"])
    expect(page.locator("#errors h3")).to_have_text(["Misplaced 1 turn"])


def test_a_wrong_nested_intent_is_one_error_and_is_named_in_the_advice(show, page):
    home, work = "(g / Go :To (h / Home))", "(g / Go :To (w / Work))"
    show([("Go there", home, work), ("Go there", work, work)], folds=2)
    expect(page.locator("#errors h3")).to_have_text(["Swapped 1 turn"])
    expect(page.locator("#suspects li")).to_contain_text("labelled Go + Home, looks like Go + Work")


def frames(values):
    slots = st.lists(st.builds(Slot, st.sampled_from("xy"), values), max_size=2).map(tuple)
    return st.builds(Frame, st.sampled_from("AB"), slots)


MEANINGS = st.lists(frames(st.recursive(st.sampled_from("12"), frames, max_leaves=3)), max_size=2).map(tuple)


@given(MEANINGS, MEANINGS)
def test_graphs_are_marked_exactly_if_the_metric_tells_them_apart(one, other):
    trees = marked_tree(one, other) + marked_tree(other, one)
    marked = any(node.differs for tree in trees for node in tree.walk())
    assert [not marked] == exact_matches([Meaning(one)], [Meaning(other)])


def test_a_malformed_graph_is_not_an_empty_one_and_hides_no_confidence(show, page):
    show([("Bye", "(b / Bye)", *output) for output in (("(a / and)", 0.9), ("(b / <i>Bye", None), (None, None))])
    expect(page.locator("pre")).to_have_text(["(b / <i>Bye", ""])
    assert ["malformed" in text for text in page.locator("article").all_text_contents()] == [False, True, True]
    expect(page.locator("#errors h3")).to_have_text(["Malformed 2 turns", "Missed 1 turn"])
    expect(page.locator("#calibration")).to_contain_text("Only 1 of 3 turns")
    assert page.locator("#calibration circle").count() == 1


def test_text_stays_text_and_nothing_is_fetched(show, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    turn = Turn(HOSTILE, Meaning.from_acts([Act(HOSTILE, HOSTILE, HOSTILE, None, 0, len(HOSTILE))]), (HOSTILE,) * 3)
    twin = Turn(HOSTILE, loads("(b / Bye)"), turn.context, HOSTILE)
    show([(turn, twin.meaning), (twin, twin.meaning)], title=HOSTILE, folds=2)
    for within in ("#errors li", "#needy", "#suspects li", "#intents"):
        page.locator(within).get_by_role("link", name=HOSTILE).first.click()
        expect(page.locator("mark")).to_have_text([HOSTILE])
    assert (len(fetched), page.locator("img").count(), page.title()) == (1, 0, HOSTILE)


def test_the_page_suits_a_phone_a_dark_screen_and_paper(show, page):
    page.set_viewport_size({"width": 390, "height": 700})
    show([*ROWS, ("w" * 300, f"(l / {'Long' * 30})", "(b / Bye)", 0.5)], "#page=1", folds=2)
    expect(page.locator("article").first).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    lines = "cell => { const r = new Range(); r.selectNodeContents(cell); return r.getClientRects().length }"
    assert set(page.locator(".figure, td + td, .tiles b").evaluate_all(f"cells => cells.map({lines})")) == {1}

    def brightness(**media):
        page.emulate_media(**media)
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    assert brightness(color_scheme="dark") < 50 < brightness(media="print")
    expect(page.get_by_role("button")).to_have_count(0)


AWKWARD = [
    labelled("=1+1,@SUM(A1);-2\t+3 north", NORTH, ("=2+2", "a | b\nc", "", " d ")),
    labelled("007", "(x / =A1)"),
    labelled("text", "(a / and)"),
    labelled("a\x07b\rc _x0041_ <&> \U0001f600 שלום north\nagain", NORTH),
    labelled(" \tup\r\nnorth ", NORTH),
    Turn("2 rooms, 2 nights", Meaning.from_acts([Act("Book", "Stay", "2", "two", 9, 10)])),
    labelled("yes, wifi", '(h / Hotel :Wifi "yes" :Day "Firday")'),
    labelled("Friday, there", '(g / Go :To (p / Place :Area (a / Area :op1 "there" :ref "north")))'),
    labelled("north twice", '(a / and :op1 (h / Hotel :Area (n / Area :op1 "north")) :op2 (h2 / Hotel :Wifi "no"))'),
    labelled("A room", "(h / Hotle)"),
    Turn(HOSTILE, Meaning.from_acts([Act(HOSTILE)])),
]


@pytest.mark.parametrize("button", ["Spreadsheet", "JSON Lines"])
def test_the_filtered_turns_download_as_the_same_examples(show, page, tmp_path, button):
    show([*((turn, "(o / Other)") for turn in AWKWARD), ROWS[0]], "#search=other")
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    started.value.save_as(path := tmp_path / started.value.suggested_filename)
    expect(page.locator("#downloaded")).to_contain_text(path.name)
    expect(page.get_by_role("button", name=button)).to_be_focused()
    dataset = open_dataset(path)
    read = sorted((t for split in dataset.sizes for t in dataset.turns(split)), key=lambda t: int(t.dialogue_id[1:]))
    expected = list(AWKWARD)
    if button == "Spreadsheet":
        expected[4] = labelled("up\nnorth", NORTH)
        rows = openpyxl.load_workbook(path).active.iter_rows()
        assert {(cell.data_type, cell.number_format) for row in rows for cell in row if cell.value} == {("s", "@")}
    else:
        cells = (cell for sign in ",;\t " for row in csv.reader(path.open(), delimiter=sign) for cell in row)
        assert not any(cell.strip(' "').startswith(tuple("=+-@")) for cell in cells)
    for turn, original in zip(read, expected, strict=True):
        assert (turn.text, turn.context, turn.labels()) == (original.text, original.context, original.labels())


def test_a_downloaded_file_trains(show, page, cli, bases, tmp_path):
    show()
    with page.expect_download() as started:
        page.get_by_role("button", name="Spreadsheet").click()
    started.value.save_as(path := tmp_path / started.value.suggested_filename)
    options = ["--recipe", "bio-mbert", "--base", bases / "bert", "--max-steps", 1]
    assert cli("train", "--data", path, "--out", tmp_path / "model", *options).status == 0


def test_cross_validation_names_needy_intents_and_suspect_labels(show, page):
    hello, bye, rare = "(h / Hello)", "(b / Bye)", "(r / Rare)"
    rows = [(f"{graph} {n}", graph, graph, 0.8) for graph in (hello, bye) for n in range(10)]
    rows += [("See you", hello, bye, 0.9), ("Hm", hello, bye, 0.4), ("Seldom said", rare, bye, 0.99)]
    show(rows, folds=5)
    expect(page.locator("#needy li")).to_have_text([re.compile(r"Rare\s+found in 0 of 1")])
    expect(page.locator("#suspects li")).to_have_text([re.compile(r"See you\s+labelled Hello, looks like Bye")])
    page.locator("#suspects li a").click()
    assert_lists(page, "See you")
    show(rows)
    assert page.locator("#advice").count() == 0


def test_a_report_without_errors_says_so(show, page):
    show(ROWS[-1:], folds=2)
    expect(page.locator("header")).to_contain_text("No turn of 1 is wrong")


def test_the_command_names_its_report_and_replaces_only_a_report(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("test.csv").write_text("text,acts\nBye,Bye\n")
    Path("guesses.jsonl").write_text(guesses := json.dumps({"penman": dumps(Meaning())}))
    Path("report.html").write_text('<!doctype html>\n<html lang="en" data-generator="armilu">As release 0.1 began it')
    command = "evaluate", "--predictions", "guesses.jsonl", "--data", "test.csv", "--json", "--report"
    for _ in range(2):
        done = cli(*command, "report.html")
        assert json.loads(done.out)["turns"] == 1 and str(Path("report.html").resolve()) in done.err
    assert "What goes wrong" in Path("report.html").read_text()
    assert "not one of ARMILU's reports" in cli(*command, "guesses.jsonl").refusal
    assert Path("guesses.jsonl").read_text() == guesses


@pytest.mark.slow
def test_folds_are_trained_on_the_device_that_is_asked_for(cli, examples, monkeypatch):
    from armilu.errors import ModelError
    from armilu.training import folds, processes

    def name_the_device(*_):
        with processes.accelerator_session("fp32", (), Path()) as accelerator:
            raise ModelError(f"trains on {accelerator.device}")

    monkeypatch.setattr(folds, "train_model", name_the_device)
    assert "trains on meta" in cli("evaluate", "--data", examples, "--folds", 2, "--device", "meta").refusal
