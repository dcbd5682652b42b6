"""Coreference on a synthetic corpus, whose dialogues are made from templates. It shows nothing about real speech."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import armilu
from armilu import Frame, Meaning, Slot, Words
from armilu.models.kinds import read_config
from armilu.scoring.tables import percent
from benchmarks.bench import SMALL_T5, Bench
from benchmarks.measure import ARMILU, apart, run, table

#: Each slot's values, the ways to say one, and the ways to refer to one.
_SLOTS = {
    "Day": ("monday tuesday wednesday thursday friday saturday sunday", "on {}|for {}", "on the [same day]|[that day]"),
    "Area": ("north south east west centre", "in the {}|somewhere in the {}", "in the [same area]|in [that area]"),
    "People": ("2 3 4 5 6 7 8", "for {} people|for a party of {}", "for the [same group]|for [all of us]"),
    "Price": ("cheap moderate expensive", "that is {}|in the {} range", "in the [same price range]|[priced alike]"),
}
_DOMAINS = {"Hotel": list(_SLOTS), "Restaurant": list(_SLOTS), "Train": ["Day", "People"], "Museum": ["Area", "Price"]}
_OPENINGS = ("I need a {}", "Find me a {}", "I am looking for a {}", "Can you book a {}")
_ANSWERS = ("Done.", "I have found one.", "That is booked. Anything else?", "Certainly.")
_RIVALS = ("There was none {}, but I found yours.", "Done. I could also have offered one {}.")
_ASIDES = {"What is the phone number?": "Phone", "And the address?": "Addr", "How much is it?": "Fee"}
_DIALOGUES = {"train": 600, "validation": 60, "test": 300}


def _said(slot: str, rng: random.Random) -> tuple[str, str]:
    """A value, and a way to say it."""
    values, ways, _ = _SLOTS[slot]
    return (value := rng.choice(values.split())), rng.choice(ways.split("|")).format(value)


def _turns(rng: random.Random) -> Iterator[tuple[str, Frame]]:
    """A request in each of three domains, with questions between. Words refer to the user's latest value."""
    latest: dict[str, str] = {}
    for domain in rng.sample(list(_DOMAINS), 3):
        text, slots = rng.choice(_OPENINGS).format(domain.lower()), []
        for name in rng.sample(_DOMAINS[domain], 2):
            if name in latest and rng.random() < 0.6:
                way = rng.choice(_SLOTS[name][2].split("|"))
                words = Words(name, tuple(way[way.index("[") + 1 : -1].split()), Words(name, (latest[name],)))
                text += " " + way.replace("[", "").replace("]", "")
            else:
                latest[name], way = _said(name, rng)
                words = Words(name, (latest[name],))
                text += " " + way
            slots.append(Slot(name, words))
        yield text + ".", Frame(f"{domain}-Inform", tuple(slots))
        if rng.random() < 0.5:
            question = rng.choice(list(_ASIDES))
            yield question, Frame(f"{domain}-Request", (Slot(_ASIDES[question], "?"),))


def _answer(frame: Frame, rng: random.Random) -> str:
    """The answer to a request also names a value for each of its slots, which no later words refer to."""
    if not frame.intent.endswith("Inform"):
        return rng.choice(_ANSWERS)
    return rng.choice(_RIVALS).format(" ".join(_said(slot.name, rng)[1] for slot in frame.slots))


def write_corpus(out: Path) -> None:
    """The corpus as JSON Lines."""
    rng, rows = random.Random(0), []
    for number, split in enumerate(split for split, count in _DIALOGUES.items() for _ in range(count)):
        context: list[str] = []
        for text, frame in _turns(rng):
            graph = armilu.dumps(Meaning((frame,)))
            rows.append({"dialogue_id": number, "split": split, "text": text, "context": context, "penman": graph})
            context = [*context, text, _answer(frame, rng)]
    out.write_text("".join(json.dumps(row) + "\n" for row in rows))


def _scores(model: Path, data: Path) -> list[Any]:
    from armilu.data.dataset import open_dataset

    turns = open_dataset(data).turns("test")
    parses = armilu.load(model).parse([turn.text for turn in turns], [turn.context for turn in turns])
    scores = armilu.score([parse.meaning for parse in parses], [turn.meaning for turn in turns])
    shares = (scores[key] for key in ("coreference_f1", "coreference_precision", "coreference_recall", "turn_accuracy"))
    return [scores["coreference_support"], *map(percent, shares)]


def coreference(bench: Bench) -> None:
    """Coreference F1 on a synthetic corpus, with 2, 10 and the recipe's turns of context. It reads no --source."""
    source = bench.made("synthetic.jsonl", write_corpus)
    data = bench.made("synthetic-data", lambda out: run(*ARMILU, "build", "--source", source, "--out", out))
    train = (*ARMILU, "train", "--recipe", "generator", "--base", SMALL_T5, "--data", data, "--epochs", 3)

    def row(turns: int | None) -> list[Any]:
        window = ("--context-turns", turns, "--max-length", 200) if turns else ()
        model = bench.made(f"synthetic-{turns or 'own'}", lambda out: run(*train, *window, "--out", out))
        return [turns or f"{read_config(model).context_turns}, the recipe's choice", *apart(_scores, model, data)]

    header = ["Context turns", "Links", "Coreference F1", "Precision", "Recall", "Turn accuracy"]
    table("Coreference on the synthetic test split", header, map(row, (2, None, 10)))
