import random
import re
import subprocess
import sys
from functools import cache

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from test_penman import TABLE

import armilu
from armilu import dumps, loads, locate
from armilu.models.generator.engine import T5Engine
from armilu.models.onednn import supports_int8
from armilu.notation import Turn
from armilu.training.recipe import load_recipe
from armilu.training.run import make_learner

SPELLINGS = ["compact", "penman"]
CONTEXT = ("a train on tuesday", "The Ashley Hotel is near .")
CASES = [
    ("a cheap one with parking", TABLE[0]),
    ("with wifi , and where ?", TABLE[1]),
    ("thanks", TABLE[2]),
    ("well", TABLE[3]),
    ("a hotel and a restaurant in the centre", TABLE[4]),
    ("on the same day", TABLE[5]),
    ("the way to the Eagles game", TABLE[6]),
    ("Ashley", TABLE[7]),
    ("book it", '(h / Hotel-Inform :Name "Ashley Hotel")'),
    ("4 of us for 4 nights", '(h / Hotel-Inform :People (p / People :op1 "4") :Stay (s / Stay :op1 "4"))'),
    ("from 大阪 to 東京 🙂 or 🙃", '(t / Taxi :To (t2 / To :op1 "東京") :Mood (m / Mood :op1 "🙃"))'),
    ("café jello for £12.50", '(t / Taxi :To (t2 / To :op1 "café" :op2 "jello") :Fare (f / Fare :op1 "£12.50"))'),
    ("to king 's college", '(t / Taxi :To (t2 / To :op1 "king" :op2 "\'s" :op3 "college"))'),
]
TURNS = [Turn(text, locate(loads(graph), text), CONTEXT) for text, graph in CASES]


@cache
def untrained(base, spelling):
    learner = make_learner(load_recipe("generator", base=str(base), spelling=spelling), TURNS).eval()
    return next(learner.candidate_parsers(torch.float32))


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("turn", TURNS, ids=lambda turn: turn.text)
@pytest.mark.parametrize("family", ["mt5", "t5"])
def test_every_kind_of_graph_survives_its_tokens(bases, family, spelling, turn):
    meaning = untrained(bases / family, spelling).oracle(turn)
    assert dumps(meaning) == dumps(turn.meaning)
    assert meaning.acts(turn.text) == turn.meaning.acts(turn.text)


def test_the_compact_spelling_is_short_and_copies_rare_constants(bases):
    parser = untrained(bases / "mt5", "compact")

    def spelt(turn):
        tokens = parser.model.output_encoder.encode(parser.encoder.encode(turn.text, turn.context)[0], turn.meaning)
        return " ".join(map(parser.encoder.tokenizer.id_to_token, tokens))

    assert spelt(TURNS[0]) == "<intent:Hotel-Inform> <slot:Price> ▁cheap <slot:Parking> <value:yes> </s>"
    assert spelt(TURNS[8]).startswith("<intent:Hotel-Inform> <slot:Name> <copy> ")


@pytest.mark.parametrize("spelling", SPELLINGS)
@given(text=st.text("ab 4東,", max_size=20), seed=st.integers(0, 10**6), length=st.integers(0, 150))
def test_any_walk_through_the_grammar_is_a_good_graph(bases, spelling, text, seed, length):
    parser, text, generator = untrained(bases / "mt5", spelling), f"a {text}", random.Random(seed)
    constraint = parser.model.output_encoder.constraint(parser.encoder.encode(text, CONTEXT)[0])
    for _ in range(length):
        if constraint.allowed:
            constraint.take(generator.choice(constraint.allowed))
    meaning = constraint.meaning()
    assert loads(dumps(meaning)) == meaning
    for act in meaning.acts():
        assert act.slot is None or act.slot in parser.config.ontology.slots[act.intent]
        assert act.start is None or text[act.start : act.end].split() == act.value.split()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_model_that_favours_a_sentinel_still_writes_good_graphs(bases, spelling):
    learner = make_learner(load_recipe("generator", base=str(bases / "mt5"), spelling=spelling), TURNS).eval()
    network, sentinel = learner.network, learner.tokenizer.convert_tokens_to_ids("<extra_id_0>")
    ids = torch.tensor([learner.examples[0].source.ids])

    def parses():
        parser = next(learner.candidate_parsers(torch.float32))
        return parser.parse([turn.text for turn in TURNS], [CONTEXT] * len(TURNS))

    unbiased = parses()
    state = network(ids, decoder_input_ids=ids[:, :1] * 0, output_hidden_states=True).decoder_hidden_states[-1]
    network.lm_head.weight.data[sentinel] = 1000 * state.detach().flatten()
    assert network.generate(ids, max_new_tokens=1)[0, -1] == sentinel
    assert parses() == unbiased
    assert all(loads(parse.penman) == parse.meaning for parse in unbiased)


