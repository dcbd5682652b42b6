import json

import penman
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_penman import TABLE, meanings

import armilu
from armilu import Dialogue, GraphError, dumps, loads, loads_dialogue

DAYS = ("monday", "friday")
TUESDAY = loads('(h / Hotel :Day (d / Day :op1 "Tuesday"))')


@given(st.lists(meanings, max_size=4))
def test_writing_and_reading_a_dialogue_are_inverse(turns):
    dialogue = Dialogue.linked(turns)
    assert loads_dialogue(graph := dumps(dialogue)) == dialogue
    assert dumps(loads_dialogue(graph)) == graph
    assert penman.decode(graph).top == "d"


def test_a_link_points_at_the_earlier_turns_variable():
    assert dumps(Dialogue.linked([TUESDAY, loads(TABLE[3]), loads(TABLE[5])])) == (
        '(d / dialogue :op1 (h / Hotel :Day (d2 / Day :op1 "Tuesday")) :op2 (a / and) '
        ':op3 (t / Train-Inform :Day (d3 / Day :op1 "same" :op2 "day" :ref d2)))'
    )
    assert Dialogue.linked([loads(TABLE[5]), TUESDAY]).turns == (loads(TABLE[5]), TUESDAY)


def test_a_link_prefers_words_of_its_own_slot():
    first = loads('(h / Hotel :People (p / People :op1 "2") :Stay (s / Stay :op1 "2"))')
    second = loads('(t / Train :People (p / People :op1 "us" :ref "2"))')
    assert dumps(Dialogue.linked([first, second])).endswith(":ref p)))")


def test_a_turn_and_a_dialogue_are_not_taken_for_each_other():
    for read, graph in ((loads, dumps(Dialogue((TUESDAY,)))), (loads_dialogue, dumps(TUESDAY))):
        with pytest.raises(GraphError, match="dialogue"):
            read(graph)


def test_the_command_parses_each_user_turn(cli):
    earlier = ["--context=Hello!", "--context=I need a cheap hotel", "--context=In which area?"]
    printed = json.loads(cli("parse", "In the north", *earlier, "--dialogue", "--json").out)
    assert [turn["text"] for turn in printed["turns"]] == ["I need a cheap hotel", "In the north"]
    assert list(map(dumps, loads_dialogue(printed["penman"]).turns)) == [turn["penman"] for turn in printed["turns"]]


def said(day):
    return [f"I need a hotel on {day}", "Is it good ?", "Thank you", "It is on the hill .", "the same day"]


@pytest.mark.slow
def test_a_generator_learns_to_resolve_words_from_four_turns_back(cli, bases, tmp_path):
    graphs = ['(h / Hotel :Day (d / Day :op1 "tuesday"))', "(t / Thank)", TABLE[5]]
    rows = [
        {"text": said(day)[2 * n], "context": said(day)[: 2 * n], "penman": graph.replace("tuesday", day)}
        for day in DAYS
        for n, graph in enumerate(graphs)
    ]
    (tmp_path / "train.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    cli("build", "--source", tmp_path / "train.jsonl", "--out", tmp_path / "data")
    options = ["--base", bases / "t5", "--learning-rate=4e-3", "--precision=fp32", "--context-turns=4", "--swap=0"]
    done = cli("train", "--recipe", "generator", "--data", tmp_path / "data", "--out", tmp_path / "out", *options)
    assert done.status == 0
    for day in DAYS:
        whole = armilu.load(tmp_path / "out").parse_dialogue(said(day))
        assert whole.turns[-1].acts[0][2:4] == ("same day", day)
        assert whole.penman.endswith(":ref d2)))")
    cli(
        "train",
        "--recipe=armilu-mt5",
        "--data",
        tmp_path / "data",
        "--out",
        tmp_path / "paper",
        *options[:2],
        "--max-steps=1",
    )
    assert not armilu.load(tmp_path / "paper").config.ontology.slots["Train-Inform"]["Day"].refers
