"""Turn a recording, in any of the forms that people have one, into the samples that Whisper takes."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from armilu.errors import DataError
from armilu.speech import MAX_SECONDS, RATE
from armilu.speech.forms import is_samples_with_rate

type Samples = NDArray[np.float32]

#: FFmpeg's names for the containers that are read. Some others, such as playlists, would make it open further files.
_OPTIONS = {"format_whitelist": "wav,w64,aiff,caf,flac,ogg,mp3,aac,amr,mov,matroska", "protocol_whitelist": "none"}
_FORMS = 'a path, the bytes of a file, or {"array": samples, "sampling_rate": 16000}'
_RATES, _MAX_CHANNELS = range(4000, 384_001), 8


def read_audio(recording: Any, name: str) -> Samples:
    """Return a recording as mono samples at 16 kHz.

    It is a path, a file's bytes, or a cell of a `datasets` Audio column, decoded or not. Raises DataError, with the
    path or else `name` at the start of its message, if it is unreadable, empty or too long.
    """
    if isinstance(recording, dict) and recording.get("array") is None:
        recording = recording.get("bytes") or recording.get("path")
    elif isinstance(recording, bytearray | memoryview):
        recording = bytes(recording)
    elif is_samples_with_rate(recording):
        recording = dict(zip(("array", "sampling_rate"), sorted(recording, key=np.isscalar), strict=True))
    name = os.fspath(recording) if isinstance(recording, str | os.PathLike) else name
    try:
        samples = _resampled(_frames(recording))
        if not samples.size:
            raise DataError("it holds no sound")
        if not np.isfinite(samples).all():
            raise DataError("some of its samples are not numbers")
    except av.FFmpegError:
        raise DataError(f"{name}: not a WAV, FLAC, Ogg, MP3, M4A or WebM recording, or a damaged one") from None
    except (OSError, ValueError) as error:
        raise DataError(f"{name}: {getattr(error, 'strerror', None) or error}") from None
    return samples


def clarity(samples: Samples) -> float:
    """Estimate how far some speech is above its background, in decibels: its loud moments against its quiet ones."""
    moments = np.array_split(samples, max(1, len(samples) // (RATE // 40)))
    quiet, loud = np.percentile([np.mean(moment**2) + 1e-10 for moment in moments], [10, 95])
    return float(10 * np.log10(loud / quiet))


def _frames(recording: Any) -> Iterator[av.AudioFrame]:
    if not isinstance(recording, str | os.PathLike | bytes):
        yield from _sample_frames(recording)
        return
    # FFmpeg is given an open file, because it would take a name such as `http://...` as an address.
    with (
        io.BytesIO(recording) if isinstance(recording, bytes) else io.BufferedReader(io.FileIO(Path(recording))) as file
    ):
        content: Any = file if file.seekable() else io.BytesIO(file.read())
        if not content.seek(0, io.SEEK_END):
            raise DataError("the file is empty")
        content.seek(0)
        with av.open(content, options=_OPTIONS) as container:
            yield from container.decode(audio=0) if container.streams.audio else ()


def _sample_frames(recording: Any) -> Iterator[av.AudioFrame]:
    """Yield samples as one frame. They are floats from -1 to 1 or whole numbers, with any channels on either axis."""
    samples, rate = np.empty(0, object), 0
    with suppress(LookupError, TypeError, ValueError):
        samples, rate = np.asarray(recording["array"]), int(recording["sampling_rate"])
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2):
        raise DataError(f"a recording is {_FORMS}")
    if rate not in _RATES or (samples.ndim == 2 and min(samples.shape) > _MAX_CHANNELS):
        raise DataError(
            f"the limits are {_RATES[0]:,} to {_RATES[-1]:,} samples a second, and {_MAX_CHANNELS} channels"
        )
    if samples.size:
        channels = np.atleast_2d(samples).astype(float)
        mono = _mixed(channels if len(channels) <= channels.shape[1] else channels.T)
        mono -= mono.mean() if samples.dtype.kind == "u" else 0
        mono /= max(1.0, abs(mono).max()) if np.isfinite(mono).all() else 1
        frame = av.AudioFrame.from_ndarray(mono[None].astype(np.float32), "flt", "mono")
        frame.sample_rate = rate
        yield frame


def _resampled(frames: Iterable[av.AudioFrame]) -> Samples:
    """Convert some frames, and stop as soon as they are too long: a small file can hold hours of silence."""
    resampler, parts, seconds = av.AudioResampler("fltp", "stereo", RATE), [], 0.0
    for frame in frames:
        if (seconds := seconds + frame.samples / frame.sample_rate) > MAX_SECONDS + 0.5:  # Encoders add a little.
            raise DataError(f"it lasts longer than the limit for one turn, which is {MAX_SECONDS} seconds")
        frame.pts = None
        parts += resampler.resample(frame)
    parts += resampler.resample(None)
    return _mixed(np.concatenate([part.to_ndarray() for part in parts], 1)) if parts else np.empty(0, np.float32)


def _mixed(channels: NDArray[Any]) -> NDArray[Any]:
    """Mix some channels into one. If they cancel out, as when one is wired the wrong way round, take the loudest."""
    mix, loudest = channels.mean(0), channels[channels.std(1).argmax()]
    return loudest if mix.std() < loudest.std() / 10 else mix
