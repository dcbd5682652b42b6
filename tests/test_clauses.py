"""A tagger that pools over clauses: decoding made-up logits, its targets, and what the schema adds."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import armilu
from armilu import Act, Meaning, dumps, loads, locate
from armilu.models.ontology import Ontology, answering_intent
from armilu.models.tagger.config import TaggerConfig, TaggerOptions
from armilu.models.tagger.design import design
from armilu.models.tagger.model import Decoder
from armilu.models.tagger.targets import TurnTargets
from armilu.notation import Turn
from armilu.notation.text import split_words
from armilu.training.augment.edits import join
from armilu.training.recipe import load_recipe
from armilu.training.run import make_learner
from armilu.values.affixes import learn_affixes, trimmed
from armilu.values.mentions import MentionFinder, place_synonyms
from armilu.values.schema import Schema

BLANK = TaggerConfig(context_turns=0, max_length=100, lowercase=False, overlaps=False, pooling="clauses")
ACTS = [Act("go", "to", "x", None, 0, 1), Act("stay", "at", "x", None, 0, 1), Act("stay", "pool", "yes"), Act("hi")]


def said(text, intent, **values):
    acts = [Act(intent, slot, v, None, text.index(v), text.index(v) + len(v)) for slot, v in values.items()]
    return Turn(text, Meaning.from_acts(acts or [Act(intent)]))


def made_up(text, chosen, **settings):
    """Return a decoder, an input and logits. `chosen` maps (word, output name) to a logit."""
    ontology = Ontology.from_meanings(Meaning.from_acts([act]) for act in ACTS)
    decoder = Decoder(TaggerConfig(**vars(BLANK) | {"ontology": ontology} | settings))
    (source,), names = armilu.load().encoder.encode(text), decoder.outputs.names
    logits = np.full((len(source.ids), len(names)), -20, np.float32)
    logits[:, [names.index(name) for name in ("go", "stay", "hi", "#no-intent", "#salience")]] = 0
    logits[:, names.index("#no-intent")] = 1
    positions = dict(zip((text[slice(*span)] for span in source.turn.spans), source.word_positions(), strict=True))
    for (word, name), logit in chosen.items():
        logits[positions[word], names.index(name)] = logit
    return decoder, source, logits


def decode(*arguments, **settings):
    decoder, source, logits = made_up(*arguments, **settings)
    return decoder.decode(source, logits)


def triples(prediction):
    return [[act[:3] for act in Meaning((frame,)).acts()] for frame in prediction.meaning.frames]


def test_each_clause_gives_its_values_to_its_own_intent():
    values = {(town, tag): 9 for town in ("rome", "oslo") for tag in ("B-go+to", "B-stay+at")}
    chosen = {("fly", "go"): 60, ("sleep", "stay"): 60, ("and", "#clause-start"): 9, ("swim", "stay+pool=yes"): 9}
    prediction = decode("fly rome and sleep oslo swim", values | chosen)
    assert triples(prediction) == [[("go", "to", "rome")], [("stay", "at", "oslo"), ("stay", "pool", "yes")]]
    assert prediction.confidence > 0.99


@pytest.mark.parametrize(("second", "frames"), [(9, [["rome"], ["oslo"]]), (-9, [["rome"]])])
def test_an_intent_comes_twice_only_if_a_slot_does(second, frames):
    chosen = {("fly", "go"): 60, ("sail", "go"): 60, ("sail", "#clause-start"): 9, ("rome", "B-go+to"): 9}
    prediction = decode("fly rome sail oslo", chosen | {("oslo", "B-go+to"): second})
    assert [[value for *_, value in frame] for frame in triples(prediction)] == frames


def test_the_salient_words_decide_and_a_clause_may_have_no_intent():
    chosen = {("fly", "go"): 30, ("sleep", "stay"): 9}
    assert triples(decode("never fly just sleep", chosen | {("sleep", "#salience"): 9})) == [[("stay", None, None)]]
    assert triples(decode("never fly just sleep", chosen | {("never", "#salience"): 9})) == []
    assert triples(decode("never fly", {("fly", "go"): 1}, one_intent=True)) == [[("go", None, None)]]


def test_a_doubtful_start_that_changes_nothing_costs_no_confidence():
    chosen = {("fly", "go"): 40, ("away", "go"): 40, ("away", "#clause-start"): 0}
    assert decode("fly away", chosen).confidence > 0.99


def test_each_act_has_its_own_confidence():
    chosen = {("hello", "hi"): 30, ("fly", "go"): 60, ("fly", "#clause-start"): 9, ("rome", "B-go+to"): np.log(1.5)}
    prediction = decode("hello fly rome", chosen)
    confidences = {act.intent: prediction.act_confidence(act) for act in prediction.meaning.acts()}
    assert confidences == pytest.approx({"hi": 1, "go": 0.6}, abs=0.01)
    assert prediction.confidence == pytest.approx(0.6, abs=0.01)


def test_a_listed_value_tips_the_balance_but_does_not_overrule():
    schema = Schema.from_dict({"slots": {"to": {"values": ["New York", "Rome"]}}})
    chosen = {("fly", "go"): 90, ("new", "B-go+to"): -2, ("york", "I-go+to"): -2, ("rome", "B-go+to"): -9}
    assert triples(decode("fly new york not rome", chosen)) == [[("go", None, None)]]
    assert triples(decode("fly new york not rome", chosen, schema=schema)) == [[("go", "to", "new york")]]


def test_a_labelled_turn_is_cut_where_its_values_and_the_model_say():
    text = "hello sleep oslo and fly rome"
    graph = '(a / and :op1 (g / go :to (t / to :op1 "rome")) :op2 (h / hi) :op3 (s / stay :at (a2 / at :op1 "oslo")))'
    decoder, source, logits = made_up(text, {("hello", "hi"): 9, ("sleep", "#clause-start"): 3})
    targets = TurnTargets.encode(decoder.outputs, source, Turn(text, locate(loads(graph), text)))
    assert not targets.clauses
    assert [clause[:2] for clause in targets.aligned(decoder.outputs, source, logits).clauses] == [
        (3, 6),
        (0, 1),
        (1, 3),
    ]


def test_a_joined_turn_knows_its_clauses():
    turn = join(said("Fly rome.", "go", to="rome"), ", and ", said("Hello", "hi"))
    decoder, source, _ = made_up(turn.text, {})
    assert [clause[:2] for clause in TurnTargets.encode(decoder.outputs, source, turn).clauses] == [(0, 3), (3, 5)]


def test_pooling_follows_the_data():
    single = [said("fly rome", "go", to="rome"), said("hello", "hi")] * 4
    shared = Turn(
        "rome", Meaning.from_acts([Act(*names, "rome", None, 0, 4) for names in (("go", "to"), ("stay", "at"))])
    )
    double = join(single[0], " and ", single[1])
    options = TaggerOptions(base="any", pooling="auto")
    found = [design(BLANK, options, turns).pooling for turns in ([*single, double], [double] * 3, [*single, shared])]
    assert found == ["clauses", "tokens", "tokens"]
    assert design(BLANK, options, [*single * 10, shared]).pooling == "clauses"


def test_a_word_of_a_clause_has_one_tag_at_most():
    acts = [Act("go", "to", "york", None, 4, 8), Act("go", "to", "new york", None, 0, 8)]
    decoder, source, _ = made_up("new york", {})
    assert decoder.outputs.encode(source, Meaning.from_acts(acts)).tags == [(0, 0), (1, 1)]


@pytest.mark.parametrize(
    "turns",
    [
        [said("love it", "\u2764\ufe0f"), said("no", "\u200b")],
        [Turn("hi and bye", Meaning.from_acts([Act("hi"), Act("bye")]))],
        [said("mail bob@example.com", "mail", user="bob")],
    ],
)
def test_odd_examples_can_be_learnt(bases, turns):
    learner = make_learner(load_recipe("starter", base=str(bases / "bert"), pooling="clauses"), turns)
    assert learner(learner.examples).isfinite()
    parser = next(learner.candidate_parsers(torch.float32))
    assert [parser.oracle(turn) for turn in turns] == [turn.meaning for turn in turns]


def test_the_intent_for_bare_answers_is_found_by_its_shape_and_gets_every_slot():
    requests = [said("I want to fly to rome", "go", to="rome"), said("find me a bed in oslo", "stay", at="oslo")]
    answers = [said("rome", "reply", to="rome"), said("to paris", "reply", to="paris")]
    assert answering_intent([*requests, said("play jazz", "play", song="jazz")]) is None
    assert answering_intent(requests + answers) == "reply"
    ontology = design(BLANK, TaggerOptions(base="any", pooling="clauses"), requests + answers).ontology
    assert list(ontology.slots["reply"]) == ["to", "at"]


def mentions(schema, text, slots, turns=()):
    schema, words = Schema.from_dict(schema), split_words(text)
    found = MentionFinder(schema, slots, place_synonyms(schema, turns))(text, words)
    return [(text[words[first][0] : words[stop - 1][1]], sorted(names)) for first, stop, names in found]


def test_values_synonyms_and_patterns_are_mentions_of_whole_words():
    schema = {
        "slots": {"city": {"values": ["York", "New York"]}, "code": {"patterns": [r"[A-Z]{2}-\d{3}", "(broken"]}},
        "synonyms": {"bicycle": ["bike"], "van": ["minibus"]},
    }
    turns = [said("a bicycle", "rent", vehicle="bicycle")]
    text = "a Bike or minibus from new  york, Yorkshire, ab-123, AB-1234"
    assert mentions(schema, text, ["city.from", "city.to", "code", "vehicle"], turns) == [
        ("Bike", ["vehicle"]),
        ("minibus", ["vehicle"]),
        ("new  york", ["city.from", "city.to"]),
        ("ab-123", ["code"]),
    ]


def test_a_mention_has_the_words_of_its_value_and_the_whole_of_a_match():
    schema = {"slots": {"land": {"values": ["Togo"]}, "code": {"patterns": [r"\d{4}|\d{6}"]}}}
    assert mentions(schema, "to go with 123456", ["land", "code"]) == [("123456", ["code"])]


def test_a_pattern_that_backtracks_for_ever_counts_as_no_match():
    assert mentions({"slots": {"code": {"patterns": ["(a|aa)+b$"]}}}, "a" * 80 + "c b", ["code"]) == []


@given(st.sampled_from(["7", "12", "3.5"]), st.sampled_from(["kg", "lb", ""]))
def test_a_unit_that_the_marks_leave_out_is_trimmed(number, unit):
    affixes = learn_affixes([said("it weighs 9kg", "send", weight="9"), said("at 6pm", "send", time="6pm")])
    assert list(affixes) == ["weight"]
    act = trimmed(Act("send", "weight", number + unit, None, 2, 2 + len(number + unit)), affixes["weight"])
    assert (act.value, act.end) == (number, 2 + len(number))


def test_particles_are_trimmed_but_an_ending_that_most_values_keep_is_not():
    korean = [said("부산으로 보내", "send", city="부산"), said("대구로 보내", "send", city="대구")]
    assert trimmed(Act("send", "city", "인천으로", None, 0, 4), learn_affixes(korean)["city"]).value == "인천"
    plurals = [said(f"two {word}", "buy", item=word) for word in ("hats", "cups")] + [said("pens", "buy", item="pen")]
    assert learn_affixes(plurals) == {}
    assert learn_affixes([said("on Mondays", "open", day="Monday"), said("ACC4821", "pay", kind="ACC")]) == {}


@pytest.mark.parametrize("address", ["a_b+c@mail.example.net", "o'neil@example.ie", "https://example.com/a?b=1"])
def test_an_address_is_one_word_without_the_final_stop(address):
    text = f"Use ({address}) or {address}."
    assert [text[slice(*span)] for span in split_words(text, True)] == ["Use", "(", address, ")", "or", address, "."]


def test_an_oracle_keeps_two_frames_of_one_intent():
    turn = join(said("fly rome", "go", to="rome"), " and ", said("fly oslo", "go", to="oslo"))
    decoder, source, _ = made_up(turn.text, {})
    outputs = decoder.outputs
    assert dumps(outputs.decode(source, *outputs.encode_parts(source, turn.meaning))) == dumps(turn.meaning)


def test_a_value_inside_an_address_splits_addresses_and_keeps_the_names_of_emoji():
    text = "write to anna@example.com"
    turn = Turn(text, Meaning.from_acts([Act("write", "name", "anna", None, 9, 13)]))
    encoder = make_learner(load_recipe("starter"), [turn]).encoder
    assert (9, 13) in encoder.encode(text)[0].turn.spans
    assert encoder.encode("\U0001f355")[0].turn.pieces == [sum(encoder.encode("slice of pizza")[0].turn.pieces, ())]
