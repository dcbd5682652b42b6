"""A loaded generator, which decodes by greedy search over the tokens that the grammar allows."""

from collections.abc import Sequence

from armilu.models.batching import in_batches
from armilu.models.generator.config import GeneratorConfig
from armilu.models.generator.constraint import OutputEncoder
from armilu.models.generator.engine import T5Engine
from armilu.models.inputs import EncodedInput
from armilu.models.model import Prediction
from armilu.models.tokenizer import Tokenizer
from armilu.notation import Meaning


class Generator:
    """The `Model` that writes a meaning token by token. Every output is a well-formed graph, whatever the weights."""

    def __init__(self, config: GeneratorConfig, tokenizer: Tokenizer, engine: T5Engine) -> None:
        self.output_encoder, self.engine = OutputEncoder(config, tokenizer), engine
        self.max_output_length = config.max_output_length

    def predict(self, inputs: Sequence[EncodedInput]) -> list[Prediction]:
        """Return one prediction for each input, in order."""
        return in_batches(self._search, inputs, self.engine.batch_tokens)

    def favour_latency(self) -> None:
        """Do nothing, since torch gives a lone input every core by itself."""

    def oracle(self, source: EncodedInput, meaning: Meaning) -> Meaning:
        """Return what is left of a meaning after encoding it as this generator's tokens and decoding it again."""
        return self.output_encoder.decode(source, self.output_encoder.encode(source, meaning)[: self.max_output_length])

    def _search(self, inputs: list[EncodedInput]) -> list[Prediction]:
        outputs = [self.output_encoder.constraint(source) for source in inputs]
        confidences = [1.0] * len(inputs)
        decoding = self.engine.start([source.ids for source in inputs])
        active = list(range(len(inputs)))
        for _ in range(self.max_output_length):
            tokens, probabilities = decoding.choose([outputs[row].allowed for row in active])
            for row, token, probability in zip(active, tokens, probabilities, strict=True):
                outputs[row].take(token)
                confidences[row] *= probability
            kept = _compacted([bool(outputs[row].allowed) for row in active])
            if not (active := [active[n] for n in kept]):
                break
            decoding.advance(kept, [tokens[n] for n in kept])
        for row in active:  # Stopped at the length limit, so the meaning may lack acts.
            confidences[row] = 0.0
        return [Prediction(output.meaning(), p) for output, p in zip(outputs, confidences, strict=True)]


def _compacted(unfinished: list[bool]) -> list[int]:
    """List the unfinished rows in the order that moves the fewest: the last ones fill the gaps of the finished ones."""
    rows = [n for n, active in enumerate(unfinished) if active]
    return [n if unfinished[n] else rows.pop() for n in range(len(rows))]
