"""Draw an episode from a task: a user's small file of examples, and the turns that a model of it then meets."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from armilu.models.ontology import Ontology, answering_intent
from armilu.notation import Act, Meaning, Turn
from armilu.notation.text import name_as_words
from armilu.training.augment.augmenter import Augmenter
from armilu.training.augment.edits import surround
from armilu.training.augment.everyday import EverydayTurns
from armilu.training.recipe import load_recipe
from armilu.values.schema import Schema, SlotSchema
from pretraining.task import INFORM, Task

_MAX_INTENTS = 18
_REAL_QUERIES, _MADE_QUERIES, _OFF_TOPIC_QUERIES, _MAX_SUPPORT = 26, 16, 1, 70
#: The shares of intents and of slots that an episode's schema lacks, so that their words must get no label.
_DROPPED_INTENTS, _DROPPED_SLOTS = 0.12, 0.08
#: The shares of episodes that pool over tokens although their task has clauses, and that have descriptions.
_BY_TOKENS, _DESCRIBED = 0.1, 0.25
#: The shares of slots that have listed values, and of queries that get chatter.
_LISTED, _CHATTY = 0.3, 0.08
_RECIPE = load_recipe("starter", swap=0.5, listed=0.7, invent=0.15, typos=0.2, transcribe=0.25, off_topic=0, everyday=0)


class Episode(NamedTuple):
    """The examples that a model's outputs are made from, the turns that it is scored on, and what it may output."""

    support: list[Turn]
    queries: list[Turn]
    ontology: Ontology
    schema: Schema
    pooling: str


class SmallTalk(NamedTuple):
    """Texts that suit any task: sentences that ask for nothing, and turns that are off topic."""

    chatter: list[str]
    off_topic: list[str]

    @classmethod
    def gather(cls, tasks: Sequence[Task]) -> SmallTalk:
        """Collect them from the made-up assistants. Chatter is what stands in the middle of their long turns."""
        turns = [turn for task in tasks for turn in task.turns if not turn.context]
        chatter = []
        for turn in (turn for turn in turns if len(turn.meaning.frames) == 1):
            values = [act.value for act in turn.meaning.acts(turn.text) if act.value]
            middle = re.split(r"(?<=[a-z][.!?]) (?=[A-Z])", turn.text)[1:-1]
            chatter += [
                s for s in middle if not any(part in s for part in ("?", "lease", "need", "like", "want", *values))
            ]
        return cls(chatter, [turn.text for turn in turns if not turn.meaning.frames])


