"""Training turns a second at full size, in bf16 under `accelerate launch`, beside Seq2SeqTrainer.

As a script, this is what the launcher starts. Both systems make one pass over the same sample of turns. The first
step is not timed.
"""

import json
import os
import random
import sys
import time
from pathlib import Path

from armilu.training.recipe import load_recipe
from benchmarks import full_size
from benchmarks.bench import Bench, short_generator
from benchmarks.measure import run, table

_CONFIG = Path(__file__).parents[1] / "accelerate_config.yaml"


def throughput(bench: Bench) -> None:
    """Training turns a second at mT5-base's and mBERT's size, beside Seq2SeqTrainer."""
    steps, base = bench.scaled(8 if bench.device == "cpu" else 100), full_size.base(bench)
    launch = (sys.executable, "-m", "accelerate.commands.launch", "--config_file", _CONFIG, "--module", __name__)

    def rate(system: str, recipe: str, start: object) -> float:
        run(*launch, system, recipe, start, bench.data, steps, bench.device, result := bench.work / "throughput.json")
        return json.loads(result.read_text())

    ours, theirs = rate("ours", "generator", base), rate("theirs", "generator", base)
    rows = [
        ("ARMILU `generator`, mT5-base's size", ours, None),
        ("`Seq2SeqTrainer`, Penman, mT5-base's size", theirs, ours / theirs),
        ("ARMILU `tagger`, mBERT", rate("ours", "tagger", load_recipe("tagger").model.base), None),
    ]
    table("Training at full size", ["System", "Turns/s", "Lead"], rows)


def _launched(system: str, name: str, base: str, data: str, steps: str, device: str, result: str) -> None:
    import torch
    from torch.optim.optimizer import register_optimizer_step_post_hook

    from armilu.data.dataset import open_dataset
    from armilu.training.loop import TrainingLoop
    from armilu.training.processes import start_accelerator
    from armilu.training.run import make_learner
    from armilu.training.validation import ValidationSet
    from benchmarks.peers.seq2seq_trainer import train

    recipe, times = short_generator(base) if name == "generator" else load_recipe(name, base=base), []
    turns = random.Random(0).sample(open_dataset(data).turns("train"), (int(steps) + 1) * recipe.training.batch_size)

    def after_step(*_: object) -> None:
        if device != "cpu":
            torch.cuda.synchronize()
        times.append(time.perf_counter())
        if len(times) > int(steps):
            Path(result).write_text(json.dumps(int(steps) * recipe.training.batch_size / (times[-1] - times[0])))
            os._exit(0)

    register_optimizer_step_post_hook(after_step)
    if system == "ours":
        list(
            TrainingLoop(
                make_learner(recipe, turns),
                recipe,
                ValidationSet(turns[:1], "one turn", held_out=False),
                start_accelerator(),
            ).steps()
        )
    else:
        train(recipe, turns, Path(result).with_name("unused"), device, lambda _: None)


if __name__ == "__main__":
    _launched(*sys.argv[1:])
