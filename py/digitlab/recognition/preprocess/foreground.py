"""Extract the strokes of an image by comparing each pixel with the paper around it.

"Darkness" is how much darker a pixel is than its local background, as a fraction of that
background's intensity, so shadows do not change it. The "stroke level" is the darkness of a
typical stroke.
"""

import numpy as np

from ...nn.arrays import Array
from ..filters import (
    apply_blur,
    apply_closing,
    apply_maximum_filter,
    compute_enclosing_brightness,
    estimate_quantile,
    estimate_stroke_width,
)
from .background import MAX_CROP_SIDE, analyze_background
from .channels import average_channels
from .ruled_lines import remove_box_dividers, remove_horizontal_lines, remove_ruled_lines

# Intensity added before the square root, whose slope near 0 would amplify a blackboard's noise.
LIGHT_STROKE_OFFSET = 0.05

# The margin that is added to a tightly cropped image, wide enough for the closing to fit in it.
MARGIN_DIVISOR = 5  # of the shorter side
MIN_MARGIN = 2  # pixels
MARGIN_QUANTILE = 0.8  # of the intensities; paper even if strokes cover most of the crop

# The radius of the closing that estimates the background. It must exceed half the stroke width.
MIN_CLOSING_RADIUS = 2  # pixels, for tiny images
MAX_RADIUS_SHORT_SIDE_DIVISOR = 6  # one large symbol has strokes up to a third of the shorter side
MAX_RADIUS_LONG_SIDE_DIVISOR = 40  # a cropped line of text can have relatively wider strokes
INITIAL_RADIUS_DIVISOR = 12  # of the shorter side; covers markers before the width is measured
MIN_INITIAL_RADIUS = 12  # pixels; covers the bold strokes of small crops
INITIAL_RADIUS_PER_STROKE_WIDTH = 1.3  # where `analyze_background` has measured that width
FINAL_RADIUS_PER_STROKE_WIDTH = 2  # also covers junctions, which are wider than one stroke
FINAL_RADIUS_PADDING = 3  # pixels, for blurred edges
MIN_SIDE_IN_STROKE_WIDTHS = 8  # in a narrower image, the writing itself may reach the border

PAGE_QUANTILE = 0.9  # of the background's intensities: the well-lit part of the page
NOISE_QUANTILE = 0.7  # minus the median, about half a standard deviation of the paper's noise
NOISE_MULTIPLIER = 3  # so about 1.5 standard deviations are subtracted
MAX_NOISE = 0.06  # intensity; a larger estimate comes from dense writing

# Background intensities, as fractions of the page's. A far darker region is a desk or a hand.
OFF_PAGE_BRIGHTNESS = 0.25  # darkness has weight 0 up to here
ON_PAGE_RAMP_SLOPE = 10  # the weight reaches 1 at 0.35, which is still darker than a shadow
MIN_DIVISOR_BRIGHTNESS = 0.4  # dividing by less would amplify noise

MIN_STROKE_DARKNESS = 0.09  # light pencil is darker, and the paper's texture is lighter
MIN_STROKE_PIXEL_COUNT = 4  # fewer dark pixels are noise
PEAK_PIXEL_COUNT = 30  # the median of this many darkest pixels is robust to a few specks
MIN_FRACTION_OF_PEAK = 0.45  # lighter pixels are ruled lines or soft edges, and can be a majority
STROKE_LEVEL_QUANTILE = 0.7  # of the remaining pixels: the centre of a stroke, not its edge

# Fractions of the stroke level.
STROKE_EDGE_LEVEL = 0.5  # a blurred edge crosses this at its true position
RULED_LINE_LEVEL = 0.17  # printed lines are usually much lighter than writing
ERASED_LINE_LEVEL = 0.3  # a pixel that fell below this belonged to a printed line
LINE_RESIDUE_LEVEL = 0.4  # what is left of an erased line is below this

MIN_RULED_LINE_DARKNESS = 0.4 * MIN_STROKE_DARKNESS  # above noise, even if the writing is faint

# A crop of one line of text is too small to search for ruled lines across a page.
MAX_SINGLE_LINE_HEIGHT = 130  # pixels
MIN_SINGLE_LINE_ASPECT = 1.6  # longer side over shorter side: room for several symbols

