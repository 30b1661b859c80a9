"""The public data sets that are numbers and not text."""

import io
import tarfile
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import data_file
from deepnlp import datasets

Speech = tuple[list[Any], list[list[str]]]


def binary_mnist(part: str) -> NDArray[np.float32]:
    """Each pixel is drawn once with its intensity, as by Salakhutdinov and Murray (2008)."""
    pixels, _ = datasets.load("mnist", part)
    drawn: NDArray[np.bool_] = np.random.default_rng(0).random(pixels.shape, np.float32) < pixels
    return drawn.astype(np.float32)


def amazon_reviews() -> Any:
    """Those of all four domains, as a sparse matrix."""
    from scipy import sparse

    from examples.domain_adaptation import read_domains

    _, train, test = read_domains(data_file("amazon/bow5000"))
    return sparse.vstack([X for X, _ in train + test], format="csr")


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


def filter_banks(signal: Any) -> Any:
    from python_speech_features import logfbank

    return logfbank(signal, samplerate=8000, nfilt=24, nfft=256)


def isolated(recordings: list[Recording]) -> Speech:
    return [filter_banks(one.signal) for one in recordings], [[one.digit] for one in recordings]
