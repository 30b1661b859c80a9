import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load
from scipy import optimize, sparse, special

import deepnlp
from deepnlp import MLPClassifier, optim
from tests.support.corpora import clusters

XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 10), np.array([0, 1, 1, 0] * 10)
ACTIVATIONS = {
    "tanh": np.tanh,
    "logistic": special.expit,
    "hard-tanh": lambda z: np.clip(z, -1, 1),
    "softsign": lambda z: z / (1 + abs(z)),
    "rectifier": lambda z: np.maximum(z, 0),
}


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_probabilities_and_loss_match_numpy(activation):
    X, y = clusters(40, 0)
    model = MLPClassifier(hidden=5, activation=activation, optimizer="lbfgs", epochs=2, l2=0.1).fit(
        X, y
    )
    w = load(model.to_bytes())
    hidden = ACTIVATIONS[activation](X @ w["hidden.0.weights"] + w["hidden.0.bias"])
    p = special.softmax(hidden @ w["output.weights"] + w["output.bias"], axis=1)
    np.testing.assert_allclose(model.predict_proba(X), p, atol=1e-5)

    penalty = 0.05 * ((w["hidden.0.weights"] ** 2).sum() + (w["output.weights"] ** 2).sum())
    loss = -np.log(p[range(40), np.searchsorted(model.classes_, y)]).mean() + penalty
    assert model.history_[-1]["loss"] == pytest.approx(loss, rel=1e-5)


def test_xor_needs_a_hidden_layer():
    assert MLPClassifier(hidden=()).fit(*XOR).score(*XOR) <= 0.75
    assert MLPClassifier().fit(*XOR).score(*XOR) == 1


def test_no_signal_gives_a_loss_of_log_k_and_huge_logits_stay_finite():
    model = MLPClassifier(hidden=(), epochs=1, batch_size=3).fit(np.zeros((3, 2)), [0, 1, 2])
    assert model.history_[0]["loss"] == pytest.approx(np.log(3))
    probabilities = model.predict_proba([[1e6, -1e6]])
    assert sorted(probabilities[0]) == [0, 0, 1]


