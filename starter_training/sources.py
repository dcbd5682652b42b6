"""Write the two files that the starter learns from: its labelled turns, and its unlabelled ones."""

import json
import random
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from armilu.data.dataset import Dataset
from armilu.data.schema_file import read_schema_file
from armilu.models.ontology import Ontology
from armilu.notation import dumps
from armilu.values.canonical import learn_canonical_values, with_canonical
from pretraining.mixture import is_for_evaluation
from starter_training.schema_guided import schema_guided_turns
from starter_training.silver import unlabelled_turns
from starter_training.written import made_turns, written_turns

_SCHEMA_FILE = Path(__file__).with_name("schema.yml")
_SCHEMA_GUIDED_TURNS = 1500
#: One written turn in this many is for validation.
_HELD_OUT_EVERY = 10


def write_labelled(gold: Dataset, data: Path, out: Path) -> Path:
    """Write the gold turns in their own splits, together with the everyday turns, into a new folder."""
    schema, rng = read_schema_file(_SCHEMA_FILE, []), random.Random(0)
    splits = {split: gold.turns(split) for split in gold.sizes}
    table, is_reserved = learn_canonical_values(splits["train"]), is_for_evaluation(data)
    written = written_turns(Ontology.from_meanings(turn.meaning for turn in splits["train"]))
    written = [turn for turn in written if not is_reserved(turn)]
    learnt = [turn for n, turn in enumerate(written) if n % _HELD_OUT_EVERY]
    borrowed = rng.sample(list(schema_guided_turns(data / "sgd_train")), _SCHEMA_GUIDED_TURNS)
    everyday = {
        "train": [*learnt, *made_turns(learnt, schema, rng), *borrowed],
        "validation": written[::_HELD_OUT_EVERY],
    }
    for split, turns in everyday.items():
        kept = (turn for turn in turns if not is_reserved(turn))
        splits[split] += [replace(turn, meaning=with_canonical(turn.meaning, table, schema)) for turn in kept]
    out.mkdir(parents=True, exist_ok=True)
    shutil.copy(_SCHEMA_FILE, out)
    for split, turns in splits.items():
        _write(out / f"{split}.jsonl", (turn.row() | turn.labels() for turn in turns))
    return out


def write_unlabelled(gold: Dataset, data: Path, out: Path) -> Path:
    """Write MultiWOZ's training turns, with their evidence, to a file."""
    turns = unlabelled_turns(data / "multiwoz_train_silver/dialogues.jsonl.gz", gold.turns("train"))
    _write(out, ({"text": turn.text, "context": turn.context, "penman": dumps(turn.meaning)} for turn in turns))
    return out


def _write(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
