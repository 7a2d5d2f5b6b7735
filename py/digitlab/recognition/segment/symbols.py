"""Divide the segments of one line among the symbols that the line network detects in it."""

from collections.abc import Sequence
from math import inf

import numpy as np

from ...nn.arrays import Array
from ..geometry import Segment, merge_segments
from .line_image import LineImage
from .line_network import LABELS, OTHER_LABEL, SIGNS, Detection, detect_symbols
from .located_symbol import DOUBTFUL_CONFIDENCE, DigitScorer, LocatedSymbol
from .refinement import SymbolRegion, merge_split_digits, refine_symbol

UNASSIGNED = -1  # in place of a detection's index

MAX_SINGLE_SYMBOL_ASPECT = 1.4  # width over height; a wider unrecognised line is not one symbol

# Decimal points that were made by a tap of the pen.
MAX_TAP_SIZE = 0.15  # symbol heights; such a dot can merge with a digit in the line image
MIN_POINT_Y = 20  # pixels of the line image: the lowest third of the digits
MIN_POINT_DISTANCE = 3  # pixels from a digit's centre; a nearer tap is part of that digit

# Assigning a segment to a detection. Distances and penalties are in pixels of the line image.
MAX_SIGN_HEIGHTS = {".": 0.45, ",": 0.75, "-": 0.5, "=": 0.7}  # symbol heights; digits are taller
TOO_TALL_PENALTY = 30  # more than the distance to the next symbol, which then gets the segment
MAX_DOT_SIZE = 0.3  # symbol heights; a smaller segment looks like a point or a comma
DOT_BONUS = 3  # lets a point win such a segment from a slightly nearer digit
MAX_POINT_WIDTH = 0.5  # symbol heights; a wider segment is a bar of a digit
TOO_WIDE_PENALTY = 10  # half a digit, so that the digit gets its bar
MAX_ASSIGNMENT_DISTANCE = 14  # about a digit's width; a farther segment is left out

# A detection whose own segments are lower than this touches a neighbour. In symbol heights.
MIN_DIGIT_HEIGHT = 0.3
MIN_ZERO_HEIGHT = 0.2  # zeros are often written small
MAX_SHARING_DISTANCE = 4  # pixels, one output column; a farther segment is not shared with it

# Widths relative to other symbols. A cut between two symbols is nearer to the narrower one.
RELATIVE_WIDTHS = {"1": 0.6, ".": 0.2, ",": 0.2}


def _insert_tapped_points(
    detections: list[Detection], line: Sequence[Segment], line_image: LineImage
) -> None:
    """Insert a decimal point into `detections` for each low pen tap between two digits."""
    for stroke in line:
        if not stroke.has_pen_strokes or stroke.size >= MAX_TAP_SIZE * line_image.symbol_height:
            continue
        (points,) = stroke.parts
        x = float(line_image.project_points(points).mean())
        _, y = line_image.transform_points(points)
        index = sum(detection.x < x for detection in detections)
        adjacent_digit_count = sum(
            neighbor.label.isdigit() and abs(neighbor.x - x) > MIN_POINT_DISTANCE
            for neighbor in detections[max(index - 1, 0) : index + 1]
        )
        if adjacent_digit_count == 2 and y.mean() > MIN_POINT_Y:
            detections.insert(index, Detection(x, ".", DOUBTFUL_CONFIDENCE, np.zeros(len(LABELS))))


def _find_nearest_detections(
    line: Sequence[Segment], spans: Array, detections: list[Detection], symbol_height: float
) -> list[int]:
    """Return for each segment the index of the nearest plausible detection, or `UNASSIGNED`."""
    centers = np.array([detection.x for detection in detections])
    max_heights = np.array([MAX_SIGN_HEIGHTS.get(detection.label, inf) for detection in detections])
    is_point = np.array([detection.label in ".," for detection in detections])
    indices = []
    for segment, (start, end) in zip(line, spans, strict=True):
        distances = np.abs(centers - (start + end) / 2)
        distances += TOO_TALL_PENALTY * (max_heights < segment.height / symbol_height)
        if segment.size < MAX_DOT_SIZE * symbol_height:
            distances -= DOT_BONUS * is_point
        elif segment.width > MAX_POINT_WIDTH * symbol_height:
            distances += TOO_WIDE_PENALTY * is_point
        index = int(distances.argmin())
        is_near = start - MAX_ASSIGNMENT_DISTANCE < centers[index] < end + MAX_ASSIGNMENT_DISTANCE
        indices.append(index if is_near else UNASSIGNED)
    return indices


