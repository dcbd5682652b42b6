"""The data from which the starter model is rebuilt."""

import gzip
import json
import random

import pytest

import armilu
from armilu.notation import Act, Meaning, Turn
from starter_training.schema_guided import schema_guided_turns
from starter_training.silver import unlabelled_turns
from starter_training.written import made_turns, written_turns


@pytest.fixture(scope="module")
def config():
    return armilu.load().config


def test_written_and_made_turns_have_the_starters_labels_at_the_right_places(config):
    written = written_turns(config.ontology)
    made = list(made_turns(written[::4], config.schema, random.Random(0)))
    assert len(written) > 1500 < len(made)
    for turn in written + made:
        assert config.ontology.has_slots_of(turn.meaning)
        assert all(
            turn.text[act.start : act.end].split() == act.value.split() for act in turn.meaning.acts() if act.end
        )
    several = [turn for turn in made if len(turn.meaning.frames) > 1]
    assert several and not any(f.intent.startswith("general") for turn in several for f in turn.meaning.frames)


def test_only_unbiased_silver_acts_become_evidence(tmp_path):
    acts = [["Hotel-Inform", "Price", "cheap"], ["Hotel-Inform", "Parking", "yes"], ["Hotel-Request", "Addr", "?"]]
    turns = [
        {"speaker": "user", "text": "A cheap one with no parking. Where is it?", "acts": acts},
        {"speaker": "system", "text": "In town."},
        {"speaker": "user", "text": "Cheaply priced?", "acts": [["Hotel-Inform", "Price", "cheaply priced"]]},
        {"speaker": "system", "text": "Yes."},
        {"speaker": "user", "text": "Thanks, bye", "acts": [["general-bye", "none", "none"]]},
    ]
    (file := tmp_path / "silver.gz").write_bytes(gzip.compress(json.dumps({"turns": turns}).encode()))
    gold = [Turn("cheap", Meaning.from_acts([Act("Hotel-Inform", "Price", "cheap", None, 0, 5)]))]
    first, second, third = unlabelled_turns(file, gold)
    assert [list(act[:3]) for act in first.meaning.acts()] == [acts[0], acts[2]]
    assert (second.meaning, third.meaning, third.context) == (Meaning(), Meaning(), ("Cheaply priced?", "Yes."))


def test_a_request_for_a_bus_becomes_one_for_a_train(tmp_path):
    def turn(text, *values):
        actions = [{"act": "INFORM_INTENT", "slot": "intent", "values": ["FindBus"]}]
        actions += [{"act": "INFORM", "slot": slot, "values": [value]} for slot, value in values]
        return {
            "turns": [{"speaker": "USER", "utterance": text, "frames": [{"service": "Buses_2", "actions": actions}]}]
        }

    service = {"service_name": "Buses_2", "intents": [{"name": "FindBus", "description": ""}], "slots": []}
    dialogues = [turn("Any buses to Reno?", ("destination", "Reno")), turn("An economy bus", ("fare_type", "economy"))]
    (tmp_path / "schema.json").write_text(json.dumps([service]))
    (tmp_path / "dialogues.json.gz").write_bytes(gzip.compress(json.dumps(dialogues).encode()))
    (found,) = schema_guided_turns(tmp_path)
    assert (found.text, found.meaning.acts(found.text)[0][:3]) == (
        "Any trains to Reno?",
        ("Train-Inform", "Dest", "Reno"),
    )
