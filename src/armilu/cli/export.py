"""Export a tagger to int8 ONNX, which is a quarter of the size and parses without torch."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from armilu.files import require_vacant, staged
from armilu.scoring import score


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--model", required=True, metavar="DIR_OR_HUB_ID", help="a trained tagger")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the exported model")
    parser.add_argument(
        "--data", metavar="DIR_OR_HUB_ID", help="score the export on this validation split for its card"
    )


def run(options: Namespace) -> None:
    """Write the exported model with its card, and print where it is."""
    from armilu.data.dataset import open_dataset
    from armilu.evaluation.outputs import parsed
    from armilu.models.loading import load, model_folder
    from armilu.models.settings import SETTINGS, Settings
    from armilu.models.tagger.export import export
    from armilu.training.card import Record, write_card

    require_vacant(options.out)
    source = model_folder(options.model)
    record = replace(Record.load(source), exported=True)
    data = open_dataset(options.data) if options.data else None
    turns = data.turns("validation") if data else []
    with staged(options.out, last=SETTINGS) as draft:
        export(source, draft)
        if data:
            scored_on = "the validation split" + ("" if data.name == record.data else f" of {data.name}")
            scores = score([output.graph for output in parsed(load(draft), turns)], [turn.meaning for turn in turns])
            record = replace(record, scores=scores, validated_on=scored_on, scored_after_export=True)
        write_card(draft, record, Settings.load(draft), options.out.resolve().name)
    print(options.out)
