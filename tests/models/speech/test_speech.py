import itertools

import numpy as np
import pytest
from safetensors.numpy import load
from scipy.special import expit, log_softmax

import deepnlp
from deepnlp import AcousticModel, InputError
from tests.support.corpora import speech

SMALL = {"hidden": 12, "window": 3, "states": 2, "pretrain_epochs": 1}
UNITS = ["down", "up"]


@pytest.fixture(scope="module")
def weak():
    """It is unsure, so that every term of a path's score matters."""
    return AcousticModel(**SMALL, epochs=2, insertion_penalty=0.2).fit(*speech(30, 0))


def emissions(model, frames):
    """log P(state | x) - log P(state)"""
    w = load(model.to_bytes())
    padded = np.pad(frames, [(1, 1), (0, 0)], "edge")
    windows = np.hstack([padded[:-2], padded[1:-1], padded[2:]])
    x = (windows - w["input.means"]) / w["input.deviations"]
    hidden = expit(x @ w["hidden.0.weights"] + w["hidden.0.bias"])
    return log_softmax(hidden @ w["output.weights"] + w["output.bias"], axis=1) - np.log1p(
        w["state_counts"]
    )


def best_path(scores, units):
    """Over every way to give each state a frame or more: the score, and where the states start."""
    states = [2 * unit + state for unit in units for state in (0, 1)]
    paths = []
    for cuts in itertools.combinations(range(1, len(scores)), len(states) - 1):
        path = np.repeat(states, np.diff([0, *cuts, len(scores)]))
        paths.append((scores[range(len(scores)), path].sum(), [0, *cuts, len(scores)]))
    return max(paths)


def log_bigram(transcripts):
    counts = np.zeros((3, 3))
    for transcript in transcripts:
        for pair in itertools.pairwise([0, *(1 + UNITS.index(unit) for unit in transcript), 0]):
            counts[pair] += 1
    unigram = (counts.sum(axis=0) + 1) / (counts.sum() + 3)
    return np.log((counts + unigram) / (counts.sum(axis=1, keepdims=True) + 1))


@pytest.mark.parametrize(("lm_weight", "penalty"), [(0, 0), (0.3, 0.1), (1, 0)])
def test_decoding_finds_the_best_of_all_paths(weak, lm_weight, penalty):
    model = deepnlp.load(weak.to_bytes()).set_params(lm_weight=lm_weight, insertion_penalty=penalty)
    bigram = log_bigram(speech(30, 0)[1])
    candidates = [units for n in (1, 2, 3, 4) for units in itertools.product((0, 1), repeat=n)]
    X = list(np.random.default_rng(0).normal(1, 3, size=(15, 8, 3)))
    for frames, heard in zip(X, model.predict(X), strict=True):
        scores = emissions(model, frames)
        totals = []
        for units in candidates:
            pairs = itertools.pairwise([0, *(unit + 1 for unit in units), 0])
            language = lm_weight * sum(bigram[pair] for pair in pairs) - penalty * len(units)
            totals.append(best_path(scores, units)[0] + language)
        assert heard == [UNITS[unit] for unit in candidates[np.argmax(totals)]]


def test_alignment_finds_the_best_path_through_the_transcript(weak):
    for frames in np.random.default_rng(1).normal(1, 3, size=(10, 11, 3)):
        edges = best_path(emissions(weak, frames), [1, 1, 0])[1][::2]
        expected = list(zip(edges[:-1], edges[1:], ["up", "up", "down"], strict=True))
        assert weak.align([frames], ["up up down"]) == [expected]


def test_training_on_strings_alone_finds_the_boundaries():
    X, y = speech(150, 0, longest=4)
    model = AcousticModel(hidden=48, window=3, states=4, pretrain_epochs=2).fit(X, y)
    assert model.score(*speech(50, 1, longest=8)) > 0.98
    glide = np.linspace(1, 3, 8)[:, None] * [1, 0, 0]
    slow = np.linspace(1, 3, 11)[:, None] * [0, 1, 0]
    assert model.align([np.vstack([glide, slow])], ["up down"]) == [[(0, 8, "up"), (8, 19, "down")]]


def test_units_keep_their_type_and_short_utterances_have_none():
    X, y = speech(40, 0, words=(3, 10), longest=1)
    model = AcousticModel(**SMALL, epochs=30).fit(X, y)
    assert model.classes_ == [3, 10]
    assert model.predict([X[0], X[0][:1], X[0][:0]]) == [y[0], [], []]


def test_continuing_adds_to_the_priors(weak):
    X, y = speech(10, 1, words=["up"])
    more = deepnlp.load(weak.to_bytes()).partial_fit(X, y)
    added = load(more.to_bytes())["state_counts"] - load(weak.to_bytes())["state_counts"]
    assert added.reshape(2, 2).sum(axis=1).tolist() == [0, sum(map(len, X))]


def test_a_changed_penalty_is_saved(weak):
    changed = deepnlp.load(weak.to_bytes()).set_params(insertion_penalty=500)
    loaded = deepnlp.load(changed.to_bytes())
    assert loaded.insertion_penalty == 500
    heard = loaded.set_params(insertion_penalty=None).predict(speech(20, 1)[0])
    assert set(map(len, heard)) == {1}
    with pytest.raises(InputError, match="insertion_penalty must be"):
        changed.set_params(insertion_penalty=-1).to_bytes()


def test_misuse_is_named(weak):
    X, y = speech(3, 0)
    for call, message in [
        (lambda: weak.predict(X[0]), "list of matrices"),
        (lambda: weak.predict([np.ones((9, 4))]), "4 features, but the model takes 3"),
        (lambda: weak.predict([X[0], np.ones((9, 4))]), "utterance 1 has 4 features"),
        (lambda: weak.predict([X[0], X[1] - np.inf]), "utterance 1 holds NaN or infinity"),
        (lambda: weak.align(X[:1], ["sideways"]), "has not learned"),
        (lambda: weak.align(X[:1], [30 * ["up"]]), "too few for 30 units"),
        (lambda: AcousticModel().fit(X, [y[0], "", y[2]]), "transcript 1 is empty"),
        (lambda: AcousticModel().fit(X, [1, 2, 3]), "a list of units or a string"),
        (lambda: AcousticModel(window=4).fit(X, y), "must be odd"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
