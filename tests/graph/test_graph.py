"""Users' own models."""

import pickle
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
import scipy.special

import deepnlp
from deepnlp import InputError, graph, optim
from tests.support.commands import run
from tests.support.corpora import clusters

pytestmark = pytest.mark.every_isa

RANKING = Path(__file__).parents[2] / "examples" / "ranking.py"
ARRAY = np.linspace(-1, 2, 12).reshape(3, 4)
SPARSE = scipy.sparse.csr_matrix([[0, 2.0, 0], [0, 0, 0], [1, 0, -1]])


def crf_by_enumeration(scores, transitions, tags):
    def score(path):
        states = [0, *(tag + 1 for tag in path), 0]
        return scores[range(len(path)), path].sum() + transitions[states[:-1], states[1:]].sum()

    paths = map(list, np.ndindex(*[scores.shape[1]] * len(tags)))
    return scipy.special.logsumexp([score(path) for path in paths]) - score(tags)


def crf(x, y):
    scores, transitions = x[:, :3], np.concatenate([x, y[:1]])
    first = crf_by_enumeration(scores[:2], transitions, [2, 0])
    return [[first + crf_by_enumeration(scores[2:], transitions, [1])]]


# Each takes two 3 x 4 operands. A single function serves for NumPy too.
EXPRESSIONS = {
    "sums": [lambda x, y: 1 - x + (y + 2) - (y - 0.5) * 3 + (2 + -x)],
    "products": [lambda x, y: x * y * x / (y * y + 1) / 2 + 3 / (x * x + 1)],
    "arrays": [lambda x, y: (ARRAY - x) * ARRAY + ARRAY[0] * y + ARRAY[:, :1] / (y**2 + 1)],
    "repeats": [lambda x, y: (x + y[:1]) * y[:, 1:2] - y[1:2, 2:3] + (y[:, :1] - x)],
    "powers": [lambda x, y: x**3 + x**4 + x**7 + x**0 + x**1 + (y**2 + 1) ** 0.5 + abs(y) ** 1.7],
    "negative powers": [lambda x, y: (x**2 + 1) ** -2 + (y**2 + 1) ** -0.5],
    "transposes": [lambda x, y: (x @ y.T) @ x + y @ (x.T @ y) + (ARRAY @ x.T) @ (x @ x.T) @ y],
    "array products": [lambda x, y: ARRAY.T @ x + y.T @ ARRAY],
    "slices": [lambda x, y: x[::-1, 1:3] * y[[2, 2, 0]][:, -2:] + x[1:2, :2]],
    "reshape": [lambda x, y: x.reshape(6, -1) * y.reshape(-1, 2)],
    "windows": [
        lambda x, y: (x * y)[np.array([[0, 2], [2, 2]])],
        lambda x, y: (x * y)[[0, 2, 2, 2]].reshape(2, 8),
    ],
    "reductions": [
        lambda x, y: x.sum(0) * y + y.mean(1) * x + (x * y).mean() + x.sum(),
        lambda x, y: x.sum(0) * y + y.mean(1)[:, None] * x + (x * y).mean() + x.sum(),
    ],
    "joins": [
        lambda x, y: graph.concatenate([graph.concatenate([x, y, ARRAY], axis=0)] * 2),
        lambda x, y: np.hstack([np.vstack([x, y, ARRAY])] * 2),
    ],
    "activations": [
        lambda x, y: graph.tanh(x) * graph.logistic(y) + graph.softsign(x) + graph.hard_tanh(2 * y),
        lambda x, y: np.tanh(x) * scipy.special.expit(y) + x / (1 + abs(x)) + np.clip(2 * y, -1, 1),
    ],
    "exponentials": [
        lambda x, y: graph.log(graph.exp(x) + graph.sqrt(y * y + 1)) + graph.softplus(30 * x),
        lambda x, y: np.log(np.exp(x) + np.sqrt(y * y + 1)) + np.logaddexp(0, 30 * x),
    ],
    "hinges": [
        lambda x, y: graph.maximum(x, y) + graph.rectifier(x) + graph.maximum(y, 0.25),
        lambda x, y: np.maximum(x, y) + np.maximum(x, 0) + np.maximum(y, 0.25),
    ],
    "row by row": [
        lambda x, y: graph.vecmat(x[:, :2], graph.normalize(y)),
        lambda x, y: np.einsum(
            "nk,nkm->nm", x[:, :2], (y / np.linalg.norm(y, axis=1)[:, None]).reshape(3, 2, 2)
        ),
    ],
    "softmax": [
        lambda x, y: graph.softmax(x * y) * x,
        lambda x, y: scipy.special.softmax(x * y, axis=1) * x,
    ],
    "affine": [
        lambda x, y: graph.affine(x[:, :3], y, x[0], "tanh") + graph.affine(SPARSE, y, x[-1]),
        lambda x, y: np.tanh(x[:, :3] @ y + x[0]) + SPARSE @ y + x[-1],
    ],
    "bags": [
        lambda x, y: graph.bag_sum(x, [[0, 0], [], [2]]) * graph.bag_sum(y, [[1]], [[0.5]]),
        lambda x, y: np.array([2 * x[0], 0 * x[0], x[2]]) * y[1] / 2,
    ],
    "softmax loss": [
        lambda x, y: graph.softmax_loss(x + y, [3, 0, 1]),
        lambda x, y: -scipy.special.log_softmax(x + y, axis=1)[[0, 1, 2], [3, 0, 1]][:, None],
    ],
    "crf": [
        lambda x, y: graph.crf_loss(x[:, :3], graph.concatenate([x, y[0]], 0), [2, 0, 1], [2, 1]),
        crf,
    ],
}


