"""The output activations, each with its cross-entropy cost (also called the loss).

Z holds the last layer's weighted sums (logits), A the outputs and Y the targets. All have shape
(outputs, m). For both pairs, the gradient of one example's cost with respect to z is a - y.
Costs are computed from Z, because log(A) is infinite once A has rounded to 0 or 1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .activations import sigmoid
from .arrays import Array


def compute_sigmoid_cost(Z: Array, Y: Array) -> float:
    """Return the mean over examples of -Σ (y log a + (1 - y) log(1 - a)), for a = sigmoid(z)."""
    # Each term equals log(1 + e^z) - y z. This form of it cannot overflow.
    costs = np.maximum(Z, 0) - Y * Z + np.log1p(np.exp(-np.abs(Z)))
    return float(costs.sum() / Y.shape[1])


def softmax(Z: Array) -> Array:
    """Return e^z / Σ e^z for each column."""
    exponentials = np.exp(Z - Z.max(axis=0))  # the shift cancels, and prevents overflow
    return exponentials / exponentials.sum(axis=0)


def compute_softmax_cost(Z: Array, Y: Array) -> float:
    """Return the mean over examples of -Σ y log a, where log a = z - log Σ e^z."""
    Z = Z - Z.max(axis=0)
    costs = Y * (np.log(np.exp(Z).sum(axis=0)) - Z)
    return float(costs.sum() / Y.shape[1])


class OutputActivation(NamedTuple):
    """The last layer's function of Z, its cost of (Z, Y), and its equivalents in the exports."""

    function: Callable[[Array], Array]
    cost: Callable[[Array, Array], float]
    torch_module: str
    onnx_operator: str


OUTPUTS = {
    "sigmoid": OutputActivation(sigmoid, compute_sigmoid_cost, "Sigmoid()", "Sigmoid"),
    "softmax": OutputActivation(softmax, compute_softmax_cost, "Softmax(dim=1)", "Softmax"),
}


def predict_labels(A: Array) -> Array:
    """Return each column's label: the index of its largest output, or 0 or 1 for one output."""
    if len(A) == 1:
        return (A[0] > 0.5).astype(np.intp)
    return A.argmax(axis=0)


def count_correct(A: Array, Y: Array, *, is_single_label: bool) -> int:
    """Count the examples whose outputs predict their targets.

    Args:
        A: Outputs, (outputs, m). An example with a NaN output counts as incorrect.
        Y: Targets, (outputs, m).
        is_single_label: Whether each example has one label. Otherwise each output is a binary
            prediction, and an example is correct only if all of them are.
    """
    if is_single_label:
        is_correct = predict_labels(A) == predict_labels(Y)
    else:
        is_correct = ((A > 0.5) == (Y > 0.5)).all(axis=0)
    is_correct &= ~np.isnan(A).any(axis=0)  # argmax would select the first NaN
    return int(is_correct.sum())
