"""Normalise one symbol as MNIST does: scaled to a fixed box, and centred by its centre of mass."""

from collections.abc import Sequence

import numpy as np

from ...imaging import create_resampling_matrix, resize_image
from ...nn.arrays import Array
from ..filters import apply_dilation, estimate_stroke_width
from ..geometry import Segment, compute_arc_lengths
from ..input_format import MNIST_FORMAT, InputFormat
from ..segment.components import render_components

STROKE_WIDTH = 0.12  # fraction of the symbol's size; typical of MNIST

LINES_PER_SYMBOL_SIZE = 20  # one straight line per MNIST pixel, so that curves look smooth
MAX_LINE_COUNT = 400  # bounds the time and memory for a long scribble
EDGE_WIDTH = 1.2  # pixels over which a line's edge fades, like MNIST's antialiasing

# A symbol is thickened at a size at which one pixel is a small step and dilation is still fast.
MIN_WORKING_SIZE, WORKING_SIZE, MAX_WORKING_SIZE = 40, 60, 80  # pixels
STROKE_THRESHOLD = 0.4  # intensity at which the stroke width is measured
DOWNSCALE_GAIN = 0.7  # over the square root of the scale; restores lines that averaging fades
WIDTH_PER_DILATION = 2.3  # pixels; above 2 because diagonal strokes grow more


def resample_strokes(strokes: Sequence[Array], spacing: float) -> tuple[Array, Array]:
    """Approximate strokes by straight lines, independently of the speed of the pen.

    Args:
        strokes: Each of shape (points, 2).
        spacing: The approximate length of a line. It grows if there would be too many lines.

    Returns:
        The start points and the end points of the lines, each of shape (lines, 2).
    """
    arc_lengths = [compute_arc_lengths(stroke) for stroke in strokes]
    spacing = max(spacing, sum(lengths[-1] for lengths in arc_lengths) / MAX_LINE_COUNT)
    starts, ends = [], []
    for stroke, lengths in zip(strokes, arc_lengths, strict=True):
        intervals = lengths // spacing
        starts_interval = intervals[1:] > intervals[:-1]
        vertices = np.concatenate([stroke[:1], stroke[1:][starts_interval], stroke[-1:]])
        starts.append(vertices[:-1])
        ends.append(vertices[1:])
    return np.concatenate(starts), np.concatenate(ends)


def rasterize_lines(starts: Array, ends: Array, width: float, side: int) -> Array:
    """Draw antialiased lines with round caps.

    Args:
        starts: In pixels, shape (lines, 2).
        ends: In pixels, shape (lines, 2).
        width: The line width in pixels.
        side: The image's width and height in pixels.

    Returns:
        An image from 0 to 1, shape (side, side).
    """
    pixel_centers = np.arange(side, dtype=np.float32) + 0.5
    start_x, start_y = starts.T.astype(np.float32)[:, :, None]
    dx, dy = (ends - starts).T.astype(np.float32)[:, :, None]
    # The offset of each pixel from each line's start, and then from its nearest point.
    x = np.tile(pixel_centers, side) - start_x
    y = np.repeat(pixel_centers, side) - start_y
    projection = (x * dx + y * dy) / (dx * dx + dy * dy + 1e-9)
    projection = np.minimum(np.maximum(projection, 0), 1)
    x -= projection * dx
    y -= projection * dy
    distances = np.sqrt((x * x + y * y).min(axis=0))
    return np.clip((width / 2 - distances) / EDGE_WIDTH + 0.5, 0, 1).reshape(side, side)


def _get_target_center(side: int) -> float:
    """MNIST puts the centre of mass on pixel 14, whose own centre is at coordinate 14.5."""
    return side / 2 + (0.5 if side == MNIST_FORMAT.side else 0)


