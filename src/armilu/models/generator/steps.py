"""Convert a meaning to the sequence of steps by which a generator builds it, and back."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from typing import Any

from armilu.models.inputs import EncodedInput, EncodedTurn
from armilu.models.model import in_text_order
from armilu.models.ontology import Ontology, SlotValues, as_constant
from armilu.models.tokenizer import Pieces
from armilu.notation import Frame, Meaning, Slot, Words
from armilu.notation.frame import Span, fold
from armilu.notation.locate import choose_occurrence


class Action(StrEnum):
    """What a step does. A step is an action with an argument, which the comment on each action describes."""

    AND = auto()  # Open the list of intents.
    OPERAND = auto()  # The number of the next intent or word.
    INTENT = auto()  # The intent's name.
    SLOT = auto()  # The slot's name.
    CONSTANT = auto()  # The constant's value.
    WORDS = auto()  # Open a node of words: its type, and its variable's number if it is shared.
    AGAIN = auto()  # The variable's number of a shared node.
    WORD = auto()  # The token ids of a word of the turn.
    END_WORDS = auto()  # The spans of the turn at which those words occur.
    REF = auto()  # Open the value that the words refer to.
    COPY = auto()  # Open a constant that is copied from the dialogue.
    COPY_WORD = auto()  # The token ids of a word of the dialogue.
    END_COPY = auto()  # The copied text.
    CLOSE = auto()  # Close the list, or an intent at the top.
    CLOSE_INNER = auto()  # Close an intent inside a slot.
    END = auto()  # End the output.


type Step = tuple[Action, Any]


def find_copy(value: str, source: EncodedInput) -> list[Pieces] | None:
    """Find the words of the turn or its context that spell a value, and return their tokens, or None."""
    wanted = fold(value)
    for turn in (source.turn, *source.context):
        if not wanted or wanted not in fold(turn.text):
            continue
        words = [fold(turn.text[start:end]) for start, end in turn.spans]
        for first in range(len(words)):
            stop, so_far = first, ""
            while stop < len(words) and wanted.startswith(so_far + words[stop]):
                stop, so_far = stop + 1, so_far + words[stop]
            if so_far == wanted:
                return turn.pieces[first:stop]
    return None


class StepWriter:
    """Converts one meaning to steps, leaving out whatever the ontology and the input do not allow.

    An `explicit` linearization tells a single intent from a list of intents, and gives shared nodes a variable.
    """

    def __init__(self, meaning: Meaning, source: EncodedInput, ontology: Ontology, explicit: bool) -> None:
        self.meaning, self.source, self.ontology, self.explicit = meaning, source, ontology, explicit
        self.uses = Counter(id(slot.value) for frame in meaning.walk() for slot in frame.slots)
        self.variables: dict[int, int] = {}

    def steps(self) -> Iterator[Step]:
        """Yield all the steps, ending with END."""
        frames = [frame for frame in self.meaning.frames if frame.intent in self.ontology.top]
        if self.explicit and len(frames) == 1:
            yield from self._frame(frames[0], Action.CLOSE)
        else:
            yield Action.AND, None
            for number, frame in enumerate(frames, 1):
                yield Action.OPERAND, number
                yield from self._frame(frame, Action.CLOSE)
            yield Action.CLOSE, None
        yield Action.END, None

    def _frame(self, frame: Frame, close: Action) -> Iterator[Step]:
        yield Action.INTENT, frame.intent
        for slot in frame.slots:
            values = self.ontology.slots[frame.intent].get(slot.name, SlotValues())
            if steps := list(self._value(slot, values)):
                yield Action.SLOT, slot.name
                yield from steps
        yield close, None

    def _value(self, slot: Slot, values: SlotValues) -> Iterable[Step]:
        if isinstance(slot.value, Frame):
            return self._frame(slot.value, Action.CLOSE_INNER) if slot.value.intent in values.intents else ()
        constant = as_constant(slot.value)
        if constant is None and isinstance(slot.value, Words):
            return self._words(slot.name, slot.value, values) if values.words else ()
        if constant in values.constants:
            return [(Action.CONSTANT, constant)]
        return self._copy(str(constant)) if values.copies else ()

    def _words(self, name: str, words: Words, values: SlotValues) -> Iterator[Step]:
        if id(words) in self.variables:
            yield Action.AGAIN, self.variables[id(words)]
            return
        if not (pieces := _covered_pieces(self.source.turn, words)):
            return
        if self.explicit and self.uses[id(words)] > 1:
            self.variables[id(words)] = len(self.variables) + 1
        yield Action.WORDS, (name, self.variables.get(id(words)))
        for number, word in enumerate(pieces, 1):
            yield Action.OPERAND, number
            yield Action.WORD, word
        if values.refers and words.ref is not None and (referent := self._copy(str(words.ref))):
            yield Action.REF, None
            yield from referent
        yield Action.END_WORDS, None

    def _copy(self, value: str) -> list[Step]:
        pieces = find_copy(value, self.source)
        return (
            [(Action.COPY, None), *((Action.COPY_WORD, word) for word in pieces), (Action.END_COPY, None)]
            if pieces
            else []
        )


def _covered_pieces(turn: EncodedTurn, words: Words) -> list[Pieces]:
    assert words.start is not None and words.end is not None
    pairs = zip(turn.spans, turn.pieces, strict=True)
    return [pieces for (start, end), pieces in pairs if start < words.end and words.start < end]


class StepReader:
    """Builds a meaning from steps that the grammar allowed. If the steps stop early, the finished slots are kept."""

    def __init__(self, steps: Iterable[Step], text: str) -> None:
        self.steps, self.text = iter(steps), text
        self.nodes: dict[tuple[Span, str | None], Words] = {}
        self.variables: dict[int, Words] = {}
        self.taken: list[Span] = []

    def meaning(self) -> Meaning:
        """Read all the steps, and return their meaning without repeated frames."""
        frames = [self._frame(intent) for action, intent in self.steps if action is Action.INTENT]
        return Meaning(tuple(dict.fromkeys(frames)))

    def _frame(self, intent: str) -> Frame:
        slots = []
        for action, name in self.steps:
            if action is not Action.SLOT:
                break
            if (value := self._value(name)) is not None:
                slots.append(Slot(name, value))
        return Frame(intent, in_text_order(slots))

    def _value(self, name: str) -> Words | str | Frame | None:
        for action, argument in self.steps:
            if action in (Action.CONSTANT, Action.END_COPY):
                return argument
            if action is Action.INTENT:
                return self._frame(argument)
            if action is Action.AGAIN:
                return self.variables[argument]
            if action is Action.WORDS:
                return self._words(name, argument[1])
        return None

    def _words(self, name: str, variable: int | None) -> Words | None:
        referent = None
        for action, argument in self.steps:
            if action is Action.END_COPY:
                referent = argument
            elif action is Action.END_WORDS:
                start, end = place = choose_occurrence(argument, self.taken)
                self.taken.append(place)
                ref = Words(name, tuple(referent.split())) if referent else None
                words = Words(name, tuple(self.text[start:end].split()), ref, start, end)
                words = self.nodes.setdefault((place, referent), words)
                if variable:
                    self.variables[variable] = words
                return words
        return None
