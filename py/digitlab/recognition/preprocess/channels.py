"""Convert an array of pixels to opaque colour channels of bounded size."""

from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from ...imaging import composite_alpha
from ...nn import DigitlabError
from ...nn.arrays import Array, create_shape_error, validate_numbers
from ..filters import downscale_image

MAX_MEGAPIXELS = 120  # above the 108 of high-resolution phone cameras
WORKING_PIXEL_COUNT = 2_100_000  # a downscaled image has at most this many, which bounds the time
# Screenshots, whose digits can be only a few pixels high, are below this and keep their size.
MAX_UNSCALED_PIXEL_COUNT = 2 * WORKING_PIXEL_COUNT

# Fractions of the highest alpha value.
MIN_OPAQUE_IMAGE_ALPHA = 0.99  # if no pixel is below this, the alpha channel carries no shape
MIN_OPAQUE_PIXEL_ALPHA = 0.9  # excludes antialiased edges, whose colour is unreliable
MIN_SHEET_MEAN_ALPHA = 0.5  # a sheet covers most of the image, and bare strokes do not

MIN_SHEET_CONTRAST = 0.3  # intensity; a sheet has writing on it, and bare strokes have one colour


def get_downscale_factor(height: int, width: int) -> int:
    """Return the integer by which to divide the `height` and `width` of an image in pixels.

    Raises:
        DigitlabError: If the image has more than `MAX_MEGAPIXELS`.
    """
    pixel_count = height * width
    if pixel_count > MAX_MEGAPIXELS * 1e6:
        raise DigitlabError(
            "photo_too_large",
            "This image has {actual} megapixels; the limit is {limit}.",
            actual=round(pixel_count / 1e6),
            limit=MAX_MEGAPIXELS,
        )
    if pixel_count <= MAX_UNSCALED_PIXEL_COUNT:
        return 1
    return min(ceil((pixel_count / WORKING_PIXEL_COUNT) ** 0.5), height, width)


def average_channels(channels: list[Array]) -> Array:
    """Return the mean of `channels`, each of shape (height, width)."""
    return sum(channels[1:], channels[0]) / len(channels)


def _is_sheet_of_paper(channels: list[Array], alpha: Array) -> bool:
    """Whether the opaque region is a sheet with writing on it, and not the writing itself."""
    if alpha.mean() <= MIN_SHEET_MEAN_ALPHA * alpha.max():
        return False
    is_opaque = alpha > MIN_OPAQUE_PIXEL_ALPHA * alpha.max()
    return any(np.ptp(channel[is_opaque]) > MIN_SHEET_CONTRAST for channel in channels)


def _rescale_intensities(channels: list[Array], has_byte_values: bool) -> None:
    """Map `channels` to the range 0 to 1 in place."""
    minimum = min(float(channel.min()) for channel in channels)
    if minimum < 0:
        for channel in channels:
            channel -= minimum
    maximum = max(float(channel.max()) for channel in channels)
    white_level = 255 if has_byte_values and maximum > 1 else max(maximum, 1e-6)
    for channel in channels:
        channel *= 1 / white_level


def split_channels(pixels: ArrayLike) -> tuple[list[Array], int]:
    """Validate and downscale an image, and composite any transparency onto a background.

    Args:
        pixels: Shape (height, width) or (height, width, 1 to 4), in any numeric range.

    Returns:
        One or three float32 channels from 0 to 1, and the factor by which they were downscaled.

    Raises:
        DigitlabError: If `pixels` has another shape, is too large or has a non-finite value.
    """
    # The size of an array is checked before its values, which could take long to scan.
    shape = (
        pixels.shape if isinstance(pixels, np.ndarray) else validate_numbers(pixels, "pixels").shape
    )
    if len(shape) not in (2, 3) or 0 in shape or (len(shape) == 3 and shape[2] > 4):
        raise create_shape_error("pixels", shape, "(height, width), or (height, width, 3 or 4)")
    factor = get_downscale_factor(*shape[:2])
    image = np.atleast_3d(validate_numbers(pixels, "pixels"))
    channels = [downscale_image(image[:, :, index], factor) for index in range(image.shape[2])]
    _rescale_intensities(channels, has_byte_values=image.dtype == np.uint8)
    if len(channels) in (2, 4):
        alpha = channels.pop()
        if alpha.min() < MIN_OPAQUE_IMAGE_ALPHA * alpha.max():
            channels = composite_alpha(
                channels, alpha, is_sheet=_is_sheet_of_paper(channels, alpha)
            )
    return channels, factor
