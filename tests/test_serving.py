"""`armilu serve`: its routes, its guards and its batches, through real clients."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import httpx
import pytest
import uvicorn
from huggingface_hub import InferenceClient
from prometheus_client.parser import text_string_to_metric_families

import armilu
from armilu.data.dataset import open_dataset
from armilu.models.ontology import intent_combinations
from armilu.serving.app import build_app
from armilu.serving.rasa import RasaWriter, payload_answer
from armilu.values.schema import Schema

TABLE = {"text": "A table for two on friday at 18:30", "now": "2027-03-01T09:00", "locale": "en-GB"}
ANSWER = {
    "text": "Italian, please.",
    "context": ["I need a restaurant.", "What kind of food?"],
    "id": 7,
    "acts": "mine",
}
TOKEN = "s3cret-t\u00f6ken"


@contextmanager
def serving(parser=None, **options):
    """Gives a client of a real server, which runs in a thread."""
    app = build_app(parser or armilu.load(), "starter", **options)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def client():
    with serving() as client:
        yield client


class Held:
    """A parser whose batches wait until they are let go, and which fails on the word "boom"."""

    def __init__(self):
        self.parser, self.batches, self.go = armilu.load(), [], threading.Event()
        self.config = self.parser.config

    def parse(self, texts, *rest, **options):
        self.batches.append(texts)
        assert self.go.wait(60)
        if any("boom" in text for text in texts):
            raise RuntimeError(f"cannot parse {texts}")
        return self.parser.parse(texts, *rest, **options)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def metric(client, name, **labels):
    samples = (s for family in text_string_to_metric_families(client.get("/metrics").text) for s in family.samples)
    return sum(sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items())


def test_rows_come_back_as_the_command_prints_them(client, cli, tmp_path):
    (path := tmp_path / "rows.jsonl").write_text(f"{json.dumps(TABLE)}\n{json.dumps(ANSWER)}\n")
    printed = list(map(json.loads, cli("parse", "--input", path).out.splitlines()))
    assert [client.post("/parse", json=row).json() for row in (TABLE, ANSWER)] == printed
    mixed = client.post("/parse", json=[TABLE, {"text": 3}, "hi", ANSWER, TABLE | {"now": "soon"}]).json()
    assert [mixed[0], mixed[3]] == printed and client.post("/parse", json=[]).json() == []
    assert [mixed[n]["error"][:18] for n in (1, 2, 4)] == [
        "row 2: text must b",
        "row 3: expected an",
        "row 5: now must be",
    ]


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("/parse", b"", 400, "not JSON"),
        ("/parse", b'{"text": "caf\xe9"}', 400, "UTF-8"),
        ("/parse", b"[" * 300 + b"]" * 300, 400, "nested too deeply"),
        ("/parse", b"[" * 200_000, 400, "nested too deeply"),
        ("/parse", b'{"txt": "hi"}', 422, "there is no `text`"),
        ("/parse", b'{"text": "hi", "x": 1e999}', 422, "infinite number"),
        ("/parse", b'"hi"', 422, "expected an object"),
        ("/parse", b'{"text": "hi", "context": 3}', 422, "must be a list"),
        ("/parse", json.dumps({"text": "a" * 20_001}).encode(), 422, "the limit is 20,000"),
        ("/parse", json.dumps([{}] * 1001).encode(), 413, "the limit is 1,000"),
        ("/parse", b" " * 4_000_001, 413, "the limit is 4,000,000 bytes"),
        ("/model/parse", b"[]", 422, "expected an object"),
        ("/", b'{"text": "hi"}', 422, '{"inputs"'),
        ("/", b'{"inputs": 3}', 422, "text must be a string"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_gets_one_line(client, route, body, status, cause):
    answer = client.post(route, content=body)
    assert answer.status_code == status and cause in answer.json()["error"] and "\n" not in answer.json()["error"]


def test_two_threads_give_a_lone_turn_the_same_parse(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    parser = armilu.load()
    before = parser.parse(**TABLE)
    parser.model.favour_latency()
    assert parser.parse(**TABLE) == before


def test_a_body_of_no_declared_length_has_the_same_limit(client):
    assert client.post("/parse", content=iter([b" " * 1_000_000] * 5)).status_code == 413


@pytest.mark.parametrize(
    "body", [b'\xef\xbb\xbf{"text": "Thanks"}', b'{"text": "Thanks \\ud83d"}', b'{"Text": "Thanks"}']
)
def test_a_byte_order_mark_half_a_character_and_a_capital_do_no_harm(client, body):
    assert client.post("/parse", content=body).json()["penman"] == "(g / general-thank)"


def test_the_server_describes_itself(client):
    assert client.get("/health").json()["model"] == client.get("/status").json()["model_file"] == "starter"
    assert client.get("/version").json()["version"].startswith("3.6")
    paths = client.get("/openapi.json").json()["paths"]
    assert paths.keys() == {"/", "/parse", "/model/parse", "/health", "/version", "/status", "/metrics"}
    described = paths["/parse"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]["anyOf"][0]
    assert described["properties"]["acts"]["items"]["required"] == list(armilu.ParsedAct._fields)


def test_hugging_faces_client_gets_the_parse(client):
    inference = InferenceClient(f"{client.base_url}/")
    assert inference.text_classification("Thank you!")["penman"] == "(g / general-thank)"
    body = {"inputs": [TABLE["text"], ANSWER, None], "parameters": {"now": TABLE["now"], "top_k": 1}}
    table, answer, bad = client.post("/", json=body).json()
    assert table["acts"] == client.post("/parse", json=TABLE).json()["acts"]
    assert answer["acts"][0]["value"] == "Italian" and "row 3" in bad["error"]


def test_rasas_route_gives_an_intent_a_ranking_and_entities(client):
    answer = client.post("/model/parse", json=TABLE | {"token": None, "message_id": "x"}).json()
    ranking = answer["intent_ranking"]
    assert (answer["text"], answer["intent"], ranking[0]["name"]) == (TABLE["text"], ranking[0], "Restaurant-Inform")
    assert len(ranking) == 10 and ranking == sorted(ranking, key=lambda intent: -intent["confidence"])
    people = answer["entities"][0]
    assert (people["entity"], people["value"], TABLE["text"][people["start"] : people["end"]]) == ("People", "2", "two")
    assert people["additional_info"] == {"type": "number", "value": 2}
    declined = client.post("/model/parse", json={"text": "What is the boiling point of mercury?"}).json()
    assert declined["intent"]["name"] == "nlu_fallback" and len(declined["intent_ranking"]) == 10
    assert client.post("/model/parse", json={"text": "/affirm"}).json()["intent"] == {"name": "affirm", "confidence": 1}


def test_intents_are_joined_only_as_the_training_data_joins_them(tmp_path):
    (source := tmp_path / "nlu.yml").write_text(
        "nlu:\n- intent: greet+fly\n  examples: |\n    - hi, fly me to [Rome](city)\n"
        "- intent: fly\n  examples: |\n    - fly to [Oslo](city)\n"
    )
    dataset = open_dataset(source)
    combinations = intent_combinations(turn for split in dataset.sizes for turn in dataset.turns(split))
    config = replace(armilu.load().config, schema=dataset.schema, combinations=combinations)

    def answer(config, *intents):
        acts = [armilu.ParsedAct(i, "city.to", "Rome", "rome", 0, 4, 0.9 - n / 10) for n, i in enumerate(intents)]
        return RasaWriter(config)(armilu.Parse("Rome", [], "", 0.5, acts, armilu.Meaning()))

    def names(*arguments):
        return [intent["name"] for intent in answer(*arguments)["intent_ranking"]]

    assert names(config, "fly", "greet") == ["greet+fly", "fly", "greet"]
    assert names(replace(config, schema=Schema()), "greet", "fly")[0] == "fly+greet"
    thanks, hotel = (
        armilu.ParsedAct(*act, *[None] * 5, p) for act, p in ((["general-thank"], 1), (["Hotel-Inform"], 0.8))
    )
    request = RasaWriter(config)(armilu.Parse("", [], "", 0.5, [thanks, hotel], armilu.Meaning()))
    assert request["intent"] == {"name": "Hotel-Inform", "confidence": 0.8}
    assert names(config, "fly", "cancel") == ["fly", "cancel"]
    (entity,) = answer(config, "fly", "greet")["entities"]
    assert (entity["entity"], entity["role"], entity["value"]) == ("city", "to", "rome")
    faq = answer(config, "faq/hours")
    assert (faq["intent"]["name"], faq["response_selector"]["faq"]["response"]["utter_action"]) == (
        "faq",
        "utter_faq/hours",
    )


def test_a_payload_gives_its_own_intent_confidence_and_entities():
    answer = payload_answer(' /inform@0.8{"city": ["Oslo", "Rome"], "people": 2}')
    assert answer["intent"] == {"name": "inform", "confidence": 0.8}
    assert [(e["entity"], e["value"]) for e in answer["entities"]] == [
        ("city", "Oslo"),
        ("city", "Rome"),
        ("people", 2),
    ]
    for amiss in ("/inform{city}", "/inform{}", '/inform{"a": 1', "/inform@", '/inform{"a": NaN} thanks'):
        assert (payload_answer(amiss)["intent"]["name"], payload_answer(amiss)["entities"]) == ("inform", [])
    assert [payload_answer(text) for text in ("either/or", "/usr/bin", "/help me")] == [None] * 3


def test_a_token_guards_all_but_the_probe():
    with serving(token=TOKEN) as client:
        bearer, row = {"Authorization": f"Bearer {TOKEN}".encode()}, {"text": "hi"}
        for route in ("/parse", "/model/parse", "/"):
            for wrong in ({}, {"params": {"token": "s3cret"}}, {"headers": {"Authorization": "Bearer x"}}):
                assert client.post(route, json=row | {"token": 1}, **wrong).status_code == 401
        assert {client.get(route).status_code for route in ("/status", "/version", "/metrics", "/openapi.json")} == {
            401
        }
        assert client.get("/health").status_code == client.get("/metrics", headers=bearer).status_code == 200
        assert client.post("/parse", json=row, params={"token": TOKEN}).status_code == 200
        answer = client.post("/model/parse", json=row | {"token": TOKEN})
        assert answer.status_code == 200 and "s3cret" not in answer.text


def test_only_the_origins_that_were_asked_for_get_cors(client):
    def allowed(client, origin):
        asked = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return client.options("/parse", headers=asked).headers.get("access-control-allow-origin")

    assert allowed(client, "https://example.com") is None
    with serving(origins=["https://example.com"]) as opened:
        assert [allowed(opened, f"https://example.{end}") for end in ("com", "org")] == ["https://example.com", None]


def test_requests_share_a_batch_in_which_only_the_one_at_fault_fails(caplog):
    texts = [f"A hotel for {n} people" for n in range(2, 12)] + ["boom, said Zebedee"]
    with serving(held := Held()) as client, ThreadPoolExecutor(len(texts) + 2) as pool:
        for n in (1, 2):  # Each thread of the server takes a lone request at once, and is then held.
            pool.submit(client.post, "/parse", json={"text": "first"})
            wait_until(lambda n=n: len(held.batches) == n)
        answers = pool.map(lambda text: client.post("/parse", json={"text": text}), texts)
        wait_until(lambda: metric(client, "armilu_waiting_turns") == len(texts) + 2)
        held.go.set()
        *good, bad = answers
        assert sorted(held.batches[2]) == sorted(texts)
        assert [answer.json()["acts"] for answer in good] == [
            held.parser.parse(t).to_dict()["acts"] for t in texts[:-1]
        ]
        assert bad.status_code == 500 and metric(client, "armilu_requests_total", route="/parse", status="200") == 12
    assert "RuntimeError" in caplog.text and "Zebedee" not in caplog.text


def test_overload_gets_a_quick_503_and_then_passes(monkeypatch):
    monkeypatch.setattr("armilu.serving.batcher.MAX_WAITING", 3)
    with serving(held := Held()) as client, ThreadPoolExecutor(1) as pool:
        first = pool.submit(client.post, "/parse", json=[{"text": "hi"}] * 3)
        wait_until(lambda: held.batches)
        refused = client.post("/parse", json={"text": "hi"})
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1") and client.get("/health").is_success
        held.go.set()
        assert len(first.result().json()) == 3 and client.post("/parse", json={"text": "hi"}).is_success


def test_the_rest_of_a_list_is_not_parsed_for_a_client_that_has_gone():
    with serving(held := Held()) as client:
        with pytest.raises(httpx.ReadTimeout):
            client.post("/parse", json=[{"text": "hi"}] * 200, timeout=0.2)
        wait_until(lambda: held.batches and client.get("/health").is_success)
        held.go.set()
        wait_until(lambda: metric(client, "armilu_requests_total", status="499"))
        assert len(held.batches) == 1 and metric(client, "armilu_waiting_turns") == 0


def test_a_mistake_is_one_line_before_the_server_starts(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("ARMILU_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "already in use" in cli("serve", "--port", busy.getsockname()[1]).refusal
    assert "set ARMILU_TOKEN" in cli("serve", "--host", "0.0.0.0").refusal
    assert "from 0 to 65535" in cli("serve", "--port", 70_000).refusal
    assert "--workers must be" in cli("serve", "--workers", 0).refusal
    assert "is not an ARMILU model" in cli("serve", "--port", 0, "--model", tmp_path).refusal


@pytest.mark.slow
def test_a_generator_is_served_too(trained):
    with serving(parser := armilu.load(trained("t5-compact"))) as client:
        text = "I need a cheap hotel in the north ."
        assert client.post("/parse", json={"text": text}).json()["penman"] == parser.parse(text).penman
        assert client.post("/model/parse", json={"text": text}).json()["intent"]["name"] == "Hotel-Inform"


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.slow
def test_the_command_counts_over_its_workers_logs_no_secret_and_finishes_on_sigterm(workers):
    command = [sys.executable, "-m", "armilu", "serve", "--port=0", f"--workers={workers}"]
    options = {"env": os.environ | {"ARMILU_TOKEN": "s3cret"}, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **options) as server, ThreadPoolExecutor(1) as pool:
        try:
            settings = {"params": {"token": "s3cret"}, "headers": {"Connection": "close"}, "timeout": 60}
            with httpx.Client(base_url=server.stdout.readline().strip(), **settings) as client:
                assert {client.post("/parse", json={"text": "Zebedee"}).status_code for _ in range(10)} == {200}
                assert metric(client, "armilu_requests_total", route="/parse") == 10
                long = pool.submit(client.post, "/parse", json=[{"text": "Thank you!"}] * 600)
                wait_until(lambda: metric(client, "armilu_waiting_turns"))
                server.send_signal(signal.SIGTERM)
                assert [row["penman"] for row in long.result().json()] == ["(g / general-thank)"] * 600
            assert server.communicate(timeout=60) == ("", "") and server.returncode == 0
        finally:
            server.kill()
