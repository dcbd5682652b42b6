"""A grammar: regular expressions for the ways to say one kind of value, each with a function that reads it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from armilu.values.resolution.reference import Reference

#: Takes the reference, and a pattern's named groups as keywords. Returns the readings, with the preferred one first.
type Rule[T] = Callable[..., list[T]]


class Grammar[T]:
    """Reads normalised text by the first of its rules that matches all of it and gives a reading."""

    def __init__(self) -> None:
        self._rules: list[tuple[str, Rule[T]]] = []
        # Rules call each other on parts of a text. Without a cache, repeated words would take exponential time.
        self._cached = lru_cache(maxsize=4096)(self._read)

    def rule(self, *patterns: str) -> Callable[[Rule[T]], Rule[T]]:
        """Return a decorator that adds a function as the rule for some patterns."""

        def add(read: Rule[T]) -> Rule[T]:
            self._rules += [(pattern, read) for pattern in patterns]
            return read

        return add

    def __call__(self, text: str, reference: Reference) -> list[T]:
        """Return the readings of a text. One that cannot exist, such as `31 february`, has none."""
        return list(self._cached(text, reference))

    def _read(self, text: str, reference: Reference) -> list[T]:
        for pattern, read in self._compiled:
            if match := pattern.fullmatch(text):
                with suppress(ValueError, ArithmeticError):
                    if readings := read(reference, **{name: got for name, got in match.groupdict().items() if got}):
                        return readings
        return []

    @cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], Rule[T]]]:
        return [(re.compile(pattern), read) for pattern, read in self._rules]


def splits(text: str, separator: str) -> Iterator[tuple[str, str]]:
    """Yield the two sides of a text for each place at which a pattern matches.

    >>> list(splits("a b c", " "))
    [('a', 'b c'), ('a b', 'c')]
    """
    return ((text[: found.start()], text[found.end() :]) for found in re.finditer(separator, text))
