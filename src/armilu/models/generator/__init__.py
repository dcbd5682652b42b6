"""The generator: a T5-family model that writes a meaning token by token, constrained by a grammar."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from armilu.models.generator.config import GeneratorConfig, GeneratorOptions
from armilu.models.kinds import ModelKind
from armilu.notation import Turn
from armilu.values.schema import Schema

if TYPE_CHECKING:
    from armilu.models.learner import Learner
    from armilu.models.model import Model
    from armilu.models.tokenizer import Tokenizer


class GeneratorKind(ModelKind[GeneratorOptions, GeneratorConfig]):
    """The generator's entry in the registry of kinds."""

    options_class, config_class = GeneratorOptions, GeneratorConfig
    hub_task = "text-generation"

    def load(
        self, folder: Path, config: GeneratorConfig, tokenizer: Tokenizer, device: str | None, precision: str
    ) -> Model:
        """Load a generator. With the precision `auto`, most of its encoder runs in int8 if the processor can."""
        from armilu.models.generator.engine import T5Engine
        from armilu.models.generator.model import Generator
        from armilu.models.hardware import choose_device, choose_dtype
        from armilu.models.onednn import supports_int8

        place = choose_device(device)
        int8 = precision == "auto" and supports_int8(place)
        return Generator(config, tokenizer, T5Engine.load(folder, place, choose_dtype(place, precision), int8))

    def learner(self, options: GeneratorOptions, turns: Sequence[Turn], schema: Schema) -> Learner[GeneratorConfig]:
        """Create an untrained generator with the linearization that the options ask for."""
        from armilu.models.generator.learner import CompactLearner, PenmanLearner

        return (CompactLearner if options.linearization == "compact" else PenmanLearner)(options, turns, schema)


KIND = GeneratorKind()
