"""Transcribe recordings in the light of one model's domain."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from faster_whisper.vad import VadOptions, get_speech_timestamps

from armilu.files import StrPath
from armilu.speech import RATE
from armilu.speech.audio import Samples
from armilu.speech.forcing import unforced
from armilu.speech.loops import without_loop
from armilu.speech.prompt import prompt_sentences
from armilu.speech.whisper import FULL_WINDOW_SECONDS, Clip, Decoded, Whisper
from armilu.values.wording import Wording, spoken_words

#: The most seconds of speech that are transcribed together, which leaves some silence in a full window.
_MAX_STRETCH_SECONDS = 25
_VOICE = VadOptions(threshold=0.4, min_speech_duration_ms=100, max_speech_duration_s=_MAX_STRETCH_SECONDS - 1)
#: Clatter can pass for a voice at that threshold, but not at this one, which speech in loud noise still reaches.
_SURE_VOICE = VadOptions(threshold=0.9, min_speech_duration_ms=60)
#: The encoder's time grows with its window. Whisper stays accurate in one this short, if it ends in silence.
_MIN_WINDOW_SECONDS, _SILENT_SECONDS = 8, 2
_PROMPT_TOKENS = 110
#: The most tokens in a second of speech, and how many more a text may have. One that reaches the limit has a loop.
_ENGLISH_TOKENS, _OTHER_TOKENS, _SPARE_TOKENS = 6, 14, 6
#: A domain is closed if at most this share of its training words are rare. Only there is an unknown word a warning.
_CLOSED_SHARE = 0.1
#: Speech in which more than this share of the words are unknown is about something else, and is not heard again.
_OFF_TOPIC_SHARE = 0.5
#: A transcript is also heard again if the mean log probability of its tokens is below this.
_DOUBTFUL = -0.15
#: What an unknown word costs a transcript in a closed domain, in nats.
_UNKNOWN_WORD_COST = 3.0
_BEAMS = 3
#: With a lower mean log probability than this, a transcript may come from the prompt, so the prompt is dropped.
_INVENTED = -0.8
#: With a lower one than this even then, it is no transcript at all. A lone word scores that low anyway.
_BABBLE, _ONE_WORD_SECONDS = -1.2, 1.8
#: The confidence in a transcript that overrules Whisper's: an empty one for babble, or one without forced words.
_DISPUTED = 0.5
_MARKS = ".,?!\u3002"


class Transcript(NamedTuple):
    """A possible transcript. `score` ranks it among others, in nats, and `probability` is the mean for its tokens."""

    text: str
    score: float
    probability: float


class _Hearing(NamedTuple):
    """A first transcript, with the encoded clip, the language, the opening tokens and the token limit that gave it."""

    decoded: Decoded
    clip: Clip
    language: str
    opening: list[int]
    most: int


class Recogniser:
    """Whisper, with the `wording` and the slots' `values` of one domain. Several threads may use it at once."""

    def __init__(self, name: StrPath, wording: Wording, values: Mapping[str, Sequence[str]]) -> None:
        self._whisper = whisper = Whisper(name)
        sentences = prompt_sentences(wording.pairs, values, lambda text: len(whisper.tokens(text)), _PROMPT_TOKENS)
        self._prompt, self._is_closed = " ".join(sentences), wording.rare_share <= _CLOSED_SHARE
        self._spellings = wording.words() | {w for found in values.values() for v in found for w in spoken_words(v)}
        self._known = set(map(str.casefold, self._spellings))

    def transcripts(self, samples: Samples, language: str) -> list[Transcript]:
        """Return one transcript or several to choose from. If nobody speaks, the only one is empty.

        If `language` is empty, Whisper detects it.
        """
        stretches = [self._transcribe(stretch, language) for stretch in _stretches(samples)]
        if len(stretches) == 1:
            return stretches[0]
        best = list(map(_best, stretches))
        text = " ".join(part.text for part in best if part.text)
        return [Transcript(text, 0.0, min((part.probability for part in best), default=1.0))]

    def _transcribe(self, samples: Samples, language: str) -> list[Transcript]:
        first, clip, language, opening, most = self._first_hearing(samples, language)
        is_babble = first.mean_log_probability < _BABBLE and len(samples) > _ONE_WORD_SECONDS * RATE
        if is_babble or first.is_cut or not spoken_words(first.text):
            return [Transcript("", 0.0, _DISPUTED)]
        found = [Transcript(first.text, 0.0, math.exp(first.mean_log_probability))]
        if self._needs_second_hearing(first):
            found = [self._scored(clip, opening, rival) for rival in self._with_rivals(clip, opening, first.text)]
        best = _best(found)
        said = unforced(self._whisper, clip, language, best.text, most) if self._prompt else best.text
        return found if said.split() == best.text.split() else [Transcript(said, 0.0, _DISPUTED * best.probability)]

    def _first_hearing(self, samples: Samples, language: str, window: int = 0) -> _Hearing:
        """Transcribe in a short window, and cut off any loop. If that does not work, use the full window.

        Only the full one serves to detect the language, or to hear a lone word that is unclear.
        """
        whisper, seconds = self._whisper, len(samples) / RATE
        short = max(_MIN_WINDOW_SECONDS, math.ceil(seconds) + _SILENT_SECONDS)
        window = window or (short if language else FULL_WINDOW_SECONDS)
        clip = whisper.encode(samples, window)
        language = language or whisper.language(clip)
        most = _SPARE_TOKENS + round(seconds * (_ENGLISH_TOKENS if language == "en" else _OTHER_TOKENS))
        for prompt in dict.fromkeys((self._prompt, "")):
            opening = whisper.opening(prompt, language)
            (found,) = whisper.decode(clip, opening, most)
            if found.mean_log_probability >= _INVENTED:
                break
        text, may_loop = without_loop(found.text, found.is_cut)
        is_unclear_word = seconds <= _ONE_WORD_SECONDS and found.mean_log_probability < _BABBLE
        if (may_loop or is_unclear_word) and window < FULL_WINDOW_SECONDS:
            return self._first_hearing(samples, language, FULL_WINDOW_SECONDS)
        return _Hearing(found._replace(text=text, is_cut=found.is_cut and may_loop), clip, language, opening, most)

    def _with_rivals(self, clip: Clip, opening: list[int], text: str) -> list[str]:
        """Decode again with only the domain's words, and return `text` followed by the results that differ from it.

        All end in the same mark. Otherwise one that stops early would get a better score.
        """
        whisper, mark = self._whisper, text[len(text.rstrip(_MARKS)) :] or "."
        rivals = whisper.decode(clip, opening, len(whisper.tokens(text)) + _SPARE_TOKENS, _BEAMS, self._forbidden)
        texts: dict[tuple[str, ...], str] = {}
        for found in (text, *(without_loop(rival.text, rival.is_cut)[0] for rival in rivals)):
            texts.setdefault(tuple(spoken_words(found.casefold())), found.rstrip(_MARKS) + mark)
        return [found for words, found in texts.items() if words]

    def _needs_second_hearing(self, decoded: Decoded) -> bool:
        """Tell whether a transcript is doubtful, and is likely to belong to a closed domain."""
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


def _best(transcripts: list[Transcript]) -> Transcript:
    return max(transcripts, key=lambda transcript: transcript.score)


def _stretches(samples: Samples) -> Iterator[Samples]:
    """Yield the parts of a recording in which somebody speaks, each as long as fits in a window."""
    samples = samples - samples.mean()
    samples = samples / max(2 * float(abs(samples).max()), 1e-3)  # Neither network is used to very quiet speech.
    spans: list[list[int]] = []
    for span in get_speech_timestamps(samples, _VOICE):
        if spans and span["end"] - spans[-1][0] <= _MAX_STRETCH_SECONDS * RATE:
            spans[-1][1] = span["end"]
        else:
            spans.append([span["start"], span["end"]])
    stretches = (samples[start:end] for start, end in spans)
    return (stretch for stretch in stretches if get_speech_timestamps(stretch, _SURE_VOICE))
