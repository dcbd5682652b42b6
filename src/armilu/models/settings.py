"""`armilu.json`: all that a checkpoint needs besides its weights and tokenizer."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, Self

from armilu.errors import ModelError
from armilu.files import check_version, read_json, write_json
from armilu.models.calibration import UNCHANGED, Line
from armilu.models.inputs import InputWriter
from armilu.models.ontology import Ontology
from armilu.models.tokenizer import Tokenizer
from armilu.values.canonical import CanonicalTable

FORMAT_VERSION = 1
SETTINGS = "armilu.json"

Kind = Literal["tagger", "generator"]
SpellingName = Literal["compact", "penman"]


@dataclass(frozen=True)
class Settings:
    """How a model's input is written and its output read."""

    kind: Kind
    context_turns: int
    max_length: int
    lowercase: bool
    #: A tagger gives each label whose probability is above this.
    threshold: float | None = None
    #: Whether a tagger weighs an intent and its slots together, or each output alone.
    whole_meaning: bool = True
    #: Whether a tagger may give one word several tags, and whether it gives each turn exactly one intent.
    overlaps: bool = True
    one_intent: bool = False
    #: How a generator writes a meaning, and after how many tokens it must stop.
    spelling: SpellingName | None = None
    max_output_length: int | None = None
    calibration: Line = UNCHANGED
    ontology: Ontology = field(default_factory=lambda: Ontology([], {}))
    canonical: CanonicalTable = field(default_factory=dict)

    def input_writer(self, tokenizer: Tokenizer) -> InputWriter:
        """The one way in which this model sees text."""
        distinct = self.kind == "generator"
        return InputWriter(tokenizer, self.context_turns, self.max_length, self.lowercase, distinct)

    def save(self, folder: Path) -> None:
        """Write the settings into a checkpoint."""
        write_json(folder / SETTINGS, {"format_version": FORMAT_VERSION} | asdict(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The inverse of `save`."""
        stored = read_json(folder / SETTINGS)
        check_version(stored, FORMAT_VERSION, folder / SETTINGS)
        del stored["format_version"]
        try:
            return cls(**stored | {"ontology": Ontology.from_dict(stored["ontology"])})
        except (TypeError, KeyError, AttributeError) as error:
            raise ModelError(f"{folder / SETTINGS}: not a model's settings ({error!r})") from None
