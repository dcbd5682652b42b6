"""The files of a checkpoint, and `armilu.json`, which holds all that a model needs besides weights and a tokenizer."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

from armilu.files import file_sha256, write_json
from armilu.models.ontology import Ontology
from armilu.models.options import Keyed
from armilu.values.canonical import CanonicalTable
from armilu.values.schema import TYPES, Schema
from armilu.values.wording import Wording

FORMAT_VERSION = 4
CONFIG_FILE = "armilu.json"
TOKENIZER_FILE = "tokenizer.json"
#: An exported model has this file in place of the Transformers weights.
ONNX_FILE = "model.onnx"

#: The slope and the intercept of Platt scaling, which is a straight line in log odds.
type Calibration = Sequence[float]

UNCALIBRATED = (1.0, 0.0)


@dataclass(frozen=True, kw_only=True)
class ModelConfig(Keyed):
    """How a model's input is encoded and its output decoded. Each kind of model adds its own fields in a subclass."""

    #: The name of the kind of model, which is also that of its folder.
    kind: ClassVar[str]
    #: Whether the model copies words by their tokens, so that different words must never have the same tokens.
    copies_words: ClassVar[bool] = False

    context_turns: int
    max_length: int
    lowercase: bool
    #: Whether an email or web address is one word, and an emoji is read by its name. Before version 3, neither was.
    read_symbols: bool = False
    #: Whether an address is split into words all the same, because some value in training was only a part of one.
    splits_addresses: bool = False
    calibration: Calibration = UNCALIBRATED
    ontology: Ontology = field(default_factory=lambda: Ontology([], {}))
    canonical: CanonicalTable = field(default_factory=dict)
    #: What the user declared. A checkpoint of version 1 has none.
    schema: Schema = field(default_factory=Schema)
    #: The type of each slot that has one, declared or inferred. Before version 4, only declared types count.
    types: dict[str, str] = field(default_factory=dict)
    #: Each set of several intents that a training turn had. Before version 4, none is known.
    combinations: list[list[str]] = field(default_factory=list)
    #: The common wording of the training turns, for speech. Before version 4, none is known.
    wording: Wording = field(default_factory=Wording)

    @classmethod
    def from_dict(cls, table: Mapping[str, Any]) -> Self:
        """Create a config from the content of `armilu.json`."""
        ontology, schema = Ontology.from_dict(table["ontology"]), Schema.from_dict(table.get("schema"))
        declared = {slot: schema.declared(slot, "type") for slots in ontology.slots.values() for slot in slots}
        types = {slot: type for slot, type in dict(table.get("types", declared)).items() if type in TYPES}
        parts = {"ontology": ontology, "schema": schema, "types": types, "wording": Wording(**table.get("wording", {}))}
        return super().from_dict({**table, **parts})

    def save(self, folder: Path) -> None:
        """Write `armilu.json` into a checkpoint's folder, with a checksum of each file of weights that is there."""
        header = {"format_version": FORMAT_VERSION, "kind": self.kind}
        parts = {"ontology": asdict(self.ontology), "schema": self.schema.to_dict(), "wording": asdict(self.wording)}
        write_json(folder / CONFIG_FILE, header | self.to_dict() | parts | {"checksums": weight_checksums(folder)})

    def tuned_settings(self) -> dict[str, Any]:
        """Return the settings that validation chose, by name, for the model's card."""
        return {}


def weight_checksums(folder: Path) -> dict[str, str]:
    """Return the SHA-256 digest of each file of weights in a checkpoint's folder, by its name."""
    return {
        path.name: file_sha256(path) for path in sorted([*folder.glob("model*.safetensors"), *folder.glob(ONNX_FILE)])
    }
