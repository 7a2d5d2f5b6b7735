"""Decide whether an image's strokes are dark or light, and whether it is tightly cropped."""

from typing import NamedTuple

import numpy as np

from ...nn.arrays import Array
from ..filters import (
    apply_blur,
    apply_closing,
    apply_maximum_filter,
    apply_minimum_filter,
    downscale_image,
    estimate_quantile,
    estimate_stroke_width,
    find_runs,
)

# Pixels on the shorter side.
MAX_CROP_SIDE = 200  # a smaller image is a crop around the writing, with no desk or page edge
ANALYSIS_SIDE = 300  # enough for the decisions here, so larger images are downscaled toward it
MIN_BLURRED_SIDE = 60  # in a smaller image, blurring would erase strokes along with the noise

# Differences from the border's median, as fractions of the image's intensity range.
MIN_STROKE_CONTRAST = 0.4  # just under half, so that lighter strokes count too
MAX_PLAIN_CONTRAST = 0.15  # allows for noise and slightly uneven light

MAX_STROKE_AREA = 0.6  # fraction of the image; even bold, cropped writing covers less

# The fraction of the border that must have the background's intensity.
MIN_PLAIN_BORDER = 0.9
MIN_PLAIN_CROPPED_BORDER = 0.55  # lower because the strokes themselves touch the border

MIN_DESK_COVERAGE = 0.9  # fraction of one side; a desk covers a whole side, and strokes do not
MIN_RULED_LINE_COUNT = 4  # this many runs on both the left and right sides are printed lines

# Distinguishing writing from a solid shape.
HOLE_RADIUS_DIVISOR = 40  # holes up to the shorter side over this are writing on the shape
MAX_SYMBOL_ASPECT = 1.6  # height over width; a narrower shape is measured by its width
MIN_SOLID_RADIUS = 0.21  # fraction of the shape's height; no pen is twice this wide

# The polarity vote, for images whose border is not plain.
VOTE_RADIUS_DIVISORS = 60, 20, 6  # of the image's extent: for thin, medium and thick strokes
VOTE_LONG_SIDE_DIVISOR = 8  # the extent includes this part of the longer side, for single lines
MAX_VOTE_CONTRAST = 0.25  # intensity; keeps a few strong edges from outvoting faint writing

TAIL_QUANTILE = 0.03  # the darkest and brightest intensities, without outliers
MIN_DARK_TAIL_RATIO = 1.5  # dark tail over bright tail; strokes skew the histogram toward them


class BackgroundAnalysis(NamedTuple):
    """What `analyze_background` found.

    Attributes:
        has_light_strokes: Whether the strokes are lighter than the background, as chalk is.
        stroke_width: In pixels, or 0 if the background is not plain enough to measure it.
        is_tightly_cropped: Whether the writing touches the top and bottom of the image.
    """

    has_light_strokes: bool
    stroke_width: float = 0.0
    is_tightly_cropped: bool = False


def _consists_of_strokes(mask: Array) -> bool:
    """Whether `mask` has no large solid region: true of bold writing, false of a whole sheet."""
    height, width = (int(np.ptp(coordinates)) + 1 for coordinates in np.nonzero(mask))
    hole_radius = max(1, min(height, width) // HOLE_RADIUS_DIVISOR)
    filled = apply_closing(mask.astype(np.float32), hole_radius)
    solid_radius = max(1, round(MIN_SOLID_RADIUS * min(height, MAX_SYMBOL_ASPECT * width)))
    return not apply_minimum_filter(np.pad(filled, 1), solid_radius).any()


def _is_tightly_cropped(mask: Array, may_show_desk: bool) -> bool:
    """Whether `mask` touches the top and the bottom, other than by a desk or printed lines."""
    sides = mask[0], mask[-1], mask[:, 0], mask[:, -1]
    top_count, bottom_count, left_count, right_count = (
        len(find_runs(side[None])[0]) for side in sides
    )
    shows_desk = may_show_desk and max(side.mean() for side in sides) > MIN_DESK_COVERAGE
    is_ruled = min(left_count, right_count) >= MIN_RULED_LINE_COUNT
    return top_count > 0 and bottom_count > 0 and not is_ruled and not shows_desk


def _has_light_thin_features(image: Array) -> bool:
    """Vote on the polarity: near a thin feature, most pixels belong to the background.

    Wide edges, such as a desk's, survive both opening and closing, so they get no weight.
    """
    short_side, long_side = sorted(image.shape)
    extent = short_side + min(long_side / VOTE_LONG_SIDE_DIVISOR, 2 * short_side)
    vote = 0.0
    for divisor in VOTE_RADIUS_DIVISORS:
        radius = max(1, round(extent / divisor))
        closed = apply_closing(image, radius)
        opened = -apply_closing(-image, radius)
        contrast = np.minimum(apply_maximum_filter(closed - opened, radius), MAX_VOTE_CONTRAST)
        # Positive where a pixel is nearer to the local minimum than to the local maximum.
        skew = apply_maximum_filter(image, radius) + apply_minimum_filter(image, radius) - 2 * image
        vote += float((skew * contrast * contrast).sum()) / radius**2
    return vote > 0


def _has_longer_dark_tail(image: Array) -> bool:
    darkest = estimate_quantile(image, TAIL_QUANTILE)
    median = estimate_quantile(image)
    brightest = estimate_quantile(image, 1 - TAIL_QUANTILE)
    return median - darkest > MIN_DARK_TAIL_RATIO * (brightest - median)


def analyze_background(gray: Array) -> BackgroundAnalysis:
    """Analyse a greyscale image from 0 to 1, shape (height, width).

    A plain border gives the background's intensity directly. Otherwise the histogram decides for
    a crop, and a vote of the thin features decides for a photo.
    """
    is_crop = min(gray.shape) <= MAX_CROP_SIDE
    factor = max(1, min(gray.shape) // ANALYSIS_SIDE)
    image = downscale_image(gray, factor)
    border = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    border_level = estimate_quantile(border)
    intensity_range = float(np.ptp(image))

    mask = np.abs(image - border_level) > MIN_STROKE_CONTRAST * intensity_range
    if mask.any() and mask.mean() < MAX_STROKE_AREA:
        is_tightly_cropped = _is_tightly_cropped(mask, may_show_desk=not is_crop)
        is_plain = np.abs(border - border_level) < MAX_PLAIN_CONTRAST * intensity_range
        min_plain_fraction = MIN_PLAIN_CROPPED_BORDER if is_tightly_cropped else MIN_PLAIN_BORDER
        if is_plain.mean() > min_plain_fraction and _consists_of_strokes(mask):
            return BackgroundAnalysis(
                has_light_strokes=bool(image[mask].mean() > border_level),
                stroke_width=factor * estimate_stroke_width(mask),
                is_tightly_cropped=is_tightly_cropped,
            )
    if is_crop and _has_longer_dark_tail(image):
        return BackgroundAnalysis(has_light_strokes=False)
    if min(image.shape) > MIN_BLURRED_SIDE:
        image = apply_blur(image)
    return BackgroundAnalysis(has_light_strokes=_has_light_thin_features(image))
