import json
import random

import pytest

from armilu import Act, Meaning, dumps, loads
from armilu.data.dataset import open_dataset
from armilu.evaluation import predictions
from armilu.evaluation.predictions import SystemOutput
from armilu.notation import Turn
from armilu.scoring.breakdown import by_label, by_partition, partitions_of
from armilu.scoring.metric import count_turns, exact_matches
from armilu.scoring.significance import paired_test

RIGHT, WRONG = "(b / Bye)", "(a / and)"


def write_predictions(path, turns, change=lambda turn: dumps(turn.meaning)):
    path.write_text("".join(json.dumps({"id": turn.id, "penman": change(turn)}) + "\n" for turn in turns))
    return path


def test_the_rule_of_each_partition():
    cases = [
        ("I do n't care", '(h / Hotel :Area "dontcare")', {"negation", "implicit"}),
        ("I don\u2019t, notably", '(h / Hotel :Area "north" :Wifi "no")', {"negation", "multi_label"}),
        ("Another note", "(h / Hotel)", {"implicit"}),
        ("Thanks", "(t / Thank)", set()),
        ("Thanks, yes", '(a / and :op1 (t / Thank) :op2 (h / Hotel :Wifi "yes"))', {"implicit", "multi_label"}),
        ("Where?", '(h / Hotel :Addr "?" :Addr "?")', {"question"}),
        ("Well", "(a / and)", set()),
    ]
    turns = [Turn(text, loads(graph)) for text, graph, _ in cases]
    assert partitions_of(turns) == [expected for _, _, expected in cases]
    sides = by_partition(turns, [True, False, *[True] * 5])["negation"]
    assert [(side["turns"], side["turn_accuracy"]) for side in sides.values()] == [(2, 0.5), (5, 1)]
    assert by_partition(turns[:1], [True])["question"]["in"] == {"turns": 0, "turn_accuracy": None, "interval": None}


def test_labels_are_scored_and_confused_under_their_own_names():
    guesses = [loads('(t / Taxi :From "Ely" :Day "monday")'), loads('(t / Train :To "Ely")')]
    references = [loads('(t / Train :To "ely")')] * 2
    slots, intents = (by_label(guesses, references, level) for level in ("slot", "intent"))
    assert slots["scores"]["To"] == {"f1": pytest.approx(2 / 3), "precision": 1, "recall": 0.5, "support": 2}
    assert [tuple(row.values()) for row in slots["confusions"]] == [("To", "From", 1), (None, "Day", 1)]
    assert intents["confusions"] == [{"reference": "Train", "prediction": "Taxi", "count": 1}]


def lead(first, second, dialogues):
    tables = (count_turns([RIGHT if ok else WRONG for ok in side], [RIGHT] * len(side)) for side in (first, second))
    return paired_test(*tables, dialogues)["turn_accuracy"]


def test_the_paired_test_matches_scipys():
    from scipy.stats import binomtest, bootstrap

    rng = random.Random(0)
    first, second = ([rng.random() < share for _ in range(300)] for share in (0.7, 0.76))
    gaps, found = [b - a for a, b in zip(first, second, strict=True)], lead(first, second, range(300))
    assert found["p"] == pytest.approx(binomtest(gaps.count(1), 300 - gaps.count(0)).pvalue, abs=0.015)
    expected = bootstrap([gaps], lambda some, axis: some.mean(axis), method="percentile", rng=0).confidence_interval
    assert found["interval"] == pytest.approx(list(expected), abs=0.005)


