"""Find typing mistakes in typed rows, before they become labels and constants of a model."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from armilu.data.corpus import Record
from armilu.errors import DataError
from armilu.files import STARTER, read_json
from armilu.notation import Act
from armilu.notation.text import split_words
from armilu.values.schema import Schema

#: For each number of uses that counts as rare, the uses of a much commoner name. A slip may be copied down some rows.
_MUCH_COMMONER = {1: 3, 2: 6} | {uses: 10 * uses for uses in range(3, 11)}
#: A vocabulary's rare short entries are mostly fragments. For a word of each length, this is the last rank that counts.
_RANKS = {1: 2500, 2: 2500, 3: 15_000, 4: 22_000}
#: Only so many of the commonest names or values are compared, which keeps the time linear.
_MAX_COMMON = 1000
#: Replacements that give one form to plurals, tenses, opposites, and British and American spellings.
_VARIANTS = (
    (r"ies$|ie$", "y"),
    (r"(?<=[sxzho])es$|(?<!s)s$", ""),
    (r"^(un|dis|non|de|re)(?=\w{4})", ""),
    (r"off$", "on"),
    (r"(?<=\w\w)our", "or"),
    (r"tre$", "ter"),
    (r"(?<=[iy])s(?=e|ing|ation)", "z"),
    (r"ll(?=ed|ing|er)", "l"),
    (r"ogue$", "og"),
    (r"ence$", "ense"),
    (r"(?<=\w{4})(ed|ing)$", ""),
)


def check_typos(records: Sequence[Record], schema: Schema) -> None:
    """Raise DataError, with the line and the likely word, if a typed row seems to have a typing mistake.

    That is a rare intent, slot or constant which is a keystroke or two from a much commoner one, or from words of its
    own turn. It is not one if the schema lists it, if it is a word itself, or if it is a variant of the other word.
    """
    if any(record.typed_at for record in records) and (typos := list(_TypoFinder(records, schema).typos())):
        more = f" (and {len(typos) - 1:,} more after it)" if len(typos) > 1 else ""
        raise DataError(f"{typos[0]}{more}; correct it or, if it is meant, list it in a schema.yml beside the file")


class _TypoFinder:
    def __init__(self, records: Sequence[Record], schema: Schema) -> None:
        self.records, self.schema = records, schema
        #: The uses of each intent, of each slot, and of each value of each slot, in lower case.
        self.counts: dict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
        self.spellings: dict[str, str] = {}
        for record in records:
            for intent in {frame.intent for frame in record.turn.meaning.walk()}:
                self._count(("intent", None), intent)
            for act in record.turn.meaning.acts():
                self._count(("slot", None), act.slot)
                self._count(("value", act.slot), act.value)
        self.common = {group: dict(counts.most_common(_MAX_COMMON)) for group, counts in self.counts.items()}

    def _count(self, group: tuple[str, str | None], name: str | None) -> None:
        if name:
            self.counts[group][name.casefold()] += 1
            self.spellings.setdefault(name.casefold(), name)

    def typos(self) -> Iterator[str]:
        """Yield the start of a message for each likely mistake, in the order of the rows."""
        for record in (record for record in self.records if record.typed_at):
            suspects = dict.fromkeys(found for act in record.turn.meaning.acts() for found in self._undeclared(act))
            for kind, slot, name in suspects:
                if likely := self._likely_word((kind, slot), name, record.turn.text):
                    yield f"{record.typed_at}: the {kind} {name!r:.60} looks like a typing mistake for {likely!r:.60}"

    def _undeclared(self, act: Act) -> Iterator[tuple[str, str | None, str]]:
        """Yield the names and the constant of an act that the schema does not list."""
        schema = self.schema
        if act.intent not in schema.intents:
            yield "intent", None, act.intent
        if act.slot and act.slot not in schema.slots:
            yield "slot", None, act.slot
        constant = act.value if act.start is None else None
        if act.slot and constant and not (schema.listed(act.slot, constant) or schema.synonym(act.slot, constant)):
            yield "value", act.slot, constant

    def _likely_word(self, group: tuple[str, str | None], name: str, text: str) -> str | None:
        """Return what a name in a turn was probably meant to be, or None if there is no cause to doubt it."""
        if (uses := self.counts[group][key := name.casefold()]) not in _MUCH_COMMONER:
            return None

        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        def near(choices: Iterable[str]) -> Iterator[str]:
            found = process.extract(key, choices, scorer=OSA.distance, score_cutoff=2, limit=None)
            slips = (other for other, edits, _ in found if _is_slip(key, other, edits))
            return (other for other in slips if not self._is_meant(key, other, text, is_value))

        is_value, common = group[0] == "value", self.common[group]
        phrases = _phrases(text, len(split_words(name))) if is_value else ()
        # The turn's own words may be the misspelt ones, so they must be English or have the same letters.
        own = {
            p.casefold(): p for p in phrases if self._is_english(p.casefold()) or sorted(p.casefold()) == sorted(key)
        }
        commoner = (self.spellings[other] for other in near(common.keys()) if common[other] >= _MUCH_COMMONER[uses])
        return next(map(own.get, near(own.keys())), None) or next(commoner, None)

    def _is_meant(self, rare: str, other: str, text: str, is_value: bool) -> bool:
        """Tell whether a name that is close to another is a variant of it, or a word in its own right."""
        if "".join(_words(rare)) == "".join(_words(other)):  # They differ only in signs, as in `book-table`.
            return " " in rare + other
        foreign, swapped = not self._is_english(other), sorted(rare) == sorted(other)
        stem = min(len(rare), len(other)) - 1
        if is_value and foreign and not swapped and stem > 3 and rare[:stem] == other[:stem]:  # An inflected form.
            return True
        variants = set(map(_plain_form, _words(other)))
        return all(
            _plain_form(word) in variants
            or (self._is_english(word) and not swapped)
            or self.said[word] > 1 + max(self.said[known] for known in _words(other)) // 10
            or (foreign and word in _words(text.casefold()))
            for word in _words(rare)
        )

    def _is_english(self, text: str) -> bool:
        return all(self.ranks.get(word, math.inf) < _RANKS.get(len(word), math.inf) for word in _words(text))

    @cached_property
    def said(self) -> Counter[str]:
        """How many turns have each word. They serve as a dictionary in any language."""
        return Counter(word for record in self.records for word in set(_words(record.turn.text.casefold())))

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Some twenty thousand English words and names, commonest first, from the starter model's vocabulary."""
        return read_json(STARTER / "tokenizer.json")["model"]["vocab"]


def _is_slip(rare: str, other: str, edits: float) -> bool:
    """Tell whether some edits between two names in lower case are of the kind that a slip of the fingers makes."""
    if not 0 < edits <= min(2, len(other) // 3) or rare == rare.upper():  # Scripts without case have short words.
        return False
    if re.findall(r"\d+", rare) != re.findall(r"\d+", other):
        return False
    # Replaced letters tell apart `kph` and `mph`, and `signup` and `signin`.
    if len(rare) != len(other) or sorted(rare) == sorted(other):
        return True
    return len(other) > 3 if edits == 1 else sum(map(str.__ne__, rare, other, strict=True)) > edits


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


def _phrases(text: str, length: int) -> Iterator[str]:
    """Yield every run of `length` words in a text."""
    spans = split_words(text)
    return (text[first[0] : last[1]] for first, last in zip(spans, spans[length - 1 :], strict=False))


def _plain_form(word: str) -> str:
    word = "".join(letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter))
    for pattern, replacement in _VARIANTS:
        word = re.sub(pattern, replacement, word)
    return word
