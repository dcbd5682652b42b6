"""A loop's state as one safetensors file, from which it goes on as if it had never stopped."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from armilu.errors import ModelError, reason
from armilu.files import staged
from armilu.scoring import Scores
from armilu.training.loop import Loop


def save_state(path: Path, loop: Loop, best: Scores | None) -> None:
    """Write the trained weights, the optimiser, the schedule and the best validation scores so far."""
    optimizer = loop.optimizer.state_dict()
    tensors = {f"{n}.{key}": value for n, moments in optimizer["state"].items() for key, value in moments.items()}
    tensors |= {f"{n}.weight": weight.detach() for n, weight in enumerate(_trained(loop))}
    facts = {
        "step": loop.step,
        "losses": loop.losses,
        "best": best,
        "groups": optimizer["param_groups"],
        "schedule": loop.schedule.state_dict(),
    }
    with staged(path) as draft:
        save_file(tensors, draft, {"facts": json.dumps(facts)})


@torch.no_grad()
def load_state(path: Path, loop: Loop) -> Scores | None:
    """The inverse of `save_state`. Returns the best scores."""
    moments: dict[int, dict[str, torch.Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            facts = json.loads(file.metadata()["facts"])
            for number, _, key in (name.partition(".") for name in file.keys()):  # noqa: SIM118
                moments.setdefault(int(number), {})[key] = file.get_tensor(f"{number}.{key}").clone()
        for n, weight in enumerate(_trained(loop)):
            weight.copy_(moments[n].pop("weight"))
        loop.optimizer.load_state_dict({"state": moments, "param_groups": facts["groups"]})
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(f"{path}: the run cannot go on from it ({reason(error)}); remove it to start again") from None
    loop.schedule.load_state_dict(facts["schedule"])
    loop.step, loop.losses = facts["step"], facts["losses"]
    return facts["best"]


def _trained(loop: Loop) -> list[torch.Tensor]:
    return [weight for group in loop.optimizer.param_groups for weight in group["params"]]
