"""Layers and `backprop` overrides that users define."""

import numpy as np
import pytest

from digitlab import NN, Conv, Dense, DigitlabError, Dropout, Layer, MaxPool
from digitlab.nn import Recipe, Trainer


class Absolute(Layer):
    def forward(self, w, A, rng):
        return np.abs(A), np.sign(A)

    def backward(self, w, sign, dZ):
        return dZ * sign


class WrongBackward(Absolute):
    def backward(self, w, sign, dZ):
        return dZ


class InPlaceForward(Absolute):
    def forward(self, w, A, rng):
        A *= 2
        return A, 2


class MissingBiasGradient(Dense):
    def gradient(self, A, dZ):
        return np.column_stack([np.zeros(len(dZ)), dZ @ A.T])


class TransposedGradient(Dense):
    def gradient(self, A, dZ):
        return super().gradient(A, dZ).T


def test_custom_layer_trains_but_is_not_stored_or_exported(subset, tmp_path):
    layers = [784, Conv(4, 5), Absolute(), MaxPool(4), 10]
    nn, path = NN(layers, "linear", "softmax", seed=0), tmp_path / "model.npz"
    nn.train(subset.training[:1000], 2, 20, 0.1)
    assert nn.evaluate(subset.test) > 1600
    nn.save(path)
    with pytest.raises(DigitlabError, match="Absolute.*layers="):
        NN.load(path)
    assert NN.load(path, layers).cost(subset.test) == nn.cost(subset.test)
    with pytest.raises(DigitlabError, match="Absolute"):
        nn.to_onnx(tmp_path / "model.onnx")


@pytest.mark.parametrize(
    ("hidden_layers", "message"),
    [
        ([9, Absolute(), 8, WrongBackward()], r"backward of layer 4 \(WrongBackward"),
        ([9, MissingBiasGradient(8), Absolute()], r"gradient of layer 2 \(MissingBiasGradient"),
        ([9, InPlaceForward()], r"forward of layer 2 \(InPlaceForward.*must not modify A"),
        ([TransposedGradient(8)], r"gradient of layer 1 \(TransposedGradient.*\(8, 785\)"),
    ],
)
def test_gradient_check_names_the_faulty_method(subset, hidden_layers, message):
    with pytest.raises(DigitlabError, match=message):
        NN([784, *hidden_layers, 10], "tanh", seed=0).train(subset.training[:50], 1, 10, 0.1)


def test_layer_that_defines_only_pass_back_is_told_to_define_backward(subset):
    class Outdated(Layer):
        forward = Absolute.forward
        pass_back = Absolute.backward

    with pytest.raises(NotImplementedError, match=r"Outdated has no backward\(w, cache, dZ\)"):
        NN([784, 9, Outdated(), 10]).train(subset.training[:50], 1, 10, 0.1)


def test_training_uses_a_backprop_override(subset):
    class FrozenFirstLayer(NN):
        def backprop(self, x, y):
            first, last = super().backprop(x, y)
            is_gradient_check = self.dtype == np.float64
            return [first * is_gradient_check, last]

    nn = FrozenFirstLayer([784, 9, Dropout(0.1), 10], seed=0)
    first, last = (w.copy() for w in nn.w)
    Trainer(nn, subset.training[:50], Recipe(1, 10, 0.1)).step()
    assert np.array_equal(nn.w[0], first) and not np.array_equal(nn.w[1], last)


def test_backprop_override_gets_dropout_and_can_set_attributes(subset):
    class CountingNetwork(NN):
        call_count = 0

        def backprop(self, x, y):
            self.call_count += 1
            return super().backprop(x, y)

    layers = [784, 9, Dropout(0.5), 10]
    nn, reference = CountingNetwork(layers, seed=0), NN(layers, seed=0)
    for network in nn, reference:
        trainer = Trainer(network, subset.training[:30], Recipe(1, 10, 0.1))
        while not trainer.done:
            trainer.step()
    np.testing.assert_allclose(nn.w[0], reference.w[0], atol=1e-6)
    assert nn.call_count == 3