@pytest.mark.parametrize("to_input", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
@pytest.mark.parametrize(
    "optimizer", ["sgd", optim.AdaGrad(learning_rate=0.3), "adam", "lbfgs", "cg"], ids=str
)
def test_every_optimizer_reaches_scipys_optimum_of_logistic_regression(optimizer, to_input):
    X, labels = clusters(200, 0, (0, 1, 2))
    X = np.where(abs(X) > 0.7, X / 3, 0)

    def objective(flat):
        weights, bias = flat[:18].reshape(6, 3), flat[18:]
        log_p = special.log_softmax(X @ weights + bias, axis=1)
        return -log_p[range(200), labels].mean() + 0.05 * (weights**2).sum()

    best = optimize.minimize(objective, np.zeros(21), method="L-BFGS-B")
    model = MLPClassifier(hidden=(), optimizer=optimizer, l2=0.1, epochs=300)
    w = load(model.fit(to_input(X), labels).to_bytes())
    found = np.concatenate([w["output.weights"].ravel(), w["output.bias"].ravel()])
    assert objective(found) == pytest.approx(best.fun, rel=2e-3)


@pytest.mark.parametrize("to_input", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
def test_input_dropout_zeroes_and_rescales(to_input):
    X, y = to_input(np.tile([[1.0], [-1.0]], (10_000, 1))), 10_000 * [1, 0]
    model = MLPClassifier(hidden=(), epochs=1).fit(X, y)
    logit = special.logit(model.predict_proba([[1]])[0, 1])
    model.set_params(input_dropout=0.25, learning_rate=1e-9).partial_fit(X, y)
    expected = 0.25 * np.log(2) - 0.75 * special.log_expit(logit / 0.75)
    assert model.history_[-1]["loss"] == pytest.approx(expected, rel=0.02)


def test_l1_zeroes_the_weights_of_noise():
    model = MLPClassifier(hidden=(), l1=0.1, optimizer="sgd", batch_size=400, epochs=200).fit(
        *clusters(400, 0)
    )
    weights = load(model.to_bytes())["output.weights"]
    assert (weights[3:] == 0).all()
    assert (np.diag(weights) > 0.1).all()


@pytest.mark.parametrize(("activation", "gain"), [("tanh", 1), ("logistic", 4)])
def test_glorot_initialisation(activation, gain):
    model = MLPClassifier(hidden=300, activation=activation, epochs=1, learning_rate=1e-12)
    weights = load(model.fit(np.ones((2, 100)), [0, 1]).to_bytes())["hidden.0.weights"]
    radius = gain * np.sqrt(6 / 400)
    assert abs(weights).max() == pytest.approx(radius, rel=0.01)
    assert weights.std() == pytest.approx(radius / np.sqrt(3), rel=0.02)


def test_sparse_and_other_tables_give_the_dense_result():
    X, y = clusters(60, 0)
    X[abs(X) < 1] = 0
    model = MLPClassifier().fit(X, y)
    for table in (
        sparse.csr_matrix(X),
        sparse.coo_array(X),
        pd.DataFrame(X),
        X.tolist(),
        np.asfortranarray(X, float),
    ):
        np.testing.assert_allclose(model.predict_proba(table), model.predict_proba(X), atol=1e-6)


def test_a_million_sparse_columns_are_not_made_dense():
    y = np.arange(5000) % 2
    X = sparse.csr_array((np.ones(5000), y * 999_999, np.arange(5001)), shape=(5000, 1_000_000))
    assert MLPClassifier(hidden=(), epochs=2).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("labels", [(10, -3, 2), ("NA", "1", ""), (0.5, 2.0, -1.0), (True, False)])
def test_labels_come_back_as_given(labels):
    X, y = clusters(60, 0, labels)
    model = deepnlp.load(MLPClassifier().fit(X, pd.Series(y)).to_bytes())
    assert model.classes_.tolist() == sorted(labels)
    assert [(type(label), label) for label in model.predict(X).tolist()] == [
        (type(label), label) for label in y
    ]


def test_probabilities_follow_the_sorted_classes_after_new_labels():
    X, y = clusters(100, 0, ("m", "z", "a"))
    model = MLPClassifier().fit(*clusters(100, 1, ("m", "z"))).partial_fit(X, y)
    assert model.classes_[model.predict_proba(X).argmax(axis=1)].tolist() == y


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0, 1], [np.nan, 1]], [0, 1], "row 1 of X holds NaN"),
        (sparse.csr_array([[0, 0], [0, 0], [np.inf, 1]]), [0, 1, 1], "row 2 of X holds infinity"),
        ([[1e300]], [0], "too large for float32"),
        ([[0], [1, 2]], [0, 1], "table of numbers"),
        ([0, 1], [0, 1], "a row for each example"),
        ([[0], [1]], [0, "a"], "all strings or all numbers"),
        ([[0], [1]], ["a", None], "none missing"),
        ([[0], [1]], [0, np.nan], "NaN"),
    ],
)
def test_bad_data_is_named(X, y, message):
    with pytest.raises(deepnlp.InputError, match=message):
        MLPClassifier().fit(X, y)


def test_the_number_of_columns_is_checked():
    with pytest.raises(deepnlp.InputError, match="X has 3 columns, but the model takes 2"):
        MLPClassifier(epochs=1).fit(*XOR).predict([[1, 2, 3]])


def test_a_quantized_model_does_not_round_the_callers_numbers():
    X = np.random.default_rng(0).standard_normal((200, 64)) * [300, *63 * [1]]
    model = MLPClassifier(hidden=128, epochs=3).fit(X, X[:, 1] > 0).quantize()
    as_sparse = model.predict_proba(sparse.csr_array(X))
    assert model.predict_proba(X) == pytest.approx(as_sparse, abs=1e-4)
