"""Choose a tagger's config from its training turns: its pooling, its labels, and what it learns about values."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from armilu.models.ontology import Ontology, SlotValues, answering_intent
from armilu.models.tagger.clauses import MAX_ALIGNED
from armilu.models.tagger.config import TaggerConfig, TaggerOptions
from armilu.notation import Meaning, Turn
from armilu.notation.frame import NO_SLOT
from armilu.notation.text import split_words
from armilu.values.affixes import learn_affixes
from armilu.values.mentions import place_synonyms

#: `auto` pools over clauses only if at most this share of the turns have several intents,
_MAX_SEVERAL = 0.25
#: and at most this share cannot be cut into a clause for each intent.
_MAX_UNCUTTABLE = 0.002
#: Small data may have a larger share of those, up to a few turns, so that one odd example does not decide.
_ODD_SHARE, _ODD_TURNS = 0.03, 5


def design(config: TaggerConfig, options: TaggerOptions, turns: Sequence[Turn]) -> TaggerConfig:
    """Complete the config that every kind of model has with a tagger's own settings."""
    pooling = _suitable_pooling(options, turns) if options.pooling == "auto" else options.pooling
    return replace(
        config,
        ontology=_ontology(turns, pooling, options.joint_decoding),
        joint_decoding=options.joint_decoding,
        one_intent=options.one_intent,
        pooling=pooling,
        synonym_slots=place_synonyms(config.schema, turns),
        affixes=learn_affixes(turns) if pooling != "cls" else {},
    )


def _suitable_pooling(options: TaggerOptions, turns: Sequence[Turn]) -> str:
    several = sum(len(turn.meaning.frames) > 1 for turn in turns)
    uncuttable = sum(not _can_be_cut(turn) for turn in turns)
    allowed = max(_MAX_UNCUTTABLE * len(turns), min(_ODD_SHARE * len(turns), _ODD_TURNS))
    suits = several <= _MAX_SEVERAL * len(turns) and uncuttable <= allowed
    return "clauses" if suits and options.joint_decoding else "tokens"


def _can_be_cut(turn: Turn) -> bool:
    """Tell whether each intent of a turn can have a clause of its own: no values overlap, and no intents interleave."""
    frames = turn.meaning.frames
    values = sorted(
        (act.start, act.end, n)
        for n, frame in enumerate(frames)
        for act in Meaning((frame,)).acts()
        if act.start is not None and act.end
    )
    changes = sum(left[2] != right[2] for left, right in pairwise(values))
    apart = all(left[1] <= right[0] for left, right in pairwise(values))
    in_order = changes < max(1, len({n for *_, n in values}))
    return apart and in_order and len(frames) <= max(1, min(MAX_ALIGNED, len(split_words(turn.text))))


def _ontology(turns: Sequence[Turn], pooling: str, joint_decoding: bool) -> Ontology:
    """Collect the labels of some turns.

    Except with `cls`, an intent for bare answers gets every slot, since the system may ask for any. With joint
    decoding and no clauses, an intent that is seen both with and without slots gets a label for having none.
    """
    ontology = Ontology.from_meanings(Meaning.from_acts(turn.meaning.acts()) for turn in turns)
    if pooling != "clauses":
        for frame in (frame for turn in turns for frame in turn.meaning.frames):
            if joint_decoding and not frame.slots and ontology.slots[frame.intent]:
                ontology.slots[frame.intent].setdefault(NO_SLOT.name, SlotValues(constants=[str(NO_SLOT.value)]))
    if pooling != "cls" and (answering := answering_intent(turns)):
        for name in [name for slots in ontology.slots.values() for name, values in slots.items() if values.words]:
            ontology.slots[answering].setdefault(name, SlotValues()).words = True
    return ontology
