"""The turns that the demo offers. A model holds none of its training turns, so they come from its schema and labels."""

from armilu.models.config import ModelConfig
from armilu.notation.text import name_as_words
from armilu.values.resolution.locales import is_english

#: How many examples are made for a model that declares none, and how many values each may have.
_MADE_EXAMPLES, _VALUES = 6, 2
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

    A made example is an intent's description or name, followed by values for its slots. Those with values come first.
    """
    if config.schema.examples:
        return config.schema.examples
    values = {intent: _values(config, intent) for intent in config.ontology.top}
    turns = (
        " ".join([config.schema.intents.get(intent) or name_as_words(intent) or intent, *values[intent]])
        for intent in sorted(values, key=lambda intent: not values[intent])
    )
    return list(dict.fromkeys(turns))[:_MADE_EXAMPLES]


def listed_values(config: ModelConfig, slot: str) -> list[str]:
    """Return the values that a model's schema lists for a slot."""
    return [value for declared in config.schema.declarations(slot) for value in declared.listed.values()]


def _values(config: ModelConfig, intent: str) -> list[str]:
    """Choose words for some of an intent's slots: a listed value, or else a value of the slot's type."""
    slots = [slot for slot, takes in config.ontology.slots[intent].items() if takes.words]
    values = [value for slot in slots for value in listed_values(config, slot)[:1]]
    if is_english(config.schema.locale):
        values += [_TYPED_VALUES[config.types[s]] for s in slots if s in config.types and not listed_values(config, s)]
    return list(dict.fromkeys(values))[:_VALUES]
