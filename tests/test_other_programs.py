"""Real Rasa as a client of the server, and Ray as an engine for the parser. Each test skips without its program."""

import json
import os
import re
import socket
import subprocess
from pathlib import Path

import httpx
import pytest
from conftest import ROOT
from test_serving import serving

import armilu

pytestmark = pytest.mark.slow

ASSISTANT = {
    "nlu.yml": """
nlu:
- {intent: greet, examples: "- hi\\n- hello\\n- good morning\\n- hey there\\n"}
- {intent: affirm, examples: "- yes\\n- yes please\\n- that's right\\n"}
- {intent: faq/hours, examples: "- when are you open\\n- what are your opening hours\\n- what time do you close\\n"}
- {intent: faq/bags, examples: "- how many bags can I take\\n- what is the luggage limit\\n- is a suitcase free\\n"}
- intent: fly
  examples: |
    - book a flight from [Oslo]{"entity": "city", "role": "from"} to [Rome]{"entity": "city", "role": "to"}
    - I want to fly to [Paris]{"entity": "city", "role": "to"}
    - a flight to [Oslo]{"entity": "city", "role": "to"} from [Paris]{"entity": "city", "role": "from"}
    - fly me to [NYC]{"entity": "city", "role": "to", "value": "New York"}
- intent: greet+fly
  examples: |
    - hello, I need a flight to [Rome]{"entity": "city", "role": "to"}
""",
    "domain.yml": """
intents: [greet, affirm, faq, fly, greet+fly]
entities: [{city: {roles: [from, to]}}]
slots: {goal: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: city, role: to}]}}
responses:
  utter_greet: [{text: Hello}]
  utter_affirm: [{text: Done}]
  utter_fly: [{text: "Flying to {goal}"}]
  utter_both: [{text: "Hello, flying to {goal}"}]
  utter_sorry: [{text: Sorry}]
  utter_faq/hours: [{text: Nine to five}]
  utter_faq/bags: [{text: Two bags}]
""",
    "rules.yml": "rules:\n"
    + "".join(
        f"- {{rule: {intent}, steps: [{{intent: {intent}}}, {{action: utter_{response}}}]}}\n"
        for intent, response in [
            *((name, name) for name in ("greet", "affirm", "faq", "fly")),
            *(("greet+fly", "both"), ("nlu_fallback", "sorry")),
        ]
    ),
    "config.yml": "{recipe: default.v1, language: en, assistant_id: a, pipeline: [], policies: [{name: RulePolicy}]}",
    "credentials.yml": "rest:\n",
}
DIALOGUE = {
    "hello there": "Hello",
    "a flight from Rome to NYC please": "Flying to New York",
    "hello, I want to fly to Oslo": "Hello, flying to Oslo",
    "when do you open?": "Nine to five",
    "/affirm": "Done",
    '/fly{"city": "Bern"}': "Flying to Oslo",  # A payload's entity has no role, so the slot keeps its value.
    "what is the boiling point of mercury": "Sorry",
}


@pytest.mark.skipif(not os.environ.get("RASA_PYTHON"), reason="RASA_PYTHON is not set")
def test_a_rasa_assistant_answers_through_the_server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RASA_TELEMETRY_ENABLED", "false")
    for name, content in ASSISTANT.items():
        Path(name).write_text(content)
    rasa = [os.environ["RASA_PYTHON"], "-m", "rasa"]
    subprocess.run([*rasa, "train", "--data", "nlu.yml", "rules.yml", "--out=core"], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serving(armilu.load(armilu.train("nlu.yml", "model")), token="s3cret") as ours:
        Path("endpoints.yml").write_text(f"nlu: {{url: '{ours.base_url}', token: s3cret}}")
        with subprocess.Popen([*rasa, "run", "--model=core", "--interface=127.0.0.1", f"--port={port}"]) as assistant:
            try:
                client = httpx.Client(transport=httpx.HTTPTransport(retries=10), timeout=120)
                url = f"http://127.0.0.1:{port}/webhooks/rest/webhook"
                replies = {text: client.post(url, json={"sender": "a", "message": text}).json() for text in DIALOGUE}
            finally:
                assistant.kill()
    assert {text: " ".join(reply["text"] for reply in found) for text, found in replies.items()} == DIALOGUE


def test_the_manuals_ray_program_parses_a_folder_of_logs(tmp_path, monkeypatch):
    ray = pytest.importorskip("ray")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    rows = [{"id": n, "text": text, "context": []} for n, text in enumerate(["Thanks", "A train on friday", "hm"] * 20)]
    rows[0]["context"] = ["It is booked."]
    Path("logs").mkdir()
    Path("logs/day.jsonl").write_text("\n".join(map(json.dumps, rows)))
    ray.init(num_cpus=3, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        exec(re.search(r"```python\n(import ray.*?)```", (ROOT / "docs/ecosystem.md").read_text(), re.S)[1], {})
        parsed = {row["id"]: row["penman"] for row in ray.data.read_parquet("parsed").take_all()}
    finally:
        ray.shutdown()
    parser = armilu.load()
    assert parsed == {row["id"]: parser.parse(row["text"], row["context"]).penman for row in rows}
