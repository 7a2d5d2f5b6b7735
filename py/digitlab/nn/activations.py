"""The activation functions a = g(z) of the hidden layers, and their derivatives g'.

All are elementwise. The derivatives are written in terms of a, which the forward pass has already
computed. To add an activation, add an entry to `ACTIVATIONS`: see docs/python.md.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from .arrays import Array

NEGATIVE_SLOPE = 0.01  # of the leaky ReLU; PyTorch's default


@np.errstate(over="ignore")  # exp(-z) overflows for a very negative z, which correctly gives 0
def sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


def compute_sigmoid_derivative(a: Array) -> Array:
    return a * (1 - a)


def tanh(z: Array) -> Array:
    return np.tanh(z)


def compute_tanh_derivative(a: Array) -> Array:
    return 1 - a * a


def relu(z: Array) -> Array:
    return np.maximum(z, 0)


def compute_relu_derivative(a: Array) -> Array:
    """1 where a > 0, and 0 where a = 0."""
    return np.sign(a)


def leaky_relu(z: Array) -> Array:
    return np.maximum(z, NEGATIVE_SLOPE * z)


def compute_leaky_relu_derivative(a: Array) -> Array:
    """1 where a > 0, and NEGATIVE_SLOPE elsewhere."""
    return np.maximum(np.sign(a), NEGATIVE_SLOPE)


def identity(z: Array) -> Array:
    return z


def compute_identity_derivative(a: Array) -> Array:
    return np.ones_like(a)


@dataclass(frozen=True, kw_only=True)
class ActivationFunction:
    """Everything that training, the settings and the exports need to know about an activation.

    Attributes:
        function: g(z).
        derivative: g', as a function of a if `is_monotonic`, and otherwise of z.
        default_init: The key of `INITIALIZERS` to use when the caller names none.
        torch_module: The equivalent module of `torch.nn`, as source code.
        onnx_operator: The equivalent operator of ONNX opset 13, or None if there is none.
        onnx_attributes: That operator's attributes.
        sgd_learning_rate: A rate that suits SGD. Suggestions and advice start from it.
        adam_learning_rate: The same for Adam.
        is_monotonic: Whether g never decreases. If so, it also commutes with max pooling.
        is_piecewise_linear: Whether g consists of two lines that meet at the origin, as ReLU does.
    """

    function: Callable[[Array], Array]
    derivative: Callable[[Array], Array]
    default_init: str
    torch_module: str
    onnx_operator: str | None
    onnx_attributes: Mapping[str, float] = field(default_factory=dict)
    sgd_learning_rate: float = 0.2
    adam_learning_rate: float = 0.001
    is_monotonic: bool = True
    is_piecewise_linear: bool = False

    def compute_derivative(self, z: Array, a: Array) -> Array:
        """Return g'(z), given both z and a = g(z)."""
        return self.derivative(a if self.is_monotonic else z)


ACTIVATIONS = {
    "sigmoid": ActivationFunction(
        function=sigmoid,
        derivative=compute_sigmoid_derivative,
        default_init="normal",
        torch_module="Sigmoid()",
        onnx_operator="Sigmoid",
        sgd_learning_rate=3.0,
        adam_learning_rate=0.01,
    ),
    "tanh": ActivationFunction(
        function=tanh,
        derivative=compute_tanh_derivative,
        default_init="xavier",
        torch_module="Tanh()",
        onnx_operator="Tanh",
    ),
    "relu": ActivationFunction(
        function=relu,
        derivative=compute_relu_derivative,
        default_init="he",
        torch_module="ReLU()",
        onnx_operator="Relu",
        is_piecewise_linear=True,
    ),
    "leaky_relu": ActivationFunction(
        function=leaky_relu,
        derivative=compute_leaky_relu_derivative,
        default_init="he",
        torch_module=f"LeakyReLU({NEGATIVE_SLOPE})",
        onnx_operator="LeakyRelu",
        onnx_attributes={"alpha": NEGATIVE_SLOPE},
        is_piecewise_linear=True,
    ),
    "linear": ActivationFunction(
        function=identity,
        derivative=compute_identity_derivative,
        default_init="xavier",
        torch_module="Identity()",
        onnx_operator="Identity",
        sgd_learning_rate=0.05,
    ),
}
