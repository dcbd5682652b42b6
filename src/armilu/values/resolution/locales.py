"""The conventions of a locale, from Babel. It is slow to load, so it is asked only about words that depend on them."""

from __future__ import annotations  # Signatures name Babel's `Locale`.

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from armilu.errors import DataError
from armilu.values.resolution.reference import given_text

if TYPE_CHECKING:
    from babel import Locale

_TAG = re.compile(r"(?ia)([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?:[-_.@].{0,40})?")


class LanguageTag(NamedTuple):
    """The parts of a locale's name. A part that is missing is empty."""

    language: str = ""
    script: str = ""
    region: str = ""


@lru_cache(maxsize=256)
def language_tag(locale: str) -> LanguageTag:
    """Split a locale's name, in the form `en-GB` or `en_GB.UTF-8`. Any other text has no parts."""
    language, script, region = match.groups("") if (match := _TAG.fullmatch(locale)) else ("", "", "")
    return LanguageTag(language.lower(), script.title(), region.upper().replace("UK", "GB"))


def is_english(locale: str) -> bool:
    """Tell whether values are read as English in a locale. With no locale, they are."""
    return language_tag(locale).language in ("", "en")


def check_locale(locale: object, place: str = "") -> str:
    """Return a locale's name, or "" if none was given. Raises DataError, with `place` at the start of its message."""
    if not (name := given_text(locale)) or (language_tag(name).language and (is_english(name) or conventions(name))):
        return name
    raise DataError(f"{place}locale must be a language's code with any region, such as en-GB or de, not {locale!r:.60}")


@lru_cache(maxsize=256)
def conventions(locale: str) -> Locale | None:
    """Return Babel's data for a locale or, if it lacks that region, for the language. It may lack both."""
    from babel import Locale, UnknownLocaleError

    tag = language_tag(locale or "en")
    for parts in (tag, tag[:1]):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse("_".join(filter(None, parts)))
    return None


@lru_cache(maxsize=256)
def is_day_first(locale: str) -> bool | None:
    """Tell whether a locale writes the day before the month. Returns None for English with no known region.

    >>> [is_day_first(locale) for locale in ("en-GB", "en-US", "de", "en")]
    [True, False, True, None]
    """
    tag = language_tag(locale)
    data = conventions(locale) if tag.region or not is_english(locale) else None
    if data and is_english(locale) and data.territory != tag.region:  # English as it is written in that region.
        data = conventions(f"und-{tag.region}")
    if not data or (is_english(locale) and data.territory != tag.region):
        return None
    pattern = data.datetime_skeletons["Md"].pattern
    return pattern.index("d") < pattern.index("M")


@lru_cache(maxsize=256)
def local_currencies(locale: str) -> tuple[str, ...]:
    """Return the codes of the currencies that are in use in a locale's region."""
    if not (region := language_tag(locale).region):
        return ()
    return _currencies_in_use().get(region, ())


@cache
def _currencies_in_use() -> dict[str, tuple[str, ...]]:
    from babel.core import get_global

    return {
        region: tuple(code for code, _, ended, is_tender in history if is_tender and not ended)
        for region, history in get_global("territory_currencies").items()
    }


@lru_cache(maxsize=32)
def currency_names(locale: str) -> dict[str, set[str]]:
    """Map each code, symbol and name of a currency in a locale, in lower case, to the currencies that it may mean.

    The unit in a name, such as `francs`, may mean any currency that has it. In English it is the name's last word.
    """
    from babel.numbers import get_currency_name, get_currency_symbol

    in_use, names = {code for codes in _currencies_in_use().values() for code in codes}, dict[str, set[str]]()
    for code in in_use if (data := conventions(locale)) else ():
        full = [get_currency_name(code, count, data) for count in (None, 1, 2, 5)]
        ends = (-1,) if is_english(locale) else (0, -1)
        units = [re.split("[ -]", name)[end] for name in full for end in ends]
        for name in (code, get_currency_symbol(code, data), *full, *units):
            names.setdefault(name.lower().replace("-", " "), set()).add(code)
    return names
