"""Rebuild the pretrained base that ships in the package: `python -m pretraining --data DIR`."""

import argparse
import sys
from itertools import batched
from pathlib import Path

import torch

from armilu.files import BASE, staged
from armilu.models.hardware import choose_device
from pretraining.loop import pretrain
from pretraining.mixture import read_mixture
from pretraining.model import BaseInTraining

_STEPS_BETWEEN_REPORTS = 200

parser = argparse.ArgumentParser(prog="python -m pretraining", description=__doc__)
parser.add_argument("--data", type=Path, required=True, help="the folder of corpora that pretraining/README.md lists")
parser.add_argument("--out", type=Path, default=BASE, help="the folder to write; default: the package's own")
parser.add_argument("--start", default="sentence-transformers/all-MiniLM-L6-v2", help="the encoder to start from")
parser.add_argument("--steps", type=int, default=4200, help="how many episodes to train on")
parser.add_argument("--learning-rate", type=float, default=2e-4, help="the encoder's peak learning rate")
parser.add_argument("--anchoring", type=float, default=10.0, help="the weight of the loss that keeps what it knew")
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

model = BaseInTraining(options.start, options.anchoring).to(choose_device())
steps = pretrain(model, read_mixture(options.data), options.steps, options.learning_rate, options.seed)
done = 0
for losses in batched(steps, _STEPS_BETWEEN_REPORTS, strict=False):
    done += len(losses)
    loss, drift = torch.stack(list(map(torch.stack, losses))).mean(0).tolist()
    print(f"step {done:,} of {options.steps:,}: loss {loss:.3f}, anchoring loss {drift:.3f}", file=sys.stderr)
with staged(options.out) as draft:
    model.save(draft)
print(options.out)