@pytest.fixture
def model():
    model = graph.Model()
    model.weights("x", 3, 4, radius=1)
    model.table("y", 3, 4, radius=1)
    return model


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_values_match_numpy_and_gradients_match_finite_differences(name, model):
    ours, theirs = EXPRESSIONS[name][0], EXPRESSIONS[name][-1]
    x, y = model.parameters.values()
    expected = np.array(theirs(x.numpy().astype(float), y.numpy().astype(float)))
    found = model.evaluate(ours, x, y)
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=2e-5, atol=2e-5)

    def loss():
        return ours(x, y) * np.random.default_rng(0).normal(size=expected.shape)

    assert max(model.check_gradients(loss).values()) < 1e-6
    fast, exact = model.gradients(loss), model.gradients(loss, dtype="float64")
    for parameter in "xy":
        assert (fast[parameter].dtype, exact[parameter].dtype) == (np.float32, np.float64)
        assert np.abs(exact[parameter]).max() > 0.01
        np.testing.assert_allclose(fast[parameter], exact[parameter], rtol=1e-4, atol=1e-4)


def test_the_check_blames_the_parameter_whose_gradient_was_cut_even_in_a_large_table(model):
    table = model.table("large", 50_000, 4)
    x, y, _ = model.parameters.values()
    errors = model.check_gradients(lambda: x * y + table[[7]] * graph.stop_gradient(table[[7]]))
    assert errors["large"] > 0.1 and max(errors["x"], errors["y"]) < 1e-6


def test_the_check_notices_one_detached_row(model):
    table = model.table("large", 5000, 10)
    assert model.check_gradients(lambda: table.numpy()[[3]] * table[[7]])["large"] > 0.01


def test_extreme_operands(model):
    x, _ = model.parameters.values()
    assert model.evaluate(graph.maximum, [[1.5, -3]], -np.inf).tolist() == [[1.5, -3]]
    assert model.evaluate(graph.maximum, 1e-9, [[-1.0]]) == np.float32(1e-9)
    gradient = model.gradients(lambda: graph.rectifier(x) ** 1.5)["x"]
    np.testing.assert_allclose(gradient, 1.5 * np.maximum(x.numpy(), 0) ** 0.5, rtol=1e-4)


def test_noise_follows_the_seed():
    draws = [
        graph.Model(random_state=seed).evaluate(lambda: graph.rng().random()) for seed in (0, 0, 1)
    ]
    assert draws[0] == draws[1] != draws[2]


def test_noise_stands_still_for_a_check_and_is_off_in_evaluation(model):
    x, y = model.parameters.values()

    def loss():
        return graph.dropout(x * y, 0.5) * graph.rng().normal(size=(3, 4))

    assert max(model.check_gradients(loss).values()) < 1e-6
    assert 0 < np.count_nonzero(model.gradients(loss)["x"]) < 12
    np.testing.assert_array_equal(model.evaluate(graph.dropout, x, 0.5), x.numpy())


