"""Whisper on CTranslate2, in terms of samples and text: encode a clip, decode it, and score a given transcript."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor

from armilu.errors import DataError, ModelError, reason
from armilu.files import StrPath
from armilu.speech import RATE
from armilu.speech.audio import Samples, clarity
from armilu.speech.weights import TOKENIZER_FILE, converted_folder

#: The length of the clips that Whisper was trained on.
FULL_WINDOW_SECONDS = 30
#: The most tokens of a prompt and a transcript together.
_MAX_TOKENS = 448
#: Whisper's codes for the languages whose usual code is another.
_LANGUAGES = {"nb": "no", "fil": "tl", "jv": "jw"}


class Clip(NamedTuple):
    """An encoded clip, with its number of frames, and how far its speech stands out from its background."""

    states: Any
    frames: int
    clarity: float


class Decoded(NamedTuple):
    """A text that Whisper wrote, with the mean log probability of its tokens, and whether it was cut off."""

    text: str
    mean_log_probability: float
    is_cut: bool


class Whisper:
    """A Whisper model in int8 on the CPU. Several threads may use it at once."""

    def __init__(self, name: StrPath) -> None:
        from tokenizers import Tokenizer

        folder = converted_folder(name)
        try:
            self._model = ctranslate2.models.Whisper(str(folder), compute_type="int8")
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        except Exception as error:  # Both libraries raise plain errors.
            raise ModelError(f"{folder}: cannot load this recogniser ({reason(error)}); remove it and retry") from None
        self._features, self._end = FeatureExtractor(feature_size=self._model.n_mels), self._special("endoftext")

    def tokens(self, text: str) -> list[int]:
        """Encode a text that follows a space. What looks like one of Whisper's own tokens is left out."""
        return [
            token for token in self._tokenizer.encode(f" {text}", add_special_tokens=False).ids if token < self._end
        ]

    def opening(self, prompt: str, language: str) -> list[int]:
        """Return the tokens that come before a transcript. Raises DataError if the model lacks the language."""
        code = self._special(_LANGUAGES.get(language, language))
        if code is None or (language != "en" and not self._model.is_multilingual):
            raise DataError(f"the recogniser does not know the language {language!r}; give another locale")
        task = [code, self._special("transcribe")] if self._model.is_multilingual else []
        earlier = [self._special("startofprev"), *self.tokens(prompt)] if prompt else []
        return [*earlier, self._special("startoftranscript"), *task]

    def tokens_outside(self, words: Iterable[str]) -> list[int]:
        """List the tokens to forbid, so that a transcript can have little but some words and punctuation."""
        spellings = (f"{form}{mark}" for word in words for form in (word, word.capitalize()) for mark in ".,?")
        return sorted(set(range(self._end)).difference(*map(self.tokens, spellings)))

    def encode(self, samples: Samples, seconds: int) -> Clip:
        """Encode some samples, with silence after them up to a window of `seconds`."""
        frames = self._log_mel(np.pad(samples, (0, seconds * RATE - len(samples))))
        features = ctranslate2.StorageView.from_array(np.ascontiguousarray(frames[None]))
        return Clip(self._model.encode(features), frames.shape[1], clarity(samples))

    def language(self, clip: Clip) -> str:
        """Return the code of the likeliest language of a clip."""
        return self._model.detect_language(clip.states)[0][0][0].strip("<|>") if self._model.is_multilingual else "en"

    def decode(
        self, clip: Clip, opening: list[int], most: int, beams: int = 1, forbidden: Sequence[int] = ()
    ) -> list[Decoded]:
        """Return the best text of each beam, in at most `most` tokens."""
        prompt = [*opening, self._special("notimestamps")]
        # CTranslate2 gives a transcript half of the length, or what the prompt leaves of it if that is less.
        most = min(most, _MAX_TOKENS // 2)
        (result,) = self._model.generate(
            clip.states,
            [prompt],
            beam_size=beams,
            num_hypotheses=beams,
            max_length=max(len(prompt) + most, 2 * most),
            suppress_tokens=[-1, *forbidden],
            return_scores=True,
        )
        return [
            Decoded(self._tokenizer.decode(tokens).strip(), score, len(tokens) >= most)
            for tokens, score in zip(result.sequences_ids, result.scores, strict=True)
        ]

    def log_probabilities(self, clip: Clip, opening: list[int], text: str) -> list[float]:
        """Return the log probability of each token of a transcript."""
        (aligned,) = self._model.align(clip.states, opening, [self.tokens(text)], clip.frames)
        return np.log(np.maximum(aligned.text_token_probs, 1e-12)).tolist()

    def _log_mel(self, samples: Samples) -> Samples:
        """Compute Whisper's features as faster-whisper does, but without a matrix product.

        That would wake NumPy's threads, which then keep the cores busy and halve the encoder's speed.
        """
        tools = self._features
        window = np.hanning(tools.n_fft + 1)[:-1].astype(np.float32)
        spectrum = tools.stft(samples, tools.n_fft, tools.hop_length, window=window, return_complex=True)[:, :-1]
        power = np.ascontiguousarray(abs(spectrum) ** 2, np.float32)
        levels = np.log10(np.maximum(np.einsum("mf,ft->mt", tools.mel_filters, power), 1e-10))
        return (np.maximum(levels, levels.max() - 8) + 4) / 4

    def _special(self, name: str) -> Any:
        return self._tokenizer.token_to_id(f"<|{name}|>")
