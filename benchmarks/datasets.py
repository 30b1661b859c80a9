"""The public data sets that are numbers and not text."""

import io
import tarfile
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import data_file
from deepnlp import datasets


def binary_mnist(part: str) -> NDArray[np.float32]:
    """Each pixel is drawn once with its intensity, as by Salakhutdinov and Murray (2008)."""
    pixels, _ = datasets.load("mnist", part)
    drawn: NDArray[np.bool_] = np.random.default_rng(0).random(pixels.shape, np.float32) < pixels
    return drawn.astype(np.float32)


class Recording(NamedTuple):
    digit: str
    speaker: str
    take: int
    signal: NDArray[np.int16]


def spoken_digits() -> list[Recording]:
    """Sampled at 8 kHz. Takes 0 to 4 are the official test set."""
    from scipy.io import wavfile

    recordings = []
    with tarfile.open(data_file("speech/fsdd-recordings.tar.xz"), "r:xz") as archive:
        for member in archive:
            if file := member.name.endswith(".wav") and archive.extractfile(member):
                digit, speaker, take = PurePath(member.name).stem.split("_")
                _, signal = wavfile.read(io.BytesIO(file.read()))
                recordings.append(Recording(digit, speaker, int(take), signal))
    return sorted(recordings, key=lambda recording: recording[:3])
