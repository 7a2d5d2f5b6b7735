"""The format of the images that a network was trained on, so that new inputs can match it."""

from collections.abc import Mapping
from math import isqrt
from typing import NamedTuple

import numpy as np

from ..nn import NN, Dataset, DigitlabError, Predictor
from ..nn.arrays import Array

MNIST_FILL_FRACTION = 20 / 28  # MNIST fits each digit into 20 of its 28 pixels

# A stored value outside these limits is invalid, and is replaced by the default.
MIN_FILL_FRACTION = 0.2
MAX_GAIN = 1000


class InputFormat(NamedTuple):
    """How a data set's images were prepared. All but `side` is stored in `metadata["frame"]`.

    Attributes:
        side: The width and height in pixels.
        fill_fraction: The fraction of `side` that a symbol spans.
        dark_on_light: Whether the foreground is darker than the background.
        uses_whole_image: Whether the images show objects, such as shirts, and are not segmented.
        gain: If not 0, each image had its mean subtracted and was multiplied by this.
    """

    side: int
    fill_fraction: float = MNIST_FILL_FRACTION
    dark_on_light: bool = False
    uses_whole_image: bool = False
    gain: float = 0.0

    @property
    def blank_image(self) -> Array:
        """An image without any foreground, shape (side, side)."""
        return self.apply_tone(np.zeros((self.side, self.side), np.float32))

    def apply_tone(self, images: Array) -> Array:
        """Give light-on-black `images`, shape (..., side, side), this polarity and gain."""
        if self.dark_on_light:
            images = 1 - images
        return self.center_intensity(images) if self.gain else images

    def center_intensity(self, images: Array) -> Array:
        """Subtract the mean of each of `images`, shape (..., side, side), and apply `gain`."""
        return self.gain * (images - images.mean(axis=(-2, -1), keepdims=True))

    def is_compatible_with(self, other: InputFormat) -> bool:
        """Return whether `other` has the same size and polarity."""
        return self.side == other.side and self.dark_on_light == other.dark_on_light

    def to_metadata(self) -> dict[str, object]:
        """Return the metadata entry for model and data files. Its keys must never change."""
        return {
            "frame": {
                "fill": self.fill_fraction,
                "dark_on_light": self.dark_on_light,
                "is_picture": self.uses_whole_image,
                "gain": self.gain,
            }
        }

    @classmethod
    def from_metadata(cls, side: int, metadata: Mapping[str, object]) -> InputFormat:
        """Parse the result of `to_metadata`. A missing or invalid value gets MNIST's."""
        stored = metadata.get("frame")
        if not isinstance(stored, Mapping):
            return cls(side)
        fill_fraction = stored.get("fill")
        if not (isinstance(fill_fraction, float) and MIN_FILL_FRACTION < fill_fraction <= 1):
            fill_fraction = MNIST_FILL_FRACTION
        gain = stored.get("gain")
        if not (isinstance(gain, float) and 0 < gain < MAX_GAIN):
            gain = 0.0
        return cls(
            side=side,
            fill_fraction=fill_fraction,
            dark_on_light=bool(stored.get("dark_on_light")),
            uses_whole_image=bool(stored.get("is_picture")),
            gain=gain,
        )


MNIST_FORMAT = InputFormat(28)


def get_input_format(source: Predictor | Dataset) -> InputFormat:
    """Return the format of a network's inputs or of a data set's images.

    Raises:
        DigitlabError: If the inputs are not square images with one channel.
    """
    feature_count = source.inputs.shape[1] if isinstance(source, Dataset) else source.input_size
    input_shape = source.layers[0] if isinstance(source, NN) else feature_count
    side = isqrt(feature_count)
    if input_shape not in (side * side, (1, side, side)):
        raise DigitlabError(
            "not_square",
            "Expected square images, but {actual} inputs do not make a square.",
            actual=str(input_shape),
        )
    return InputFormat.from_metadata(side, source.metadata)
