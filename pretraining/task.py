"""A task: one schema with its labelled turns. Pretraining draws each of its episodes from one task."""

from dataclasses import dataclass, field

from armilu.notation import Turn
from armilu.values.schema import Schema

#: The intent of a turn that only gives values. In a modular task, it also holds every slot.
INFORM = "inform"


@dataclass
class Task:
    """A schema, with plain `examples` that have one intent and no context, and with harder `turns`.

    A task with no examples is modular: its small intents combine, and have no clauses of their own.
    """

    name: str
    schema: Schema = field(default_factory=Schema)
    examples: list[Turn] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    #: The system's questions for each slot.
    questions: dict[str, list[str]] = field(default_factory=dict)
