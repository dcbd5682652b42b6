"""What the functions in `armilu.api` return."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from armilu.data.corpus import DataWarning
from armilu.scoring import Scores
from armilu.scoring.tables import comparison_table, format_scores, format_table, overlap_lines


@dataclass(frozen=True)
class _SavedFolder:
    """A result that is a folder. It can be passed wherever a path is expected."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)


class _ScoreMapping(Mapping[str, Any]):
    """A result that can also be used as the dict of its scores."""

    scores: Scores

    def __getitem__(self, key: str) -> Any:
        return self.scores[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)


@dataclass(frozen=True)
class BuildResult(_SavedFolder):
    """A dataset that `build` wrote. It can be passed as the `data` of another function.

    Attributes:
        path: The dataset's folder.
        name: What cards call the data.
        sizes: The number of turns in each split.
        published_sizes: The numbers that the paper gives, if the source is MultiWOZ 2.3.
        notes: A sentence for each choice that was made for you, such as how the splits were drawn.
        warnings: The irregular annotations, each with its `kind`, `dialogue_id`, `turn` and `detail`.
        url: The dataset's address on the Hub, if it was pushed.
    """

    name: str
    sizes: dict[str, int]
    published_sizes: dict[str, int]
    notes: list[str]
    warnings: list[DataWarning] = field(repr=False)
    url: str | None


@dataclass(frozen=True)
class ModelResult(_SavedFolder):
    """A model that `train` or `export` wrote. It can be passed to `load`, or as the `model` of another function.

    Attributes:
        path: The model's folder.
        scores: The scores on its card, with the keys that `score` gives. An export made without `data` has none.
        validated_on: Which turns those scores were measured on, in words.
        steps: The number of training steps that led to this checkpoint.
        url: The model's address on the Hub, if it was pushed.
    """

    scores: Scores = field(repr=False)
    validated_on: str
    steps: int
    url: str | None = None


@dataclass(frozen=True)
class PushResult:
    """A repository that `push` wrote to.

    Attributes:
        repo_id: Its name, as `owner/name`.
        repo_type: `"model"`, `"dataset"`, or `"space"` for the metric.
        url: Its address.
    """

    repo_id: str
    repo_type: str
    url: str


@dataclass(frozen=True)
class Evaluation(_ScoreMapping):
    """The scores that `evaluate` measured, as fractions from 0 to 1. Printing it gives the command's tables.

    Attributes:
        turn_accuracy: The share of turns whose whole graph is right.
        intent_f1: Micro F1 over intents.
        slot_f1: Micro F1 over (slot, value) pairs.
        intent_slot_f1: Micro F1 over (intent, slot, value) triples.
        turns: The number of turns that were scored.
        scores: Everything that `armilu evaluate --json` prints. `evaluation[key]` is short for `scores[key]`.
        report: The HTML report, if one was written.
    """

    turn_accuracy: float
    intent_f1: float
    slot_f1: float
    intent_slot_f1: float
    turns: int
    scores: Scores = field(repr=False)
    report: Path | None = None

    def __str__(self) -> str:
        return format_scores(self.scores)


@dataclass(frozen=True)
class Comparison(_ScoreMapping):
    """The paired tests that `compare` ran. Printing it gives the command's table.

    Attributes:
        difference: The second system's lead in turn accuracy, as a fraction.
        interval: The bounds of that lead's 95% interval.
        p: The two-sided p-value of that lead.
        scores: Everything that `armilu compare --json` prints. `comparison[key]` is short for `scores[key]`.
    """

    difference: float
    interval: list[float]
    p: float
    scores: Scores = field(repr=False)

    def __str__(self) -> str:
        footer = "{turns:,} turns in {dialogues:,} dialogues, resampled {draws:,} times".format(**self.scores)
        return "\n".join([format_table(comparison_table(self.scores)), footer, *overlap_lines(self.scores)])


@dataclass(frozen=True)
class StudyResult(_SavedFolder):
    """A study that `reproduce` finished.

    Attributes:
        path: The study's folder.
        tables: The Markdown of its `results.md`.
        scores: Each system's test scores, by the system's name.
        urls: The addresses of its repositories on the Hub, if it was pushed.
    """

    tables: str = field(repr=False)
    scores: dict[str, Scores] = field(repr=False)
    urls: list[str]
