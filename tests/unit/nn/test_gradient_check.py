"""The gradient check accepts correct gradients, and locates errors in wrong ones."""

import dataclasses

import numpy as np
import pytest

from digitlab import NN, Dataset, DigitlabError
from digitlab.nn.activations import ACTIVATIONS
from digitlab.nn.gradient_check import GradientCheck
from digitlab.nn.initializers import INITIALIZERS
from digitlab.nn.losses import OUTPUTS
from network_strategies import LENET_LAYERS

DATA = Dataset(np.random.default_rng(0).normal(size=(5, 6)).T, np.arange(6) % 3)


def compute_gradient(nn, data):
    return nn.backprop(data.inputs.T, data.targets)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("init", INITIALIZERS)
@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_correct_gradient_passes_and_scaled_one_fails(subset, activation, output, init, dtype):
    data = subset.training[:5]
    nn = NN([784, 30, 20, 20, 10], activation, output, init, seed=2, dtype=dtype)
    grad = compute_gradient(nn, data)
    assert all(matrix.dtype == dtype for matrix in grad)
    assert nn.check_grad(data, grad)
    assert not nn.check_grad(data, [1.02 * matrix for matrix in grad])


def test_one_small_error_is_found_and_located():
    nn = NN([5, 40, 40, 3], "sigmoid", init="small", seed=0, dtype="float64")
    grad = compute_gradient(nn, DATA)
    assert np.abs(grad[0]).max() < 1e-4  # an absolute tolerance would pass anything here
    grad[0][7, 2] += 0.1 * np.abs(grad[0]).max()
    result = nn.check_grad(DATA, grad)
    assert result.wrong_layers == [1]
    assert "w[0][7, 2]" in str(result)
    full_result = nn.check_grad(DATA, compute_gradient(nn, DATA), every_weight=True)
    assert len(full_result.probes) == sum(w.size for w in nn.w)


def test_errors_are_found_despite_relu_and_nan(subset):
    data, nn = subset.training[:500], NN([784, 30, 30, 10], "relu", "softmax", "small", seed=0)
    grad = compute_gradient(nn, data)
    assert nn.check_grad(data, grad)
    grad[1][:, 0] = 0
    assert nn.check_grad(data, grad).wrong_layers == [2]
    nn.w[0][0, 0] = np.nan
    assert not nn.check_grad(data[:2], [np.zeros_like(w) for w in nn.w])


@pytest.mark.parametrize("activation", ["relu", "leaky_relu"])
def test_weights_at_a_non_differentiable_point_are_checked(activation):
    nn, data = NN([5, 4, 3], activation, init="zeros", dtype="float64"), DATA[:5]
    grad = compute_gradient(nn, data)
    assert len(nn.check_grad(data, grad, every_weight=True).probes) == 4 * 6 + 3 * 5
    assert nn.check_grad(data, grad)
    assert nn.check_grad(data, [np.full_like(grad[0], 99), grad[1]]).wrong_layers == [1]
    assert not GradientCheck([])


def test_convolution_passes_on_blank_background_and_a_flipped_kernel_fails(subset):
    nn, data = NN(LENET_LAYERS, "relu", "softmax", seed=0, dtype="float64"), subset.test[:2]
    grad = compute_gradient(nn, data)
    assert nn.check_grad(data, grad)
    grad[1][:, 1:] = grad[1][:, :0:-1]
    assert nn.check_grad(data, grad).wrong_layers == [2]


def test_train_raises_on_a_wrong_derivative(monkeypatch):
    wrong_tanh = dataclasses.replace(ACTIVATIONS["tanh"], derivative=np.ones_like)
    monkeypatch.setitem(ACTIVATIONS, "tanh", wrong_tanh)
    with pytest.raises(DigitlabError, match=r"wrong in layers \[1\]"):
        NN([5, 4, 3], "tanh", seed=0).train(DATA, 1, 4, 0.1)
