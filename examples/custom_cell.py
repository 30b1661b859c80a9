"""A cell of your own: a gate chooses between a new vector and the children's mean."""

from pathlib import Path

from deepnlp import TreeClassifier, graph, io


def gated(model: graph.Model, a: graph.Tensor, b: graph.Tensor) -> graph.Tensor:
    dim, both = a.shape[1], graph.concatenate([a, b], axis=1)
    gate = graph.logistic(both @ model.weights("G", 2 * dim, dim) + model.bias("g", dim))
    return gate * graph.tanh(both @ model.weights("W", 2 * dim, dim)) + (1 - gate) * (a + b) / 2


trees = io.read_trees(Path(__file__).parent / "data" / "opinions.trees")
print("accuracy:", TreeClassifier(cell=gated).fit(trees[:50]).score(trees[50:]))
