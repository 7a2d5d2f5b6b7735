"""The drawing on the page's canvas, for programs in its editor."""

import numpy as np

from .nn.arrays import Array
from .recognition import Reading, read_strokes
from .recognition.classify.normalize import normalize_segment
from .recognition.input_format import MNIST_FORMAT

strokes: list[Array] = []  # each of shape (points, 2); the page sets them before each run


def _read_canvas() -> Reading:
    """The page replaces this, because its canvas can also show a photo or a test example."""
    return read_strokes(strokes)


def digits() -> Array:
    """Return the digits on the canvas, normalised as MNIST's are.

    Returns:
        Shape (784, m), with one column for each digit. An empty canvas gives m = 0.
    """
    images = [
        normalize_segment(symbol.segment) if symbol.segment else symbol.image
        for symbol in _read_canvas().digits
    ]
    return np.array(images, np.float32).reshape(-1, MNIST_FORMAT.side**2).T
