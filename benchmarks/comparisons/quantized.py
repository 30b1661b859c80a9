"""What `quantize` costs in accuracy, and gains in speed, for the models that multiply in int8."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.measure import best_in_turns, print_table, seconds
from benchmarks.workloads import WORKLOADS
from deepnlp import LanguageModel, Parser, datasets

# Each model's data set, and a number of epochs that gives a usable model soon.
TRAININGS = {
    "Tagger": ("ud-ewt", 8),
    "RoleLabeler": ("ewt-roles", 3),
    "Parser": ("ewt-trees", 3),
    "TreeClassifier": ("sst", 3),
    "RelationClassifier": ("semeval2010", 5),
    "LanguageModel": ("ptb", 2),
}


def _score(model: Any, test: tuple[Any, ...]) -> str:
    if isinstance(model, LanguageModel):
        return f"{model.perplexity(*test):.1f}"
    return f"{100 * model.score(*test):.2f}"


def _row(name: str, data_name: str, epochs: int) -> Iterator[str]:
    workload, loaded = WORKLOADS[name], datasets.load(data_name, "test")
    test = loaded if type(loaded) is tuple else (loaded,)
    whole = workload.model(epochs=epochs).fit(*workload.data(1)).set_params(n_threads=1)
    models = [whole, whole.quantize()]
    inputs = [tree.leaves() for tree in test[0]] if isinstance(whole, Parser) else test[0]
    trials = [partial(seconds, partial(getattr(own, workload.use), inputs)) for own in models]
    in_floats, in_int8 = best_in_turns(trials, rounds=3)
    yield f"`{name}`, `{data_name}`"
    yield from (_score(model, test) for model in models)
    yield f"{in_floats / in_int8:.2f}x"


def compare() -> None:
    print_table(
        "Test scores, and prediction on one thread",
        ["Model and data", "Score in floats", "Quantised", "Speed"],
        (list(_row(name, *training)) for name, training in TRAININGS.items()),
    )
