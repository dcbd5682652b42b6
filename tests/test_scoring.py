import json
import random
import re
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_penman import TABLE, meanings

import armilu
from armilu import Bio, DataError, GraphError, from_bio, score
from armilu.files import bundled
from armilu.notation.frame import fold
from armilu.scoring.flatten import flatten


def write_graphs(path, graphs):
    path.write_text("".join(json.dumps({"penman": graph}) + "\n" for graph in graphs))
    return path


@pytest.mark.parametrize(
    ("prediction", "reference"),
    [
        ('(x / hotel-inform :Parking "YES" :Price "cheap" :Price "cheap")', TABLE[0]),
        ('(a / and :op1 (r / Restaurant-Inform :Area "centre") :op2 (h / Hotel-Inform :Area "centre"))', TABLE[4]),
        ('(t / Train-Inform :Day (x / Other :op1 "sameday"))', TABLE[5]),
        ('(f / Find :Name "cafe\u0301")', '(f / Find :Name "caf\u00e9")'),
        ("(x / and)", "(a / and)"),
    ],
)
def test_what_comparison_ignores(prediction, reference):
    assert score([prediction], [reference])["turn_accuracy"] == 1


@given(meanings, st.sampled_from([None, 2]))
def test_a_graph_flattens_to_its_acts(meaning, indent):
    acts = {tuple("none" if part is None else fold(part) for part in act[:3]) for act in meaning.acts()}
    assert flatten(armilu.dumps(meaning, indent))[2] == acts


@given(st.sampled_from(TABLE), st.integers(0, 100), st.integers(0, 8), st.text('()/:"# {}\n\\%0ah', max_size=4))
def test_malformed_means_what_the_reader_refuses(graph, at, cut, inserted):
    graph = graph[:at] + inserted + graph[at + cut :]
    try:
        meaning = armilu.loads(graph)
    except GraphError as error:
        with pytest.raises(GraphError, match=re.escape(str(error))):
            flatten(graph)
    else:
        assert flatten(graph) == flatten(meaning)


def test_four_of_ten_slots():
    def graph(size):
        return "(f / Find " + " ".join(f':s{n} "v"' for n in range(size)) + ")"

    scores = score([graph(4)], [graph(10)])
    assert (scores["slot_precision"], scores["slot_recall"], scores["slot_support"]) == (1, 0.4, 10)
    assert (scores["slot_f1"], scores["turn_accuracy"]) == (pytest.approx(4 / 7), 0)


def test_a_value_that_opens_with_an_inside_tag_is_repaired():
    guess, gold = (from_bio(Bio(["a", "b"], [[f"{first}-H+Name"], ["I-H+Name"]], [])) for first in "IB")
    assert score([guess], [gold])["slot_f1"] == 1


def test_the_three_levels_differ():
    scores = score(['(t / Taxi :Area "north")'], ['(h / Hotel :Area "north")'])
    assert (scores["intent_f1"], scores["slot_f1"], scores["intent_slot_f1"]) == (0, 1, 0)


def test_turn_accuracy_compares_inner_frames():
    graph = '(r / Route :From (p / Place :Name "{}") :To (p2 / Place :Name "{}"))'
    scores = score([graph.format("a", "b")], [graph.format("b", "a")])
    assert (scores["intent_slot_f1"], scores["turn_accuracy"]) == (1, 0)


def test_only_coreference_f1_sees_links():
    scores = score([TABLE[5], TABLE[5].replace("tuesday", "monday")], [TABLE[5]] * 2)
    assert (scores["coreference_f1"], scores["turn_accuracy"]) == (0.5, 1)


def test_malformed_predictions_are_wrong_and_counted():
    scores = score(["(g / bye)", "", "(g / bye", "(a / and))", None], ["(g / bye)"] * 3 + ["(a / and)"] * 2)
    assert (scores["turns"], scores["malformed"], scores["turn_accuracy"]) == (5, 4, 0.2)


