"""Turns as text-to-text pairs, with amrlib's own way of writing and reading Penman."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from amrlib.models.parse_xfm.penman_serializer import PenmanDeSerializer, PenmanSerializer
from tokenizers import Tokenizer

from armilu import dumps
from armilu.notation import Turn

MAX_INPUT, MAX_OUTPUT = 100, 256

logging.getLogger("amrlib").setLevel(logging.CRITICAL)
logging.getLogger("penman").setLevel(logging.CRITICAL)


def source_text(turn: Turn) -> str:
    """The turn after the two before it. Spaces before punctuation would cost T5 a token each, so they go."""
    said = zip(("user", "system", "user"), (turn.text, *turn.context[::-1]), strict=False)
    return re.sub(r" (?=[.,?!']|n't)", "", " ".join(f"{speaker}: {text}" for speaker, text in list(said)[::-1]))


def target_text(turn: Turn) -> str:
    """The graph without its variables."""
    return PenmanSerializer(dumps(turn.meaning)).get_graph_string()


def target_lengths(folder: Path, turns: Sequence[Turn]) -> dict[int, int]:
    """How many tokens each turn's right graph has, by the turn's `id()`."""
    tokenizer = load_tokenizer(folder)
    tokenizer.no_truncation()
    return {id(turn): len(tokenizer.encode(target_text(turn))) for turn in turns}


def graph_of(output: str) -> str | None:
    """The graph in a model's output, if amrlib can find one."""
    return PenmanDeSerializer(output).get_graph_string()


def load_tokenizer(folder: Path) -> Tokenizer:
    """A tokenizer that drops the oldest context to fit, as ours does."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_INPUT, direction="left")
    return tokenizer
