"""A figure in the form in which it is sent to the page, which draws it.

Positions are fractions of the axes: 0 at the left or bottom, and 1 at the right or top. Sizes are
in CSS pixels. Colors are "#rrggbbaa", and are not drawn if fully transparent.
"""

from typing import Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]


class PathMark(TypedDict):
    """Polylines or polygons, separated by NaN."""

    kind: Literal["path"]
    xs: NDArray[np.float64]
    ys: NDArray[np.float64]
    stroke: str
    fill: str
    line_width: float
    dashes: list[float]


class PointsMark(TypedDict):
    """Markers, each with a diameter and 4 bytes of `rgba`. `shape` is matplotlib's marker code."""

    kind: Literal["points"]
    xs: NDArray[np.float64]
    ys: NDArray[np.float64]
    diameters: NDArray[np.float64]
    rgba: NDArray[np.uint8]
    shape: str


class ImageMark(TypedDict):
    """`xs` are the outer edges of the first and last columns, and `ys` those of the rows."""

    kind: Literal["image"]
    xs: NDArray[np.float64]
    ys: NDArray[np.float64]
    width: int
    height: int
    rgba: NDArray[np.uint8]


class TextMark(TypedDict):
    """An anchor is the fraction of the text's width or height that lies before its position."""

    kind: Literal["text"]
    x: float
    y: float
    x_offset: float
    y_offset: float
    x_anchor: float
    y_anchor: float
    text: str
    color: str
    font_size: float
    rotation: float  # degrees, counterclockwise


type PlotMark = PathMark | PointsMark | ImageMark | TextMark


class PlotAxis(TypedDict):
    label: str
    ticks: NDArray[np.float64]
    tick_labels: list[str]
    tick_rotation: float
    has_grid: bool


class LegendEntry(TypedDict):
    """`marks` draw the entry's symbol, in fractions of the symbol's box."""

    label: str
    marks: list[PlotMark]


class PlotColorbar(TypedDict):
    image: ImageMark
    axis: PlotAxis


class PlotData(TypedDict):
    """One `Axes`. `row` and `column` count the cells of the figure's grid from 0."""

    row: int
    column: int
    row_span: int
    column_span: int
    title: str
    marks: list[PlotMark]
    x_axis: PlotAxis
    y_axis: PlotAxis
    has_frame: bool
    is_x_axis_on_top: bool
    box_aspect: float | None  # the height of the axes over their width, if that is fixed
    legend: list[LegendEntry]
    colorbar: PlotColorbar | None


class FigureData(TypedDict):
    """A figure replaces an earlier one with the same `id`."""

    kind: Literal["figure"]
    id: int
    title: str
    width: float
    height: float
    row_count: int
    column_count: int
    plots: list[PlotData]
