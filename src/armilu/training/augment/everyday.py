"""Make the turns that people type and that example files lack: answers, corrections, several requests at once."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from armilu.models.ontology import answering_intent
from armilu.notation import Act, Meaning, Turn
from armilu.notation.frame import fold
from armilu.notation.text import name_as_words
from armilu.training.augment import english
from armilu.training.augment.edits import join, replace_span, surround, value_spans, without_final_punctuation
from armilu.training.augment.english import PHRASES
from armilu.training.augment.swapping import ValueSwapper, swappable_values
from armilu.values.wording import are_english

#: Makes one turn, or returns None if the examples that it drew do not suit it.
type _Maker = Callable[[random.Random], Turn | None]

#: The joiners for a language whose words we do not know.
_PLAIN_JOINERS = (", ", ". ", " ")
#: The share of joined turns that get a third part, and the share of refusals that ask for nothing else.
_THREE_PARTS, _BARE_REFUSALS = 0.15, 0.2
#: Data in which more than this share of the turns have context teaches answers by itself.
_MAX_WITH_CONTEXT = 0.5


class EverydayTurns:
    """Makes everyday turns from plain examples.

    `answering` names the intent for bare answers, and `questions` has the system's questions for any slots. By default
    the first is found from the examples, and the second are made from the slots' names.
    """

    def __init__(
        self,
        turns: Sequence[Turn],
        swapper: ValueSwapper,
        locale: str = "",
        one_intent: bool = False,
        answering: str | None = None,
        questions: Mapping[str, Sequence[str]] = {},
    ) -> None:
        self.swapper, self.questions, self.one_intent = swapper, questions, one_intent
        self.is_english = are_english(turns, locale)
        self.answering = answering or answering_intent(turns)
        # A turn that has context might mean something else with another.
        self.turns = [turn for turn in turns if turn.meaning.frames and not turn.context] or list(turns)
        self.requests = [turn for turn in self.turns if _intents(turn) != {self.answering}] or self.turns
        self.with_values = [turn for turn in self.turns if swappable_values(turn)]
        self.actions = [(found, _intents(turn)) for turn in self.requests if (found := english.action(turn.text))]
        self.askers: dict[str, list[Turn]] = defaultdict(list)
        self.by_intent: dict[str | None, list[Turn]] = defaultdict(list)
        for turn in self.requests:
            for intent in _intents(turn):
                self.by_intent[intent].append(turn)
            for slot in dict.fromkeys(slot for _, slot in swappable_values(turn).values()):
                self.askers[slot].append(turn)
        lacks_context = sum(bool(turn.context) for turn in turns) <= _MAX_WITH_CONTEXT * len(turns)
        self.weights: dict[_Maker, float] = {
            self.joined: 6 * (not one_intent),
            self.answer: 5 * (lacks_context and bool(self.askers)),
            self.after_prompt: 3 * lacks_context,
            self.corrected: 4 * (self.is_english and bool(self.with_values)),
            self.refusal: 2 * (self.is_english and bool(self.actions)),
            self._request: 0.01,
        }

    def turn(self, rng: random.Random) -> Turn:
        """Make one turn, of a kind that is drawn at random."""
        return rng.choices(list(self.weights), list(self.weights.values()))[0](rng) or self._request(rng)

    def joined(self, rng: random.Random) -> Turn:
        """Join two or three requests that have different intents. The first may be an answer."""
        answer = self.answer(rng) if self.weights[self.answer] and rng.random() < _THREE_PARTS else None
        turn = answer or self._request(rng)
        for _ in range(1 + (rng.random() < _THREE_PARTS)):
            if _intents(part := self._request(rng)).isdisjoint(_intents(turn)):
                turn = join(turn, rng.choice(PHRASES["joiners"] if self.is_english else _PLAIN_JOINERS), part)
        return turn

    def answer(self, rng: random.Random) -> Turn | None:
        """Answer the system's question for a slot with little more than a value.

        Its intent is the one for bare answers. If the data has none, it is that of the request before the question.
        """
        request = rng.choice(self.askers[slot := rng.choice(list(self.askers))])
        span, (intent, _) = next(item for item in swappable_values(request).items() if item[1][1] == slot)
        value = self.swapper.draw((intent, slot), rng) or request.text[slice(*span)]
        before, after = (rng.choice(PHRASES["answers"]) if self.is_english else "{}").split("{}")
        meaning = Meaning.from_acts([Act(self.answering or intent, slot, value, None, 0, len(value))])
        answer = self._in_place(Turn(value, meaning), rng) if self.is_english and rng.random() < _THREE_PARTS else None
        lacking = (t for t in rng.choices(self.by_intent[intent], k=4) if all(a.slot != slot for a in t.meaning.acts()))
        earlier = [next(lacking, request).text] if not self.answering or rng.random() < 0.5 else []
        context = (*earlier, self._question(slot, rng))
        return replace(answer or surround(Turn(value, meaning), before, after), context=context)

    def after_prompt(self, rng: random.Random) -> Turn:
        """Put an example after other turns, whose words are not the user's. A bare answer gets its own question."""
        turn, other = self.swapper.swapped(rng.choice(self.turns), rng), self._request(rng)
        if _intents(turn) == {self.answering} and (slot := turn.meaning.acts()[0].slot):
            prompt = self._question(slot, rng)
        elif not self.is_english:
            prompt = self._request(rng).text
        elif self.askers and rng.random() < _BARE_REFUSALS:
            prompt = self._question(rng.choice(list(self.askers)), rng)
        else:
            value = next(filter(None, (act.value for act in other.meaning.acts())), "that")
            prompt = rng.choice(PHRASES["prompts"]).format(action=english.action(other.text) or "go on", value=value)
        return replace(turn, context=(other.text, prompt)[rng.randrange(2) :])

    def corrected(self, rng: random.Random) -> Turn | None:
        """Add a value that the user rejects or corrects to an example."""
        turn = without_final_punctuation(self.swapper.swapped(rng.choice(self.with_values), rng))
        if rng.random() < 0.6:
            return self._in_place(turn, rng)
        if not (found := self._wrong_value(turn, rng)):
            return None
        (start, end), old = found
        if end == value_spans(turn)[-1][1] and rng.random() < 0.35:
            wrong = old + turn.text[end:] + rng.choice(PHRASES["afterthoughts"])
            return replace_span(replace(turn, text=turn.text[:end]), (start, start), wrong)
        return surround(turn, *(part.format(old=old) for part in rng.choice(PHRASES["rejections"]).split("{turn}")))

    def refusal(self, rng: random.Random) -> Turn | None:
        """Say that one thing is not to be done, and mostly ask for another."""
        (action, intents), turn = rng.choice(self.actions), self._request(rng)
        refusal = rng.choice(PHRASES["refusals"]).format(action)
        if not self.one_intent and rng.random() < _BARE_REFUSALS:
            return Turn(refusal, Meaning())
        if not intents.isdisjoint(_intents(turn)):
            return None
        if rng.random() < 0.7:
            return surround(turn, before=refusal + rng.choice(PHRASES["instead"]))
        return surround(without_final_punctuation(turn), after=rng.choice((", ", ", but ", ". ")) + refusal)

    def _in_place(self, turn: Turn, rng: random.Random) -> Turn | None:
        """Put a rejected value right next to one of a turn's values."""
        if not (found := self._wrong_value(turn, rng)):
            return None
        (start, end), old = found
        before, after = (part.format(old=old) for part in rng.choice(PHRASES["corrections"]).split("{new}"))
        return replace_span(replace_span(turn, (end, end), after), (start, start), before)

    def _wrong_value(self, turn: Turn, rng: random.Random) -> tuple[tuple[int, int], str] | None:
        """Choose one of a turn's values, and return its span with another value of the same slot."""
        if not (values := swappable_values(turn)):
            return None
        span, slot = rng.choice(list(values.items()))
        old = self.swapper.draw(slot, rng)
        return (span, old) if old and fold(old) not in fold(turn.text) else None

    def _request(self, rng: random.Random) -> Turn:
        return self.swapper.swapped(rng.choice(self.requests), rng)

    def _question(self, slot: str, rng: random.Random) -> str:
        if self.questions.get(slot) and rng.random() < 0.8:
            return rng.choice(self.questions[slot])
        return rng.choice(english.questions(slot)) if self.is_english else f"{name_as_words(slot)}?"


def _intents(turn: Turn) -> set[str | None]:
    return {frame.intent for frame in turn.meaning.frames}
