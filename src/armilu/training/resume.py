"""Save a training loop's state in one safetensors file, and resume from it as if the run had never stopped."""

import json
import zlib
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from armilu.errors import ModelError, reason
from armilu.files import staged
from armilu.scoring import Scores
from armilu.training.loop import TrainingLoop


def save_state(path: Path, loop: TrainingLoop, best: Scores | None, base: dict[str, str]) -> None:
    """Write the trained weights, the optimiser, the schedule, and the best validation scores so far.

    The frozen weights are not written. `base` has the checksums of the checkpoint that they come from, if any.
    """
    optimizer = loop.optimizer.state_dict()
    tensors = {f"{n}.{key}": value for n, moments in optimizer["state"].items() for key, value in moments.items()}
    tensors |= {f"{n}.weight": weight.detach() for n, weight in enumerate(_trained(loop))}
    tensors = {name: tensor.cpu() for name, tensor in tensors.items()}
    facts = json.dumps(
        {
            "step": loop.step,
            "losses": loop.losses,
            "validation_due": loop.validation_due,
            "best": best,
            "base": base,
            "final_fit": loop.validation is None,
            "groups": optimizer["param_groups"],
            "schedule": loop.schedule.state_dict(),
        }
    )
    with staged(path) as draft:
        save_file(tensors, draft, {"facts": facts, "checksum": _checksum(tensors, facts)})


def is_in_final_fit(path: Path) -> bool:
    """Tell whether a state was saved during a run's final fit. A damaged one is left for `load_state` to report."""
    with suppress(SafetensorError, OSError, KeyError, TypeError, ValueError), safe_open(path, "pt") as file:
        return json.loads(file.metadata()["facts"])["final_fit"]
    return False


@torch.no_grad()
def load_state(path: Path, loop: TrainingLoop, base: dict[str, str]) -> Scores | None:
    """Restore what `save_state` wrote into a loop, and return the best validation scores so far.

    Raises ModelError if the state is damaged, or was saved with other checksums for its `base`.
    """
    moments: dict[int, dict[str, torch.Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata()
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        facts = json.loads(metadata["facts"])
        # A file from release 0.1.0 has no checksum, and was never saved with a validation due.
        if metadata.get("checksum") not in (None, _checksum(tensors, metadata["facts"])):
            raise ValueError("its checksum is wrong")
        if facts.get("base", base) != base:
            cause = "the base's weights have changed since this run was stopped"
            raise ModelError(f"{path.parent}: {cause}, so it cannot be resumed; choose another --out")
        for name, tensor in tensors.items():
            number, _, key = name.partition(".")
            moments.setdefault(int(number), {})[key] = tensor
        for n, weight in enumerate(_trained(loop)):
            weight.copy_(moments[n].pop("weight"))
        loop.optimizer.load_state_dict({"state": moments, "param_groups": facts["groups"]})
        loop.schedule.load_state_dict(facts["schedule"])
        loop.step, loop.losses, loop.validation_due = facts["step"], facts["losses"], facts.get("validation_due", False)
        return facts["best"]
    except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = f"the run cannot be resumed from it, because it is damaged ({reason(error)})"
        raise ModelError(f"{path}: {cause}; remove it to start again") from None


def _trained(loop: TrainingLoop) -> list[torch.Tensor]:
    return [weight for group in loop.optimizer.param_groups for weight in group["params"]]


def _checksum(tensors: dict[str, torch.Tensor], facts: str) -> str:
    """Return a checksum of the whole state. The safetensors format notices only a file that is cut short."""
    total = zlib.crc32(facts.encode())
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].flatten().view(torch.uint8).numpy().data, total)
    return str(total)
