"""Images and strokes in the form in which they cross between Python and the page."""

from collections.abc import Sequence
from math import isqrt
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from ..imaging import to_uint8
from ..nn.arrays import Array

MAX_RESAMPLED_POINT_COUNT = 20_000  # bounds the work on a stroke that goes far off the canvas


class ByteImage(TypedDict):
    """One byte per pixel, row by row. If `signed`, the middle byte value stands for zero."""

    width: int
    height: int
    pixels: NDArray[np.uint8]
    signed: bool


class RgbaImage(TypedDict):
    """Four bytes per pixel, as in the browser's `ImageData`."""

    width: int
    height: int
    rgba: memoryview


class CanvasDrawing(TypedDict):
    """Pen strokes on a canvas of `width` by `height`. Each stroke is x0, y0, x1, y1, ..."""

    width: int
    height: int
    strokes: Sequence[Sequence[float]]


def encode_image(values: Array) -> ByteImage:
    """Encode a greyscale image of shape (height, width), or a flattened square one.

    `values` are bytes or floats from 0 to 1. A mean-centred image, which has negative values, is
    rescaled to that range.
    """
    if values.ndim == 1:
        values = values.reshape(isqrt(len(values)), -1)
    if values.dtype != np.uint8:
        if values.min() < -0.01:
            values = (values - values.min()) / (np.ptp(values) or 1)
        values = to_uint8(values)
    height, width = values.shape
    return {"width": width, "height": height, "pixels": values.ravel(), "signed": False}


def encode_signed_image(values: Array, max_magnitude: float | None = None) -> ByteImage:
    """Encode `values` for a diverging colour map from -`max_magnitude` to `max_magnitude`.

    By default `max_magnitude` is the largest absolute value.
    """
    max_magnitude = max_magnitude or float(np.abs(values).max()) or 1.0
    image = encode_image(to_uint8(values / (2 * max_magnitude) + 0.5))
    image["signed"] = True
    return image


def decode_rgba(image: RgbaImage) -> Array:
    """Return the pixels of `image` as bytes of shape (height, width, 4), without copying."""
    return np.frombuffer(image["rgba"], np.uint8).reshape(image["height"], image["width"], 4)


def _clip_stroke(points: Array, canvas_size: Array) -> list[Array]:
    """Return the parts of a stroke, of shape (points, 2), that are inside the canvas."""
    if ((points >= 0) & (points <= canvas_size)).all():
        return [points]
    # Resample one pixel apart, so that each part reaches the edge however fast the pen moved.
    arc_lengths = np.cumulative_sum(np.hypot(*np.diff(points, axis=0).T), include_initial=True)
    point_count = min(int(arc_lengths[-1]) + 2, MAX_RESAMPLED_POINT_COUNT)
    positions = np.linspace(0, arc_lengths[-1], point_count)
    points = np.column_stack([np.interp(positions, arc_lengths, axis) for axis in points.T])
    is_inside = np.asarray(((points >= 0) & (points <= canvas_size)).all(axis=1))
    parts = np.split(points, np.flatnonzero(np.diff(is_inside)) + 1)
    return parts[0 if is_inside[0] else 1 :: 2]


def decode_strokes(drawing: CanvasDrawing) -> list[Array]:
    """Return the visible strokes of `drawing`, each of shape (points, 2)."""
    canvas_size = np.array([drawing["width"], drawing["height"]])
    strokes = (np.reshape(stroke, (-1, 2)) for stroke in drawing["strokes"])
    return [part for points in strokes for part in _clip_stroke(points, canvas_size)]
