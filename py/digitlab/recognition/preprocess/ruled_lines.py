"""Remove the printed lines of ruled paper, squared paper and forms, but not the strokes on them.

The functions work on horizontal lines. Vertical lines are handled by transposing the image.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...nn.arrays import Array
from ..filters import apply_maximum_filter, estimate_quantile, find_runs, reduce_windows

# Detection, by a Hough transform over vertical strips of the image.
MAX_SLOPE = 0.2  # rise over run, about 11 degrees: a hand-held photo is straighter than this
SLOPES = np.linspace(-MAX_SLOPE, MAX_SLOPE, 81)  # steps of 0.005 keep a line within its band
STRIP_COUNT = 24  # narrow enough that a tilted line stays within a few rows of each strip
MIN_STRIP_WIDTH = 4  # pixels; a narrower strip cannot tell a line from a stroke
MIN_LENGTH_IN_THICKNESSES = 45  # handwritten strokes are less slender than this
MIN_COVERAGE = 0.45  # fraction of the strips; a page may fill only half of the photo
MIN_STRIP_FILL = 0.6  # fraction of a strip's width; allows for dashed and faded lines
SAMPLES_PER_STRIP = 6  # columns at which a line's continuity is tested
MIN_COVERED_SAMPLES = 5  # of those; allows for one gap
CENTER_ROW_BONUS = 0.01  # votes; breaks ties in favour of the row at the centre of a line
MIN_LINE_COUNT = 4  # fewer straight lines may be strokes, unless they span the whole image
MAX_LINE_COUNT = 300  # bounds the time; millimetre paper of size A4 has 297
THICKNESS_SAMPLE_COUNT = 40  # columns in which vertical runs are measured
THICKNESS_RANK_DIVISOR = 3  # a third of the way up the sorted runs, since strokes are thicker

# The band around a line extends two thicknesses to each side, plus these.
BAND_PADDING = 4  # pixels, for blurred edges
BAND_WIDTH_DIVISOR = 300  # of the image's width, for curved paper and the error of the slope

# A line's darkness is a rank statistic along its length, on which short strokes have no effect.
PROFILE_RADIUS = 2  # strips to each side, which is longer than a symbol
PROFILE_SAMPLE_COUNT = 25
PROFILE_RANK = 11  # just below the median of the samples, since strokes only add darkness
UNWRITTEN_QUANTILE = 0.25  # of a line's darkness per strip: a part without writing on it
MAX_DARKNESS_RATIO = 1.25  # to that part or to the other lines; anything darker is writing
MAX_LINE_DARKNESS = 0.99  # keeps the divisor 1 - darkness positive
LINE_DARKNESS_GAIN = 1.15  # subtracts slightly too much, since printing is uneven
MIN_RESIDUAL_DARKNESS = 0.06  # a smaller excess over the line is noise
CROSSING_PADDING = 3  # pixels beyond a line's thickness at which a crossing stroke must appear

SHORT_LINE_DARKNESS_GAIN = 1.3  # larger, because a sliding minimum underestimates the darkness

# Dividers between the boxes of a form.
MIN_ERASED_PIXEL_COUNT = 100  # fewer erased pixels cannot be the outline of a row of boxes
DIVIDER_END_RADIUS = 6  # pixels; both ends of a divider are this near to an erased line
MIN_DIVIDER_LENGTH = 24  # pixels; a shorter box has no room for a digit
MIN_DIVIDER_SPACING = 8  # pixels; nearer columns belong to the same divider
MIN_DIVIDER_COUNT = 3  # one or two such lines may be the digit 1
DIVIDER_PADDING = 2  # pixels erased around a divider, for blurred edges

type BandIndex = tuple[Array, Array]  # row and column indices that select a band of an image


class RuledLine(NamedTuple):
    center_row: int  # the row at which it crosses the centre of the image
    slope: float
    coverage: float  # the fraction of the image's width that it spans


def _find_continuous_cells(mask: Array, strip_width: int, radius: int) -> Array:
    """Return whether `mask` spans each strip within `radius` rows, shape (rows, strips)."""
    offsets = np.linspace(0, strip_width - 1, SAMPLES_PER_STRIP).astype(int)
    sample_columns = offsets + strip_width * np.arange(STRIP_COUNT)[:, None]
    padded = np.pad(mask[:, sample_columns], ((radius, radius), (0, 0), (0, 0)))
    is_covered = padded
    for shift in range(1, 2 * radius + 1):
        is_covered = is_covered[:-1] | padded[shift:]
    covered_counts = is_covered[: len(mask)].view(np.uint8).sum(axis=2, dtype=np.uint8)
    return np.asarray(covered_counts >= MIN_COVERED_SAMPLES)


def _compute_line_votes(mask: Array, row_radius: int) -> Array:
    """Count the strips that support each line, shape (slopes, rows at the image's centre)."""
    height, width = mask.shape
    strip_width = width // STRIP_COUNT
    strips = mask[:, : strip_width * STRIP_COUNT].reshape(height, STRIP_COUNT, strip_width)
    fill = strips.view(np.uint8).sum(axis=2, dtype=np.int32).astype(np.float32) / strip_width

    # A tilted line spreads over several rows of a strip, so sum the rows within `row_radius`.
    window_size = 2 * row_radius + 1
    cumulative_fill = np.pad(fill, ((row_radius + 1, row_radius), (0, 0))).cumsum(axis=0)
    window_fill = cumulative_fill[window_size:] - cumulative_fill[:-window_size]
    is_continuous = _find_continuous_cells(mask, strip_width, row_radius + 1)
    has_line = (window_fill > MIN_STRIP_FILL) & is_continuous

    max_shift = int(MAX_SLOPE / 2 * width) + 1
    weights = has_line.T.astype(np.float32) * (1 + CENTER_ROW_BONUS * fill.T)
    weights = np.pad(weights, ((0, 0), (max_shift, max_shift)))
    votes = np.zeros((len(SLOPES), height), np.float32)
    for strip_index in range(STRIP_COUNT):
        offset_x = (strip_index + 0.5) * strip_width - width / 2
        shifts = max_shift + np.round(SLOPES * offset_x).astype(int)
        votes += sliding_window_view(weights[strip_index], height)[shifts]
    return votes


def _find_ruled_lines(mask: Array, thickness: int) -> list[RuledLine]:
    """Find the nearly horizontal lines of `mask` that are about `thickness` pixels thick."""
    width = mask.shape[1]
    min_coverage = max(MIN_COVERAGE, MIN_LENGTH_IN_THICKNESSES * thickness / width)
    if min_coverage > 1 + CENTER_ROW_BONUS:
        return []
    row_radius = 1 + int(MAX_SLOPE / 2 * (width // STRIP_COUNT))
    votes = _compute_line_votes(mask, row_radius)
    coverage = votes.max(axis=0) / STRIP_COUNT
    slopes = SLOPES[votes.argmax(axis=0)]

    lines: list[RuledLine] = []
    suppression_radius = thickness + 2 * row_radius
    while len(lines) < MAX_LINE_COUNT and coverage[row := int(coverage.argmax())] >= min_coverage:
        lines.append(RuledLine(row, float(slopes[row]), float(coverage[row])))
        coverage[max(0, row - suppression_radius) : row + suppression_radius + 1] = 0
    if len(lines) >= MIN_LINE_COUNT:
        return lines
    return [line for line in lines if line.coverage >= 1]


def _get_band_index(line: RuledLine, thickness: int, shape: tuple[int, ...]) -> BandIndex:
    """Return the index of a band of an image of `shape`, sheared so that `line` is horizontal."""
    height, width = shape
    radius = 2 * thickness + BAND_PADDING + width // BAND_WIDTH_DIVISOR
    columns = np.arange(width)
    center_rows = np.round(line.center_row + line.slope * (columns - width / 2)).astype(np.intp)
    rows = center_rows + np.arange(-radius, radius + 1)[:, None]
    return np.clip(rows, 0, height - 1), columns


def _compute_line_profile(band: Array) -> Array:
    """Return the darkness that persists along each row of `band`, shape (rows, strips)."""
    last_column = band.shape[1] - 1
    offsets = np.linspace(-PROFILE_RADIUS, PROFILE_RADIUS, PROFILE_SAMPLE_COUNT)
    positions = offsets + np.arange(STRIP_COUNT)[:, None] + 0.5
    columns = (positions * band.shape[1] / STRIP_COUNT).astype(np.intp)
    reflected_columns = np.abs(last_column - np.abs(last_column - columns))
    return np.sort(band[:, reflected_columns], axis=2)[:, :, PROFILE_RANK]


def _subtract_line(band: Array, profile: Array, typical_darkness: float) -> Array:
    """Remove the line with `profile` from `band`. `typical_darkness` is that of all lines."""
    # Where writing runs along the line, the profile measures the writing, so it is capped.
    unwritten_darkness = estimate_quantile(profile.max(axis=0), UNWRITTEN_QUANTILE)
    max_darkness = MAX_DARKNESS_RATIO * max(typical_darkness, unwritten_darkness)
    line = apply_maximum_filter(profile, 1) * LINE_DARKNESS_GAIN
    line = np.minimum(line, min(max_darkness, MAX_LINE_DARKNESS))
    line = line[:, np.arange(band.shape[1]) * STRIP_COUNT // band.shape[1]]
    # Transmittances multiply: 1 - band = (1 - line) * (1 - stroke).
    return np.maximum(band - line, 0) / (1 - line) * (band > line + MIN_RESIDUAL_DARKNESS)


def _interpolate_crossings(strokes: Array, thickness: int) -> Array:
    """Return the darkness that `strokes` has both just above and just below each pixel."""
    height, width = strokes.shape
    radius = thickness + CROSSING_PADDING
    padded = np.pad(strokes, ((radius, radius), (thickness, thickness)))
    # Widening lets a slanted stroke continue in a neighbouring column.
    shifts = 0, thickness, 2 * thickness
    widened = reduce(np.maximum, (padded[:, shift : shift + width] for shift in shifts))
    shifted = [widened[shift : shift + height] for shift in range(2 * radius + 1)]
    above = reduce(np.maximum, shifted[:radius])
    below = reduce(np.maximum, shifted[radius + 1 :])
    return np.minimum(above, below)


def _erase_lines(darkness: Array, mask: Array, threshold: float) -> list[tuple[BandIndex, int]]:
    """Subtract the lines of `mask` from `darkness` in place. Return their bands and thickness."""
    width = mask.shape[1]
    _, starts, ends = find_runs(mask[:, :: max(1, width // THICKNESS_SAMPLE_COUNT)].T)
    if width < MIN_STRIP_WIDTH * STRIP_COUNT or len(starts) == 0:
        return []
    thickness = int(np.sort(ends - starts)[len(starts) // THICKNESS_RANK_DIVISOR])
    lines = _find_ruled_lines(np.ascontiguousarray(mask), thickness)
    bands = [_get_band_index(line, thickness, mask.shape) for line in lines]
    profiles = [_compute_line_profile(darkness[band]) for band in bands]
    peaks = np.ravel([profile.max(axis=0) for profile in profiles])
    typical_darkness = estimate_quantile(np.concatenate([peaks[peaks > threshold], [threshold]]))
    for band, profile in zip(bands, profiles, strict=True):
        darkness[band] = _subtract_line(darkness[band], profile, typical_darkness)
    return [(band, thickness) for band in bands]


def remove_ruled_lines(darkness: Array, threshold: float) -> Array:
    """Remove the horizontal and vertical lines of a page.

    Args:
        darkness: From 0 to 1, shape (height, width).
        threshold: The darkness above which a pixel can belong to a line.

    Returns:
        A copy of `darkness` without the lines, in which the strokes that cross them are intact.
    """
    mask = darkness > threshold
    cleaned = darkness.copy()
    horizontal_bands = _erase_lines(cleaned, mask, threshold)
    vertical_bands = _erase_lines(cleaned.T, mask.T, threshold)
    # Crossings are restored last, or one line of a grid would count as a stroke across another.
    orientations = (darkness, cleaned, horizontal_bands), (darkness.T, cleaned.T, vertical_bands)
    for original, output, bands in orientations:
        for band, thickness in bands:
            residual = output[band]
            if residual.max() > threshold:
                crossings = _interpolate_crossings(residual * (residual > threshold), thickness)
                output[band] = np.maximum(residual, np.minimum(original[band], crossings))
    return cleaned


def remove_horizontal_lines(darkness: Array, radius: int) -> Array:
    """Remove horizontal lines from a crop of one line of text, by morphological opening.

    Args:
        darkness: From 0 to 1, shape (height, width).
        radius: A line is at least 2 * radius + 1 pixels long.

    Returns:
        An image of the same shape.
    """
    # Thickening by one row keeps a slightly tilted line continuous.
    neighbors = np.maximum(np.roll(darkness, 1, axis=0), np.roll(darkness, -1, axis=0))
    thickened = np.maximum(darkness, neighbors)
    padding = (0, 0), (radius, radius)
    eroded = reduce_windows(np.pad(thickened, padding), radius, 1, np.minimum)
    lines = reduce_windows(np.pad(eroded, padding), radius, 1, np.maximum)
    residual = np.maximum(darkness - SHORT_LINE_DARKNESS_GAIN * lines, 0)
    crossings = np.minimum(darkness, _interpolate_crossings(residual, thickness=1))
    return np.maximum(residual, crossings)


def remove_box_dividers(darkness: Array, mask_before: Array, mask_after: Array) -> None:
    """Erase the vertical dividers of a row of boxes, which would be read as the digit 1.

    Args:
        darkness: Shape (height, width), modified in place.
        mask_before: The dark pixels before the horizontal lines were removed.
        mask_after: The dark pixels after that.
    """
    is_erased = mask_before & ~mask_after
    if is_erased.sum() <= MIN_ERASED_PIXEL_COUNT:
        return
    is_near_line = apply_maximum_filter(is_erased.astype(np.float32), DIVIDER_END_RADIUS) > 0
    columns, tops, bottoms = find_runs(mask_before.T)
    joins_two_lines = is_near_line[tops, columns] & is_near_line[bottoms - 1, columns]
    is_divider = joins_two_lines & (bottoms - tops > MIN_DIVIDER_LENGTH)
    columns, tops, bottoms = columns[is_divider], tops[is_divider], bottoms[is_divider]
    divider_count = 1 + np.count_nonzero(np.diff(columns) > MIN_DIVIDER_SPACING)
    if divider_count < MIN_DIVIDER_COUNT:
        return
    for column, top, bottom in zip(columns, tops, bottoms, strict=True):
        erased_rows = slice(max(top - DIVIDER_PADDING, 0), bottom + DIVIDER_PADDING)
        erased_columns = slice(max(column - DIVIDER_PADDING, 0), column + DIVIDER_PADDING + 1)
        darkness[erased_rows, erased_columns] = 0
