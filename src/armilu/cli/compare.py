"""Test whether two systems differ on a split by more than chance."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from armilu.cli.options import add_hardware, add_json, add_split
from armilu.scoring.counts import Row, count_turns
from armilu.scoring.report import aligned, comparison

_STARTER = "starter"


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("first", help=f"a model's folder or Hub id, a file of predictions, or the word {_STARTER}")
    parser.add_argument("second", help="the same; the difference is this one's lead")
    add_split(parser)
    add_hardware(parser)
    add_json(parser)


def run(options: Namespace) -> None:
    """Print each score's difference, with its interval and p-value."""
    from armilu.dataset.folder import open_dataset
    from armilu.evaluation.outputs import parsed
    from armilu.evaluation.predictions import read_predictions
    from armilu.models.loading import load
    from armilu.scoring.paired import DRAWS, compare

    turns = open_dataset(options.data).turns(options.split)

    def counts(system: str) -> list[Row]:
        if Path(system).is_file():
            outputs = read_predictions(Path(system), turns)
        else:
            model = None if system == _STARTER and not Path(system).exists() else system
            outputs = parsed(load(model, options.device, options.precision), turns)
        return count_turns([output.graph for output in outputs], [turn.meaning for turn in turns])

    scores = compare(counts(options.first), counts(options.second), turns)
    sizes = {"turns": len(turns), "dialogues": len({turn.dialogue_id for turn in turns}), "draws": DRAWS}
    footer = "{turns:,} turns in {dialogues:,} dialogues, resampled {draws:,} times".format(**sizes)
    print(json.dumps(scores | sizes) if options.json else f"{aligned(comparison(scores))}\n{footer}")
