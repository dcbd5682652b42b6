"""Rewrite the English words of a value in the one form that the grammars read, whether they were typed or spoken.

That form is in lower case and has its numbers in digits. It has no `the` or `of`, and no words that only hedge.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal

from text_to_num import alpha2digit

from armilu.values.resolution.calendar import MONTH, WEEKDAY

#: A number as the grammars see it.
NUMERAL = r"\d+(?:\.\d+)?"

_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "k": 1000, "grand": 1000, "million": 10**6, "billion": 10**9}
_SCALE = "|".join(_SCALES)
_DIGIT_WORD = "(?:one|two|three|four|five|six|seven|eight|nine)"
_NAME = f"(?:{MONTH}|{WEEKDAY})"
_CHARACTERS = str.maketrans(
    {"\u2019": "'", "\u2212": "-", "\u00bd": " and a half", "\u00bc": " and a quarter", "\u00be": " and 3 quarters"}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014", "-")
    | {"@": " at ", "&": " and ", "~": " "}
)
_FRACTIONS = {"a half": "5", "1 half": "5", "a quarter": "25", "1 quarter": "25", "3 quarters": "75"}

type _Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]

#: What is rewritten while numbers are still words, in order.
_SPELLING: list[_Rewrite] = [
    # Commas in numbers: 1,200 and 1,20,000.
    (r"(?<![\d,])\d{1,3}(?:,\d\d)*(?:,\d{3})+(?![\d,])", lambda found: found[0].replace(",", "")),
    # A hyphen between names makes a range, as in mon-fri. One in twenty-five or 4-star is a space.
    (rf"\b({_NAME})-(?={_NAME}\b)", r"\1 - "),
    (rf"(?<=[a-z])-(?=[a-z])|(?<=\d)-(?=[a-z]{{3}})(?!{MONTH}|noon|mid)", " "),
    # The spellings of p.m., of o'clock, and of a year such as '28.
    (r"(?<![a-z])([ap])[. ]{1,2}m\b\.?", r"\1m"),
    (r"(?<![a-z])o ?'? ?clock", "oclock"),
    (r"'(\d\d)\b", lambda found: f" {'20' if found[1] < '50' else '19'}{found[1]}"),
    # Endings join their words, as in year's and 3 rd. Other letters part from digits, and punctuation goes.
    (r" ?'(?=s\b)|(?<=\d) (?=(?:st|nd|rd|th)\b)", ""),
    (r"(?<=\d)(?!(?:st|nd|rd|th)\b)(?=[a-z])|(?<=[a-z])(?=\d)|(?<!\d),|,(?!\d)|(?<=[a-z])\.|[\"'()!?]", " "),
    (r"\s+", " "),
    (r"^ |[ .;:]+$", ""),
    # What text2num does not know: six oh five, a hundred, sixish, sixtieth, and a second that is no ordinal.
    (rf"\boh? (?={_DIGIT_WORD}\b|oh?\b)", "zero "),
    (r"(?<!half )(?<!quarter of )\ba (?=hundred|thousand|million|billion)", "one "),
    (rf"\b({_DIGIT_WORD}|ten|eleven|twelve|thirty)ish\b", r"\1"),
    (r"tieth\b", "ty th"),
    (r"(?:(?<=\d )|(?<=\ba )|(?<=\bone ))second\b", "sec"),
]
#: Words that text2num must not see: a scale after a number that it would not join, and the `and` of a range.
_KEPT_APART = re.compile(
    rf"((?:\d|half(?: a)?|quarter of a|couple(?: of)?|point(?: {_DIGIT_WORD})+) (?:{_SCALE})\b"
    r"|(?<=hundred) and (?=(?:\w+ ){1,2}hundred)|(?<=thousand) and (?=(?:\w+ ){1,2}thousand))"
)
#: What is rewritten once numbers are digits, in order.
_WORDING: list[_Rewrite] = [
    # Ordinals: 60 th, and the 2nd 1.
    (r"(?<=\d) th\b", "th"),
    (r"^((?:the )?\d+(?:st|nd|rd|th)) 1$", r"\1"),
    # With an article, the last month ends today. Then articles go, and so does any `of` but that of 10 of 5.
    (r"\bthe (last|next) (?=(?:week|month|year)$)", r"\1 1 "),
    (r"\bquarter of (?=\d)", "quarter to "),
    (r"\bthe |(?<!\d )\bof |\bof (?!\d)", ""),
    # Fractions and decimals.
    (r"\b(?:a )?(?:couple|pair)\b", "2"),
    (rf"(?<![\d.])(\d\d?) and ({'|'.join(_FRACTIONS)})", lambda found: f"{found[1]}.{_FRACTIONS[found[2]]}"),
    (r"(\d) 1/2\b", r"\1.5"),
    (r"^and a half", "half"),
    (r"^(?:point |\.)(?=\d)", "0."),
    (r"(?<=\d) point (?=\d)", "."),
    (r"^(?:minus|negative) ", "-"),
    # Scales. An m is a million only beside a currency.
    (rf"(?:(?<=[$\u00a3\u20ac])|(?=\S+ \w+ [dpe]))({NUMERAL}) (m|bn)\b", lambda m: f"{m[1]} {m[2][0]}illion"),
    (rf"\b({NUMERAL}|(?:a )?quarter a|half a|half|a) ({_SCALE})\b", lambda found: _product(found[1], found[2])),
    # Words that only hedge.
    (r"\b(?:about|around|approximately|approx|roughly|exactly|maybe|only|just) ", ""),
    (r"(?:(?<=\d)|(?<=noon)|(?<=[ap]m))[ -]?ish\b| (?:or so|sharp|exactly|please)$| away(?= from)", ""),
    # A part of the day stands apart from its day.
    (r"\bto(?:nite|night)\b", "today night"),
    (r"\bthis (?=morning|afternoon|evening|night)", "today "),
    (r"\blast night\b", "yesterday night"),
]


def plain(words: str) -> str:
    """Put words in lower case, with the usual forms of digits, dashes and spaces. This suits any language."""
    return " ".join(unicodedata.normalize("NFKC", words.translate(_CHARACTERS)).lower().split())


def normalise(words: str) -> str:
    """Rewrite English words in the form that the grammars read.

    >>> normalise("The twenty-first of March, at about six o'clock p.m."), normalise("two and a half thousand")
    ('21st march at 6 oclock pm', '2500')
    """
    spelt = _rewrite(plain(words), _SPELLING)
    return _with_shared_scale(_rewrite(_in_digits(spelt), _WORDING).strip(), spelt)


def _rewrite(text: str, rewrites: Iterable[_Rewrite]) -> str:
    for pattern, replacement in rewrites:
        text = re.sub(pattern, replacement, text)
    return text


def _in_digits(text: str) -> str:
    """Write numbers in digits. A scale that is kept apart stays a word, for `_product`."""
    parts, written = _KEPT_APART.split(text), ""
    for before, apart in zip(parts[::2], (*parts[1::2], ""), strict=True):
        number, space, last = apart.rpartition(" ")
        written += alpha2digit(before + number, "en", 0) + space + last
    return written


def _with_shared_scale(text: str, spelt: str) -> str:
    """Give the start of a range the scale of its end: `2 to 3 hundred` starts at 200, though `50 to 200` does not."""
    scales = re.findall(rf"\b(?:{_SCALE})\b", spelt)
    if len(scales) == 1 and (ends := re.search(rf"({NUMERAL})(?: to | and | ?- ?)\D?(\d+)\b(?!\.)", text)):
        times, rest = divmod(Decimal(ends[2]), _SCALES[scales[0]])
        if Decimal(ends[1]) < times + bool(rest):
            return text[: ends.start()] + _product(ends[1], scales[0]) + text[ends.end(1) :]
    return text


def _product(count: str, scale: str) -> str:
    factor = "0.5" if "half" in count else "0.25" if "quarter" in count else "1" if count == "a" else count
    return format((Decimal(factor) * _SCALES[scale]).normalize(), "f")
