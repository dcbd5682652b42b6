"""Find and undo Whisper's loops. After the speech has ended, it often writes the same sentences again."""

import re
from collections import Counter
from itertools import cycle, pairwise, product

from armilu.values.wording import spoken_words

_AFTER_SENTENCE = re.compile(r"(?<=[.?!])(?<!\d\.)\s+|(?<=[\u3002\uff01\uff1f])")
#: A text in which at least this share of the pairs of words repeat an earlier pair may still have a loop.
_REPEATED_SHARE = 0.2


def without_loop(text: str, is_cut: bool) -> tuple[str, bool]:
    """Drop the sentences at the end that only repeat those right before them. Return the rest.

    The second result says whether it may still have a loop. In a text that `is_cut` off, a repeat need not be whole.

    >>> without_loop("A latte, please. A latte please. A lat", True)
    ('A latte, please.', False)
    >>> without_loop("A latte. A mocha.", False), without_loop("so so so so so", True)
    (('A latte. A mocha.', False), ('so so so so so', True))
    """
    sentences = list(filter(None, _AFTER_SENTENCE.split(text)))
    keys = [" ".join(spoken_words(sentence.casefold())) for sentence in sentences]
    for stop, first in product(range(1, len(keys)), range(len(keys))):
        if first < stop and _repeats(keys[stop:], keys[first:stop], is_cut):
            is_cut, keys = False, keys[:stop]
            break
    pairs = Counter(pairwise(" ".join(keys).split()))
    repeats = pairs.total() - len(pairs)
    return " ".join(sentences[: len(keys)]), is_cut or repeats >= max(3, _REPEATED_SHARE * pairs.total())


def _repeats(tail: list[str], block: list[str], is_cut: bool) -> bool:
    *whole, (last, expected) = zip(tail, cycle(block), strict=False)
    ends_well = expected.startswith(last) if is_cut else last == expected and len(tail) % len(block) == 0
    return ends_well and all(found == wanted for found, wanted in whole)
