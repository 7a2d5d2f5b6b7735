"""Classification problems with two inputs, whose decision boundary can be plotted."""

import numpy as np

from ..fields import Field
from ..nn import NN, Dataset
from ..nn.arrays import Array
from .blocks import Bounds, Plane
from .figures import Figure

# The regions of a 28x28 image in which a 1 and a 0 typically have their strokes.
CENTER_MASK, SIDES_MASK = np.zeros((2, 28, 28), np.float32)
CENTER_MASK[10:18, 12:17] = 1
SIDES_MASK[10:20, 6:10] = SIDES_MASK[10:20, 19:23] = 1


def create_grid(resolution: int, bounds: Bounds = (-1, 1, -1, 1)) -> Array:
    """Return the pixel centres of a square image that covers `bounds`.

    Returns:
        Shape (2, resolution**2): x and y, row by row from the top left.
    """
    left, right, bottom, top = bounds
    fractions = (np.arange(resolution) + 0.5) / resolution
    xs = left + fractions * (right - left)
    ys = top + fractions * (bottom - top)
    return np.reshape(np.meshgrid(xs, ys), (2, -1))


def sample_points(shape: str, count: int, rng: np.random.Generator) -> Dataset:
    """Return `count` points of two alternating classes, within the unit circle.

    Args:
        shape: "ring" (a disc inside a ring), "xor" (alternating quadrants) or "spiral".
        count: The number of points.
        rng: The source of randomness.
    """
    labels = np.arange(count) % 2
    radial_fraction = rng.uniform(0, 1, count)
    random_angle = rng.uniform(0, 2 * np.pi, count)
    if shape == "xor":
        radius = 0.25 + 0.7 * radial_fraction
        half_turns = np.arange(count) // 2
        angle = np.pi / 2 * (labels + 0.1 + random_angle / 8) + np.pi * half_turns
    elif shape == "spiral":
        radius = 0.1 + 0.85 * radial_fraction
        angle = np.pi * (2.3 * radial_fraction + labels + random_angle / 50)
    else:
        radius = 0.4 * radial_fraction + 0.55 * labels
        angle = random_angle
    return Dataset(np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1), labels)


def select_zeros_and_ones(data: Dataset, count: int = 100) -> Dataset:
    """Return the first `count` MNIST examples labelled 0 or 1, with pixels from 0 to 1."""
    indices = np.flatnonzero(data.targets < 2)[:count]
    return Dataset(data.inputs[indices] / np.float32(255), data.targets[indices])


class ManualNeuron(Figure):
    """Base class of figures in which sliders set the weights of a neuron that tells 0 from 1.

    The neuron's inputs are a digit's mean intensity in CENTER_MASK and in SIDES_MASK.
    """

    CONTROLS = Field("w1", -2.0, -12, 12), Field("w2", 2.0, -12, 12), Field("b", 0.0, -12, 12)
    BOUNDS = -0.05, 1.05, -0.05, 1.05
    RESOLUTION = 70

    def reset_state(self) -> None:
        self.digits = select_zeros_and_ones(self.context.data.training)
        features = [
            self.digits.inputs @ mask.ravel() / mask.sum() for mask in (CENTER_MASK, SIDES_MASK)
        ]
        self.data = Dataset(np.column_stack(features), self.digits.targets)
        self.nn = NN([2, 1], seed=0)

    def configure_neuron(self, **overrides: float) -> NN:
        """Set the weights of `self.nn` from the sliders and any `overrides`, and return it."""
        values = self.values | overrides
        self.nn.w = [[[values["b"], values["w1"], values["w2"]]]]
        return self.nn

    def plot_decision_boundary(self) -> Plane:
        """Return the neuron's output over the plane, with the examples on top."""
        outputs = self.configure_neuron().outputs(create_grid(self.RESOLUTION, self.BOUNDS))
        heatmap = 2 * outputs.reshape(self.RESOLUTION, -1) - 1
        points = np.column_stack([self.data.inputs, self.data.targets])
        return Plane("plane", heatmap, points, self.BOUNDS, ("x1", "x2"), shows_boundary=True)
