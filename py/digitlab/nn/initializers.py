"""Weight initialization: normal random numbers, with a standard deviation set by layer size."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from .arrays import Array, Shape

# The standard deviation of a layer's weights, from its numbers of inputs and outputs.
INITIALIZERS: dict[str, Callable[[int, int], float]] = {
    "normal": lambda fan_in, fan_out: 1.0,
    "small": lambda fan_in, fan_out: 0.01,
    "zeros": lambda fan_in, fan_out: 0.0,
    "xavier": lambda fan_in, fan_out: sqrt(2 / (fan_in + fan_out)),  # Glorot and Bengio, 2010
    "he": lambda fan_in, fan_out: sqrt(2 / fan_in),  # He et al., 2015
}


def initialize_weights(init: str, shape: Shape, rng: np.random.Generator) -> Array:
    """Draw one layer's weights.

    Args:
        init: A key of `INITIALIZERS`.
        shape: (units, 1 + inputs).
        rng: The source of random numbers.

    Returns:
        A float64 array of that shape. Its biases, in column 0, are zero except with "normal".
    """
    row_count, column_count = shape
    fan_in = max(column_count - 1, 1)
    std = INITIALIZERS[init](fan_in, row_count)
    w = rng.normal(0, std, (column_count, row_count)).T
    if init != "normal":
        w[:, 0] = 0
    return w
