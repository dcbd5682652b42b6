"""The common wording of a model's training turns: which words follow which. It tells a recogniser what to expect."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import regex

from armilu.notation import Turn
from armilu.notation.text import normalise

#: For each word, how often each other one follows. `{slot}` stands for a value, and `EDGE` for either end of a turn.
type WordPairs = dict[str, dict[str, int]]

EDGE = ""
#: The pairs are published with the model, so a pair is kept only if this many dialogues have it, in different texts.
_MIN_DIALOGUES = 3
_MAX_PAIRS = 600
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:'[\p{L}]+)?")
#: A number, an address or a very long word, none of which is ever stored.
_PRIVATE = re.compile(r"[\d@/]|\S{25}")
_COMMON_ENGLISH = re.compile(
    r"(?i)\b(?:the|my|you|what|how|please|and|to|of|for|is|this|that|it|can|with|thanks|hello)\b"
)
#: In English data, at least this share of the turns have one of the common words.
_MIN_ENGLISH_SHARE = 0.3


@dataclass(frozen=True)
class Wording:
    """The commonest pairs of neighbouring words, among which are no value's words.

    `rare_share` is the share of the training turns' words and values that the model does not hold, here or elsewhere.
    `is_english` is false for any other language, and for one that is not known.
    """

    pairs: WordPairs = field(default_factory=dict)
    rare_share: float = 1.0
    is_english: bool = False

    def words(self) -> set[str]:
        """Return the plain words of the pairs."""
        found = {*self.pairs, *(word for following in self.pairs.values() for word in following)}
        return {word for word in found if word != EDGE and not slot_of(word)}


def spoken_words(text: str) -> list[str]:
    """Split a text into words as they are spoken, so without punctuation.

    >>> spoken_words("I 'd like a twelve-ounce latte, don't you?")
    ["I'd", 'like', 'a', 'twelve', 'ounce', 'latte', "don't", 'you']
    """
    return _WORD.findall(re.sub(r" (?='\w|n't\b)", "", normalise(text)))


def slot_of(word: str) -> str | None:
    """Return the slot that a word of the pairs stands for, or None if it is a plain word."""
    return word[1:-1] if word.startswith("{") else None


def learn_wording(turns: Sequence[Turn], is_known: Callable[[str, str], bool]) -> Wording:
    """Learn the wording of some turns. `is_known` tells whether a model holds some words as a value of some slot."""
    common, rare, total = Wording(_common_pairs(turns)), 0, 0
    words = {word.casefold() for word in common.words()}
    for turn in turns:
        plain = [(word or "").casefold() in words for word in _pattern(turn) if not slot_of(word or "")]
        values = [is_known(act.slot or "", act.value or "") for act in turn.meaning.acts(turn.text) if act.end]
        rare, total = rare + (plain + values).count(False), total + len(plain + values)
    return Wording(common.pairs, round(rare / total, 4) if total else 1.0, are_english(turns))


def _common_pairs(turns: Iterable[Turn]) -> WordPairs:
    texts: dict[tuple[str, str], set[str]] = defaultdict(set)
    dialogues: dict[tuple[str, str], set[str]] = defaultdict(set)
    for turn in turns:
        dialogue, text = turn.dialogue_key, turn.text.casefold()
        for pair in pairwise([EDGE, *_pattern(turn), EDGE]) if turn.meaning.frames else ():
            if pair[0] is not None and pair[1] is not None:
                texts[pair[0], pair[1]].add(text)
                dialogues[pair[0], pair[1]].add(dialogue)
    counts = Counter({pair: min(len(found), len(dialogues[pair])) for pair, found in texts.items()})
    pairs: WordPairs = {}
    for (first, second), count in counts.most_common(_MAX_PAIRS):
        if count >= _MIN_DIALOGUES:
            pairs.setdefault(first, {})[second] = count
    return pairs


def _pattern(turn: Turn) -> Iterator[str | None]:
    """Yield a turn's words, with the slot in place of each value, and None in place of anything private."""
    values = sorted({(act.start, act.end or 0, act.slot) for act in turn.meaning.acts() if act.start is not None})
    done = 0
    for start, end, slot in [*values, (len(turn.text), len(turn.text), None)]:
        if start >= done:
            for part in re.split(r"\s+(?!'\w|n't\b)", turn.text[done:start]):
                words = [None] if _PRIVATE.search(part) else spoken_words(part)
                yield from (None if word and _is_number(word) else word for word in words)
            yield from [f"{{{slot}}}"] if slot else []
            done = end


@lru_cache(maxsize=50_000)
def _is_number(word: str) -> bool:
    from text_to_num import alpha2digit  # Parsing text does not need it.

    return alpha2digit(word, "en", threshold=0) != word


def are_english(turns: Sequence[Turn], locale: str = "") -> bool:
    """Tell whether some turns are in English: by their declared locale or, without one, by their commonest words."""
    if locale:
        return locale.lower().startswith("en")
    return sum(bool(_COMMON_ENGLISH.search(turn.text)) for turn in turns) >= _MIN_ENGLISH_SHARE * len(turns)
