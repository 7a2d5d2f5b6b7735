"""The preprocessing modes of `read(prepare=...)`, and how "auto" selects one.

The default learning rates suit sparse light strokes on black. White paper or a photograph adds a
large common component to every input, and the first gradient steps then leave most units inactive.
"""

from collections.abc import Sequence
from math import isqrt
from typing import Literal

import numpy as np

from ...imaging import estimate_background, resize_to_square, to_uint8
from ...nn.arrays import Array, convert_to_floats
from ...recognition.filters import estimate_quantile
from ...recognition.input_format import MNIST_FORMAT, InputFormat
from ..tasks import ImportTask
from .writing import extract_writing, is_mostly_writing

type PreprocessingMode = Literal["ink", "invert", "level", "keep"]
type RequestedMode = PreprocessingMode | Literal["auto"]

REQUESTED_MODES: dict[str, RequestedMode] = {
    mode: mode for mode in ("auto", "ink", "invert", "level", "keep")
}
# The number of images from which each decision is made.
SAMPLE_SIZE = 32
INPUT_FORMAT_SAMPLE_SIZE = 200
WRITING_SAMPLE_SIZE = 15
# The energy of an image is the sum of its squared pixels: 88 in MNIST, 162 in Fashion-MNIST.
TARGET_ENERGY, MAX_TRAINABLE_ENERGY = 50, 200
# Intensities from 0 to 1.
MAX_BLACK_BACKGROUND = 0.1
MIN_LIGHT_BACKGROUND = 0.5
FOREGROUND_THRESHOLD = 0.2
# A background is plain if it varies less than this between images, and within an image.
MAX_BACKGROUND_DEVIATION, MAX_BACKGROUND_TEXTURE = 0.03, 0.02
# Images are already cropped and centred if they are this small, and the foreground is this large.
MAX_CROPPED_SIDE = 32  # pixels
MIN_CROPPED_FILL_FRACTION = 0.55
MIN_WRITING_SIDE = 16  # pixels; strokes cannot be detected in a smaller image
MIN_LEVELLED_SIDE = 8  # pixels; a smaller image has too little energy to need levelling


def sample_square_images(images: Array, count: int = SAMPLE_SIZE) -> Array:
    """Return up to `count` evenly spaced `images`, as floats of shape (count, side, side)."""
    side = isqrt(images.shape[1])
    indices = np.linspace(0, len(images) - 1, min(count, len(images))).astype(int)
    return convert_to_floats(images[indices], np.float32).reshape(-1, side, side)


