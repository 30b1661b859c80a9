"""One layer against NumPy, and against what the processor can do at all."""

from collections.abc import Callable
from functools import partial

import numpy as np
import threadpoolctl

from benchmarks.measure import best_in_turns, print_table, seconds
from deepnlp import _core

SHAPES = [(8, 64, 128), (24, 320, 250), (64, 512, 784), (512, 512, 512)]
OPERATIONS_PER_TRIAL = 2e9


def _row(rows: int, outputs: int, inputs: int) -> list[str]:
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, inputs), dtype=np.float32)
    weights = random.standard_normal((inputs, outputs), dtype=np.float32) / np.float32(inputs**0.5)
    bias = random.standard_normal(outputs, dtype=np.float32)
    out = np.empty((rows, outputs), dtype=np.float32)
    layer = _core.Layer(x, weights, bias)

    def numpy_layer() -> None:
        np.tanh(np.add(np.matmul(x, weights, out=out), bias, out=out), out=out)

    operations = 2 * rows * outputs * inputs
    calls = round(OPERATIONS_PER_TRIAL / operations)

    def repeat(call: Callable[[], None]) -> None:
        for _ in range(calls):
            call()

    rounds = round(calls * operations / _core.run_multiply_adds(1))
    work: list[Callable[[], object]] = [
        partial(repeat, layer.run),
        partial(repeat, numpy_layer),
        partial(_core.run_multiply_adds, rounds),
    ]
    times = best_in_turns([partial(seconds, item) for item in work], rounds=40)
    np.testing.assert_allclose(layer.result(), out, atol=1e-4)
    ours, theirs, peak = (calls * operations / time / 1e9 for time in times)
    return [
        f"{rows} x {outputs} x {inputs}",
        f"{ours:.0f}",
        f"{theirs:.0f}",
        f"{peak:.0f}",
        f"{ours / peak:.0%}",
    ]


def compare() -> None:
    blas = next(pool for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas")
    with threadpoolctl.threadpool_limits(1):
        print_table(
            "tanh(XW + b) called from Python, one thread, GFLOP/s",
            [
                "Rows x outputs x inputs",
                "deepnlp",
                f"NumPy ({blas['internal_api']}, {blas.get('architecture')})",
                "FMA peak",
                "Share of peak",
            ],
            (_row(*shape) for shape in SHAPES),
        )
