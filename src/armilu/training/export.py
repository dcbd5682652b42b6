"""Export a checkpoint: write a copy with int8 ONNX weights, which parses without torch, and give it a card."""

import shutil
from dataclasses import replace
from pathlib import Path

from armilu.data.dataset import Dataset
from armilu.files import locked, require_vacant, staged, write_json
from armilu.models.config import CONFIG_FILE, ONNX_FILE, TOKENIZER_FILE
from armilu.models.integrity import check_model
from armilu.models.kinds import model_kind, read_config
from armilu.models.loading import load
from armilu.models.trained_turns import TRAINED_TURNS_FILE, find_held_out
from armilu.notation import Turn
from armilu.scoring import score
from armilu.training.card import TrainingRecord, write_card


def export_model(source: Path, out: Path, dataset: Dataset | None) -> TrainingRecord:
    """Export the checkpoint in `source` to the new folder `out`, and return the record that its card shows.

    Rounding to int8 changes a model's scores, so the card has scores only if they are measured again, on the validation
    split of `dataset`. A model that is already exported is copied.
    """
    check_model(source)
    config, record = read_config(source), replace(TrainingRecord.load(source), exported=True)
    kind, turns = model_kind(config.kind), dataset.turns("validation") if dataset else []
    if not record.scored_after_export:
        record = replace(record, scores={}, validated_on="")
    with locked(out):
        require_vacant(out)
        with staged(out, last=CONFIG_FILE) as draft:
            draft.mkdir()
            if not (source / ONNX_FILE).is_file():
                kind.export(source, config, draft / ONNX_FILE)
            for name in (ONNX_FILE, TOKENIZER_FILE, TRAINED_TURNS_FILE):
                if (source / name).is_file():
                    shutil.copyfile(source / name, draft / name)
            # The type lets `armilu.hf` recognise the folder.
            write_json(
                draft / "config.json", {"model_type": "armilu", "id2label": dict(enumerate(kind.output_names(config)))}
            )
            config.save(draft)
            if dataset:
                record = _with_scores(record, draft, dataset, turns)
            write_card(draft, record, config, out.resolve().name)
    return record


def _with_scores(record: TrainingRecord, export: Path, dataset: Dataset, turns: list[Turn]) -> TrainingRecord:
    # A final fit, or an earlier model, may have learnt the held-out turns. They are still scored, and the card says so.
    may_know_them = record.final_fit_turns or record.first_base
    held_out = find_held_out(turns, [export], dataset.is_drawn_hold_out("validation") and not may_know_them)
    turns = held_out.of(turns)
    parses = load(export).parse([turn.text for turn in turns], [turn.context for turn in turns])
    scores = score([parse.meaning for parse in parses], [turn.meaning for turn in turns]) | held_out.counts
    scored_on = "the validation split"
    return replace(record, scores=scores, scored_data=dataset.name, validated_on=scored_on, scored_after_export=True)
