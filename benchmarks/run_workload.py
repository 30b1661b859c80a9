"""Measures one model on one thread, and prints JSON. It is also the thing to give a profiler."""

import argparse
import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import seconds
from benchmarks.workloads import WORKLOADS
from deepnlp import Parser, _core

# Prediction is on the first tenth of the examples, which is about the size of a test set.
PREDICTED_SHARE = 10
CACHE_LINE = 64
METER = ("operations", "int8_operations", "bytes")


def _megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def _cost(work: Callable[[], object]) -> dict[str, float]:
    """The memory is the peak's rise above what the process held before."""
    Path("/proc/self/clear_refs").write_text("5")
    held, before = _megabytes("VmRSS"), _core.read_meter()
    cost = {"seconds": seconds(work), "megabytes": _megabytes("VmHWM") - held}
    for name, first, last in zip(METER, before, _core.read_meter(), strict=True):
        cost[name] = last - first
    return cost


def _probed_bytes(texts: Any, lines_per_word: int) -> int:
    """Hash tables are outside the kernels, and so outside the meter."""
    if lines_per_word == 0:
        return 0
    words = sum(len(text.split() if isinstance(text, str) else text) for text in texts)
    return CACHE_LINE * lines_per_word * words


def measure(name: str, times: int, epochs: int | None) -> dict[str, Any]:
    workload = WORKLOADS[name]
    model, data = workload.model(), workload.data(times)
    model.n_threads = 1
    costs, inputs = {}, data[0]
    if hasattr(model, "fit"):
        wanted = dict.fromkeys(["epochs", "pretrain_epochs"], epochs or workload.epochs)
        model.set_params(**{key: wanted[key] for key in wanted.keys() & model.get_params()})
        costs["training"] = _cost(partial(model.fit, *data))
        costs["training"]["bytes"] += _probed_bytes(inputs, workload.probes[0])
        count = inputs.shape[0] if hasattr(inputs, "shape") else len(inputs)
        inputs = inputs[: count // PREDICTED_SHARE]
    if isinstance(model, Parser):
        inputs = [tree.leaves() for tree in inputs]
    costs["prediction"] = _cost(partial(getattr(model, workload.use), inputs))
    costs["prediction"]["bytes"] += _probed_bytes(inputs, workload.probes[1])
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=WORKLOADS)
    parser.add_argument("--times", type=int, default=1, help="the usual input, this many times")
    parser.add_argument("--epochs", type=int)
    arguments = parser.parse_args()
    _core.start_meter()
    print(json.dumps(measure(arguments.model, arguments.times, arguments.epochs)))


if __name__ == "__main__":
    main()
