"""A dense network's cost, gradient, options and argument validation."""

import io
import pickle

import numpy as np
import pytest

from digitlab import NN, Dataset, DigitlabError, data_loader
from digitlab.nn.activations import ACTIVATIONS
from digitlab.nn.losses import OUTPUTS

X = np.random.default_rng(0).normal(size=(5, 6))
LABELS = np.arange(6) % 3
Y = np.eye(3)[:, LABELS]
DATA = Dataset(X.T, LABELS)
NETWORK = NN([5, 4, 3], output="softmax", seed=0)


def compute_reference_cost(nn):
    """The cross-entropy on X and Y. test_activations.py covers the hidden activation."""
    a = X
    for w in nn.w:
        z = w[:, 1:] @ a + w[:, :1]
        a = nn.hidden_activation.function(z)
    if nn.output == "softmax":
        return -(Y * np.log(np.exp(z) / np.exp(z).sum(axis=0))).sum() / X.shape[1]
    a = 1 / (1 + np.exp(-z))
    return -(Y * np.log(a) + (1 - Y) * np.log(1 - a)).sum() / X.shape[1]


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_cost_and_backprop_match_the_formulas(activation, output):
    nn = NN([5, 4, 7, 3], activation, output, "normal", seed=1, dtype="float64")
    nn.w = [w / 2 for w in nn.w]
    assert nn.cost(DATA) == pytest.approx(compute_reference_cost(nn))
    for w, grad in zip(nn.w, nn.backprop(X, Y), strict=True):
        for index in np.ndindex(w.shape):
            w[index] += 1e-6
            cost_plus = compute_reference_cost(nn)
            w[index] -= 2e-6
            cost_minus = compute_reference_cost(nn)
            w[index] += 1e-6
            assert grad[index] == pytest.approx((cost_plus - cost_minus) / 2e-6, abs=1e-7)


def test_assigned_options_take_effect_and_are_saved():
    nn, reference = (NN([5, 4, 3], name, init="he", seed=0) for name in ("sigmoid", "relu"))
    nn.activation = "relu"
    for network in nn, reference:
        network.train(DATA, 50, 2, 0.1)
    np.testing.assert_array_equal(nn.w[0], reference.w[0])
    nn.output, nn.dtype = "softmax", "float64"
    nn.save(file := io.BytesIO())
    np.testing.assert_array_equal(NN.load(io.BytesIO(file.getvalue())).outputs(X), nn.outputs(X))
    assert nn.outputs(X).sum(axis=0) == pytest.approx(1, abs=1e-12)
    with pytest.raises(AttributeError):
        nn.layers = [5, 3]


def test_feedforward_adds_rows_of_ones():
    nn = NN([5, 4, 3], seed=0)
    z, a = nn.feedforward(X)
    assert (nn.L, len(z), len(a)) == (3, 2, 3)
    assert [array.shape for array in a] == [(6, 6), (5, 6), (3, 6)]
    for l in range(2):
        assert (a[l][0] == 1).all()
        np.testing.assert_allclose(nn.w[l] @ a[l], z[l], atol=1e-5)


def test_writing_or_assigning_weights_changes_predictions():
    nn = NN([5, 3], init="zeros")
    nn.w[0][2, 0] = 1
    assert nn.predict(X[:, 0]) == 2 and isinstance(nn.predict(X[:, :1]), int)
    nn.w = [np.column_stack([[0, 5, 0], np.zeros((3, 5))])]
    assert nn.predict(X).tolist() == [1] * 6
    assert nn.w[0].dtype == np.float32 and nn.w[0][:, 1:].flags.f_contiguous


@pytest.mark.parametrize("output", OUTPUTS)
def test_saturated_output_has_an_exact_finite_cost(output):
    nn = NN([1, 2], output=output, dtype="float64")
    nn.w = [[[-1000, 0], [1000, 0]]]
    assert nn.cost([([0], 0)]) == 2000
    assert nn.cost([([0], 1)]) == 0


