"""`armilu train --unlabelled`: the turns that are read, the teachers' vote, and the run that learns from it."""

import json
from functools import partial
from pathlib import Path

import pytest
from conftest import ROOT
from stopped_runs import assert_resuming_gives_the_same_files
from test_training import launch

import armilu
from armilu.data.dataset import open_dataset
from armilu.data.typed_acts import parse_acts, typed_meaning
from armilu.models.model import Prediction
from armilu.models.ontology import Ontology
from armilu.notation import Turn
from armilu.training.recipe import load_recipe
from armilu.training.run_folder import RunFolder
from armilu.training.teachers import learnt_by_teachers
from armilu.training.unlabelled import Unlabelled, read_unlabelled
from armilu.training.validation import ValidationSet
from armilu.training.voting import completed, vote

CHEAP = '(h / Hotel-Inform :Price (p / Price :op1 "cheap"))'
CHEAP_NORTH = '(h / Hotel-Inform :Price (p / Price :op1 "cheap") :Area (a / Area :op1 "north"))'
THANKS, NOTHING = "(g / general-thank)", "(a / and)"
LOGGED = [
    f"I need a {price} hotel in the {area} , Zebedee" for price in ("cheap", "expensive") for area in ["north", "south"]
]


@pytest.fixture
def logs(tmp_path):
    (path := tmp_path / "logs.txt").write_text("\n".join([*LOGGED, "I need a taxi to the museum"]))
    return path


@pytest.mark.parametrize(
    ("votes", "evidence", "label", "support"),
    [
        ([(CHEAP, 0.6), (CHEAP, 0.6), (THANKS, 0.9)], NOTHING, CHEAP, 0.4),
        ([(CHEAP, 0.2), (CHEAP, 0.1), (THANKS, 0.9)], NOTHING, THANKS, 0.3),
        ([(CHEAP, 0.5), (THANKS, 0.9)], CHEAP, CHEAP, 0.5),
        ([(CHEAP, 0.5), (CHEAP_NORTH, 0.8)], CHEAP, CHEAP_NORTH, 0.6),
        ([(THANKS, 0.8)], CHEAP, THANKS, 0.4),
        ([(NOTHING, 0.9), (NOTHING, 0.7)], NOTHING, NOTHING, 0.8),
    ],
)
def test_a_vote_weighs_confidence_and_evidence_that_may_lack_acts(votes, evidence, label, support):
    chosen = vote([Prediction(armilu.loads(graph), weight) for graph, weight in votes], armilu.loads(evidence))
    assert (chosen.meaning, chosen.confidence) == (armilu.loads(label), pytest.approx(support))


@pytest.mark.parametrize(
    ("voted", "evidence", "label", "support"),
    [
        ("hotel(area=north)", "hotel(price=cheap)", "hotel(price=cheap, area=north)", 1),
        ("hotel(name=cheap) + thank", "hotel(price=cheap)", "hotel(price=cheap) + thank", 1),
        ("hotel", "hotel(price=cheap)", "hotel(price=cheap)", 1),
        ("restaurant(area=north)", "hotel(price=cheap)", "hotel(price=cheap)", 1),
        ("hotel(price=cheap, area=north)", "hotel", "hotel(price=cheap, area=north)", 1),
        ("thank", "-", "thank", 0.2),
    ],
)
def test_trusted_evidence_completes_a_label(voted, evidence, label, support):
    text = "a cheap hotel in the north, thanks"
    voted, evidence, label = (typed_meaning(parse_acts(acts), text, []) for acts in (voted, evidence, label))
    found = completed(Prediction(armilu.locate(voted, text), 0.2), Turn(text, evidence))
    assert ({act[:3] for act in found.meaning.acts()}, found.confidence) == ({act[:3] for act in label.acts()}, support)


def test_an_ontology_covers_only_its_own_labels_and_kinds_of_value():
    ontology = Ontology.from_meanings(map(armilu.loads, ['(h / Hotel-Inform :Parking "yes")', THANKS]))
    graphs = [
        THANKS,
        NOTHING,
        '(h / Hotel-Inform :Parking "yes")',
        '(h / Hotel-Inform :Parking "no")',
        CHEAP,
        "(b / bye)",
    ]
    assert [ontology.covers(armilu.loads(graph)) for graph in graphs] == [True] * 3 + [False] * 3


