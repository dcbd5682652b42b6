"""Run the paper's study: build the data, train and score each system, and write the tables."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from armilu.cli.options import add_public
from armilu.errors import DataError
from armilu.files import staged, write_json
from armilu.study.systems import PRESETS, check_name, load_preset


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the study's folder; it is resumed")
    parser.add_argument("--source", type=Path, metavar="PATH", help="a corpus; default: download MultiWOZ 2.3")
    parser.add_argument("--preset", default="paper", help=f"{', '.join(PRESETS)}, or a TOML file; default: paper")
    repeated = {"type": _pair, "action": "append", "default": []}
    for name, metavar, about in (
        ("--base", "OLD=NEW", "replace one of the preset's base models"),
        ("--also", "NAME=SYSTEM", "add a trained model, the word starter, or a file of test predictions"),
    ):
        parser.add_argument(name, metavar=metavar, help=about, **repeated)  # type: ignore[arg-type]
    parser.add_argument("--processes", type=int, metavar="N", help="default: one for each GPU")
    parser.add_argument(
        "--push-to-hub", metavar="PREFIX", help="upload to PREFIX-data, PREFIX-metric and PREFIX-SYSTEM"
    )
    add_public(parser)


def run(options: Namespace) -> None:
    """Do what is left of the study, and print its tables."""
    from armilu.evaluation.systems import outputs_of
    from armilu.study.steps import Study
    from armilu.study.tables import leads, markdown
    from armilu.training.card import Record

    processes = _gpus() if options.processes is None else options.processes
    if processes < 1:
        raise DataError(f"--processes must be 1 or more, not {processes}")
    systems = load_preset(options.preset, dict(options.base))
    names = [system.name for system in systems] + [check_name(name) for name, _ in options.also]
    if not names or len(set(names)) < len(names):
        raise DataError("a study needs systems, each with a name of its own")
    study = Study(options.out, options.source)
    if not (turns := study.corpus.splits.get("test")):
        raise DataError(f"{study.corpus.name} has no test split")
    others = {name: outputs_of(system, turns) for name, system in options.also}
    publisher = None
    if options.push_to_hub:
        from armilu.study.publish import Publisher

        publisher = Publisher(options.push_to_hub, [system.name for system in systems], options.public)
    dataset = study.build()
    for system in systems:
        study.train(system, dataset, processes)
    outputs = {system.name: outputs_of(str(options.out / system.name), turns) for system in systems} | others
    scores, tests = {name: study.judge(name, turns, found) for name, found in outputs.items()}, leads(turns, outputs)
    records = {system.name: Record.load(options.out / system.name) for system in systems}
    tables = markdown(dataset.name, bool(study.corpus.published_sizes), scores, tests, records)
    with staged(options.out) as draft:
        draft.mkdir()
        (draft / "results.md").write_text(tables, encoding="utf-8")
        write_json(draft / "results.json", {"scores": scores, "leads": tests})
    print(tables, end="")
    if publisher:
        print(*publisher.push(options.out), sep="\n", file=sys.stderr)


def _pair(text: str) -> tuple[str, str]:
    left, _, right = text.partition("=")
    if not (left and right):
        raise ArgumentTypeError(f"expected two parts with = between them, not {text!r}")
    return left, right


def _gpus() -> int:
    import torch

    return max(1, torch.cuda.device_count())
