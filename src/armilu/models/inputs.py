"""Lay out a turn and its context as token ids, keeping track of where each word is."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, count
from typing import NamedTuple

from armilu.models.tokenizer import Pieces, Tokenizer
from armilu.notation.frame import Span, fold
from armilu.notation.text import normalise, split_words

USER, SYSTEM = "[USER]", "[SYSTEM]"

#: Longer words are shown to the model by their first pieces. Values are cut from the text, so they stay whole.
_MAX_WORD_PIECES = 16
_SENTENCE_ENDS = frozenset(".!?\u3002\uff01\uff1f")


class Passage(NamedTuple):
    """The words of one turn that a model sees: their offsets in `text` and their token ids."""

    text: str
    spans: list[Span]
    pieces: list[Pieces]

    def cut(self, first: int, stop: int | None = None) -> Passage:
        """The same turn with fewer words."""
        return Passage(self.text, self.spans[first:stop], self.pieces[first:stop])

    def offsets(self, first: int, stop: int) -> Span:
        """The characters that a run of words covers."""
        return self.spans[first][0], self.spans[stop - 1][1]


class Input(NamedTuple):
    """What a model is given: `[USER] ... [SYSTEM] ... [USER] turn`, between the tokenizer's special tokens."""

    ids: list[int]
    turn: Passage
    context: list[Passage]
    #: Where in `ids` the turn's marker is.
    turn_start: int
    #: Where a tagger reads the labels of the whole turn: `[CLS]`, or T5's closing token.
    summary: int

    def word_positions(self) -> list[int]:
        """Where in `ids` each word of the turn begins."""
        return list(accumulate(map(len, self.turn.pieces), initial=self.turn_start + 1))[:-1]


class InputWriter:
    """Writes the inputs of one model.

    With `distinct`, different words never share token ids, even if the tokenizer cannot spell them, so that a
    generator can copy any word.
    """

    def __init__(
        self, tokenizer: Tokenizer, context_turns: int, max_length: int, lowercase: bool, distinct: bool
    ) -> None:
        self.tokenizer = tokenizer
        self._context_turns, self._lowercase, self._distinct = context_turns, lowercase, distinct
        self._user, self._system = tokenizer.token_to_id(USER), tokenizer.token_to_id(SYSTEM)
        wrapped = tokenizer.encode(USER, add_special_tokens=True)
        self._opening, self._closing = (wrapped[: wrapped.index(self._user)], wrapped[wrapped.index(self._user) + 1 :])
        self._room = max_length - len(wrapped)
        self._pieces = lru_cache(maxsize=50_000)(self._tokenize)

    def write(self, text: str, context: Sequence[str] = ()) -> list[Input]:
        """One input; none for a turn without words; several for a turn that is longer than the window."""
        owners: dict[Pieces, str] = {}
        turn = self._passage(text, owners)
        earlier = [self._passage(said, owners) for said in context[::-1][: self._context_turns]]
        return [self._input(part, earlier) for part in self._parts(turn)]

    def _input(self, turn: Passage, earlier: list[Passage]) -> Input:
        """Fill the room that the turn leaves with context, newest words first."""
        ids = [self._user, *chain.from_iterable(turn.pieces), *self._closing]
        turn_length = len(ids)
        room = self._room - sum(map(len, turn.pieces))
        context: list[Passage] = []
        for age, passage in enumerate(earlier):
            fitting = _fitting(passage.pieces[::-1], room - 1)
            if room < 1 or (passage.pieces and not fitting):
                break
            context.insert(0, kept := passage.cut(len(passage.pieces) - fitting))
            ids[:0] = written = [self._user if age % 2 else self._system, *chain.from_iterable(kept.pieces)]
            room = room - len(written) if fitting == len(passage.pieces) else 0
        ids[:0] = self._opening
        return Input(ids, turn, context, len(ids) - turn_length, 0 if self._opening else len(ids) - 1)

    def _parts(self, turn: Passage) -> Iterator[Passage]:
        """Split a long turn, after a sentence where there is one."""
        while turn.pieces:
            stop = max(1, _fitting(turn.pieces[: self._room], self._room))
            if stop < len(turn.pieces):
                ends = (n for n in range(stop, 0, -1) if turn.text[turn.spans[n - 1][0]] in _SENTENCE_ENDS)
                stop = next(ends, stop)
            yield turn.cut(0, stop)
            turn = turn.cut(stop)

    def _passage(self, text: str, owners: dict[Pieces, str]) -> Passage:
        passage = Passage(text, [], [])
        for start, end in split_words(text):
            if pieces := self._pieces(word := text[start:end]):
                passage.spans.append((start, end))
                passage.pieces.append(self._own(pieces, fold(word), owners) if self._distinct else pieces)
        return passage

    def _own(self, pieces: Pieces, word: str, owners: dict[Pieces, str]) -> Pieces:
        """Number a word whose token ids another word of this input already has."""
        if owners.setdefault(pieces, word) == word:
            return pieces
        digits = ([self._pieces(digit) for digit in str(number)] for number in count(2))
        numbered = (tuple(chain(pieces, *number)) for number in digits)
        return next(candidate for candidate in numbered if owners.setdefault(candidate, word) == word)

    def _tokenize(self, word: str) -> Pieces:
        word = normalise(word)
        if not self._lowercase:
            return self._encode(word)
        # Whatever the user typed, a cased tokenizer gets the form that it knows best: `hotel`, but `Tuesday`.
        return min(self._encode(word.lower()), self._encode(word.lower().capitalize()), key=len)

    def _encode(self, word: str) -> Pieces:
        ids = self.tokenizer.encode(f" {word}")
        # SentencePiece spends a token on the space before punctuation, which typed text does not have.
        attached = word == "n't" or not word[:1].isalnum()
        blank = attached and len(ids) > 1 and self.tokenizer.id_to_token(ids[0]) == "\u2581"
        return ids[blank:][:_MAX_WORD_PIECES]


def _fitting(words: list[Pieces], room: int) -> int:
    """How many of the first words fit in `room` tokens."""
    return sum(total <= room for total in accumulate(map(len, words)))
