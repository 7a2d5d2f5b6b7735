"""Each activation against its definition. To test a new one, add it to `DEFINITIONS`."""

import io

import numpy as np
import onnxruntime
import pytest

from digitlab import NN, Conv, DigitlabError, MaxPool
from digitlab.nn.activations import ACTIVATIONS, ActivationFunction, sigmoid
from digitlab.nn.diagnostics.health import measure_health
from network_strategies import create_random_dataset

DEFINITIONS = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": lambda z: (np.exp(z) - np.exp(-z)) / (np.exp(z) + np.exp(-z)),
    "relu": lambda z: np.where(z > 0, z, 0),
    "leaky_relu": lambda z: np.where(z > 0, z, 0.01 * z),
    "linear": lambda z: z,
}
Z = np.linspace(-5, 5, 40)  # excludes 0, where ReLU is not differentiable


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_function_and_derivative_match_the_definition(name):
    g, definition = ACTIVATIONS[name], DEFINITIONS[name]
    A = g.function(Z)
    np.testing.assert_allclose(A, definition(Z), atol=1e-12)
    numerical_derivative = (definition(Z + 1e-6) - definition(Z - 1e-6)) / 2e-6
    np.testing.assert_allclose(g.compute_derivative(Z, A), numerical_derivative, atol=1e-8)
    assert g.is_monotonic == (np.diff(A) >= 0).all()
    assert g.function(Z.astype(np.float32)).dtype == np.float32


@pytest.mark.parametrize("name", [name for name, g in ACTIVATIONS.items() if g.onnx_operator])
def test_onnx_operator_computes_the_same_function(name):
    nn = NN([1, 8, 2], name, init="normal", seed=0)
    nn.to_onnx(file := io.BytesIO())
    session = onnxruntime.InferenceSession(file.getvalue())
    (outputs,) = session.run(["output"], {"input": Z[:, None].astype(np.float32)})
    np.testing.assert_allclose(outputs.T, nn.outputs(Z[None]), atol=1e-5)


def test_default_initializer_depends_on_the_activation():
    expected = {
        "sigmoid": "normal",
        "tanh": "xavier",
        "relu": "he",
        "leaky_relu": "he",
        "linear": "xavier",
    }
    assert {name: NN([2, 2], name).init for name in expected} == expected


@pytest.mark.filterwarnings("ignore::digitlab.nn.errors.Advice")
def test_one_entry_adds_a_non_monotonic_activation(monkeypatch):
    silu = ActivationFunction(
        function=lambda z: z * sigmoid(z),
        derivative=lambda z: sigmoid(z) * (1 + z * (1 - sigmoid(z))),
        is_monotonic=False,
        default_init="he",
        torch_module="SiLU()",
        onnx_operator=None,
    )
    monkeypatch.setitem(ACTIVATIONS, "new", silu)
    nn = NN([36, Conv(2, 3), MaxPool(2), 3], "new", seed=0)
    data = create_random_dataset(nn, 12)
    costs = nn.train(data, 5, 4, 0.1)  # includes the gradient check
    assert costs[-1] < costs[0]
    assert len(measure_health(nn, data).inactive_fractions) == 1
    assert "nn.SiLU(),\n    nn.MaxPool2d(2)" in nn.pytorch_script("model.npz")
    with pytest.raises(DigitlabError, match="no operator for the activation new"):
        nn.to_onnx(io.BytesIO())
