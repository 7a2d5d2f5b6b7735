"""The endpoints that load a photo, and the sample photo."""

import numpy as np

from ...imaging import resize_image
from ...nn import Dataset
from ...nn.arrays import Array
from ...recognition.preprocess.channels import get_downscale_factor
from ..images import ByteImage, RgbaImage, decode_rgba, encode_image
from ..protocol import endpoint
from ..session import MNIST_ID, Session

SAMPLE_LINES = "3.14", "12+30=42", "2027  65"

# The layout of the sample, in MNIST pixels.
SAMPLE_HEIGHT, SAMPLE_WIDTH = 130, 170
SAMPLE_MARGIN = 8
LINE_SPACING = 40
RULING_OFFSET = 27  # from the top of a line of text, so just below its digits
GLYPH_HEIGHT = 28
GLYPH_GAP = 3
POINT_WIDTH, SIGN_WIDTH = 6, 18
SIGN_RECTANGLES = {
    ".": [np.s_[21:24, 1:4]],
    "+": [np.s_[13:15, 3:15], np.s_[8:20, 8:10]],
    "=": [np.s_[10:12, 3:15], np.s_[16:18, 3:15]],
    " ": [],
}

SAMPLE_SCALE = 4  # pixels of the photo per MNIST pixel
RULING_THICKNESS = 2  # pixels of the photo
# Intensities from 0 to 1. The light fades from left to right.
LEFT_BRIGHTNESS, RIGHT_BRIGHTNESS = 0.95, 0.65
RULING_TRANSMITTANCE = 0.8
STROKE_DARKNESS = 0.8


@endpoint
def get_photo_downscale_factor(_: Session, height: int, width: int) -> int:
    """Return the factor by which the page should downscale a photo of this size as it decodes it.

    Raises:
        DigitlabError: If the photo is too large.
    """
    return get_downscale_factor(height, width)


@endpoint
def set_photo(session: Session, photo: RgbaImage) -> None:
    """Store the photo that a `PhotoSubject` refers to."""
    session.photo = decode_rgba(photo)
    session.readings.pop("photo", None)


def _render_sign(sign: str) -> Array:
    glyph = np.zeros((GLYPH_HEIGHT, POINT_WIDTH if sign == "." else SIGN_WIDTH))
    for rectangle in SIGN_RECTANGLES[sign]:
        glyph[rectangle] = 1
    return glyph


def _render_sample_text(mnist: Dataset) -> Array:
    """Write `SAMPLE_LINES` light on black, with a different example of `mnist` for each digit."""
    unused_indices = {
        str(digit): iter(np.flatnonzero(mnist.targets == digit)) for digit in range(10)
    }
    foreground = np.zeros((SAMPLE_HEIGHT, SAMPLE_WIDTH), np.float32)
    for line_index, line in enumerate(SAMPLE_LINES):
        top, left = SAMPLE_MARGIN + line_index * LINE_SPACING, SAMPLE_MARGIN
        for character in line:
            if character.isdigit():
                image = mnist.inputs[next(unused_indices[character])].reshape(GLYPH_HEIGHT, -1)
                glyph = image[:, image.max(axis=0) > 0] / 255
            else:
                glyph = _render_sign(character)
            foreground[top : top + GLYPH_HEIGHT, left : left + glyph.shape[1]] = glyph
            left += glyph.shape[1] + GLYPH_GAP
    return foreground


@endpoint
def create_sample_photo(session: Session) -> ByteImage:
    """Render MNIST test digits and a few signs on ruled paper in uneven light."""
    height, width = SAMPLE_SCALE * SAMPLE_HEIGHT, SAMPLE_SCALE * SAMPLE_WIDTH
    paper = np.tile(np.linspace(LEFT_BRIGHTNESS, RIGHT_BRIGHTNESS, width), (height, 1))
    for line_index in range(len(SAMPLE_LINES)):
        y = SAMPLE_SCALE * (SAMPLE_MARGIN + line_index * LINE_SPACING + RULING_OFFSET)
        paper[y : y + RULING_THICKNESS] *= RULING_TRANSMITTANCE
    foreground = resize_image(_render_sample_text(session.datasets[MNIST_ID].test), height, width)
    return encode_image(paper * (1 - STROKE_DARKNESS * foreground))
