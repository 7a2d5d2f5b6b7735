"""Reduces lines, markers and images to what a screen can show. Positions are axes fractions."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .figure_data import Floats

LINE_COLUMN_COUNT = 1000
MARKER_GRID_SIZE = 300
MAX_UNDECIMATED_MARKER_COUNT = 20_000
# Translucent markers cover 98% of what is beneath them once their alphas add up to this.
SATURATED_ALPHA_SUM = 4


def decimate_line(xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
    """Retain the first, lowest, highest and last point of each run within one pixel column."""
    if len(xs) <= 4 * LINE_COLUMN_COUNT:
        return xs, ys
    is_gap = np.isnan(xs + ys)
    columns = np.where(is_gap, -2, np.floor(xs * LINE_COLUMN_COUNT).clip(-1, LINE_COLUMN_COUNT))
    is_start = np.append(True, columns[1:] != columns[:-1])
    starts, run_indices = np.flatnonzero(is_start), np.cumsum(is_start) - 1
    is_retained = is_start | np.append(is_start[1:], True)
    for extreme in np.fmin, np.fmax:
        matches = np.flatnonzero(ys == extreme.reduceat(ys, starts)[run_indices])
        is_retained[matches[np.diff(run_indices[matches], prepend=-1) > 0]] = True
    return xs[is_retained], ys[is_retained]


def select_markers(xs: Floats, ys: Floats, diameters: Floats, alphas: Floats) -> NDArray[np.intp]:
    """Return the indices of the markers that are near the axes and not covered by later ones."""
    indices = np.flatnonzero((abs(xs - 0.5) < 0.6) & (abs(ys - 0.5) < 0.6) & (alphas > 0))
    if len(indices) <= MAX_UNDECIMATED_MARKER_COUNT:
        return indices
    columns, rows = (np.rint((values[indices] + 1) * MARKER_GRID_SIZE) for values in (xs, ys))
    stride = 3 * MARKER_GRID_SIZE
    cells = (np.rint(diameters[indices]) * stride + rows) * stride + columns
    order = np.argsort(cells, kind="stable")
    later_counts = np.searchsorted(cells[order], cells[order], "right") - np.arange(len(order)) - 1
    min_alpha = alphas[indices].min()
    max_depth = 1 if min_alpha == 1 else SATURATED_ALPHA_SUM / min_alpha
    return np.sort(indices[order[later_counts < max_depth]])


def downsample_image(
    values: NDArray[Any], to_rgba: Callable[[NDArray[Any]], Floats], max_side: int
) -> Floats:
    """Return the RGBA of `values`, averaged over blocks so that no side exceeds `max_side`."""
    if max(values.shape[:2]) <= max_side:
        return to_rgba(values)
    row_edges, column_edges = (
        np.linspace(0, length, min(length, max_side) + 1).astype(int) for length in values.shape[:2]
    )
    # One strip at a time, since the RGBA of a whole image takes 32 bytes for each pixel.
    rows = [
        np.add.reduceat(to_rgba(values[top:bottom]).mean(axis=0), column_edges[:-1])
        for top, bottom in pairwise(row_edges)
    ]
    return np.array(rows) / np.diff(column_edges)[:, None]
