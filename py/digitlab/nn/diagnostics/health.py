"""Per-layer statistics that reveal vanishing gradients, and dead or saturated units."""

from typing import NamedTuple

import numpy as np

from ..activations import ActivationFunction
from ..arrays import Array
from ..backpropagation import backward
from ..dataset import Dataset
from ..network import Network

SATURATION_THRESHOLD = 0.1  # a unit is saturated where g'(z) is below this fraction of g'(0)
MAX_CHUNK_COUNT = 3  # bounds the time and the memory of a measurement


class LayerHealth(NamedTuple):
    """Statistics of a network on some examples.

    Attributes:
        gradient_rms: The root mean square of the gradient, for each layer with weights.
        inactive_fractions: For each hidden layer, the fraction of dead units if the activation is
            piecewise linear, and otherwise the fraction of saturated outputs.
        example_count: The number of examples measured.
    """

    gradient_rms: list[float]
    inactive_fractions: list[float]
    example_count: int


def _compute_inactive_fraction(g: ActivationFunction, Z: Array, A: Array) -> float:
    if g.is_piecewise_linear:
        is_dead = A.reshape(len(A), -1).max(axis=1) <= 0
        return float(is_dead.mean())
    zero = np.zeros(1)
    limit = SATURATION_THRESHOLD * g.compute_derivative(zero, g.function(zero))
    return float((g.compute_derivative(Z, A) < limit).mean())


def measure_health(nn: Network, data: Dataset) -> LayerHealth:
    """Measure `nn` on the first examples of `data`, with one forward and one backward pass."""
    X, Y = data.get_batch(slice(MAX_CHUNK_COUNT * nn.chunk_size), nn.output_size, nn.dtype)
    forward_pass = nn.run_forward(X)
    A = forward_pass.A
    grad, _ = backward(nn.stack, forward_pass, nn.output_activation.function(A[-1]) - Y)
    return LayerHealth(
        gradient_rms=[float(np.sqrt((matrix * matrix).mean())) for matrix in grad],
        inactive_fractions=[
            _compute_inactive_fraction(nn.hidden_activation, A[l], A[l + 1])
            for l, stage in enumerate(nn.stages)
            if stage.is_activation
        ],
        example_count=X.shape[1],
    )
