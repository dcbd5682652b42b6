"""Read the model-written travel turns, and make more of their kind from them."""

import random
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from armilu.data.text_files import at_place
from armilu.models.ontology import Ontology
from armilu.notation import Turn
from armilu.training.augment.edits import surround, without_final_punctuation
from armilu.training.augment.everyday import EverydayTurns
from armilu.training.augment.swapping import ValueSwapper, swappable_values
from armilu.training.recipe import AugmentationOptions
from armilu.values.schema import Schema, SlotSchema
from pretraining.assistants import marked_turn

_FOLDER = Path(__file__).parent / "travel"
_WORDING = tomllib.loads((_FOLDER / "wording.toml").read_text(encoding="utf-8"))
#: How many turns of each kind are made.
_JOINED, _CORRECTED, _REFUSALS, _ANSWERS, _AFTER_PROMPTS = 900, 350, 120, 300, 200
#: The share of swapped turns that also get small talk, which is no act beside a request.
_SMALL_TALK_SHARE = 0.25


def written_turns(ontology: Ontology) -> list[Turn]:
    """Read the files of turns. Raises DataError, with the line, for a malformed mark or a name that is unknown."""
    slots = {name: SlotSchema() for found in ontology.slots.values() for name in found}
    schema, turns = Schema("en", dict.fromkeys(ontology.slots, ""), slots), []
    for path in sorted(_FOLDER.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            with at_place(f"{path}, line {number}"):
                turns += [marked_turn(line, schema)] if line else []
    return turns


def made_turns(turns: Sequence[Turn], schema: Schema, rng: random.Random) -> Iterator[Turn]:
    """Yield some turns with other values, and then joined, corrected, refused and answered ones."""
    requests = [turn for turn in turns if turn.meaning.frames and not _is_small_talk(turn)]
    types = {name: slot.type for name, slot in schema.slots.items()}
    swapper = ValueSwapper(requests, schema, AugmentationOptions(swap=1.0, typed=0.3), (), types)
    for kind in _WORDING["values"]:
        for intent, slot in map(str.split, kind["slots"]):
            swapper.values[intent, slot] += kind["values"]
    for turn in filter(swappable_values, requests):
        yield _with_small_talk(swapper.swapped(turn, rng), rng)
    everyday = EverydayTurns(requests, swapper, schema.locale, questions=_WORDING["questions"])
    counts = {
        everyday.joined: _JOINED,
        everyday.corrected: _CORRECTED,
        everyday.refusal: _REFUSALS,
        everyday.answer: _ANSWERS,
        everyday.after_prompt: _AFTER_PROMPTS,
    }
    for make, count in counts.items():
        yield from filter(None, (make(rng) for _ in range(count)))


def _is_small_talk(turn: Turn) -> bool:
    return turn.meaning.frames[0].intent.startswith("general")


def _with_small_talk(turn: Turn, rng: random.Random) -> Turn:
    if rng.random() >= _SMALL_TALK_SHARE:
        return turn
    before, after = rng.choice(_WORDING["small_talk"]).split("{}")
    return surround(without_final_punctuation(turn) if after else turn, before, after)