def test_the_ranking_example_agrees_with_the_derivation_by_hand(capsys):
    example = runpy.run_path(str(RANKING))
    model = graph.Model()
    loss = example["build"](model, 9)
    u = model.parameters["u"]
    u.assign(u.numpy() * 20)
    windows = np.random.default_rng(0).integers(9, size=(30, 3))
    batch = windows, example["corrupt"](windows, 9, np.random.default_rng(1))
    satisfied = model.evaluate(loss, *batch).ravel() == 0
    assert 0 < satisfied.sum() < 30

    by_hand = example["gradients_by_hand"](model, *batch)
    for name, gradient in model.gradients(loss, *batch, dtype="float64").items():
        np.testing.assert_allclose(gradient, by_hand[name], atol=1e-12)
    at_rest = model.gradients(loss, *(part[satisfied] for part in batch))
    assert not any(gradient.any() for gradient in at_rest.values())
    u.assign(np.zeros(u.shape))
    assert (model.evaluate(loss, *batch) == 1).all()

    example["main"]()
    first, last = (float(word) for word in capsys.readouterr().out.split()[1:5:3])
    assert last < first / 3


def classifier(**options):
    model = graph.Model(**options)
    W, b = model.weights("W", 6, 3), model.bias("b", 3)

    def loss(X, y):
        return graph.softmax_loss(graph.affine(X, W, b), y)

    return model, loss


DATA = clusters(200, 0, labels=(0, 1, 2))


@pytest.mark.parametrize("optimizer", ["adam", "adagrad", optim.SGD(average=0.5), "lbfgs", "cg"])
def test_every_optimizer_trains(optimizer):
    model, loss = classifier()
    model.fit(loss, *DATA, optimizer=optimizer, epochs=100, l2=1e-4)
    assert model.evaluate(loss, *DATA).mean() < 0.1


def test_logistic_regression_reaches_the_built_in_models_optimum():
    model, loss = classifier()
    options = {"optimizer": optim.LBFGS(tolerance=1e-9), "l2": 0.1}
    model.fit(loss, scipy.sparse.coo_matrix(DATA[0]), DATA[1], **options)
    built_in = deepnlp.MLPClassifier(hidden=(), **options).fit(*DATA)
    assert model.history_[-1]["loss"] == pytest.approx(built_in.history_[-1]["loss"], rel=1e-4)


def test_a_step_leaves_a_tables_other_rows_alone():
    model = graph.Model()
    table = model.table("table", 5, 2)
    before = table.numpy()
    model.fit(lambda ids: (table[ids] - 1) ** 2, [1, 3])
    assert (table.numpy() != before).any(axis=1).tolist() == [False, True, False, True, False]


def test_validation_sees_the_weights_in_training_and_keeps_the_best():
    model, loss = classifier()
    wrong = DATA[0], np.roll(DATA[1], 1)
    model.fit(loss, *DATA, validation=wrong, epochs=500, patience=2, learning_rate=0.05)
    scores = [epoch["score"] for epoch in model.history_]
    assert len(scores) < 20 and scores[-1] < max(scores)
    assert -model.evaluate(loss, *wrong).mean() == pytest.approx(max(scores), rel=1e-5)

    W = model.parameters["W"]
    model.fit(loss, *DATA, validation=lambda: np.abs(W.numpy()).sum(), epochs=3)
    assert model.history_[-1]["score"] == pytest.approx(np.abs(W.numpy()).sum())


def test_an_interrupted_run_changes_nothing_and_resumes_to_the_same_bytes(tmp_path):
    def train(model, loss, fails_at=None, **options):
        calls = []

        def noisy(X, y):
            calls.append(len(X))
            if len(calls) == fails_at:
                raise KeyboardInterrupt
            return loss(X + graph.rng().normal(size=X.shape), y)

        model.fit(noisy, *DATA, epochs=4, batch_size=100, **options)
        return len(calls)

    whole, interrupted = classifier(n_threads=1), classifier(n_threads=2)
    train(*whole)
    with pytest.raises(KeyboardInterrupt):
        train(*interrupted, fails_at=6, checkpoint=tmp_path / "c")
    assert interrupted[0].to_bytes() == classifier()[0].to_bytes()
    assert train(*interrupted, checkpoint=tmp_path / "c") == 4
    assert interrupted[0].to_bytes() == whole[0].to_bytes()


