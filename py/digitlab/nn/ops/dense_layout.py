"""The memory layout of weight matrices, their gradients and a dense layer's outputs.

All are column-major. The weights without their biases, `w[:, 1:]`, are then one contiguous block,
and an optimizer reads `w` and its gradient in the same order.
"""

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array, Shape

MAX_ROW_MAJOR_ROWS = 16  # shorter columns make NumPy's inner loops too short to be fast


def matmul(A: Array, B: Array) -> Array:
    """Return `A @ B`, column-major unless it has few rows."""
    return np.matmul(A, B, order="F" if len(A) > MAX_ROW_MAJOR_ROWS else "C")


def copy_weights(w: Array, dtype: DTypeLike) -> Array:
    """Return a column-major copy of `w` with the given dtype."""
    return w.astype(dtype, order="F")


def allocate_gradient(shape: Shape, dtype: DTypeLike) -> Array:
    """Return an uninitialized column-major matrix."""
    return np.empty(shape, dtype, order="F")
