"""Read amounts of money, with their currency if the words or the locale tell it."""

import re
from decimal import Decimal
from typing import NamedTuple

from armilu.values.resolution.grammar import Grammar
from armilu.values.resolution.locales import currency_names, local_currencies
from armilu.values.resolution.numbers import AMOUNT
from armilu.values.resolution.reference import Reference


class Money(NamedTuple):
    """An amount, and the ISO 4217 code of its currency if that is known."""

    amount: Decimal
    currency: str | None = None


MONEY = Grammar[Money]()

_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "JMD", "TTD", "BSD", "BBD", "BZD", "FJD", "NAD", "XCD")
#: The currencies that the commonest names and signs may mean. The first counts, unless another is the locale's own.
COMMON_CURRENCIES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("dollar", "dollars", "buck", "bucks"), _DOLLARS),
    "$": (*_DOLLARS, "MXN", "ARS", "CLP", "COP", "UYU", "DOP", "CUP"),
    **dict.fromkeys(("\u00a3", "pound", "pounds"), ("GBP", "EGP", "GIP", "LBP", "SDG", "SSP", "SYP")),
    **dict.fromkeys(("quid", "sterling", "pounds sterling", "gbp"), ("GBP",)),
    **dict.fromkeys(("\u20ac", "euro", "euros", "eur"), ("EUR",)),
    **dict.fromkeys(("\u20b9", "rupee", "rupees", "rs"), ("INR", "PKR", "LKR", "NPR", "MUR", "SCR")),
    **dict.fromkeys(("usd", "us $", "us$"), ("USD",)),
    "\u00a5": ("JPY", "CNY"),
}
_PENCE, _CENTS = "p|pence|penny|pennies", "c|cents?|\u00a2"
_NAME = r"[^\d\s.,+-][^\d.,+-]*?"
_NOTES = {"fiver": 5, "tenner": 10}


@MONEY.rule(rf"(?P<amount>{AMOUNT}) ?(?:(?P<pence>{_PENCE})|{_CENTS})")
def _small_change(_: Reference, amount: str, pence: str = "") -> list[Money]:
    """`50p`, `99 cents`. Many currencies have cents, so those have none."""
    return [Money(Decimal(amount) / 100, "GBP" if pence else None)]


@MONEY.rule(rf"(?:a )?(?P<note>{'|'.join(_NOTES)})")
def _note(reference: Reference, note: str) -> list[Money]:
    """`a tenner`."""
    return [Money(Decimal(_NOTES[note]), next(iter(local_currencies(reference.locale)), None))]


@MONEY.rule(
    rf"(?:for )?(?P<sign>-)?(?:(?P<before>{_NAME}) ?)?(?P<amount>{AMOUNT}|\d+,\d\d)(?: ?(?P<after>{_NAME}))?",
    rf"(?:for )?(?P<amount>an?) (?P<after>{_NAME})",
    rf"(?P<amount>[1-9]\d*|an?) (?P<after>{_NAME}) (?:and )?(?P<cents>\d\d?)(?: ?(?:{_PENCE}|{_CENTS}))?",
)
def _amount(
    reference: Reference, amount: str, sign: str = "", before: str = "", after: str = "", cents: str = ""
) -> list[Money]:
    """`$12.50`, `40 euros`, `a pound`, `12 pounds 50`, `400`."""
    if re.search(r"\.\d{3}$", amount) and amount[0] != "0":  # In much of Europe, 1.200 is over a thousand.
        return []
    named = [_currencies(name, reference.locale) for name in (before, after) if name]
    meant = [code for code in named[0] if all(code in codes for codes in named)] if named else [None]
    units = Decimal(1 if amount.isalpha() else amount.replace(",", ".")) + Decimal(cents or 0) / 100
    return [Money(-units if sign else units, meant[0])] if meant else []


@MONEY.rule(rf"(?P<units>[1-9]\d?) (?P<cents>\d\d)(?P<name> {_NAME})?")
def _spoken_price(reference: Reference, units: str, cents: str, name: str = "") -> list[Money]:
    """`twelve fifty`, which is 12.50 or 1,250."""
    return [found for mark in (".", "") for found in MONEY(f"{units}{mark}{cents}{name}", reference)]


@MONEY.rule(r"(?P<price>.*\d.*?) (?:(?:per|an?) [a-z]+|each)")
def _rate(reference: Reference, price: str) -> list[Money]:
    """`$100 a night`."""
    return MONEY(price, reference)


def _currencies(name: str, locale: str) -> list[str | None]:
    """List what a name may mean, with the likeliest first. That is None if several currencies are equally likely."""
    if not (codes := list[str | None](COMMON_CURRENCIES.get(name, ()))):
        known = sorted(currency_names(locale).get(name, ()))
        codes = [None, *known] if len(known) > 1 else [*known]
    return [code for code in (local_currencies(locale) if len(codes) > 1 else ()) if code in codes] + codes
