"""Rewrite a value in another language than English in the form that the grammars read, as far as libraries can.

text2num writes numbers in digits, Babel knows how a locale separates them, and dateparser translates the words of dates
and times. A word that none of them knows stays as it is, so that the value is not resolved.
"""

import re
from contextlib import suppress

from text_to_num import alpha2digit

from armilu.values.resolution.calendar import MONTH
from armilu.values.resolution.locales import conventions, language_tag
from armilu.values.resolution.normalisation import normalise, plain

#: The articles and prepositions that dateparser leaves in front of a date.
_LEADING_WORD = re.compile(r"^(?:am|den|der|el|il|op) ")
_RELATIVE_PERIODS = {
    form.format(grain): f"{which} {grain}"
    for form, which in (("in 1 {}", "next"), ("0 {} ago", "this"), ("1 {} ago", "last"))
    for grain in ("week", "month", "year")
}
_RELATIVE_DAY = {r"\bin 1 day\b": "tomorrow", r"\b0 day ago\b": "today", r"\b1 day ago\b": "yesterday"}


def translate(words: str, type: str, locale: str) -> str:
    """Return the normalised English for the words of a value of some type, or "" if they cannot be translated safely.

    >>> translate("am dritten März", "date", "de"), translate("1.200,50 €", "money", "de")
    ('3 march', '1200.50 €')
    """
    text = plain(words)
    with suppress(ValueError):  # text2num has only some languages.
        text = alpha2digit(text, language_tag(locale).language, 0)
    if type not in ("number", "money"):
        return _temporal(text, type, locale)
    number = _with_decimal_point(text, locale)
    # The words round a number might change it, as `et demi` does, so only a currency's name is allowed.
    return number if type == "money" or re.fullmatch(r"-?[\d.]+", number) else ""


def _with_decimal_point(text: str, locale: str) -> str:
    from babel.numbers import NumberFormatError, parse_decimal

    if not (found := re.fullmatch(r"([^\d]*)(\d(?:[\d.,' ]*\d)?)(?:[.\u00bao]|e|er|ème)?((?: ?[^\d ][^\d]*)?)", text)):
        return ""
    before, digits, after = found.groups()
    try:
        spaced = digits.replace(" ", "\u202f").replace("'", "\u2019")
        number = digits if digits.isdigit() else parse_decimal(spaced, conventions(locale) or "en", strict=True)
    except NumberFormatError:
        return ""
    return f"{before}{number}{after.replace('-', ' ')}"


def _temporal(text: str, type: str, locale: str) -> str:
    from dateparser.conf import settings
    from dateparser.languages.loader import default_loader

    try:
        language = default_loader.get_locale(language_tag(locale).language)
    except ValueError:
        return ""
    source = re.sub(r"^(\d\d?)\.(\d\d?)\.(?!\d)", r"\1/\2", text) if type != "duration" else text
    english = _LEADING_WORD.sub("", " ".join(language.translate(source, settings=settings).split()))
    english = re.sub(rf"\b(\d\d?)\. (?={MONTH})|((?:{MONTH}) \d\d?) day$", r"\1\2 ", english).strip()
    english = re.sub(r"^(\d\d?)-(\d\d?)$", r"\1/\2", english) if "-" not in text else english
    english = english if re.search(r"\d", text) else english.replace("12:00", "noon")
    for pattern, day in _RELATIVE_DAY.items():
        english = re.sub(pattern, day, english)
    # dateparser gives `in 1 week` for `next week` as well, which is not one day.
    english = english if re.search(r"\d", text) else _RELATIVE_PERIODS.get(english, english)
    # It also drops words such as `to`, which would turn a range into a time. And `half 7` is 6:30 in several languages.
    return "" if re.search(r"(?<![\d:])\d\d? \d\d?(?![\d:])|half", english) else normalise(english)
