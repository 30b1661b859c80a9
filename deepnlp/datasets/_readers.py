"""Formats that only one data set has."""

from __future__ import annotations

import gzip
import tarfile
from pathlib import Path, PurePath

import numpy as np
from numpy.typing import NDArray

LabeledTexts = tuple[list[str], list[str]]


def read_polarity(*files: Path, split: str) -> LabeledTexts:
    """A file's ending is the label of its lines. Empty ones are left out only of "all"."""
    texts, labels = [], []
    for file in files:
        for number, line in enumerate(file.read_bytes().splitlines()):
            text = line.decode("cp1252").strip()
            if text if split == "all" else (number % 10 == 0) == (split == "test"):
                texts.append(text)
                labels.append(file.suffix[1:])
    return texts, labels


def read_newsgroups(file: Path, *, split: str) -> LabeledTexts:
    """In order of group and number."""
    posts = []
    with tarfile.open(file) as archive:
        for member in archive:
            if post := member.isfile() and archive.extractfile(member):
                folder, group, number = PurePath(member.name).parts
                if folder.endswith(split):
                    posts.append((group, int(number), post.read().decode("latin-1")))
    posts.sort()
    return [text for _, _, text in posts], [group for group, _, _ in posts]


def read_digits(images: Path, labels: Path) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    pixels = np.frombuffer(gzip.decompress(images.read_bytes()), np.uint8, offset=16)
    digits = np.frombuffer(gzip.decompress(labels.read_bytes()), np.uint8, offset=8)
    return np.divide(pixels.reshape(len(digits), -1), 255, dtype=np.float32), digits
