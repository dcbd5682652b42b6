"""The meaning of a turn, and its two written forms: Penman graphs and multi-label BIO."""

from armilu.notation.bio import Bio, from_bio, to_bio
from armilu.notation.dialogue import Dialogue
from armilu.notation.locate import locate
from armilu.notation.meaning import Act, Frame, Meaning, Slot, Words
from armilu.notation.reader import loads, loads_dialogue
from armilu.notation.turn import Turn
from armilu.notation.writer import dumps

__all__ = [
    "Act",
    "Bio",
    "Dialogue",
    "Frame",
    "Meaning",
    "Slot",
    "Turn",
    "Words",
    "dumps",
    "from_bio",
    "loads",
    "loads_dialogue",
    "locate",
    "to_bio",
]
