from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deepnlp import _core, metrics
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import NeuralEstimator
from deepnlp._base.public import public
from deepnlp._data.arrays import to_floats
from deepnlp._data.columns import list_examples
from deepnlp._models.label_predictor import label_names, text_labels


@public("deepnlp")
class Scene(NamedTuple):
    features: ArrayLike  # A row for each segment.
    edges: ArrayLike  # Pairs of adjacent segments, which are numbered from 0.


@public("deepnlp")
class SceneParse(NamedTuple):
    labels: list[Any]
    probabilities: NDArray[np.float32]  # A row for each segment, in the order of ``classes_``.
    merges: NDArray[np.int32]  # With n segments, row k names the children of node n + k.


def _arrays(scene: Any, number: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    if not isinstance(scene, tuple | list) or len(scene) != 2:
        raise InputError(f"scene {number} must be a pair (features, edges), not {scene!r:.40}")
    features = to_floats(scene[0], f"the features of scene {number}")
    if features.ndim != 2:
        raise InputError(
            f"scene {number} needs a row of features for each segment, "
            f"not the shape {features.shape}"
        )
    fault = f"the edges of scene {number} must be pairs of segments' numbers"
    try:
        edges = np.array(list(scene[1]))
    except (TypeError, ValueError):
        raise InputError(fault) from None
    if len(edges) > 0 and (edges.shape[1:] != (2,) or edges.dtype.kind not in "iu"):
        raise InputError(fault)
    return features, edges.astype(np.int64).clip(-(2**31), 2**31 - 1).astype(np.int32)


def _flat_labels(y: Any, sizes: list[int]) -> list[Any]:
    lists = [list_examples(labels) for labels in list_examples(y)]
    if len(lists) != len(sizes):
        raise InputError(f"X has {len(sizes)} scenes but y has {len(lists)} lists of labels")
    for number, (labels, size) in enumerate(zip(lists, sizes, strict=True)):
        if len(labels) != size:
            raise InputError(f"scene {number} has {size} segments but {len(labels)} labels")
    return list(chain.from_iterable(lists))


@public("deepnlp")
class SceneParser(NeuralEstimator[_core.SceneParser]):
    """Merges the adjacent segments of a graph into a tree, and labels each segment.

    ``X`` holds a :class:`Scene` for each graph, and ``y`` a list of its segments' labels. It learns
    to complete each region of one label before joining it to another.

    Examples
    --------
    >>> scene = Scene([[0, 1], [0, 1], [1, 0]], edges=[(0, 1), (1, 2)])
    >>> (found,) = SceneParser().fit([scene], [["sky", "sky", "sea"]]).parse([scene])
    >>> found.labels, found.merges.tolist()
    (['sky', 'sky', 'sea'], [[0, 1], [3, 2]])

    References
    ----------
    Socher, Lin, Ng and Manning (2011), "Parsing natural scenes and natural language with recursive
    neural networks".
    """

    _kind = "scenes"

    dim: int | None = None
    margin: float | None = None
    dropout: float | None = None

    def _convert(self, X: Any, y: Any) -> tuple[_core.Scenes, str | None]:
        scenes = [_arrays(scene, number) for number, scene in enumerate(list_examples(X))]
        flat = _flat_labels(y, [len(features) for features, _ in scenes])
        labels, label_type = text_labels(flat, len(flat))
        return _core.Scenes(scenes, labels), label_type

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return np.sort(label_names(self._require_fitted()))

    def parse(self, X: Iterable[Scene]) -> list[SceneParse]:
        """Each scene's labels and tree."""
        fitted = self._require_fitted()
        scenes = [_arrays(scene, number) for number, scene in enumerate(list_examples(X))]
        probabilities, merges = fitted.model.parse(_core.Scenes(scenes, []), self._threads())
        names = label_names(fitted)
        labels = names[probabilities.argmax(axis=1)].tolist()
        probabilities = probabilities[:, np.argsort(names)]
        parses, end = [], 0
        for number, (features, _) in enumerate(scenes):
            start, end = end, end + len(features)
            own_merges = merges[start - number : end - number - 1]
            parses.append(SceneParse(labels[start:end], probabilities[start:end], own_merges))
        return parses

    def predict(self, X: Iterable[Scene]) -> list[list[Any]]:
        """For each scene, its segments' labels."""
        return [parse.labels for parse in self.parse(X)]

    def score(self, X: Iterable[Scene], y: Iterable[Sequence[Any]]) -> float:
        """The share of segments whose labels are right."""
        found = self.predict(X)
        gold = _flat_labels(y, list(map(len, found)))
        return metrics.label_report(gold, chain.from_iterable(found)).score
