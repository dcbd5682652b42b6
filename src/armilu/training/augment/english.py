"""The English wording from which everyday turns are made. Data in any other language gets none of it."""

import re
import tomllib
from pathlib import Path

from armilu.notation.text import name_as_words

#: Lists of phrases, by what they are for. The file explains each list.
PHRASES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

#: The words of a slot's name that give its role, as in `from_city` and `to_city`.
_SOURCES = frozenset({"from", "source", "src", "origin", "departure", "depart", "pickup"})
_GOALS = frozenset({"to", "target", "destination", "dest", "dst", "arrival", "arrive", "dropoff"})
ROLE_WORDS = _SOURCES | _GOALS | {"old", "new", "current", "start", "end", "min", "max"}

_ASKING = r"(?:please|(?:can|could|would) (?:you|i)(?: please)?|i(?: want| need|'d like| would like) to)"
_VERBS = (
    "add|book|buy|call|cancel|change|check|close|create|delete|find|get|give|make|move|open|order|pay|play|put|remove"
    "|reserve|schedule|send|set|show|start|stop|switch|tell|turn|update"
)
_ACTION = re.compile(rf"(?i)(?:{_ASKING} |(?=(?:{_VERBS}) ))(?!please)([^,.?!]+?)(?: please)?[.?!]*")


def action(text: str) -> str | None:
    """Return the verb phrase of a plain request, or None if the text is not one.

    >>> action("Could you cancel my order?"), action("where is it")
    ('cancel my order', None)
    """
    return match[1] if (match := _ACTION.fullmatch(text)) else None


def questions(slot: str) -> list[str]:
    """List some ways in which a system may ask for a slot, from the slot's name.

    >>> questions("from_city")[0], questions("day")[0]
    ('From which city?', 'Which day?')
    """
    words = name_as_words(slot).split()
    name, rest = " ".join(words), " ".join(word for word in words if word not in _SOURCES | _GOALS) or "place"
    if role := "from" if _SOURCES.intersection(words) else "to" if _GOALS.intersection(words) else "":
        forms = (
            "{Role} which {}?",
            "Which {} {role}?",
            "Where {role}?",
            "Which {} should it go {role}?",
            "And {role}?",
        )
        return [form.format(rest, role=role, Role=role.title()) for form in forms]
    forms = ("Which {}?", "What {}?", "What is the {}?", "Can you give me the {}?", "Which {} would you like?")
    return [form.format(name) for form in forms]
