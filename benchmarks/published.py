"""Train on public corpora, and score each the way its published figure was scored."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import armilu
from armilu.data.reading import read_corpus
from armilu.data.source import find_source
from armilu.notation import Frame, Meaning, Turn
from armilu.scoring.metric import wilson_interval
from benchmarks.bench import Bench
from benchmarks.measure import ARMILU, apart, run, table


def sentence(meaning: Meaning) -> object:
    """The intents and every tag. Offsets stand for the tags, so a value that ends inside a token is wrong."""
    acts = meaning.acts()
    return {act.intent for act in acts}, {(act.slot, act.start, act.end) for act in acts if act.slot is not None}


def tree(meaning: Meaning) -> object:
    """The whole tree, with its order, repeats and letter case. Only white space is ignored."""

    def branch(frame: Frame) -> object:
        slots = ((slot.name, slot.value) for slot in frame.slots)
        return frame.intent, [(n, branch(v) if isinstance(v, Frame) else "".join(str(v).split())) for n, v in slots]

    return list(map(branch, meaning.frames))


class Benchmark(NamedTuple):
    """Paths are within the folder of corpora. The turns that are scored play no part in training."""

    title: str
    recipe: str
    training: str
    scored: str
    rule: Callable[[Meaning], object]


BENCHMARKS = (
    Benchmark("SNIPS test, sentence accuracy", "snips", "snips", "snips/test", sentence),
    Benchmark("MixSNIPS validation, overall accuracy", "mixsnips", "snips/train", "mixsnips/dev.txt", sentence),
    Benchmark("MTOP English validation, exact match", "mtop", "mtop/en/mtop_train.json", "mtop/en/eval.txt", tree),
)


def matches(model: Path, scored: Path, rule: Callable[[Meaning], object]) -> list[bool]:
    """Whether a model gets each turn of a source right."""
    turns: list[Turn] = next(iter(read_corpus(find_source(scored)).splits.values()))
    parses = armilu.load(model).parse([turn.text for turn in turns])
    return [rule(parse.meaning) == rule(turn.meaning) for parse, turn in zip(parses, turns, strict=True)]


def published(bench: Bench) -> None:
    """Accuracy on SNIPS, MixSNIPS and MTOP. --source is a folder that holds snips/, mixsnips/ and mtop/."""

    def row(title: str, recipe: str, training: str, scored: str, rule: Callable[[Meaning], object]) -> list[Any]:
        build = (*ARMILU, "build", "--source", bench.source / training, "--out")
        data, started = bench.made(f"{recipe}-data", lambda out: run(*build, out)), time.perf_counter()
        fresh = not (bench.work / recipe).exists()
        model = bench.made(recipe, lambda out: run(*ARMILU, "train", "--recipe", recipe, "--data", data, "--out", out))
        minutes = (time.perf_counter() - started) / 60 if fresh else None
        right = apart(matches, model, bench.source / scored, rule)
        interval = "{:.1%} to {:.1%}".format(*wilson_interval(sum(right), len(right)))
        return [title, len(right), f"{sum(right) / len(right):.2%}", interval, minutes]

    rows: Iterator[list[Any]] = (row(*benchmark) for benchmark in BENCHMARKS)
    table("Public benchmarks", ["Benchmark", "Turns", "Right", "95% interval", "Minutes of training"], rows)
