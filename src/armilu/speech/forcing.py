"""Undo what the prompt forced: a listed word that Whisper wrote although something else was said."""

from difflib import SequenceMatcher
from itertools import islice

import numpy as np

from armilu.speech.loops import without_loop
from armilu.speech.sounds import sound_alike
from armilu.speech.whisper import Clip, Whisper
from armilu.values.wording import spoken_words

#: Without the prompt, a word that was really said is seldom less likely than this, in nats.
_SUSPECT = -6.0
#: A prompt forces one short value. If more words in a row differ, Whisper is simply lost without it.
_MAX_FORCED_WORDS = 2
#: The allowance for a first word, which has no context.
_FIRST_WORD = 5.0
#: How much likelier other words must be to replace a suspect one, at each clarity in decibels. In loud noise, Whisper
#: is often sure of a word that nobody said, and the domain is the better guide.
_CLARITIES, _LEADS = (20, 36), (12.0, 3.0)


def unforced(whisper: Whisper, clip: Clip, language: str, text: str, most: int) -> str:
    """Check a transcript without the prompt. Return it with what Whisper then hears in place of any forced words.

    Words that sound alike stay, since a prompt is meant to decide spellings. `most` limits the tokens of a transcript.
    """
    opening = whisper.opening("", language)
    words, scores = _scored_words(whisper, clip, opening, text)
    if min(scores) > _SUSPECT:
        return text
    (plain,) = whisper.decode(clip, opening, most)
    heard, may_loop = without_loop(plain.text, plain.is_cut)
    if may_loop or not heard:
        return text
    others, other_scores = _scored_words(whisper, clip, opening, heard)
    lead = np.interp(clip.clarity, _CLARITIES, _LEADS)
    keys, other_keys = (["".join(spoken_words(word.casefold())) for word in some] for some in (words, others))
    for change, first, stop, start, end in reversed(SequenceMatcher(None, keys, other_keys, False).get_opcodes()):
        ours, theirs = scores[first:stop], other_scores[start:end]
        is_suspect = change == "replace" and len(ours) <= _MAX_FORCED_WORDS and min(ours) <= _SUSPECT
        is_forced = is_suspect and sum(theirs) >= sum(ours) + lead
        if is_forced and not sound_alike(" ".join(words[first:stop]), " ".join(others[start:end])):
            words[first:stop] = others[start:end]
    return " ".join(words)


def _scored_words(whisper: Whisper, clip: Clip, opening: list[int], text: str) -> tuple[list[str], list[float]]:
    """Split a text at its spaces, and give each word its log probability."""
    words = text.split()
    tokens = iter(whisper.log_probabilities(clip, opening, " ".join(words)))
    scores = [sum(islice(tokens, len(whisper.tokens(word)))) for word in words]
    return words, [scores[0] + _FIRST_WORD, *scores[1:]]
