"""The final fit on small data, the scores from before it, and cross-validation."""

import json
from collections import Counter
from pathlib import Path

import pytest
from stopped_runs import assert_resuming_gives_the_same_files

import armilu
from armilu.data.dataset import open_dataset
from armilu.training.folds import draw_folds

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("tiny_starter")]


def test_held_out_examples_are_learnt_but_scored_as_they_were_before(cli, examples):
    dataset = open_dataset(examples)
    model, before = armilu.train(examples, "final"), armilu.train(examples, "before", final_fit=False, epochs=1)
    turns = dataset.turns("validation") + dataset.turns("test")
    assert [parse.meaning for parse in armilu.load(model).parse([t.text for t in turns])] == [t.meaning for t in turns]
    scores = armilu.evaluate(model, data=examples, split="validation")
    assert (scores.turns, scores["before_final_fit"], scores["trained_on"]) == (2, 2, 0)
    assert scores.intent_slot_f1 == model.scores["intent_slot_f1"]
    assert "before_final_fit" not in armilu.evaluate(before, data=examples)
    said = cli("evaluate", "--model", "final", "--data", examples, "--report", "report.html").out
    for text in (said, Path("report.html").read_text()):
        assert "before the final fit" in text and "armilu evaluate --folds 5" in text
    assert armilu.compare(model, before, data=examples)["before_final_fit"] == 1
    assert "before the final fit" in Path("final/README.md").read_text()
    record = Path("final/trained_turns.json").read_text()
    assert not any(act.value in record for turn in turns for act in turn.meaning.acts() if act.start is not None)


def test_a_split_that_the_source_names_is_never_learnt(examples, capsys):
    Path("test.csv").write_text("text,acts\nOrder a curry,order(dish=curry)\n")
    model = armilu.train([examples, "test.csv"], "model", max_steps=2)
    assert "Final fit" not in capsys.readouterr().err
    assert armilu.evaluate(model, data=[examples, "test.csv"])["trained_on"] == 0


def test_an_example_that_lands_in_the_drawn_test_split_makes_another_run(examples):
    armilu.train(examples, "model", max_steps=1)
    (held_out,) = open_dataset(examples).turns("test")
    rows = Path(examples).read_text().splitlines()
    Path(examples).write_text(
        "\n".join(f"{held_out.text},thank" if row.startswith(held_out.text + ",") else row for row in rows)
    )
    with pytest.raises(armilu.DataError, match="another run"):
        armilu.train(examples, "model", max_steps=1)


@pytest.mark.parametrize("stop_at", [4, 9, 13])
def test_a_run_that_is_stopped_in_either_part_ends_with_the_same_files(examples, monkeypatch, stop_at):
    settings = {"min_steps": 0, "epochs": 3, "max_steps": 9, "batch_size": 8}
    assert len(assert_resuming_gives_the_same_files(examples, stop_at, monkeypatch, **settings)) == 18


def test_cross_validation_scores_every_turn_once_by_a_model_that_has_not_seen_it(cli, examples):
    Path(examples).write_text(Path(examples).read_text() + "Where can I park?,parking\n")
    scores = json.loads(cli("evaluate", "--data", examples, "--folds", 2, "--json").out)
    assert (scores["turns"], scores["folds"], scores["by_intent"]["parking"]["recall"]) == (21, 2, 0)
    assert scores["intent_f1"] > 0.3
    assert "--folds must be from 2 to" in cli("evaluate", "--data", examples, "--folds", 1).refusal
    assert "does not go with" in cli("evaluate", "--data", examples, "--folds", 2, "--split", "train").refusal


def test_folds_spread_each_intent_and_keep_repeats_together(examples):
    turns = open_dataset(examples).turns("train") * 2
    folds = draw_folds(turns, 3)
    assert folds[: len(turns) // 2] == folds[len(turns) // 2 :]
    books = Counter(fold for turn, fold in zip(turns, folds, strict=True) if turn.meaning.frames[0].intent == "book")
    assert len(books) == 3 and max(books.values()) - min(books.values()) <= 2
