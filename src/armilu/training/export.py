"""Export a checkpoint: write a copy with int8 ONNX weights, which parses without torch, and give it a card."""

import shutil
from dataclasses import replace
from pathlib import Path

from armilu.data.dataset import Dataset
from armilu.files import require_vacant, staged, write_json
from armilu.models.config import CONFIG_FILE, ONNX_FILE, TOKENIZER_FILE
from armilu.models.kinds import model_kind, read_config
from armilu.models.loading import load
from armilu.scoring import score
from armilu.training.card import TrainingRecord, write_card


def export_model(source: Path, out: Path, dataset: Dataset | None) -> TrainingRecord:
    """Export the checkpoint in `source` to the new folder `out`, and return the record that its card shows.

    If a dataset is given, the export is scored on its validation split. A model that is already exported is copied.
    """
    require_vacant(out)
    config, record = read_config(source), replace(TrainingRecord.load(source), exported=True)
    turns = dataset.turns("validation") if dataset else []
    with staged(out, last=CONFIG_FILE) as draft:
        draft.mkdir()
        if (source / ONNX_FILE).is_file():
            shutil.copyfile(source / ONNX_FILE, draft / ONNX_FILE)
        else:
            model_kind(config.kind).export(source, config, draft / ONNX_FILE)
        shutil.copyfile(source / TOKENIZER_FILE, draft / TOKENIZER_FILE)
        write_json(draft / "config.json", {"model_type": "armilu"})  # This lets `armilu.hf` recognise the folder.
        config.save(draft)
        if dataset:
            parses = load(draft).parse([turn.text for turn in turns], [turn.context for turn in turns])
            scores = score([parse.meaning for parse in parses], [turn.meaning for turn in turns])
            scored_on = "the validation split" + ("" if dataset.name == record.data else f" of {dataset.name}")
            record = replace(record, scores=scores, validated_on=scored_on, scored_after_export=True)
        write_card(draft, record, config, out.resolve().name)
    return record
