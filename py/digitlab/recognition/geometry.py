"""Segments and their bounding boxes. The x axis points right and the y axis points down."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..nn.arrays import Array

type Box = tuple[float, float, float, float]  # left, top, right, bottom


class Segment(NamedTuple):
    """One or more pen strokes or connected components, with their bounding box.

    Each of `parts` is an array of points: shape (points, 2) with x and y for a pen stroke, or
    shape (pixels, 3) with x, y and intensity for a connected component.
    """

    left: float
    top: float
    right: float
    bottom: float
    parts: tuple[Array, ...]

    @classmethod
    def from_points(cls, points: Array) -> Segment:
        """Create a segment whose only part is `points`."""
        x, y = points[:, 0], points[:, 1]
        return cls(float(x.min()), float(y.min()), float(x.max()), float(y.max()), (points,))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def size(self) -> float:
        """The longer side of the bounding box."""
        return max(self.width, self.height)

    @property
    def center_x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def center_y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def has_pen_strokes(self) -> bool:
        """Whether the parts are pen strokes, and not pixels."""
        return bool(self.parts[0].shape[1] == 2)

    def get_box(self, scale: float = 1) -> Box:
        """Return the bounding box with each coordinate multiplied by `scale`."""
        return scale * self.left, scale * self.top, scale * self.right, scale * self.bottom

    def get_horizontal_overlap(self, other: Segment) -> float:
        """Return the length of the x range shared with `other`. A gap is a negative overlap."""
        return min(self.right, other.right) - max(self.left, other.left)


def merge_segments(segments: Sequence[Segment]) -> Segment:
    """Return one segment with all the parts of `segments`, which must not be empty."""
    lefts, tops, rights, bottoms, part_groups = zip(*segments, strict=True)
    parts = tuple(part for group in part_groups for part in group)
    return Segment(min(lefts), min(tops), max(rights), max(bottoms), parts)


def rotate_segment(segment: Segment, quarter_turns: int) -> Segment:
    """Rotate `segment` anticlockwise about the origin by `quarter_turns` times 90 degrees."""
    if quarter_turns == 0:
        return segment
    parts = list(segment.parts)
    for _ in range(quarter_turns % 4):
        parts = [np.column_stack([part[:, 1], -part[:, 0], part[:, 2:]]) for part in parts]
    return merge_segments([Segment.from_points(part) for part in parts])


def stack_boxes(segments: Sequence[Segment]) -> Array:
    """Return the bounding boxes as rows of left, top, right and bottom, shape (4, segments)."""
    return np.array([segment[:4] for segment in segments]).T


def compute_box_distances(segment: Segment, boxes: Array) -> Array:
    """Compute the distance from the bounding box of `segment` to each of `boxes`.

    Args:
        segment: The segment to measure from.
        boxes: Shape (4, count), as from `stack_boxes`.

    Returns:
        Shape (count,), with 0 where the boxes intersect.
    """
    left, top, right, bottom = boxes
    gap_x = np.maximum(np.maximum(left - segment.right, segment.left - right), 0)
    gap_y = np.maximum(np.maximum(top - segment.bottom, segment.top - bottom), 0)
    return np.hypot(gap_x, gap_y)


def compute_arc_lengths(points: Array) -> Array:
    """Return the path length from the first of `points`, shape (points, 2), to each of them."""
    return np.cumulative_sum(np.hypot(*np.diff(points, axis=0).T), include_initial=True)
