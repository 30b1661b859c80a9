import numpy as np
import pytest

from deepnlp import InputError, Scene, SceneParser
from tests.support.corpora import scenes
from tests.support.oracles import saved_tensors


@pytest.fixture(scope="module")
def model():
    return SceneParser(dim=16).fit(*scenes(200, 0))


def segments_below(merges):
    nodes = [{segment} for segment in range(len(merges) + 1)]
    for left, right in merges:
        nodes.append(nodes[left] | nodes[right])
    return nodes


def naive_merges(tensors, features, edges):
    """Rescans every pair of nodes for each merge."""

    def layer(name, x):
        return np.tanh(x @ tensors[f"{name}.weights"] + tensors[f"{name}.bias"][0])

    live = {number: ({number}, layer("segments", row)) for number, row in enumerate(features)}
    merges = []
    while len(live) > 1:
        parents = {
            (a, b): layer("cell", np.concatenate([live[a][1], live[b][1]]))
            for a in live
            for b in live
            if min(live[a][0]) < min(live[b][0])
            and any({*edge} & live[a][0] and {*edge} & live[b][0] for edge in edges)
        }
        a, b = max(parents, key=lambda pair: parents[pair] @ tensors["merit"][:, 0])
        live[len(features) + len(merges)] = live.pop(a)[0] | live.pop(b)[0], parents[a, b]
        merges.append([a, b])
    return merges


def test_each_merge_is_the_best_of_the_adjacent_pairs(model):
    rng = np.random.default_rng(0)
    for size in (1, 2, 5, 12):
        spanning = [(segment, rng.integers(segment)) for segment in range(1, size)]
        edges = spanning + rng.integers(size, size=(size, 2)).tolist()
        scene = Scene(rng.normal(size=(size, 4)), edges)
        assert model.parse([scene])[0].merges.tolist() == naive_merges(saved_tensors(model), *scene)


def test_regions_are_completed_before_they_are_joined(model):
    X, y = scenes(100, 1)
    whole = [
        {0, 1} in (nodes := segments_below(parse.merges)) and {2, 3, 4, 5} in nodes
        for parse, labels in zip(model.parse(X), y, strict=True)
        if labels[0] != labels[-1]
    ]
    assert np.mean(whole) > 0.95


def test_a_segment_is_labelled_with_the_help_of_its_region():
    X, y = scenes(300, 1, noise=0.7)
    model = SceneParser(dim=16).fit(*scenes(600, 0, noise=0.7))
    best_alone = [model.classes_[scene.features[:, :3].argmax(axis=1)] for scene in X]
    assert model.score(X, y) > np.mean(np.array(best_alone) == y) + 0.04


def test_parts_that_do_not_touch_still_make_one_tree(model):
    (parse,) = model.parse([Scene(np.eye(4), [(3, 0)])])
    assert segments_below(parse.merges)[-1] == {0, 1, 2, 3}
    assert parse.labels == model.classes_[parse.probabilities.argmax(axis=1)].tolist()


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (Scene(np.eye(4), [(0, 4)]), "names segment 4, but they are numbered 0 to 3"),
        (Scene(np.eye(4), [(0, 2**40)]), "numbered 0 to 3"),
        (Scene(np.eye(4), np.eye(4, dtype=int)), "pairs of segments"),
        (Scene(np.eye(4), [(0.5, 1)]), "pairs of segments"),
        (Scene(np.eye(3), []), "have 4 features, but these have 3"),
        (Scene(np.full((2, 4), np.nan), []), "scene 0: .*NaN"),
        (Scene(np.zeros((0, 4)), []), "from 1 to 2000 segments"),
        (Scene(np.zeros((2001, 4)), []), "from 1 to 2000 segments"),
    ],
)
def test_a_bad_scene_is_named(model, scene, message):
    with pytest.raises(InputError, match=message):
        model.predict([scene])
