"""The meaning of a turn, and its two written forms: Penman graphs and multi-label BIO."""

from armilu.notation.bio import Bio, from_bio, to_bio
from armilu.notation.codec import dumps, loads, loads_dialogue
from armilu.notation.frame import Act, Frame, Slot, Words
from armilu.notation.locate import locate
from armilu.notation.meaning import Dialogue, Meaning
from armilu.notation.turn import Turn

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