# Amplifying faint writing. Intensities are foreground values from 0 to 1.
CELLS_PER_SYMBOL_HEIGHT = 8  # the resolution of the gain
GAIN_RADIUS = 3  # cells, so the window is about one symbol high and a symbol gets one gain
MIN_FAINT_INTENSITY = 0.15  # below this is noise
MAX_FAINT_INTENSITY = 0.7  # above this, segmentation already finds the strokes
MIN_FAINT_FRACTION = 0.03  # of the written area; less does not justify a second segmentation
AMPLIFIED_PEAK = 1.3  # above 1, so that typical pixels saturate and not only the darkest


def _compute_darkness(gray: Array, background: Array) -> Array:
    """Return each pixel's darkness, without the paper's noise and without regions off the page."""
    page_brightness = estimate_quantile(background, PAGE_QUANTILE) + 1e-6
    difference = background - gray
    median = estimate_quantile(difference)
    noise = NOISE_MULTIPLIER * (estimate_quantile(difference, NOISE_QUANTILE) - median)
    difference -= median + min(noise, MAX_NOISE)
    np.maximum(difference, 0, out=difference)

    ramp = background * (ON_PAGE_RAMP_SLOPE / page_brightness)
    page_weight = np.minimum(np.maximum(ramp - ON_PAGE_RAMP_SLOPE * OFF_PAGE_BRIGHTNESS, 0), 1)
    divisor = np.maximum(background, MIN_DIVISOR_BRIGHTNESS * page_brightness)
    return difference * page_weight / divisor


def _estimate_stroke_level(darkness: Array, min_darkness: float) -> float:
    """Return the stroke level from the pixels above `min_darkness`, or 0 if there are too few."""
    values = darkness[darkness > min_darkness]
    if len(values) < MIN_STROKE_PIXEL_COUNT:
        return 0.0
    peak_index = -min(len(values), PEAK_PIXEL_COUNT) // 2
    peak = float(np.partition(values, peak_index)[peak_index])
    return estimate_quantile(values[values > MIN_FRACTION_OF_PEAK * peak], STROKE_LEVEL_QUANTILE)


def _measure_stroke_width(gray: Array, closing_radius: int) -> float:
    """Measure the strokes that paper surrounds, which excludes a desk or a hand at the border."""
    closed = apply_closing(gray, closing_radius)
    backgrounds = [np.minimum(closed, compute_enclosing_brightness(gray))]
    if min(gray.shape) <= MAX_CROP_SIDE:  # a crop may hold one stroke from border to border
        backgrounds.append(closed)
    for background in backgrounds:
        darkness = _compute_darkness(gray, background)
        if stroke_level := _estimate_stroke_level(darkness, MIN_STROKE_DARKNESS):
            return estimate_stroke_width(darkness > STROKE_EDGE_LEVEL * stroke_level)
    return 1.0


