"""Keep what one person said out of a model's labels, which are published with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from armilu.notation import Frame, Meaning, Slot, Turn
from armilu.notation.frame import NO_SLOT, fold
from armilu.notation.locate import find_occurrences


def without_quoted_constants(turns: Sequence[Turn], copied_turns: int) -> list[Turn]:
    """Remove each constant that only one turn has and that quotes its context, such as a name that was given earlier.

    A model would list it as a label, and could not learn it from one example. It stays if it is in the last
    `copied_turns` turns of the context, from which the model can copy it without listing it.
    """
    uses = Counter(value for turn in turns for value in set(map(fold, _constants(turn.meaning))))

    def is_quoted(value: str, turn: Turn) -> bool:
        said = [bool(find_occurrences(value, text, whole=True)) for text in reversed(turn.context)]
        return any(said) and not any(said[:copied_turns])

    def cleaned(turn: Turn) -> Turn:
        quoted = {value for value in _constants(turn.meaning) if uses[fold(value)] == 1 and is_quoted(value, turn)}
        frames = tuple(_without(frame, quoted) for frame in turn.meaning.frames)
        return replace(turn, meaning=Meaning(frames)) if quoted else turn

    return [cleaned(turn) if turn.context else turn for turn in turns]


def _constants(meaning: Meaning) -> list[str]:
    """List the constants of a meaning, other than signs and the short answers that many slots share."""
    values = (slot.value for frame in meaning.walk() for slot in frame.slots if slot != NO_SLOT)
    return [value for value in values if isinstance(value, str) and len(value) > len("yes")]


def _without(frame: Frame, constants: set[str]) -> Frame:
    kept = (slot for slot in frame.slots if slot.value not in constants)
    slots = (Slot(s.name, _without(s.value, constants)) if isinstance(s.value, Frame) else s for s in kept)
    return Frame(frame.intent, tuple(slots))
