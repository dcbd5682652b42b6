"""A whole training run: from a recipe and a built dataset to a checkpoint with its card."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from accelerate import Accelerator
from accelerate.utils import set_seed
from tqdm import tqdm

from armilu.files import staged
from armilu.models.settings import SETTINGS
from armilu.notation import Turn
from armilu.scoring import Scores
from armilu.training.card import Record, write_card
from armilu.training.folder import RunFolder, public_settings
from armilu.training.generator import CompactLearner, PenmanLearner
from armilu.training.holdout import training_and_validation
from armilu.training.learner import Learner
from armilu.training.loop import Epoch, Loop
from armilu.training.processes import deferred_stop, in_any, on_main
from armilu.training.recipe import Recipe
from armilu.training.state import load_state, save_state
from armilu.training.tagger import TaggerLearner
from armilu.training.validation import replaces

_SECONDS_BETWEEN_SAVES = 300


def make_learner(recipe: Recipe, turns: Sequence[Turn]) -> Learner:
    """The untrained model of a recipe."""
    set_seed(recipe.seed)
    if recipe.kind == "tagger":
        return TaggerLearner(recipe, turns)
    return CompactLearner(recipe, turns) if recipe.spelling == "compact" else PenmanLearner(recipe, turns)


class Run:
    """Trains a model. After each epoch, the folder holds the checkpoint that has done best on validation."""

    def __init__(self, folder: RunFolder, recipe_name: str, accelerator: Accelerator) -> None:
        self.folder, self.recipe_name, self.accelerator = folder, recipe_name, accelerator
        training, validation = training_and_validation(folder.dataset, folder.recipe)
        learner = make_learner(folder.recipe, training)
        sizes = len(learner.examples), len(validation.turns)
        self._say("Training on {:,} turns; validating on {:,}: {}.".format(*sizes, validation.name))
        if left_out := len(training) - len(learner.examples):
            self._say(f"Left out {left_out:,} turns: each {learner.unlearnable}.")
        if folder.recipe.compose and not learner.variation.joining.count:
            self._say("No turns can be joined: that takes turns without context, and with different intents.")
        self.loop = Loop(learner, validation, accelerator)
        self.best: Scores | None = None

    def train(self, save_every: int = 0) -> None:
        """Go on from the last save to the end. Saves come every `save_every` steps, or else every few minutes."""
        folder, accelerator = self.folder, self.accelerator
        with ExitStack() as stack:
            on_main(accelerator, lambda: stack.enter_context(folder.locked()))
            if on_main(accelerator, folder.finished):  # Another process may have been here while the model loaded.
                return
            on_main(accelerator, folder.begin)
            if folder.state.exists():
                self.best = load_state(folder.state, self.loop)
                self._say(f"Going on from step {self.loop.step:,} of {self.loop.total:,}.")
            accelerator.init_trackers("armilu", public_settings(folder.recipe))
            self._take_steps(save_every)
            on_main(accelerator, folder.finish)

    def _take_steps(self, save_every: int) -> None:
        loop, accelerator = self.loop, self.accelerator
        started = saved = time.monotonic()
        with deferred_stop() as asked:
            for epoch in loop:
                if epoch:
                    self._end_epoch(epoch, time.monotonic() - started)
                due = loop.step % save_every == 0 if save_every else time.monotonic() - saved > _SECONDS_BETWEEN_SAVES
                stop, due = in_any(accelerator, asked.is_set(), due)
                if (stop or due) and loop.step < loop.total:
                    on_main(accelerator, partial(save_state, self.folder.state, loop, self.best))
                    saved = time.monotonic()
                    if stop:
                        self._say(f"Saved at step {loop.step:,}. The same command goes on from there.")
                        raise KeyboardInterrupt

    def _end_epoch(self, epoch: Epoch, seconds: float) -> None:
        if improved := self.best is None or replaces(epoch.scores, self.best):
            self.best = epoch.scores
            on_main(self.accelerator, partial(self._save_model, epoch))
        self._say(
            f"epoch {epoch.number}, step {self.loop.step}, {seconds:.0f} s: loss {epoch.loss:.3f}, "
            f"turn accuracy {epoch.scores['turn_accuracy']:.1%}{', saved' if improved else ''}"
        )

    def _save_model(self, epoch: Epoch) -> None:
        folder, learner = self.folder, self.loop.learner
        record = Record(
            recipe_name=Path(self.recipe_name).stem,
            recipe=public_settings(folder.recipe),
            base_on_hub=not Path(folder.recipe.base).exists(),
            data=folder.dataset.name,
            credit=folder.dataset.credit,
            training_turns=len(learner.examples),
            steps=self.loop.step,
            processes=folder.processes,
            validated_on=self.loop.validation.name,
            scores=epoch.scores,
        )
        with staged(folder.path, last=SETTINGS) as draft:
            learner.save(draft, epoch.settings)
            write_card(draft, record, epoch.settings, folder.path.resolve().name)

    def _say(self, line: str) -> None:
        if self.accelerator.is_main_process:
            tqdm.write(line, file=sys.stderr)
