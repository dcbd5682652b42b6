"""Write a parse as Rasa's NLU server would answer, so that a Rasa assistant can call ours in its place."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from armilu.models.config import ModelConfig
from armilu.models.parser import Parse
from armilu.notation.frame import NO_SLOT, ParsedAct
from armilu.serving.requests import is_finite

#: The release of Rasa whose protocol this is.
RASA_VERSION = "3.6.21"
FALLBACK = "nlu_fallback"

_RANKED_INTENTS = 10
_EXTRACTOR = "ARMILU"
#: A button's payload, such as `/inform@0.9{"city": "Oslo"}`. As in Rasa, anything after an `@` or a `{` may be amiss.
_PAYLOAD = re.compile(r"/(?P<intent>[^\s{@/]+) *(?:$|(?=[@{])(?:@(?P<confidence>\d*\.?\d+))?(?P<entities>\{.+\})?)")

type Answer = dict[str, Any]


class RasaWriter:
    """Writes the parses of one model."""

    def __init__(self, config: ModelConfig) -> None:
        # Rasa's files spell each combination in one order, which their reader lists in the schema.
        names = [*map("+".join, config.combinations), *(name for name in config.schema.intents if "+" in name)]
        self._combined = {frozenset(map(str.strip, name.split("+"))): name for name in names}
        self._slots = config.ontology.slots
        self._retrieval = sorted({intent.partition("/")[0] for intent in config.ontology.top if "/" in intent})

    def __call__(self, parse: Parse) -> Answer:
        """Return the answer for a parse. Its intent is one that the training data has, or `nlu_fallback`."""
        found = {act.intent: parse.intent_probabilities.get(act.intent, 0.0) for act in parse.acts}
        for act in parse.acts:
            found[act.intent] = max(found[act.intent], act.confidence)
        # Of a greeting and a request, the request matters. It is the one that has slots, here or in training.
        filled = {act.intent for act in parse.acts if act.slot}
        ranked = sorted(
            _by_confidence(found.items()), key=lambda item: (item[0] not in filled, not self._slots.get(item[0]))
        )
        if not found:
            ranked = [(FALLBACK, parse.confidence)]
        elif combined := len(found) > 1 and self._combined.get(frozenset(found)):
            ranked.insert(0, (combined, min(found.values())))
        ranked += _by_confidence(item for item in parse.intent_probabilities.items() if item[0] not in found)
        ranking: dict[str, float] = {}
        for name, confidence in ranked:  # A retrieval intent such as `faq/hours` is ranked as `faq`.
            if len(ranking) < _RANKED_INTENTS:
                ranking.setdefault(name.partition("/")[0], round(min(confidence, *ranking.values(), 1), 6))
        slots = (act for act in parse.acts if act.slot not in (None, NO_SLOT.name))
        entities = {(act.slot, act.value, act.start): _entity(act) for act in slots}  # Intents may share a value.
        answer = _answer(parse.text, ranking.items(), list(entities.values()))
        return answer | {"response_selector": self._responses(*ranked[0])}

    def _responses(self, intent: str, confidence: float) -> Answer:
        """Say which response a retrieval intent has, as Rasa's response selector does."""
        selector: Answer = {"all_retrieval_intents": self._retrieval}
        if "/" in intent:
            chosen = {"intent_response_key": intent, "confidence": confidence}
            response = chosen | {"utter_action": f"utter_{intent}"}
            selector[intent.partition("/")[0]] = {"response": response, "ranking": [chosen]}
        return selector


def payload_answer(text: str) -> Answer | None:
    """Answer a button's payload with the intent and the entities that it names. Return None for any other text.

    Rasa unpacks a payload only in its own pipeline, so with a server in its place, payloads reach the server.

    >>> payload_answer("/affirm")["intent"], payload_answer("/ what is this")
    ({'name': 'affirm', 'confidence': 1.0}, None)
    """
    if not (found := _PAYLOAD.match(text := text.strip())):
        return None
    given = {}
    with suppress(ValueError, RecursionError):  # Rasa too goes on without entities that it cannot read.
        given = json.loads(found["entities"] or "{}")
    start, end = found.span("entities")
    entities = [
        {"entity": name, "value": value, "start": start, "end": end, "extractor": "RegexMessageHandler"}
        for name, values in given.items()
        if is_finite(values)
        for value in (values if isinstance(values, list) else [values])
    ]
    return _answer(text, [(found["intent"], min(1.0, float(found["confidence"] or 1)))], entities)


def _answer(text: str, ranked: Iterable[tuple[str, float]], entities: list[Answer]) -> Answer:
    ranking = [{"name": name, "confidence": confidence} for name, confidence in ranked]
    return {"text": text, "intent": ranking[0], "entities": entities, "intent_ranking": ranking}


def _by_confidence(intents: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    return sorted(intents, key=lambda item: -item[1])


def _entity(act: ParsedAct) -> Answer:
    """Write an act as an entity. `city.from` is the entity `city` in a role, and `topping.1` is one in a group."""
    name, *parts = (act.slot or "").split(".", 2)
    keys = ("group",) if len(parts) == 1 and parts[0].isdigit() else ("role", "group")
    entity: Answer = {"entity": name} | dict(zip(keys, parts, strict=False))
    entity |= {"value": act.canonical, "confidence_entity": act.confidence, "extractor": _EXTRACTOR}
    entity |= {} if act.start is None else {"start": act.start, "end": act.end}
    return entity | ({"additional_info": act.resolved} if act.resolved else {})
