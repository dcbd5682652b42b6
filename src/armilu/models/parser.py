"""Text in, graphs out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any, Literal, overload

from armilu.errors import DataError
from armilu.models.calibration import calibrated
from armilu.models.inputs import Input, InputWriter
from armilu.models.model import Model, Prediction, merge
from armilu.models.parse import DialogueParse, Parse, columns_of
from armilu.models.settings import Settings
from armilu.notation import Dialogue, Meaning, Turn, dumps
from armilu.notation.turn import check_turn
from armilu.values.canonical import with_canonical

#: How many turns are sorted into batches at a time. It bounds memory, whatever the number of turns.
CHUNK = 1024


def is_many(given: object) -> bool:
    """Whether something is a series of turns. A data frame is not: it would give the names of its columns."""
    return (
        isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping) and not hasattr(given, "columns")
    )


class Parser:
    """A loaded model. `armilu.load` makes one."""

    def __init__(self, settings: Settings, writer: InputWriter, model: Model) -> None:
        self.settings, self.writer, self.model = settings, writer, model
        #: A function and its arguments that load this parser again. It is how a parser is pickled and hashed.
        self.origin: tuple[Callable[..., Parser], tuple[Any, ...]] | None = None

    def __reduce__(self) -> Any:
        return self.origin or super().__reduce__()

    def __call__(self, batch: Mapping[str, Sequence[Any]]) -> Any:
        """For `Dataset.map(parser, batched=True)`: adds `penman`, `confidence` and `acts` to rows that have `text`."""
        if not isinstance(batch, Mapping) or isinstance(batch.get("text", ""), str):
            raise DataError("call parser.parse(text), or Dataset.map(parser, batched=True) on a column called `text`")
        return columns_of(self.parse(batch["text"], batch.get("context")), typed=hasattr(batch, "pa_table"))

    @overload
    def parse(self, text: str, context: Sequence[str] | None = None) -> Parse: ...  # type: ignore[overload-overlap]

    @overload
    def parse(self, text: Iterable[str], context: Iterable[Sequence[str] | None] | None = None) -> list[Parse]: ...

    def parse(self, text: Any, context: Any = None) -> Parse | list[Parse]:
        """Parse one turn, or a list of turns with a list of their contexts.

        A context is the earlier turns, oldest first. The last one is the system's.
        """
        if not is_many(text):
            return self._parse([check_turn(text, context)])[0]
        texts = list(text)
        contexts = [None] * len(texts) if context is None else list(context) if isinstance(context, Iterable) else []
        if len(contexts) != len(texts) or any(isinstance(earlier, str) for earlier in contexts):
            raise DataError(f"{len(texts)} texts need {len(texts)} contexts, each a list of earlier turns")
        turns = [check_turn(*turn, f"turn {n}: ") for n, turn in enumerate(zip(texts, contexts, strict=True), 1)]
        return [parse for n in range(0, len(turns), CHUNK) for parse in self._parse(turns[n : n + CHUNK])]

    def parse_dialogue(self, turns: Sequence[str], first: Literal["user", "system"] = "user") -> DialogueParse:
        """Parse each user turn of a dialogue whose speakers take turns, and link the meanings into one graph."""
        if isinstance(turns, str) or first not in ("user", "system"):
            raise DataError("a dialogue is a list of turns, and its first speaker is user or system")
        numbers = range(first == "system", len(turns), 2)
        parses = self.parse([turns[n] for n in numbers], [turns[:n] for n in numbers])
        dialogue = Dialogue.linked(parse.meaning for parse in parses)
        return DialogueParse(parses, dumps(dialogue), dialogue)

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
