"""The gradient of max pooling along one axis, without `argmax`, which has no SIMD loop."""

import numpy as np

from ..arrays import Array

HEIGHT_AXIS, WIDTH_AXIS = 1, 2  # of (channels, height, width, m)


def _slice_axis(array: Array, axis: int, index: slice) -> Array:
    return array[(slice(None),) * axis + (index,)]


def _get_window_elements(array: Array, axis: int, size: int) -> list[Array]:
    """Return `size` views of `array`. View k holds element k of each complete window."""
    stop = array.shape[axis] // size * size
    return [_slice_axis(array, axis, slice(k, stop, size)) for k in range(size)]


def scatter_to_argmax(dZ: Array, A: Array, Z: Array, axis: int, size: int) -> Array:
    """Route each gradient to the first maximum of its pooling window.

    Args:
        dZ: The gradient with respect to Z, and of the same shape.
        A: The input of the pooling.
        Z: The maximum of each window of `size` consecutive elements of A along `axis`.
        axis: The pooled axis.
        size: The length of a window.

    Returns:
        dA, shaped like A: dZ at each window's argmax, and 0 elsewhere.
    """
    dA = np.empty_like(A)
    _slice_axis(dA, axis, slice(Z.shape[axis] * size, None))[...] = 0  # in no complete window
    elements = _get_window_elements(A, axis, size)
    d_elements = _get_window_elements(dA, axis, size)
    unassigned = dZ
    for element, d_element in zip(elements[:-1], d_elements[:-1], strict=True):
        # A float mask, 0 at a maximum and 1 elsewhere: boolean masks have no SIMD loop either.
        is_below_maximum = np.sign(np.subtract(Z, element, out=d_element), out=d_element)
        remainder = unassigned * is_below_maximum
        np.subtract(unassigned, remainder, out=d_element)
        unassigned = remainder
    d_elements[-1][...] = unassigned
    return dA
