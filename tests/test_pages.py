"""The report and the demo, in a real browser."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from conftest import ROOT
from playwright.sync_api import expect, sync_playwright

from armilu import Act, Meaning, dumps

HOSTILE = '<img src=x onerror="document.title=1"></script>{{7*7}}\'"&amp;'


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        sandbox = hasattr(os, "geteuid") and os.geteuid() != 0
        yield playwright.chromium.launch(executable_path=chromium, chromium_sandbox=sandbox)


@pytest.fixture
def page(browser):
    """A page that may load nothing from beyond this machine."""
    with browser.new_page() as opened:
        opened.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        expect.set_options(timeout=30_000)
        yield opened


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


@contextmanager
def serving(*command, **options):
    with subprocess.Popen([sys.executable, "-u", *command], stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        finally:
            server.kill()


def parse_in(page, address, dialogue):
    page.goto(address)
    page.get_by_label("Dialogue").fill(dialogue)
    page.get_by_role("button", name="Parse").click()


def test_the_demo_shows_spans_graph_and_confidence(page):
    with serving("-m", "armilu", "demo") as address:
        parse_in(page, address, f"I need a restaurant.\nWhat kind of food?\nItalian food, please. {HOSTILE}")
        expect(page.locator("#graph svg")).to_contain_text("Restaurant-Inform")
        expect(page.locator("#values")).to_contain_text(re.compile(r"Italian\s*Food.*<img src=x", re.S))
        expect(page.get_by_label("Confidence")).to_have_value(re.compile(r"\d+%"))
        assert (page.title(), page.locator("img[src=x]").count()) == ("ARMILU", 0)
        parse_in(page, address, "x" * 20_001)
        expect(page.get_by_text("the limit is 20,000")).to_be_visible()


@pytest.mark.slow
def test_the_space_of_a_model_that_is_not_exported_gets_torch(cli, hub):
    assert cli("push", ROOT / "tests/stored/0.1.0/tagger", "me/tagger").status == 0
    assert cli("demo", "--model", "me/tagger", "--push-to-hub", "me/demo").status == 0
    requirements = hub.repos["space", "me/demo"].files["requirements.txt"].decode()
    assert "\ntorch>=" in requirements and "armilu" not in requirements


def test_the_space_runs_from_its_own_files(cli, hub, page, tmp_path):
    assert cli("demo", "--push-to-hub", "me/demo").status == 0
    space = hub.repos["space", "me/demo"]
    assert space.private
    for name, content in space.files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert b"sdk: gradio" in space.files["README.md"] and b"onnxruntime" in space.files["requirements.txt"]
    assert not re.search(rb"armilu|torch", space.files["requirements.txt"])
    with serving("app.py", cwd=tmp_path) as address:
        parse_in(page, address, "I need a cheap hotel")
        expect(page.get_by_label("Graph")).to_have_value(re.compile("Hotel-Inform"))
