"""Read MultiWOZ 2.3, and any corpus in its layout."""

import json
import re
from pathlib import Path
from typing import Any

from armilu.corpora.corpus import Corpus, Found, Oddity, Reading
from armilu.corpora.readers.multiwoz_acts import read_meaning
from armilu.corpora.readers.multiwoz_files import is_official, split_lists
from armilu.corpora.records import at_place, members, text_of
from armilu.errors import DataError, reason
from armilu.notation import Turn

CREDIT = (
    "The source has MultiWOZ's layout but is not the 2.3 release. If its dialogues are from MultiWOZ, they were "
    "collected and labelled by Budzianowski et al. (2018) and later correctors, whose terms apply."
)
_OFFICIAL_CREDIT = (
    "MultiWOZ was collected and labelled by Budzianowski et al. (2018), corrected by Eric et al. (2020) and "
    "Zhu et al. (2020), and given its 2.3 acts and coreferences by Han et al. (2020). Their terms apply."
)
_PAPER_SIZES = {"train": 56_775, "test": 7_372}
_MEMBER = "data.json"
#: In the official validation list but not in the pinned one, because it has no acts.
_UNLABELLED = "PMUL4707"
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def recognises(path: Path, head: str) -> bool:
    """An object maps names to dialogues with a `log`."""
    if path.suffix.lower() == ".zip":
        return bool(members(path, _MEMBER))
    return bool(re.match(r'\{\s*"[^"]*"\s*:\s*\{', head) and re.search(r'"log"\s*:', head))


def official(path: Path) -> Corpus | None:
    """What is known of the 2.3 release, if this is its archive."""
    return Corpus("MultiWOZ 2.3", _OFFICIAL_CREDIT, path, published_sizes=_PAPER_SIZES) if is_official(path) else None


def read(path: Path) -> Reading:
    """Every user turn. Where there are lists, a dialogue is in the split that names it, and otherwise in train."""
    dialogues, lists = _dialogues(path), split_lists(path)
    split_of = {name: split for split, listing in lists.items() for name in _listed(listing, dialogues)}
    for name, dialogue in dialogues.items():
        if name == _UNLABELLED and name not in split_of:
            yield Oddity("unlabelled dialogue, left out", name, None, "")
        else:
            with at_place(f"{path}, dialogue {name!r:.60}"):
                yield from _turns(name, dialogue, split_of.pop(name, "train" if lists else None))
    yield from (Oddity("listed dialogue is missing", name, None, split) for name, split in split_of.items())


def _listed(path: Path, dialogues: dict[str, Any]) -> list[str]:
    names = [name.removesuffix(".json") for name in text_of(path).split()]
    if names and dialogues.keys().isdisjoint(names):
        raise DataError(f"{path}: it names no dialogue of the source; write one name a line, or move the file away")
    return names


def _turns(name: str, dialogue: Any, split: str | None) -> Reading:
    log = dialogue.get("log") if isinstance(dialogue, dict) else None
    if not isinstance(log, list) or not all(isinstance(t, dict) and isinstance(t.get("text"), str) for t in log):
        yield Oddity("dialogue without text, left out", name, None, "")
        return
    # Half of a cut emoji is valid JSON, but Parquet cannot hold it.
    if _SURROGATE.search(written := json.dumps(log, ensure_ascii=False)):
        yield Oddity("broken character, replaced by U+FFFD", name, None, "")
        log = json.loads(_SURROGATE.sub("\ufffd", written))
    texts = tuple(turn["text"] for turn in log)
    for number in range(0, len(log), 2):
        annotation = {key: value for key, value in log[number].items() if key != "text"}
        meaning, notes = read_meaning(texts[number], annotation)
        yield Found(Turn(texts[number], meaning, texts[:number], name, number, annotation), notes, split)


def _dialogues(path: Path) -> dict[str, Any]:
    try:
        dialogues = json.loads(text_of(path, _MEMBER))
    except (json.JSONDecodeError, RecursionError) as error:
        raise DataError(f"{path}: not MultiWOZ's JSON ({reason(error)})") from None
    if not isinstance(dialogues, dict):
        raise DataError(f"{path}: expected an object that maps dialogue names to dialogues")
    return {name.removesuffix(".json"): dialogue for name, dialogue in dialogues.items()}
