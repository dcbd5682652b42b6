"""Keep what one person said out of a model's labels, which are published with it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from armilu.notation import Frame, Meaning, Slot, Turn
from armilu.notation.frame import NO_SLOT, fold
from armilu.notation.locate import find_occurrences
from armilu.values.schema import Schema

#: An email address, or a number as long as that of a phone or an account.
_IDENTIFIER = re.compile(r"@|(?:\d[ -]?){6}")


def without_quoted_constants(turns: Sequence[Turn], copied_turns: int, schema: Schema) -> list[Turn]:
    """Remove each constant that only one dialogue has, if it quotes its context or is an address or a long number.

    A model would list it as a label, and could not learn it from one example. It stays if the schema lists it, or if it
    is in the last `copied_turns` turns of the context, from which the model can copy it without listing it.
    """
    pairs = {(fold(str(slot.value)), turn.dialogue_key) for turn in turns for slot in _constants(turn.meaning)}
    dialogues = Counter(value for value, _ in pairs)

    def is_private(slot: Slot, turn: Turn) -> bool:
        if dialogues[fold(value := str(slot.value))] > 1 or schema.listed(slot.name, value):
            return False
        said = [bool(find_occurrences(value, text, whole=True)) for text in reversed(turn.context)]
        return (any(said) or bool(_IDENTIFIER.search(value))) and not any(said[:copied_turns])

    def cleaned(turn: Turn) -> Turn:
        private = {str(slot.value) for slot in _constants(turn.meaning) if is_private(slot, turn)}
        return (
            replace(turn, meaning=Meaning(tuple(_without(f, private) for f in turn.meaning.frames)))
            if private
            else turn
        )

    return list(map(cleaned, turns))


def _constants(meaning: Meaning) -> list[Slot]:
    """List the slots that hold constants, other than signs and the short answers that many slots share."""
    slots = (slot for frame in meaning.walk() for slot in frame.slots if slot != NO_SLOT)
    return [slot for slot in slots if isinstance(slot.value, str) and len(slot.value) > len("yes")]


def _without(frame: Frame, constants: set[str]) -> Frame:
    kept = (slot for slot in frame.slots if slot.value not in constants)
    slots = (Slot(s.name, _without(s.value, constants)) if isinstance(s.value, Frame) else s for s in kept)
    return Frame(frame.intent, tuple(slots))
