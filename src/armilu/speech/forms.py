"""Tell the forms in which people give recordings apart, without reading any. This needs no extra."""

from collections.abc import Iterable, Mapping
from numbers import Number
from pathlib import Path
from typing import Any

_SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".webm")


def is_audio_file(name: str) -> bool:
    """Tell whether a name is that of a file which exists, and has the suffix of a recording."""
    return name.lower().endswith(_SUFFIXES) and Path(name).is_file()


def is_samples_with_rate(given: Any) -> bool:
    """Tell whether something is a pair of samples and their rate in either order, as librosa and SciPy return them."""
    return isinstance(given, tuple) and sorted(isinstance(part, Number) for part in given) == [False, True]


def as_recordings(given: Any) -> list[Any] | None:
    """Return a series of recordings as a list. Return None for one recording, even if it is a series of samples."""
    is_one = isinstance(given, str | bytes | bytearray | memoryview | Mapping) or hasattr(given, "read")
    if is_one or is_samples_with_rate(given) or not isinstance(given, Iterable) or getattr(given, "ndim", 1) != 1:
        return None
    items = list(given)
    return None if items and all(isinstance(item, Number) for item in items[:3]) else items
