"""Awkward uses, tried on every kind of model that they can apply to."""

import shutil
import signal
import subprocess
import sys
import warnings

import numpy as np
import pytest

import deepnlp
from deepnlp import InputError, ModelFileError
from tests.support.saved_models import FOLDER, MODELS, ROWS

SCORES = "log_probabilities"
READS_WORDS = {
    **dict.fromkeys(["tagger", "tagger-recurrent", "multitask", "roles"], "predict"),
    **dict.fromkeys(["classifier", "classifier-convolution", "rae", "trees"], "predict"),
    **dict.fromkeys(["parser", "parser-recursive"], "predict"),
    **dict.fromkeys(["vectors", "senses"], "transform"),
    **dict.fromkeys(["lm", "lm-tree", "lm-classes", "lm-shortlist"], SCORES),
    **dict.fromkeys(["ngram", "interpolated"], SCORES),
}
READS_ROWS = ["mlp", "mlp-quantized", "rbm", "autoencoder", "sparse-coder", "dbn"]
READS_NUMBERS = {
    **dict.fromkeys([*READS_ROWS, "stacked-autoencoder"], lambda rows: rows),
    "acoustic": lambda rows: [np.tile(rows, (3, 1))],
    "scenes": lambda rows: [deepnlp.Scene(rows, [(0, 1)])],
}


def path_of(name):
    return FOLDER / f"{name}.safetensors"


@pytest.mark.parametrize("name", READS_WORDS)
def test_an_empty_sentence_has_a_result_and_spoils_no_other(name):
    use = getattr(deepnlp.load(path_of(name)), READS_WORDS[name])
    results = use([[], ["the", "fox"], []])
    assert len(results) == 3
    assert repr(results[1]) == repr(use([["the", "fox"]])[0])


@pytest.mark.parametrize("name", READS_WORDS)
def test_a_very_long_sentence_has_a_result(name):
    """Work that grew with the square of this length would not end in a test's time."""
    use = getattr(deepnlp.load(path_of(name)), READS_WORDS[name])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A parser says that it searches greedily.
        assert len(use([50_000 * ["the", "fox", "will", "chase"]])) == 1


@pytest.mark.parametrize("name", READS_NUMBERS)
@pytest.mark.parametrize("number", [np.nan, np.inf, -1e300])
def test_a_number_that_is_not_finite_is_named(name, number):
    model, rows = deepnlp.load(path_of(name)), ROWS.astype(float)
    rows[1, 2] = number
    X = READS_NUMBERS[name](rows)
    y = [["a", "b"]] if name in ("acoustic", "scenes") else ["a", "b"]
    use = model.predict if hasattr(model, "predict") else model.transform
    for call in (lambda: use(X), lambda: model.fit(X, y)):
        with pytest.raises(InputError, match="NaN" if np.isnan(number) else "infinity"):
            call()


@pytest.mark.parametrize("name", MODELS)
def test_a_damaged_file_says_how(name):
    saved = path_of(name).read_bytes()
    damaged = {
        "cut short": saved[: len(saved) // 2],
        "checksum does not match": saved[:-1] + bytes([saved[-1] ^ 1]),
        "newer format": saved.replace(b'"format_version":"1"', b'"format_version":"9"', 1),
    }
    for message, data in damaged.items():
        with pytest.raises(ModelFileError, match=message):
            deepnlp.load(data)


def test_a_full_disk_leaves_the_earlier_file(tmp_path, run_python):
    paths = [shutil.copy(path_of(name), tmp_path) for name in MODELS]
    script = """
import resource, signal, sys, deepnlp
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
for path in sys.argv[1:]:
    try:
        deepnlp.load(path).save(path)
    except deepnlp.FileError as error:
        print(error)
"""
    assert run_python(script, *paths).stdout.count("cannot write") == len(paths)
    left = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert left == {path_of(name).name: path_of(name).read_bytes() for name in MODELS}


@pytest.mark.parametrize(
    ("command", "name", "line"),
    [
        *(("predict", name, "the fox") for name in ["tagger", "classifier", "parser", "ngram"]),
        ("predict", "relations", "<e1>fox</e1> has <e2>key</e2>"),
        ("annotate", None, "The fox ran.\n"),
    ],
)
def test_a_closed_pipe_is_a_quiet_exit(command, name, line, write):
    model = [path_of(name)] if name else []
    arguments = [sys.executable, "-m", "deepnlp", command, *model, write(100_000 * f"{line}\n")]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)