@pytest.mark.parametrize("base", ["t5", "t5-untied", "mt5"])
def test_the_engine_computes_what_the_stock_network_does(bases, base):
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(bases / base).eval()
    inputs, output, allowed = [[5, 6, 7, 8, 1], [9, 1], [7, 8, 9] * 50], [0, *range(20, 60)], [3, 30, 11]
    decoding, rows = T5Engine.load(bases / base, network.device, torch.float32).start(inputs), [0, 1, 2]
    for step in range(1, len(output)):
        for row, token, probability in zip(rows, *decoding.choose([allowed] * len(rows)), strict=True):
            logits = network(torch.tensor([inputs[row]]), decoder_input_ids=torch.tensor([output[:step]])).logits
            expected, best = logits[0, -1, allowed].softmax(0).max(0)
            assert (token, probability) == (allowed[best], pytest.approx(expected.item(), abs=1e-4))
        kept = list(range(step in (5, 20), len(rows)))
        rows = [rows[n] for n in kept]
        decoding.advance(kept, [output[step]] * len(rows))


@pytest.mark.skipif(not supports_int8(torch.device("cpu")), reason="this processor has no VNNI")
@pytest.mark.parametrize("base", ["t5", "mt5"])
def test_the_encoder_in_int8_is_close_to_fp32_and_blind_to_its_batch(bases, base):
    exact, quick = (T5Engine.load(bases / base, torch.device("cpu"), torch.float32, int8) for int8 in (False, True))
    inputs = [[7, 8, 9] * 5, [5, 6, 7, 8, 1]]
    expected, found = (engine.start(inputs).encoded for engine in (exact, quick))
    assert 0 < (found - expected).norm() < 0.03 * expected.norm()
    assert torch.allclose(quick.start(inputs[:1]).encoded[0], found[0], atol=1e-4)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_batch_gives_what_each_turn_gives_alone(bases, spelling):
    parser, texts = untrained(bases / "mt5", spelling), [turn.text for turn in TURNS] * 3
    alone = [parser.parse(text, CONTEXT).penman for text in texts[: len(TURNS)]]
    assert len(set(alone)) > 1
    assert [parse.penman for parse in parser.parse(texts, [CONTEXT] * len(texts))] == alone * 3


def test_a_generator_parses_without_transformers(trained):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "armilu",
        "parse",
        "Thank you!",
        "--model",
        trained("t5-compact"),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("(")
    assert not re.search(r"\| +transformers$", done.stderr, re.M)


def test_stock_generate_writes_a_readable_graph(trained):
    folder = trained("mt5-penman")
    (source,) = armilu.load(folder).encoder.encode("I need a cheap hotel in the north .")
    tokens = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).generate(torch.tensor([source.ids]))
    assert (
        transformers.AutoTokenizer.from_pretrained(folder).decode(tokens[0], skip_special_tokens=True)
        == '( Hotel-Inform :Price ( Price :op1 " cheap " ) :Area ( Area :op1 " north " ) )'
    )
