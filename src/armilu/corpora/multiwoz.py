"""Read MultiWOZ 2.3, and any corpus in its layout."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from armilu.corpora.corpus import SPLITS, Corpus, Oddity
from armilu.corpora.multiwoz_acts import read_meaning
from armilu.corpora.multiwoz_files import Files
from armilu.errors import DataError, reason
from armilu.files import read_text
from armilu.notation import Turn

MAX_DATA_BYTES = 2**30

_CREDIT = (
    "MultiWOZ was collected and labelled by Budzianowski et al. (2018), corrected by Eric et al. (2020) and "
    "Zhu et al. (2020), and given its 2.3 acts and coreferences by Han et al. (2020). Their terms apply."
)
_UNKNOWN_CREDIT = (
    "The source has MultiWOZ's layout but is not the 2.3 release. If its dialogues are from MultiWOZ, they were "
    "collected and labelled by Budzianowski et al. (2018) and later correctors, whose terms apply."
)
_PAPER_SIZES = {"train": 56_775, "test": 7_372}
#: In the official validation list but not in the pinned one, because it has no acts.
_UNLABELLED = "PMUL4707"
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def read(files: Files) -> Corpus:
    """Every user turn. A dialogue is in the split whose list names it, and otherwise in train."""
    if files.official:
        corpus = Corpus("MultiWOZ 2.3", _CREDIT, files.data, published_sizes=_PAPER_SIZES)
    else:
        corpus = Corpus(_name_of(files.data), _UNKNOWN_CREDIT, files.data)
    dialogues = {key.removesuffix(".json"): dialogue for key, dialogue in _dialogues(files.data).items()}
    split_of = {name: split for split, path in files.lists.items() for name in _listed(path, dialogues)}
    splits: dict[str, list[Turn]] = {split: [] for split in SPLITS}
    for name, dialogue in dialogues.items():
        if name == _UNLABELLED and name not in split_of:
            corpus.oddities.append(Oddity("unlabelled dialogue, left out", name, None, ""))
        else:
            splits[split_of.pop(name, "train")] += _turns(name, dialogue, corpus.oddities)
    corpus.oddities += [Oddity("listed dialogue is missing", n, None, split) for n, split in split_of.items()]
    corpus.splits = {split: turns for split, turns in splits.items() if turns}
    if not corpus.splits:
        raise DataError(f"{files.data}: no dialogue in it has a `log` of turns with `text`")
    return corpus


def _name_of(data: Path) -> str:
    return data.resolve().parent.name if data.name == "data.json" else data.stem


def _listed(path: Path, dialogues: dict[str, Any]) -> list[str]:
    names = [name.removesuffix(".json") for name in read_text(path).split()]
    if names and dialogues.keys().isdisjoint(names):
        raise DataError(f"{path}: it names no dialogue of the source; write one name a line, or move the file away")
    return names


def _turns(name: str, dialogue: Any, oddities: list[Oddity]) -> Iterator[Turn]:
    log = dialogue.get("log") if isinstance(dialogue, dict) else None
    if not isinstance(log, list) or not all(isinstance(t, dict) and isinstance(t.get("text"), str) for t in log):
        oddities.append(Oddity("dialogue without text, left out", name, None, ""))
        return
    # Half of a cut emoji is valid JSON, but Parquet cannot hold it.
    if _SURROGATE.search(written := json.dumps(log, ensure_ascii=False)):
        oddities.append(Oddity("broken character, replaced by U+FFFD", name, None, ""))
        log = json.loads(_SURROGATE.sub("\ufffd", written))
    texts = tuple(turn["text"] for turn in log)
    for number in range(0, len(log), 2):
        annotation = {key: value for key, value in log[number].items() if key != "text"}
        meaning, notes = read_meaning(texts[number], annotation)
        oddities += [Oddity(kind, name, number, json.dumps(item, ensure_ascii=False)) for kind, item in notes]
        yield Turn(texts[number], meaning, texts[:number], name, number, annotation)


def _dialogues(path: Path) -> dict[str, Any]:
    try:
        content = _from_archive(path) if path.suffix.lower() == ".zip" else _from_file(path)
        dialogues = json.loads(content)
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DataError(f"{path}: cannot be read whole ({reason(error)}); get a fresh copy") from None
    except ValueError as error:
        raise DataError(f"{path}: not MultiWOZ's JSON ({error})") from None
    if not isinstance(dialogues, dict):
        raise DataError(f"{path}: expected an object that maps dialogue names to dialogues")
    return dialogues


def _from_file(path: Path) -> bytes:
    _check_size(path, path.stat().st_size)
    return path.read_bytes()


def _from_archive(path: Path) -> bytes:
    with zipfile.ZipFile(path) as archive:
        members = [item for item in archive.infolist() if PurePosixPath(item.filename).name == "data.json"]
        if len(members) != 1:
            raise DataError(f"{path}: expected one data.json in the archive, found {len(members)}")
        _check_size(path, members[0].file_size)
        return archive.read(members[0])


def _check_size(path: Path, size: int) -> None:
    if size > MAX_DATA_BYTES:
        raise DataError(f"{path}: its dialogues take {size:,} bytes; the limit is {MAX_DATA_BYTES:,}")
