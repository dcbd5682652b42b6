"""Transcribe recordings in the light of one model's domain."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from faster_whisper.vad import VadOptions, get_speech_timestamps

from armilu.files import StrPath
from armilu.speech import RATE
from armilu.speech.audio import Samples
from armilu.speech.loops import without_loop
from armilu.speech.prompt import prompt_sentences
from armilu.speech.whisper import FULL_WINDOW_SECONDS, Clip, Decoded, Whisper
from armilu.values.wording import Wording, is_english, spoken_words

#: The most seconds of speech that are transcribed together, which leaves some silence in a full window.
_MAX_STRETCH_SECONDS = 25
_VOICE = VadOptions(threshold=0.4, min_speech_duration_ms=100, max_speech_duration_s=_MAX_STRETCH_SECONDS - 1)
#: The encoder's time grows with its window. Whisper stays accurate in one this short, if it ends in silence.
_MIN_WINDOW_SECONDS, _SILENT_SECONDS = 8, 2
_PROMPT_TOKENS = 110
#: The most tokens in a second of speech. A text that reaches this has a loop.
_TOKENS_PER_SECOND = {True: 7, False: 14}
#: A domain is closed if at most this share of its training words are rare. Only there is an unknown word a warning.
_CLOSED_SHARE = 0.1
#: Speech in which more than this share of the words are unknown is about something else, and is not heard again.
_OFF_TOPIC_SHARE = 0.5
#: A transcript is also heard again if the mean log probability of its tokens is below this.
_DOUBTFUL = -0.15
#: What an unknown word costs a transcript in a closed domain, in nats.
_UNKNOWN_WORD_COST = 3.0
_BEAMS = 3
#: A transcript whose tokens have a lower mean log probability than this was made up from noise.
_INVENTED = -1.2


class Transcript(NamedTuple):
    """A possible transcript. `score` ranks it among others, in nats, and `probability` is the mean for its tokens."""

    text: str
    score: float
    probability: float


class Recogniser:
    """Whisper, with the `wording` and the slots' `values` of one domain. Several threads may use it at once."""

    def __init__(self, name: StrPath, wording: Wording, values: Mapping[str, Sequence[str]]) -> None:
        self._whisper = whisper = Whisper(name)
        sentences = prompt_sentences(wording.pairs, values, lambda text: len(whisper.tokens(text)), _PROMPT_TOKENS)
        self._prompt, self._is_closed = " ".join(sentences), wording.rare_share <= _CLOSED_SHARE
        self._spellings = wording.words() | {w for found in values.values() for v in found for w in spoken_words(v)}
        self._known = set(map(str.casefold, self._spellings))
        #: The language for a turn that has no locale. If it is empty, Whisper detects it.
        self._language = "en" if not wording.pairs or is_english([*wording.phrases()], "") else ""

    def transcripts(self, samples: Samples, language: str) -> list[Transcript]:
        """Return one transcript or several to choose from. If nobody speaks, the only one is empty."""
        stretches = [self._transcribe(stretch, language or self._language) for stretch in _stretches(samples)]
        if len(stretches := list(filter(None, stretches))) == 1:
            return stretches[0]
        best = [max(found, key=lambda transcript: transcript.score) for found in stretches]
        return [Transcript(" ".join(t.text for t in best), 0.0, math.prod((t.probability for t in best), start=1.0))]

    def _transcribe(self, samples: Samples, language: str) -> list[Transcript]:
        """Transcribe in a short window. If that gives a loop which cannot simply be cut off, use the full window."""
        whisper, seconds = self._whisper, len(samples) / RATE
        short = max(_MIN_WINDOW_SECONDS, math.ceil(seconds) + _SILENT_SECONDS)
        for window in (short, FULL_WINDOW_SECONDS) if language else (FULL_WINDOW_SECONDS,):
            clip = whisper.encode(samples, window)
            language = language or whisper.language(clip)
            opening = whisper.opening(self._prompt, language)
            (first,) = whisper.decode(clip, opening, math.ceil(seconds * _TOKENS_PER_SECOND[language == "en"]))
            text, may_loop = without_loop(first.text, first.is_cut)
            if not may_loop:
                break
        if not spoken_words(text) or first.mean_log_probability < _INVENTED or (may_loop and first.is_cut):
            return []
        if not self._needs_second_hearing(first := first._replace(text=text)):
            return [Transcript(text, 0.0, math.exp(first.mean_log_probability))]
        others = whisper.decode(clip, opening, len(whisper.tokens(text)) + 6, _BEAMS, self._forbidden)
        texts = [text, *(without_loop(other.text, other.is_cut)[0] for other in others)]
        distinct = {tuple(spoken_words(text.casefold())): text for text in reversed(texts)}
        return [self._scored(clip, opening, text) for words, text in reversed(distinct.items()) if words]

    def _needs_second_hearing(self, decoded: Decoded) -> bool:
        """Tell whether to decode again with only the domain's words, which gives rivals to the first transcript."""
        unknown = self._unknown_words(decoded.text)
        is_on_topic = self._is_closed and unknown <= _OFF_TOPIC_SHARE * len(spoken_words(decoded.text))
        return is_on_topic and bool(unknown or decoded.mean_log_probability < _DOUBTFUL)

    def _scored(self, clip: Clip, opening: list[int], text: str) -> Transcript:
        tokens = self._whisper.log_probabilities(clip, opening, text)
        score = sum(tokens) - _UNKNOWN_WORD_COST * self._unknown_words(text)
        return Transcript(text, score, math.exp(sum(tokens) / len(tokens)))

    def _unknown_words(self, text: str) -> int:
        return sum(word not in self._known for word in spoken_words(text.casefold()))

    @cached_property
    def _forbidden(self) -> list[int]:
        return self._whisper.tokens_outside(self._spellings)


def _stretches(samples: Samples) -> Iterator[Samples]:
    """Yield the parts of a recording in which somebody speaks, each as long as fits in a window."""
    samples = samples / max(2 * float(abs(samples).max()), 1e-3)  # Neither network is used to very quiet speech.
    spans: list[list[int]] = []
    for span in get_speech_timestamps(samples, _VOICE):
        if spans and span["end"] - spans[-1][0] <= _MAX_STRETCH_SECONDS * RATE:
            spans[-1][1] = span["end"]
        else:
            spans.append([span["start"], span["end"]])
    return (samples[start:end] for start, end in spans)
