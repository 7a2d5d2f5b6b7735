"""The line network: a convolutional network that locates and labels the symbols of one line."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...nn import Conv, Dense, Layer, MaxPool
from ...nn.arrays import Array, RandomGenerator, Shape
from ...nn.backpropagation import LayerStack, forward
from ...nn.layers import Activation
from ...nn.losses import softmax
from ...nn.serialization import model_file

WEIGHTS_PATH = Path(__file__).parents[2] / "data" / "rows.npz"

SIGNS = ".,-+=×÷"
OTHER_LABEL = "?"  # a letter, or any other symbol that is neither a digit nor a sign
LABELS = f" 0123456789{SIGNS}{OTHER_LABEL}"
BLANK_INDEX = 0  # the label of a column that is not the centre of a symbol

# Pixels of the line image. The weights were trained at these sizes.
LINE_HEIGHT = 32
DIGIT_HEIGHT = 20
STRIDE = 4  # per output column, after two poolings of size 2

# Probabilities of the blank label.
MAX_SYMBOL_BLANK_PROBABILITY = 0.5  # the other labels together win, even if no single one does
MIN_CERTAIN_BLANK_PROBABILITY = 0.95  # below this, the column may be an undetected symbol

MAX_EDGE_DISTANCE = 2 * STRIDE  # pixels from a symbol's centre that are still that symbol


@dataclass
class SlidingDense(Dense):
    """A dense layer applied at each column, to the full height of `window_width` columns.

    The input has shape (channels, input_height, columns, m), and the output has shape
    (units, 1, columns, m). The input is zero-padded on the left and right.
    """

    window_width: int
    input_height: int = 1

    def output_shape(self, shape: Shape) -> Shape:
        return self.units, 1, shape[2]

    def weight_shape(self, shape: Shape) -> Shape:
        channel_count, height, _ = shape
        return self.units, 1 + self.window_width * channel_count * height

    def forward(self, w: Array, A: Array, rng: RandomGenerator | None) -> tuple[Array, Array]:
        channel_count, height, column_count, m = A.shape
        padding = self.window_width // 2
        shape = self.window_width, channel_count, height, column_count + 2 * padding, m
        shifted = np.zeros(shape, A.dtype)
        for offset in range(self.window_width):
            start = 2 * padding - offset
            shifted[offset, :, :, start : start + column_count] = A
        windows = shifted[:, :, :, padding : padding + column_count].reshape(-1, column_count * m)
        Z = w[:, 1:] @ windows + w[:, :1]
        return Z.reshape(-1, 1, column_count, m), windows

    def gradient(self, windows: Array, dZ: Array) -> Array:
        return super().gradient(windows, dZ.reshape(len(dZ), -1))

    def backward(self, w: Array, windows: Array, dZ: Array) -> Array:
        unit_count, _, column_count, m = dZ.shape
        padding = self.window_width // 2
        d_windows = w[:, 1:].T @ dZ.reshape(unit_count, -1)
        d_windows = d_windows.reshape(self.window_width, -1, column_count, m)
        dA = np.zeros((d_windows.shape[1], column_count + 2 * padding, m), dZ.dtype)
        for offset, d_window in enumerate(d_windows):
            dA[:, offset : offset + column_count] += d_window
        dA = dA[:, padding : padding + column_count]
        return dA.reshape(-1, self.input_height, column_count, m)


RELU = Activation("relu")
LAYERS: list[Layer] = [
    *(Conv(16, 5, padding=2), MaxPool(2), RELU),
    *(Conv(32, 3, padding=1), MaxPool(2), RELU),
    *(Conv(40, 3, padding=1), RELU),
    *(SlidingDense(128, window_width=3, input_height=LINE_HEIGHT // STRIDE), RELU),
    *(SlidingDense(128, window_width=5), RELU),
    *(SlidingDense(96, window_width=3), RELU),
    SlidingDense(len(LABELS), window_width=1),
]


class Detection(NamedTuple):
    """A symbol that the line network found.

    Attributes:
        x: Its centre, in pixels of the line image.
        label: One of `LABELS`.
        confidence: The probability that exactly one symbol is here and has this label.
        probabilities: Of each of `LABELS`, shape (labels,).
    """

    x: float
    label: str
    confidence: float
    probabilities: Array

    @property
    def digit_probabilities(self) -> Array:
        """Of the digits 0 to 9, shape (10,)."""
        return self.probabilities[1:11]

    @property
    def best_known_label(self) -> str:
        """The most probable digit or sign, even if `label` is `OTHER_LABEL`."""
        return LABELS[1 + self.probabilities[1:-1].argmax()]


@cache
def _load_line_network() -> LayerStack:
    """Load the weights, which are stored as int8 with one scale for each unit."""
    _, arrays = model_file.read_archive(WEIGHTS_PATH)
    return [
        (layer, arrays[f"w{l}"] * arrays[f"scale{l}"] if f"w{l}" in arrays else None)
        for l, layer in enumerate(LAYERS)
    ]


def _decode_columns(probabilities: Array, label_indices: Array) -> list[Detection]:
    """Return one detection for each run of columns with the same non-blank label."""
    boundaries = np.flatnonzero(np.diff(label_indices, prepend=BLANK_INDEX, append=BLANK_INDEX))
    detections = []
    for start, end in pairwise(boundaries.tolist()):
        label_index = label_indices[start]
        if label_index != BLANK_INDEX:
            peak = probabilities[:, start + probabilities[label_index, start:end].argmax()]
            x = STRIDE * (start + end) / 2
            detections.append(Detection(x, LABELS[label_index], float(peak[label_index]), peak))
    return detections


def detect_symbols(line_image: Array) -> list[Detection]:
    """Run the line network.

    Args:
        line_image: From 0 to 1, shape (LINE_HEIGHT, a multiple of STRIDE).

    Returns:
        The symbols from left to right.
    """
    logits = forward(_load_line_network(), line_image[None, :, :, None]).A[-1][:, 0, :, 0]
    probabilities = softmax(logits)  # shape (labels, columns)
    blank_probabilities = probabilities[BLANK_INDEX]
    is_blank = blank_probabilities > MAX_SYMBOL_BLANK_PROBABILITY
    label_indices = np.where(is_blank, BLANK_INDEX, probabilities[1:].argmax(axis=0) + 1)
    detections = _decode_columns(probabilities, label_indices)
    if not detections:
        return []

    # A blank column that was nearly a symbol lowers the confidence of the nearest detection.
    is_uncertain = is_blank & (blank_probabilities < MIN_CERTAIN_BLANK_PROBABILITY)
    for column in np.flatnonzero(is_uncertain).tolist():
        distances = [abs(detection.x - STRIDE * (column + 0.5)) for detection in detections]
        index = distances.index(min(distances))
        nearest = detections[index]
        agreement = blank_probabilities[column]
        if distances[index] < MAX_EDGE_DISTANCE:
            agreement += probabilities[LABELS.index(nearest.label), column]
        detections[index] = nearest._replace(confidence=min(nearest.confidence, float(agreement)))
    return detections
