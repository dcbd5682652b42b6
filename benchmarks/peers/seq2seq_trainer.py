"""Train a T5 on Penman text with Transformers' `Seq2SeqTrainer`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import transformers

from armilu.notation import Turn
from armilu.training.recipe import Recipe
from benchmarks.peers.penman_text import MAX_INPUT, source_text, target_text


def train(recipe: Recipe, turns: Sequence[Turn], out: Path, device: str, after_step: Callable[[Any], None]) -> Any:
    """Train with our recipe's batch size, rate, schedule and dropout, in bf16, grouped by length.

    `after_step` is given the trainer after each step. The trainer is returned.
    """
    tokenizer = transformers.AutoTokenizer.from_pretrained(recipe.model.base, truncation_side="left")
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(recipe.model.base, dropout_rate=recipe.model.dropout)
    rows = [
        dict(
            tokenizer(source_text(turn), truncation=True, max_length=MAX_INPUT),
            labels=tokenizer.encode(target_text(turn)),
        )
        for turn in turns
    ]
    arguments = transformers.Seq2SeqTrainingArguments(
        str(out),
        per_device_train_batch_size=recipe.training.batch_size,
        learning_rate=recipe.training.learning_rate,
        num_train_epochs=recipe.training.epochs,
        max_steps=recipe.training.max_steps or -1,
        warmup_steps=recipe.training.warmup,
        weight_decay=recipe.training.weight_decay,
        optim="adamw_torch_fused",
        bf16=True,
        use_cpu=device == "cpu",
        train_sampling_strategy="group_by_length",
        ddp_find_unused_parameters=False,
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
        seed=recipe.training.seed,
    )

    class Watcher(transformers.TrainerCallback):
        def on_step_end(self, *_: Any, **__: Any) -> None:
            after_step(trainer)

    collator = transformers.DataCollatorForSeq2Seq(tokenizer)
    trainer = transformers.Seq2SeqTrainer(
        model, arguments, collator, train_dataset=rows, processing_class=tokenizer, callbacks=[Watcher()]
    )
    trainer.train()
    return trainer