def _estimate_background(gray: Array, stroke_width_hint: float) -> Array:
    """Return `gray` without its strokes, by a closing that is just wide enough to remove them."""
    short_side, long_side = sorted(gray.shape)
    max_radius = max(
        MIN_CLOSING_RADIUS,
        short_side // MAX_RADIUS_SHORT_SIDE_DIVISOR,
        min(long_side // MAX_RADIUS_LONG_SIDE_DIVISOR, short_side),
    )
    initial_radius = max(
        min(max_radius, max(MIN_INITIAL_RADIUS, short_side // INITIAL_RADIUS_DIVISOR)),
        round(INITIAL_RADIUS_PER_STROKE_WIDTH * stroke_width_hint),
    )
    stroke_width = _measure_stroke_width(gray, initial_radius)
    radius = round(FINAL_RADIUS_PER_STROKE_WIDTH * stroke_width) + FINAL_RADIUS_PADDING
    background = apply_closing(gray, min(radius, max(max_radius, initial_radius)))
    if short_side > MIN_SIDE_IN_STROKE_WIDTHS * stroke_width:
        # A dark region that is wider than a stroke and touches the border is background too.
        without_strokes = apply_closing(gray, round(stroke_width) + 1)
        background = np.minimum(background, compute_enclosing_brightness(without_strokes))
    return background


def _remove_printed_lines(darkness: Array, stroke_level: float) -> Array:
    short_side, long_side = sorted(darkness.shape)
    mask_before = darkness > STROKE_EDGE_LEVEL * stroke_level
    if short_side <= MAX_SINGLE_LINE_HEIGHT and long_side > MIN_SINGLE_LINE_ASPECT * short_side:
        darkness = remove_horizontal_lines(darkness, radius=short_side // 2)
    else:
        threshold = max(RULED_LINE_LEVEL * stroke_level, MIN_RULED_LINE_DARKNESS)
        darkness = remove_ruled_lines(darkness, threshold)
    remove_box_dividers(darkness, mask_before, darkness > ERASED_LINE_LEVEL * stroke_level)
    return darkness


def _convert_to_gray(channels: list[Array], mean: Array) -> Array:
    """Average `mean` with the darkest channel, in which even bright, coloured strokes are dark."""
    darkest = channels[0]
    for channel in channels[1:]:
        darkest = np.minimum(darkest, channel)
    return (mean + darkest) * 0.5


def _invert_light_strokes(channel: Array) -> Array:
    """Invert `channel`. The square root keeps chalk in shadow nearly as strong as in the light."""
    return 1 - np.sqrt(np.maximum(channel, 0) * (1 - LIGHT_STROKE_OFFSET) + LIGHT_STROKE_OFFSET)


def extract_foreground(channels: list[Array]) -> tuple[Array, int]:
    """Remove the paper, shadows and printed lines from an image.

    Args:
        channels: One or three arrays from 0 to 1, each of shape (height, width).

    Returns:
        The foreground, 0 on paper and 1 on strokes, of shape (height + 2 * margin,
        width + 2 * margin); and `margin` in pixels, which is 0 unless the image is tightly cropped.
    """
    mean = average_channels(channels)
    analysis = analyze_background(mean)
    if analysis.has_light_strokes:
        channels = [_invert_light_strokes(channel) for channel in channels]
        mean = average_channels(channels)
    gray = _convert_to_gray(channels, mean)

    margin = 0
    if analysis.is_tightly_cropped:  # otherwise strokes at the border would count as background
        margin = min(gray.shape) // MARGIN_DIVISOR + MIN_MARGIN
        gray = np.pad(gray, margin, constant_values=estimate_quantile(gray, MARGIN_QUANTILE))
    if min(gray.shape) > MAX_CROP_SIDE:
        gray = apply_blur(gray)

    darkness = _compute_darkness(gray, _estimate_background(gray, analysis.stroke_width))
    stroke_level = _estimate_stroke_level(darkness, MIN_STROKE_DARKNESS)
    if stroke_level:
        darkness = _remove_printed_lines(darkness, stroke_level)
        min_darkness = max(MIN_STROKE_DARKNESS, LINE_RESIDUE_LEVEL * stroke_level)
        stroke_level = _estimate_stroke_level(darkness, min_darkness)
    if not stroke_level:
        return np.zeros_like(darkness), margin
    return np.minimum(darkness / stroke_level, 1), margin


def amplify_faint_strokes(foreground: Array, symbol_height: float) -> Array | None:
    """Bring faint regions, such as pencil beside ink, to full intensity.

    Args:
        foreground: From 0 to 1, shape (height, width).
        symbol_height: The typical height of a symbol in pixels.

    Returns:
        An image of the same shape, or None if hardly any region is faint.
    """
    height, width = foreground.shape
    cell_size = max(1, int(symbol_height / CELLS_PER_SYMBOL_HEIGHT))
    row_count, column_count = (-(-length // cell_size) for length in foreground.shape)
    padded = np.zeros((row_count * cell_size, column_count * cell_size), np.float32)
    padded[:height, :width] = foreground
    cells = padded.reshape(row_count, cell_size, column_count, cell_size)  # a view of `padded`

    local_peak = apply_maximum_filter(cells.max(axis=1).max(axis=2), GAIN_RADIUS)
    has_strokes = local_peak > MIN_FAINT_INTENSITY
    is_faint = has_strokes & (local_peak < MAX_FAINT_INTENSITY)
    if np.count_nonzero(is_faint) < MIN_FAINT_FRACTION * np.count_nonzero(has_strokes):
        return None
    cells *= np.where(is_faint, AMPLIFIED_PEAK / (local_peak + 1e-6), 1)[:, None, :, None]
    return np.minimum(padded[:height, :width], 1)
