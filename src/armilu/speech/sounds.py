"""Match a misheard value to a declared one by its sound."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import jellyfish
from text_to_num import alpha2digit

from armilu.values.wording import spoken_words

#: The least share of letters that two values must have in common if their sounds are the same, and if one differs.
_SHARED_LETTERS = (0.7, 0.85)


class _Heard(NamedTuple):
    letters: str
    sounds: str
    numbers: list[str]


def _heard(text: str) -> _Heard:
    words = alpha2digit(" ".join(spoken_words(text.casefold())), "en", threshold=0)
    letters = re.sub(r"\W", "", words)
    return _Heard(letters, jellyfish.metaphone(letters), re.findall(r"\d+", words))


def sound_alike(one: str, other: str) -> bool:
    """Tell whether two texts may be two spellings of one sound: at most a quarter of their consonants differ.

    >>> sound_alike("Zyrtec", "sir tech"), sound_alike("twelve ounce", "12-ounce"), sound_alike("latte", "lassi")
    (True, True, False)
    """
    first, second = _heard(one), _heard(other)
    differing = jellyfish.levenshtein_distance(first.sounds, second.sounds)
    return first.numbers == second.numbers and 4 * differing <= max(len(first.sounds), len(second.sounds))


class SoundMatcher:
    """Finds the one of some values that sounds like a given text. Sounds are English; elsewhere only letters count."""

    def __init__(self, values: Iterable[str], is_english: bool) -> None:
        self._is_english = is_english
        self._values = {value: _heard(value) for value in values}

    def __call__(self, text: str) -> list[str]:
        """Return the closest values, or none if no value is very close. Numbers must be the same.

        >>> match = SoundMatcher(["iced mocha", "house coffee", "eight ounce"], True)
        >>> [match(text) for text in ("ice mocha", "8-ounce", "hot coffee", "eighty ounce")]
        [['iced mocha'], ['eight ounce'], [], []]
        """
        heard = _heard(text)
        likeness = {value: found for value, other in self._values.items() if (found := self._likeness(heard, other))}
        return [value for value, found in likeness.items() if found == max(likeness.values())]

    def _likeness(self, one: _Heard, other: _Heard) -> float:
        """Return the share of their letters that two values have in common, or 0 if they are not alike enough."""
        differing = jellyfish.levenshtein_distance(one.sounds, other.sounds) if self._is_english else 1
        if one.numbers != other.numbers or differing > 1 or not one.letters:
            return 0
        shared = 1 - jellyfish.levenshtein_distance(one.letters, other.letters) / max(map(len, (one[0], other[0])))
        return shared if shared >= _SHARED_LETTERS[differing] else 0
