"""Render one line of segments, straightened and scaled, as the line network's input."""

from collections.abc import Sequence

import numpy as np

from ...nn.arrays import Array
from ..filters import estimate_stroke_width
from ..geometry import Segment, compute_arc_lengths, merge_segments, stack_boxes
from .components import render_components
from .line_network import DIGIT_HEIGHT, LINE_HEIGHT, STRIDE
from .lines import estimate_symbol_height

# Pixels of the line image.
STROKE_WIDTH = 1.6  # within the range that the line network was trained on
MARGIN = 12  # left and right, so that the first and last symbols have blank context
MAX_GAP = 40  # longer gaps are shortened, so that the time depends only on the writing

MIN_STACK_OVERLAP = 0.6  # fraction of the narrower width; adjacent symbols overlap less
MIN_DIGIT_HEIGHT = 0.6  # symbol heights; signs are shorter and would displace the centre line
MAX_BAR_ASPECT = 0.45  # height over width; a line of only such strokes holds no digit
DIGIT_HEIGHT_PER_SIGN_SIZE = 1.3  # the scale for such a line, as if digits stood beside the sign

# The centre line is a regression line through the digits, plus their smoothed residuals.
MIN_DIGIT_COUNT_FOR_SLOPE = 3  # the offset between two digits says little about a tilt
SLOPE_REGULARIZATION = 2  # symbol heights; shrinks the slope of a short line toward 0
SMOOTHING_BANDWIDTH = 4  # symbol heights; follows a curved page, but not single digits

# Sampling densities that leave no holes in the line image.
STROKE_SAMPLES_PER_PIXEL = 2
MAX_STROKE_SAMPLE_COUNT = 4000  # bounds the time for a long scribble
COMPONENT_SAMPLES_PER_PIXEL = 1.5  # along each axis
STROKE_THRESHOLD = 0.4  # intensity at which the width of a component's strokes is measured

# Slant is horizontal shift per unit of height. Handwriting leans right more often than left.
SLANT_CANDIDATES = np.linspace(-0.3, 0.7, 11)
SLANT_BIN_WIDTH = 2  # pixels, about one stroke
SLANT_PENALTY = 0.1  # fraction of the score per unit of slant; upright wins a near tie
SLANT_SHRINKAGE = 0.8  # the diagonals of 2, 4 and 7 exaggerate the estimate


def _merge_stacked_segments(segments: Sequence[Segment]) -> list[Segment]:
    """Merge the segments that lie above one another, and sort the result from left to right."""
    stacks: list[Segment] = []
    for segment in sorted(segments, key=lambda segment: segment.center_x):
        if stacks:
            min_overlap = MIN_STACK_OVERLAP * min(segment.width, stacks[-1].width)
            if segment.get_horizontal_overlap(stacks[-1]) >= min_overlap:
                segment = merge_segments([stacks.pop(), segment])
        stacks.append(segment)
    return stacks


def _fit_center_line(digits: Sequence[Segment], symbol_height: float) -> tuple[Array, Array]:
    """Return the x and y of the line's centre at each of `digits`."""
    left, top, right, bottom = stack_boxes(digits)
    centers_x, centers_y = (left + right) / 2, (top + bottom) / 2
    if len(digits) < MIN_DIGIT_COUNT_FOR_SLOPE:
        return centers_x, np.full(len(digits), centers_y.mean())
    x, y = centers_x - centers_x.mean(), centers_y - centers_y.mean()
    trend = x * (x @ y) / (x @ x + (SLOPE_REGULARIZATION * symbol_height) ** 2)
    kernel = np.exp(-(((x[:, None] - x) / (SMOOTHING_BANDWIDTH * symbol_height)) ** 2))
    return centers_x, centers_y.mean() + trend + kernel @ (y - trend) / kernel.sum(axis=1)


def _sample_stroke(stroke: Segment, scale: float) -> Array:
    """Return evenly spaced rows of x, y and mass. Mass is an area in pixels of the line image."""
    (points,) = stroke.parts
    arc_lengths = compute_arc_lengths(points)
    scaled_length = arc_lengths[-1] * scale
    sample_count = min(int(STROKE_SAMPLES_PER_PIXEL * scaled_length) + 2, MAX_STROKE_SAMPLE_COUNT)
    positions = np.linspace(0, arc_lengths[-1], sample_count)
    x, y = (np.interp(positions, arc_lengths, coordinates) for coordinates in points.T)
    area = STROKE_WIDTH * (scaled_length + STROKE_WIDTH)
    return np.column_stack([x, y, np.full(sample_count, area / sample_count)])