def test_repeats_and_labelled_turns_are_left_out(data, tmp_path, capsys):
    dataset = open_dataset(data)
    rows = [
        {"text": "Hello"},
        {"text": "hello "},
        {"text": "Hello", "context": ["Hi"], "penman": THANKS},
        {"text": " "},
    ]
    rows += [dataset.turns("train")[0].row(), {"text": dataset.turns("test")[0].text, "context": ["Another one"]}]
    (path := tmp_path / "logs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    turns = read_unlabelled([path], [], dataset).turns
    assert [(turn.context, armilu.dumps(turn.meaning)) for turn in turns] == [((), NOTHING), (("Hi",), THANKS)]
    assert "Left out 4 unlabelled turns" in capsys.readouterr().err


@pytest.mark.slow
def test_a_teacher_that_learnt_held_out_turns_is_reported(examples, tiny_starter, logs, capsys):
    teacher = armilu.train(examples, "teacher", max_steps=1)
    armilu.train(examples, "student", max_steps=1, unlabelled=logs, teacher=teacher)
    assert "learnt 3 held-out turns" in capsys.readouterr().err


@pytest.mark.slow
def test_a_held_out_copy_of_a_training_turn_is_no_leak_from_a_teacher(trained, data):
    dataset = open_dataset(data)
    folder = RunFolder(
        Path("out"), load_recipe("tagger"), dataset, 1, unlabelled=Unlabelled([], [trained("bert-tagger")])
    )
    training = dataset.turns("train")
    count = partial(learnt_by_teachers, folder, validation=ValidationSet(training[:1], "a copy"))
    assert count(training) == 0 < count([])


@pytest.mark.parametrize(("teachers_seed", "leaks"), [(0, False), (1, True)])
@pytest.mark.slow
def test_a_teacher_is_checked_against_the_tenth_that_the_run_holds_out(cli, bases, logs, teachers_seed, leaks):
    options = ["--recipe", "tagger", "--base", bases / "bert", "--max-steps", 1, "--seed", 0]
    options += ["--data", ROOT / "tests/stored/0.1.0/unsplit-dataset"]
    cli("train", *options, "--out", teacher := logs.with_name("teacher"), "--seed", teachers_seed)
    done = cli("train", *options, "--out", logs.with_name("student"), "--unlabelled", logs, "--teacher", teacher)
    assert done.status == 0 and ("will be too high" in done.err) == leaks


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ('{"text": "hi"}\n{"text": 3}', [], "line 2: text must be a string"),
        ('{"text": "hi", "penman": "(a /"}', [], "the `penman` of turn 1"),
        ("", [], "none that the labelled data lacks"),
        ('{"text": "hi"}', ["--teacher", "starter"], "knows none of the intents"),
        (None, ["--teacher", "starter"], "give that too"),
    ],
)
def test_a_mistake_is_refused_before_training(cli, examples, content, options, cause):
    Path("logs.jsonl").write_text(content or "")
    options = options if content is None else [*options, "--unlabelled", "logs.jsonl"]
    assert cause in cli("train", "--data", examples, "--out", "model", *options).refusal
    assert not Path("model").exists()


@pytest.mark.parametrize(("recipe", "base"), [("tagger", "bert"), ("generator", "t5")])
@pytest.mark.slow
def test_a_teachers_labels_are_learnt_first_and_no_text_of_the_logs_is_kept(
    cli, data, bases, logs, tmp_path, recipe, base
):
    options = ["--recipe", recipe, "--base", bases / base, "--data", data, "--out", out := tmp_path / "out"]
    options += ["--epochs", 1, "--min-steps", 0, "--unlabelled", logs, "--min-support", 0]
    said = cli("train", *options, "--teacher", "starter").err
    assert "Self-training on 4 of 5 unlabelled turns" in said  # The data has no intent for a taxi.
    assert "epoch 2," in said and "had 4 more turns" in (out / "README.md").read_text()
    assert all(file.is_file() and b"Zebedee" not in file.read_bytes() for file in out.iterdir())
    assert "trained to its end" in cli("train", *options, "--teacher", "starter").err
    assert "its unlabelled turns or its teachers differ" in cli("train", *options).refusal


@pytest.mark.parametrize("stop_at", [4, 7])
@pytest.mark.slow
def test_a_run_that_is_stopped_in_a_teacher_or_after_them_ends_the_same(examples, tiny_starter, monkeypatch, stop_at):
    Path("logs.txt").write_text("Book a table for Monday\nThanks a lot\nI want to order a pizza")
    settings = {"unlabelled": "logs.txt", "teachers": 2, "min_support": 0, "max_steps": 3}
    learnt = assert_resuming_gives_the_same_files(examples, stop_at, monkeypatch, **settings)
    assert learnt == [17] * 9 + [20] * 3  # Only the final fit learns the held-out turns.


@pytest.mark.slow
def test_two_processes_share_the_labelling_and_the_final_fit(examples, bases):
    Path("logs.txt").write_text("Book a table for Monday\nThanks a lot\nI want to order a pizza")
    options = ["--data", examples, "--out", "model", "--base", bases / "bert", "--max-steps", 2]
    done = launch(ROOT / "train.py", *options, "--unlabelled", "logs.txt", "--teachers", 1, "--min-support", 0)
    assert done.returncode == 0, done.stderr
    record = json.loads(Path("model/training.json").read_text())
    assert (record["processes"], record["unlabelled_turns"], record["final_fit_turns"]) == (2, 3, 3)
