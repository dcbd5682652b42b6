"""The one training loop, for every kind of model and any number of processes."""

import math
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from accelerate import Accelerator
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from armilu.errors import ModelError
from armilu.models.settings import Settings
from armilu.notation import Turn
from armilu.scoring import Scores
from armilu.training.batches import epoch_batches, steps_per_epoch
from armilu.training.learner import Learner
from armilu.training.validation import validate

_LOG_EVERY = 10


class Epoch(NamedTuple):
    """Where training stands after an epoch, or after the last step."""

    number: int
    step: int
    loss: float
    settings: Settings
    scores: Scores


def fit(learner: Learner, validation: Sequence[Turn], accelerator: Accelerator) -> Iterator[Epoch]:
    """Train, pausing after each validation so that the caller can save the weights."""
    recipe, processes = learner.recipe, accelerator.num_processes
    size = len(learner.examples) + learner.variation.joined_count
    passes = max(1, math.ceil(recipe.min_steps * recipe.batch_size * processes / (recipe.epochs * size)))
    total = recipe.epochs * steps_per_epoch(passes * size, recipe.batch_size, processes)
    total = min(total, recipe.max_steps or total)
    model = accelerator.prepare(learner.train())
    optimizer = _optimizer(learner)
    schedule = get_linear_schedule_with_warmup(optimizer, round(recipe.warmup * total), total)
    optimizer = accelerator.prepare(optimizer)
    dtype = torch.bfloat16 if accelerator.mixed_precision == "bf16" else torch.float32
    if (accelerator.device.type, processes, dtype) == ("cuda", 1, torch.bfloat16):
        learner.record()
    step = 0
    with tqdm(total=total, unit="step", file=sys.stderr, disable=None if accelerator.is_main_process else True) as bar:
        for epoch in range(1, recipe.epochs + 1):
            examples = [found for n in range(passes) for found in learner.varied_examples(f"{recipe.seed}-{epoch}-{n}")]
            lengths = [len(example.source.ids) for example in examples]
            batches = epoch_batches(lengths, recipe.batch_size, processes, f"{recipe.seed}-{epoch}")
            losses = []
            for batch in batches[accelerator.process_index][: total - step]:
                step += 1
                accelerator.backward(loss := model([examples[n] for n in batch]))
                if not accelerator.clip_grad_norm_(model.parameters(), 1.0).isfinite():
                    raise ModelError(f"the loss or its gradient is not finite at step {step}; lower --learning-rate")
                optimizer.step()
                optimizer.zero_grad()
                losses.append(loss.item())
                if step % _LOG_EVERY == 0:
                    accelerator.log({"loss": losses[-1], "learning_rate": schedule.get_last_lr()[0]}, step)
                schedule.step()
                bar.set_postfix(epoch=epoch, loss=f"{losses[-1]:.3f}", refresh=False)
                bar.update()
            settings, scores = validate(learner, validation, accelerator, dtype)
            accelerator.log({f"validation/{key}": v for key, v in scores.items() if isinstance(v, float)}, step)
            yield Epoch(epoch, step, sum(losses) / len(losses), settings, scores)
            if step == total:
                return


def _optimizer(learner: Learner) -> torch.optim.Optimizer:
    recipe, new = learner.recipe, learner.new_parameters()
    old = [p for p in learner.parameters() if p.requires_grad and not any(p is other for other in new)]
    groups: list[dict[str, Any]] = [
        {"params": [p for p in old if p.ndim > 1], "weight_decay": recipe.weight_decay},
        {"params": [p for p in old if p.ndim == 1]},
        {"params": new, "lr": recipe.new_learning_rate},
    ]
    return torch.optim.AdamW(groups, lr=recipe.learning_rate, weight_decay=0.0, fused=True)