def test_saving_loading_and_growing(tmp_path):
    model, loss = classifier(random_state=3)
    model.bias("history", 1).assign([[5]])
    model.fit(loss, *DATA).save(tmp_path / "m")
    for copy in (deepnlp.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        assert copy.to_bytes() == model.to_bytes() and copy.history_ == model.history_
        W = copy.weights("W", 6, 3)
        copy.weights("new", 3, 3)
        np.testing.assert_array_equal(W.numpy(), model.parameters["W"].numpy())
        assert copy.parameters["history"].numpy() == 5
    assert "graph" in run("info", tmp_path / "m")[0]


def test_threads_evaluate_one_model():
    model, loss = classifier()
    expected = model.evaluate(loss, *DATA)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: model.evaluate(loss, *DATA), range(40)))
    assert all((result == expected).all() for result in results)


def test_divergence_is_an_error(model):
    x, _ = model.parameters.values()
    with pytest.raises(deepnlp.DivergenceError):
        model.fit(lambda: graph.log(x))
    assert np.isfinite(x.numpy()).all()


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (lambda x: x @ x, "n x k by k x m.* 3 x 4 and 3 x 4"),
        (lambda x: x[:, :1] - [1, 2, 3], "one shape.* 3 x 1 and 1 x 3"),
        (lambda x: x[[0, 3]], "from 0 to 2, not 3"),
        (lambda x: x[[-1]], "from 0 to 2, not -1"),
        (lambda x: x[[2**32]], "below 2\\*\\*31"),
        (lambda x: x[[0.5]], "must be integers"),
        (lambda x: x[[]], "at least one"),
        (lambda x: x[:, 2:2], "at least one of the columns"),
        (lambda x: x[:, 4], "outside an axis of size 4"),
        (lambda x: x.reshape(5, -1), "keep every element"),
        (lambda x: x + x.T, "only on one side of @"),
        (lambda x: x + [np.nan], "NaN"),  # noqa: RUF005
        (lambda x: np.asarray(x), "NumPy cannot differentiate"),
        (lambda x: graph.softmax_loss(x, [0, 1]), "3 rows of scores but 2 labels"),
        (lambda x: graph.softmax_loss(x, [0, 1, 4]), "label must be from 0 to 3"),
        (lambda x: graph.crf_loss(x, np.ones((5, 5)), [0, 0, 0], [2, 2]), "add up to 3"),
        (lambda x: graph.crf_loss(x, np.ones((5, 5)), [0, 0, 0], [3, 0]), "cannot be empty"),
        (lambda x: graph.crf_loss(x, x, [0, 0, 0], [3]), "k \\+ 1"),
        (lambda x: graph.bag_sum(x, [[0]], [[1, 2]]), "a number for each member"),
        (lambda x: graph.affine(x[:, :3], x, activation="relu"), "no activation 'relu'"),
        (lambda x: graph.dropout(x, 1), "below 1"),
        (lambda x: x * graph.Model().bias("other", 4), "belongs to another model"),
        (lambda x: x._model.bias("late", 1), "beforehand"),
        (lambda x: x._model.evaluate(lambda: x), "already running"),
        (lambda x: 1.0, "must return a tensor"),
    ],
)
def test_mistakes_are_named(expression, message, model):
    with pytest.raises(InputError, match=message):
        model.gradients(lambda: expression(model.parameters["x"]))


def test_a_tensor_cannot_outlive_its_call_and_data_must_line_up(model):
    x, _ = model.parameters.values()
    kept = []
    model.evaluate(lambda: kept.append(x + 1))
    for message, use in [
        ("lasts only as long", kept[0].numpy),
        ("another call", lambda: model.evaluate(lambda: kept[0] * 2)),
        ("inside a function", lambda: x + 1),
        (r"lengths \[2, 1\]", lambda: model.fit(lambda a, b: x, [1, 2], [1])),
        ("no examples", lambda: model.fit(lambda a: x, [])),
        ("another kind or shape", lambda: model.table("x", 3, 4)),
        (r"shape \(3, 4\)", lambda: x.assign(np.zeros((4, 3)))),
    ]:
        with pytest.raises(InputError, match=message):
            use()
