"""What the comparisons share: finding data, timing, and printing tables."""

import gc
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from deepnlp import FileError


def data_file(name: str) -> Path:
    path = Path(os.environ.get("DEEPNLP_DATA", ""), name)
    if "DEEPNLP_DATA" not in os.environ or not path.exists():
        raise FileError(f"it needs {name} in the folder that DEEPNLP_DATA names")
    return path


def wordnet_folder() -> Path:
    """By default, where Debian puts it."""
    folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    if not folder.exists():
        raise FileError("it needs WordNet's database in the folder that WNSEARCHDIR names")
    return folder


def seconds(work: Callable[[], object]) -> float:
    """Like timeit, this keeps garbage collection out: its cost depends on what is loaded."""
    gc.disable()
    try:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started
    finally:
        gc.enable()


def best_in_turns(trials: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """The least time that each trial reports. They take turns, so that drift affects all alike."""
    results = [[trial() for trial in trials] for _ in range(rounds)]
    return [min(times) for times in zip(*results, strict=True)]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(row), "|")
    for cells in rows:
        print("|", " | ".join(map(str, cells)), "|", flush=True)
