"""The one training loop, for every kind of model and any number of processes."""

import math
import random
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from accelerate import Accelerator
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from armilu.errors import ModelError
from armilu.models.settings import Settings
from armilu.scoring import Scores
from armilu.training.batches import epoch_batches, steps_per_epoch
from armilu.training.holdout import Validation
from armilu.training.kernels import quick_dropout
from armilu.training.learner import Example, Learner
from armilu.training.validation import validate

_LOG_EVERY = 10


class Epoch(NamedTuple):
    """Where training stands after an epoch, or after the last step."""

    number: int
    loss: float
    settings: Settings
    scores: Scores


class Loop:
    """A run's steps. All chance is seeded by the epoch or the step, so a run can go on from any step."""

    def __init__(self, learner: Learner, validation: Validation, accelerator: Accelerator) -> None:
        self.learner, self.validation, self.accelerator = learner, validation, accelerator
        recipe, processes = learner.recipe, accelerator.num_processes
        size = learner.variation.size
        self.passes = max(1, math.ceil(recipe.min_steps * recipe.batch_size * processes / (recipe.epochs * size)))
        self.epoch_steps = steps_per_epoch(self.passes * size, recipe.batch_size, processes)
        self.total = min(recipe.epochs * self.epoch_steps, recipe.max_steps or sys.maxsize)
        self.model = accelerator.prepare(learner.train())
        optimizer = _optimizer(learner)
        self.schedule = get_linear_schedule_with_warmup(optimizer, round(recipe.warmup * self.total), self.total)
        self.optimizer = accelerator.prepare(optimizer)
        self.dtype = torch.bfloat16 if accelerator.mixed_precision == "bf16" else torch.float32
        #: The steps taken, and the sum of the losses of those in the present epoch.
        self.step, self.losses = 0, 0.0

    def __iter__(self) -> Iterator[Epoch | None]:
        """Take the steps that are left, pausing after each. One that ends an epoch gives the validation's result."""
        accelerator = self.accelerator
        hidden = None if accelerator.is_main_process else True
        with tqdm(total=self.total, initial=self.step, unit="step", file=sys.stderr, disable=hidden) as bar:
            while self.step < self.total:
                epoch = self.step // self.epoch_steps + 1
                first = (epoch - 1) * self.epoch_steps
                last = min(first + self.epoch_steps, self.total)
                for batch in self._batches(epoch)[self.step - first : last - first]:
                    bar.set_postfix(epoch=epoch, loss=f"{self._take(batch):.3f}", refresh=False)
                    bar.update()
                    yield self._validated(epoch, last - first) if self.step == last else None

    def _batches(self, epoch: int) -> list[list[Example]]:
        recipe, accelerator = self.learner.recipe, self.accelerator
        seed = f"{recipe.seed}-{epoch}"
        examples = [found for n in range(self.passes) for found in self.learner.varied_examples(f"{seed}-{n}")]
        lengths = [len(example.source.ids) for example in examples]
        batches = epoch_batches(lengths, recipe.batch_size, accelerator.num_processes, seed)
        return [[examples[n] for n in batch] for batch in batches[accelerator.process_index]]

    def _take(self, batch: list[Example]) -> float:
        accelerator = self.accelerator
        self.step += 1
        seed = f"{self.learner.recipe.seed}-{self.step}-{accelerator.process_index}"
        torch.manual_seed(random.Random(seed).getrandbits(63))
        with quick_dropout(accelerator.device):
            loss = self.model(batch)
        accelerator.backward(loss)
        # The gradient is the same in every process, so all of them stop here or none does.
        if not accelerator.clip_grad_norm_(self.model.parameters(), 1.0).isfinite():
            raise ModelError(
                f"the loss or its gradient is not finite at step {self.step}; lower --learning-rate, with a new --out"
            )
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.losses += (value := loss.item())
        if self.step % _LOG_EVERY == 0:
            accelerator.log({"loss": value, "learning_rate": self.schedule.get_last_lr()[0]}, self.step)
        self.schedule.step()
        return value

    def _validated(self, epoch: int, steps: int) -> Epoch:
        settings, scores = validate(self.learner, self.validation, self.accelerator, self.dtype)
        self.accelerator.log({f"validation/{key}": v for key, v in scores.items() if isinstance(v, float)}, self.step)
        loss, self.losses = self.losses / steps, 0.0
        return Epoch(epoch, loss, settings, scores)


def _optimizer(learner: Learner) -> torch.optim.Optimizer:
    recipe, new = learner.recipe, learner.new_parameters()
    old = [p for p in learner.parameters() if p.requires_grad and not any(p is other for other in new)]
    groups: list[dict[str, Any]] = [
        {"params": [p for p in old if p.ndim > 1], "weight_decay": recipe.weight_decay},
        {"params": [p for p in old if p.ndim == 1]},
        {"params": new, "lr": recipe.new_learning_rate},
    ]
    return torch.optim.AdamW(groups, lr=recipe.learning_rate, weight_decay=0.0, fused=True)
