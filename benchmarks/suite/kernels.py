from typing import ClassVar

import numpy as np

from deepnlp import _core


class FusedLayer:
    """tanh(XW + b) on one thread."""

    params: ClassVar = [["8x64x128", "24x320x250", "64x512x784", "512x512x512"]]
    param_names: ClassVar = ["rows x outputs x inputs"]

    def setup(self, shape: str) -> None:
        rows, outputs, inputs = map(int, shape.split("x"))
        random = np.random.default_rng(0)
        self.layer = _core.Layer(
            random.normal(size=(rows, inputs)),
            random.normal(size=(inputs, outputs)),
            random.normal(size=outputs),
        )

    def time_forward(self, shape: str) -> None:
        self.layer.run()
