"""Spoken digits, alone and joined into strings."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.datasets import Recording, Speech, filter_banks, isolated, spoken_digits
from benchmarks.measure import print_table
from deepnlp import AcousticModel


def connected(recordings: list[Recording]) -> Speech:
    """Each speaker's recordings in a random order, with the sound of five joined end to end."""
    rng = np.random.default_rng(0)
    utterances, transcripts = [], []
    for speaker in sorted({one.speaker for one in recordings}):
        own = [one for one in recordings if one.speaker == speaker]
        for group in np.array_split(rng.permutation(len(own)), len(own) // 5):
            utterances.append(filter_banks(np.concatenate([own[i].signal for i in group])))
            transcripts.append([own[i].digit for i in group])
    return utterances, transcripts


def _rows() -> Iterator[list[str]]:
    recordings = spoken_digits()
    train = [one for one in recordings if one.take >= 5]
    test = [one for one in recordings if one.take < 5]
    tests = isolated(test), connected(test)
    for name, data, model in [
        ("Single digits", isolated(train), AcousticModel()),
        ("The same, no pre-training", isolated(train), AcousticModel(pretrain_epochs=0)),
        ("Strings of five", connected(train), AcousticModel()),
    ]:
        started = time.perf_counter()
        model.fit(*data)
        elapsed = time.perf_counter() - started
        yield [name, f"{elapsed:.0f}", *(f"{100 * model.score(*part):.1f}" for part in tests)]


def compare() -> None:
    header = ["Trained on", "Seconds", "Single digits", "Strings of five"]
    print_table("Word accuracy on the official test recordings", header, _rows())
