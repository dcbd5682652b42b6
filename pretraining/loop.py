"""The steps of pretraining."""

import os
import pickle
from collections.abc import Iterator, Sequence

import torch
from torch.utils.data import DataLoader

from armilu.models.pretrained import whole_words
from pretraining.batches import Batches
from pretraining.model import BaseInTraining
from pretraining.task import Task

_WARMUP = 0.03


def pretrain(
    model: BaseInTraining, mixture: Sequence[tuple[Task, float]], steps: int, learning_rate: float, seed: int
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Train a model on one episode a step, and yield the two losses of each step."""
    torch.manual_seed(seed)
    batches = Batches(mixture, model.config, model.inputs, whole_words(model.tokenizer), seed)
    workers = min(int(os.environ.get("OMP_NUM_THREADS", os.process_cpu_count() or 1)), 8)
    loader = DataLoader(
        batches,
        None,
        sampler=range(steps),
        num_workers=workers,
        collate_fn=pickle.dumps,
        multiprocessing_context="fork",
    )
    fast = [model.embeddings.new.change, *(p for p in model.maker.parameters() if p.ndim < 2 or len(p) < 4)]
    slow = [p for p in model.parameters() if p.requires_grad and not any(p is other for other in fast)]
    groups = [{"params": slow, "lr": learning_rate}, {"params": fast, "lr": 10 * learning_rate}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / (_WARMUP * steps), 1 - n / steps))
    model.train()
    for batch in map(pickle.loads, loader):  # Many small tensors travel faster as one string than in shared memory.
        loss, drift = model(batch)
        (loss + drift).backward()
        torch.nn.utils.clip_grad_norm_([*slow, *fast], 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        yield loss.detach(), drift.detach()
