"""Runs train.py, and writes down what this process saw into the folder named by the first argument."""

import hashlib
import json
import os
import runpy
import sys
from pathlib import Path

from armilu.models.parser import Parser
from armilu.training.run import Run

seen = {}
train, parse = Run.train, Parser.parse


def digest(learner):
    return hashlib.sha256(b"".join(p.detach().numpy().tobytes() for p in learner.parameters())).hexdigest()


def note_batch(_, arguments):
    seen.setdefault("first_batch", [example.source.ids for example in arguments[0]])


def watched_train(self, *arguments):
    learner = self.loop.learner
    seen.update(world_size=self.accelerator.num_processes, initial_weights=digest(learner))
    learner.register_forward_pre_hook(note_batch)
    train(self, *arguments)
    (notes / f"rank-{os.environ['RANK']}.json").write_text(json.dumps(seen | {"weights": digest(learner)}))


def watched_parse(self, texts, contexts):
    seen["validated"] = texts
    return parse(self, texts, contexts)


if __name__ == "__main__":
    notes = Path(sys.argv.pop(1))
    Run.train, Parser.parse = watched_train, watched_parse
    runpy.run_path(str(Path(__file__).parents[1] / "train.py"), run_name="__main__")
