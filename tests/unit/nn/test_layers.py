"""Each layer against loops that follow its formula, and against finite differences."""

import numpy as np
import pytest
from hypothesis import given, settings

from digitlab import NN, Conv, DigitlabError, Dropout, MaxPool
from network_strategies import create_random_dataset, generate_networks


def compute_reference_convolution(layer, w, a):
    size, padding = layer.size, layer.padding
    a = np.pad(a, [(0, 0), (padding, padding), (padding, padding)])
    z = np.empty((len(w), a.shape[1] - size + 1, a.shape[2] - size + 1))
    for f, y, x in np.ndindex(z.shape):
        z[f, y, x] = w[f, 0] + w[f, 1:] @ a[:, y : y + size, x : x + size].ravel()
    return z


def compute_reference_pooling(size, a):
    z = np.empty((len(a), a.shape[1] // size, a.shape[2] // size))
    for c, y, x in np.ndindex(z.shape):
        z[c, y, x] = a[c, size * y : size * (y + 1), size * x : size * (x + 1)].max()
    return z


def compute_reference_output(nn, x):
    a, weights = x.reshape(nn.layers[0]), iter(nn.w)
    g = nn.hidden_activation.function
    for layer in nn.layers[1:-1]:
        if isinstance(layer, Conv):
            a = g(compute_reference_convolution(layer, next(weights), a))
        elif isinstance(layer, MaxPool):
            a = compute_reference_pooling(layer.size, a)
        elif isinstance(layer, int):
            a = g(next(weights) @ np.append(1, a))
    return nn.output_activation.function(next(weights) @ np.append(1, a))


@settings(max_examples=120)
@given(generate_networks())
def test_any_network_matches_its_formulas_and_finite_differences(nn):
    data = create_random_dataset(nn)
    expected = np.column_stack([compute_reference_output(nn, x) for x in data.inputs])
    np.testing.assert_allclose(nn.outputs(data.inputs.T), expected, atol=1e-12)
    assert nn.check_backprop(data)

    nn, rng = nn.bind_dropout_seed([7]), np.random.default_rng(0)
    for w, grad in zip(nn.w, nn.backprop(data.inputs.T, data.targets), strict=True):
        delta = 1e-7 * rng.normal(size=w.shape)
        w += delta
        cost_plus = nn.cost(data)
        w -= 2 * delta
        cost_minus = nn.cost(data)
        w += delta
        expected_change = pytest.approx(2 * (grad * delta).sum(), rel=1e-4, abs=1e-13)
        assert cost_plus - cost_minus == expected_change


@pytest.mark.parametrize("size", [2, 3])
def test_max_pool_routes_the_gradient_to_the_first_of_equal_maxima(size):
    A = np.random.default_rng(0).integers(0, 2, (2, 7, 8, 9)).astype(float)
    Z, cache = MaxPool(size).forward(None, A, None)
    dZ = np.arange(1.0, Z.size + 1).reshape(Z.shape)
    expected = np.zeros_like(A)
    for c, y, x, example in np.ndindex(Z.shape):
        i, j = divmod(A[c, size * y :, size * x :, example][:size, :size].argmax(), size)
        expected[c, size * y + i, size * x + j, example] = dZ[c, y, x, example]
    assert np.array_equal(MaxPool(size).backward(None, cache, dZ), expected)


@pytest.mark.filterwarnings("ignore:The network does no better than guessing")
def test_dropout_is_seeded_and_applies_only_in_training(subset):
    def train_network(rate):
        nn = NN([784, 20, Dropout(rate), 10], seed=1)
        nn.train(subset.training[:200], 1, 20, 0.1)
        return nn

    nn, x = train_network(0.5), subset.test.inputs[0]
    assert np.array_equal(nn.w[0], train_network(0.5).w[0])
    assert not np.allclose(nn.w[0], train_network(0).w[0])
    without_dropout = NN([784, 20, 10])
    without_dropout.w = nn.w
    assert np.array_equal(nn.outputs(x), without_dropout.outputs(x))


def test_dropout_zeroes_its_rate_and_preserves_the_mean():
    output, _ = Dropout(0.25).forward(None, np.ones((200, 200)), np.random.default_rng(0))
    assert output.mean() == pytest.approx(1, abs=0.01)
    assert (output == 0).mean() == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([784, Conv(8, 5), MaxPool(8), Conv(4, 5), 10], r"Layer 3, Conv\(4, 5\), .* 8×3×3"),
        ([784, 100, Conv(8, 3), 10], "Layer 2, Conv.*a vector of 100"),
        ([30, MaxPool(2), 10], "a vector of 30"),
        ([784, Conv(8, 5)], "last layer"),
        ([784, Conv(0, 5), 10], "filters"),
        ([784, Dropout(1), 10], "dropout rate"),
        ([784, MaxPool, 10], "but got 'MaxPool'"),
        ([(28, 28), 10], "channels, height, width"),
    ],
)
def test_invalid_layers_raise(layers, message):
    with pytest.raises(DigitlabError, match=message):
        NN(layers)
