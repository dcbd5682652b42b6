"""A meaning as the sequence of steps that a generator takes, and back."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from typing import Any

from armilu.models.inputs import Input, Passage
from armilu.models.model import in_text_order
from armilu.models.ontology import Ontology, SlotValues, constant_of
from armilu.models.tokenizer import Pieces
from armilu.notation import Frame, Meaning, Slot, Words
from armilu.notation.frame import Span, fold
from armilu.notation.locate import choose_occurrence


class Do(StrEnum):
    """The kinds of step, each with what its argument is."""

    AND = auto()  # Open the list of intents.
    OPERAND = auto()  # The number of the next intent or word.
    INTENT = auto()  # Its name.
    SLOT = auto()  # Its name.
    CONSTANT = auto()  # Its value.
    WORDS = auto()  # Open a node of words: its type, and its variable's number if it is shared.
    AGAIN = auto()  # The variable's number of a shared node.
    WORD = auto()  # The token ids of a word of the turn.
    END_WORDS = auto()  # The places in the turn that have those words.
    REF = auto()
    COPY = auto()  # Open a constant that is copied from the dialogue.
    COPY_WORD = auto()  # The token ids of a word of the dialogue.
    END_COPY = auto()  # The copied text.
    CLOSE = auto()  # Close the list, or an intent at the top.
    CLOSE_INNER = auto()  # Close an intent inside a slot.
    END = auto()


Step = tuple[Do, Any]


def find_copy(value: str, source: Input) -> list[Pieces] | None:
    """The words of an input that spell a value, if there are such."""
    wanted = fold(value)
    for passage in (source.turn, *source.context):
        if not wanted or wanted not in fold(passage.text):
            continue
        words = [fold(passage.text[start:end]) for start, end in passage.spans]
        for first in range(len(words)):
            stop, spelt = first, ""
            while stop < len(words) and wanted.startswith(spelt + words[stop]):
                stop, spelt = stop + 1, spelt + words[stop]
            if spelt == wanted:
                return passage.pieces[first:stop]
    return None


class StepWriter:
    """Writes one meaning as steps, leaving out what the ontology and the input do not allow.

    An `explicit` spelling tells one intent from a list of them, and names shared nodes.
    """

    def __init__(self, meaning: Meaning, source: Input, ontology: Ontology, explicit: bool) -> None:
        self.meaning, self.source, self.ontology, self.explicit = meaning, source, ontology, explicit
        self.uses = Counter(id(slot.value) for frame in meaning.walk() for slot in frame.slots)
        self.variables: dict[int, int] = {}

    def steps(self) -> Iterator[Step]:
        """Every step, up to the end."""
        frames = [frame for frame in self.meaning.frames if frame.intent in self.ontology.top]
        if self.explicit and len(frames) == 1:
            yield from self._frame(frames[0], Do.CLOSE)
        else:
            yield Do.AND, None
            for number, frame in enumerate(frames, 1):
                yield Do.OPERAND, number
                yield from self._frame(frame, Do.CLOSE)
            yield Do.CLOSE, None
        yield Do.END, None

    def _frame(self, frame: Frame, close: Do) -> Iterator[Step]:
        yield Do.INTENT, frame.intent
        for slot in frame.slots:
            values = self.ontology.slots[frame.intent].get(slot.name, SlotValues())
            if steps := list(self._value(slot, values)):
                yield Do.SLOT, slot.name
                yield from steps
        yield close, None

    def _value(self, slot: Slot, values: SlotValues) -> Iterable[Step]:
        if isinstance(slot.value, Frame):
            return self._frame(slot.value, Do.CLOSE_INNER) if slot.value.intent in values.intents else ()
        constant = constant_of(slot.value)
        if constant is None and isinstance(slot.value, Words):
            return self._words(slot.name, slot.value, values) if values.words else ()
        if constant in values.constants:
            return [(Do.CONSTANT, constant)]
        return self._copy(str(constant)) if values.copies else ()

    def _words(self, name: str, words: Words, values: SlotValues) -> Iterator[Step]:
        if id(words) in self.variables:
            yield Do.AGAIN, self.variables[id(words)]
            return
        if not (pieces := _touched(self.source.turn, words)):
            return
        if self.explicit and self.uses[id(words)] > 1:
            self.variables[id(words)] = len(self.variables) + 1
        yield Do.WORDS, (name, self.variables.get(id(words)))
        for number, word in enumerate(pieces, 1):
            yield Do.OPERAND, number
            yield Do.WORD, word
        if values.refers and words.ref is not None and (referent := self._copy(str(words.ref))):
            yield Do.REF, None
            yield from referent
        yield Do.END_WORDS, None

    def _copy(self, value: str) -> list[Step]:
        pieces = find_copy(value, self.source)
        return [(Do.COPY, None), *((Do.COPY_WORD, word) for word in pieces), (Do.END_COPY, None)] if pieces else []


def _touched(turn: Passage, words: Words) -> list[Pieces]:
    assert words.start is not None and words.end is not None
    pairs = zip(turn.spans, turn.pieces, strict=True)
    return [pieces for (start, end), pieces in pairs if start < words.end and words.start < end]


class StepReader:
    """Builds the meaning of steps that the grammar allowed. If they stop early, what is whole is kept."""

    def __init__(self, steps: Iterable[Step], text: str) -> None:
        self.steps, self.text = iter(steps), text
        self.nodes: dict[tuple[Span, str | None], Words] = {}
        self.variables: dict[int, Words] = {}
        self.taken: list[Span] = []

    def meaning(self) -> Meaning:
        """The meaning, without frames that repeat."""
        frames = [self._frame(intent) for do, intent in self.steps if do is Do.INTENT]
        return Meaning(tuple(dict.fromkeys(frames)))

    def _frame(self, intent: str) -> Frame:
        slots = []
        for do, name in self.steps:
            if do is not Do.SLOT:
                break
            if (value := self._value(name)) is not None:
                slots.append(Slot(name, value))
        return Frame(intent, in_text_order(slots))

    def _value(self, name: str) -> Words | str | Frame | None:
        for do, argument in self.steps:
            if do in (Do.CONSTANT, Do.END_COPY):
                return argument
            if do is Do.INTENT:
                return self._frame(argument)
            if do is Do.AGAIN:
                return self.variables[argument]
            if do is Do.WORDS:
                return self._words(name, argument[1])
        return None

    def _words(self, name: str, variable: int | None) -> Words | None:
        referent = None
        for do, argument in self.steps:
            if do is Do.END_COPY:
                referent = argument
            elif do is Do.END_WORDS:
                start, end = place = choose_occurrence(argument, self.taken)
                self.taken.append(place)
                ref = Words(name, tuple(referent.split())) if referent else None
                words = Words(name, tuple(self.text[start:end].split()), ref, start, end)
                words = self.nodes.setdefault((place, referent), words)
                if variable:
                    self.variables[variable] = words
                return words
        return None
