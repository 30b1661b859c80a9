"""Every model beside what the processor can do at all, and on ten times its usual input."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.measure import ROOT, best_in_turns, print_table, seconds
from benchmarks.workloads import WORKLOADS
from deepnlp import _core

Cost = dict[str, float]
PHASES = ("training", "prediction")
STREAMED_FLOATS = 2**27


def _run(name: str, *options: str) -> dict[str, Cost]:
    """In a process of its own, so that no model finds memory that another has freed."""
    command = [sys.executable, "-m", "benchmarks.run_workload", name, *options]
    costs: dict[str, Cost] = json.loads(subprocess.check_output(command, cwd=ROOT))
    return costs


def _limits() -> tuple[float, float]:
    """One core's operations a second, and its bytes a second in reading and writing main memory."""
    rounds, numbers = 10**7, np.ones(STREAMED_FLOATS, np.float32)
    work = [partial(_core.run_multiply_adds, rounds), partial(np.negative, numbers, out=numbers)]
    computing, streaming = best_in_turns([partial(seconds, item) for item in work], rounds=7)
    return _core.run_multiply_adds(rounds) / computing, 2 * numbers.nbytes / streaming


def compare_with_limits() -> None:
    peak, bandwidth = _limits()
    # AVX2 takes two multiplications for four pairs of bytes, and VNNI takes one.
    int8_peak = peak * (4 if _core.instruction_set() == "avx512" else 2)

    def shares(cost: Cost | None) -> list[str]:
        if cost is None:
            return ["", "", ""]
        computing = cost["operations"] / peak + cost["int8_operations"] / int8_peak
        taken, moving = cost["seconds"], cost["bytes"] / bandwidth
        return [f"{taken:.2g} s", f"{computing / taken:.0%}", f"{moving / taken:.0%}"]

    def row(name: str) -> list[str]:
        costs = _run(name)
        return [f"`{name}`", *(cell for phase in PHASES for cell in shares(costs.get(phase)))]

    print_table(
        f"One thread, as shares of {peak / 1e9:.0f} GFLOP/s and of {bandwidth / 1e9:.0f} GB/s",
        ["Model", "Training", "Peak", "Bandwidth", "Prediction", "Peak", "Bandwidth"],
        map(row, WORKLOADS),
    )


def compare_sizes() -> None:
    def growth(usual: Cost | None, tenfold: Cost | None) -> Iterator[str]:
        if usual is None or tenfold is None:
            yield from ("", "")
            return
        yield f"{tenfold['seconds']:.3g} s ({tenfold['seconds'] / usual['seconds']:.1f}x)"
        yield f"{usual['megabytes']:,.0f} to {tenfold['megabytes']:,.0f}"

    def row(name: str) -> list[str]:
        runs = [_run(name, "--epochs", "1", "--times", times) for times in ("1", "10")]
        cells = (cell for phase in PHASES for cell in growth(*(run.get(phase) for run in runs)))
        return [f"`{name}`", *cells]

    print_table(
        "One epoch on one thread with ten times the usual input, and the rise in peak memory",
        ["Model", "Training", "MB", "Prediction", "MB"],
        map(row, WORKLOADS),
    )
