"""Records of searches and checkpoints of graph models, as a release wrote them.

`python -m tests.support.saved_runs` adds those that are missing. A run is identified by its pickled
data, and NumPy's pickles change between its versions, so only one of these holds an array.
"""

import os
import tempfile
from pathlib import Path

import deepnlp
from deepnlp import graph, io, optim

FOLDER = Path(__file__).parents[1] / "saved" / "format-1" / "runs"

WORDS = [["dogs", "chase", "cats"], ["cats", "eat", "fish"]]


def trees(count=2):
    return [deepnlp.Tree.fromstring(f"({n % 2} (0 w{n}) (1 b))") for n in range(count)]


def frames():
    return 2 * [[deepnlp.Frame(1, [deepnlp.Argument(0, 1, "ARG0")])]]


def spans():
    Path("spans.jsonl").write_text('{"text": "Ada left", "label": [[0, 3, "PER"]]}\n')
    return io.read_spans("spans.jsonl")


def corpus():
    Path("corpus.txt").write_text(20 * "time flies like an arrow\n")
    return io.Corpus("corpus.txt")


def vectors():
    return deepnlp.WordVectors(["dogs", "cats"], [[1, 0, 0, 2], [0, 1, 2, 0]])


def cell(model, a, b):
    return graph.tanh((a + b) @ model.weights("W", 4, 4))


def search(model, X, y, path):
    validation = X if y is None else (X, y)
    space = {"learning_rate": [0.01, 0.02]}
    model.set_params(epochs=1, dim=4)
    return deepnlp.tune(model, X, y, validation=validation, space=space, record=path, refit=False)


def search_without_validation(path):
    model, space = deepnlp.TreeClassifier(epochs=1, dim=4), {"learning_rate": [0.01, 0.02]}
    return deepnlp.tune(model, trees(20), space=space, record=path, refit=False)


def train(items, path):
    model = graph.Model()
    weight = model.weights("W", 1, 1)
    return model.fit(lambda _: weight * weight, items, epochs=2, checkpoint=path, verbose=True)


# Each writes any data files in the working folder.
SEARCHES = {
    "corpus": lambda path: search(deepnlp.LanguageModel(), corpus(), None, path),
    "frames": lambda path: search(deepnlp.RoleLabeler(), WORDS, frames(), path),
    "optimizer": lambda path: search(
        deepnlp.TreeClassifier(optimizer=optim.SGD(momentum=0.5)), trees(), [0, 1], path
    ),
    "spans": lambda path: search(deepnlp.Tagger(), *spans(), path),
    "traced": lambda path: search(deepnlp.TreeClassifier(cell=cell), trees(), [0, 1], path),
    "vectors": lambda path: search(deepnlp.RoleLabeler(vectors=vectors()), WORDS, frames(), path),
}
TRAININGS = {
    "frames": lambda path: train(frames(), path),
    "spans": lambda path: train(spans()[1], path),
    "trees": lambda path: train(trees(3001), path),  # Enough for several of pickle's frames.
}

if __name__ == "__main__":
    searches = {**SEARCHES, "held-out": search_without_validation}
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for runs, suffix in [(searches, "jsonl"), (TRAININGS, "checkpoint")]:
            for name, run in runs.items():
                if not (path := FOLDER / f"{name}.{suffix}").exists():
                    run(path)
