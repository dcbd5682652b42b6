"""The demo, in a real browser."""

import json
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from unittest.mock import Mock

import httpx
import pytest
from conftest import HOSTILE, ROOT
from playwright.sync_api import expect

import armilu
from armilu.data.dataset import open_dataset
from armilu.files import STARTER
from armilu.notation.frame import ParsedAct
from armilu.values.schema import Schema

HOTEL = "I need a cheap hotel in the north"
PHONE = {"width": 390, "height": 800}


@contextmanager
def serving(*command, **options):
    with subprocess.Popen([sys.executable, "-u", *command], stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        finally:
            server.kill()


@contextmanager
def serving_here(parser, model, microphone):
    from armilu.demo.app import build_app
    from armilu.demo.launch import free_port, launch

    app, port = build_app(parser, model, microphone), free_port(0)
    launch(app, server_name="127.0.0.1", server_port=port, quiet=True, prevent_thread_lock=True)
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        app.get_blocks().close(verbose=False)


@pytest.fixture(scope="module")
def starter():
    return armilu.load()


@pytest.fixture(scope="module")
def address(browser, starter):
    with serving_here(starter, None, microphone=True) as served:
        yield served


@pytest.fixture
def demo(page, address):
    """The starter's page. It must ask no other host for anything, and its scripts must not fail."""
    fetched, faults = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.goto(address)
    yield page
    assert ([url for url in fetched if not url.startswith(address)], faults) == ([], [])


@pytest.fixture(scope="module")
def other_address(browser, tmp_path_factory):
    """Serves the starter's weights as a user's model: uncalibrated, with markup in its labels, and with no examples."""
    folder = shutil.copytree(STARTER, tmp_path_factory.mktemp("private") / "inn")
    text = (folder / "armilu.json").read_text().replace('"Area"', json.dumps(HOSTILE))
    schema = {"intents": {"Hotel-Inform": "Find a hotel"}, "slots": {"Price": {"values": ["cheap", HOSTILE]}}}
    (folder / "armilu.json").write_text(json.dumps(json.loads(text) | {"schema": schema, "calibration": [1, 0]}))
    with serving_here(armilu.load(folder), str(folder), microphone=False) as served:
        yield served


def say(page, text, after=""):
    turns = page.locator("#turns li").count()
    page.get_by_label("The assistant's turn").fill(after)
    page.get_by_label("Your turn").fill(text)
    page.get_by_role("button", name="Parse").click()
    expect(page.locator("#turns li")).to_have_count(turns + 1)


def shown(page):
    return json.loads(page.locator("#json").text_content())


def test_the_page_names_the_model_and_lists_its_labels(demo, starter):
    config = starter.config
    expect(demo.locator("#model")).to_contain_text(re.compile(rf"starter\s+{len(config.ontology.slots)} intents"))
    assert set(demo.locator("#labels .intent").all_text_contents()) == set(config.ontology.slots)
    assert "Day date" in demo.locator("#labels div", has_text="Train-Inform").locator("dd").all_text_contents()
    assert demo.locator("#examples button").all_text_contents() == config.schema.examples != []


def test_an_example_replaces_the_former_result(demo):
    say(demo, "Thank you!")
    held = []
    demo.route("**/parse", lambda route: held.append(route))
    example = demo.locator("#examples button").first
    with demo.expect_request("**/parse"):
        example.click()
    expect(demo.locator("#result")).to_be_empty()
    held[0].continue_()
    expect(demo.locator("#turns li")).to_have_count(1)
    assert (shown(demo)["text"], shown(demo)["context"]) == (example.text_content(), [])


def test_earlier_turns_become_the_context(demo, tmp_path):
    say(demo, "I need a restaurant.")
    say(demo, "Italian, please.", after="What kind of food?")
    expect(demo.locator("#penman")).to_contain_text("Restaurant-Inform")
    say(demo, "Thank you!")
    assert shown(demo)["context"] == ["I need a restaurant.", "What kind of food?", "Italian, please.", ""]
    assert demo.locator(".assistant").all_text_contents() == ["What kind of food?"]
    demo.get_by_role("button", name="Italian").click()
    assert shown(demo)["text"] == "Italian, please."

    with demo.expect_download() as download:
        demo.get_by_role("button", name="Download").click()
    download.value.save_as(file := tmp_path / "train.jsonl")
    turn = open_dataset(file).turns("train")[1]
    assert (turn.text, armilu.dumps(turn.meaning)) == ("Italian, please.", shown(demo)["penman"])

    demo.get_by_role("button", name="Start over").click()
    say(demo, "Thank you!")
    assert shown(demo)["context"] == []


def test_values_are_marked_with_what_they_resolve_to_on_the_visitors_day(demo):
    demo.clock.set_fixed_time(datetime(2031, 3, 4, 12))
    say(demo, "I need a train on Friday for two people")
    assert demo.locator("mark").all_text_contents() == ["FridayDay → 2031-03-07", "twoPeople → 2"]
    expect(demo.get_by_role("row", name="Friday")).to_contain_text(re.compile(r"2031-03-07\s*>?\d+%"))
    expect(demo.locator("#confidence")).to_contain_text(re.compile(r"\d+% likely"))


@pytest.mark.parametrize(
    ("words", "type", "written"),
    [
        ("4", "number", []),
        ("half past six", "time", ["06:30", "18:30"]),
        ("£5", "money", ["5 GBP"]),
        ("after 6pm", "interval", ["from 18:00"]),
        ("next month", "date", ["from 2027-04-01 to 2027-04-30"]),
    ],
)
def test_each_type_of_value_is_written_for_people(words, type, written):
    from armilu.demo.views import readings

    resolved = armilu.resolve(words, type, now="2027-03-01")
    assert readings(ParsedAct("Intent", "slot", words, words, 0, len(words), 1, resolved)) == written


def test_an_error_stays_until_the_next_try_and_keeps_the_turn(demo):
    demo.clock.install()
    alert, field = demo.get_by_role("alert"), demo.get_by_label("Your turn")
    for text, message in (("  ", "Type a turn first"), ("x" * 20_001, "the limit is 20,000")):
        field.fill(text)
        field.press("Enter")
        expect(alert).to_contain_text(message)
    demo.clock.run_for("10:00")
    assert alert.is_visible() and len(field.input_value()) == 20_001
    demo.route("**/parse", lambda route: route.abort(), times=1)
    field.fill(HOTEL)
    field.press("Enter")
    expect(alert).to_contain_text("does not answer")
    say(demo, HOTEL)
    expect(alert).to_be_empty()


def test_the_keyboard_alone_parses_and_copies(demo, starter):
    def press(name, key="Tab"):
        for _ in range(20):
            demo.keyboard.press(key)
            if demo.get_by_role("button", name=name).and_(demo.locator(":focus-visible")).count():
                return demo.keyboard.press("Enter")
        pytest.fail(f"{key} does not reach {name}")

    demo.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(demo.get_by_label("Your turn")).to_be_focused()
    demo.keyboard.type(HOTEL + "\n")
    expect(demo.locator("#turns li")).to_have_count(1)
    copies = []
    for name in ("Copy Graph", "Copy JSON"):
        press(name)
        expect(demo.get_by_role("button", name=name)).to_have_text("Copied")
        copies.append(demo.evaluate("navigator.clipboard.readText()"))
    parse = starter.parse(HOTEL)
    assert (armilu.loads(copies[0]), json.loads(copies[1])["penman"]) == (parse.meaning, parse.penman)
    press(example := demo.locator("#examples button").last.text_content(), "Shift+Tab")
    expect(demo.locator("#json")).to_contain_text(example)


def test_the_drawing_fits_a_phone_and_follows_the_dark_theme(demo):
    def brightness(part, property):
        colour = part.evaluate("(part, property) => getComputedStyle(part)[property]", property)
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    demo.set_viewport_size(PHONE)
    say(demo, f"{HOTEL} {'w' * 80}")
    say(demo, HOTEL)
    drawing = demo.locator("#graph svg:visible")
    box = drawing.bounding_box()
    assert int(drawing.get_attribute("width")) <= box["width"] <= PHONE["width"] - box["x"]
    assert demo.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    expect(drawing.locator(".paper")).to_have_css("fill", "none")
    for theme, is_dark in (("light", False), ("dark", True)):
        demo.emulate_media(color_scheme=theme)
        assert (brightness(demo.locator("#graph"), "backgroundColor") < 128) == is_dark
        assert (brightness(drawing.locator(".intent").first, "fill") < 128) == is_dark
        assert (brightness(drawing.locator("text").first, "fill") > 128) == is_dark


def test_right_to_left_text_runs_from_the_right(demo):
    text = "שלום, I need a cheap hotel בבקשה!"
    demo.get_by_label("Your turn").fill(text)
    expect(demo.get_by_label("Your turn")).to_have_css("direction", "rtl")
    say(demo, text, after="مرحبا، كيف أساعدك؟")
    for part in (".text", ".assistant"):
        expect(demo.locator(part)).to_have_css("direction", "rtl")
    expect(demo.locator("#penman")).to_have_css("direction", "ltr")

    demo.set_content(armilu.Meaning.from_acts([armilu.Act("Find", "Name", "שלום 7!")])._repr_svg_())
    value, box = demo.locator("text").last, demo.locator("rect.constant").bounding_box()
    first, last = value.evaluate("text => [0, 6].map(n => text.getExtentOfChar(n).x)")
    assert last < first and box["x"] < value.bounding_box()["x"] < box["x"] + box["width"] / 2


def test_a_users_model_gets_its_own_examples_and_no_probabilities(page, other_address):
    page.goto(other_address)
    expect(page.locator("#model b")).to_have_text("inn")
    assert "private" not in page.content() and not page.get_by_role("button", name="Speak").count()
    page.get_by_role("button", name="Find a hotel cheap").click()
    expect(page.locator("#confidence")).to_contain_text("not calibrated")
    assert not re.search("%|Confidence", page.locator("table").text_content())


def test_turns_and_labels_stay_text(page, other_address):
    page.goto(other_address)
    say(page, HOTEL)
    say(page, HOSTILE, after=HOSTILE)
    page.locator(".user").first.click()
    for part in ("#labels", "table", "#turns li:first-child", ".assistant"):
        expect(page.locator(part)).to_contain_text(HOSTILE)
    expect(page.locator("#graph")).to_contain_text("<img src=x")
    assert (page.title(), page.locator("main img").count()) == ("inn · ARMILU", 0)


def test_the_microphone_records_a_turn(browser, address, starter, monkeypatch):
    """Chromium records from its own test device, and a stand-in takes the place of the recogniser."""

    def speak():
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")
        page.wait_for_timeout(400)
        button.click()

    heard = Mock(side_effect=[starter.parse(""), armilu.DataError("too long"), starter.parse(HOTEL)])
    monkeypatch.setattr(starter, "parse_audio", heard)
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    with browser.browser_type.launch(executable_path=chromium, args=["--use-fake-device-for-media-stream"]) as listener:
        page = listener.new_page(permissions=[])
        page.goto(address)
        button, alert = page.get_by_role("button", name="Speak"), page.get_by_role("alert")
        button.click()
        expect(alert).to_contain_text("The microphone cannot be used")
        page.context.grant_permissions(["microphone"])
        for message in ("No words were heard", "Too long"):
            speak()
            expect(alert).to_contain_text(message)
        page.get_by_label("The assistant's turn").fill("How can I help?")
        speak()
        expect(page.locator("#turns li")).to_have_count(1)
        assert shown(page)["text"] == HOTEL
    audio, context = heard.call_args.args
    assert context == ["How can I help?"]
    assert 0.1 < len(audio["array"]) / audio["sampling_rate"] < 10 and abs(audio["array"]).max() < 2


def test_a_visitor_cannot_name_a_file(address):
    own = STARTER / "armilu.json"
    for path in (f"/gradio_api/file={own}", "/page/%2e%2e/app.py", f"/page/{own}"):
        assert httpx.get(address + path).status_code == 404
    assert httpx.post(f"{address}/gradio_api/upload", files={"files": b"x"}).status_code == 404
    turn = {"context": [], "now": "2027-03-01", "sampling_rate": 16000}
    for samples in ({"path": str(own)}, "AAAA"):
        assert httpx.post(f"{address}/listen", json=turn | {"samples": samples}).is_client_error


def test_the_command_serves_at_the_address_that_it_prints(cli, monkeypatch):
    pages = {}

    def visit_and_stop(blocks):
        pages[blocks.local_url.rstrip("/")] = httpx.get(blocks.local_url).text
        blocks.close(verbose=False)

    monkeypatch.setattr("gradio.Blocks.block_thread", visit_and_stop)
    done = cli("demo", "--port", 0)
    assert done.status == 0 and done.out.startswith("http://127.0.0.1:")
    assert "<title>starter" in pages[done.out.strip()]


def test_a_model_with_few_intents_gets_examples_with_other_values(starter):
    from armilu.demo.examples import example_turns

    slots = {"Food": {"values": ["thai", "greek"]}, "Area": {"values": ["north"]}, "Price": {"values": ["low", "high"]}}
    ontology = replace(starter.config.ontology, top=["Restaurant-Inform"])
    made = example_turns(replace(starter.config, ontology=ontology, schema=Schema.from_dict({"slots": slots})))
    assert made[:2] == ["restaurant inform thai north", "restaurant inform greek high"]


def test_the_default_port_is_the_first_usual_one_that_is_free_or_else_any(monkeypatch):
    from armilu.demo import launch

    with socket.create_server(("127.0.0.1", 0)) as busy:
        taken, free = busy.getsockname()[1], launch.free_port(0)
        monkeypatch.setattr(launch, "_USUAL_PORTS", [taken, free])
        assert launch.free_port(None) == free
        monkeypatch.setattr(launch, "_USUAL_PORTS", [taken])
        assert launch.free_port(None) not in (0, taken)


def test_the_command_starts_without_a_warning(tmp_path):
    with (tmp_path / "errors").open("w") as errors, serving("-m", "armilu", "demo", "--port", "0", stderr=errors):
        assert (tmp_path / "errors").read_text() == ""


def test_a_bad_or_busy_port_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "choose another --port" in cli("demo", "--port", busy.getsockname()[1]).refusal
    for port in (-1, 65536, "http"):
        assert "--port" in cli("demo", "--port", port).refusal


def test_a_schema_keeps_its_examples():
    schema = Schema.merged([Schema.from_dict({"examples": ["Hi", "Bye"]}), Schema.from_dict({"examples": "Hi"})])
    assert schema.to_dict() == {"examples": ["Hi", "Bye"]}
    with pytest.raises(armilu.DataError, match="examples: expected text"):
        Schema.from_dict({"examples": [{"text": "Hi"}]})


@pytest.mark.slow
def test_the_space_of_a_model_that_is_not_exported_gets_torch(cli, hub, monkeypatch):
    monkeypatch.setattr("armilu.demo.space.is_installed", lambda extra: extra == "speech")
    assert cli("push", ROOT / "tests/stored/0.1.0/tagger", "me/tagger").status == 0
    assert cli("demo", "--model", "me/tagger", "--push-to-hub", "me/demo").status == 0
    requirements = hub.repos["space", "me/demo"].files["requirements.txt"].decode()
    assert "\ntorch>=" in requirements and "armilu" not in requirements
    assert "faster-whisper" in requirements and b"microphone=True" in hub.repos["space", "me/demo"].files["app.py"]


def test_the_space_runs_from_its_own_files(cli, hub, page, tmp_path, monkeypatch):
    monkeypatch.setattr("armilu.demo.space.is_installed", lambda extra: False)
    assert cli("demo", "--push-to-hub", "me/demo").status == 0
    space = hub.repos["space", "me/demo"]
    assert space.private
    for name, content in space.files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert b"sdk: gradio" in space.files["README.md"] and b"onnxruntime" in space.files["requirements.txt"]
    assert not re.search(rb"armilu|torch", space.files["requirements.txt"])
    with serving("app.py", cwd=tmp_path) as address:
        statuses = set()
        page.on("response", lambda response: statuses.add(response.status))
        page.goto(address)
        say(page, HOTEL)
        expect(page.locator("#penman")).to_contain_text("Hotel-Inform")
        assert statuses == {200}
