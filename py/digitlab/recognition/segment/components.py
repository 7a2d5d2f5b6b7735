"""Find the connected components of a foreground image."""

import numpy as np

from ...nn import DigitlabError
from ...nn.arrays import Array
from ..filters import estimate_stroke_width, find_runs
from ..geometry import Segment

# Hysteresis thresholds on the foreground's intensity, from 0 to 1.
LOW_THRESHOLD = 0.3  # a component extends over such pixels, so a fading stroke stays connected
HIGH_THRESHOLD = 0.52  # it needs one such pixel, which smudges and erased lines lack

MIN_PIXEL_COUNT = 4  # a smaller component is noise
MAX_COMPONENT_COUNT = 5_000  # bounds the time; a full page of handwriting has far fewer
MAX_ASPECT_RATIO = 25  # width over height; a flatter component is a printed line

# An image contains writing only if some component could be a digit.
MIN_DIGIT_HEIGHT = 6  # pixels; digits cannot be told apart below this
MIN_DIGIT_HEIGHT_DIVISOR = 120  # of the image's shorter side; anything smaller is dust
MIN_BLOT_FILL = 0.6  # fraction of its bounding square that a blot fills; strokes fill less
MAX_BLOT_SIZE = 0.25  # fraction of the shorter side; a larger one may be a bold, cropped digit

# Components that touch the border and are the edge of the page or of a scan.
MAX_VERTICAL_EDGE_WIDTH = 0.03  # fraction of the image's width
MAX_VERTICAL_EDGE_ASPECT = 0.08  # width over height; a cropped digit 1 is wider
MAX_HORIZONTAL_EDGE_HEIGHT = 0.04  # fraction of the image's height
MIN_LONG_EDGE_STROKE_WIDTHS = 70  # size over stroke width; no digit is drawn that thinly
MIN_LONG_EDGE_SIZE = 0.4  # fraction of the shorter side; a shorter one may be thin writing

RENDERED_PEAK = 1.25  # intensity before clipping to 1, so that most of a stroke saturates


def _label_runs(rows: Array, starts: Array, ends: Array, width: int) -> Array:
    """Give each run from `find_runs` a label that all 8-connected runs share (union-find)."""
    row_stride = width + 2
    row_offsets = rows * row_stride
    previous_row_offsets = row_offsets - row_stride
    # The runs of the previous row that touch a run form one contiguous range of indices.
    first_neighbors = np.searchsorted(row_offsets + ends, previous_row_offsets + starts, "left")
    neighbor_ends = np.searchsorted(row_offsets + starts, previous_row_offsets + ends, "right")
    neighbor_counts = neighbor_ends - first_neighbors
    first_edges = neighbor_counts.cumsum() - neighbor_counts
    lower_runs = np.repeat(np.arange(len(rows)), neighbor_counts)
    upper_runs = np.repeat(first_neighbors - first_edges, neighbor_counts)
    upper_runs += np.arange(len(upper_runs))

    labels = np.arange(len(rows))
    while (is_unmerged := labels[lower_runs] != labels[upper_runs]).any():
        lower_runs, upper_runs = lower_runs[is_unmerged], upper_runs[is_unmerged]
        lower_labels, upper_labels = labels[lower_runs], labels[upper_runs]
        labels[np.maximum(lower_labels, upper_labels)] = np.minimum(lower_labels, upper_labels)
        while ((parent_labels := labels[labels]) != labels).any():  # path compression
            labels = parent_labels
    return labels


def _extract_components(foreground: Array, margin: int) -> list[Segment]:
    mask = foreground > LOW_THRESHOLD
    rows, starts, ends = find_runs(mask)
    if len(rows) == 0:
        return []
    width = foreground.shape[1]
    pixel_labels = np.repeat(_label_runs(rows, starts, ends, width), ends - starts)
    flat_indices = np.flatnonzero(mask)
    intensities = foreground.ravel()[flat_indices]

    has_strong_pixel = np.bincount(pixel_labels, intensities > HIGH_THRESHOLD) >= 1
    is_valid_label = has_strong_pixel & (np.bincount(pixel_labels) >= MIN_PIXEL_COUNT)
    selected = np.flatnonzero(is_valid_label[pixel_labels])
    selected = selected[np.argsort(pixel_labels[selected], kind="stable")]
    boundaries = np.flatnonzero(np.diff(pixel_labels[selected])) + 1
    component_count = len(boundaries) + 1
    if component_count > MAX_COMPONENT_COUNT:
        raise DigitlabError(
            "too_many_components",
            "Found {actual} separate marks; the limit is {limit}. Crop to the handwriting.",
            actual=component_count,
            limit=MAX_COMPONENT_COUNT,
        )
    y, x = np.divmod(flat_indices[selected], width)
    columns = [x - margin, y - margin, intensities[selected]]
    points = np.stack(columns, dtype=np.float32, casting="unsafe").T
    return [Segment.from_points(part) for part in np.split(points, boundaries) if len(part)]


def _could_be_digit(component: Segment, short_side: int) -> bool:
    is_solid = len(component.parts[0]) > MIN_BLOT_FILL * (component.size + 1) ** 2
    is_blot = is_solid and component.size < MAX_BLOT_SIZE * short_side
    min_height = max(MIN_DIGIT_HEIGHT, short_side / MIN_DIGIT_HEIGHT_DIVISOR)
    return component.height + 1 >= min_height and not is_blot


def _is_page_edge(component: Segment, height: int, width: int) -> bool:
    """Whether `component` is a sliver along the border, or a long, thin line that reaches it."""
    touches_side = component.left < 1 or component.right > width - 2
    touches_top_or_bottom = component.top < 1 or component.bottom > height - 2
    if not (touches_side or touches_top_or_bottom):
        return False
    max_width = min(MAX_VERTICAL_EDGE_WIDTH * width, MAX_VERTICAL_EDGE_ASPECT * component.height)
    if touches_side and component.width < max_width:
        return True
    if touches_top_or_bottom and component.height < MAX_HORIZONTAL_EDGE_HEIGHT * height:
        return True
    stroke_width = estimate_stroke_width(render_components(component) > 0)
    return component.size > max(
        MIN_LONG_EDGE_STROKE_WIDTHS * stroke_width, MIN_LONG_EDGE_SIZE * min(height, width)
    )


def find_components(foreground: Array, margin: int) -> list[Segment]:
    """Find the connected components that may be writing.

    Args:
        foreground: From 0 to 1, shape (height, width).
        margin: The padding in pixels that `foreground` includes. Coordinates exclude it.

    Returns:
        One segment for each component, or an empty list if none could be a digit.

    Raises:
        DigitlabError: If there are more than `MAX_COMPONENT_COUNT` components.
    """
    components = [
        component
        for component in _extract_components(np.ascontiguousarray(foreground), margin)
        if component.width < MAX_ASPECT_RATIO * (component.height + 1)
        and (margin > 0 or not _is_page_edge(component, *foreground.shape))
    ]
    has_writing = any(_could_be_digit(component, min(foreground.shape)) for component in components)
    return components if has_writing else []


def render_components(segment: Segment) -> Array:
    """Return the pixels of `segment` as an image from 0 to 1, cropped to its bounding box.

    The intensity is normalised for each segment, because a pen can fade across a page.
    """
    image = np.zeros((int(segment.height) + 1, int(segment.width) + 1), np.float32)
    for part in segment.parts:
        x, y, intensities = part.T
        image[(y - segment.top).astype(np.intp), (x - segment.left).astype(np.intp)] = intensities
    return np.minimum(image * (RENDERED_PEAK / image.max()), 1)
