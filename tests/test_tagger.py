import itertools
import json

import numpy as np
import pytest
import torch
from conftest import KINDS
from hypothesis import given
from hypothesis import strategies as st
from test_generator import TURNS

import armilu
from armilu import loads, locate
from armilu.data.dataset import open_dataset
from armilu.models.networks import load_network
from armilu.models.ontology import Ontology
from armilu.models.tagger.config import AUTO_CLASS, TaggerConfig
from armilu.models.tagger.crf import log_partition, viterbi
from armilu.models.tagger.model import Decoder
from armilu.models.tagger.torch_engine import features
from armilu.training.recipe import load_recipe
from armilu.training.run import make_learner


def decode(text, graphs, chosen, threshold=0.5, **settings):
    """Decode made-up logits. `chosen` maps (word, or None for the turn, and output name) to a logit."""
    ontology = Ontology.from_meanings(locate(loads(graph), text) for graph in graphs)
    decoder = Decoder(
        TaggerConfig(
            context_turns=0, max_length=100, lowercase=False, threshold=threshold, ontology=ontology, **settings
        )
    )
    outputs = decoder.outputs
    (source,) = armilu.load().encoder.encode(text)
    logits = np.full((len(source.ids), len(outputs.names)), -20, np.float32)
    positions = {text[slice(*span)]: at for span, at in zip(source.turn.spans, source.word_positions(), strict=True)}
    later_pieces = sorted(set(range(1, len(source.ids))) - set(source.word_positions()))
    logits[later_pieces] = 20
    for (word, name), logit in chosen.items():
        logits[positions.get(word, source.cls_position), outputs.names.index(name)] = logit
    return decoder.decode(source, logits)


def test_intents_that_were_never_seen_together_combine():
    graphs = ['(h / Hotel :Price (p / Price :op1 "cheap"))', '(t / Taxi :Dest (d / Dest :op1 "station"))']
    chosen = {("cheap", "B-Hotel+Price"): 9, ("station", "B-Taxi+Dest"): 9, (None, "Hotel"): 9, (None, "Taxi"): 9}
    meaning, confidence, *_ = decode("a cheap hotel and a taxi to the station", graphs, chosen)
    assert meaning.frames == tuple(loads(graph).frames[0] for graph in graphs)
    assert confidence > 0.99
    assert armilu.score([meaning], [armilu.Meaning(meaning.frames[::-1])])["turn_accuracy"] == 1


def test_values_are_whole_words_cut_from_the_text():
    text = "Leave \u200b Stansted at 17:15, please."
    graph = '(t / Train :From (f / From :op1 "Stansted") :At (a / At :op1 "17:15"))'
    meaning, *_ = decode(
        text, [graph], {("Stansted", "B-Train+From"): 9, ("17:15", "I-Train+At"): 9, (None, "Train"): 9}
    )
    assert [text[act.start : act.end] for act in meaning.acts()] == ["Stansted", "17:15"]


@pytest.mark.parametrize("turn", TURNS[-3:], ids=lambda turn: turn.text)
def test_words_that_the_tokenizer_cannot_spell_are_cut_from_the_text(bases, turn):
    parser = next(
        make_learner(load_recipe("tagger", base=str(bases / "bert")), TURNS[-3:]).candidate_parsers(torch.float32)
    )
    assert parser.oracle(turn).acts(turn.text) == turn.meaning.acts(turn.text)


TRIP = ['(t / Taxi :From (f / From :op1 "new" :op2 "york") :To (t2 / To :op1 "new" :op2 "york"))', "(b / Bye)"]


@pytest.mark.parametrize(("overlaps", "slots"), [(True, ["From", "To"]), (False, ["To"])])
def test_words_have_several_tags_only_if_they_did_in_training(overlaps, slots):
    chosen = {("new", "B-Taxi+From"): 1, ("new", "B-Taxi+To"): -1, ("york", "I-Taxi+To"): 5, (None, "Taxi"): 9}
    acts = decode("new york", TRIP, chosen, overlaps=overlaps).meaning.acts()
    assert ([act.slot for act in acts], acts[-1].value) == (slots, "new york")


@pytest.mark.parametrize(
    ("chosen", "settings", "intents"),
    [
        ({(None, "Taxi"): 2, (None, "Bye"): 2}, {}, ["Bye"]),
        ({(None, "Taxi"): 9}, {}, ["Taxi"]),
        ({(None, "Taxi"): -1, ("new", "B-Taxi+To"): 3}, {}, ["Taxi"]),
        ({(None, "Taxi"): -9, ("new", "B-Taxi+To"): 3}, {}, []),
        ({(None, "Bye"): -9}, {"one_intent": True}, ["Bye"]),
        ({(None, "Taxi"): 2, (None, "Bye"): 2}, {"joint_decoding": False}, ["Bye", "Taxi"]),
        ({(None, "Taxi"): -9, ("new", "B-Taxi+To"): 3}, {"joint_decoding": False}, ["Taxi"]),
    ],
)
def test_an_intent_and_its_slots_are_weighed_together(chosen, settings, intents):
    assert [frame.intent for frame in decode("new york", TRIP, chosen, **settings).meaning.frames] == intents


