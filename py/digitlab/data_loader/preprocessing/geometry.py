"""The shape and orientation of images: flattening them, and detecting transposed ones."""

from collections.abc import Sequence
from math import isqrt

import numpy as np

from ...nn import Dataset, DigitlabError
from ...nn.arrays import Array, create_shape_error, validate_numbers
from ...recognition.classify.classifier import get_pretrained_network
from ..examples import RawExamples
from ..limits import MAX_IMAGE_SIDE, MIN_IMAGE_SIDE

RGB_CHANNEL_COUNT, RGBA_CHANNEL_COUNT = 3, 4
DIGIT_COUNT = 10
ORIENTATION_SAMPLE_SIZE = 40
# If the pretrained network is less accurate in both orientations, the images are not like MNIST's.
MIN_ORIENTATION_ACCURACY = 0.7


def _average_channels(images: Array) -> Array:
    """Convert colour `images`, channels last or first, to greyscale. Others are unchanged."""
    if images.ndim != 4:
        return images
    if images.shape[3] in (RGB_CHANNEL_COUNT, RGBA_CHANNEL_COUNT):
        colours, alpha = images[..., :RGB_CHANNEL_COUNT], images[..., RGB_CHANNEL_COUNT:]
        is_drawn_in_alpha = alpha.size > 0 and colours.min() == colours.max()
        channels, channel_axis = alpha if is_drawn_in_alpha else colours, 3
    elif images.shape[1] == RGB_CHANNEL_COUNT:
        channels, channel_axis = images, 1
    else:
        return images
    return np.asarray(channels.mean(axis=channel_axis, dtype=np.float32), images.dtype)


def _flatten_source_images(source: RawExamples) -> Array:
    images = _average_channels(validate_numbers(source.images, source.name))
    side = isqrt(images[0].size) if images.ndim and len(images) else 0
    is_square = images.shape[1:] in ((side, side), (side * side,))
    if not is_square or not MIN_IMAGE_SIDE <= side <= MAX_IMAGE_SIDE:
        raise DigitlabError(
            "image_shape",
            "Expected square images, 2 to {limit} pixels a side, but {name} has shape {actual}.",
            name=source.name,
            actual=str(images.shape),
            limit=MAX_IMAGE_SIDE,
        )
    return images.reshape(len(images), -1)


def flatten_images(sources: Sequence[RawExamples]) -> list[RawExamples]:
    """Return `sources` with greyscale images of shape (examples, pixels).

    Raises:
        DigitlabError: If the images are not numeric, not square, or differ in size.
    """
    sources = [source._replace(images=_flatten_source_images(source)) for source in sources]
    expected_shape = sources[0].images.shape[1:]
    for source in sources:
        if (shape := source.images.shape[1:]) != expected_shape:
            raise create_shape_error(f"the images of {source.name}", shape, expected_shape)
    return sources


def transpose_images(images: Array) -> Array:
    """Swap the rows and columns of each square image in `images`, shape (examples, pixels)."""
    side = isqrt(images.shape[1])
    return images.reshape(-1, side, side).swapaxes(1, 2).reshape(images.shape)


def is_transposed(data: Dataset, name: str) -> bool:
    """Return whether the images of `data` are stored transposed, as EMNIST's are.

    For 28×28 digits, the orientation in which the pretrained network is more accurate decides.
    For other images, the file's `name` does.
    """
    nn = get_pretrained_network()
    if data.inputs.shape[1] == nn.input_size and data.names[:DIGIT_COUNT] == nn.names:
        indices = np.flatnonzero(data.targets < DIGIT_COUNT)
        if digits := data[indices[:: len(indices) // ORIENTATION_SAMPLE_SIZE + 1]]:
            stored_accuracy, transposed_accuracy = (
                np.mean(nn.predict(images.T) == digits.targets)
                for images in (digits.inputs, transpose_images(digits.inputs))
            )
            if max(stored_accuracy, transposed_accuracy) > MIN_ORIENTATION_ACCURACY:
                return bool(transposed_accuracy > stored_accuracy)
    return "emnist" in name.lower()
