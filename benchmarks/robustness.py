"""Accuracy on text as people type and speak it, on values that training never saw, and the worth of `confidence`."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import armilu
from armilu.data.archives import folder_of
from armilu.data.source import find_source
from armilu.notation import Slot, Turn
from armilu.notation.frame import fold
from armilu.scoring.breakdown import reliability
from armilu.scoring.metric import exact_matches
from armilu.training.augment.edits import as_transcript, replace_span, value_spans
from benchmarks.bench import Bench
from benchmarks.measure import apart, table

_NAMES = (
    "Château Lumière, Blue Heron Inn, Casa Álvarez, Old Tannery, Zum Löwen, Marlowe Court, Saffron & Sage, "
    "Harbour Lights, Café Søndergaard, Thistle Rooms, Okonkwo Gallery, Pemberton Hall, La Piñata, Juniper, "
    "Wexcombe Arms, Kōyō Garden, Little Amalfi, Brasserie Noël, Foxglove Yard, Dvořák House"
)
_PLACES = (
    "Zürich, Aberystwyth, São Paulo, Inverness, Kraków, Milton Keynes, Besançon, Harrogate, Malmö, Newton Abbot, "
    "Córdoba, Truro, Düsseldorf, Leamington Spa, Reykjavík, Carlisle, Nîmes, Hebden Bridge, Tromsø, Swansea"
)
_FOODS = (
    "Peruvian, Ethiopian, Provençal, Nepalese, Québécois, Georgian, tapas, Sichuan, crêpe, Filipino, ramen, Cajun, "
    "Sri Lankan, Yucatán, Burmese, dim sum, Bavarian, smörgåsbord, Senegalese, vegan"
)
_NEW_VALUES = {"Name": _NAMES, "Dest": _PLACES, "Depart": _PLACES, "Food": _FOODS}
OFF_TOPIC = (
    "what is the capital of Peru?|Play some jazz.|How tall is Mount Everest?|Set an alarm for six.|Tell me a joke.|"
    "Who won the World Cup in 1998?|My printer will not connect.|Translate good morning into Polish.|asdf qwerty|"
    "What is seven times eight?|Will it rain tomorrow?|Turn off the kitchen lights.|How do I boil an egg?|"
    "I want to close my bank account.|Why is the sky blue?|Call my mother.|Write a poem about autumn.|"
    "Is a tomato a fruit?|Add milk to my shopping list.|The cat sat on the mat."
)


def typed(turns: Sequence[Turn], texts: dict[str, list[str]]) -> list[Turn]:
    """The turns as people typed them. Scores ignore white space, so the references stand, without their offsets."""
    said = (texts[turn.dialogue_id][: turn.number + 1] for turn in turns)
    bare = (armilu.loads(armilu.dumps(turn.meaning)) for turn in turns)
    return [Turn(own[-1], meaning, tuple(own[:-1])) for own, meaning in zip(said, bare, strict=True)]


def spoken(turn: Turn) -> Turn:
    """A typed turn in lower case and without punctuation, in its values too."""

    def plain(_: str, slot: Slot) -> Slot:
        return (
            slot if slot.value == "?" else Slot(slot.name, as_transcript(Turn(str(slot.value), armilu.Meaning())).text)
        )

    return replace(as_transcript(turn), meaning=turn.meaning.map_slots(plain))


def unseen(turns: Sequence[Turn], training: Sequence[Turn]) -> list[Turn]:
    """The turns with new names, places and foods, which are in no training turn."""
    known, rng = "|".join(fold(turn.text) for turn in training), random.Random(0)
    new = {slot: [v for v in values.split(", ") if fold(v) not in known] for slot, values in _NEW_VALUES.items()}

    def renamed(turn: Turn) -> Turn:
        places, acts = value_spans(turn), turn.meaning.acts()
        for start, end in reversed(places):
            act = next(act for act in acts if (act.start, act.end) == (start, end))
            alone = sum(first < end and start < stop for first, stop in places) == 1
            if alone and act.slot in new and act.canonical not in ("dontcare", "none"):
                turn = replace_span(turn, (start, end), rng.choice(new[act.slot]))
        return turn

    return list(map(renamed, turns))


def _measure(name: str, model: Path | None, bench: Bench) -> list[Any]:
    parser, turns = armilu.load(model), bench.turns("test")
    as_typed = typed(
        turns, json.loads((folder_of(find_source(bench.source).files[0]) / "typed_text.json").read_bytes())
    )
    sets = [turns, as_typed, list(map(spoken, as_typed)), unseen(turns, bench.turns("train"))]
    parses = [parser.parse([turn.text for turn in some], [turn.context for turn in some]) for some in sets]
    pairs = [([p.meaning for p in found], [t.meaning for t in some]) for found, some in zip(parses, sets, strict=True)]
    scores = [armilu.score(*pair) for pair in pairs]
    error = reliability([parse.confidence for parse in parses[0]], exact_matches(*pairs[0]))["error"]
    asides = parser.parse(OFF_TOPIC.split("|"))
    declined = sum(not parse.acts or parse.confidence < 0.5 for parse in asides)
    figures = [*(found["turn_accuracy"] for found in scores[:3]), scores[0]["slot_f1"], scores[3]["slot_f1"]]
    return [name, *(f"{100 * figure:.2f}" for figure in figures), f"{error:.3f}", f"{declined} of {len(asides)}"]


def robustness(bench: Bench) -> None:
    """Accuracy on typed text, transcripts and unseen values; calibration; off-topic turns."""
    models = {"Starter": None, "Generator, t5-small": bench.generator}
    rows: Iterator[list[Any]] = (apart(_measure, name, model, bench) for name, model in models.items())
    header = ["Turn accuracy", "Typed", "Transcript", "Slot F1", "Unseen values", "Calibration error", "Off topic"]
    table("The test split, changed", ["Model", *header], rows)
