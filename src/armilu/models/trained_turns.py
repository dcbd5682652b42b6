"""A checkpoint's record of the turns that it trained on, by which evaluation tells them from held-out turns.

The record holds a short hash of each turn and no text. Someone who has it can still test whether a text that they
guess was trained on, so it is never pushed to a public repository.

If a final fit learnt turns that were held out, the record also has what the model gave for them before that. Those
predictions hold labels and offsets, and no text either.
"""

import hashlib
import json
import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any, NamedTuple

from armilu.errors import DataError
from armilu.files import STARTER, check_version, read_json, write_json
from armilu.models.model import Prediction
from armilu.notation import Act, Meaning, Turn
from armilu.notation.meaning import from_numbered_acts

FORMAT_VERSION = 1
TRAINED_TURNS_FILE = "trained_turns.json"

#: For the hash of each turn that a final fit learnt, the earlier prediction in the form that `as_stored` gives.
type EarlierPredictions = dict[str, Any]


class HeldOut(NamedTuple):
    """The positions of the turns of a split that are to be scored, and the counts that go beside their scores.

    `trained_on` counts the split's turns that a model trained on, and `left_out` those of them that are not scored.
    `before_final_fit` counts those that are scored by an earlier prediction. There are no counts if no model has a
    record.
    """

    positions: list[int]
    counts: dict[str, int]
    #: For each model, its predictions from before its final fit, by the positions of their turns.
    earlier: list[dict[int, Prediction]]

    def of[T](self, items: Sequence[T]) -> list[T]:
        """Pick the items of the scored turns from a list that has one for every turn."""
        return [items[n] for n in self.positions]


def save_trained_turns(
    folder: Path,
    turns: Iterable[Turn],
    earlier: Mapping[str, Any],
    inherited: Set[str] = frozenset(),
    is_partial: bool = False,
) -> None:
    """Write the record into a checkpoint's folder.

    `inherited` has the hashes of the turns that its base learnt. The record `is_partial` if some of those are unknown.
    """
    record = {"format_version": FORMAT_VERSION, "hashes": sorted(hashes_of(turns) | inherited), "partial": is_partial}
    earlier = {key: prediction for key, prediction in earlier.items() if key not in inherited}
    write_json(folder / TRAINED_TURNS_FILE, record | ({"before_final_fit": earlier} if earlier else {}))


def as_stored(turn: Turn, meaning: Meaning, confidence: float) -> tuple[str, Any]:
    """Return a turn's hash, and a prediction for it in which each value is only its offsets."""
    acts = [
        [number, intent, slot, value if start is None else None, start, end]
        for number, frame in enumerate(meaning.frames)
        for intent, slot, value, _, start, end in Meaning((frame,)).acts()
    ]
    return _hash(turn), {"acts": acts, "confidence": confidence}


def _restored(turn: Turn, stored: Any) -> Prediction:
    acts = (
        (number, Act(intent, slot, value if start is None else turn.text[start:end], None, start, end))
        for number, intent, slot, value, start, end in stored["acts"]
    )
    return Prediction(from_numbered_acts(acts), float(stored["confidence"]))


def read_hashes(folder: Path) -> set[str]:
    """Return the hashes of the turns that the model in a folder trained on. There are none if it has no record."""
    return _read(path)[0] if (path := folder / TRAINED_TURNS_FILE).is_file() else set()


def has_whole_record(folder: Path) -> bool:
    """Tell whether every turn that the model in a folder trained on is known, with those that its base learnt."""
    return (path := folder / TRAINED_TURNS_FILE).is_file() and not read_json(path).get("partial")


def hashes_of(turns: Iterable[Turn]) -> set[str]:
    """Return the hashes by which a record knows some turns."""
    return set(map(_hash, turns))


def not_among(turns: Iterable[Turn], hashes: Set[str]) -> list[Turn]:
    """Return the turns that have none of some hashes."""
    return [turn for turn in turns if _hash(turn) not in hashes]


def read_earlier(folder: Path) -> EarlierPredictions:
    """Return the predictions that a checkpoint made before its final fit. There are none if it had no such fit."""
    return _read(folder / TRAINED_TURNS_FILE)[1]


def find_held_out(turns: Sequence[Turn], models: Iterable[Path | None], leave_out: bool) -> HeldOut:
    """Find the turns that the models in some folders trained on, with the same text and the same whole context.

    With `leave_out`, those turns are not to be scored, unless a model has a prediction from before it learnt them.
    Raises DataError if that leaves none.
    """
    paths = [folder / TRAINED_TURNS_FILE if folder and not folder.samefile(STARTER) else None for folder in models]
    if not all(has_whole_record(path.parent) for path in paths if path):
        print("A model has no record of some turns that it trained on, so their overlap is unknown.", file=sys.stderr)
    hashes, trained, earlier = list(map(_hash, turns)), set(), []
    for path in paths:
        known, stored = _read(path) if path and path.is_file() else (set(), {})
        try:
            found = {n: _restored(turns[n], stored[key]) for n, key in enumerate(hashes) if leave_out and key in stored}
        except TypeError, KeyError, ValueError:
            raise _damaged(path) from None
        earlier.append(found)
        trained |= {n for n, key in enumerate(hashes) if key in known and n not in found}
    if len(set(paths)) > 1 and earlier[0] == earlier[-1]:  # A model and its export have the same earlier predictions.
        trained |= earlier[0].keys()
    if not any(path and path.is_file() for path in paths):
        return HeldOut(list(range(len(turns))), {}, earlier)
    if not (positions := [n for n in range(len(turns)) if not (leave_out and n in trained)]):
        raise DataError("the model trained on every turn of this split, so none is held out; score it on other turns")
    counts = {"trained_on": len(trained), "left_out": len(turns) - len(positions)}
    before = sum(any(n in found for found in earlier) for n in positions)
    return HeldOut(positions, counts | ({"before_final_fit": before} if before else {}), earlier)


def _read(path: Path) -> tuple[set[str], EarlierPredictions]:
    check_version(record := read_json(path), FORMAT_VERSION, path)
    hashes, earlier = record.get("hashes"), record.get("before_final_fit", {})
    if not isinstance(hashes, list) or not isinstance(earlier, dict):
        raise _damaged(path)
    return set(map(str, hashes)), earlier


def _damaged(path: Path | None) -> DataError:
    return DataError(f"{path}: it is damaged, so the turns that this model trained on are not known")


def _hash(turn: Turn) -> str:
    return hashlib.blake2b(json.dumps([turn.text, *turn.context]).encode(), digest_size=6).hexdigest()
