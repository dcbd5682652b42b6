"""Spoken coffee orders in kitchen noise, as in Picovoice's speech-to-intent benchmark."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

import armilu
from armilu.speech import DEFAULT_RECOGNISER, RATE
from benchmarks.bench import Bench
from benchmarks.measure import ARMILU, apart, run, table

#: How far the speech is above the noise, in decibels.
LEVELS = range(6, 25, 3)
_FRAME, _TIMED_ORDERS = 2048, 21

type _Order = tuple[int, np.ndarray, set[tuple[str, str | None, str | None]]]


def speech(bench: Bench) -> None:
    """Commands accepted in noise. --source is a folder that holds barista/, as results.md describes."""

    def rows() -> Iterator[list[Any]]:
        for examples, each_level in ((432, True), (50, False)):
            parser, results = armilu.load(_model(bench, examples)), []
            for level, samples, labels in _orders(bench, each_level):
                parse = parser.parse_audio({"array": samples, "sampling_rate": RATE})
                acts = {(act.intent, act.slot, act.canonical) for act in parse.acts}
                results.append((level, labels <= acts, labels == acts, parse.confidence >= 0.7))
            levels, accepted, exact, sure = map(np.array, zip(*results, strict=True))
            shares = [accepted, exact, sure, exact[sure], *(accepted[levels == level] for level in LEVELS)]
            yield [f"dialogflow_{examples}.zip", len(results), *(f"{100 * share.mean():.1f}" for share in shares)]

    header = ["Trained on", "Mixes", "Accepted", "No extra slot", "Confidence 0.7 or more", "Right when so"]
    table("Spoken orders, in percent", [*header, *(f"{level} dB" for level in LEVELS)], rows())


def speech_time(bench: Bench) -> None:
    """Seconds for a spoken command, beside faster-whisper and Transformers with the same weights. --source as above."""
    model = _model(bench, 432)
    exported = bench.made("barista-int8", lambda out: run(*ARMILU, "export", "--model", model, "--out", out))
    systems: dict[str, tuple[Any, ...]] = {
        "ARMILU, to a graph": (_ours, model),
        "ARMILU, exported": (_ours, exported),
        "faster-whisper, its defaults": (_faster_whisper, bench.made("whisper-ct2", _convert)),
        "Transformers' pipeline": (_transformers, DEFAULT_RECOGNISER),
    }
    rows = ([name, *apart(_timed, bench, *system)] for name, system in systems.items())
    table("A spoken command", ["System", "Mean, ms", "Median, ms", "Slowest, ms"], rows)


def _model(bench: Bench, examples: int) -> Path:
    source = bench.source / f"barista/dialogflow_{examples}.zip"
    return bench.made(f"barista-{examples}", lambda out: run(*ARMILU, "train", "--data", source, "--out", out))


def _orders(bench: Bench, each_level: bool) -> Iterator[_Order]:
    """Yield every second recording by name, at each level or else at the next one. The others were tuned on."""
    from armilu.speech.audio import read_audio

    folder, rng = bench.source / "barista", np.random.default_rng(1)
    labels, noise = json.loads((folder / "labels.json").read_bytes()), read_audio(folder / "kitchen.flac", "")
    names = sorted(labels)[1::2]
    for n, name in enumerate(names[: bench.scaled(len(names))]):
        order, label = read_audio(folder / "clips" / name, ""), labels[name]
        acts = {(label["intent"], slot, value.strip()) for slot, value in label["slots"].items()}
        for level in LEVELS if each_level else [LEVELS[n % len(LEVELS)]]:
            stretch = noise[(start := rng.integers(len(noise) - len(order))) : start + len(order)]
            mix = order + stretch * np.sqrt(_loudest(order) / _loudest(stretch) / 10 ** (level / 10))
            yield level, (mix / (2 * abs(mix).max())).astype(np.float32), acts


def _loudest(samples: np.ndarray) -> float:
    return (samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME) ** 2).sum(1).max()


def _timed(bench: Bench, load: Callable[[Any], Callable[[np.ndarray], object]], model: Any) -> list[float]:
    """Time a system on some recordings, each at the next level."""
    clips = [samples for _, samples, _ in islice(_orders(bench, each_level=False), _TIMED_ORDERS)]
    hear, times = load(model), []
    for clip in [clips[0], *clips]:
        started = time.perf_counter()
        hear(clip)
        times.append(1000 * (time.perf_counter() - started))
    return [summary(times[1:]) for summary in (statistics.mean, statistics.median, max)]


def _ours(model: Path) -> Callable[[np.ndarray], object]:
    parser = armilu.load(model)
    return lambda samples: parser.parse_audio({"array": samples, "sampling_rate": RATE})


def _convert(out: Path) -> None:
    """Convert Whisper as faster-whisper's own downloads are converted."""
    options = ("--copy_files", "tokenizer.json", "--quantization", "float16")
    run("ct2-transformers-converter", "--model", DEFAULT_RECOGNISER, "--output_dir", out, *options)


def _faster_whisper(folder: Path) -> Callable[[np.ndarray], object]:
    from faster_whisper import WhisperModel

    model = WhisperModel(str(folder))
    return lambda samples: list(model.transcribe(samples)[0])


def _transformers(name: str) -> Callable[[np.ndarray], object]:
    from transformers import pipeline

    return pipeline("automatic-speech-recognition", name)
