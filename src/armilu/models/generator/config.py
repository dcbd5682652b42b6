"""A generator's own settings: those that a recipe gives, and those that a checkpoint stores."""

from dataclasses import dataclass, field

from armilu.models.config import ModelConfig
from armilu.models.options import ModelOptions, option

#: The Transformers class that loads a generator's network, and the families of base model that its engine can run.
AUTO_CLASS = "AutoModelForSeq2SeqLM"
MODEL_TYPES = ("t5", "mt5")


@dataclass(frozen=True, kw_only=True)
class GeneratorOptions(ModelOptions):
    """The settings of a recipe that describe a generator."""

    linearization: str = option(
        "compact", "how a graph is linearized as output tokens", key="spelling", choices=("compact", "penman")
    )
    decoder_layers: int = option(0, "how many of the base model's decoder layers to keep; 0 keeps all")
    coreference: bool = option(True, "learn `:ref` links to earlier turns, where the data has them")

    @property
    def has_new_parameters(self) -> bool:
        """Whether the generator has label tokens of its own. Penman text uses the base model's vocabulary."""
        return self.linearization == "compact"


@dataclass(frozen=True, kw_only=True)
class GeneratorConfig(ModelConfig):
    """How a generator's output tokens are decoded."""

    kind = "generator"
    copies_words = True

    #: How a graph is written as tokens: `compact` or `penman`.
    linearization: str = field(default="compact", metadata={"key": "spelling"})
    #: The number of tokens after which decoding stops. Training raises it to twice the longest target.
    max_output_length: int = 64
