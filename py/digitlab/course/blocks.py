"""The blocks that a figure or an experiment yields for the page to render.

In an experiment, a block replaces an earlier one with the same class and title. Every title, label
and string cell is a key into the texts of the chapter's fence. A key with no text is shown as is.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..nn.arrays import Array

type Bounds = tuple[float, float, float, float]  # left, right, bottom, top
type TableRow = list[str | float]


class Say(NamedTuple):
    """The sentence whose key is `title`, with its placeholders filled in from `values`."""

    title: str
    values: Mapping[str, str | float] = {}


class Canvas(NamedTuple):
    """The drawing canvas. A figure reads it with `Context.rasterize_drawing`."""

    title: str = ""


class Controls(NamedTuple):
    """Sliders and menus for the `names` among a figure's CONTROLS, and `buttons`."""

    names: Sequence[str]
    buttons: Sequence[str] = ()


class Chart(NamedTuple):
    """A line chart.

    Attributes:
        series: For each line's label, its x values and its y values.
        y_range: Fixed ends of the y axis, so that neighbouring charts can be compared.
    """

    title: str
    x_label: str
    series: Mapping[str, Sequence[Sequence[float]]]
    is_log_scale: bool = False
    y_range: tuple[float, float] | None = None


class Table(NamedTuple):
    title: str
    columns: list[str]
    rows: list[TableRow]


class Images(NamedTuple):
    """A gallery of (caption, image) `items`. Signed images use a diverging colour map."""

    title: str
    items: list[tuple[str, Array]]
    is_signed: bool = False


class Matrix(NamedTuple):
    """The numbers of a small 2D `array`. A touch reports a cell's column as x and row as y."""

    title: str
    array: Array
    is_touchable: bool = False


class Plane(NamedTuple):
    """A square heatmap, with optional points and a path on top of it.

    Attributes:
        heatmap: Values from -1 to 1, or from 0 to 1 if `is_grayscale`. Row 0 is at the top.
        points: Shape (count, 3): x, y, and the class, 0 or 1.
        bounds: The coordinates of the edges, which `points`, `path` and touches use.
        axis_labels: The labels of x and y, or none to hide the axes.
        path: Shape (count, 2): the vertices of a polyline.
        shows_boundary: Whether to draw the contour on which `heatmap` is 0.
    """

    title: str
    heatmap: Array
    points: Array | None = None
    bounds: Bounds = -1, 1, -1, 1
    axis_labels: Sequence[str] = ()
    path: Array | None = None
    is_touchable: bool = False
    shows_boundary: bool = False
    is_grayscale: bool = False


def create_square_path(left: float, top: float, size: float) -> Array:
    """Return the closed outline of a square, of shape (5, 2), for `Plane.path`."""
    return size * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) + (left, top)


class Unit(NamedTuple):
    """A node of a `Graph`: either labelled numbers, or a `heatmap` of values from -1 to 1."""

    values: Sequence[tuple[str, float]] = ()
    heatmap: Array | None = None
    is_highlighted: bool = False


class Graph(NamedTuple):
    """A small network with every unit and weight. A touch reports the layer as x and unit as y.

    Attributes:
        w: The weights, in the layout of `NN.w`.
        is_resizable: Whether hidden layer 1 has the buttons "add_unit 1" and "remove_unit 1", and
            likewise each other hidden layer.
        weight_labels: A label for each element of `w`, or none.
    """

    title: str
    layers: Sequence[Sequence[Unit]]
    w: Sequence[Array]
    is_resizable: bool = False
    weight_labels: Sequence[Sequence[Sequence[str]]] = ()


class Outcome(NamedTuple):
    """The result of an experiment. Its keys are saved in the learner's progress.

    Attributes:
        parts: For each statement of the claim, whether it held; None if it was not tested.
        answers: The correct guesses: several in a tie, and none if nothing could be compared.
        values: Placeholder values for the texts of `parts`.
        scores: Each network's accuracy in percent, or None if it diverged.
    """

    parts: Mapping[str, bool | None]
    answers: Sequence[str]
    values: Mapping[str, str | float] = {}
    scores: Mapping[str, float | None] = {}

    @property
    def holds(self) -> bool | None:
        """Whether every tested part held. None if no part was tested."""
        results = [result for result in self.parts.values() if result is not None]
        return all(results) if results else None


type Block = Say | Canvas | Controls | Chart | Table | Images | Matrix | Plane | Graph
# An experiment yields None during long work, so that the worker can process a cancellation.
type Shown = Iterator[Block | Outcome | None]
