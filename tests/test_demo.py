"""The demo, in a real browser."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from conftest import HOSTILE, ROOT
from playwright.sync_api import expect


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
