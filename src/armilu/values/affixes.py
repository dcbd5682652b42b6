"""Values that are only part of a word, such as the 7 of `7kg`, or a town's name before a Korean particle.

A model tags whole words. So it learns what the examples leave outside their marks, and trims that from its values.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from armilu.notation import Act, Turn
from armilu.notation.text import split_words

#: For each slot, its affixes, longest first. `-kg` is a suffix and `un-` is a prefix.
type Affixes = dict[str, list[str]]

#: A longer remainder of a word is no affix. It could also be private, and affixes are published with the model.
_MAX_LENGTH = 6
#: The suffix that stands for any letters after a number, so that `7kg` in training also teaches `7lb`.
_UNIT = "-<unit>"
_NUMBER_WITH_UNIT = re.compile(r"(?<=\d)[^\W\d_]+$")


def learn_affixes(turns: Iterable[Turn]) -> Affixes:
    """Collect the affixes that each slot's marks leave out more often than they include them.

    Digits are never an affix. Latin letters must be left out twice, since one `[Monday]s` may be a slip.
    """
    left_out: dict[str, Counter[str]] = defaultdict(Counter)
    values: dict[str, list[str]] = defaultdict(list)
    for turn in turns:
        acts = [act for act in turn.meaning.acts(turn.text) if act.start is not None]
        words = split_words(turn.text) if acts else []
        for _, slot, value, _, start, end in acts:
            assert slot and value and start is not None and end
            values[slot].append(value.lower())
            for first, last in words:
                if first < start < last and start - first <= _MAX_LENGTH:
                    left_out[slot][f"{turn.text[first:start].lower()}-"] += 1
                if first < end < last and last - end <= _MAX_LENGTH:
                    is_unit = value[-1].isdigit() and turn.text[end:last].isalpha()
                    left_out[slot][_UNIT if is_unit else f"-{turn.text[end:last].lower()}"] += 1
    kept = {
        slot: [affix for affix, count in seen.items() if _is_affix(affix, count, values[slot])]
        for slot, seen in left_out.items()
    }
    return {slot: sorted(found, key=lambda affix: (-len(affix), affix)) for slot, found in kept.items() if found}


def _is_affix(affix: str, count: int, values: list[str]) -> bool:
    least = 2 if affix != _UNIT and re.search("[a-z]", affix) else 1
    return not re.search(r"\d", affix) and count >= max(least, 1 + sum(any(_cut(value, affix)) for value in values))


def trimmed(act: Act, affixes: Iterable[str]) -> Act:
    """Return an act without the first prefix and the first suffix that its value has.

    >>> trimmed(Act("send", "weight", "12lb", None, 5, 9), ["-<unit>"])[2:]
    ('12', None, 5, 7)
    """
    if act.value is None or act.start is None or act.end is None:
        return act
    cuts = [_cut(act.value, affix) for affix in affixes]
    before, after = (next((cut[side] for cut in cuts if cut[side]), 0) for side in (0, 1))
    if not (value := act.value[before : len(act.value) - after]).strip():
        return act
    return act._replace(value=value, start=act.start + before, end=act.end - after)


def _cut(value: str, affix: str) -> tuple[int, int]:
    """Return how many characters an affix takes from the start and from the end of a value."""
    if affix == _UNIT:
        return 0, len(unit[0]) if (unit := _NUMBER_WITH_UNIT.search(value)) else 0
    if affix.startswith("-"):
        return 0, (len(affix) - 1) * value.lower().endswith(affix[1:])
    return (len(affix) - 1) * value.lower().startswith(affix[:-1]), 0
