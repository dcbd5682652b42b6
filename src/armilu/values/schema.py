"""The schema: what a user declares about intents and slots, beyond what the examples show."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, fields
from datetime import time
from functools import cached_property
from typing import Any, Self

from armilu.errors import DataError
from armilu.notation.frame import fold

#: The types of slot. Another tool's built-in type that is none of these keeps its own name, such as `sys.geo-city`.
TYPES = ("number", "date", "time", "datetime", "duration", "money", "interval")
#: The types whose values may depend on the time at which they are said.
RELATIVE_TYPES = frozenset({"date", "time", "datetime", "interval"})
#: The type of a slot whose values are never resolved, whatever they look like.
TEXT = "text"
#: What a slot declares as one text, and not as a list.
_SINGLE_KEYS = ("description", "type", "direction", "hours")
_DIRECTIONS = ("past", "future")
_HOURS = re.compile(r"([01]?\d|2[0-4])(?::([0-5]\d))? *(?:-|\u2013|to) *([01]?\d|2[0-4])(?::([0-5]\d))?")

#: Maps a canonical value to the other words for it.
type Synonyms = dict[str, list[str]]


@dataclass
class SlotSchema:
    """What is declared about one slot. `values` are listed values, and `patterns` are regular expressions.

    `direction` says whether its dates lie in the past or the future, and `hours` is the usual range of its times.
    """

    description: str = ""
    type: str = ""
    values: list[str] = field(default_factory=list)
    synonyms: Synonyms = field(default_factory=dict)
    patterns: list[str] = field(default_factory=list)
    direction: str = ""
    hours: str = ""

    def add(self, value: str, synonyms: Iterable[str]) -> None:
        """List a value, with any other words for it."""
        self.values.append(value)
        if others := [words for words in synonyms if words != value]:
            self.synonyms.setdefault(value, []).extend(others)

    @cached_property
    def listed(self) -> dict[str, str]:
        """The declared spelling of each value, by its folded words."""
        return {fold(value): value for value in (*self.values, *self.synonyms)}

    @cached_property
    def canonical(self) -> dict[str, str]:
        """The canonical value of each synonym, by its folded words. Of two declarations, the first counts."""
        pairs = [(fold(words), value) for value, others in self.synonyms.items() for words in others]
        return dict(reversed(pairs))


@dataclass
class Schema:
    """The locale, the description of each intent, the declarations for each slot, and synonyms for every slot.

    `examples` are turns for the demo to offer. Training does not use them.
    """

    locale: str = ""
    intents: dict[str, str] = field(default_factory=dict)
    slots: dict[str, SlotSchema] = field(default_factory=dict)
    synonyms: Synonyms = field(default_factory=dict)
    examples: list[str] = field(default_factory=list)

    @classmethod
    def from_dict(cls, content: Any) -> Self:
        """Create a schema from the content of a `schema.yml`. Raises DataError, naming the key, if it is malformed."""
        table = _table(content, "the schema", [member.name for member in fields(cls)])
        intents = {
            name: _text(_described(about, f"intents: {name:.60}", ["description"]).get("description"), name)
            for name, about in _names(table.get("intents"), "intents").items()
        }
        slots = {
            name: _slot(about, f"slots: {name:.60}") for name, about in _names(table.get("slots"), "slots").items()
        }
        synonyms, examples = _synonyms(table.get("synonyms"), "synonyms"), _texts(table.get("examples"), "examples")
        return cls(_text(table.get("locale"), "locale"), intents, slots, synonyms, examples)

    def to_dict(self) -> dict[str, Any]:
        """Convert the schema to plain data, without its empty parts. This is the inverse of `from_dict`."""
        return _filled(self) | (
            {"slots": {name: _filled(slot) for name, slot in self.slots.items()}} if self.slots else {}
        )

    @classmethod
    def merged(cls, schemas: Iterable[Schema]) -> Self:
        """Join some schemas. Lists are added together; of any other two declarations, the first counts."""
        whole = cls()
        for schema in schemas:
            whole.locale = whole.locale or schema.locale
            whole.intents |= {name: whole.intents.get(name) or about for name, about in schema.intents.items()}
            _extend(whole.synonyms, schema.synonyms)
            whole.examples += schema.examples
            for name, part in schema.slots.items():
                slot = whole.slots.setdefault(name, SlotSchema())
                for key in _SINGLE_KEYS:
                    setattr(slot, key, getattr(slot, key) or getattr(part, key))
                slot.values += part.values
                slot.patterns += part.patterns
                _extend(slot.synonyms, part.synonyms)
        return cls.from_dict(whole.to_dict())  # This drops the repeats.

    def synonym(self, slot: str, words: str) -> str | None:
        """Return the value that some words are a synonym of in a slot, or None. The slot's own declarations come first.

        >>> Schema(synonyms={"bicycle": ["bike"]}).synonym("vehicle", "Bike")
        'bicycle'
        """
        key = fold(words)
        return next((scope.canonical[key] for scope in self._scopes(slot) if key in scope.canonical), None)

    def listed(self, slot: str, words: str) -> str | None:
        """Return the declared spelling of some words if they are one of a slot's values, and otherwise None."""
        key = fold(words)
        return next((scope.listed[key] for scope in self._scopes(slot) if key in scope.listed), None)

    def declarations(self, slot: str) -> list[SlotSchema]:
        """List the declarations of a slot, nearest first. Those of `city` apply to `city.from` too."""
        names = dict.fromkeys((slot.casefold(), slot.casefold().partition(".")[0]))
        return [found for name in names for found in self._by_name.get(name, ())]

    def declared(self, slot: str, key: str) -> str:
        """Return a slot's description, type, direction or hours from its nearest declaration that has one, or ""."""
        return next(filter(None, (getattr(found, key) for found in self.declarations(slot))), "")

    def conflicts(self) -> Iterator[tuple[str, str, str]]:
        """Yield each synonym that is declared for two values, with the value that counts and the one that does not."""
        for scope in (*self.slots.values(), self._every_slot):
            for value, others in scope.synonyms.items():
                yield from (
                    (words, first, value) for words in others if (first := scope.canonical[fold(words)]) != value
                )

    @cached_property
    def _by_name(self) -> dict[str, list[SlotSchema]]:
        """The slots by their names in lower case, since a build gives one spelling to names that differ only so."""
        slots: dict[str, list[SlotSchema]] = {}
        for name, slot in self.slots.items():
            slots.setdefault(name.casefold(), []).append(slot)
        return slots

    @cached_property
    def _every_slot(self) -> SlotSchema:
        return SlotSchema(synonyms=self.synonyms)

    def _scopes(self, slot: str) -> list[SlotSchema]:
        return [*self.declarations(slot), self._every_slot]


