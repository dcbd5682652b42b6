"""A tagger: an engine that computes logits, and the decoding that every engine shares."""

from collections.abc import Callable, Iterable, Sequence

from armilu.models.inputs import Input
from armilu.models.model import Prediction
from armilu.models.settings import Settings
from armilu.models.tagger.decoding import Decoder
from armilu.models.tagger.outputs import Logits
from armilu.notation import Meaning

#: Gives each input's logits, a row for each token.
Engine = Callable[[Sequence[Input]], Iterable[Logits]]


class Tagger:
    """Tags the words of a turn and labels the whole of it."""

    def __init__(self, settings: Settings, engine: Engine) -> None:
        self.decoder, self.engine = Decoder(settings), engine

    def predict(self, inputs: Sequence[Input]) -> list[Prediction]:
        """One prediction for each input, in order."""
        pairs = zip(inputs, self.engine(inputs), strict=True)
        return [self.decoder.decode(source, logits) for source, logits in pairs]

    def express(self, source: Input, meaning: Meaning) -> Meaning:
        """What is left of a meaning after it has been written as this tagger's outputs."""
        outputs = self.decoder.outputs
        return outputs.meaning(source, outputs.targets(source, meaning))
