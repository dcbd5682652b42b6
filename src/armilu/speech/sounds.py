"""Compare words by their sound, to match a misheard value to a declared one."""

import re
from collections.abc import Iterable
from itertools import product

from jellyfish import levenshtein_distance, metaphone
from text_to_num import alpha2digit

from armilu.values.wording import spoken_words

#: The least share of letters that two spellings must have in common if their sounds are the same, and if they are not.
_SAME_SOUND, _OTHER_SOUND = 0.8, 0.85
#: Shorter words, such as the `B` of `terminal B`, must be spelt exactly.
_MIN_LETTERS = 4


def sound_alike(one: str, other: str) -> bool:
    """Tell whether two texts may be two spellings of one sound: at most a quarter of their consonants differ.

    >>> sound_alike("Zyrtec", "sir tech"), sound_alike("twelve ounce", "12-ounce"), sound_alike("latte", "lassi")
    (True, True, False)
    >>> sound_alike("stomach", "stir muck"), sound_alike("cappuccino", "cola")
    (True, False)
    """
    first, second = "".join(_words(one)), "".join(_words(other))
    pairs = product(_pronunciations(first), _pronunciations(second))
    return _numbers(first) == _numbers(second) and any(4 * levenshtein_distance(*p) <= max(map(len, p)) for p in pairs)


def _pronunciations(letters: str) -> set[str]:
    """Return the consonants that some letters may stand for: `ch` can be a `k`, and many accents drop an `r`."""
    spellings = (letters, re.sub(r"(?<!t)ch", "k", letters))
    return {metaphone(form) for text in spellings for form in (text, re.sub(r"(?<=[aeiou])r(?![aeiou])", "", text))}


class SoundMatcher:
    """Finds those of some values that a text may be a mishearing of."""

    def __init__(self, values: Iterable[str]) -> None:
        self._values = {value: _words(value) for value in values}

    def __call__(self, text: str, is_english: bool = True) -> list[str]:
        """Return the values that are very close. Sounds are English, so in other languages only letters count.

        >>> match = SoundMatcher(["iced mocha", "house coffee", "eight ounce"])
        >>> [match(text) for text in ("ice mocha", "8-ounce", "hot coffee", "eighty ounce")]
        [['iced mocha'], ['eight ounce'], [], []]
        """
        heard = _words(text)
        same = [value for value, words in self._values.items() if heard and "".join(words) == "".join(heard)]
        return same or [value for value, words in self._values.items() if _is_close(heard, words, is_english)]


def _words(text: str) -> list[str]:
    return alpha2digit(" ".join(spoken_words(text.casefold())), "en", threshold=0).split()


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _is_close(heard: list[str], listed: list[str], is_english: bool) -> bool:
    """Compare only the words in which two values differ, so that those which they share cannot hide a difference."""
    one, other = ("".join(word for word in own if word not in rest) for own, rest in ((heard, listed), (listed, heard)))
    if (size := max(len(one), len(other))) < _MIN_LETTERS or _numbers(one) != _numbers(other):
        return False
    edits = levenshtein_distance(one, other)
    # Beside another word, a last consonant is easily lost, as in `ice mocha` and `skin milk`.
    if edits == 1 and one[: size - 1] == other[: size - 1] and not set(heard).isdisjoint(listed):
        return True
    return 1 - edits / size >= (_SAME_SOUND if is_english and metaphone(one) == metaphone(other) else _OTHER_SOUND)
