"""The tagger: an encoder that gives multi-label BIO tags to the words of a turn, and labels to the whole turn."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from armilu.models.config import ONNX_FILE
from armilu.models.kinds import ModelKind
from armilu.models.tagger.config import TaggerConfig, TaggerOptions
from armilu.notation import Turn
from armilu.values.schema import Schema

if TYPE_CHECKING:
    from armilu.models.learner import Learner
    from armilu.models.model import Model
    from armilu.models.tokenizer import Tokenizer


class TaggerKind(ModelKind[TaggerOptions, TaggerConfig]):
    """The tagger's entry in the registry of kinds."""

    options_class, config_class = TaggerOptions, TaggerConfig
    hub_task = "token-classification"
    limits = ("A tagger cannot nest intents or link words to an earlier turn.",)

    def load(
        self, folder: Path, config: TaggerConfig, tokenizer: Tokenizer, device: str | None, precision: str
    ) -> Model:
        """Load an exported tagger with ONNX Runtime, and any other with torch."""
        from armilu.models.tagger.model import Tagger

        if (folder / ONNX_FILE).is_file():
            from armilu.models.tagger.onnx_engine import OnnxEngine

            return Tagger(config, OnnxEngine(folder / ONNX_FILE))

        from armilu.models.tagger.torch_engine import TorchEngine

        return Tagger(config, TorchEngine.load(folder, device, precision))

    def learner(self, options: TaggerOptions, turns: Sequence[Turn], schema: Schema) -> Learner[TaggerConfig]:
        """Create an untrained tagger with an output for each label of the turns."""
        from armilu.models.tagger.learner import TaggerLearner

        return TaggerLearner(options, turns, schema)

    def output_names(self, config: TaggerConfig) -> list[str]:
        """Name the tags of words, and then the labels of the whole turn."""
        from armilu.models.tagger.labels import LabelEncoder

        return LabelEncoder(config).names

    def export(self, source: Path, config: TaggerConfig, out: Path) -> None:
        """Write the tagger's network as int8 ONNX."""
        from armilu.models.tagger.export import export_network

        export_network(source, config.max_length, out)


KIND = TaggerKind()