def usual_hours(hours: str) -> tuple[time, time] | None:
    """Return the start and the end of a slot's `hours`, or None if it has none."""
    if not (found := _HOURS.fullmatch(hours)):
        return None
    hour, minute, last_hour, last_minute = map(int, found.groups("0"))
    return time(hour % 24, minute), time(last_hour % 24, last_minute)


def check_hints(direction: str, hours: str, place: str = "") -> None:
    """Raise DataError, with `place` at the start of its message, if a slot's direction or hours are malformed."""
    if direction and direction not in _DIRECTIONS:
        raise DataError(f"{place}the direction must be past or future, not {direction!r:.60}")
    found = _HOURS.fullmatch(hours)
    is_12_hour = found and int(found[3]) < int(found[1]) <= 12 and not found[3].startswith("0")  # As in 9-5.
    if hours and (not found or is_12_hour):
        raise DataError(f"{place}the hours must be a range on the 24-hour clock, like 9:00-17:30, not {hours!r:.60}")


def _filled(part: Schema | SlotSchema) -> dict[str, Any]:
    return {member.name: value for member in fields(part) if (value := getattr(part, member.name))}


def _extend(synonyms: Synonyms, more: Synonyms) -> None:
    for value, others in more.items():
        synonyms.setdefault(value, []).extend(others)


def _slot(content: Any, place: str) -> SlotSchema:
    table = _described(content, place, [member.name for member in fields(SlotSchema)])
    description, kind, direction, hours = (_text(table.get(key), f"{place}: {key}") for key in _SINGLE_KEYS)
    if kind and kind not in (*TYPES, TEXT) and not {".", "/"} & set(kind):
        raise DataError(f"{place}: the type must be one of {', '.join(TYPES)}, {TEXT}, not {kind!r:.60}")
    check_hints(direction, hours, f"{place}: ")
    kind = description if content in TYPES and not kind else kind  # `day: date` is short for its type too.
    values, patterns = (_texts(table.get(key), f"{place}: {key}") for key in ("values", "patterns"))
    synonyms = _synonyms(table.get("synonyms"), f"{place}: synonyms")
    return SlotSchema(description, kind, values, synonyms, patterns, direction, hours)


def _synonyms(content: Any, place: str) -> Synonyms:
    return {value: _texts(others, f"{place}: {value:.60}") for value, others in _table(content, place).items()}


def _described(content: Any, place: str, keys: Collection[str]) -> dict[str, Any]:
    """Read the table of an intent or a slot, which may be shortened to its description."""
    return {"description": content} if isinstance(content, str) else _table(content, place, keys)


def _names(content: Any, place: str) -> dict[str, Any]:
    """Read a table of intents or slots, which may be shortened to a list of their names."""
    return dict.fromkeys(_texts(content, place)) if isinstance(content, list) else _table(content, place)


def _table(content: Any, place: str, keys: Collection[str] = ()) -> dict[str, Any]:
    if content and not isinstance(content, dict):
        raise DataError(f"{place}: expected keys with values")
    table = {_text(key, place): value for key, value in (content or {}).items()}
    if keys and (unknown := [key for key in table if key not in keys]):
        raise DataError(f"{place}: there is no key {unknown[0]!r:.60}; the keys are {', '.join(keys)}")
    return table


def _texts(content: Any, place: str) -> list[str]:
    items = content if isinstance(content, list) else [content]
    return list(dict.fromkeys(filter(None, (_text(item, place) for item in items))))


def _text(content: Any, place: str) -> str:
    if isinstance(content, list | dict):
        raise DataError(f"{place}: expected text, not a list or keys; put quotes round a text with [ or :")
    return "" if content is None else str(content).strip().encode().decode()  # Half a character raises an error.
