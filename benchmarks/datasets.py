"""The public data sets that are numbers and not text."""

import gzip
import tarfile
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import data_file

DOMAINS = ("books", "dvd", "electronics", "kitchen")


def mnist(part: str) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """Pixels from 0 to 1, and digits. ``part`` is "train" or "t10k"."""
    images, labels = (
        gzip.decompress(data_file(f"mnist/{part}-{name}-ubyte.gz").read_bytes())
        for name in ("images-idx3", "labels-idx1")
    )
    pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784)
    return pixels / np.float32(255), np.frombuffer(labels, np.uint8, offset=8)


def binary_mnist(part: str) -> NDArray[np.float32]:
    """Each pixel is drawn once with its intensity, as by Salakhutdinov and Murray (2008)."""
    pixels, _ = mnist(part)
    return (np.random.default_rng(0).random(pixels.shape, np.float32) < pixels).astype(np.float32)


def amazon(domain: str, part: str) -> tuple[Any, NDArray[Any]]:
    """A sparse matrix of which of 5,000 terms each review has, and the reviews' labels."""
    from sklearn.datasets import load_svmlight_file

    path = data_file(f"amazon/bow5000/{domain}_{part}.svmlight.bz2")
    counts, labels = load_svmlight_file(path, n_features=5000, zero_based=True)
    return (counts > 0).astype(np.float32), labels


class Recording(NamedTuple):
    digit: str
    speaker: str
    take: int
    signal: NDArray[np.int16]


def spoken_digits() -> list[Recording]:
    """Sampled at 8 kHz. Takes 0 to 4 are the official test set."""
    from scipy.io import wavfile

    recordings = []
    with tarfile.open(data_file("speech/fsdd-recordings.tar.xz"), "r|xz") as archive:
        for member in archive:
            if member.name.endswith(".wav"):
                digit, speaker, take = PurePath(member.name).stem.split("_")
                _, signal = wavfile.read(archive.extractfile(member))
                recordings.append(Recording(digit, speaker, int(take), signal))
    return sorted(recordings, key=lambda recording: recording[:3])
