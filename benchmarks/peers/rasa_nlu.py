"""Train Rasa 3.6's default NLU pipeline, or parse with it: `rasa_nlu.py train|parse JOB FOLDER`.

This runs under Rasa's own Python 3.10. A source that is not Rasa's YAML is given to it as Rasa's JSON, with several
intents joined by `+`. Rasa reads no context.
"""

import asyncio
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

os.environ["RASA_TELEMETRY_ENABLED"] = "false"


def train(job: dict[str, Any], folder: Path) -> None:
    """Train a model in a new folder."""
    from rasa.model_training import train_nlu

    folder.mkdir()
    source = str(Path(job["source"]).resolve())
    os.chdir(folder)  # Rasa keeps a cache in the current folder.
    if not source.endswith(".yml"):
        examples = {"common_examples": [_example(**row) for row in job["examples"]]}
        Path(source := "nlu.json").write_text(json.dumps({"rasa_nlu_data": examples}))
    Path("config.yml").write_text("recipe: default.v1\nlanguage: en\nassistant_id: peer\npipeline: null\n")
    train_nlu("config.yml", source, ".", fixed_model_name="model")


def _example(text: str, acts: list[dict[str, Any]]) -> dict[str, Any]:
    entities = [{"entity": a["slot"], **{key: a[key] for key in ("value", "start", "end")}} for a in acts if a["end"]]
    return {"text": text, "intent": "+".join(sorted({act["intent"] for act in acts})), "entities": entities}


async def parse(job: dict[str, Any], folder: Path) -> None:
    """Parse the test turns one at a time, and write the parses and the median seconds."""
    from rasa.core.agent import Agent

    agent, parses, seconds = Agent.load(str(folder / "model.tar.gz")), [], []
    for text in job["tests"]:
        started = time.perf_counter()
        found = await agent.parse_message(text)
        seconds.append(time.perf_counter() - started)
        intents = [] if found["intent"]["name"] in (None, "nlu_fallback") else found["intent"]["name"].split("+")
        slots = [
            {"slot": e["entity"], "value": text[e["start"] : e["end"]], "canonical": e["value"]} | e
            for e in found["entities"]
        ]
        empty = {"slot": None, "value": None, "canonical": None}
        acts = [slot | {"intent": intent} for intent in intents for slot in slots or [empty]]
        parses.append({"acts": acts, "confidence": found["intent"]["confidence"] if intents else 0})
    (folder / "parses.json").write_text(json.dumps([parses, sorted(seconds)[len(seconds) // 2]]))


if __name__ == "__main__":
    arguments = json.loads(Path(sys.argv[2]).read_bytes()), Path(sys.argv[3]).resolve()
    train(*arguments) if sys.argv[1] == "train" else asyncio.run(parse(*arguments))