@pytest.mark.parametrize(("bus", "intents"), [(-2, ["Taxi"]), (2, ["Taxi"]), (9, ["Taxi", "Bus"])])
def test_an_intent_falls_with_the_words_that_another_one_wins(bus, intents):
    chosen = {("new", "B-Taxi+To"): 8, ("new", "B-Bus+To"): 4, (None, "Taxi"): 9, (None, "Bus"): bus}
    meaning, *_ = decode("new york", [*TRIP, '(b / Bus :To (t / To :op1 "new"))'], chosen, overlaps=False)
    assert [frame.intent for frame in meaning.frames] == intents


@given(st.integers(0, 10**6))
def test_the_search_and_the_total_agree_with_trying_every_way(seed):
    odds = np.random.default_rng(seed).normal(0, 3, (3, 4))
    ways = []
    for outputs in itertools.product([None, 0, 1, 2, 3], repeat=len(odds)):
        gains = [0.0]
        for word, output in ((word, output) for word, output in enumerate(outputs) if output is not None):
            continues = word and output % 2 and outputs[word - 1] in (output - 1, output)
            costs = ([0, 4] if continues else [4]) if output % 2 else [0]
            gains = [gain + odds[word, output] - cost for gain in gains for cost in costs]
        ways += gains
    assert viterbi(odds.tolist(), [0, 1]).score == pytest.approx(max(ways))
    assert log_partition(odds, False, np.logaddexp, np.logaddexp.reduce) == pytest.approx(np.logaddexp.reduce(ways))
    apart = [log_partition(odds[:, n : n + 2], False, np.logaddexp, np.logaddexp.reduce) for n in (0, 2)]
    assert log_partition(odds, True, np.logaddexp, np.logaddexp.reduce) == pytest.approx(sum(apart))


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize(("threshold", "frames", "confidence"), [(0.55, 1, 0.6), (0.65, 0, 0.4)])
def test_the_threshold_decides(threshold, frames, confidence, whole):
    prediction = decode("bye", ["(b / Bye)"], {(None, "Bye"): np.log(0.6 / 0.4)}, threshold, joint_decoding=whole)
    assert (len(prediction.meaning.frames), prediction.confidence) == (frames, pytest.approx(confidence))


@pytest.mark.parametrize("kind", ["bert-tagger", "mt5-tagger"])
def test_an_export_parses_as_its_checkpoint_does(cli, trained, data, tmp_path, kind):
    assert cli("export", "--model", trained(kind), "--out", tmp_path / "int8", "--data", data).status == 0
    before, after = (
        json.loads(cli("evaluate", "--model", m, "--data", data, "--json").out)
        for m in (trained(kind), tmp_path / "int8")
    )
    assert before.pop("calibration")["error"] == pytest.approx(after.pop("calibration")["error"], abs=0.02)
    assert before == after
    assert "int8 ONNX" in (tmp_path / "int8" / "README.md").read_text()
    assert b"site-packages" not in (tmp_path / "int8" / "model.onnx").read_bytes()
    assert "already exists" in cli("export", "--model", trained(kind), "--out", tmp_path / "int8").refusal


@pytest.mark.parametrize("kind", KINDS)
def test_bf16_gives_the_graphs_of_fp32(trained, data, kind):
    turns = open_dataset(data).turns("validation")
    texts, contexts = [turn.text for turn in turns], [turn.context for turn in turns]
    fast, exact = (armilu.load(trained(kind), precision=name).parse(texts, contexts) for name in ("bf16", "fp32"))
    assert [parse.penman for parse in fast] == [parse.penman for parse in exact]


@pytest.mark.parametrize("kind", ["bert-tagger", "mt5-tagger"])
def test_the_engine_computes_what_the_stock_network_does(trained, kind):
    parser, network = armilu.load(trained(kind), precision="fp32"), load_network(trained(kind), AUTO_CLASS)
    inputs = [parser.encoder.encode(text, ["Is monday good ?"])[0] for text in ("Thank you", "I need a cheap hotel")]
    for source, logits in zip(inputs, parser.model.engine(inputs), strict=True):
        expected = network(**features(network, [source])).logits[0].detach().numpy()
        assert logits[: len(source.ids)] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("base", ["bert", "mt5"])
def test_a_tagger_with_fewer_layers_keeps_the_first_and_loads_again(bases, tmp_path, base):
    whole, shallow = (make_learner(load_recipe("tagger", base=str(bases / base), layers=n), TURNS[-3:]) for n in (0, 1))
    shallow.save(tmp_path, shallow.config)
    kept, weights = load_network(tmp_path, AUTO_CLASS).state_dict(), whole.network.state_dict()
    assert kept.keys() < weights.keys()
    torch.testing.assert_close(kept, {name: weights[name] for name in kept})


def test_a_generator_is_not_exported(cli, trained, tmp_path):
    assert (
        "a generator cannot be exported"
        in cli("export", "--model", trained("t5-compact"), "--out", tmp_path / "int8").refusal
    )
    assert not list(tmp_path.iterdir())
