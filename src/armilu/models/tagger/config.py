"""A tagger's own settings: those that a recipe gives, and those that a checkpoint stores."""

from dataclasses import dataclass, field
from typing import Any

from armilu.errors import DataError
from armilu.models.config import ModelConfig
from armilu.models.options import ModelOptions, option

#: The Transformers class that loads a tagger's network.
AUTO_CLASS = "AutoModelForTokenClassification"


@dataclass(frozen=True, kw_only=True)
class TaggerOptions(ModelOptions):
    """The settings of a recipe that describe a tagger."""

    joint_decoding: bool = option(
        True, "train as a CRF and decode each intent together with its slots, not label by label", key="whole_meaning"
    )
    one_intent: bool = option(False, "give every turn exactly one intent")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.one_intent and not self.joint_decoding:
            raise DataError("one_intent needs whole_meaning")

    @property
    def single_intent(self) -> bool:
        """Whether the tagger gives every turn exactly one intent."""
        return self.one_intent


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

    def tuned_settings(self) -> dict[str, Any]:
        """Return the threshold, which validation chose."""
        return {"threshold": self.threshold}
