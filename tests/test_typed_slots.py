"""Typed slots: which slots get a type, the values that training makes for them, and `resolved` in every interface."""

import json
import pickle
import random
from datetime import date, datetime, timedelta

import datasets
import pytest
import transformers

import armilu
import armilu.hf
from armilu.notation import Act, Meaning, Turn
from armilu.training.augment.augmenter import Augmenter
from armilu.training.augment.typed_values import typed_value
from armilu.training.recipe import load_recipe
from armilu.values.resolution.acts import resolve_acts
from armilu.values.schema import TYPES, Schema
from armilu.values.slot_types import slot_types

NOW = "2027-03-01T09:00"
TABLE = "Book a table for two people on friday at 18:30"


def turn(value, slot="slot", before="it is "):
    return Turn(before + value, Meaning.from_acts([Act("say", slot, value, None, len(before), len(before + value))]))


def day_of(acts):
    return next(act["resolved"] for act in acts if act["slot"] == "Day")


@pytest.mark.parametrize(
    ("slot", "values", "type"),
    [
        ("when", "Friday|tomorrow", "date"),
        ("when", "7|6pm|half past two", "time"),
        ("when", "tomorrow at 7|Friday|6pm on Monday|in 2 hours", "datetime"),
        ("when", "last week|from Monday to Friday|since May", "interval"),
        ("when", "Friday|tomorrow|tomorrow at 7", "datetime"),
        ("when", "last week|this month|April", "interval"),
        ("time", "7|8", "time"),
        ("size", "7|eight|2 people", "number"),
        ("party_size_number", "4|ten", "number"),
        ("cost", "\u00a320|15|5 dollars", "money"),
        ("stay", "3 days|a week|2 hours", "duration"),
        ("day", "Friday", "date"),
        ("name", "April", None),
        ("name", "April|May|Anna", None),
        ("weight", "5 pounds|2 pounds", None),
        ("size", "500 g|2 kg", None),
        ("address", "221 Baker Street|10 Elm Road", None),
        ("drink", "a latte|an espresso", None),
        ("pin", "1230|1945", None),
        ("orderNumber", "12|340", None),
        ("secret", "4821|7733", None),
        ("last_four", "4821|7700|1234", None),
        ("sortcode", "12-10-56|20-01-01", None),
        ("card_expiry_date", "11/28|12/29", None),
        ("score", "2-1|3-2", None),
        ("distance", "5m|100m", None),
        ("guest_name", "April|May", None),
        ("position", "the first one|the second one", "number"),
        ("salary", "45250|61750", "number"),
        ("stay", "2|3|4 nights", "number"),
        ("room", "012|340|27", None),
    ],
)
def test_a_type_is_inferred_from_nearly_all_the_values_but_never_for_codes(slot, values, type):
    assert slot_types([turn(value, slot) for value in values.split("|")], Schema()).get(slot) == type


def test_a_declared_type_overrules_the_values():
    schema = Schema.from_dict({"slots": {"a": {"type": "text"}, "b": {"type": "time"}, "c": {"type": "sys.geo-city"}}})
    assert slot_types([turn(value, slot) for slot in ("a", "b.from", "c") for value in "78"], schema) == {
        "b.from": "time"
    }


@pytest.mark.parametrize("type", TYPES)
def test_made_up_values_vary_and_resolve_as_their_type(type):
    rng = random.Random(0)
    values = [typed_value(type, "3 guests" if type == "number" else "$20", rng) for _ in range(200)]
    # A weekday that does not suit its date still teaches where a value starts and ends.
    assert sum(bool(armilu.resolve(value, type, now=NOW)) for value in values) >= 180
    assert len(set(values)) >= 20


@pytest.mark.parametrize(("before", "has_article"), [("come on ", True), ("come on the ", False)])
def test_made_up_dates_keep_to_where_the_examples_put_the_article(before, has_article):
    turns, recipe = [turn("3rd", "day", before)] * 100, load_recipe("starter", typos=0, everyday=0)
    made = list(Augmenter(turns, recipe, (), Schema("en"), {"day": "date"}).one_pass(random.Random(0)))
    values = {act.value for found in made for act in found.meaning.acts(found.text) if act.value}
    assert len(values) > 20 and any(value.startswith("the ") for value in values) == has_article


def test_no_english_values_are_made_for_another_language():
    augmenter = Augmenter(
        [turn("morgen", "day")] * 50, load_recipe("starter", typos=0), (), Schema("de"), {"day": "date"}
    )
    assert {act.value for made in augmenter.one_pass(random.Random(0)) for act in made.meaning.acts()} == {"morgen"}