@pytest.mark.parametrize(
    ("predictions", "references", "cause"),
    [
        (["(g / bye)"] * 2, ["(g / bye)", "(g / bye"], "row 2 .* line 1, column 9"),
        (["(g / bye)"], [], "1 predictions but 0 references"),
        ([], [], "no turns"),
        ("(g / bye)", "(g / bye)", "lists of graphs"),
    ],
)
def test_bad_references_are_refused(predictions, references, cause):
    with pytest.raises(DataError, match=cause):
        score(predictions, references)


def test_the_interval_matches_scipy():
    from scipy.stats import binomtest

    interval = score(["(g / bye)"] * 7 + ["(a / and)"] * 3, ["(g / bye)"] * 10)["turn_accuracy_interval"]
    assert interval == pytest.approx(list(binomtest(7, 10).proportion_ci(method="wilson")))


def test_slot_f1_matches_seqeval():
    """Both apply where a token has one tag, no word repeats and every turn has a slot."""
    from seqeval import metrics

    generator, tokens = random.Random(0), list("abcdefgh")
    tags = ["O", "O", "B-x", "I-x", "B-y", "I-y"]
    gold = [["B-x", *generator.choices(tags, k=7)] for _ in range(300)]
    guess = [
        [turn[0], *(tag if generator.random() < 0.8 else generator.choice(tags) for tag in turn[1:])] for turn in gold
    ]

    def graphs(turns):
        listed = ([[] if tag == "O" else [f"{tag[:2]}Find+{tag[2:]}"] for tag in turn] for turn in turns)
        return [armilu.dumps(from_bio(Bio(tokens, turn, ["Find"]))) for turn in listed]

    scores = score(graphs(guess), graphs(gold))
    assert 0.5 < scores["slot_f1"] < 0.9
    for key in ("f1", "precision", "recall"):
        assert scores[f"slot_{key}"] == pytest.approx(getattr(metrics, f"{key}_score")(gold, guess))


def test_the_command_the_function_and_the_metric_agree(cli, tmp_path):
    import evaluate

    predictions = [*TABLE[1:], "(broken"]
    files = [
        "--predictions",
        write_graphs(tmp_path / "p", predictions),
        "--references",
        write_graphs(tmp_path / "r", TABLE),
    ]
    expected = score(predictions, TABLE)
    assert json.loads(cli("score", *files, "--json").out) == expected
    assert evaluate.load(str(bundled("metric_script"))).compute(predictions=predictions, references=TABLE) == expected
    assert "scored as wrong: 1" in cli("score", *files).out


def test_the_command_names_the_line_of_a_bad_reference(cli, tmp_path):
    path = tmp_path / "graphs.jsonl"
    path.write_bytes(b'\xef\xbb\xbf{"penman": "(a / and)"}\r\n\r\n{"penman": "(a / and"}\r\n')
    assert "graphs.jsonl, line 3: malformed" in cli("score", "--predictions", path, "--references", path).refusal


def test_the_command_refuses_rows_in_another_order(cli, tmp_path):
    for name, ids in (("p", "ab"), ("r", "ba")):
        (tmp_path / name).write_text("".join(json.dumps({"id": n, "penman": "(a / and)"}) + "\n" for n in ids))
    assert "line 1: id 'a'" in cli("score", "--predictions", tmp_path / "p", "--references", tmp_path / "r").refusal


def test_the_metric_loads_from_the_hub_and_its_card_runs(cli, hub):
    assert cli("push", "metric", "me/graph-score").status == 0
    repo = hub.repos["space", "me/graph-score"]
    assert repo.private
    (snippet,) = re.findall(r"```python\n(.*?)```", repo.files["README.md"].decode(), re.S)
    assert 'evaluate.load("me/graph-score")' in snippet
    exec(snippet, names := {})
    assert names["scores"]["slot_recall"] == 0.5


def test_the_metric_without_the_package_does_not_send_users_to_pypi(tmp_path, monkeypatch):
    import evaluate

    folder = shutil.copytree(bundled("metric_script"), tmp_path / "graphs")
    (folder / "metric_script.py").rename(folder / "graphs.py")
    monkeypatch.setitem(sys.modules, "armilu", None)
    with pytest.raises(ImportError, match="not on PyPI") as refusal:
        evaluate.load(str(folder))
    assert "install armilu" not in str(refusal.value)
