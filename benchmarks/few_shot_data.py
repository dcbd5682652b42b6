"""The few-shot benchmarks: for each, a small file to train on, the turns to test on, and how they are scored."""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from armilu.notation.frame import fold

#: A test turn or a parse, as plain data. Its acts have the keys that `armilu parse --json` prints.
type Row = dict[str, Any]
type Figures = dict[str, float]

#: How many of SNIPS's other training turns serve as unlabelled logs.
_LOGGED = 3000
#: The intent that holds every slot of NLU++, which ties no slot to an intent. It is not scored.
_SLOT_HOLDER = "inform"
SURE = 0.9
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Benchmark(NamedTuple):
    """A file to train on, the turns to test on, and a function from those and their parses to percentages."""

    source: Path
    tests: list[Row]
    score: Callable[[Sequence[Row], Sequence[Row]], Figures]
    #: The options of `armilu train`. The peers learn from English labelled turns only, and skip a benchmark with any.
    options: tuple[str, ...] = ()


def benchmarks(data: Path, scratch: Path, split: str) -> dict[str, Benchmark]:
    """Collect the benchmarks in the folder `data`. Settings are chosen on the `validation` split, never on `test`."""
    own = Path(__file__).parent / "everyday"
    assistants = [data / "everyday/bank", own / "parcels", own / "clinic", *([own / "gym"] if split == "test" else [])]
    found = {path.name: Benchmark(path / "nlu.yml", read_rows(path / "test.jsonl"), everyday) for path in assistants}
    folds = [_nlupp(data / f"nlupp/banking/fold{n}.json") for n in range(20 if split == "test" else 8)]
    found["nlu++"] = Benchmark(_write(scratch / "nlupp.jsonl", folds[0]), [r for f in folds[1:] for r in f], f1_scores)
    few, others = _ten_of_each_intent(_rows(data / "snips/train"))
    tests = _rows(data / "snips" / ("test" if split == "test" else "dev"))
    found["snips"] = Benchmark(_write(scratch / "snips.jsonl", few), tests, f1_scores)
    logs = _write(scratch / "logs.jsonl", ({"text": row["text"]} for row in random.Random(0).sample(others, _LOGGED)))
    found["snips+logs"] = found["snips"]._replace(options=("--unlabelled", str(logs)))
    few, tests = _ten_of_each_intent(_rows(data / "massive/de-DE_dev.jsonl"))
    found["german"] = Benchmark(_write(scratch / "german.jsonl", few), tests, f1_scores, ("--base", _MULTILINGUAL))
    for name in ("banking77", "clinc150"):
        tests = read_rows(data / f"ten_shot/{name}_validation.jsonl")
        found[name] = Benchmark(data / f"ten_shot/{name}/train.jsonl", tests, intent_accuracy)
    return found


def is_right(test: Row, parse: Row) -> bool:
    """Tell whether a parse has exactly the acts of an everyday turn, whose labels may accept several values."""

    def matches(act: Row, label: list[Any]) -> bool:
        accepted = {fold(value or "") for value in (label[2] if isinstance(label[2], list) else [label[2]])}
        return [act["intent"], act["slot"]] == label[:2] and any(
            fold(act[k] or "") in accepted for k in ("value", "canonical")
        )

    table = [[matches(act, label) for label in test["acts"]] for act in parse["acts"]]
    return all(map(any, table)) and all(any(row[n] for row in table) for n in range(len(test["acts"])))


def everyday(tests: Sequence[Row], parses: Sequence[Row]) -> Figures:
    """Score the turns that are wholly right: of all, and of those with a confidence of `SURE` or more."""
    right = list(map(is_right, tests, parses, strict=True))
    sure = [parse["confidence"] >= SURE for parse in parses]
    when_sure = _percent(ok for ok, is_sure in zip(right, sure, strict=True) if is_sure)
    return {"right": _percent(right), "right when sure": when_sure, "sure": _percent(sure)}


def f1_scores(tests: Sequence[Row], parses: Sequence[Row]) -> Figures:
    """Score the micro F1 of intents, and of slots. A slot is right when its name and its offsets are."""

    def intents(rows: Sequence[Row]) -> set[Any]:
        return {
            (n, act["intent"]) for n, row in enumerate(rows) for act in row["acts"] if act["intent"] != _SLOT_HOLDER
        }

    def slots(rows: Sequence[Row]) -> set[Any]:
        return {
            (n, a["slot"], a["start"], a["end"]) for n, row in enumerate(rows) for a in row["acts"] if a.get("slot")
        }

    pairs = {"intent F1": (intents(tests), intents(parses)), "slot F1": (slots(tests), slots(parses))}
    return {name: 200 * len(gold & found) / (len(gold) + len(found)) for name, (gold, found) in pairs.items()}


def intent_accuracy(tests: Sequence[Row], parses: Sequence[Row]) -> Figures:
    """Score the in-scope turns that get exactly their intent, and any out-of-scope turns that get none."""
    pairs = [[{act["intent"] for act in row["acts"]} for row in pair] for pair in zip(tests, parses, strict=True)]
    declined = [not found for gold, found in pairs if not gold]
    right = {"right": _percent(gold == found for gold, found in pairs if gold)}
    return right | ({"declined": _percent(declined)} if declined else {})


def _percent(flags: Iterable[bool]) -> float:
    flags = list(flags)
    return 100 * sum(flags) / max(1, len(flags))


def _nlupp(file: Path) -> list[Row]:
    def acts(turn: Row) -> list[Row]:
        slots = [_act(turn["text"], _SLOT_HOLDER, name, *slot["span"]) for name, slot in turn.get("slots", {}).items()]
        return [{"intent": intent} for intent in turn.get("intents", [])] + slots

    return [{"text": turn["text"], "acts": acts(turn)} for turn in json.loads(file.read_bytes())]


def _ten_of_each_intent(rows: Iterable[Row]) -> tuple[list[Row], list[Row]]:
    """Draw up to ten turns of each intent, and return those and the others."""
    by_intent = defaultdict(list)
    for row in rows:
        by_intent[row["acts"][0]["intent"]].append(row)
    groups = [found for _, found in sorted(by_intent.items())]
    few = [row for found in groups for row in random.Random(0).sample(found, min(10, len(found)))]
    texts = {row["text"] for row in few}
    return few, [row for found in groups for row in found if row["text"] not in texts]


def _rows(source: Path) -> list[Row]:
    from armilu.data.reading import read_corpus
    from armilu.data.source import find_sources

    return [{"text": turn.text, "acts": turn.labels()["acts"]} for turn in read_corpus(*find_sources(source)).turns]


def _act(text: str, intent: str, slot: str, start: int, end: int) -> Row:
    return {"intent": intent, "slot": slot, "value": text[start:end], "start": start, "end": end}


def read_rows(file: Path) -> list[Row]:
    """Read a file of JSON Lines."""
    return list(map(json.loads, file.read_text(encoding="utf-8").splitlines()))


def _write(file: Path, rows: Iterable[Row]) -> Path:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return file
