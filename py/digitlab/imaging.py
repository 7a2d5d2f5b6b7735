"""Greyscale image operations shared by recognition and the data loader."""

import numpy as np

from .nn.arrays import Array


def create_resampling_matrix(length: int, start: float, step: float, count: int) -> Array:
    """Build the matrix that resamples one axis: area averaging, or linear when enlarging.

    Args:
        length: The number of input pixels. Positions outside them read as 0.
        start: The left edge of the first output pixel, in input pixels.
        step: The width of an output pixel, in input pixels.
        count: The number of output pixels.

    Returns:
        Weights of shape (count, length).
    """
    output_centers = start + step * (np.arange(count, dtype=np.float32)[:, None] + 0.5)
    kernel_width = max(step, 1.0)
    distances = np.abs(np.arange(length, dtype=np.float32) + 0.5 - output_centers)
    return np.clip((kernel_width + 1) / 2 - distances, 0, 1) / np.float32(kernel_width)


def resize_image(image: Array, height: int, width: int) -> Array:
    """Resample a two-dimensional `image` to shape (height, width)."""
    row_weights = create_resampling_matrix(image.shape[0], 0, image.shape[0] / height, height)
    column_weights = create_resampling_matrix(image.shape[1], 0, image.shape[1] / width, width)
    return row_weights @ image @ column_weights.T


def composite_alpha(channels: list[Array], alpha: Array, *, is_sheet: bool = False) -> list[Array]:
    """Composite an image with transparency over a black or white background.

    Args:
        channels: Colour channels from 0 to 1, each of shape (height, width).
        alpha: The opacity from 0 to 1, with the same shape.
        is_sheet: Whether the opaque region is a sheet of paper, which gets a background of its
            own polarity. Otherwise it is the foreground, and gets the opposite one.

    Returns:
        The opaque channels.
    """
    opaque_intensity = sum((channel * alpha).sum() for channel in channels)
    is_light = opaque_intensity > 0.5 * len(channels) * alpha.sum()
    background = float(is_light == is_sheet)
    return [channel * alpha + background * (1 - alpha) for channel in channels]


def estimate_background(image: Array) -> float:
    """Return the median of the border pixels of a two-dimensional `image`."""
    border = np.sort(np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]))
    return float(border[len(border) // 2])


def resize_to_square(image: Array, side: int) -> Array:
    """Pad a two-dimensional `image` to a square with its background, and resize it to `side`."""
    padded_side = max(image.shape)
    background = np.float32(estimate_background(image))
    row_weights, column_weights = (
        create_resampling_matrix(length, -((padded_side - length) // 2), padded_side / side, side)
        for length in image.shape
    )
    return np.asarray(row_weights @ (image - background) @ column_weights.T + background)


def to_uint8(image: Array) -> Array:
    """Clip `image` to the range 0 to 1, and quantise it to integers from 0 to 255."""
    return np.asarray(np.minimum(np.maximum(image, 0), 1) * 255 + 0.5, np.uint8)
