"""Save a training loop's state in one safetensors file, and resume from it as if the run had never stopped."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from armilu.errors import ModelError, reason
from armilu.files import staged
from armilu.scoring import Scores
from armilu.training.loop import TrainingLoop


def save_state(path: Path, loop: TrainingLoop, best: Scores | None) -> None:
    """Write the trained weights, the optimiser, the schedule, and the best validation scores so far."""
    optimizer = loop.optimizer.state_dict()
    tensors = {f"{n}.{key}": value for n, moments in optimizer["state"].items() for key, value in moments.items()}
    tensors |= {f"{n}.weight": weight.detach() for n, weight in enumerate(_trained(loop))}
    metadata = {
        "step": loop.step,
        "losses": loop.losses,
        "best": best,
        "groups": optimizer["param_groups"],
        "schedule": loop.schedule.state_dict(),
    }
    with staged(path) as draft:
        save_file(tensors, draft, {"facts": json.dumps(metadata)})


@torch.no_grad()
def load_state(path: Path, loop: TrainingLoop) -> Scores | None:
    """Restore what `save_state` wrote into a loop, and return the best validation scores so far."""
    moments: dict[int, dict[str, torch.Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            metadata = json.loads(file.metadata()["facts"])
            for number, _, key in (name.partition(".") for name in file.keys()):  # noqa: SIM118
                moments.setdefault(int(number), {})[key] = file.get_tensor(f"{number}.{key}").clone()
        for n, weight in enumerate(_trained(loop)):
            weight.copy_(moments[n].pop("weight"))
        loop.optimizer.load_state_dict({"state": moments, "param_groups": metadata["groups"]})
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"{path}: the run cannot be resumed from it ({reason(error)}); remove it to start again"
        ) from None
    loop.schedule.load_state_dict(metadata["schedule"])
    loop.step, loop.losses = metadata["step"], metadata["losses"]
    return metadata["best"]


def _trained(loop: TrainingLoop) -> list[torch.Tensor]:
    return [weight for group in loop.optimizer.param_groups for weight in group["params"]]
