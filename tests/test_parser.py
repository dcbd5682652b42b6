import subprocess
import sys
from dataclasses import replace

import pytest

import armilu
from armilu import Act, DataError, Meaning
from armilu.files import STARTER
from armilu.notation import Turn
from armilu.values.canonical import learn_canonical_values

HOTEL = "I'd like a moderately priced hotel in the north with free parking."
GRAPH = '(h / Hotel-Inform :Price (p / Price :op1 "moderately") :Area (a / Area :op1 "north") :Parking "yes")'


@pytest.fixture(scope="module")
def parser():
    return armilu.load()


def test_the_first_command_needs_neither_torch_nor_the_hub():
    command = [sys.executable, "-X", "importtime", "-m", "armilu", "parse", HOTEL]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == GRAPH + "\n"
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "transformers", "datasets", "huggingface_hub"}


def test_the_starter_model_is_small():
    assert sum(path.stat().st_size for path in STARTER.iterdir()) <= 25_000_000


def test_acts_have_offsets_and_canonical_values(parser):
    assert [act[:6] for act in parser.parse(HOTEL).acts] == [
        Act("Hotel-Inform", "Price", "moderately", "moderate", 11, 21),
        Act("Hotel-Inform", "Area", "north", "north", 42, 47),
        Act("Hotel-Inform", "Parking", "yes", "yes"),
    ]


def test_context_decides_the_intent(parser):
    contexts = [["I need a hotel.", "The Acorn is a nice guesthouse."], ["I need a train.", "TR1234 leaves at 9:00."]]
    parses = parser.parse(["Please book it for 3 people."] * 2, contexts)
    assert [parse.acts[0].intent for parse in parses] == ["Hotel-Inform", "Train-Inform"]


def test_a_list_gives_what_each_turn_gives_alone(parser):
    texts = [HOTEL, "", "Thanks!", " \u200b", "\ud800 🙂", "x" * 5000]
    assert parser.parse(texts) == [parser.parse(text) for text in texts]
    assert (parser.parse("").penman, parser.parse([])) == ("(a / and)", [])


def test_the_end_of_a_long_turn_is_parsed(parser):
    text = "Let me think about this for a while. " * 100 + "I need a train to Ely on Friday."
    assert {"Ely", "Friday"} <= {text[act.start : act.end] for act in parser.parse(text).acts if act.start}


@pytest.mark.parametrize(
    ("text", "context", "cause"),
    [
        (None, None, "must be a string"),
        (["a", 3], None, "turn 2: text"),
        ({"text": "a"}, None, "not dict"),
        (["a"], 5, "1 contexts"),
        ("a", [1], "list of strings"),
        (["a", "b"], ["c", "d"], "2 contexts, each a list"),
        ("a" * 20_001, None, "the limit is 20,000"),
    ],
    ids=range(7),
)
def test_bad_input_is_refused(parser, text, context, cause):
    with pytest.raises(DataError, match=cause):
        parser.parse(text, context)


def test_only_words_with_a_value_of_their_own_become_canonical():
    def said(words, value, *context):
        return Turn(words, Meaning.from_acts([Act("I", "s", words, value, 0, len(words))]), context)

    twice = [said("One", "1"), said("9:00", "09:00"), said("2:15", "14:15"), said("same day", "monday", "on Monday")]
    disputed = [said("noon", "12:00"), said("noon", "13:00")]
    once = [said("Ely", "ely"), said("west", "east")]
    turns = [replace(turn, dialogue_id=name) for name in "ab" for turn in twice + disputed]
    assert learn_canonical_values(turns + once * 2) == {"s": {"one": "1", "9:00": "09:00"}}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "required"),
        (["--input", "missing.jsonl"], "missing.jsonl: No such file"),
        (["hi", "--model", "./missing"], "no such folder"),
        (["hi", "--model", "me/mistyped"], "no such model"),
        (["hi", "--model", "."], "not an ARMILU model"),
    ],
)
def test_a_mistake_is_one_line(cli, arguments, cause):
    assert cause in cli("parse", *arguments).refusal