def _sample_component(component: Segment, scale: float) -> Array:
    """Return rows of x, y and mass. Strokes thinner than `STROKE_WIDTH` get extra mass."""
    (pixels,) = component.parts
    subdivisions = int(COMPONENT_SAMPLES_PER_PIXEL * scale) + 1
    offsets = np.zeros((subdivisions**2, 3))
    offsets[:, :2] = np.indices((subdivisions, subdivisions)).reshape(2, -1).T / subdivisions
    stroke_width = estimate_stroke_width(render_components(component) > STROKE_THRESHOLD)
    thickening = max(1, STROKE_WIDTH / (scale * stroke_width + 1e-9))
    sample_area = thickening * (scale / subdivisions) ** 2
    samples = (pixels[:, None] + offsets).reshape(-1, 3)
    return samples * (1, 1, sample_area / pixels[:, 2].max())


def _splat_bilinear(x: Array, y: Array, masses: Array, width: int) -> Array:
    """Distribute each mass over the four nearest pixels of an image (LINE_HEIGHT, width)."""
    y = np.clip(y, 0.5, LINE_HEIGHT - 0.501)  # keeps all four pixels inside the image
    columns, fraction_x = np.divmod(x - 0.5, 1)
    rows, fraction_y = np.divmod(y - 0.5, 1)
    top_left = (rows * width + columns).astype(np.intp)
    indices = np.concatenate([top_left, top_left + 1, top_left + width, top_left + width + 1])
    weights = [
        masses * weight_y * weight_x
        for weight_y in (1 - fraction_y, fraction_y)
        for weight_x in (1 - fraction_x, fraction_x)
    ]
    image = np.bincount(indices, np.concatenate(weights), LINE_HEIGHT * width)
    return image.reshape(LINE_HEIGHT, width).astype(np.float32)


def _estimate_slant(x: Array, y: Array, masses: Array) -> float:
    """Return the shear that concentrates the `masses` at (`x`, `y`) in the fewest columns."""
    offset_y = np.clip(y - LINE_HEIGHT / 2, -LINE_HEIGHT / 2, LINE_HEIGHT / 2)
    concentrations = []
    for slant in SLANT_CANDIDATES:
        bins = (x + slant * offset_y).astype(np.intp) // SLANT_BIN_WIDTH
        concentrations.append(np.square(np.bincount(bins, masses)).sum())
    scores = concentrations * (1 - SLANT_PENALTY * np.abs(SLANT_CANDIDATES))
    return SLANT_SHRINKAGE * float(SLANT_CANDIDATES[np.argmax(scores)])


class LineImage:
    """One line as the line network's input, with the mapping from input coordinates to it.

    Attributes:
        pixels: From 0 to 1, shape (LINE_HEIGHT, a multiple of STRIDE).
        symbol_height: The height of a digit, in input coordinates.
    """

    def __init__(self, line: Sequence[Segment]) -> None:
        """Render `line`, a non-empty sequence of segments with one part each."""
        stacks = _merge_stacked_segments(line)
        symbol_height = estimate_symbol_height(stacks)
        digits = [stack for stack in stacks if stack.height >= MIN_DIGIT_HEIGHT * symbol_height]
        has_pen_strokes = line[0].has_pen_strokes
        if has_pen_strokes and all(bar.height < MAX_BAR_ASPECT * bar.width for bar in line):
            symbol_height = DIGIT_HEIGHT_PER_SIGN_SIZE * max(stack.size for stack in stacks)
        self.symbol_height = symbol_height
        self._scale = DIGIT_HEIGHT / symbol_height
        self._centers_x, self._centers_y = _fit_center_line(digits or stacks, symbol_height)

        # Points from `_lefts[i]` onward are shifted left by `_shifts[i]`, which shortens the gaps.
        self._lefts, _, rights, _ = stack_boxes(sorted(line, key=lambda segment: segment.left))
        gaps = np.append(0, self._lefts[1:] - np.maximum.accumulate(rights)[:-1])
        self._shifts = self._lefts[0] + np.maximum(gaps - MAX_GAP / self._scale, 0).cumsum()

        sample_segment = _sample_stroke if has_pen_strokes else _sample_component
        samples = np.vstack([sample_segment(segment, self._scale) for segment in line])
        x, y = self.transform_points(samples)
        masses = samples[:, 2]
        width = int(x.max() + MARGIN) // STRIDE * STRIDE + STRIDE
        self.pixels = np.minimum(_splat_bilinear(x, y, masses, width), 1)
        self._slant = _estimate_slant(x, y, masses)

    def transform_points(self, points: Array) -> tuple[Array, Array]:
        """Map `points`, shape (count, 2 or 3), to x and y in pixels of the line image."""
        x, y = points[:, 0], points[:, 1]
        shifts = self._shifts[np.maximum(np.searchsorted(self._lefts, x, "right") - 1, 0)]
        center_y = np.interp(x, self._centers_x, self._centers_y)
        return (x - shifts) * self._scale + MARGIN, (y - center_y) * self._scale + LINE_HEIGHT / 2

    def project_points(self, points: Array) -> Array:
        """Return the x in the line image of `points`, projected along the slant onto its centre."""
        x, y = self.transform_points(points)
        return x + self._slant * (y - LINE_HEIGHT / 2)
