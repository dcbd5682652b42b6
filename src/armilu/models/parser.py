"""The parser, which takes text and returns graphs, and the results that it returns."""

import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import batched, chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from armilu.errors import DataError
from armilu.files import StrPath
from armilu.models.calibration import calibrate
from armilu.models.columns import batch_turns, output_columns, output_table
from armilu.models.config import ModelConfig
from armilu.models.inputs import EncodedInput, InputEncoder
from armilu.models.model import Model, Prediction, merge_parts
from armilu.notation import Act, Dialogue, Meaning, Turn, dumps
from armilu.notation.frame import ParsedAct
from armilu.notation.turn import check_turn, is_spoken
from armilu.speech import DEFAULT_RECOGNISER
from armilu.speech.forms import as_recordings
from armilu.values.canonical import with_canonical
from armilu.values.resolution.locales import check_locale
from armilu.values.resolution.reference import Now, check_now, current_time
from armilu.values.schema import RELATIVE_TYPES

if TYPE_CHECKING:
    from armilu.models.listening import Listener

#: How many turns are sorted into batches at a time. It bounds memory, whatever the number of turns.
CHUNK_SIZE = 1024
#: The fields that a row may have beside its `text`. Each is an argument of `Parser.parse`.
ROW_OPTIONS = ("context", "now", "locale")
_INPUT_COLUMNS = ("text", "audio", *ROW_OPTIONS)

#: The columns of a recording that could not be read.
_UNHEARD: dict[str, Any] = {"text": None, "penman": None, "confidence": None, "acts": []}
#: Held while a recogniser loads, so that two threads do not both load one.
_LOADING = threading.Lock()

#: A turn's text and context, with its own `now` and `locale` if it has them.
type _CheckedTurn = tuple[str, list[str], datetime | None, str]


@dataclass(frozen=True)
class Parse:
    """The result of parsing one turn. Printing it gives its graph, and a notebook draws it.

    Attributes:
        text: The turn.
        context: The earlier turns that were given with it.
        penman: The graph, as Penman text.
        confidence: The probability that the whole graph is right, from 0 to 1.
        acts: The graph as a flat list, with offsets, canonical and resolved values, and a confidence for each act.
        meaning: The graph as a `Meaning`.
        intent_probabilities: A tagger's uncalibrated probability for each intent that it knows, to rank those that
            the graph lacks. It is empty for a generator, and for a turn that is parsed in parts.
    """

    text: str
    context: list[str]
    penman: str
    confidence: float
    acts: list[ParsedAct]
    meaning: Meaning = field(repr=False)
    intent_probabilities: dict[str, float] = field(default_factory=dict, repr=False, compare=False)

    def output_fields(self) -> dict[str, Any]:
        """Return the fields that parsing adds to a row, as plain data: `penman`, `confidence` and `acts`."""
        return {"penman": self.penman, "confidence": self.confidence, "acts": [act._asdict() for act in self.acts]}

    def to_dict(self) -> dict[str, Any]:
        """Convert the parse to plain data that `json.dumps` accepts. It has every field but the last two."""
        return {"text": self.text, "context": self.context} | self.output_fields()

    def __str__(self) -> str:
        return self.penman

    def _repr_svg_(self) -> str:
        return self.meaning._repr_svg_()


