"""Turn the public corpora into tasks whose turns have one intent, and values that are words of the turn."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from armilu.data.reading import read_corpus
from armilu.data.source import find_sources
from armilu.notation import Act, Meaning, Turn
from armilu.notation.locate import find_occurrences
from armilu.values.schema import Schema, SlotSchema
from pretraining.task import INFORM, Task

#: MTOP's values include a leading preposition, and pronouns, which most people's do not.
_PREPOSITION = re.compile(r"(?i)(?:(?:for|on|at) (?=.))?")
_PRONOUNS = frozenset({"i", "me", "my", "us", "our", "we", "mine", "myself"})
_NUMBERS = dict(zip("123456789", "one two three four five six seven eight nine".split(), strict=True))  # noqa: SIM905
#: The dialogue corpora seldom label the small talk that goes with a request, so it is cut off, or the turn is left out.
_SMALL_TALK = re.compile(
    r"(?i)\b(?:yes|yeah|yep|yup|no|nope|ok|okay|sure|thanks?|great|perfect|hi|hello|hey|bye|goodbye|alright|sounds"
    r"|that's all|that is all|that will be all|appreciate)\b"
)
_OPENER = re.compile(r"[^,.!?]{1,25}[,.!] +")
_SGD_SMALL_TALK = {"AFFIRM": "affirm", "AFFIRM_INTENT": "affirm", "NEGATE": "deny", "NEGATE_INTENT": "deny"}


def massive(file: Path) -> Task:
    """Read MASSIVE's English training file."""
    return Task("massive", examples=list(_flat_turns(file)))


def mtop(file: Path) -> Task:
    """Read MTOP's English training file, without its nested turns."""
    return Task("mtop", examples=list(_flat_turns(file)))


def _flat_turns(file: Path) -> Iterator[Turn]:
    for turn in read_corpus(*find_sources(file)).turns:
        acts = [act for act in turn.meaning.acts(turn.text) if act.start is not None]
        if not turn.meaning.nested:
            kept = [_without_preposition(act) for act in acts if (act.value or "").lower() not in _PRONOUNS]
            yield Turn(turn.text, Meaning.from_acts(kept or [Act(turn.meaning.frames[0].intent)]))


def _without_preposition(act: Act) -> Act:
    value = act.value or ""
    cut = len(value) - len(_PREPOSITION.sub("", value, 1))
    return act._replace(value=value[cut:], canonical=None, start=(act.start or 0) + cut)


def multiwoz(file: Path) -> Task:
    """Read the MultiWOZ training turns that have silver acts. A request for a slot is an intent of its own."""
    task = Task("multiwoz")
    for text, context, acts in silver_turns(file):
        if acts:
            intent, slot, value = acts[0]
            values = [(slot, value) for _, slot, value in acts if value not in (None, "none", "?", "yes")]
            if value != "?" or len(acts) == 1:
                _add(task, text, list(context), f"{intent} {slot}" if value == "?" else intent, values)
    return task


def silver_turns(file: Path) -> Iterator[tuple[str, tuple[str, ...], list[list[str]]]]:
    """Yield each user turn of MultiWOZ's training dialogues, the two turns before it, and any silver acts."""
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        for turns in (json.loads(line)["turns"] for line in lines):
            for n, turn in enumerate(turns):
                if turn["speaker"] == "user":
                    yield (
                        turn["text"],
                        tuple(earlier["text"] for earlier in turns[max(0, n - 2) : n]),
                        turn["acts"] or [],
                    )


def schema_guided(folder: Path) -> list[Task]:
    """Read Schema-Guided Dialogue, as one task for each service."""
    tasks = {}
    for service in json.loads((folder / "schema.json").read_bytes()):
        intents = {intent["name"]: intent["description"] for intent in service["intents"]}
        slots = {slot["name"]: SlotSchema(slot["description"]) for slot in service["slots"]}
        tasks[service["service_name"]] = Task(
            service["service_name"], Schema("", intents, slots), questions=defaultdict(list)
        )
    for turns in (
        dialogue["turns"] for dialogue in json.loads(gzip.decompress((folder / "dialogues.json.gz").read_bytes()))
    ):
        for n, turn in enumerate(turns):
            task, actions = tasks[turn["frames"][0]["service"]], turn["frames"][0]["actions"]
            if turn["speaker"] == "SYSTEM":
                if [(action["act"], action["values"]) for action in actions] == [("REQUEST", [])]:
                    task.questions[actions[0]["slot"]].append(turn["utterance"])
            elif len(turn["frames"]) == 1 and (intent := _sgd_intent(actions, turn["utterance"])):
                values = [(action["slot"], action["values"][0]) for action in actions if action["act"] == "INFORM"]
                context = [earlier["utterance"] for earlier in turns[max(0, n - 2) : n]]
                _add(task, turn["utterance"], context, intent, values)
    return [task for task in tasks.values() if task.examples]


def _sgd_intent(actions: list[dict[str, Any]], text: str) -> str | None:
    """Return the one intent that a user's actions amount to, or None if they are several."""
    acts, thanks = {action["act"]: action for action in actions}, "thank" in text.lower()
    match sorted(acts):
        case ["INFORM_INTENT"] | ["INFORM", "INFORM_INTENT"]:
            return acts["INFORM_INTENT"]["values"][0]
        case ["INFORM"]:
            return INFORM
        case ["REQUEST"] if len(actions) == 1:
            return f"ask_{actions[0]['slot']}"
        case ["REQUEST_ALTS"] | ["INFORM", "REQUEST_ALTS"]:
            return "other_options"
        case ["THANK_YOU"] if not re.search(r"(?i)\b(?:no|all|bye|ok|okay|yes)\b", text):
            return "thank"
        case [act] if not thanks:
            return _SGD_SMALL_TALK.get(act)
    return None


def _add(task: Task, text: str, context: list[str], intent: str, values: Iterable[tuple[str, str]]) -> None:
    """Add a turn to a task with and without its context, unless one of its values cannot be found in it."""
    if intent not in ("affirm", "deny", "thank") and not intent.startswith("general"):
        while (opener := _OPENER.match(text)) and _SMALL_TALK.search(opener[0]):
            text = text[opener.end() :]
        if not text or _SMALL_TALK.search(text):
            return
    acts: list[Act] = []
    for slot, value in values:
        places = find_occurrences(value, text, True) or find_occurrences(_NUMBERS.get(value, value), text, True)
        if len(places) != 1 or any(places[0][0] < (act.end or 0) and (act.start or 0) < places[0][1] for act in acts):
            return
        acts.append(Act(intent, slot, text[slice(*places[0])], None, *places[0]))
    task.examples.append(turn := Turn(text, Meaning.from_acts(acts or [Act(intent)])))
    task.turns += [replace(turn, context=tuple(context))] * bool(context)