@pytest.mark.parametrize(
    ("marked", "type", "value"),
    [
        ("next [friday], please", "date", "2027-03-12"),
        ("the day after [tomorrow]", "date", "2027-03-03"),
        ("at [5:30] p.m. on the dot", "time", "17:30"),
        ("at half past [six] in the evening", "time", "18:30"),
        ("from [5] to 7", "time", "05:00"),
        ("for [4] [10] pm", "time", "04:00"),
        ("leave after [17:00]", "time", "17:00"),
        ("twenty [two] of us", "number", 22),
        ("[2] at 7", "number", 2),
        ("[an hour] and a half", "duration", "PT1H30M"),
        ("for a week from [Friday]", "date", "2027-03-05"),
        ("2 nights from [Friday]", "date", "2027-03-05"),
        ("two weeks from [Friday]", "date", "2027-03-19"),
        ("on the [5th], may I", "date", "2027-03-05"),
        ("on [5 March] 50 pounds", "date", "2027-03-05"),
        ("on [March 5], 2028 please", "date", "2028-03-05"),
        ("the [Friday] before Christmas", "date", "2027-12-24"),
        ("a party of 5 after [7pm]", "time", "19:00"),
        ("a table for 10 [10pm]", "time", "22:00"),
        ("at [7], 10 of us", "time", "07:00"),
        ("[2 hours] 15 people", "duration", "PT2H"),
        ("any time after [6pm]", "interval", {"from": "18:00", "to": None}),
        ("between [3 and 5] please", "time", {"from": "03:00", "to": "05:00"}),
        ("on [Friday] 6 March", "date", None),
        ("on [Friday] the 20th", "date", None),
        ("the 30th of [February]", "date", None),
        ("every [Monday]", "date", None),
        ("at [18:30] EST", "time", None),
        ("the 3rd of [March]", "date", "2027-03-03"),
    ],
)
def test_a_value_is_resolved_with_the_rest_of_its_expression(marked, type, value):
    text, acts = "", []
    for n, part in enumerate(marked.replace("]", "[").split("[")):
        acts += [Act("say", "slot", part, part, len(text), len(text + part))] * (n % 2)
        text += part
    found = resolve_acts(text, acts, {"slot": type}, Schema(), datetime.fromisoformat(NOW), "")[0]
    assert (found and found["value"]) == value


def test_the_schema_settles_a_value_and_its_synonyms_and_referents_resolve():
    schema = Schema.from_dict({"slots": {"at": {"hours": "12-22", "synonyms": {"13:00": ["lunchtime"]}}}})
    acts = [Act("go", "at", *values) for values in (("7", "7"), ("lunchtime", "13:00"), ("then", "9am"), ("?", "?"))]
    found = resolve_acts("", acts, {"at": "time"}, schema, datetime.fromisoformat(NOW), "")
    assert found == [*({"type": "time", "value": value} for value in ("19:00", "13:00", "09:00")), None]
    assert Schema.from_dict(schema.to_dict()) == Schema.merged([Schema(), schema]) == schema


def test_the_starter_resolves_its_days_times_and_counts():
    texts = [TABLE, "I need a 4 star hotel for three nights in the north"]
    acts = [act for parse in armilu.load().parse(texts, now=NOW) for act in parse.acts]
    found = {act.slot: act.resolved and act.resolved["value"] for act in acts}
    assert found == {"People": 2, "Day": "2027-03-05", "Time": "18:30", "Stars": 4, "Stay": 3, "Area": None}
    assert len(set(acts)) == len(acts)


def test_now_is_the_turns_own_or_the_parsers_or_the_local_time():
    parser = armilu.load(now=NOW)
    days = [day_of(p.to_dict()["acts"])["value"] for p in parser.parse([TABLE] * 2, now=[None, date(2030, 1, 1)])]
    assert days == ["2027-03-05", "2030-01-04"]
    assert pickle.loads(pickle.dumps(parser)).parse(TABLE) == parser.parse(TABLE)
    assert parser.parse_dialogue([TABLE], now="2030-01-01").turns == [parser.parse(TABLE, now="2030-01-01")]
    today = date.today()
    assert (
        today
        < date.fromisoformat(day_of(armilu.load().parse(TABLE).to_dict()["acts"])["value"])
        <= today + timedelta(8)
    )
    with pytest.raises(armilu.DataError, match="turn 2: now must be"):
        parser.parse(["a", "b"], now=[NOW, "soon"])
    with pytest.raises(armilu.DataError, match="2 texts need one locale, or a list of 2"):
        parser.parse(["a", "b"], locale=["en"])


def test_rows_overrule_the_options_and_a_bad_one_is_named(cli, tmp_path):
    rows = [{}, {"now": "2030-01-01T09:00"}, {"now": "soon"}, {"now": "", "locale": "fr"}]
    (path := tmp_path / "rows.jsonl").write_text("".join(json.dumps({"text": TABLE} | row) + "\n" for row in rows))
    result = cli("parse", "--input", path, "--now", NOW, "--locale", "en-GB")
    printed = [json.loads(line) for line in result.out.splitlines()]
    assert [day_of(row["acts"])["value"] for row in printed[:2]] == ["2027-03-05", "2030-01-04"]
    assert printed[2]["locale"] == "fr" and "line 3: now must be" in result.refusal
    assert json.loads(cli("parse", TABLE, "--json", "--now", NOW).out)["acts"] == printed[0]["acts"]
    assert "locale must be" in cli("parse", TABLE, "--locale", "British").refusal


def test_a_map_gives_json_text_and_never_reuses_dates_from_another_time(monkeypatch):
    rows = datasets.Dataset.from_dict({"text": [TABLE, "Thanks"], "now": [datetime(2030, 1, 1), None]})
    parsed = rows.map(parser := armilu.load(), batched=True)
    assert json.loads(day_of(parsed[0]["acts"])) == {"type": "date", "value": "2030-01-04"}
    assert parsed[1]["acts"][0]["resolved"] is None
    hashes = []
    for day in (1, 2):
        monkeypatch.setattr("armilu.models.parser.current_time", lambda day=day: datetime(2027, 3, day))
        hashes.append([datasets.fingerprint.Hasher.hash(found) for found in (parser, armilu.load(now=NOW))])
    assert hashes[0][0] != hashes[1][0] and hashes[0][1] == hashes[1][1]


def test_the_pipeline_takes_now_for_all_calls_for_one_or_for_a_row():
    pipeline = transformers.pipeline("armilu", now=NOW)
    parses = [pipeline(TABLE), *pipeline([TABLE, {"text": TABLE, "now": "2031-01-01"}], now="2030-01-01")]
    assert [day_of(parse["acts"])["value"] for parse in parses] == ["2027-03-05", "2030-01-04", "2031-01-03"]
