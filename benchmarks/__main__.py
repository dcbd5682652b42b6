"""Run ARMILU and its peers side by side, on the same turns and threads, and print Markdown tables."""

import argparse
import os
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.commands import commands
from benchmarks.coreference import coreference
from benchmarks.few_shot import few_shot
from benchmarks.memory import memory
from benchmarks.parsing import generator, mt5, starter, tagger
from benchmarks.precision import precision
from benchmarks.published import published
from benchmarks.race import race
from benchmarks.report import report
from benchmarks.robustness import robustness
from benchmarks.scoring import scoring
from benchmarks.serving import long_serving, serving
from benchmarks.speech import speech, speech_time
from benchmarks.starter_accuracy import starter_accuracy
from benchmarks.throughput import throughput
from benchmarks.typed_values import typed_values

ON_A_CPU = (race, generator, mt5, tagger, starter, precision, throughput, scoring, commands, memory)
ON_A_GPU = (mt5, tagger, throughput)
ON_REQUEST = (
    robustness,
    published,
    coreference,
    few_shot,
    typed_values,
    serving,
    long_serving,
    speech,
    speech_time,
    starter_accuracy,
)
IN_A_BROWSER = (report,)
SUITES = {suite.__name__: suite for suite in (*ON_A_CPU, *ON_REQUEST, *IN_A_BROWSER)}


def main() -> None:
    """Run the chosen suites."""
    listing = "\n".join(f"  {name:<18}{suite.__doc__}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog=f"suites:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--source", type=Path, required=True, help="an archive in the MultiWOZ 2.3 layout, beside its split lists"
    )
    parser.add_argument("--work", type=Path, default=Path("runs/benchmarks"), help="where trained models are kept")
    parser.add_argument(
        "--only", nargs="+", choices=SUITES, metavar="SUITE", help="default: the timings that suit the device"
    )
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="default: one for each core")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the numbers of turns; 0.1 is a quick look")
    options = parser.parse_args()
    os.environ.update(
        OMP_NUM_THREADS=str(options.threads),
        RAYON_NUM_THREADS=str(options.threads),
        HF_HUB_DISABLE_PROGRESS_BARS="1",
        TRANSFORMERS_VERBOSITY="error",
    )
    if options.device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    options.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.source, options.work, options.device, options.scale)
    for suite in [SUITES[name] for name in options.only or ()] or (ON_A_CPU if options.device == "cpu" else ON_A_GPU):
        suite(bench)


if __name__ == "__main__":
    main()
