"""A whole training run, from a recipe and a dataset to a checkpoint with its card."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from tqdm import tqdm

from armilu.errors import ArmiluError, ModelError
from armilu.files import locked, staged
from armilu.models.config import CONFIG_FILE, ModelConfig
from armilu.models.integrity import check_model
from armilu.models.kinds import model_kind, read_config
from armilu.models.learner import Learner
from armilu.models.trained_turns import EarlierPredictions, save_trained_turns
from armilu.notation import Turn
from armilu.scoring import Scores
from armilu.signals import deferred_stop
from armilu.training.card import TrainingRecord, write_card
from armilu.training.earlier_model import EarlierModel
from armilu.training.final_fit import predictions_before, turns_to_add
from armilu.training.loop import EpochResult, TrainingLoop
from armilu.training.privacy import without_quoted_constants
from armilu.training.processes import accelerator_session, in_any_process, on_main_process
from armilu.training.recipe import Recipe
from armilu.training.resume import is_in_final_fit, load_state, save_state
from armilu.training.run_folder import LOGS_FOLDER, RunFolder, is_main_process, public_settings
from armilu.training.teachers import learnt_by_teachers, pseudo_labelled, teacher_runs
from armilu.training.validation import should_replace, training_and_validation
from armilu.values.schema import Schema
from armilu.values.slot_types import describe_inferred

_SECONDS_BETWEEN_SAVES = 300


def train_model(folder: RunFolder, recipe_name: str, log_with: Sequence[str], save_every: int) -> TrainingRecord:
    """Train the run of a folder to its end, resuming it if it was stopped, and return its best checkpoint's record.

    Any teachers are trained first. The caller's random state is preserved.
    """
    teachers = teacher_runs(folder)
    for number, teacher in enumerate(teachers, 1):
        if not teacher.finished():
            if is_main_process():
                print(f"Teacher {number} of {len(teachers)}.", file=sys.stderr)
            train_model(teacher, recipe_name, (), save_every)
    with (
        accelerator_session(folder.precision_to_use(), log_with, folder.path / LOGS_FOLDER) as accelerator,
        torch.random.fork_rng(devices=[accelerator.device] if accelerator.device.type == "cuda" else []),
    ):
        try:
            Run(folder, recipe_name, accelerator).train(save_every)
        except torch.OutOfMemoryError:
            advice = "lower the batch size or take a smaller base, in a new --out"
            raise ModelError(f"the GPU ran out of memory; {advice}") from None
        return on_main_process(accelerator, partial(TrainingRecord.load, folder.path))


def make_learner(recipe: Recipe, turns: Sequence[Turn], schema: Schema | None = None) -> Learner[Any]:
    """Create the untrained model of a recipe, with its new weights drawn from the recipe's seed."""
    torch.manual_seed(recipe.training.seed)
    return model_kind(recipe.kind).learner(recipe.model, turns, schema or Schema())


