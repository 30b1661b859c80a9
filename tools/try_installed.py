"""Uses an installed deepnlp: ``try_installed.py [--cuda] [MODULE...]``, from outside the checkout.

The modules are imported in the order given, and each that has threads of its own then uses them.
"""

import importlib
import subprocess
import sys
from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "examples" / "data"


def use_threads(module: str) -> None:
    import numpy as np

    X = np.random.default_rng(0).random((2000, 200), np.float32)
    if module == "torch":
        import torch

        assert np.allclose(torch.from_numpy(X).T.matmul(torch.from_numpy(X)), X.T @ X, rtol=1e-3)
    if module == "sklearn":
        from sklearn.cluster import KMeans

        assert len(set(KMeans(3).fit_predict(X))) == 3


def main(arguments: list[str]) -> None:
    modules = [name for name in arguments if name != "--cuda"]
    for name in modules:
        importlib.import_module(name)
    import deepnlp

    assert SAMPLE.parents[1] != Path(deepnlp.__file__).parents[1], "this is the checkout's copy"
    data = deepnlp.io.read_conll(SAMPLE / "trips-train.conll")
    for name in modules or ["deepnlp"]:
        use_threads(name)
        assert deepnlp.Tagger(n_threads=2).fit(*data).score(*data) > 0.95

    command = [sys.executable, "-m", "deepnlp", "annotate", "--format", "conllu"]
    assert b"NER=B-LOC" in subprocess.check_output(command, input=b"Maria flew to Lisbon.")
    if "--cuda" in arguments:
        try:
            deepnlp.Tagger(device="cuda").fit(*data)
        except deepnlp.DeviceError as error:  # Only the library itself can miss the driver.
            assert "driver" in str(error) and "libdeepnlp_cuda" not in str(error), error
    print("ok:", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
