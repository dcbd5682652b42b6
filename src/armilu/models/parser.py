"""Text in, graphs out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, overload

from armilu.errors import DataError
from armilu.models.calibration import calibrated
from armilu.models.canonical import with_canonical
from armilu.models.inputs import Input, InputWriter
from armilu.models.model import Model, Prediction, merge
from armilu.models.settings import Settings
from armilu.notation import Act, Meaning, Turn, dumps
from armilu.notation.text import MAX_TURN_CHARACTERS

#: How many turns are sorted into batches at a time. It bounds memory, whatever the number of turns.
CHUNK = 1024


@dataclass(frozen=True)
class Parse:
    """A turn and what it means."""

    text: str
    context: list[str]
    penman: str
    confidence: float
    acts: list[Act]
    meaning: Meaning = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The parse as plain data, ready for JSON."""
        return {
            "text": self.text,
            "context": self.context,
            "penman": self.penman,
            "confidence": self.confidence,
            "acts": [act._asdict() for act in self.acts],
        }

    def __str__(self) -> str:
        return self.penman


class Parser:
    """A loaded model. `armilu.load` makes one."""

    def __init__(self, settings: Settings, writer: InputWriter, model: Model) -> None:
        self.settings, self.writer, self.model = settings, writer, model

    @overload
    def parse(self, text: str, context: Sequence[str] | None = None) -> Parse: ...  # type: ignore[overload-overlap]

    @overload
    def parse(self, text: Iterable[str], context: Iterable[Sequence[str] | None] | None = None) -> list[Parse]: ...

    def parse(self, text: Any, context: Any = None) -> Parse | list[Parse]:
        """Parse one turn, or a list of turns with a list of their contexts.

        A context is the earlier turns, oldest first. The last one is the system's.
        """
        if isinstance(text, str | bytes | Mapping) or not isinstance(text, Iterable):
            return self._parse([checked(text, context)])[0]
        texts = list(text)
        contexts = [None] * len(texts) if context is None else list(context) if isinstance(context, Iterable) else []
        if len(contexts) != len(texts) or any(isinstance(earlier, str) for earlier in contexts):
            raise DataError(f"{len(texts)} texts need {len(texts)} contexts, each a list of earlier turns")
        turns = [checked(*turn, f"turn {n}: ") for n, turn in enumerate(zip(texts, contexts, strict=True), 1)]
        return [parse for n in range(0, len(turns), CHUNK) for parse in self._parse(turns[n : n + CHUNK])]

    def express(self, turn: Turn) -> Meaning:
        """The nearest that this model could come to a turn's meaning, if it made no mistake."""
        parts = self.writer.write(turn.text, turn.context)
        return merge([Prediction(self.model.express(part, turn.meaning), 1.0) for part in parts]).meaning

    def _parse(self, turns: list[tuple[str, list[str]]]) -> list[Parse]:
        inputs: list[list[Input]] = [self.writer.write(*turn) for turn in turns]
        predictions = iter(self.model.predict(list(chain.from_iterable(inputs))))
        merged = [merge(list(islice(predictions, len(parts)))) for parts in inputs]
        confidences = calibrated([prediction.confidence for prediction in merged], self.settings.calibration)
        parses = []
        for (text, context), (meaning, _), confidence in zip(turns, merged, confidences, strict=True):
            meaning = with_canonical(meaning, self.settings.canonical)
            parses.append(Parse(text, context, dumps(meaning), round(confidence, 6), meaning.acts(text), meaning))
        return parses


def checked(text: object, context: object, place: str = "") -> tuple[str, list[str]]:
    """A turn's text and context if they can be parsed. One string is a context of one turn."""
    if not isinstance(text, str):
        raise DataError(f"{place}text must be a string, not {type(text).__name__}")
    if context is None or isinstance(context, str):
        context = [context] if context else []
    earlier: list[Any] = (
        list(context) if isinstance(context, Iterable) and not isinstance(context, Mapping) else [context]
    )
    if not all(isinstance(said, str) for said in earlier):
        raise DataError(f"{place}context must be a list of strings")
    if (longest := max(map(len, [text, *earlier]))) > MAX_TURN_CHARACTERS:
        raise DataError(f"{place}a turn has {longest:,} characters; the limit is {MAX_TURN_CHARACTERS:,}")
    return text, earlier