@pytest.mark.parametrize(
    ("init", "expected_std"),
    [
        ("normal", 1),
        ("small", 0.01),
        ("zeros", 0),
        ("xavier", (2 / 600) ** 0.5),
        ("he", (2 / 400) ** 0.5),
    ],
)
def test_initializer_has_its_standard_deviation(init, expected_std):
    (w,) = NN([400, 200], init=init, seed=0).w
    assert w[:, 1:].std() == pytest.approx(expected_std, rel=0.02)
    assert w[:, 0].any() == (init == "normal")


def test_default_seed_comes_from_the_global_numpy_generator():
    seeds = []
    for _ in range(2):
        np.random.seed(1)
        seeds += [NN([3, 2]).seed, NN([3, 2]).seed]
    assert seeds[:2] == seeds[2:] and seeds[0] != seeds[1]


def test_pairs_with_integer_or_one_hot_labels_equal_a_dataset(mnist):
    nn, data = NN([784, 10], seed=0), mnist.training[:20]
    integer_pairs = [(x, int(y.argmax())) for x, y in data]
    assert nn.cost(list(data)) == pytest.approx(nn.cost(data))
    assert nn.cost(integer_pairs) == pytest.approx(nn.cost(data))
    assert nn.evaluate(list(data)) == sum(nn.predict(x) == y for x, y in integer_pairs)
    assert nn.cost(data[:5] + integer_pairs[5:]) == pytest.approx(nn.cost(data[:9] + data[9:]))
    x, y = data[0]
    np.testing.assert_array_equal(nn.backprop(x, y)[0], nn.backprop(x[:, 0], 5)[0])


@pytest.mark.parametrize(
    ("invalid_call", "message"),
    [
        (lambda: NN([784]), r"two layer sizes.*\[784\]"),
        (lambda: NN([784, 0, 10]), "1 or more, but got 0"),
        (lambda: NN([784, 2.5]), "an integer.*2.5"),
        (lambda: NN([2, 2], "unknown"), "sigmoid, tanh.*'unknown'"),
        (lambda: NN([2, 1], output="softmax"), "two or more"),
        (lambda: NN([2, 2], dtype="int8"), "float32, float64.*int8"),
        (lambda: NETWORK.predict(X.T), r"\(5, m\), but got \(6, 5\)"),
        (lambda: NETWORK.predict(X * np.nan), "finite"),
        (lambda: NETWORK.predict(["a"] * 5), "numbers"),
        (lambda: NETWORK.backprop(X, Y[:, :2]), r"\(3, 6\).*\(3, 2\)"),
        (lambda: NETWORK.backprop(X, 2 * Y), "0 to 1, but got 2"),
        (lambda: NETWORK.backprop(X, Y / 2), "sum to 1"),
        (lambda: NETWORK.cost([]), "at least one example"),
        (lambda: NETWORK.cost([(X[:, 0], 3)]), "0 to 2, but got 3"),
        (lambda: NETWORK.cost([(X[:, 0], -1)]), "0 to 2, but got -1"),
        (lambda: NETWORK.cost([(X[:, 0], 1.5)]), "1.5"),
        (lambda: NETWORK.cost([(X[:, 0], 1), (X[0], 1)]), "one shape"),
        (lambda: NETWORK.cost([1, 2]), "pairs"),
        (lambda: NETWORK.train(DATA, 0, 1, 1), "epochs.*got 0"),
        (lambda: NETWORK.train(DATA, 1, 0, 1), "mini_batch_size.*got 0"),
        (lambda: NETWORK.train(DATA, 1, 1, -1), "eta.*got -1"),
        (lambda: NETWORK.train(DATA, 1, 1, 1, optimiser="lion"), "sgd, momentum, adam"),
        (lambda: NETWORK.check_grad(DATA, NETWORK.w[:1]), r"\(3, 5\)"),
        (lambda: setattr(NETWORK, "w", NETWORK.w[::-1]), r"\(4, 6\)"),
        (lambda: setattr(NETWORK, "activation", "unknown"), "sigmoid, tanh"),
        (lambda: setattr(NETWORK, "names", "ab"), r"\(3,\)"),
        (lambda: data_loader.label_2_vec(10), "0 to 9, but got 10"),
    ],
)
def test_invalid_input_raises_with_the_expected_and_actual_value(invalid_call, message):
    with pytest.raises(DigitlabError, match=message) as raised:
        invalid_call()
    assert pickle.loads(pickle.dumps(raised.value)).code == raised.value.code
