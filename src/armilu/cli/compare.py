"""Test whether two systems differ on a split by more than chance."""

import json
from argparse import ArgumentParser, Namespace

from armilu.cli.options import add_hardware, add_json, add_split
from armilu.scoring.metric import Counts, count_turns
from armilu.scoring.tables import comparison_table, format_table


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("first", help="a model's folder or Hub id, a file of predictions, or the word starter")
    parser.add_argument("second", help="the same; the difference is this one's lead")
    add_split(parser)
    add_hardware(parser)
    add_json(parser)


def run(options: Namespace) -> None:
    """Print each score's difference, with its interval and p-value."""
    from armilu.data.dataset import open_dataset
    from armilu.evaluation.systems import outputs_of
    from armilu.scoring.significance import DRAWS, compare_systems

    turns = open_dataset(options.data).turns(options.split)

    def counts(system: str) -> list[Counts]:
        outputs = outputs_of(system, turns, options.device, options.precision)
        return count_turns([output.graph for output in outputs], [turn.meaning for turn in turns])

    scores = compare_systems(counts(options.first), counts(options.second), turns)
    sizes = {"turns": len(turns), "dialogues": len({turn.dialogue_id for turn in turns}), "draws": DRAWS}
    footer = "{turns:,} turns in {dialogues:,} dialogues, resampled {draws:,} times".format(**sizes)
    print(json.dumps(scores | sizes) if options.json else f"{format_table(comparison_table(scores))}\n{footer}")
