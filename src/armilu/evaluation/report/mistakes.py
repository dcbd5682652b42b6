"""Collect a system's wrong turns, each with its errors and with the filters that find it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from armilu.evaluation.predictions import SystemOutput
from armilu.evaluation.report.differences import Node, labels_that_differ, marked_tree
from armilu.notation import Frame, Meaning, Turn
from armilu.notation.frame import NO_SLOT, fold
from armilu.scoring.breakdown import partitions_of
from armilu.scoring.confusions import Item, confusions, label_items, label_names
from armilu.scoring.metric import COLUMNS, count_turns

#: Each kind of error, with its title and with what usually cures it.
KINDS = {
    "swapped": ("Swapped", "The reference's label → the predicted one. Add examples of both that differ in few words."),
    "missed": ("Missed", "Only the reference has the label. Add examples of it, worded as these turns are."),
    "invented": ("Invented", "Only the prediction has the label. Add turns that use the same words without it."),
    "wrong value": ("Wrong value", "The right slot with another value. Check that your examples mark it alike."),
    "misplaced": ("Misplaced", "The right labels, but a slot is under another intent. Add turns that combine them."),
    "malformed": ("Malformed", "The system gave no graph that can be read."),
}
#: The one value of the `error` filter that blames the reference.
MISLABELLED = "looks mislabelled"

_LEVELS = ("intent", "slot")
#: What the metric counts for an intent without slots. An error in it is the intent's, and no slot's.
_NO_SLOT = NO_SLOT.name, str(NO_SLOT.value)

#: For each filter and each of its values, the positions of the wrong turns that it finds.
type Filters = dict[str, dict[str, list[int]]]


class Error(NamedTuple):
    """Something that is wrong in a turn. An error of the whole graph has no level and no labels."""

    kind: str
    level: str = ""
    #: The label that the error is about. A swap has the reference's and then the prediction's.
    labels: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.kind} ({self.level}): {' → '.join(self.labels)}" if self.labels else self.kind


@dataclass(frozen=True)
class Mistake:
    """A turn whose prediction is wrong."""

    #: The turn's position among all the scored turns.
    position: int
    turn: Turn
    output: SystemOutput
    prediction: Meaning
    #: The reference and the prediction, each with the marks of what the other lacks.
    trees: tuple[list[Node], list[Node]]
    errors: list[Error]
    #: The filters that find it, other than its errors, each with its value.
    tags: set[tuple[str, str]]


def find_mistakes(turns: Sequence[Turn], outputs: Sequence[SystemOutput]) -> list[Mistake]:
    """Return the wrong turns in their order. Labels that differ only in case or spacing get one spelling."""
    references = [turn.meaning for turn in turns]
    predictions = [output.meaning(turn.text) for output, turn in zip(outputs, turns, strict=True)]
    names = {level: label_names([*predictions, *references], level) for level in _LEVELS}
    counts, partitions = count_turns([output.graph for output in outputs], references), partitions_of(turns)
    mistakes = []
    for n, (reference, prediction) in enumerate(zip(references, predictions, strict=True)):
        facts = dict(zip(COLUMNS, counts[n], strict=True))
        if facts["exact"]:
            continue
        trees = marked_tree(reference.frames, prediction.frames), marked_tree(prediction.frames, reference.frames)
        predicted, expected = label_items(prediction), label_items(reference)
        errors = [Error("malformed")]
        if not facts["malformed"]:
            found = {e for level in _LEVELS for e in _label_errors(level, predicted[level], expected[level], names)}
            if predicted["intent"] != expected["intent"]:  # A wrong nested intent is not its slot's wrong value too.
                nesting = _nesting_slots(prediction) & _nesting_slots(reference)
                found -= {Error("wrong value", "slot", (names["slot"][slot],)) for slot in nesting}
            errors = sorted(found) or [Error("misplaced")]
        tags = {(level, names[level][fold(label)]) for tree in trees for level, label in labels_that_differ(tree)}
        if _NO_SLOT in predicted["slot"] ^ expected["slot"]:  # The scores have a row for it, but a tree has no node.
            tags.add(("slot", names["slot"].get(NO_SLOT.name, NO_SLOT.name)))
        tags |= {("partition", name) for name in partitions[n]}
        mistakes.append(Mistake(n, turns[n], outputs[n], prediction, trees, errors, tags))
    return mistakes


def index_mistakes(mistakes: Sequence[Mistake], mislabelled: Collection[int]) -> Filters:
    """List the mistakes that each filter finds. `mislabelled` holds positions among all the scored turns."""
    filters: Filters = {name: defaultdict(list) for name in ("error", *_LEVELS, "partition")}
    for number, mistake in enumerate(mistakes):
        errors = {name for error in mistake.errors for name in (error.kind, str(error))}
        errors |= {MISLABELLED} if mistake.position in mislabelled else set()
        for name, value in sorted(mistake.tags | {("error", error) for error in errors}):
            filters[name][value].append(number)
    return {name: dict(values) for name, values in filters.items()}


def errors_by_kind(mistakes: Sequence[Mistake], filters: Filters) -> dict[str, list[Error]]:
    """Group the errors that name a label by their kind. Kinds and errors with the most turns come first."""
    errors = sorted({error for mistake in mistakes for error in mistake.errors})
    errors.sort(key=lambda error: -len(filters["error"][str(error)]))
    kinds = sorted((kind for kind in KINDS if kind in filters["error"]), key=lambda kind: -len(filters["error"][kind]))
    return {kind: [error for error in errors if error.kind == kind and error.labels] for kind in kinds}


def _nesting_slots(meaning: Meaning) -> set[str]:
    """Return the folded names of the slots whose value is an intent."""
    return {fold(slot.name) for frame in meaning.walk() for slot in frame.slots if isinstance(slot.value, Frame)}


def _label_errors(
    level: str, predicted: Set[Item], expected: Set[Item], names: Mapping[str, Mapping[str, str]]
) -> Iterator[Error]:
    """Yield one turn's errors at a level. A slot that is both missed and invented is one error, a wrong value."""
    found = [pair.named(names[level]) for pair in confusions(predicted - {_NO_SLOT}, expected - {_NO_SLOT})]
    missed = Counter(wanted for wanted, given in found if wanted and not given)
    invented = Counter(given for wanted, given in found if given and not wanted)
    yield from (Error("swapped", level, (wanted, given)) for wanted, given in found if wanted and given)
    unpaired = {"wrong value": missed & invented, "missed": missed - invented, "invented": invented - missed}
    yield from (Error(kind, level, (label,)) for kind, labels in unpaired.items() for label in labels)
