"""The inputs that every figure and experiment receives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data_loader import Splits
from ..nn.arrays import Array
from ..recognition.classify.normalize import normalize_strokes


class Context(NamedTuple):
    """The data set and the learner's own input.

    Attributes:
        data: The bundled subset of MNIST.
        strokes: The drawing on the canvas. Each stroke has the shape (points, 2).
        photo: The open photo, of shape (height, width, 4). Only experiments receive it.
    """

    data: Splits
    strokes: Sequence[Array] = ()
    photo: Array | None = None

    def rasterize_drawing(self) -> Array:
        """Return the drawing as an image of shape (28, 28), with values from 0 to 1."""
        return normalize_strokes(self.strokes) if self.strokes else np.zeros((28, 28), np.float32)
