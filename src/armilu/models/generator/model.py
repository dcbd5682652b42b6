"""A generator: greedy search over the tokens that the grammar allows."""

import gc
from collections.abc import Sequence

from armilu.models.batching import in_batches
from armilu.models.generator.constraint import Language
from armilu.models.generator.engine import T5Engine
from armilu.models.inputs import Input
from armilu.models.model import Prediction
from armilu.models.settings import Settings
from armilu.models.tokenizer import Tokenizer
from armilu.notation import Meaning


class Generator:
    """Writes the meaning of each turn. Whatever its weights, every output is a well-formed graph."""

    def __init__(self, settings: Settings, tokenizer: Tokenizer, engine: T5Engine) -> None:
        assert settings.max_output_length is not None
        self.language, self.engine = Language(settings, tokenizer), engine
        self.max_output_length = settings.max_output_length

    def predict(self, inputs: Sequence[Input]) -> list[Prediction]:
        """One prediction for each input, in order."""
        # The grammar's options are many small objects with no cycles. Collecting would only rescan all of torch's.
        if collecting := gc.isenabled():  # Otherwise it is another thread's, or the user's, to turn on again.
            gc.disable()
        try:
            return in_batches(self._search, inputs, self.engine.batch_tokens)
        finally:
            if collecting:
                gc.enable()

    def express(self, source: Input, meaning: Meaning) -> Meaning:
        """What is left of a meaning after it has been written as this generator's tokens."""
        return self.language.meaning(source, self.language.tokens(source, meaning)[: self.max_output_length])

    def _search(self, inputs: list[Input]) -> list[Prediction]:
        outputs = [self.language.constraint(source) for source in inputs]
        confidences = [1.0] * len(inputs)
        decoding = self.engine.start([source.ids for source in inputs])
        going = list(range(len(inputs)))
        for _ in range(self.max_output_length):
            tokens, probabilities = decoding.choose([outputs[row].allowed for row in going])
            for row, token, probability in zip(going, tokens, probabilities, strict=True):
                outputs[row].take(token)
                confidences[row] *= probability
            kept = _packed([bool(outputs[row].allowed) for row in going])
            if not (going := [going[n] for n in kept]):
                break
            decoding.advance(kept, [tokens[n] for n in kept])
        for row in going:  # Stopped at the length limit, so the meaning may lack acts.
            confidences[row] = 0.0
        return [Prediction(output.meaning(), p) for output, p in zip(outputs, confidences, strict=True)]


def _packed(unfinished: list[bool]) -> list[int]:
    """The unfinished rows, with the last ones in the gaps, so that few of them have to move."""
    rows = [n for n, going in enumerate(unfinished) if going]
    return [n if unfinished[n] else rows.pop() for n in range(len(rows))]