class Run:
    """Runs the training loop in a folder, which always holds the checkpoint that has done best on validation so far.

    If the run has a final fit, a second loop follows. It trains a new model in the same way, on the held-out turns too.
    """

    def __init__(self, folder: RunFolder, recipe_name: str, accelerator: Accelerator) -> None:
        self.folder, self.recipe_name, self.accelerator = folder, recipe_name, accelerator
        self.base = EarlierModel.of(folder.recipe.model)
        if self.base.has_unknown_turns:
            self._log("The base has no record of some turns that it trained on, so scores may be too high.")
        self.training, validation = training_and_validation(
            folder.dataset, folder.held_out_dialogues, folder.recipe, self.base.learnt
        )
        self.held_out, learner = turns_to_add(folder), self._learner(self.training)
        sizes = len(learner.examples), len(validation.turns)
        self._log("Training on {:,} turns; validating on {:,}: {}.".format(*sizes, validation.name))
        if left_out := len(self.training) - len(learner.examples):
            self._log(f"Left out {left_out:,} turns: each {learner.skip_reason}.")
        self._log_types(learner, {})
        if learnt := learnt_by_teachers(folder, self.training, validation):
            self._log(f"The teachers learnt {learnt:,} held-out turns, so scores on them will be too high.")
        self.voted = pseudo_labelled(folder, validation, accelerator)
        more = self._learnable(learner)
        if folder.unlabelled:
            counts = len(more), len(folder.unlabelled.turns)
            self._log("Self-training on {:,} of {:,} unlabelled turns, on which the teachers agree.".format(*counts))
        # A final fit takes its last step's weights, so the scores that stand for it must be from a last step too.
        self.loop = TrainingLoop(
            learner, folder.recipe, validation, accelerator, not self.held_out, pseudo_labelled=more
        )
        if folder.recipe.augmentation.compose and not self.loop.training_set.augmenter.joiner.count:
            self._log("No turns can be joined, because compose needs turns that have no context and different intents.")
        self.best: Scores | None = None

    def train(self, save_every: int = 0) -> None:
        """Train from the last save to the end. The state is saved every `save_every` steps, or else every 5 minutes."""
        folder, accelerator = self.folder, self.accelerator
        precision = "bf16" if self.loop.dtype == torch.bfloat16 else "fp32"
        with ExitStack() as stack:
            on_main_process(accelerator, lambda: stack.enter_context(locked(folder.path, "training")))
            # Another process may have finished this run while the model was loading.
            if on_main_process(accelerator, folder.finished):
                return
            on_main_process(accelerator, partial(folder.begin, precision))
            if folder.state_file.exists():
                self._resume()
            accelerator.init_trackers("armilu", public_settings(folder.recipe))
            self._take_steps(save_every)
            if self.held_out and self.loop.validation:
                self._begin_final_fit()
                self._take_steps(save_every)
            if self.held_out:
                on_main_process(accelerator, self._save_final_fit)
            on_main_process(accelerator, partial(folder.finish, precision))

    def _learner(self, turns: list[Turn]) -> Learner[Any]:
        recipe, schema = self.folder.recipe, self.folder.dataset.schema
        if not self.folder.keeps_quoted_constants:
            copies = model_kind(recipe.kind).config_class.copies_words
            turns = without_quoted_constants(turns, recipe.model.context_turns * copies, schema)
        return make_learner(recipe, turns, schema)

    def _learnable(self, learner: Learner[Any]) -> list[Turn]:
        """Return the pseudo-labelled turns that a model can learn. Its labels come from the labelled turns alone."""
        return [turn for turn in self.voted if learner.config.ontology.covers(turn.meaning) and learner.can_learn(turn)]

    def _begin_final_fit(self) -> None:
        self._log(f"Final fit: training again, with the {len(self.held_out):,} held-out turns too.")
        self.accelerator.free_memory()
        learner = self._learner(self.training + self.held_out)
        self._log_types(learner, self.loop.learner.config.types)
        recipe, earlier_steps, more = self.folder.recipe, self.loop.total, self._learnable(learner)
        self.loop = TrainingLoop(learner, recipe, None, self.accelerator, True, earlier_steps, more)

    def _resume(self) -> None:
        works = partial(on_main_process, self.accelerator, self._checkpoint_works)
        if is_in_final_fit(self.folder.state_file):
            if not works():
                self._log("The checkpoint from before the final fit is damaged, so the run starts again.")
                return
            self._begin_final_fit()
        self.best = load_state(self.folder.state_file, self.loop, self.base.checksums)
        self._log(f"Resuming from step {self.loop.step:,} of {self.loop.total:,}.")
        if self.best and self.loop.validation and not works():
            self._log("The checkpoint of an earlier epoch is damaged, so the next epoch will replace it.")
            self.best = None

    def _checkpoint_works(self) -> bool:
        try:
            check_model(self.folder.path)
        except ArmiluError:
            return False
        return True

    def _take_steps(self, save_every: int) -> None:
        loop, accelerator = self.loop, self.accelerator
        is_last = not (self.held_out and loop.validation)
        started = saved = time.monotonic()
        with deferred_stop() as stop_requested:
            for epoch in loop.steps(stop_requested.is_set):
                if epoch:
                    self._end_epoch(epoch, time.monotonic() - started)
                due = loop.step % save_every == 0 if save_every else time.monotonic() - saved > _SECONDS_BETWEEN_SAVES
                stop, due = in_any_process(accelerator, stop_requested.is_set(), due)
                if (stop or due) and not (loop.finished and is_last):
                    save = partial(save_state, self.folder.state_file, loop, self.best, self.base.checksums)
                    on_main_process(accelerator, save)
                    saved = time.monotonic()
                    if stop:
                        self._log(f"Saved at step {loop.step:,}. Run the same command to resume.")
                        raise KeyboardInterrupt

    def _end_epoch(self, epoch: EpochResult, seconds: float) -> None:
        if improved := self.best is None or should_replace(epoch.scores, self.best):
            self.best = epoch.scores
            on_main_process(self.accelerator, partial(self._save_model, epoch))
        self._log(
            f"epoch {epoch.number}, step {self.loop.step}, {seconds:.0f} s: loss {epoch.loss:.3f}, "
            f"turn accuracy {epoch.scores['turn_accuracy']:.1%}{', saved' if improved else ''}"
        )

    def _save_model(self, epoch: EpochResult) -> None:
        folder, learner = self.folder, self.loop.learner
        assert self.loop.validation
        record = TrainingRecord(
            recipe_name=Path(self.recipe_name).stem,
            recipe=public_settings(folder.recipe),
            base_on_hub=not Path(folder.recipe.model.base_location).exists(),
            data=folder.dataset.name,
            credit=folder.dataset.credit,
            training_turns=len(learner.examples),
            steps=self.loop.step,
            processes=folder.processes,
            validated_on=self.loop.validation.name,
            scores=epoch.scores,
            license=folder.dataset.license,
            **self.base.ancestry,
        )
        self._write_checkpoint(epoch.config, record, {})

    def _save_final_fit(self) -> None:
        """Replace the checkpoint with the final fit's. It keeps the scores and whatever validation chose."""
        path, learner = self.folder.path, self.loop.learner
        learner.eval().commit()
        before = read_config(path)
        config = replace(learner.config, calibration=before.calibration, **before.tuned_settings())
        sizes: dict[str, Any] = {"training_turns": len(learner.examples), "final_fit_turns": len(self.held_out)}
        record = replace(TrainingRecord.load(path), steps=self.loop.step, **sizes)
        self._write_checkpoint(config, record, predictions_before(path, self.held_out))

    def _write_checkpoint(self, config: ModelConfig, record: TrainingRecord, earlier: EarlierPredictions) -> None:
        record = replace(record, unlabelled_turns=len(self.loop.pseudo_labelled))
        with staged(self.folder.path, last=CONFIG_FILE) as draft:
            self.loop.learner.save(draft, config)
            turns = [*self.loop.learner.turns, *self.loop.pseudo_labelled]
            save_trained_turns(draft, turns, earlier, self.base.learnt, self.base.has_unknown_turns)
            write_card(draft, record, config, self.folder.path.resolve().name)

    def _log_types(self, learner: Learner[Any], before: dict[str, str]) -> None:
        if learner.config.types != before and (line := describe_inferred(learner.config.types, learner.config.schema)):
            self._log(line)

    def _log(self, line: str) -> None:
        if self.accelerator.is_main_process:
            tqdm.write(line, file=sys.stderr)
