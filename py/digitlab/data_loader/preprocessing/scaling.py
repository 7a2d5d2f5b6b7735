"""Converts the pixels of all files to one range and one polarity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...imaging import estimate_background
from ...nn import DigitlabError
from ...nn.arrays import Array
from ..examples import RawExamples
from ..limits import check_data_size
from .modes import MAX_BLACK_BACKGROUND, sample_square_images


class PixelRange(NamedTuple):
    """The values that stand for black and for white."""

    low: float
    high: float

    @property
    def span(self) -> float:
        return self.high - self.low


BYTE_RANGE = PixelRange(0, 255)
STANDARD_RANGES = (PixelRange(0, 1), PixelRange(-1, 1), BYTE_RANGE)
# Values use a standard range if they reach these fractions of its lower and upper bounds.
MIN_LOW_COVERAGE, MIN_HIGH_COVERAGE = 0.9, 0.5
QUICK_CHECK_SIZE = 20  # images that are examined before a pass over all of them
MIN_BRIGHT_BYTE = 200  # `uint8` images with a larger value certainly use the byte range
MIN_DIM_BYTE = 64  # beside files that use the byte range, so does one with a larger value
IMAGES_PER_OUTLIER = 100  # at most about one image in this many may contain outliers
ROUNDING_TOLERANCE = 1e-3  # as a fraction of the range
# A standardised pixel has a mean of 0 and a standard deviation of 1, within these tolerances.
MEAN_TOLERANCE, DEVIATION_TOLERANCE = 0.01, 0.1
MAX_CONSTANT_VARIATION = 1e-3  # a pixel that varies less than this is constant
# Files share a non-standard range if each covers this fraction of it, and starts near its low end.
MIN_SHARED_COVERAGE, MAX_SHARED_OFFSET = 0.7, 0.1
MIN_WHITE_BACKGROUND = 0.9


def _make_outlier_error(
    source: RawExamples, index: int, value: float, expected_range: PixelRange
) -> DigitlabError:
    actual, low, high = (f"{number:.6g}" for number in (value, *expected_range))
    if source.line_numbers:
        return DigitlabError(
            "outlier_on_line",
            "{name}, line {line}: found {actual} among pixels from {low} to {high}.",
            name=source.name,
            line=source.line_numbers[index],
            actual=actual,
            low=low,
            high=high,
        )
    return DigitlabError(
        "outlier_in_image",
        "{name}, image {index} (from 0): found {actual} among pixels from {low} to {high}.",
        name=source.name,
        index=index,
        actual=actual,
        low=low,
        high=high,
    )


def _match_standard_range(observed: PixelRange) -> PixelRange | None:
    """Return the standard range that `observed` lies within and mostly covers, or None."""
    for standard in STANDARD_RANGES:
        if standard.low == 0:
            matches_low = observed.low >= 0
        else:
            matches_low = standard.low <= observed.low <= MIN_LOW_COVERAGE * standard.low
        if matches_low and MIN_HIGH_COVERAGE * standard.high < observed.high <= standard.high:
            return standard
    return None


def _check_outliers(source: RawExamples, minima: Array, maxima: Array) -> None:
    """Raise if a few values lie far outside the range of the rest, which they would compress.

    `minima` and `maxima` are those of each image.
    """
    images = source.images
    trim_count = min(len(images) // IMAGES_PER_OUTLIER + 1, len(images) // 3)
    trimmed = PixelRange(
        float(np.sort(minima)[trim_count]), float(np.sort(maxima)[-1 - trim_count])
    )
    standard = _match_standard_range(trimmed)
    margin = trimmed.span / 2
    allowed = standard or PixelRange(trimmed.low - margin, trimmed.high + margin)
    low = allowed.low - ROUNDING_TOLERANCE * allowed.span
    high = allowed.high + ROUNDING_TOLERANCE * allowed.span
    indices = np.flatnonzero((minima < low) | (maxima > high))
    if not indices.size or not trimmed.span:
        return
    is_outlier = (images[indices] < low) | (images[indices] > high)
    # Many outliers mean a brighter image, unless they exceed any pixel range, as column totals do.
    max_plausible_pixel = 2 * allowed.high if standard else BYTE_RANGE.high
    exceeds_pixel_range = len(indices) <= trim_count and maxima.max() > max_plausible_pixel
    if is_outlier.sum() <= 2 * trim_count or exceeds_pixel_range:
        first_index = int(indices[0])
        value = images[first_index][is_outlier[0]][0]
        raise _make_outlier_error(source, first_index, value, standard or trimmed)


def _detect_pixel_range(source: RawExamples) -> PixelRange:
    images = source.images
    if source.is_preprocessed:
        return BYTE_RANGE
    if images.dtype == np.uint8 and images[:QUICK_CHECK_SIZE].max() > MIN_BRIGHT_BYTE:
        return BYTE_RANGE
    minima, maxima = images.min(axis=1), images.max(axis=1)
    _check_outliers(source, minima, maxima)
    observed = PixelRange(min(0.0, float(minima.min())), float(maxima.max()))
    return _match_standard_range(observed) or observed


def _is_standardized(images: Array) -> bool:
    """Return whether every pixel either has zero mean and unit variance, or is constant."""
    if images.dtype.kind != "f" or images[:QUICK_CHECK_SIZE].min() >= 0:
        return False
    deviations = images.std(axis=0)
    has_zero_mean = np.abs(images.mean(axis=0)) < MEAN_TOLERANCE
    is_standard = has_zero_mean & (np.abs(deviations - 1) < DEVIATION_TOLERANCE)
    return bool(is_standard.any() and (is_standard | (deviations < MAX_CONSTANT_VARIATION)).all())


def _rescale_each_pixel(images: Array, reference_images: Array) -> Array:
    """Map each pixel to 0 to 1 by its minimum and maximum in `reference_images`."""
    minima, spans = reference_images.min(axis=0), np.ptp(reference_images, axis=0)
    scaled = (images - minima) / np.where(spans > MAX_CONSTANT_VARIATION, spans, np.inf)
    return np.asarray(np.clip(scaled, 0, 1, dtype=np.float32))


def _undo_standardization(sources: Sequence[RawExamples]) -> Sequence[RawExamples]:
    """Restore standardised pixels, including a test set's that used another file's statistics."""
    are_standardized = [_is_standardized(source.images) for source in sources]
    if not any(are_standardized):
        return sources
    reference_images = sources[are_standardized.index(True)].images
    restored_sources = []
    for source, is_standardized in zip(sources, are_standardized, strict=True):
        images = source.images
        if is_standardized:
            images = _rescale_each_pixel(images, images)
        elif images.min() < 0 and images.max() > 1:
            images = _rescale_each_pixel(images, reference_images)
        restored_sources.append(source._replace(images=images))
    return restored_sources


def _merge_ranges(sources: Sequence[RawExamples], ranges: Sequence[PixelRange]) -> PixelRange:
    """Return the union of `ranges`, or raise if one of them is much narrower than the union."""
    union = PixelRange(min(low for low, _ in ranges), max(high for _, high in ranges))
    for source, own in zip(sources, ranges, strict=True):
        is_narrow = own.span < MIN_SHARED_COVERAGE * union.span
        if is_narrow or own.low - union.low > MAX_SHARED_OFFSET * own.span:
            raise DigitlabError(
                "pixel_range_mismatch",
                "{name} has pixels from {low} to {high}, but the other files have pixels from "
                "{other_low} to {other_high}. Save them all with the same range.",
                name=source.name,
                low=f"{own.low:.3g}",
                high=f"{own.high:.3g}",
                other_low=f"{union.low:.3g}",
                other_high=f"{union.high:.3g}",
            )
    return union


def _rescale_images(images: Array, pixel_range: PixelRange) -> Array:
    """Convert `images` to `uint8` if they are bytes, and otherwise to floats from 0 to 1."""
    if pixel_range == BYTE_RANGE and (images.dtype.kind != "f" or (images % 1 == 0).all()):
        return images.astype(np.uint8, copy=False)
    check_data_size("This data", images.size * np.dtype(np.float32).itemsize)
    shifted = images.astype(np.float32) - np.float32(pixel_range.low)
    return shifted / np.float32(pixel_range.span or 1)


def normalize_pixel_ranges(sources: Sequence[RawExamples]) -> list[RawExamples]:
    """Convert all images to `uint8` from 0 to 255, or all to `float32` from 0 to 1.

    Args:
        sources: Examples with images of shape (examples, pixels).

    Raises:
        DigitlabError: If a file has outliers, or a non-standard range that the others do not share.
    """
    sources = _undo_standardization(sources)
    ranges = [_detect_pixel_range(source) for source in sources]
    if BYTE_RANGE in ranges:
        ranges = [
            BYTE_RANGE if own.low == 0 and MIN_DIM_BYTE < own.high < BYTE_RANGE.high else own
            for own in ranges
        ]
    if not set(ranges) <= set(STANDARD_RANGES):
        ranges = [_merge_ranges(sources, ranges)] * len(sources)
    arrays = [
        _rescale_images(source.images, own) for source, own in zip(sources, ranges, strict=True)
    ]
    if len({images.dtype for images in arrays}) > 1:
        arrays = [
            images / np.float32(255) if images.dtype == np.uint8 else images for images in arrays
        ]
    return [source._replace(images=images) for source, images in zip(sources, arrays, strict=True)]


def unify_polarity(sources: Sequence[RawExamples]) -> Sequence[RawExamples]:
    """Invert the files with a white background, if any of `sources` has a black one."""
    backgrounds = [
        np.mean([estimate_background(image) for image in sample_square_images(source.images)])
        for source in sources
    ]
    if min(backgrounds) > MAX_BLACK_BACKGROUND:
        return sources
    white = 255 if sources[0].images.dtype == np.uint8 else 1
    return [
        source._replace(images=white - source.images)
        if background > MIN_WHITE_BACKGROUND
        else source
        for source, background in zip(sources, backgrounds, strict=True)
    ]
