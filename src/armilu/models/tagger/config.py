"""A tagger's own settings: those that a recipe gives, and those that a checkpoint stores."""

from dataclasses import dataclass, field
from typing import Any

from armilu.errors import DataError
from armilu.models.config import ModelConfig
from armilu.models.options import ModelOptions, option
from armilu.values.affixes import Affixes
from armilu.values.mentions import SynonymSlots

#: The Transformers class that loads a tagger's network.
AUTO_CLASS = "AutoModelForTokenClassification"


#: Where a tagger reads intents: at `[CLS]`, as a soft maximum over the turn's tokens, or once for each clause.
POOLINGS = ("cls", "tokens", "clauses")


@dataclass(frozen=True, kw_only=True)
class TaggerOptions(ModelOptions):
    """The settings of a recipe that describe a tagger."""

    joint_decoding: bool = option(
        True, "train as a CRF and decode each intent together with its slots, not label by label", key="whole_meaning"
    )
    one_intent: bool = option(False, "give every turn exactly one intent")
    pooling: str = option(
        "cls",
        "where intents are read; auto is clauses if most turns have one intent, and else tokens. "
        "With any but cls, outputs start from their labels' names and examples, and the schema's values are looked up",
        choices=("auto", *POOLINGS),
    )
    layers: int = option(0, "the most of the base model's layers to keep, evenly spaced, for speed; 0 keeps all")
    final_fit: bool = option(False, "end by training again, on the turns that ARMILU itself held out too")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.one_intent and not self.joint_decoding:
            raise DataError("one_intent needs whole_meaning")
        if self.pooling == "clauses" and not self.joint_decoding:
            raise DataError("pooling over clauses needs whole_meaning")

    @property
    def single_intent(self) -> bool:
        """Whether the tagger gives every turn exactly one intent."""
        return self.one_intent

    @property
    def has_final_fit(self) -> bool:
        """Whether a run ends with a final fit."""
        return self.final_fit


@dataclass(frozen=True, kw_only=True)
class TaggerConfig(ModelConfig):
    """How a tagger's logits are decoded."""

    kind = "tagger"

    #: The probability above which a tag or a label counts as present.
    threshold: float = 0.5
    #: Whether each intent is decoded together with its slots, as opposed to each output by itself.
    joint_decoding: bool = field(default=True, metadata={"key": "whole_meaning"})
    #: Whether one word may have several tags.
    overlaps: bool = True
    #: Whether every turn gets exactly one intent.
    one_intent: bool = False
    #: One of `POOLINGS`. A checkpoint from before version 3 reads intents at `[CLS]`.
    pooling: str = "cls"
    #: The slots that the schema's slotless synonyms belong to, and the affixes to trim from each slot's values.
    synonym_slots: SynonymSlots = field(default_factory=dict)
    affixes: Affixes = field(default_factory=dict)

    def tuned_settings(self) -> dict[str, Any]:
        """Return the threshold, which validation chose."""
        return {"threshold": self.threshold}