@dataclass(frozen=True)
class DialogueParse:
    """The result of parsing a whole dialogue.

    Attributes:
        turns: The parse of each user turn.
        penman: All their meanings as one graph, in Penman text.
        dialogue: The same graph as a `Dialogue`.
    """

    turns: list[Parse]
    penman: str
    dialogue: Dialogue = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Convert the result to plain data that `json.dumps` accepts, with the keys `penman` and `turns`."""
        return {"penman": self.penman, "turns": [parse.to_dict() for parse in self.turns]}

    def __str__(self) -> str:
        return self.penman


def is_batch(given: object) -> bool:
    """Tell whether an argument is a series of turns. A data frame is not, since it iterates over its column names."""
    return (
        isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping) and not hasattr(given, "columns")
    )


class Parser:
    """A loaded model, as `load` returns it. It can be shared between threads, and pickled for other processes."""

    def __init__(self, config: ModelConfig, encoder: InputEncoder, model: Model) -> None:
        self.config, self.encoder, self.model = config, encoder, model
        #: The `now` and the `locale` of turns that have none of their own, if `load` was given them.
        self.now: datetime | None = None
        self.locale = ""
        #: The Whisper model that hears recordings. It is loaded for the first one.
        self.recogniser: StrPath = DEFAULT_RECOGNISER
        self._listener: Listener | None = None
        #: The checkpoint that this parser was loaded from. A model that is still in training has none.
        self.folder: Path | None = None
        #: A function that loads this parser again, and its arguments. Pickling and hashing use it, not the weights.
        self.reloader: tuple[Callable[..., Parser], tuple[Any, ...]] | None = None

    def __reduce__(self) -> Any:
        if not self.reloader:
            return super().__reduce__()
        # `Dataset.map` hashes this, and must not reuse the dates that were resolved at another time.
        follows_clock = not self.now and not RELATIVE_TYPES.isdisjoint(self.config.types.values())
        state = {"now": self.now, "locale": self.locale, "recogniser": self.recogniser}
        return *self.reloader, state | {"_pickled_at": follows_clock and current_time()}

    def __call__(self, batch: Any) -> Any:
        """Parse a batch of rows, for `Dataset.map(parser, batched=True)`.

        Args:
            batch: A column called `text`, and perhaps `context`, `now` and `locale`, as a dict or as an Arrow table.
                A column called `audio` may stand in place of `text`, with anything that `parse_audio` takes.

        Returns:
            The columns `penman`, `confidence` and `acts`. If the batch has labels under the first or the last name,
            they are returned too, as `gold_penman` and `gold_acts`. An act's `resolved` is JSON text. A table is
            returned whole, with those columns added. Recordings also get `text`, which is null for a bad one.

        Raises:
            DataError: The argument is not a batch that has a column called `text` or `audio`.

        Example:
            >>> armilu.load()({"text": ["Thank you!"]})["penman"]
            ['(g / general-thank)']
        """
        if hasattr(batch, "append_column"):  # An Arrow table, as Ray Data gives it.
            columns = batch.select([name for name in batch.column_names if name in _INPUT_COLUMNS]).to_pydict()
            return output_table(batch, self._outputs(columns))
        return output_columns(batch, self._outputs(batch))

    def _outputs(self, batch: Any) -> list[dict[str, Any]]:
        texts, recordings = batch_turns(batch)
        options = {name: batch.get(name) for name in ROW_OPTIONS}
        if not any(map(is_spoken, texts, recordings, strict=True)):
            return [parse.output_fields() for parse in self.parse(texts, **options)]
        outputs, said = [], ["" if is_spoken(*row) else row[0] for row in zip(texts, recordings, strict=True)]
        for n, turn in enumerate(_checked_turns(said, **options)):
            is_heard = is_spoken(texts[n], recordings[n])
            parse = self._hear_or_report(recordings[n], turn, n) if is_heard else self._parse([turn], current_time())[0]
            outputs.append({"text": parse.text} | parse.output_fields() if parse else _UNHEARD)
        return outputs

    @overload
    def parse(  # type: ignore[overload-overlap]
        self, text: str, context: Sequence[str] | None = None, *, now: Now = None, locale: str | None = None
    ) -> Parse: ...

    @overload
    def parse(
        self,
        text: Iterable[str],
        context: Iterable[Sequence[str] | None] | None = None,
        *,
        now: Now | Iterable[Now] = None,
        locale: str | Iterable[str | None] | None = None,
    ) -> list[Parse]: ...

    def parse(self, text: Any, context: Any = None, *, now: Any = None, locale: Any = None) -> Parse | list[Parse]:
        """Parse one turn, or a list of turns. A list is much faster than the same turns one at a time.

        Args:
            text: A user turn, or a list of them.
            context: The earlier turns, oldest first and ending with the system's. For a list of texts, a list of such
                contexts.
            now: The time from which a value such as `tomorrow` is resolved, as a datetime or ISO 8601 text. The default
                is the local time. For a list of texts, it may be a list.
            locale: The language and the region in which values are read, such as `"en-GB"`, or a list of them. The
                default is the schema's.

        Returns:
            A `Parse`, or a list of them in the order of the texts.

        Raises:
            DataError: A turn is not a string or has over 20,000 characters, `now` or `locale` is malformed, or two
                lists differ in length.

        Example:
            >>> parse = armilu.load().parse("Italian, please.", ["I need a restaurant.", "What kind of food?"])
            >>> parse.acts[0][:3]
            ('Restaurant-Inform', 'Food', 'Italian')
        """
        if not is_batch(text):
            return self._parse([(*check_turn(text, context), check_now(now), check_locale(locale))], current_time())[0]
        turns, clock = _checked_turns(list(text), context, now, locale), current_time()
        return [parse for chunk in batched(turns, CHUNK_SIZE, strict=False) for parse in self._parse(chunk, clock)]

    def parse_audio(self, audio: Any, context: Any = None, *, now: Any = None, locale: Any = None) -> Any:
        """Parse a recording of one turn, or a list of recordings. It needs the `speech` extra.

        Args:
            audio: A path, the bytes of a file, `(samples, rate)`, `{"array": samples, "sampling_rate": rate}` or a
                cell of a `datasets` Audio column, or a list of them.
            context: The earlier turns as text, as for `parse`.
            now: The time from which values are resolved, as for `parse`.
            locale: The language that is spoken, and in which values are read, as for `parse`.

        Returns:
            A `Parse` whose `text` is the transcript, and whose confidences cover recognition too. If nobody speaks, its
            text and its graph are empty. A list gives a list. There, a bad recording gets None, and a line on
            standard error.

        Raises:
            DataError: A single recording is unreadable, empty, or longer than 180 seconds.
            HubError: The recogniser has to be downloaded, and cannot be.
        """
        if (recordings := as_recordings(audio)) is None:
            return self._hear(audio, (*check_turn("", context), check_now(now), check_locale(locale)), "the recording")
        turns = _checked_turns([""] * len(recordings), context, now, locale)
        return [self._hear_or_report(recordings[n], turn, n) for n, turn in enumerate(turns)]

    def _hear_or_report(self, recording: Any, turn: _CheckedTurn, index: int) -> Parse | None:
        try:
            return self._hear(recording, turn, f"recording {index + 1}")
        except DataError as error:
            print(f"armilu: {error}", file=sys.stderr)
            return None

    def _hear(self, recording: Any, turn: _CheckedTurn, name: str) -> Parse:
        from armilu.models.listening import Listener, read_audio

        samples, (_, context, now, locale) = read_audio(recording, name), turn
        with _LOADING:
            if not self._listener or self._listener.name != self.recogniser:
                self._listener = Listener(self.recogniser, self.config)
            listener = self._listener

        def parse_texts(texts: list[str]) -> list[Parse]:
            return self._parse([(text, context, now, locale) for text in texts], current_time())

        return listener.parse(samples, locale or self.locale, parse_texts)

    def parse_dialogue(
        self,
        turns: Sequence[str],
        first: Literal["user", "system"] = "user",
        *,
        now: Now = None,
        locale: str | None = None,
    ) -> DialogueParse:
        """Parse each user turn of a dialogue, and link their meanings into one graph.

        Args:
            turns: All the turns, oldest first. The user and the system alternate.
            first: Who speaks first, `"user"` or `"system"`.
            now: The time from which values are resolved, as for `parse`.
            locale: The language and the region in which values are read, as for `parse`.

        Raises:
            DataError: `turns` is not a list of strings, or `first` is neither speaker.

        Example:
            >>> dialogue = armilu.load().parse_dialogue(["I need a cheap hotel.", "In which area?", "In the north."])
            >>> [parse.acts[0].value for parse in dialogue.turns]
            ['cheap', 'north']
        """
        if isinstance(turns, str) or first not in ("user", "system"):
            raise DataError("a dialogue is a list of turns, and its first speaker is user or system")
        numbers = range(first == "system", len(turns), 2)
        parses = self.parse([turns[n] for n in numbers], [turns[:n] for n in numbers], now=now, locale=locale)
        dialogue = Dialogue.linked(parse.meaning for parse in parses)
        return DialogueParse(parses, dumps(dialogue), dialogue)

    def oracle(self, turn: Turn) -> Meaning:
        """Return the closest that this model could get to a labelled turn's meaning if it made no mistake."""
        parts = self.encoder.encode(turn.text, turn.context)
        return merge_parts([Prediction(self.model.oracle(part, turn.meaning), 1.0) for part in parts]).meaning

    def _parse(self, turns: Sequence[_CheckedTurn], clock: datetime) -> list[Parse]:
        inputs: list[list[EncodedInput]] = [self.encoder.encode(text, context) for text, context, *_ in turns]
        predictions = iter(self.model.predict(list(chain.from_iterable(inputs))))
        merged = [merge_parts(list(islice(predictions, len(parts)))) for parts in inputs]
        meanings = [with_canonical(found.meaning, self.config.canonical, self.config.schema) for found in merged]
        acts = [meaning.acts(text) for meaning, (text, *_) in zip(meanings, turns, strict=True)]
        raw = [
            p
            for found, its in zip(merged, acts, strict=True)
            for p in (found.confidence, *map(found.act_confidence, its))
        ]
        confidences = (round(confidence, 6) for confidence in calibrate(raw, self.config.calibration))
        parses = []
        for (text, context, now, locale), meaning, its, found in zip(turns, meanings, acts, merged, strict=True):
            confidence, resolved = next(confidences), self._resolved(text, its, now or self.now or clock, locale)
            parsed = [ParsedAct(*act, next(confidences), value) for act, value in zip(its, resolved, strict=True)]
            intents = dict(zip(self.config.ontology.slots, found.intent_probabilities, strict=False))
            parses.append(Parse(text, context, dumps(meaning), confidence, parsed, meaning, intents))
        return parses

    def _resolved(self, text: str, acts: list[Act], now: datetime, locale: str) -> Sequence[dict[str, Any] | None]:
        types, schema = self.config.types, self.config.schema
        if not any(act.slot in types for act in acts):
            return [None] * len(acts)
        from armilu.values.resolution.acts import resolve_acts  # The grammars load only when a turn needs them.

        return resolve_acts(text, acts, types, schema, now, locale or self.locale or schema.locale)


def _checked_turns(texts: list[Any], context: Any, now: Any, locale: Any) -> list[_CheckedTurn]:
    """Check the arguments for a list of turns, and return each turn's own."""
    contexts = [None] * len(texts) if context is None else list(context) if isinstance(context, Iterable) else []
    if len(contexts) != len(texts) or any(isinstance(earlier, str) for earlier in contexts):
        raise DataError(f"{len(texts)} texts need {len(texts)} contexts, each a list of earlier turns")
    checked = [check_turn(*turn, f"turn {n}: ") for n, turn in enumerate(zip(texts, contexts, strict=True), 1)]
    nows, locales = _for_each(now, check_now, len(texts), "now"), _for_each(locale, check_locale, len(texts), "locale")
    return [(*turn, at, its) for turn, at, its in zip(checked, nows, locales, strict=True)]


def _for_each[T](given: Any, check: Callable[[Any, str], T], count: int, name: str) -> list[T]:
    """Check an argument that is either one value for all the turns of a batch, or a value for each."""
    if not is_batch(given):
        return [check(given, "")] * count
    if len(values := [check(value, f"turn {n}: ") for n, value in enumerate(given, 1)]) != count:
        raise DataError(f"{count} texts need one {name}, or a list of {count}")
    return values
