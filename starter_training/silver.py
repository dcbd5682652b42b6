"""Read MultiWOZ's training dialogues as unlabelled turns, with the silver acts that can be trusted as evidence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path

from armilu.notation import Act, Meaning, Turn
from armilu.notation.frame import fold
from armilu.notation.locate import find_occurrences
from pretraining.corpora import silver_turns

#: A slot with fewer values than this in the gold turns is closed: another value is a badly cut one.
_MIN_OPEN_VALUES = 40


def unlabelled_turns(file: Path, gold: Sequence[Turn]) -> Iterator[Turn]:
    """Yield every user turn. Its meaning has the silver acts that are requests, or values which the turn says once.

    The others are biased. Parking and Internet are always `yes`, and an intent with no slot follows from a keyword.
    """
    values: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for act in (act for turn in gold for act in turn.meaning.acts(turn.text) if act.start is not None):
        values[act.intent, act.slot].add(fold(act.value or ""))
    for text, context, acts in silver_turns(file):
        yield Turn(text, Meaning.from_acts(filter(None, (_trusted(text, act, values) for act in acts))), context)


def _trusted(text: str, act: list[str], values: Mapping[tuple[str, str | None], Set[str]]) -> Act | None:
    intent, slot, value = act
    if value == "?":
        return Act(intent, slot, value)
    if not value or not (known := values.get((intent, slot))) or len(found := find_occurrences(value, text, True)) != 1:
        return None
    is_plausible = fold(value) in known or len(known) >= _MIN_OPEN_VALUES
    return Act(intent, slot, text[slice(*found[0])], None, *found[0]) if is_plausible else None
