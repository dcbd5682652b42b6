"""Encode a turn and its context as token ids, keeping track of where each word is in the text."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, count
from typing import NamedTuple

from armilu.models.config import ModelConfig
from armilu.models.tokenizer import Pieces, Tokenizer
from armilu.notation.frame import Span, fold
from armilu.notation.text import normalise, split_words, symbol_name

USER, SYSTEM = "[USER]", "[SYSTEM]"
#: The speakers' markers, each with the word whose embedding it starts from.
SPEAKERS = {USER: "user", SYSTEM: "system"}

#: The model sees only this many tokens of a word. Values are cut from the text, so a longer word still stays whole.
_MAX_WORD_PIECES = 16
_SENTENCE_ENDS = frozenset(".!?\u3002\uff01\uff1f")


class EncodedTurn(NamedTuple):
    """The words of one turn: for each, its offsets in `text` and its token ids."""

    text: str
    spans: list[Span]
    pieces: list[Pieces]

    def cut(self, first: int, stop: int | None = None) -> EncodedTurn:
        """Return the same turn with only the words from `first` up to `stop`."""
        return EncodedTurn(self.text, self.spans[first:stop], self.pieces[first:stop])

    def offsets(self, first: int, stop: int) -> Span:
        """Return the span of the text that the words from `first` up to `stop` cover."""
        return self.spans[first][0], self.spans[stop - 1][1]


class EncodedInput(NamedTuple):
    """A model's input: `[USER] ... [SYSTEM] ... [USER] turn`, between the tokenizer's special tokens."""

    ids: list[int]
    turn: EncodedTurn
    context: list[EncodedTurn]
    #: The index in `ids` of the `[USER]` marker that opens the turn.
    turn_start: int
    #: The index in `ids` of the token that stands for the whole input: `[CLS]`, or T5's closing token.
    cls_position: int

    def word_positions(self) -> list[int]:
        """Return the index in `ids` of the first token of each word of the turn."""
        return self.word_edges()[:-1]

    def word_edges(self) -> list[int]:
        """Return the `word_positions`, followed by the index just after the last word."""
        return list(accumulate(map(len, self.turn.pieces), initial=self.turn_start + 1))


class InputEncoder:
    """Encodes the inputs of one model, in the same way for training and for parsing."""

    def __init__(self, tokenizer: Tokenizer, config: ModelConfig) -> None:
        self.tokenizer, self._config = tokenizer, config
        self._user, self._system = tokenizer.token_to_id(USER), tokenizer.token_to_id(SYSTEM)
        # Encoding one marker shows which special tokens the tokenizer puts before and after a text.
        wrapped = tokenizer.encode(USER, add_special_tokens=True)
        self._opening, self._closing = wrapped[: wrapped.index(self._user)], wrapped[wrapped.index(self._user) + 1 :]
        self._room = config.max_length - len(wrapped)
        self._pieces = lru_cache(maxsize=50_000)(self._tokenize)

    def encode(self, text: str, context: Sequence[str] = ()) -> list[EncodedInput]:
        """Encode a turn with its context.

        A turn with no words gives no input, and one that is too long gives several.
        """
        words_by_pieces: dict[Pieces, str] = {}
        turn = self._encode_turn(text, words_by_pieces)
        earlier = [
            self._encode_turn(earlier_text, words_by_pieces)
            for earlier_text in context[::-1][: self._config.context_turns]
        ]
        return [self._with_context(part, earlier) for part in self._split_to_fit(turn)]

    def _with_context(self, turn: EncodedTurn, earlier: list[EncodedTurn]) -> EncodedInput:
        """Build the input for a turn, filling the remaining room with context. The newest words are kept first."""
        ids = [self._user, *chain.from_iterable(turn.pieces), *self._closing]
        turn_length = len(ids)
        room = self._room - sum(map(len, turn.pieces))
        context: list[EncodedTurn] = []
        for age, encoded in enumerate(earlier):
            fitting = _words_that_fit(encoded.pieces[::-1], room - 1)
            if room < 1 or (encoded.pieces and not fitting):
                break
            context.insert(0, kept := encoded.cut(len(encoded.pieces) - fitting))
            ids[:0] = written = [self._user if age % 2 else self._system, *chain.from_iterable(kept.pieces)]
            room = room - len(written) if fitting == len(encoded.pieces) else 0
        ids[:0] = self._opening
        return EncodedInput(ids, turn, context, len(ids) - turn_length, 0 if self._opening else len(ids) - 1)

    def _split_to_fit(self, turn: EncodedTurn) -> Iterator[EncodedTurn]:
        """Split a turn into parts that fit the model's window, at the ends of sentences where possible."""
        while turn.pieces:
            stop = max(1, _words_that_fit(turn.pieces[: self._room], self._room))
            if stop < len(turn.pieces):
                ends = (n for n in range(stop, 0, -1) if turn.text[turn.spans[n - 1][0]] in _SENTENCE_ENDS)
                stop = next(ends, stop)
            yield turn.cut(0, stop)
            turn = turn.cut(stop)

    def _encode_turn(self, text: str, words_by_pieces: dict[Pieces, str]) -> EncodedTurn:
        encoded = EncodedTurn(text, [], [])
        for start, end in split_words(text, self._config.read_symbols and not self._config.splits_addresses):
            if pieces := self._pieces(word := text[start:end]):
                encoded.spans.append((start, end))
                encoded.pieces.append(
                    self._make_unique(pieces, fold(word), words_by_pieces) if self._config.copies_words else pieces
                )
        return encoded

    def _make_unique(self, pieces: Pieces, word: str, words_by_pieces: dict[Pieces, str]) -> Pieces:
        """Append a number to a word's tokens if another word of this input already has the same ones.

        That happens when the tokenizer cannot spell either word. A model that copies words must be able to tell them
        apart.
        """
        if words_by_pieces.setdefault(pieces, word) == word:
            return pieces
        digits = ([self._pieces(digit) for digit in str(number)] for number in count(2))
        numbered = (tuple(chain(pieces, *number)) for number in digits)
        return next(candidate for candidate in numbered if words_by_pieces.setdefault(candidate, word) == word)

    def _tokenize(self, word: str) -> Pieces:
        word = normalise(symbol_name(word) if self._config.read_symbols else word)
        if not self._config.lowercase:
            return self._word_pieces(word)
        # Whatever the user typed, a cased tokenizer gets the form that it knows best: `hotel`, but `Tuesday`.
        return min(self._word_pieces(word.lower()), self._word_pieces(word.lower().capitalize()), key=len)

    def _word_pieces(self, word: str) -> Pieces:
        ids = self.tokenizer.encode(f" {word}")
        # SentencePiece spends a token on the space before punctuation, which typed text does not have.
        attached = word == "n't" or not word[:1].isalnum()
        blank = attached and len(ids) > 1 and self.tokenizer.id_to_token(ids[0]) == "\u2581"
        return ids[blank:][:_MAX_WORD_PIECES]


def _words_that_fit(words: list[Pieces], room: int) -> int:
    """Count how many words from the start of a list fit in `room` tokens."""
    return sum(total <= room for total in accumulate(map(len, words)))
