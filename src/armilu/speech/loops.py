"""Find and undo Whisper's loops. After the speech has ended, it often writes the same sentences again."""

import re
from collections import Counter
from itertools import pairwise

from armilu.values.wording import spoken_words

_AFTER_SENTENCE = re.compile(r"(?<=[.?!])(?<!\d\.)\s+|(?<=[\u3002\uff01\uff1f])")
#: A text in which at least this share of the pairs of words repeat an earlier pair may still have a loop.
_REPEATED_SHARE = 0.2


def without_loop(text: str, is_cut: bool) -> tuple[str, bool]:
    """Drop the sentences at the end that repeat earlier ones. Return the rest, and whether it may still have a loop.

    If the text `is_cut` off, its last sentence need only start like an earlier one.

    >>> without_loop("A latte, please. A latte please. A lat", True)
    ('A latte, please.', False)
    >>> without_loop("A latte. A mocha.", False), without_loop("so so so so so", True)
    (('A latte. A mocha.', False), ('so so so so so', True))
    """
    sentences = list(filter(None, _AFTER_SENTENCE.split(text)))
    keys = [" ".join(spoken_words(sentence.casefold())) for sentence in sentences]
    if is_cut and any(key.startswith(keys[-1]) for key in keys[:-1]):
        is_cut, keys = False, keys[:-1]
    while not is_cut and keys[-1:] and keys[-1] in keys[:-1]:
        keys.pop()
    pairs = Counter(pairwise(" ".join(keys).split()))
    repeats = pairs.total() - len(pairs)
    return " ".join(sentences[: len(keys)]), is_cut or repeats >= max(3, _REPEATED_SHARE * pairs.total())
