"""Belief nets and stacked autoencoders."""

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load
from scipy import sparse
from scipy.special import expit, log_expit, logsumexp
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import deepnlp
from deepnlp import DBN, InputError, StackedAutoencoder
from tests.models.boltzmann.test_rbm import all_states, assert_drawn_from, log_marginal, numbers
from tests.support.corpora import noisy_bits, patterns

stacks = pytest.mark.parametrize("cls", [DBN, StackedAutoencoder])


def log_bernoulli(inputs, states):
    """Of each of the states, given each row of inputs."""
    return log_expit(inputs) @ states.T + log_expit(-inputs) @ (1 - states.T)


def enumerate_net(dbn):
    """log P(v, h) and the recognition weights' log q(h | v), with a row for each v."""
    w = {name: value.astype(float) for name, value in load(dbn.to_bytes()).items()}
    V, H = map(all_states, w["rbm.0.weights"].shape)
    prior = log_marginal(w["rbm.1.weights"], w["rbm.1.visible_bias"].ravel(), w["rbm.1.bias"][0])
    down = log_bernoulli(H @ w["rbm.0.weights"].T + w["rbm.0.visible_bias"].T, V)
    return down.T + prior, log_bernoulli(V @ w["hidden.0.weights"] + w["hidden.0.bias"], H)


def test_samples_follow_the_generative_model():
    dbn = DBN(hidden=(3, 3), pretrain_epochs=10).fit(noisy_bits(1000, 0))
    assert_drawn_from(np.exp(enumerate_net(dbn)[0]).sum(axis=1), dbn.sample(50_000, steps=100))


def test_wake_sleep_unties_the_weights_and_raises_the_bound_on_the_likelihood():
    X = noisy_bits(2000, 0)
    bounds = []
    for epochs in (0, 100):
        dbn = DBN(hidden=(4, 4), pretrain_epochs=8, wake_sleep_epochs=epochs, k=5)
        w = load(
            dbn.set_params(wake_sleep_learning_rate=0.05 if epochs else None).fit(X).to_bytes()
        )
        assert (w["hidden.0.weights"] == w["rbm.0.weights"]).all() == (epochs == 0)
        assert (w["hidden.1.weights"] == w["rbm.1.weights"]).all()
        joint, q = enumerate_net(dbn)
        bounds.append((np.exp(q) * (joint - q)).sum(axis=1)[numbers(X)].mean())
        assert bounds[-1] <= logsumexp(joint, axis=1)[numbers(X)].mean()
    source = np.log(np.bincount(numbers(X))[numbers(X)] / len(X)).mean()
    assert source - bounds[1] < (source - bounds[0]) / 2


def test_fine_tuning_changes_the_way_up_and_leaves_the_generator():
    X, y = patterns(200, 0)
    dbn = DBN(hidden=(8, 6), pretrain_epochs=5).fit(X)
    w, samples = load(dbn.to_bytes()), dbn.sample(20, steps=5)
    H = expit(X @ w["rbm.0.weights"] + w["rbm.0.bias"])
    codes = expit(H @ w["rbm.1.weights"] + w["rbm.1.bias"])
    np.testing.assert_allclose(dbn.transform(X), codes, atol=1e-6)
    assert dbn.partial_fit(X, y).score(X, y) == 1
    assert (dbn.sample(20, steps=5) == samples).all()
    assert abs(dbn.transform(X) - codes).max() > 0.1


def test_a_lower_autoencoder_does_not_depend_on_those_above():
    X, _ = patterns(100, 0)
    short, tall = (StackedAutoencoder(hidden=h, pretrain_epochs=3).fit(X) for h in ([8], [8, 5]))
    assert (short.components_ == tall.components_).all()
    assert tall.transform(X).shape == (100, 5)


@stacks
@pytest.mark.parametrize("to_input", [np.asarray, sparse.csr_array])
def test_unlabeled_rows_teach_the_layers(cls, to_input):
    X, y = patterns(300, 0, (7, 8, 9))
    few = [label if y.index(label) == row else None for row, label in enumerate(y)]
    model = cls(hidden=(24, 24), pretrain_epochs=40).fit(to_input(X), few)
    assert model.predict(X).tolist() == y
    pipeline = make_pipeline(
        cls(hidden=(24, 24), pretrain_epochs=40, epochs=1), LogisticRegression()
    )
    assert pipeline.fit(to_input(X), y).score(X, y) == 1


@pytest.mark.parametrize("dtype", [None, "Int64", "category"])
def test_pandas_missing_values_are_no_label(dtype):
    X, _ = patterns(3, 0)
    model = DBN(hidden=4, pretrain_epochs=1, epochs=1).fit(X, pd.Series([0, 1, None], dtype=dtype))
    assert model.classes_.tolist() == [0, 1]
    assert len(model.partial_fit(2 * X[:2], model.classes_).history_) == 2


@pytest.mark.parametrize(
    "model",
    [
        DBN(hidden=(6, 5), pretrain_epochs=2, wake_sleep_epochs=2, persistent=True, epochs=2),
        StackedAutoencoder(hidden=(6, 5, 4), pretrain_epochs=2, reconstruction="sampled", epochs=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_run_resumes_from_within_any_stage(model, tmp_path, interrupt_after):
    X, y = patterns(100, 0)
    expected = model.fit(X, y).to_bytes()
    for epoch in range(1, 9):
        with interrupt_after(epoch):
            model.fit(X, y, checkpoint=tmp_path / str(epoch))
        assert model.fit(X, y, checkpoint=tmp_path / str(epoch)).to_bytes() == expected
    assert deepnlp.load(expected).to_bytes() == expected


@stacks
def test_misuse_is_named(cls):
    X, y = patterns(30, 0)
    small = {"hidden": 4, "pretrain_epochs": 1}
    for call, message in [
        (lambda: cls(**small).fit(X).predict(X), "has no labels"),
        (lambda: cls(**small, epochs=1).fit(X, y).partial_fit(X), "give y"),
        (lambda: cls(**small, epochs=3).fit(X), "epochs does not apply.*without labels"),
        (lambda: cls(pretrain_epochs=0).fit(X), "nothing to learn"),
        (lambda: cls(hidden=()).fit(X, y), "at least one layer"),
        (lambda: cls().fit(X, validation=(X, y)), "validation needs labels"),
        (lambda: cls().fit(X, [1, None, *y[2:]]), "all strings or all numbers"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
