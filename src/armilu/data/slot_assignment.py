"""Decide which intent each slot belongs to, for formats that label a turn's intents and its slots separately."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from armilu.errors import DataError
from armilu.notation import Act, Meaning, Turn
from armilu.notation.frame import gap

#: The placeholder for a slot's intent until the whole source has been read.
UNASSIGNED = ""


def unassigned_meaning(intents: Sequence[str], slots: Iterable[Act]) -> Meaning:
    """Build a meaning from a turn's intents and slots. With several intents, the slots go under `UNASSIGNED`."""
    return Meaning.from_acts(act for acts in unassigned_frames(intents, slots) for act in acts)


def unassigned_frames(intents: Sequence[str], slots: Iterable[Act]) -> list[list[Act]]:
    """Return the acts of each frame that `unassigned_meaning` would have."""
    intents = list(dict.fromkeys(intent.strip() for intent in intents))
    if not all(intents):
        raise DataError("an intent has no name")
    owner = intents[0] if len(intents) == 1 else UNASSIGNED
    owned = [act._replace(intent=owner) for act in slots]
    return [owned] * bool(owned) + [[Act(intent)] for intent in intents if not (owned and intent == owner)]


class SlotAssigner:
    """Assigns slots to intents, by how often each intent takes each slot in the turns that have only one intent."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        alone = (turn.meaning.frames[0] for turn in turns if len(turn.meaning.frames) == 1)
        self.seen = Counter((frame.intent, slot.name) for frame in alone for slot in frame.slots)

    def assign(self, turn: Turn) -> Turn:
        """Move each unassigned slot of a turn to the one intent of that turn that is known to take it.

        If several intents take it, or none does, the slot goes to the same intent as the nearest slot that has only one
        candidate. Failing that, it goes to the intent that takes it most often, or to the first by name.
        """
        intents = [frame.intent for frame in turn.meaning.frames if frame.intent != UNASSIGNED]
        if not intents or len(intents) == len(turn.meaning.frames):
            return turn
        slots = [act for act in turn.meaning.acts(turn.text) if act.intent == UNASSIGNED]
        candidates = {
            act: [intent for intent in intents if self.seen[intent, act.slot or ""]] or intents for act in slots
        }

        def owner(act: Act) -> str:
            sure = [(_distance(act, other), only[0]) for other, only in candidates.items() if len(only) == 1]
            near = [(distance, intent) for distance, intent in sure if intent in candidates[act]]
            return min(near)[1] if near else max(candidates[act], key=lambda intent: self.seen[intent, act.slot or ""])

        return replace(turn, meaning=_meaning(intents, [act._replace(intent=owner(act)) for act in slots]))


def _distance(one: Act, other: Act) -> int:
    return gap((one.start or 0, one.end or 0), (other.start or 0, other.end or 0))


def _meaning(intents: Iterable[str], slots: list[Act]) -> Meaning:
    with_slots = {act.intent for act in slots}
    return Meaning.from_acts([*slots, *(Act(intent) for intent in intents if intent not in with_slots)])
