"""The turns that the demo offers. A model holds none of its training turns, so they come from its schema and labels."""

from armilu.models.config import ModelConfig
from armilu.notation.text import name_as_words
from armilu.values.resolution.locales import is_english

#: How many examples are made for a model that declares none.
_MADE_EXAMPLES = 6
#: English words for a value of each type.
_TYPED_VALUES = {
    "number": "for 2",
    "date": "tomorrow",
    "time": "at 6pm",
    "datetime": "tomorrow at 6pm",
    "duration": "for 2 hours",
    "money": "for $20",
    "interval": "from 2pm to 4pm",
}


def example_turns(config: ModelConfig) -> list[str]:
    """Return the examples that a model's schema declares or, if it has none, some that are made from its labels.

    A made example is an intent's description or name, followed by values for up to two of its slots. Intents with
    values come first, and come again with other values if there is room.
    """
    if config.schema.examples:
        return config.schema.examples
    values = {intent: _slot_values(config, intent) for intent in config.ontology.top}
    turns = (
        " ".join([config.schema.intents.get(intent) or name_as_words(intent) or intent, *_pick(values[intent], n)])
        for n in range(_MADE_EXAMPLES)
        for intent in sorted(values, key=lambda intent: not values[intent])
    )
    return list(dict.fromkeys(turns))[:_MADE_EXAMPLES]


def listed_values(config: ModelConfig, slot: str) -> list[str]:
    """Return the values that a model's schema lists for a slot."""
    return [value for declared in config.schema.declarations(slot) for value in declared.listed.values()]


def _slot_values(config: ModelConfig, intent: str) -> list[list[str]]:
    """Return values for each slot of an intent: those that are listed, in the schema's order, or one of its type."""
    order = {slot: n for n, slot in enumerate(config.schema.slots)}
    slots = [slot for slot, takes in config.ontology.slots[intent].items() if takes.words]
    listed = {slot: listed_values(config, slot) for slot in sorted(slots, key=lambda slot: order.get(slot, len(order)))}
    typed = [[_TYPED_VALUES[config.types[slot]]] for slot in slots if slot in config.types and not listed[slot]]
    return [*filter(None, listed.values()), *(typed if is_english(config.schema.locale) else [])]


def _pick(slot_values: list[list[str]], n: int) -> list[str]:
    """Choose the values of an intent's nth example: one for its first slot, and one for each other slot in turn."""
    first, others = slot_values[:1], slot_values[1:]
    chosen = [*first, others[n % len(others)]] if others else first
    return list(dict.fromkeys(values[n % len(values)] for values in chosen))
