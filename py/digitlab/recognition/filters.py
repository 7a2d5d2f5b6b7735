"""Image filters and statistics. Every image has shape (height, width)."""

import numpy as np

from ..nn.arrays import Array

# Horizontal plus vertical edge crossings overestimate a stroke's length by 4 / pi, on average over
# its direction. This is approximately the inverse.
LENGTH_PER_EDGE_CROSSING = 0.8

# Sorting is slow in WebAssembly, so quantiles use a sample. Both sizes are in pixels.
MIN_QUANTILE_SAMPLE_SIZE = 600
MAX_QUANTILE_SAMPLE_SIZE = 20_000
DEFAULT_QUANTILE_STRIDE = 30  # pixels between samples, where that gives a size within those limits


def _pad_with_edges(image: Array, margin: int) -> Array:
    """Equal to `np.pad(image, margin, "edge")`, which takes ten times as long on small images."""
    height, width = image.shape
    padded = np.empty((height + 2 * margin, width + 2 * margin), image.dtype)
    inner_rows = padded[margin:-margin]
    inner_rows[:, margin:-margin] = image
    inner_rows[:, :margin] = image[:, :1]
    inner_rows[:, -margin:] = image[:, -1:]
    padded[:margin] = inner_rows[0]
    padded[-margin:] = inner_rows[-1]
    return padded


def reduce_windows(image: Array, radius: int, axis: int, operation: np.ufunc) -> Array:
    """Compute a sliding maximum or minimum along one axis, in O(log radius) passes.

    Args:
        image: The input. It is not padded.
        radius: The window spans 2 * radius + 1 pixels.
        axis: 0 for a vertical window, 1 for a horizontal one.
        operation: `np.maximum` or `np.minimum`.

    Returns:
        An image that is 2 * radius pixels shorter along `axis`.
    """
    values = image.swapaxes(0, axis)
    window_size = 2 * radius + 1
    covered_size = 1
    while covered_size < window_size:
        shift = min(covered_size, window_size - covered_size)
        values = operation(values[:-shift], values[shift:])
        covered_size += shift
    return values.swapaxes(0, axis)


def _reduce_square_windows(image: Array, radius: int, operation: np.ufunc) -> Array:
    return reduce_windows(reduce_windows(image, radius, 0, operation), radius, 1, operation)


def apply_maximum_filter(image: Array, radius: int) -> Array:
    """Replace each pixel by the maximum of the square that extends `radius` pixels around it."""
    return _reduce_square_windows(_pad_with_edges(image, radius), radius, np.maximum)


def apply_minimum_filter(image: Array, radius: int) -> Array:
    """Replace each pixel by the minimum of the square that extends `radius` pixels around it."""
    return _reduce_square_windows(_pad_with_edges(image, radius), radius, np.minimum)


def apply_closing(image: Array, radius: int) -> Array:
    """Remove dark features up to 2 * `radius` pixels wide (morphological closing).

    The edges are replicated, so a dark region at the border, such as a desk, counts as wide.
    """
    dilated = _reduce_square_windows(_pad_with_edges(image, 2 * radius), radius, np.maximum)
    return _reduce_square_windows(dilated, radius, np.minimum)


def apply_dilation(image: Array, radius: int) -> Array:
    """Thicken bright strokes by `radius` pixels on each side, without enlarging the image.

    Alternating cross and square kernels compose an octagon, which approximates a disk.
    """
    for iteration in range(radius):
        dilated = image.copy()
        np.maximum(dilated[1:], image[:-1], out=dilated[1:])
        np.maximum(dilated[:-1], image[1:], out=dilated[:-1])
        uses_square_kernel = iteration % 2 == 1
        source = dilated.copy() if uses_square_kernel else image
        np.maximum(dilated[:, 1:], source[:, :-1], out=dilated[:, 1:])
        np.maximum(dilated[:, :-1], source[:, 1:], out=dilated[:, :-1])
        image = dilated
    return image


def apply_blur(image: Array) -> Array:
    """Convolve with the binomial kernel [1, 2, 1] / 4 along both axes."""
    padded = _pad_with_edges(image, 1)
    rows = padded[:-2] + padded[2:] + 2 * padded[1:-1]
    return (rows[:, :-2] + rows[:, 2:] + 2 * rows[:, 1:-1]) * np.float32(1 / 16)


def compute_enclosing_brightness(image: Array) -> Array:
    """Compute the maximum between each pixel and each border, and return the lowest of the four.

    The result is bright for a stroke that paper surrounds, and dark for a dark region that is
    connected to the border.
    """
    per_axis = []
    for axis in 0, 1:
        from_start = np.maximum.accumulate(image, axis)
        from_end = np.flip(np.maximum.accumulate(np.flip(image, axis), axis), axis)
        per_axis.append(np.minimum(from_start, from_end))
    return np.minimum(*per_axis)


def find_runs(mask: Array) -> tuple[Array, Array, Array]:
    """Find the horizontal runs of True in `mask`, in row-major order.

    Returns:
        The row, the first column and the exclusive last column of each run, each of shape (runs,).
    """
    height, width = mask.shape
    padded = np.zeros((height, width + 2), bool)
    padded[:, 1:-1] = mask
    flat = padded.ravel()
    rows, transitions = np.divmod(np.flatnonzero(flat[1:] != flat[:-1]), width + 2)
    return rows[::2], transitions[::2], transitions[1::2]


def estimate_stroke_width(mask: Array) -> float:
    """Estimate the width in pixels of the strokes in `mask`, as their area over their length."""
    left_edge_count = np.count_nonzero(mask[:, 1:] > mask[:, :-1]) + np.count_nonzero(mask[:, 0])
    top_edge_count = np.count_nonzero(mask[1:] > mask[:-1]) + np.count_nonzero(mask[0])
    length = LENGTH_PER_EDGE_CROSSING * (left_edge_count + top_edge_count)
    return float(np.count_nonzero(mask) / max(length, 1))


def downscale_image(image: Array, factor: int) -> Array:
    """Average each block of `factor` by `factor` pixels, as float32. Partial blocks are dropped."""
    if factor == 1:
        return image.astype(np.float32)
    height, width = (length // factor * factor for length in image.shape)
    row_sums = image[0:height:factor, :width].astype(np.float32)
    for offset in range(1, factor):
        row_sums += image[offset:height:factor, :width]
    block_sums = row_sums[:, ::factor]
    for offset in range(1, factor):
        block_sums = block_sums + row_sums[:, offset::factor]
    return block_sums / factor**2


def estimate_quantile(values: Array, quantile: float = 0.5) -> float:
    """Estimate a `quantile`, from 0 to 1, of `values` of any shape from an evenly spaced sample."""
    stride = min(values.size // MIN_QUANTILE_SAMPLE_SIZE, DEFAULT_QUANTILE_STRIDE)
    stride = max(stride, values.size // MAX_QUANTILE_SAMPLE_SIZE)
    odd_stride = stride | 1  # less likely to divide the image's width and sample only some columns
    sample = np.sort(values.ravel()[::odd_stride])
    return float(sample[int(quantile * (len(sample) - 1))])
