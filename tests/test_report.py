"""The report, in a real browser."""

import json

import pytest
from conftest import HOSTILE

from armilu import Act, Meaning, dumps


@pytest.fixture
def evaluate(cli, tmp_path):
    rows = [
        ("I do not want the north", Act("Hotel", "Area", "north"), Act("Taxi", "To", "north")),
        (HOSTILE, Act(HOSTILE, HOSTILE, HOSTILE), Act("Bye")),
        ("Bye", Act("Bye"), Act("Bye")),
    ]
    source = [{"text": t, "context": [HOSTILE] * 3, "dialogue_id": HOSTILE, "acts": [a._asdict()]} for t, a, _ in rows]
    guesses = [{"penman": dumps(Meaning.from_acts([act])), "confidence": 0.9} for _, _, act in rows]
    for name, lines in (("test.jsonl", source), ("guesses.jsonl", guesses)):
        (tmp_path / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert cli("build", "--source", tmp_path / "test.jsonl", "--out", tmp_path / "data", "--name", HOSTILE).status == 0
    given = ["--predictions", tmp_path / "guesses.jsonl", "--data", tmp_path / "data"]
    return lambda report: cli("evaluate", *given, "--report", report)


def test_the_report_shows_filters_and_keeps_text_as_text(evaluate, page, tmp_path):
    assert evaluate(tmp_path / "report.html").status == 0
    fetched, complaints = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((tmp_path / "report.html").as_uri())
    assert (len(fetched), complaints, page.locator("img").count()) == (1, [], 0)
    assert HOSTILE in page.title()
    assert page.locator("#partitions rect").count() and page.locator("#calibration circle").count() == 1
    turns = page.locator("article:visible")
    assert turns.locator("mark").all_text_contents() == ["north", HOSTILE]
    reference, prediction = (picture.bounding_box() for picture in turns.first.locator("svg").all())
    assert reference["y"] == prediction["y"] and reference["x"] + reference["width"] < prediction["x"]
    for field, choice, text in (("Partition", "negation", "the north"), ("Intent", HOSTILE, "onerror")):
        page.get_by_label(field, exact=True).select_option(choice)
        assert turns.count() == 1 and text in turns.locator(".turn").first.text_content()
        page.get_by_label(field, exact=True).select_option("")
    page.get_by_label("Search").fill("TAXI")
    assert (turns.count(), page.locator("output").text_content()) == (1, "1 turns")


def test_the_report_tells_a_malformed_graph_from_an_empty_one(evaluate, page, tmp_path):
    graphs = ["(a / and)", "(b / <i>Bye", None]
    (tmp_path / "guesses.jsonl").write_text("".join(json.dumps({"penman": graph}) + "\n" for graph in graphs))
    assert evaluate(tmp_path / "report.html").status == 0
    page.goto((tmp_path / "report.html").as_uri())
    assert ["malformed" in text for text in page.locator("article").all_text_contents()] == [False, True, True]
    assert page.locator("pre").all_text_contents() == [graphs[1], ""]


def test_a_report_replaces_only_a_report(evaluate, tmp_path):
    assert [evaluate(tmp_path / "report.html").status for _ in range(2)] == [0, 0]
    before = (tmp_path / "guesses.jsonl").read_text()
    assert "not one of ARMILU's reports" in evaluate(tmp_path / "guesses.jsonl").refusal
    assert (tmp_path / "guesses.jsonl").read_text() == before
