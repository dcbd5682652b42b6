"""Report what would make a corpus's scores mislead: labels that contradict, and splits that do not fit together."""

import json
from collections.abc import Iterable, Iterator

from armilu.data.corpus import Corpus, DataWarning, listing
from armilu.notation import Turn


def contradictions(turns: Iterable[Turn]) -> Iterator[DataWarning]:
    """Yield a warning for each turn that has the text and the context of an earlier one, but other intents."""
    first: dict[tuple[str, ...], list[str]] = {}
    for turn in turns:
        intents = sorted(frame.intent for frame in turn.meaning.frames)
        if (earlier := first.setdefault((*turn.context, *turn.text.casefold().split()), intents)) != intents:
            detail = json.dumps({"text": turn.text, "intents": [earlier, intents]}, ensure_ascii=False)
            yield DataWarning("same text with different intents, both kept", turn.dialogue_id, turn.number, detail)


def report_unseen_intents(corpus: Corpus) -> None:
    """Add a note and warnings to a corpus if validation or test has intents that train lacks."""
    if "train" not in corpus.splits:
        return
    first_uses = {
        split: {frame.intent: turn for turn in reversed(turns) for frame in turn.meaning.walk()}
        for split, turns in corpus.splits.items()
    }
    known = first_uses.pop("train")
    for split, uses in first_uses.items():
        if unseen := sorted(uses.keys() - known.keys()):
            corpus.notes.append(
                f"Train has no example of these intents of {split}: {listing(f'{i!r:.60}' for i in unseen)}."
            )
            kind = f"intent is in {split} but not in train"
            corpus.warnings += [DataWarning(kind, uses[i].dialogue_id, uses[i].number, i) for i in unseen]


def report_overlap(corpus: Corpus) -> None:
    """Add a note to a corpus if a split that its source names has turns that train has too."""
    trained = set() if corpus.drawn else {(turn.text, turn.context) for turn in corpus.splits.get("train", ())}
    for split in (split for split in corpus.splits if split != "train"):
        if count := sum((turn.text, turn.context) in trained for turn in corpus.splits[split]):
            corpus.notes.append(f"Turns of {split} that train has too, with the same context: {count:,}.")