class Sampler:
    """Draws the episodes of one task. Invented values are made from `words`."""

    def __init__(self, task: Task, small_talk: SmallTalk, words: Sequence[str]) -> None:
        self.task, self.small_talk, self.words = task, small_talk, words
        self.examples, self.turns = _by_intent(task.examples), _by_intent(task.turns)

    @cached_property
    def augmenter(self) -> Augmenter:
        """What swaps values and adds noise. It is made on first use, in the process that uses it."""
        return Augmenter([*self.task.examples, *self.task.turns], _RECIPE, self.words, self.task.schema)

    @cached_property
    def everyday(self) -> EverydayTurns:
        """What makes everyday turns, from the examples and from the short ones of the harder turns."""
        task = self.task
        short = [t for t in task.turns if len(t.meaning.frames) == 1 and not t.context and len(t.text.split()) < 14]
        answering = INFORM if INFORM in self.examples else answering_intent(task.examples)
        return EverydayTurns(task.examples + short, self.augmenter.swapper, "en", False, answering, task.questions)

    def episode(self, rng: random.Random) -> Episode:
        """Draw one episode."""
        if not self.task.examples:
            turns = rng.sample(self.task.turns, len(self.task.turns))
            return self._episode(turns[: (cut := len(turns) // 3)], turns[cut:][: 2 * _REAL_QUERIES], "tokens", rng)
        intents = rng.sample(list(self.examples), min(len(self.examples), rng.randint(9, _MAX_INTENTS)))
        support: list[Turn] = []
        others: list[Turn] = []
        most = min(rng.randint(4, 12), _MAX_SUPPORT // len(intents))
        for intent in intents:
            drawn = _some(self.examples[intent], most + 8, rng)
            kept = intent == self.everyday.answering or not support or rng.random() > _DROPPED_INTENTS
            support += drawn[: (count := max(1, min(most, len(drawn) - 2)) * kept)]
            others += drawn[count:][: 8 if kept else 3] + _some(self.turns[intent], 20 if kept else 8, rng)
        queries = _some(others + self.turns[""], _REAL_QUERIES, rng)
        known = {turn.meaning.frames[0].intent for turn in support}
        made = (self.everyday.turn(rng) for _ in range(4 * _MADE_QUERIES))
        made = (t for t in made if known.issuperset(f.intent for f in t.meaning.frames) or rng.random() < 0.25)
        queries += [turn for _, turn in zip(range(_MADE_QUERIES), made, strict=False)]
        queries += [Turn(text, Meaning()) for text in rng.sample(self.small_talk.off_topic, _OFF_TOPIC_QUERIES)]
        if rng.random() >= _BY_TOKENS:
            return self._episode(support, queries, "clauses", rng)
        if rng.random() < 0.7:
            support, queries = list(map(_modular, support)), list(map(_modular, queries))
        return self._episode(support, queries, "tokens", rng)

    def _episode(self, support: list[Turn], queries: list[Turn], pooling: str, rng: random.Random) -> Episode:
        augmenter = self.augmenter
        support = [augmenter.swapper.swapped(turn, rng) if rng.random() < 0.3 else turn for turn in support]
        queries = [augmenter.noisy(self._chatty(augmenter.swapper.swapped(t, rng), rng), rng) for t in queries]
        acts = [act for turn in support for act in turn.meaning.acts()]
        intents = dict.fromkeys(act.intent for act in acts)
        slots = [slot for slot in dict.fromkeys(act.slot for act in acts) if slot and rng.random() > _DROPPED_SLOTS]
        acts += [act for turn in queries for act in turn.meaning.acts() if act.intent in intents]
        acts = [act for act in acts if act.slot in slots]
        ontology = Ontology.from_meanings(Meaning.from_acts([act]) for act in (*map(Act, intents), *acts))
        return Episode(support, queries, ontology, self._schema(slots, acts, rng), pooling)

    def _schema(self, slots: list[str], acts: list[Act], rng: random.Random) -> Schema:
        """Make up what the user declared: perhaps descriptions, and for some slots a list of most of their values."""
        declared, described = self.task.schema, rng.random() < _DESCRIBED
        schema = Schema(intents=declared.intents if described else {})
        for slot in slots:
            about = declared.slots.get(slot, SlotSchema())
            relatives = self.augmenter.swapper.relatives.get(slot, ())
            values = dict.fromkeys([*about.values, *(act.value or "" for act in acts if act.slot in relatives)])
            listed = [value for value in values if rng.random() < 0.8] if rng.random() < _LISTED else []
            schema.slots[slot] = SlotSchema(about.description * described, values=listed)
        return schema

    def _chatty(self, turn: Turn, rng: random.Random) -> Turn:
        if rng.random() >= _CHATTY:
            return turn
        before = "".join(f"{text} " for text in rng.sample(self.small_talk.chatter, rng.choice((0, 1, 1, 2))))
        after = "" if before and rng.random() < 0.6 else rng.choice(self.small_talk.chatter)
        return surround(turn, before, after and (" " if turn.text[-1] in ".?!" else ". ") + after)


def _some(turns: list[Turn], count: int, rng: random.Random) -> list[Turn]:
    return rng.sample(turns, min(count, len(turns)))


def _by_intent(turns: list[Turn]) -> dict[str, list[Turn]]:
    """Group turns by their last intent, since the first is often small talk. Those with none are under ""."""
    groups = defaultdict(list)
    for turn in turns:
        groups[turn.meaning.frames[-1].intent if turn.meaning.frames else ""].append(turn)
    return groups


def _modular(turn: Turn) -> Turn:
    """Relabel a turn with a small intent for each word of its intents' names, and with all its slots under one more."""
    acts = turn.meaning.acts()
    words = [Act(word) for act in acts for word in name_as_words(act.intent).split() if word != INFORM]
    return replace(turn, meaning=Meaning.from_acts(words + [act._replace(intent=INFORM) for act in acts if act.slot]))
