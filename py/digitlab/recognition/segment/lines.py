"""Group segments into lines of text."""

from collections.abc import Sequence

import numpy as np

from ...nn.arrays import Array
from ..geometry import Segment, merge_segments, stack_boxes

# The symbol height is a weighted quantile of the segments' heights.
FLAT_SEGMENT_HEIGHT = 0.3  # fraction of its width that a bar counts as, so it is never 0
HEIGHT_WEIGHT_EXPONENT = 1.5  # tall segments weigh more, because short ones are often fragments
HEIGHT_QUANTILE = 0.6  # above the median, for the same reason
MIN_COUNT_FOR_OUTLIERS = 13  # segments; among fewer, the tallest may be the only whole symbol
OUTLIER_RANK = 5  # the fifth tallest segment is the reference, so four can be frames or brackets
MAX_WEIGHTED_HEIGHT = 3  # multiples of that reference; caps the weight of those four

# Fractions of the symbol height.
MIN_SYMBOL_HEIGHT = 0.5  # only segments this tall define a line's slope or start the first line
MAX_SYMBOL_HEIGHT = 4  # a taller segment is a frame, a bracket or a drawing
MAX_FRAGMENT_HEIGHT = 0.33  # a shorter segment, such as a dot or a bar, cannot start a line
MIN_STACKED_HEIGHT = 0.3  # a shorter segment is ignored in the test for one stacked digit
MIN_REPORTED_SIZE = 0.25  # a smaller stray segment is dust, and is dropped without a report
MIN_DECORATED_SIZE = 0.2  # a smaller segment is not underlined: the bar of ÷ spans its dots

# The slope of the lines, from each symbol to its right neighbour.
SLOPE_SAMPLE_COUNT = 100  # segments; bounds the quadratic search
MIN_SLOPE_COUNT = 4  # fewer measurements reflect uneven writing more than a tilt
MIN_NEIGHBOR_DISTANCE = 0.4  # symbol heights; a nearer segment is part of the same symbol
MAX_NEIGHBOR_SLOPE = 0.4  # rise over run; a steeper neighbour is on another line
VERTICAL_DISTANCE_WEIGHT = 2  # relative to horizontal distance; prefers the same line

# One digit that is written as vertically stacked parts, such as the two loops of an 8.
MAX_STACKED_PART_COUNT = 4  # no digit has more strokes
MAX_DIGIT_ASPECT = 2  # height over width; a taller stack may be a column of digits
MAX_STACK_GAP = 0.25  # symbol heights between the parts
MAX_TALL_STACK_GAP = 0.06  # the same for a taller stack, whose parts must nearly touch
MAX_STACK_OFFSET = 0.1  # symbol heights of horizontal gap; more means side by side

# Underlines and enclosures.
MIN_DECORATION_INSET = 0.04  # fraction of its height by which it extends beyond the symbols
MIN_UNDERLINE_DEPTH = 0.7  # fraction of the tallest spanned symbol, from its top
MAX_UNDERLINE_HEIGHT = 0.4  # fraction of that symbol's height; allows for a slanted line
MIN_UNDERLINE_WIDTH = 1.7  # multiples of that symbol's height; the base of a 1 or a 2 is shorter
MIN_ENCLOSED_HEIGHT = 0.3  # fraction of the enclosure's height; less is a dot inside a 0
MIN_ENCLOSURE_RADIUS = 0.3  # fraction of its box from the centre, where 0.5 is the box's edge

# The distance from a segment to a line is its vertical offset from the nearest anchor, in heights
# of that anchor, plus a small term for the horizontal gap.
HORIZONTAL_DISTANCE_WEIGHT = 0.03  # per symbol height; prefers nearby anchors on a curved line
MAX_HORIZONTAL_DISTANCE = 6  # symbol heights; the cap lets a line continue after a wide gap
MAX_FRAGMENT_DISTANCE = 1  # the largest, since a comma hangs below its line
MAX_ADJACENT_DISTANCE = 0.85  # beside the anchor, where it can be a raised or lowered symbol
MAX_STACKED_DISTANCE = 0.62  # above or below the anchor, where the next line would be
MAX_ADJACENT_OVERLAP = 0.5  # fraction of its width; with more overlap it is stacked
MIN_ANCHOR_HEIGHT = 0.7  # fraction of the nearest anchor's height; parts of symbols are shorter


