"""A checkpoint's record of the turns that it trained on, by which evaluation tells them from held-out turns.

The record holds a short hash of each turn and no text. Someone who has it can still test whether a text that they
guess was trained on, so it is never pushed to a public repository.
"""

import hashlib
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from armilu.errors import DataError
from armilu.files import STARTER, check_version, read_json, write_json
from armilu.notation import Turn

FORMAT_VERSION = 1
TRAINED_TURNS_FILE = "trained_turns.json"


class HeldOut(NamedTuple):
    """The positions of the turns of a split that are to be scored, and the counts that go beside their scores.

    `trained_on` counts the split's turns that a model trained on, and `left_out` those of them that are not scored.
    There are no counts if no model has a record.
    """

    positions: list[int]
    counts: dict[str, int]

    def of[T](self, items: Sequence[T]) -> list[T]:
        """Pick the items of the scored turns from a list that has one for every turn."""
        return [items[n] for n in self.positions]


def save_trained_turns(folder: Path, turns: Iterable[Turn]) -> None:
    """Write the record into a checkpoint's folder."""
    write_json(
        folder / TRAINED_TURNS_FILE, {"format_version": FORMAT_VERSION, "hashes": sorted(set(map(_hash, turns)))}
    )


def find_held_out(turns: Sequence[Turn], models: Iterable[Path | None], leave_out: bool) -> HeldOut:
    """Find the turns that the models in some folders trained on, with the same text and the same whole context.

    With `leave_out`, those turns are not to be scored. Raises DataError if that leaves none.
    """
    paths = [folder / TRAINED_TURNS_FILE for folder in models if folder and not folder.samefile(STARTER)]
    if len(records := list(filter(Path.is_file, paths))) < len(paths):
        print("A model has no record of the turns that it trained on, so any overlap is unknown.", file=sys.stderr)
    if not records:
        return HeldOut(list(range(len(turns))), {})
    known = set().union(*map(_read, records))
    trained = [_hash(turn) in known for turn in turns]
    if leave_out and all(trained):
        raise DataError("the model trained on every turn of this split, so none is held out; score it on other turns")
    positions = [n for n, seen in enumerate(trained) if not (leave_out and seen)]
    return HeldOut(positions, {"trained_on": sum(trained), "left_out": len(turns) - len(positions)})


def _read(path: Path) -> set[str]:
    check_version(record := read_json(path), FORMAT_VERSION, path)
    if not isinstance(hashes := record.get("hashes"), list):
        raise DataError(f"{path}: it is damaged, so the turns that this model trained on are not known")
    return set(map(str, hashes))


def _hash(turn: Turn) -> str:
    return hashlib.blake2b(json.dumps([turn.text, *turn.context]).encode(), digest_size=6).hexdigest()