def test_a_lead_in_one_dialogue_proves_nothing():
    first, second = [False] * 30 + [True] * 30, [True] * 60
    assert lead(first, second, range(60))["p"] < 0.001
    assert lead(first, second, [n // 30 for n in range(60)])["p"] == 1


def test_a_system_does_not_differ_from_itself(cli, data):
    scores = json.loads(cli("compare", "starter", "starter", "--data", data, "--json").out)
    assert (scores["turn_accuracy"]["p"], scores["slot_f1"]["interval"], scores["dialogues"]) == (1, [0, 0], 3)


def test_a_model_is_compared_with_a_file(cli, trained, data, tmp_path):
    empty = write_predictions(tmp_path / "empty.jsonl", open_dataset(data).turns("train"), lambda _: WRONG)
    rows = cli("compare", empty, trained("bert-tagger"), "--data", data, "--split", "train").out.splitlines()
    assert " ".join(rows[4].split()) == "Turn accuracy 0.0 100.0 +100.0 (+100.0 to +100.0) 0.0001 yes"


def test_two_systems_are_compared_inside_each_partition(cli, data, tmp_path):
    turns = open_dataset(data).turns("test")
    right = write_predictions(tmp_path / "a.jsonl", turns, lambda turn: dumps(turn.meaning))
    worse = write_predictions(tmp_path / "b.jsonl", turns, lambda t: WRONG if "?" in t.text else dumps(t.meaning))
    found = json.loads(cli("compare", worse, right, "--data", data, "--json").out)
    assert found["turn_accuracy"]["difference"] == pytest.approx(1 / 3)
    assert (found["partitions"]["question"]["difference"], found["partitions"]["negation"]) == (1, None)
    printed = " ".join(cli("compare", worse, right, "--data", data).out.split())
    assert "Turn accuracy in Question 0.0 100.0 +100.0" in printed and "Negation" not in printed


def test_evaluate_prints_partitions_and_labels(cli, data, tmp_path):
    turns = open_dataset(data).turns("test")
    path = write_predictions(tmp_path / "p.jsonl", turns, lambda t: "(broken" if "?" in t.text else dumps(t.meaning))
    scores = json.loads(cli("evaluate", "--predictions", path, "--data", data, "--json").out)
    assert (scores["turn_accuracy"], scores["malformed"], scores["by_slot"]["Addr"]["recall"]) == (2 / 3, 3, 0)
    lines = [" ".join(line.split()) for line in cli("evaluate", "--predictions", path, "--data", data).out.splitlines()]
    assert {"Question 3 0.0 (0.0 to 56.1) 6 100.0 (61.0 to 100.0)", "general-thank 100.0 100.0 100.0 3"} <= set(lines)


@pytest.mark.parametrize(
    ("kept", "cause"), [(slice(1, None), "line 1: id"), (slice(5), "5 predictions, but the split has 9")]
)
def test_predictions_of_other_turns_are_refused(cli, data, tmp_path, kept, cause):
    path = write_predictions(tmp_path / "p.jsonl", open_dataset(data).turns("test")[kept])
    assert cause in cli("evaluate", "--predictions", path, "--data", data).refusal


AREA = {"intent": "inform", "domain": "hotel", "slot": "area", "value": "north"}
PHONE = {"intent": "request", "domain": "hotel", "slot": "phone"}
THANK = {"intent": "thank", "domain": "", "slot": ""}
BY_KIND = {"categorical": [], "non-categorical": [AREA], "binary": [PHONE, THANK]}


@pytest.mark.parametrize(
    "row",
    [
        {"predict": [["hotel-inform", "area", "north"], ["hotel-request", "phone", "?"], ["thank", "none", "none"]]},
        {"predict": [["inform", "hotel", "area", "north"], ["request", "hotel", "phone", ""], ["thank", "", "", ""]]},
        {"predict": BY_KIND, "golden": {}},
        {"utterance": "North, thanks. Phone?", "predictions": {"dialogue_acts": BY_KIND}},
        {"predictions": {"dialogue_acts": [AREA, PHONE | {"value": ""}, THANK | {"value": ""}]}},
    ],
)
def test_each_of_convlabs_outputs_is_scored(cli, tmp_path, row):
    acts = [Act("hotel-inform", "area", "north"), Act("hotel-request", "phone", "?"), Act("thank")]
    (tmp_path / "output.json").write_text(json.dumps([row], indent=2))
    references = write_predictions(tmp_path / "gold.jsonl", [Turn("", Meaning.from_acts(acts))])
    printed = cli("score", "--predictions", tmp_path / "output.json", "--references", references, "--json").out
    assert json.loads(printed)["turn_accuracy"] == 1


def test_convlabs_output_in_another_order_is_refused(cli, tmp_path):
    turns = [Turn("", Meaning.from_acts([Act(intent)])) for intent in ("thank", "bye", "greet")]
    references, path = write_predictions(tmp_path / "gold.jsonl", turns), tmp_path / "output.json"
    for order, status in ((("thank", "bye", "other"), 0), (("bye", "thank", "greet"), 1)):
        path.write_text(json.dumps([{"predict": [], "golden": [[intent, "none", "none"]]} for intent in order]))
        done = cli("score", "--predictions", path, "--references", references)
        assert (done.status, "sort both alike" in done.err) == (status, bool(status))


def test_one_stretch_of_convlabs_output_in_another_order_is_refused(cli, tmp_path):
    intents = ["thank", "bye"] * 100
    references = write_predictions(tmp_path / "gold.jsonl", [Turn("", loads(f"(a / {name})")) for name in intents])
    intents[150:190] = intents[151:191]
    (path := tmp_path / "output.json").write_text(
        json.dumps([{"predict": [], "golden": [[intent, "none", "none"]]} for intent in intents])
    )
    assert "151: from here on" in cli("score", "--predictions", path, "--references", references).refusal


@pytest.mark.parametrize(
    "row",
    [{"predict": [AREA], "golden": BY_KIND}, {"predictions": {"dialogue_acts": [AREA]}, "dialogue_acts": BY_KIND}],
)
def test_convlabs_output_is_scored_against_its_own_golden_acts(cli, tmp_path, row):
    (path := tmp_path / "output.json").write_text(json.dumps([row]))
    scores = json.loads(cli("score", "--predictions", path, "--references", path, "--json").out)
    assert (scores["intent_precision"], scores["intent_recall"]) == (1, pytest.approx(1 / 3))


def test_a_file_is_not_taken_for_a_model(cli, data, tmp_path):
    (path := tmp_path / "p.jsonl").write_text(json.dumps({"penman": RIGHT, "confidence": "high"}))
    assert "it is a file" in cli("evaluate", "--model", path, "--data", data).refusal
    assert "must be a number from 0 to 1, not 'high'" in cli("compare", path, "starter", "--data", data).refusal
    assert "none.jsonl: no such file" in cli("compare", tmp_path / "none.jsonl", "starter", "--data", data).refusal


def test_each_missed_label_is_one_confusion():
    found = by_label(
        [loads("(a / and :op1 (t / T) :op2 (u / U))")], [loads("(a / and :op1 (v / V) :op2 (w / W))")], "intent"
    )
    assert sum(row["count"] for row in found["confusions"]) == 2


def test_malformed_predictions_keep_their_place_and_their_text(tmp_path):
    graphs = ["(g / bye)", "", "(g / bye", "(g / bye))", "(g / bye)"]
    turns = [Turn("Bye", loads("(g / bye)"), number=n) for n in range(5)]
    predictions.write_predictions(tmp_path / "file.jsonl", turns, list(map(SystemOutput, graphs)))
    assert [output.graph for output in predictions.read_predictions(tmp_path / "file.jsonl", turns)] == graphs
    assert exact_matches(graphs, [turn.meaning for turn in turns]) == [True, False, False, False, True]