def estimate_symbol_height(segments: Sequence[Segment]) -> float:
    """Estimate the height of a whole symbol from `segments`, which must not be empty."""
    heights = np.sort(
        [max(segment.height, FLAT_SEGMENT_HEIGHT * segment.width) for segment in segments]
    )
    reference_height = heights[-OUTLIER_RANK if len(heights) >= MIN_COUNT_FOR_OUTLIERS else -1]
    weights = np.minimum(heights, MAX_WEIGHTED_HEIGHT * reference_height) ** HEIGHT_WEIGHT_EXPONENT
    return float(heights[np.searchsorted(weights.cumsum(), HEIGHT_QUANTILE * weights.sum())])


def _estimate_slope(symbols: Sequence[Segment], symbol_height: float) -> float:
    """Return the median slope from each of `symbols` to its neighbour on the right."""
    left, top, right, bottom = stack_boxes(symbols)
    centers_x, centers_y = (left + right) / 2, (top + bottom) / 2
    slopes = []
    for symbol in symbols[:: len(symbols) // SLOPE_SAMPLE_COUNT + 1]:
        dx, dy = centers_x - symbol.center_x, centers_y - symbol.center_y
        is_to_the_right = dx > MIN_NEIGHBOR_DISTANCE * symbol_height
        candidates = np.flatnonzero(is_to_the_right & (np.abs(dy) < MAX_NEIGHBOR_SLOPE * dx))
        if len(candidates):
            distances = dx + VERTICAL_DISTANCE_WEIGHT * np.abs(dy)
            nearest = candidates[distances[candidates].argmin()]
            slopes.append(dy[nearest] / dx[nearest])
    if len(slopes) < MIN_SLOPE_COUNT:
        return 0.0
    return float(np.sort(slopes)[len(slopes) // 2])


def _is_one_stacked_digit(segments: Sequence[Segment], symbol_height: float) -> bool:
    """Whether `segments` are stacked like the two loops of an 8, and not like a column sum."""
    if len(segments) > MAX_STACKED_PART_COUNT:
        return False
    merged = merge_segments(segments)
    is_tall = merged.height >= MAX_DIGIT_ASPECT * merged.width
    max_gap = (MAX_TALL_STACK_GAP if is_tall else MAX_STACK_GAP) * symbol_height
    upper_part, *lower_parts = sorted(segments, key=lambda segment: segment.top)
    for part in lower_parts:
        is_aligned = part.get_horizontal_overlap(upper_part) > -MAX_STACK_OFFSET * symbol_height
        if not (is_aligned and part.top - upper_part.bottom < max_gap):
            return False
        upper_part = merge_segments([upper_part, part])
    return True


def _is_underline(segment: Segment, tops: Array, heights: Array) -> bool:
    """Whether `segment` underlines the symbols with `tops` and `heights` that it spans."""
    tallest = heights.argmax()
    return bool(
        segment.center_y > tops[tallest] + MIN_UNDERLINE_DEPTH * heights[tallest]
        and segment.height < MAX_UNDERLINE_HEIGHT * heights[tallest]
        and segment.width > MIN_UNDERLINE_WIDTH * heights[tallest]
    )


def _is_hollow(segment: Segment) -> bool:
    """Whether all points of `segment` are near the edge of its bounding box."""
    x, y = np.concatenate(segment.parts)[:, :2].T
    radii = np.maximum(
        np.abs(x - segment.center_x) / (segment.width + 1e-9),
        np.abs(y - segment.center_y) / (segment.height + 1e-9),
    )
    return bool(radii.min() > MIN_ENCLOSURE_RADIUS)


def _is_decoration(segment: Segment, boxes: Array) -> bool:
    """Whether `segment` underlines or encloses some of `boxes`, shape (4, count)."""
    left, top, right, bottom = boxes
    inset = MIN_DECORATION_INSET * segment.height
    is_spanned = (left > segment.left + inset) & (right < segment.right - inset)
    if not is_spanned.any():
        return False
    top, bottom = top[is_spanned], bottom[is_spanned]
    heights = bottom - top
    if _is_underline(segment, top, heights):
        return True
    is_enclosed = (top > segment.top + inset) & (bottom < segment.bottom - inset)
    encloses_symbol = (heights[is_enclosed] > MIN_ENCLOSED_HEIGHT * segment.height).any()
    return bool(encloses_symbol) and _is_hollow(segment)


def _remove_decorations(segments: Sequence[Segment]) -> list[Segment]:
    min_size = MIN_DECORATED_SIZE * estimate_symbol_height(segments)
    boxes = stack_boxes([segment for segment in segments if segment.size >= min_size])
    return [segment for segment in segments if not _is_decoration(segment, boxes)]


def _compute_anchor_distances(
    segment: Segment, anchor_boxes: Array, slope: float, symbol_height: float
) -> Array:
    left, top, right, bottom = anchor_boxes
    gap_x = np.maximum(np.maximum(left - segment.right, segment.left - right), 0)
    expected_dy = slope * (segment.center_x - (left + right) / 2)
    offset_y = np.abs(segment.center_y - (top + bottom) / 2 - expected_dy)
    horizontal_distance = np.minimum(gap_x / symbol_height, MAX_HORIZONTAL_DISTANCE)
    return offset_y / (bottom - top) + HORIZONTAL_DISTANCE_WEIGHT * horizontal_distance


def _assign_to_lines(
    segments: Sequence[Segment], first_anchor: Segment, slope: float, symbol_height: float
) -> tuple[list[list[Segment]], list[Segment]]:
    """From the tallest down, add each segment to the line of its nearest anchor or to a new line.

    An anchor is a full-size segment that marks the position of its line.
    """
    lines: list[list[Segment]] = [[]]
    strays = []
    anchors, anchor_lines = [first_anchor], [lines[0]]
    anchor_boxes = stack_boxes(anchors)
    for segment in sorted(segments, key=lambda segment: -segment.height):
        distances = _compute_anchor_distances(segment, anchor_boxes, slope, symbol_height)
        anchor_index = int(distances.argmin())
        anchor, distance = anchors[anchor_index], distances[anchor_index]
        is_fragment = segment.height < MAX_FRAGMENT_HEIGHT * symbol_height
        is_oversized = segment.height >= MAX_SYMBOL_HEIGHT * symbol_height
        if is_oversized or (is_fragment and distance >= MAX_FRAGMENT_DISTANCE):
            strays.append(segment)
            continue

        is_adjacent = segment.get_horizontal_overlap(anchor) < MAX_ADJACENT_OVERLAP * segment.width
        max_distance = MAX_ADJACENT_DISTANCE if is_adjacent else MAX_STACKED_DISTANCE
        if is_fragment or distance < max_distance:
            line = anchor_lines[anchor_index]
        else:
            line = []
            lines.append(line)
        line.append(segment)
        if len(line) == 1 or segment.height > MIN_ANCHOR_HEIGHT * anchor.height:
            anchors.append(segment)
            anchor_lines.append(line)
            anchor_boxes = np.column_stack([anchor_boxes, segment[:4]])
    return lines, strays


def group_into_lines(segments: Sequence[Segment]) -> tuple[list[list[Segment]], list[Segment]]:
    """Group `segments`, which must not be empty, into lines. Underlines and boxes are dropped.

    Returns:
        The lines from top to bottom, and the segments that belong to no line.
    """
    segments = _remove_decorations(segments)
    symbol_height = estimate_symbol_height(segments) if segments else 0.0
    if symbol_height == 0:
        return [], []

    def select_by_height(min_fraction: float) -> list[Segment]:
        min_height, max_height = min_fraction * symbol_height, MAX_SYMBOL_HEIGHT * symbol_height
        return [segment for segment in segments if min_height <= segment.height < max_height]

    symbols = select_by_height(MIN_SYMBOL_HEIGHT)
    if not symbols:
        return [list(segments)], []
    stacked_parts = select_by_height(MIN_STACKED_HEIGHT)
    if _is_one_stacked_digit(stacked_parts, symbol_height):
        first_anchor = merge_segments(stacked_parts)
    else:
        first_anchor = max(symbols, key=lambda symbol: symbol.height)
    slope = _estimate_slope(symbols, symbol_height)
    lines, strays = _assign_to_lines(segments, first_anchor, slope, symbol_height)
    lines.sort(key=lambda line: line[0].center_y - slope * line[0].center_x)
    return lines, [stray for stray in strays if stray.size > MIN_REPORTED_SIZE * symbol_height]
