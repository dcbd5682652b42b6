"""ConvLab's BERTNLU network, run as its test script runs it: two fp32 passes, batches of 128, in file order.

The class is the `convlab` package's own. Its data loader needs Transformers 4, so the batches are made here. The heads
are untrained and nothing is decoded, so there is a speed but no accuracy. As a script it is the whole process:
`python -m benchmarks.peers.bertnlu turns.jsonl`.
"""

import contextlib
import importlib.metadata
import json
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from armilu import Meaning
from armilu.notation import Turn
from benchmarks.peers import System

BASE, CONTEXT_TURNS = "google-bert/bert-base-uncased", 3

_BATCH, _LABELS = 128, 100
_CONFIG = {"dropout": 0.1, "context": True, "finetune": True, "context_grad": True, "hidden_units": 1536}


def convlab_module(name: str) -> dict[str, Any]:
    """The names in one of BERTNLU's files. Importing the package would import all of ConvLab, with its old pins."""
    return runpy.run_path(str(importlib.metadata.distribution("convlab").locate_file(f"convlab/nlu/jointBERT/{name}")))


def network(base: str, device: str, *heads: object) -> Any:
    """The network, with the numbers of its tags and labels, and perhaps the labels' weights."""
    with contextlib.redirect_stdout(sys.stderr):
        return convlab_module("jointBERT.py")["JointBERT"](_CONFIG | {"pretrained_weights": base}, device, *heads).to(
            device
        )


def bertnlu(device: str) -> System:
    """Load the network."""
    model, tokenizer = network(BASE, device, _LABELS, _LABELS).eval(), transformers.AutoTokenizer.from_pretrained(BASE)

    def encode(texts: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
        batch = tokenizer(texts, padding=True, truncation=True, return_tensors="pt").to(device)
        return batch["input_ids"], batch["attention_mask"]

    @torch.no_grad()
    def parse(turns: Sequence[Turn]) -> list[str | None]:
        for batch in (turns[n : n + _BATCH] for n in range(0, len(turns), _BATCH)):
            context, mask = encode([" [SEP] ".join(turn.context[-CONTEXT_TURNS:]) for turn in batch])
            tags, _ = model(*encode([t.text for t in batch]), context_seq_tensor=context, context_mask_tensor=mask)
            tags.argmax(-1).tolist()
        return [None] * len(turns)

    return parse


if __name__ == "__main__":
    rows = map(json.loads, Path(sys.argv[1]).read_text().splitlines())
    bertnlu("cpu")([Turn(row["text"], Meaning(), tuple(row["context"])) for row in rows])
