"""Converts a figure's axes to the data that the page draws."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from .artists import AxesImage, Drawable, create_image
from .colors import ColorMapping
from .figure_data import FigureData, PlotColorbar, PlotData, PlotMark
from .plot_axes import Axes
from .plot_axis import Axis
from .unsupported import Artist, create_unsupported_error

PIXELS_PER_INCH = 90
# The length of an axis for each interval between ticks, as a length of the figure in inches.
INCHES_PER_X_INTERVAL, INCHES_PER_Y_INTERVAL = 0.54, 0.36
# Limits of one figure, after decimation. state/figure_schema.ts enforces them in the page.
MAX_IMAGE_SIDE = 1024
MAX_GRID_SIZE = 1000
MAX_AXES_COUNT = 500
MAX_ELEMENT_COUNT = 10_000  # marks, tick labels and legend entries
MAX_POINT_COUNT = 1_000_000


class Colorbar(Artist):
    """A vertical scale for the colors of `mapping`."""

    def __init__(self, mapping: ColorMapping) -> None:
        self._mapping = mapping
        self.ax, self.yaxis = self, Axis()
        self.set_label = self.set_ylabel = self.yaxis.set_label_text
        self.set_ticks = self.set_yticks = self.yaxis.set_ticks
        self.set_ticklabels = self.set_yticklabels = self.yaxis.set_ticklabels
        self.tick_params = self.outline = self.spines

    def build_data(self, interval_count: int) -> PlotColorbar:
        low, high = self.yaxis.range.set_limits(*self._mapping.get_clim())
        rgba = self._mapping.map_values(np.linspace(low, high, 256)[:, None], None)
        image = create_image(np.array([0.0, 1]), np.array([0.0, 1]), rgba)
        return {"image": image, "axis": self.yaxis.build_data(interval_count)}


def _get_merge_key(mark: PlotMark) -> object:
    if mark["kind"] == "path":
        return mark["stroke"], mark["fill"], mark["line_width"], mark["dashes"]
    return mark["shape"] if mark["kind"] == "points" else id(mark)


def _merge_marks(marks: list[PlotMark]) -> list[PlotMark]:
    """Join consecutive marks of one style, such as the bars of a histogram."""
    merged_marks = []
    for _, group in groupby(marks, _get_merge_key):
        parts: list[Any] = list(group)
        merged, separator = parts[0], [np.nan] if parts[0]["kind"] == "path" else []
        for name in merged.keys() & {"xs", "ys", "diameters", "rgba"} if len(parts) > 1 else ():
            arrays = [array for part in parts for array in (separator, part[name])]
            merged[name] = np.concatenate(arrays[1:]).astype(merged[name].dtype)
        merged_marks.append(merged)
    return merged_marks


def _list_visible_drawables(axes: Axes) -> list[Drawable]:
    """Return what is to be drawn, in order. A loop of `imshow` shows only its last image."""
    drawables, covered_extents = [], set()
    for drawable in sorted(axes.drawables, key=lambda drawable: drawable.zorder)[::-1]:
        if not drawable.is_visible:
            continue
        if isinstance(drawable, AxesImage):
            if (extent := (drawable.x_edges, drawable.y_edges)) in covered_extents:
                continue
            if drawable.is_opaque():
                covered_extents.add(extent)
        drawables.append(drawable)
    return drawables[::-1]


def _find_box_aspect(axes: Axes) -> float | None:
    if axes.aspect is None or axes.xaxis.range.is_log or axes.yaxis.range.is_log:
        return None
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    return min(max(axes.aspect * abs((top - bottom) / (right - left)), 1e-3), 1e3)


def _build_plot(axes: Axes, size: Sequence[float], row_count: int, column_count: int) -> PlotData:
    top, bottom, left, right = axes.area
    width, height = size[0] * (right - left), size[1] * (bottom - top)
    max_image_side = min(MAX_IMAGE_SIDE, math.ceil(2 * PIXELS_PER_INCH * max(width, height)))
    marks = [
        mark
        for drawable in _list_visible_drawables(axes)
        for mark in drawable.build_marks(axes.get_viewport(drawable, max_image_side))
    ]
    if box_aspect := _find_box_aspect(axes):
        width, height = min(width, height / box_aspect), min(height, width * box_aspect)
    y_interval_count = int(height / INCHES_PER_Y_INTERVAL)
    return {
        "row": int(top * row_count),
        "column": int(left * column_count),
        "row_span": int((bottom - top) * row_count),
        "column_span": int((right - left) * column_count),
        "title": axes.title.get_text(),
        "marks": _merge_marks(marks),
        "x_axis": axes.xaxis.build_data(int(width / INCHES_PER_X_INTERVAL), axes.is_axis_on),
        "y_axis": axes.yaxis.build_data(y_interval_count, axes.is_axis_on),
        "has_frame": axes.is_axis_on,
        "is_x_axis_on_top": axes.is_x_axis_on_top,
        "box_aspect": box_aspect,
        "legend": [
            {"label": label, "marks": handle.build_legend_marks()}
            for handle, label in axes.legend_entries
        ],
        "colorbar": axes.colorbar and axes.colorbar.build_data(y_interval_count),
    }


def measure_figure(figure: FigureData) -> tuple[int, int, int]:
    """Return the numbers of elements, points and image pixels in `figure`."""
    marks = [mark for plot in figure["plots"] for mark in plot["marks"]]
    label_count = sum(
        len(plot["legend"]) + len(plot["x_axis"]["ticks"]) + len(plot["y_axis"]["ticks"])
        for plot in figure["plots"]
    )
    point_count = sum(len(mark["xs"]) for mark in marks if mark["kind"] != "text")
    pixel_count = sum(mark["width"] * mark["height"] for mark in marks if mark["kind"] == "image")
    return len(marks) + label_count, point_count, pixel_count


def build_figure(figure_id: int, title: str, size: Sequence[float], axes: list[Axes]) -> FigureData:
    """Convert `axes` in a figure of `size` inches, on the coarsest grid that fits them."""
    row_count = math.lcm(*(edge.denominator for plot in axes for edge in plot.area[:2]))
    column_count = math.lcm(*(edge.denominator for plot in axes for edge in plot.area[2:]))
    if len(axes) > MAX_AXES_COUNT or max(row_count, column_count) > MAX_GRID_SIZE:
        raise create_unsupported_error(f"A grid of {row_count} × {column_count} subplots")
    figure: FigureData = {
        "kind": "figure",
        "id": figure_id,
        "title": title,
        "width": float(size[0] * PIXELS_PER_INCH),
        "height": float(size[1] * PIXELS_PER_INCH),
        "row_count": row_count,
        "column_count": column_count,
        "plots": [_build_plot(plot, size, row_count, column_count) for plot in axes],
    }
    element_count, point_count, _ = measure_figure(figure)
    if element_count > MAX_ELEMENT_COUNT or point_count > MAX_POINT_COUNT:
        raise create_unsupported_error(
            f"A figure of {element_count} elements and {point_count} points"
        )
    return figure