def _is_complete_symbol(segments: Sequence[Segment], label: str, symbol_height: float) -> bool:
    """Whether `segments` are tall enough to be a whole symbol with `label`."""
    if not segments:
        return False
    min_height = MIN_ZERO_HEIGHT if label == "0" else MIN_DIGIT_HEIGHT
    return label in SIGNS or merge_segments(segments).height >= min_height * symbol_height


def _assign_segments(
    line: Sequence[Segment], detections: list[Detection], line_image: LineImage
) -> list[set[int]]:
    """Return for each segment the indices of its detections: several where symbols touch."""
    positions = (line_image.project_points(segment.parts[0]) for segment in line)
    spans = np.array([(x.min(), x.max()) for x in positions])
    nearest_indices = _find_nearest_detections(line, spans, detections, line_image.symbol_height)
    assignments = [{index} for index in nearest_indices]
    for index, detection in enumerate(detections):
        pairs = zip(line, nearest_indices, strict=True)
        segments = [segment for segment, nearest_index in pairs if nearest_index == index]
        if _is_complete_symbol(segments, detection.label, line_image.symbol_height):
            continue
        # Share the segments that span the detection's centre, or else the nearest one.
        gaps = np.maximum(spans[:, 0] - detection.x, detection.x - spans[:, 1])
        is_shared = (gaps <= max(gaps.min(), 0)) & (gaps < MAX_SHARING_DISTANCE)
        for segment_index in np.flatnonzero(is_shared):
            assignments[segment_index].add(index)
    return assignments


def _compute_cut_position(detection: Detection, neighbor: Detection) -> float:
    width = RELATIVE_WIDTHS.get(detection.label, 1)
    neighbor_width = RELATIVE_WIDTHS.get(neighbor.label, 1)
    return detection.x + (neighbor.x - detection.x) * width / (width + neighbor_width)


def _get_symbol_region(
    index: int,
    detections: list[Detection],
    line: Sequence[Segment],
    assignments: list[set[int]],
) -> SymbolRegion:
    """Collect the segments of `detections[index]`, and the positions at which to cut them."""
    exclusive_segments, shared_segments = list[Segment](), list[Segment]()
    start, end = -inf, inf
    for segment, assigned_indices in zip(line, assignments, strict=True):
        if index not in assigned_indices:
            continue
        (shared_segments if len(assigned_indices) > 1 else exclusive_segments).append(segment)
        for neighbor_index in assigned_indices - {index, UNASSIGNED}:
            position = _compute_cut_position(detections[index], detections[neighbor_index])
            if neighbor_index > index:
                end = min(end, position)
            else:
                start = max(start, position)
    return SymbolRegion(exclusive_segments, shared_segments, start, end)


def segment_line(
    line: Sequence[Segment], score_digits: DigitScorer
) -> tuple[list[LocatedSymbol], list[Segment]]:
    """Divide one line into symbols, and cut the segments in which symbols touch.

    Args:
        line: The line's segments, each with one part. It must not be empty.
        score_digits: Chooses among alternative cuts.

    Returns:
        The symbols from left to right, and the segments that belong to no symbol.
    """
    line_image = LineImage(line)
    detections = detect_symbols(line_image.pixels)
    whole_line = merge_segments(line)
    is_unrecognized = [detection.label for detection in detections] in ([], [OTHER_LABEL])
    if is_unrecognized and whole_line.width < MAX_SINGLE_SYMBOL_ASPECT * whole_line.height:
        return [LocatedSymbol(whole_line, confidence=DOUBTFUL_CONFIDENCE)], []
    if not detections:
        return [], list(line)

    _insert_tapped_points(detections, line, line_image)
    assignments = _assign_segments(line, detections, line_image)
    symbols: list[LocatedSymbol] = []
    for index, detection in enumerate(detections):
        region = _get_symbol_region(index, detections, line, assignments)
        if symbol := refine_symbol(detection, region, line_image, score_digits):
            symbol.is_cut = bool(region.shared_segments)
            symbols.append(symbol)
        elif symbols:  # the previous symbol may have absorbed this one
            symbols[-1].flag_as_doubtful()
    pairs = zip(line, assignments, strict=True)
    unassigned = [segment for segment, indices in pairs if indices == {UNASSIGNED}]
    return merge_split_digits(symbols, score_digits), unassigned
