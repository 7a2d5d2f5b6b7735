"""Detects handwriting in an image and extracts it, with the steps that recognition uses."""

from collections.abc import Sequence

import numpy as np

from ...imaging import estimate_background, to_uint8
from ...nn.arrays import Array
from ...recognition.classify.whole_image import extract_centered_foreground, merge_main_components
from ...recognition.filters import downscale_image, estimate_stroke_width
from ...recognition.input_format import MNIST_FORMAT
from ...recognition.preprocess.foreground import extract_foreground
from ...recognition.segment.components import find_components

# An image is downscaled by 2 if it is larger than this and keeps most of its contrast.
MAX_FULL_RESOLUTION_SIDE = 120  # pixels
MIN_RETAINED_CONTRAST = 0.9
REGION_MARGIN = 0.15  # around the foreground, as a fraction of its size
# In writing, the extracted foreground explains this fraction (R²) of the region's variance.
MIN_EXPLAINED_VARIANCE = 0.56
MIN_STROKE_CONTRAST = 0.25  # against the background, as a fraction of the region's range
MAX_STROKE_WIDTH = 0.2  # as a fraction of the foreground's size; anything wider is a solid shape
MIN_WRITING_FRACTION = 0.6  # of the sampled images, for a data set to count as writing


def _downscale_if_lossless(image: Array) -> Array:
    """Halve the resolution of a large `image`, unless that would fade its strokes."""
    if min(image.shape) > MAX_FULL_RESOLUTION_SIDE:
        downscaled = downscale_image(image, 2)
        if np.ptp(downscaled) > MIN_RETAINED_CONTRAST * np.ptp(image):
            return downscaled
    return image


def _is_writing(image: Array) -> bool:
    """Return whether `image` consists of thin strokes on an otherwise plain background."""
    image = _downscale_if_lossless(image)
    padded_foreground, padding = extract_foreground([image])
    components = find_components(np.ascontiguousarray(padded_foreground), padding)
    if not components:
        return False
    segment = merge_main_components(components)
    foreground = padded_foreground[padding:, padding:][: image.shape[0], : image.shape[1]]
    margin = REGION_MARGIN * segment.size + 1
    region = tuple(
        slice(max(0, int(start - margin)), int(end + margin) + 1)
        for start, end in ((segment.top, segment.bottom), (segment.left, segment.right))
    )
    original = image[region] - image[region].mean()
    extracted = foreground[region] - foreground[region].mean()
    covariance = (original * extracted).sum()
    variance_product = (original * original).sum() * (extracted * extracted).sum()
    if covariance**2 <= MIN_EXPLAINED_VARIANCE * variance_product:
        return False
    contrast = np.abs(original - estimate_background(original))
    stroke_mask = contrast > MIN_STROKE_CONTRAST * np.ptp(original)
    return bool(estimate_stroke_width(stroke_mask) < MAX_STROKE_WIDTH * (segment.size + 1))


def is_mostly_writing(images: Sequence[Array] | Array) -> bool:
    """Return whether most of the two-dimensional `images`, from 0 to 1, are handwriting."""
    return sum(map(_is_writing, images)) > MIN_WRITING_FRACTION * len(images)


def extract_writing(image: Array) -> Array:
    """Convert the writing in a greyscale `image`, from 0 to 1, to MNIST's format.

    Returns:
        A `uint8` array of shape (784,): light strokes, centred on a black background.
    """
    foreground = extract_centered_foreground([_downscale_if_lossless(image)], MNIST_FORMAT)
    return to_uint8(foreground).ravel()
