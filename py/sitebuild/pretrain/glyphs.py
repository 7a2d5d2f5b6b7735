"""Renders one symbol of a synthetic line, from MNIST, a stroke template or a font.

Lengths are in pixels of the supersampled line unless stated otherwise. The distributions describe
the variation of handwriting; they are estimates, not fitted parameters.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from digitlab.data_loader import mnist
from digitlab.nn.arrays import Array
from digitlab.recognition.filters import apply_maximum_filter
from digitlab.recognition.segment.line_network import OTHER_LABEL, SIGNS

from .synthetic_digits import (
    CLASS_COUNT,
    IMAGE_SIZE,
    interpolate_spline,
    parse_points,
    sample_digit_strokes,
    sample_scribble,
)

ANTIALIAS_FACTOR = 2  # Pillow draws aliased lines, so strokes are drawn larger and then reduced
MIN_GLYPH_SIZE = 2

# In a 100 x 100 box. `;` separates strokes, and a stroke of one point is a dot.
OPERATOR_TEMPLATES = {
    "-": "0,50 50,50 100,50",
    "+": "0,50 50,50 100,50;50,0 50,50 50,100",
    "=": "0,27 50,27 100,27;0,73 50,73 100,73",
    "×": "10,0 50,50 90,100;90,0 50,50 10,100",
    "÷": "0,50 50,50 100,50;50,5;50,95",
}
OPERATOR_TEMPLATE_SIZE = 100
OPERATOR_HEIGHT_SCALES = {"=": 0.8, "÷": 1.2}
SINGLE_STROKE_PROBABILITY = 0.06  # an operator written without lifting the pen
COMMA_TEMPLATE = "0,0 -3,50 -25,100"
BASELINE_POINT_PROBABILITY = 0.8  # the other decimal points are raised

MNIST_UPSCALED_SIZE = 60  # large enough for strokes to be thinned
MNIST_FOREGROUND_THRESHOLD = 60  # of 255
MNIST_STROKE_WIDTH = 4  # a style with narrower strokes needs thinned MNIST digits
MNIST_MIN_HEIGHT = 30  # limits the magnification of a flat digit
MNIST_ONE_PROBABILITY_SCALE = 0.7  # MNIST's ones are mostly plain bars; the templates vary more

MIN_DIGIT_SCALE, MAX_DIGIT_SCALE = 0.27, 1.45  # of the style's digit height
TALL_NINE_PROBABILITY = 0.15

FONT_SIZE_PER_DIGIT_HEIGHT = 1.4  # a font's digits are about 0.7 em high
FONT_CANVAS_SIZE = 110
FONT_ORIGIN_X, FONT_BASELINE_Y = 10, 80
BOLD_STROKE_WIDTH = 4.5  # a style with wider strokes is printed in bold
UNPRINTED_SYMBOLS = "×÷?"  # drawn from strokes even in printed text


class WritingStyle(NamedTuple):
    """The parameters that are constant along one line."""

    digit_height: float
    stroke_width: float
    slant: float  # horizontal shear, in x per unit of y
    width_scale: float
    gap: float  # between glyphs, as a fraction of digit_height
    height_std: float  # of the logarithm of a digit's height
    mnist_probability: float  # that a digit comes from MNIST and not from a template
    zero_scale: float  # the height of a zero, as a fraction of digit_height
    ligature_offset: float  # of a stroke that joins zeros, in glyph heights below centre; 0: none
    has_kerning: bool  # whether neighbouring glyphs' bounding boxes may overlap


class Glyph(NamedTuple):
    """A rendered symbol."""

    image: Image.Image
    vertical_offset: float  # of its centre below the line's centre, as a fraction of digit_height


@cache
def _load_mnist_by_class() -> list[Array]:
    dataset = mnist.load_official_split("train")
    images = dataset.inputs.reshape(-1, IMAGE_SIZE, IMAGE_SIZE)
    return [images[dataset.targets == digit] for digit in range(CLASS_COUNT)]


@cache
def _load_font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _rasterize_strokes(strokes: list[Array], stroke_width: float) -> Image.Image:
    points = np.vstack(strokes)
    origin = points.min(axis=0) - stroke_width
    size = np.ceil(ANTIALIAS_FACTOR * (points.max(axis=0) + stroke_width - origin))
    image = Image.new("L", tuple(size.astype(int).tolist()))
    draw = ImageDraw.Draw(image)
    cap_radius = ANTIALIAS_FACTOR * stroke_width / 2
    for stroke in strokes:
        path = ANTIALIAS_FACTOR * (stroke - origin)
        draw.line(path.ravel().tolist(), fill=255, width=round(ANTIALIAS_FACTOR * stroke_width))
        for endpoint in path[0], path[-1]:
            draw.ellipse([*(endpoint - cap_radius), *(endpoint + cap_radius)], fill=255)
    return image.reduce(ANTIALIAS_FACTOR)


def _rasterize_to_height(
    strokes: list[Array], height: float, stroke_width: float, width_scale: float = 1
) -> Image.Image:
    epsilon = 1e-3  # avoids a division by zero for a horizontal stroke
    scale = height / max(np.ptp(np.vstack(strokes)[:, 1]), epsilon)
    scaled_strokes = [stroke * (scale * width_scale, scale) for stroke in strokes]
    return _rasterize_strokes(scaled_strokes, stroke_width)


def _thin_strokes(image: Image.Image, stroke_width: float) -> Image.Image:
    """Keep the ridge of each stroke: the pixels whose blurred value is near the local maximum."""
    blurred = np.asarray(image.filter(ImageFilter.GaussianBlur(radius=2.2)), np.float32)
    damping = 25  # of 255; suppresses the ratio in faint regions
    ratio_to_maximum = blurred / (apply_maximum_filter(blurred, 3) + damping)
    # The threshold on that ratio decreases as `stroke_width` grows, which widens the ridge.
    base_threshold, threshold_per_pixel, gain = 0.72, 0.05, 1300
    ridge = (ratio_to_maximum - base_threshold + threshold_per_pixel * stroke_width) * gain
    is_foreground = blurred > MNIST_FOREGROUND_THRESHOLD
    return Image.fromarray(np.clip(ridge * is_foreground, 0, 255).astype(np.uint8))


def _render_mnist_digit(
    digit: int, height: float, stroke_width: float, width_scale: float, rng: Generator
) -> Image.Image:
    examples = _load_mnist_by_class()[digit]
    image = Image.fromarray(examples[rng.integers(len(examples))])
    image = image.resize((MNIST_UPSCALED_SIZE, MNIST_UPSCALED_SIZE), Image.Resampling.BICUBIC)
    if stroke_width < MNIST_STROKE_WIDTH:
        image = _thin_strokes(image, stroke_width)
    mask = image.point(lambda value: 255 * (value > MNIST_FOREGROUND_THRESHOLD))
    empty_image_box = 0, 0, 9, 9
    image = image.crop(mask.getbbox() or empty_image_box)
    scale = (height + stroke_width) / max(image.height, MNIST_MIN_HEIGHT)
    new_width = max(MIN_GLYPH_SIZE, round(image.width * scale * width_scale))
    new_height = max(MIN_GLYPH_SIZE, round(image.height * scale))
    return image.resize((new_width, new_height), Image.Resampling.BILINEAR)


def _render_digit(digit: int, style: WritingStyle, rng: Generator) -> Glyph:
    scale: float = np.exp(rng.normal(0, style.height_std))
    if digit == 0:
        scale *= style.zero_scale * rng.uniform(0.65, 1.05)
    scale = max(scale, MIN_DIGIT_SCALE)
    if digit == 9 and rng.random() < TALL_NINE_PROBABILITY:
        scale *= rng.uniform(1, 1.5)
    # A digit of unusual height lies anywhere between top-aligned and bottom-aligned.
    jitter = rng.normal(0, 0.7 * style.height_std)
    vertical_offset = jitter + abs(1 - scale) * rng.uniform(-0.35, 0.5)

    height = min(scale, MAX_DIGIT_SCALE) * style.digit_height
    width_scale = style.width_scale * np.exp(rng.normal(0, 0.12))
    mnist_probability = style.mnist_probability * (MNIST_ONE_PROBABILITY_SCALE if digit == 1 else 1)
    if rng.random() > mnist_probability:
        strokes = sample_digit_strokes(digit, rng)
        image = _rasterize_to_height(strokes, height, style.stroke_width, width_scale)
    else:
        image = _render_mnist_digit(digit, height, style.stroke_width, width_scale, rng)
    return Glyph(image, vertical_offset)


def _render_decimal_point(style: WritingStyle, rng: Generator) -> Glyph:
    point_std = rng.choice([0.004, 0.02, 0.04]) * style.digit_height
    stroke = rng.normal(0, point_std, (4, 2))
    is_on_baseline = rng.random() < BASELINE_POINT_PROBABILITY
    vertical_offset = rng.normal(0.4, 0.1) if is_on_baseline else rng.uniform(-0.1, 0.4)
    stroke_width = style.stroke_width * rng.uniform(0.9, 1.4)
    return Glyph(_rasterize_strokes([stroke], stroke_width), vertical_offset)


def _render_comma(style: WritingStyle, rng: Generator) -> Glyph:
    points, xy_std = parse_points(COMMA_TEMPLATE), (14, 4)
    stroke = interpolate_spline(points + rng.normal(0, xy_std, points.shape))
    height = style.digit_height * rng.uniform(0.2, 0.5)
    image = _rasterize_to_height([stroke], height, style.stroke_width)
    return Glyph(image, vertical_offset=rng.normal(0.52, 0.08))


def _render_operator(symbol: str, style: WritingStyle, rng: Generator) -> Glyph:
    size = style.digit_height * rng.uniform(0.3, 1)
    xy_scale = size / OPERATOR_TEMPLATE_SIZE * np.exp(rng.normal(0, 0.2, 2))
    xy_scale[1] *= OPERATOR_HEIGHT_SCALES.get(symbol, 1)
    vertical_shear = rng.normal(-0.04, 0.12)
    point_std, stroke_offset_std = 4, 6  # template units
    strokes = []
    for template in OPERATOR_TEMPLATES[symbol].split(";"):
        points = parse_points(template)
        points += rng.normal(0, point_std, points.shape) + rng.normal(0, stroke_offset_std, 2)
        if len(points) > 1:
            stroke = interpolate_spline(points)
        else:
            dot_std = rng.uniform(0, 6)
            stroke = points + rng.normal(0, dot_std, (3, 2))
        strokes.append((stroke + vertical_shear * stroke[:, :1] * (0, 1)) * xy_scale)
    if symbol in "+×=" and rng.random() < SINGLE_STROKE_PROBABILITY:
        strokes = [np.vstack(strokes)]
    vertical_offset = rng.normal(0.08, 0.17 if symbol == "-" else 0.13)
    return Glyph(_rasterize_strokes(strokes, style.stroke_width), vertical_offset)


def _render_scribble(style: WritingStyle, rng: Generator) -> Glyph:
    stroke = sample_scribble(point_count_range=(9, 20), rng=rng)
    height = style.digit_height * rng.uniform(0.6, 1.1)
    return Glyph(_rasterize_to_height([stroke], height, style.stroke_width), vertical_offset=0)


def _render_printed_symbol(symbol: str, style: WritingStyle) -> Glyph:
    canvas = Image.new("L", (FONT_CANVAS_SIZE, FONT_CANVAS_SIZE))
    ImageDraw.Draw(canvas).text(
        (FONT_ORIGIN_X, FONT_BASELINE_Y),
        symbol,
        fill=255,
        font=_load_font(round(FONT_SIZE_PER_DIGIT_HEIGHT * style.digit_height)),
        anchor="ls",
        stroke_width=int(style.stroke_width > BOLD_STROKE_WIDTH),
    )
    left, top, right, bottom = canvas.getbbox() or (0, 0, 1, 1)
    image = canvas.crop((left, top, right, bottom))
    width = max(MIN_GLYPH_SIZE, round(image.width * style.width_scale))
    # The baseline is half a digit's height below the line's centre.
    vertical_offset = ((top + bottom) / 2 - FONT_BASELINE_Y) / style.digit_height + 0.5
    return Glyph(image.resize((width, image.height)), vertical_offset)


def render_glyph(symbol: str, style: WritingStyle, is_printed: bool, rng: Generator) -> Glyph:
    """Render one symbol with random variation.

    Args:
        symbol: A digit, one of `SIGNS`, `OTHER_LABEL` (a scribble) or, if `is_printed`, a letter.
        style: The line's writing style.
        is_printed: Whether to use a font and not handwriting.
        rng: The source of randomness.

    Returns:
        A greyscale image, white on black, and its vertical offset.

    Raises:
        ValueError: If `symbol` is a letter and `is_printed` is false.
    """
    if is_printed and symbol not in UNPRINTED_SYMBOLS:
        return _render_printed_symbol(symbol, style)
    if symbol == ".":
        return _render_decimal_point(style, rng)
    if symbol == ",":
        return _render_comma(style, rng)
    if symbol in SIGNS:
        return _render_operator(symbol, style, rng)
    if symbol == OTHER_LABEL:
        return _render_scribble(style, rng)
    return _render_digit(int(symbol), style, rng)
