"""Parse a recording: let the parser choose among its transcripts, and match misheard values to declared ones."""

from __future__ import annotations  # Signatures name `Parse`, whose module imports this one.

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from armilu.extras import needs_extra
from armilu.files import StrPath
from armilu.models.config import ModelConfig
from armilu.notation import Slot, Words
from armilu.notation.frame import fold
from armilu.values.mentions import declared_values
from armilu.values.resolution.locales import language_tag

with needs_extra("speech", "parsing a recording"):
    from armilu.speech.audio import Samples, read_audio
    from armilu.speech.recogniser import Recogniser
    from armilu.speech.sounds import SoundMatcher

if TYPE_CHECKING:
    from armilu.models.parser import Parse

__all__ = ["Listener", "read_audio"]

#: The parser's doubt about a transcript counts against it only down to this confidence. It may just be off topic.
_LEAST_CONFIDENCE = 0.2


class Listener:
    """Joins a recogniser to one model."""

    def __init__(self, recogniser: StrPath, config: ModelConfig) -> None:
        self._schema, synonyms = config.schema, getattr(config, "synonym_slots", {})
        slots = dict.fromkeys(slot for found in config.ontology.slots.values() for slot in found)
        declared = {slot: declared_values(config.schema, slot, synonyms) for slot in slots}
        values = {
            slot: declared[slot] or list(dict.fromkeys(config.canonical.get(slot, {}).values())) for slot in slots
        }
        with needs_extra("speech", "preparing the recogniser"):
            self._recogniser = Recogniser(recogniser, config.wording, values)
        self.name = recogniser
        #: The language of a turn that has no locale. If it is not known, it is empty.
        self._language = language_tag(config.schema.locale).language or ("en" if config.wording.is_english else "")
        self._matchers = {s: SoundMatcher(found) for s, found in declared.items() if s not in config.types}

    def parse(self, samples: Samples, locale: str, parse_texts: Callable[[list[str]], list[Parse]]) -> Parse:
        """Return the parse of the transcript that suits both the sound and the parser best.

        Each confidence is multiplied by the recogniser's: the mean probability of that transcript's tokens, times the
        share of all the transcripts' weight that goes to those with the same acts.
        """
        language = language_tag(locale).language or self._language
        transcripts = self._recogniser.transcripts(samples, language)
        parses = [self._matched(parse, language) for parse in parse_texts([found.text for found in transcripts])]
        top = max(transcript.score for transcript in transcripts)
        weights = [
            math.exp(transcript.score - top) * max(parse.confidence, _LEAST_CONFIDENCE)
            for transcript, parse in zip(transcripts, parses, strict=True)
        ]
        best = parses[chosen := weights.index(max(weights))]
        agreeing = sum(weight for weight, parse in zip(weights, parses, strict=True) if _acts(parse) == _acts(best))
        heard = transcripts[chosen].probability * agreeing / sum(weights)
        acts = [act._replace(confidence=round(act.confidence * heard, 6)) for act in best.acts]
        return replace(best, confidence=round(best.confidence * heard, 6), acts=acts)

    def _matched(self, parse: Parse, language: str) -> Parse:
        """Give a canonical value to each slot that has none, if its words sound like exactly one declared value."""

        def match(_: str, slot: Slot) -> Slot:
            if slot.canonical or not isinstance(slot.value, Words) or slot.name not in self._matchers:
                return slot
            close, schema = self._matchers[slot.name](str(slot.value), language == "en"), self._schema
            values = {schema.synonym(slot.name, words) or words for words in close}
            return replace(slot, canonical=values.pop()) if len(values) == 1 else slot

        meaning = parse.meaning.map_slots(match)
        pairs = zip(parse.acts, meaning.acts(parse.text), strict=True)
        return replace(parse, meaning=meaning, acts=[act._replace(canonical=new.canonical) for act, new in pairs])


def _acts(parse: Parse) -> set[tuple[str, str | None, str]]:
    return {(act.intent, act.slot, fold(act.canonical or "")) for act in parse.acts}
