import random
import re
from itertools import chain, product

from hypothesis import given
from hypothesis import strategies as st
from test_generator import TURNS

from armilu import dumps, loads, locate
from armilu.notation import Turn
from armilu.notation.frame import fold
from armilu.training.augment.augmenter import Augmenter
from armilu.training.augment.edits import join
from armilu.training.recipe import load_recipe
from armilu.values.schema import Schema

ALONE = [Turn(turn.text, turn.meaning) for turn in TURNS]


def labelled(text, graph, context=()):
    return Turn(text, locate(loads(graph), text), context)


def varied(turns, seed, words=("zebra", "quartz"), **settings):
    made = list(Augmenter(turns, load_recipe("bio-mbert", **settings), words).one_pass(random.Random(seed)))
    return made[: len(turns)], made[len(turns) :]


def test_joined_turns_merge_their_graphs():
    first = labelled("Play Mr. B.", '(p / Play :song (s / song :op1 "Mr." :op2 "B."))')
    turn = join(first, " and ", labelled("Rome by bus!", '(g / Go :to (t / to :op1 "Rome"))'))
    assert turn.text == "Play Mr. B. and Rome by bus!"
    assert [act[:3] for act in turn.meaning.acts(turn.text)] == [("Play", "song", "Mr. B."), ("Go", "to", "Rome")]


@given(st.integers(0, 10**6))
def test_new_turns_keep_their_labels_true(seed):
    swapped, joined = varied(ALONE, seed, swap=1.0, compose=1.0, transcribe=0.5)
    assert len(joined) == len(ALONE)
    for turn in swapped + joined:
        assert loads(dumps(turn.meaning)) == turn.meaning
        for act in turn.meaning.acts():
            assert act.start is None or fold(turn.text[act.start : act.end]) == fold(act.value)
    for before, after in zip(ALONE, swapped, strict=True):
        assert [act[:2] for act in before.meaning.acts()] == [act[:2] for act in after.meaning.acts()]
    for turn in joined:
        assert len({frame.intent for frame in turn.meaning.frames}) == len(turn.meaning.frames) > 1


def everyday(turns, count=300, schema=None):
    augmenter = Augmenter(turns, load_recipe("starter", swap=1.0), schema=schema and Schema.from_dict(schema))
    rng = random.Random(0)
    return [augmenter.everyday.turn(rng) for _ in range(count)]


def trip(text, start, goal):
    return labelled(text, f'(g / Go :from_town (f / f :op1 "{start}") :to_town (t / t :op1 "{goal}"))')


@given(st.integers(0, 10**6))
def test_everyday_turns_and_typos_keep_their_labels_true(seed):
    for turn in chain(*varied(TURNS, seed, swap=0.5, listed=0.5, everyday=2.0, typos=0.7)):
        assert loads(dumps(turn.meaning)) == turn.meaning
        for act in turn.meaning.acts():
            assert act.start is None or fold(turn.text[act.start : act.end]) == fold(act.value)


def test_roles_share_their_values_and_those_of_the_schema():
    turns = [trip("book a seat from Rome to Oslo", "Rome", "Oslo"), labelled("thank you", "(t / Thank)")]
    made = everyday(turns, schema={"slots": {"to_town": {"values": ["Bern"]}}})
    assert {act.value for turn in made for act in turn.meaning.acts() if act.slot == "from_town"} == {
        "Rome",
        "Oslo",
        "Bern",
    }
    assert any(turn.context[-1:] == ("Where from?",) and turn.meaning.acts()[0].slot == "from_town" for turn in made)
    assert any(turn.text.startswith("don't book a seat") and "Go" not in dumps(turn.meaning) for turn in made)


def test_turns_in_another_language_get_no_english_words():
    turns = [trip("eine Fahrt von Rom nach Oslo", "Rom", "Oslo"), labelled("vielen Dank", "(d / Danke)")]
    words = {word for turn in everyday(turns) for word in re.findall(r"\w+", turn.text.lower())}
    assert words == {"eine", "fahrt", "von", "rom", "nach", "oslo", "vielen", "dank"}


def test_values_come_from_other_turns():
    turns = [labelled(f"to {city} now", f'(g / Go :to (t / to :op1 "{city}"))') for city in ("Rome", "Oslo")]
    assert {varied(turns, seed, swap=1.0)[0][0].text for seed in range(20)} == {"to Rome now", "to Oslo now"}


def test_only_slots_with_many_values_get_made_up_ones():
    graph = '(g / Go :to (t / to :op1 "{}") :day (d / day :op1 "today"))'
    turns = [labelled(f"to {city * 3} today", graph.format(city * 3)) for city in "bcefghijklmn"]
    for turn in varied(turns, 0, swap=1.0, invent=1.0)[0]:
        assert re.fullmatch(r"to (zebr|quar)\w+ today", turn.text)


def test_a_rare_intent_is_joined_too_and_without_english_in_chinese():
    turns = [labelled("播放", "(p / Play)")] * 50 + [labelled("订位", "(b / Book)")]
    assert {turn.text for turn in varied(turns, 0, compose=1.0)[1]} >= {"播放, 订位", "播放. 订位"}
    assert all(len(turn.text) == 6 for turn in varied(turns, 0, compose=1.0)[1])


def test_turns_that_lean_on_their_context_are_not_joined():
    assert (
        varied([labelled("yes", "(a / Agree)", ("Shall I?",)), labelled("bye", "(b / Bye)")], 0, compose=1.0)[1] == []
    )


def off_topic(turns, **settings):
    words = ["what", "toast", "wheat", "\u0445\u043b\u0435\u0431"]
    return [turn for seed in range(5) for turn in varied(turns, seed, words, off_topic=1.0, **settings)[1]]


def test_off_topic_turns_keep_only_the_words_that_give_no_label_away():
    turns = [labelled(f"what's the {word} of it?", f"(a / {word.title()})") for word in ("price", "size", "time")]
    turns.append(labelled("what is the age of it?", '(a / Age :thing (t / thing :op1 "it"))'))
    made = off_topic(turns)
    assert len(made) == 5 * len(turns)
    assert not any(turn.meaning.frames for turn in made)
    assert {re.sub("toast|wheat", "_", turn.text) for turn in made} == {"what 's the _ of it ?", "what _ the _ of _ ?"}


def test_a_turn_whose_meaning_would_stand_is_not_called_off_topic():
    pairs = product(("open", "close", "lock"), ("door", "window", "hatch"))
    turns = [labelled(f"{do} the {it} now", f"(a / {do}-{it})") for do, it in pairs]
    turns.append(labelled("now the Rome now", '(g / Go :to (t / to :op1 "Rome"))'))
    assert {re.sub("toast|wheat|what", "_", turn.text) for turn in off_topic(turns)} == {"_ the _ now"}


def test_no_off_topic_turns_come_from_short_ones_or_for_a_model_with_one_intent():
    assert off_topic([labelled("what to eat", "(e / Eat)"), labelled("请播放一首爵士乐", "(p / Play)")]) == []
    turns = [labelled("what is there to eat", "(e / Eat)")]
    assert len(off_topic(turns)) == 5
    for one_intent in (False, True):
        augmenter = Augmenter(turns, load_recipe("minilm", one_intent=one_intent), ["toast", "wheat"])
        assert len(list(augmenter.one_pass(random.Random(0)))) == (1 if one_intent else 2)