def normalize_strokes(
    strokes: Sequence[Array],
    input_format: InputFormat = MNIST_FORMAT,
    stroke_width: float = STROKE_WIDTH,
) -> Array:
    """Render the pen strokes of one symbol.

    Args:
        strokes: Each of shape (points, 2), at any scale.
        input_format: Gives the size of the image and of the symbol in it.
        stroke_width: As a fraction of the symbol's size.

    Returns:
        A light-on-black image from 0 to 1, shape (side, side).
    """
    points = np.concatenate(strokes)
    origin = points.min(axis=0)
    size = float((points.max(axis=0) - origin).max()) or 1.0
    target_size = input_format.fill_fraction * input_format.side
    scale = target_size * (1 - stroke_width) / size
    scaled_strokes = [(stroke - origin) * scale for stroke in strokes]
    starts, ends = resample_strokes(scaled_strokes, target_size / LINES_PER_SYMBOL_SIZE)
    lengths = np.hypot(*(ends - starts).T) + 1e-9
    center_of_mass = lengths @ (starts + ends) / (2 * lengths.sum())
    shift = _get_target_center(input_format.side) - center_of_mass
    line_width = stroke_width * target_size
    return rasterize_lines(starts + shift, ends + shift, line_width, input_format.side)


def _thicken_strokes(foreground: Array) -> Array:
    """Resize `foreground` to the working size, and dilate its strokes to `STROKE_WIDTH`."""
    size = max(foreground.shape)
    stroke_width = estimate_stroke_width(foreground > STROKE_THRESHOLD)
    # Dilation also enlarges the symbol: width + added = STROKE_WIDTH * (size + added).
    added_width = (STROKE_WIDTH * size - stroke_width) / (1 - STROKE_WIDTH)
    if not MIN_WORKING_SIZE <= size <= MAX_WORKING_SIZE:
        scale = WORKING_SIZE / size
        height, width = (max(1, round(length * scale)) for length in foreground.shape)
        gain = max(1, DOWNSCALE_GAIN / scale**0.5)
        foreground = np.minimum(resize_image(foreground, height, width) * gain, 1)
        added_width *= scale
    radius = round(added_width / WIDTH_PER_DILATION)
    if radius <= 0:
        return foreground
    height, width = foreground.shape
    padded = np.zeros((height + 2 * radius, width + 2 * radius), np.float32)
    padded[radius:-radius, radius:-radius] = foreground
    return apply_dilation(padded, radius)


def normalize_foreground(foreground: Array, input_format: InputFormat = MNIST_FORMAT) -> Array:
    """Scale, thicken and centre the pixels of one symbol.

    Args:
        foreground: From 0 to 1, shape (height, width), cropped to the symbol's bounding box.
        input_format: Gives the size of the image and of the symbol in it.

    Returns:
        A light-on-black image from 0 to 1, shape (side, side).
    """
    foreground = _thicken_strokes(foreground)
    side = input_format.side
    step = max(foreground.shape) / (input_format.fill_fraction * side)

    def create_axis_weights(profile: Array) -> Array:
        positions = np.arange(len(profile)) + 0.5
        center_of_mass = float(profile @ positions / (profile.sum() + 1e-9))
        start = center_of_mass - _get_target_center(side) * step
        return create_resampling_matrix(len(profile), start, step, side)

    row_weights = create_axis_weights(foreground.sum(axis=1))
    column_weights = create_axis_weights(foreground.sum(axis=0))
    image = row_weights @ foreground @ column_weights.T
    return image / max(float(image.max()), 1e-6)


def normalize_segment(segment: Segment, input_format: InputFormat = MNIST_FORMAT) -> Array:
    """Return the strokes or pixels of `segment` as a light-on-black image, shape (side, side)."""
    if segment.has_pen_strokes:
        return normalize_strokes(segment.parts, input_format)
    return normalize_foreground(render_components(segment), input_format)


class NormalizationCache:
    """Memoises `normalize_segment`, since segmentation and classification need the same images."""

    def __init__(self) -> None:
        # Keys hold the ids of a segment's parts. Retaining the segment prevents their reuse.
        self._entries: dict[tuple[object, ...], tuple[Segment, Array]] = {}

    def get_image(self, segment: Segment, input_format: InputFormat) -> Array:
        """Return `normalize_segment(segment, input_format)`, computed at most once."""
        key = (input_format, *map(id, segment.parts))
        if key not in self._entries:
            self._entries[key] = segment, normalize_segment(segment, input_format)
        return self._entries[key][1]
