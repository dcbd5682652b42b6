"""The training loop, which is the same for every kind of model and any number of processes."""

import math
import random
import sys
from bisect import bisect_right
from collections import UserList
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from accelerate import Accelerator
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from armilu.errors import ModelError
from armilu.models.config import ModelConfig
from armilu.models.hardware import fast_dropout
from armilu.models.learner import Example, Learner
from armilu.notation import Turn
from armilu.scoring import Scores
from armilu.training.batches import TrainingSet, epoch_batches, steps_per_epoch
from armilu.training.recipe import Recipe, TrainingOptions
from armilu.training.validation import ValidationSet, validate

_LOG_EVERY = 10


class EpochResult(NamedTuple):
    """The result of an epoch: its mean loss, and the config that did best on validation, with its scores."""

    number: int
    loss: float
    config: ModelConfig
    scores: Scores


class TrainingLoop:
    """The optimisation steps of a run.

    Every random draw is seeded by the epoch or the step, so a run that is resumed at any step ends with the same
    weights. The model is validated after every epoch or, without `every_epoch`, after the last. With no `validation`
    set, it never is. A tracker's steps go on from `earlier_steps`, those of an earlier loop of the same run.

    With `pseudo_labelled` turns, the recipe's epochs come after some more, which have those turns as well.
    """

    def __init__(
        self,
        learner: Learner[Any],
        recipe: Recipe,
        validation: ValidationSet | None,
        accelerator: Accelerator,
        every_epoch: bool = True,
        earlier_steps: int = 0,
        pseudo_labelled: Sequence[Turn] = (),
    ) -> None:
        self.every_epoch, self.earlier_steps, self.pseudo_labelled = every_epoch, earlier_steps, pseudo_labelled
        self.learner, self.validation, self.accelerator = learner, validation, accelerator
        self.options, self.training_set = recipe.training, TrainingSet(learner, recipe)
        options, size, processes = self.options, self.training_set.augmenter.size, accelerator.num_processes
        # A small corpus needs several passes in an epoch to get enough steps.
        passes = max(1, math.ceil(options.min_steps * options.batch_size * processes / (options.epochs * size)))
        budget = options.steps_per_label * learner.config.ontology.label_count * options.batch_size * processes
        #: For each epoch, its turns and the number of passes over them.
        self.epochs = [(self.training_set, max(passes, budget // (options.epochs * size)))] * options.epochs
        if pseudo_labelled:
            self.epochs[:0] = [(TrainingSet(learner, recipe, pseudo_labelled), 1)] * options.unlabelled_epochs
        steps = (steps_per_epoch(n * turns.augmenter.size, options.batch_size, processes) for turns, n in self.epochs)
        #: The number of steps before each epoch, followed by the number in all of them.
        self.edges = list(accumulate(steps, initial=0))
        self.total = min(self.edges[-1], options.max_steps or sys.maxsize)
        self.model = accelerator.prepare(learner.train())
        optimizer = _optimizer(learner, options)
        self.schedule = get_linear_schedule_with_warmup(optimizer, round(options.warmup * self.total), self.total)
        self.optimizer = accelerator.prepare(optimizer)
        self.dtype = torch.bfloat16 if accelerator.mixed_precision == "bf16" else torch.float32
        #: The number of steps taken, and the sum of the losses in the current epoch.
        self.step, self.losses = 0, 0.0
        #: Whether the last step ended an epoch that has not been validated yet.
        self.validation_due = False

    @property
    def finished(self) -> bool:
        """Whether every step has been taken, and the last epoch has been validated."""
        return self.step == self.total and not self.validation_due

    def steps(self, should_stop: Callable[[], bool] = lambda: False) -> Iterator[EpochResult | None]:
        """Take the remaining steps. After each, yield the epoch's result if the step ended one, and else None.

        Validation can take minutes, so it is put off as soon as `should_stop` is true. The caller must then stop.
        """
        accelerator = self.accelerator
        if self.validation_due:
            yield self._validate(should_stop)
        hidden = None if accelerator.is_main_process else True
        with tqdm(total=self.total, initial=self.step, unit="step", file=sys.stderr, disable=hidden) as bar:
            while self.step < self.total:
                epoch = bisect_right(self.edges, self.step)
                first, last = self.edges[epoch - 1], min(self.edges[epoch], self.total)
                self.losses *= self.step > first
                for batch in self._batches(epoch)[self.step - first : last - first]:
                    bar.set_postfix(epoch=epoch, loss=f"{self._train_step(batch):.3f}", refresh=False)
                    bar.update()
                    self.validation_due = bool(self.validation) and self.step == (
                        last if self.every_epoch else self.total
                    )
                    yield self._validate(should_stop) if self.validation_due else None

    def _batches(self, epoch: int) -> list[list[Example]]:
        options, accelerator = self.options, self.accelerator
        seed, (turns, passes) = f"{options.seed}-{epoch}", self.epochs[epoch - 1]
        examples = [found for n in range(passes) for found in turns.one_pass(f"{seed}-{n}")]
        lengths = [len(example.source.ids) for example in examples]
        batches = epoch_batches(lengths, options.batch_size, accelerator.num_processes, seed)
        return [[examples[n] for n in batch] for batch in batches[accelerator.process_index]]

    def _train_step(self, batch: list[Example]) -> float:
        accelerator = self.accelerator
        self.step += 1
        seed = f"{self.options.seed}-{self.step}-{accelerator.process_index}"
        torch.manual_seed(random.Random(seed).getrandbits(63))
        with fast_dropout(accelerator.device):
            # Distributed training walks through a real list, down to every token, in search of tensors to move.
            loss = self.model(UserList(batch))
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
            accelerator.log(
                {"loss": value, "learning_rate": self.schedule.get_last_lr()[0]}, self.earlier_steps + self.step
            )
        self.schedule.step()
        return value

    def _validate(self, should_stop: Callable[[], bool]) -> EpochResult | None:
        assert self.validation
        if not (result := validate(self.learner, self.validation, self.accelerator, self.dtype, should_stop)):
            return None
        (config, scores), epoch = result, bisect_right(self.edges, self.step - 1)
        self.accelerator.log({f"validation/{key}": v for key, v in scores.items() if isinstance(v, float)}, self.step)
        loss, self.losses, self.validation_due = self.losses / (self.step - self.edges[epoch - 1]), 0.0, False
        return EpochResult(epoch, loss, config, scores)


def _optimizer(learner: Learner[Any], options: TrainingOptions) -> torch.optim.Optimizer:
    """Create AdamW with three groups: pretrained matrices, pretrained vectors without decay, and new parameters."""
    new = learner.new_parameters()
    old = [p for p in learner.parameters() if p.requires_grad and not any(p is other for other in new)]
    groups: list[dict[str, Any]] = [
        {"params": [p for p in old if p.ndim > 1], "weight_decay": options.weight_decay},
        {"params": [p for p in old if p.ndim == 1]},
        {"params": new, "lr": options.new_learning_rate},
    ]
    return torch.optim.AdamW(groups, lr=options.learning_rate, weight_decay=0.0, fused=True)