def sample_flat_images(images: Array) -> Array:
    """Return a view of at most `INPUT_FORMAT_SAMPLE_SIZE` evenly spaced rows of `images`."""
    return images[:: len(images) // INPUT_FORMAT_SAMPLE_SIZE + 1]


def _compute_fill_fraction(images: Array) -> float:
    """Return the mean extent of the light foreground of `images`, as a fraction of their side."""
    mask = images > FOREGROUND_THRESHOLD
    extents = np.maximum(mask.any(axis=1).sum(axis=1), mask.any(axis=2).sum(axis=1))
    return float(extents.mean() / images.shape[1])


def _compute_mean_energy(images: Array) -> float:
    return float((images * images).sum() / len(images))


def _estimate_texture(image: Array) -> float:
    """Return the median absolute deviation of the top row of `image`."""
    return estimate_quantile(np.abs(image[0] - estimate_quantile(image[0])))


def select_mode(images: Sequence[Array], side: int, has_uniform_size: bool) -> PreprocessingMode:
    """Select the preprocessing mode for a data set.

    Args:
        images: A sample of its greyscale images, of any size, from 0 to 1.
        side: The side that the images would be resized to, in pixels.
        has_uniform_size: Whether the images already have that size.
    """
    resized = np.array([resize_to_square(image, side) for image in images])
    backgrounds = [estimate_background(image) for image in images]
    is_light = np.mean(backgrounds) > MIN_LIGHT_BACKGROUND
    is_plain = (
        np.std(backgrounds) < MAX_BACKGROUND_DEVIATION
        and np.mean([_estimate_texture(image) for image in images]) < MAX_BACKGROUND_TEXTURE
    )
    foregrounds = np.maximum(1 - resized / max(backgrounds), 0) if is_light else resized
    has_low_energy = _compute_mean_energy(foregrounds) < MAX_TRAINABLE_ENERGY
    is_trainable = has_low_energy and (is_plain or not is_light)
    if is_light:
        is_isolated = (
            side <= MAX_CROPPED_SIDE
            and _compute_fill_fraction(foregrounds) > MIN_CROPPED_FILL_FRACTION
        )
    else:
        is_isolated = max(backgrounds) < MAX_BLACK_BACKGROUND
    is_normalized = has_uniform_size and is_plain and is_trainable and is_isolated
    if not is_normalized and side >= MIN_WRITING_SIDE and is_mostly_writing(images):
        return "ink"
    if side < MIN_LEVELLED_SIDE and not is_plain:
        return "keep"
    if not is_trainable:
        return "level"
    return "invert" if is_light else "keep"


def select_mode_for_arrays(images: Array) -> PreprocessingMode:
    """Select the preprocessing mode for square `images` of shape (examples, pixels)."""
    sampled_images = sample_square_images(images)
    return select_mode(list(sampled_images), sampled_images.shape[1], has_uniform_size=True)


def infer_input_format(images: Array, mode: PreprocessingMode) -> InputFormat:
    """Describe what `images`, shape (examples, pixels), will look like after `mode` is applied."""
    if mode == "ink":
        return MNIST_FORMAT
    sampled_images = sample_square_images(images, INPUT_FORMAT_SAMPLE_SIZE)
    side = sampled_images.shape[1]
    corner_pixels = sampled_images[:, [0, -1]][:, :, [0, -1]]
    is_light = bool(corner_pixels.mean() > MIN_LIGHT_BACKGROUND)
    shows_objects = side >= MIN_WRITING_SIDE and not is_mostly_writing(
        sample_square_images(images, WRITING_SAMPLE_SIZE)
    )
    input_format = InputFormat(
        side=side,
        fill_fraction=_compute_fill_fraction(1 - sampled_images if is_light else sampled_images),
        dark_on_light=is_light != (mode == "invert"),
        uses_whole_image=shows_objects,
    )
    if mode != "level":
        return input_format
    centered_images = input_format._replace(gain=1.0).center_intensity(sampled_images)
    energy = _compute_mean_energy(centered_images) + 1  # the 1 bounds the gain of blank images
    return input_format._replace(gain=(TARGET_ENERGY / energy) ** 0.5)


def _invert_images(images: Array) -> Array:
    """Invert `images` so that their background becomes 0, even if it was slightly grey."""
    backgrounds = np.array([estimate_background(image) for image in sample_square_images(images)])
    background = estimate_quantile(backgrounds)
    white = background if background > MIN_LIGHT_BACKGROUND else 1
    if images.dtype == np.uint8:
        lookup_table = to_uint8(1 - np.arange(256) / (255 * white))
        return np.asarray(lookup_table[images])
    return np.maximum(1 - images / np.float32(white), 0)


def apply_mode(
    images: Array, mode: PreprocessingMode, input_format: InputFormat
) -> ImportTask[Array]:
    """Preprocess `images`.

    Args:
        images: Shape (examples, pixels); `uint8`, or floats from 0 to 1.
        mode: The preprocessing mode.
        input_format: The result of `infer_input_format` for the same data set and `mode`.

    Returns:
        Shape (examples, pixels), or (examples, 784) in the "ink" mode.
    """
    side = isqrt(images.shape[1])
    match mode:
        case "ink":
            results = []
            for image in images:
                results.append(
                    extract_writing(convert_to_floats(image, np.float32).reshape(side, side))
                )
                yield None
            return np.array(results)
        case "level":
            square_images = convert_to_floats(images, np.float32).reshape(-1, side, side)
            return input_format.center_intensity(square_images).reshape(images.shape)
        case "invert":
            return _invert_images(images)
        case "keep":
            return images
