"""Synthetic images of text lines, with the label and position of each symbol.

Lengths are in pixels of the supersampled canvas unless stated otherwise.
"""

import string

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter

from digitlab.nn.arrays import Array
from digitlab.recognition.segment.line_network import (
    DIGIT_HEIGHT,
    LABELS,
    LINE_HEIGHT,
    OTHER_LABEL,
    SIGNS,
)

from .glyphs import WritingStyle, render_glyph

LINE_WIDTH = 128  # pixels of the final image
MAX_SYMBOL_COUNT = 12
SUPERSAMPLING = 2  # a line is drawn this many times larger, then reduced by averaging

# A repeated character is sampled more often.
DIGIT_POPULATION = list("00111123456789023456789")
SEPARATOR_POPULATION = list("...,")
LETTER_POPULATION = list(string.ascii_lowercase + "aeinrst")
WORDS_PER_LINE, NUMBERS_PER_LINE = 3, 5  # usually more than fit; the rest is truncated
# Cumulative probabilities of the kinds of text. The remainder are lists of numbers.
WORDS_THRESHOLD, SHORT_ARITHMETIC_THRESHOLD, ARITHMETIC_THRESHOLD = 0.08, 0.3, 0.38
SEPARATOR_PROBABILITY = 0.4
TRAILING_ZEROS_PROBABILITY = 0.12  # as in prices
NEGATIVE_PROBABILITY = 0.06
SHORT_LINE_PROBABILITY = 0.08
PRINTED_NUMBER_PROBABILITY = 0.03

ITALIC_PROBABILITY = 0.1
SMALL_ZERO_PROBABILITY = 0.12
KERNING_PROBABILITY = 0.45
SIGN_PADDING_PROBABILITY = 0.7
KERNING_SEARCH_WIDTH = 30  # about one glyph
KERNING_FOREGROUND_THRESHOLD = 90  # of 255
MAX_KERNING_FRACTION = 0.45  # of a glyph's width, so that the symbols' centres stay in order
MAX_OVERLAP_FRACTION = 0.4  # of a glyph's width, for a negative gap
MIN_EDGE_DISTANCE = 0.35  # glyph heights from its centre to the edge: at most 15% is clipped
RIGHT_MARGIN = 8

CLUTTER_PROBABILITY = 0.3
RULED_LINE_PROBABILITY = 0.4

type Annotation = tuple[int, float]  # an index into LABELS, and the centre's x in the final image


def _sample_number(rng: Generator) -> str:
    digit_count = rng.integers(1, 6)
    number = "".join(rng.choice(DIGIT_POPULATION, digit_count))
    if rng.random() < SEPARATOR_PROBABILITY:
        separator = rng.choice(SEPARATOR_POPULATION)
        number = number[:3] + separator + _sample_number(rng)[:3].rstrip(".,")
    zero_count = int(rng.integers(4))
    if rng.random() < TRAILING_ZEROS_PROBABILITY:
        number += "0" * zero_count
    return number


def _sample_words(rng: Generator) -> str:
    words = []
    for _ in range(WORDS_PER_LINE):
        letter_count = rng.integers(2, 8)
        words.append("".join(rng.choice(LETTER_POPULATION, letter_count)))
    convert_case = rng.choice([str.lower, str.title, str.upper])
    return str(convert_case(" ".join(words)))


def _sample_text(rng: Generator) -> str:
    """Return random words, an arithmetic expression or a list of numbers."""
    kind_sample = rng.random()
    if kind_sample < WORDS_THRESHOLD:
        return _sample_words(rng)
    numbers = []
    for _ in range(NUMBERS_PER_LINE):
        number = _sample_number(rng)
        if kind_sample < SHORT_ARITHMETIC_THRESHOLD:
            number = number[: rng.integers(1, 4)].rstrip(".,")
        numbers.append(number)
    delimiters = list("-+=×÷") if kind_sample < ARITHMETIC_THRESHOLD else [" ", " ", "", ""]
    text = "".join(number + rng.choice(delimiters) for number in numbers)
    sign = "-" if rng.random() < NEGATIVE_PROBABILITY else ""
    first_delimiter = rng.choice(["", " ", "  ", ".- ", " ? "])
    return sign + text.replace(" ", first_delimiter, count=1)


def _sample_style(rng: Generator) -> WritingStyle:
    return WritingStyle(
        digit_height=SUPERSAMPLING * DIGIT_HEIGHT * np.exp(rng.normal(-0.05, 0.12)),
        stroke_width=rng.choice([rng.uniform(2.6, 3.8), rng.uniform(2, 6)]),
        slant=rng.normal(0.05, 0.17) + 0.4 * (rng.random() < ITALIC_PROBABILITY),
        width_scale=np.exp(rng.normal(0, 0.22)),
        # Touching, normal or wide spacing.
        gap=rng.choice([rng.uniform(-0.08, 0.12), rng.uniform(0, 0.3), rng.uniform(0.05, 0.6)]),
        height_std=rng.uniform(0.03, 0.2),
        mnist_probability=rng.choice([0.1, 0.4, 0.85]),
        zero_scale=rng.uniform(0.3, 0.7) if rng.random() < SMALL_ZERO_PROBABILITY else 1,
        # One style in four joins its zeros, usually at the top.
        ligature_offset=rng.choice([0] * 9 + [-0.4, -0.4, 0.4]),
        has_kerning=rng.random() < KERNING_PROBABILITY,
    )


def _sample_gap(
    neighbors: set[str], glyph_width: int, style: WritingStyle, is_printed: bool, rng: Generator
) -> float:
    """Return the distance between the bounding boxes of two `neighbors`; negative for overlap."""
    if is_printed:
        relative_gap = 0.06 + abs(style.gap) / 3  # narrow, regular and never touching
    else:
        relative_gap = style.gap + rng.normal(0, 0.07)
        if not neighbors.isdisjoint(SIGNS):
            padding = rng.exponential(0.13) * (rng.random() < SIGN_PADDING_PROBABILITY)
            relative_gap = max(relative_gap, 0) + padding
    # A 1 is so narrow that any overlap would hide it.
    min_gap = 1 if "1" in neighbors else 4 - MAX_OVERLAP_FRACTION * glyph_width
    return max(relative_gap * style.digit_height, min_gap)


def _measure_left_margins(image: Array) -> Array:
    """Return the first foreground column of each row, or KERNING_SEARCH_WIDTH if it is empty."""
    mask = image > KERNING_FOREGROUND_THRESHOLD
    return np.where(mask.any(axis=1), mask.argmax(axis=1), KERNING_SEARCH_WIDTH)


def _compute_max_kerning(canvas: Image.Image, glyph: Image.Image, x: float, y: float) -> float:
    """Return how far `glyph`, with left edge `x` and centre `y`, can move left without contact."""
    top, right = round(y - glyph.height / 2), round(x)
    preceding = canvas.crop((right - KERNING_SEARCH_WIDTH, top, right, top + glyph.height))
    right_margins = _measure_left_margins(np.asarray(preceding)[:, ::-1])
    clearance = np.min(right_margins + _measure_left_margins(np.asarray(glyph)))
    return float(np.clip(clearance - 1, 0, MAX_KERNING_FRACTION * glyph.width + 5))


def _render_text(
    text: str, style: WritingStyle, is_printed: bool, rng: Generator
) -> tuple[Image.Image, list[Annotation]]:
    """Draw as many symbols of `text` as fit on a supersampled canvas."""
    width, height = SUPERSAMPLING * LINE_WIDTH, SUPERSAMPLING * LINE_HEIGHT
    canvas = Image.new("L", (width, height))
    annotations: list[Annotation] = []
    previous_symbol, previous_width = "", 0
    x = rng.uniform(4, 20)
    line_center_y = height / 2 + rng.normal(-1, 2.5)
    line_slope = rng.normal(0, 0.025)
    for symbol in text:
        if symbol == " ":
            x += style.digit_height * rng.uniform(0.6, 1.6)
            previous_symbol = ""
            continue
        glyph, vertical_offset = render_glyph(symbol, style, is_printed, rng)
        gap = _sample_gap({symbol, previous_symbol}, glyph.width, style, is_printed, rng)
        y = line_center_y + line_slope * (x - width / 2) + vertical_offset * style.digit_height
        edge_distance = MIN_EDGE_DISTANCE * glyph.height
        y = min(max(y, edge_distance + 1), height - edge_distance - 1)
        if style.has_kerning and previous_symbol and not is_printed:
            kerning = _compute_max_kerning(canvas, glyph, x, y) * rng.uniform(0.3, 1)
            x -= min(kerning, MAX_KERNING_FRACTION * previous_width)
        x += gap
        if x + glyph.width > width - RIGHT_MARGIN or len(annotations) == MAX_SYMBOL_COUNT:
            break

        if style.ligature_offset and symbol == previous_symbol == "0":
            ligature_y = y + style.ligature_offset * glyph.height
            start = x - gap - 0.5 * glyph.width, ligature_y + rng.normal(2, 3)
            end = x + 0.4 * glyph.width, ligature_y
            ImageDraw.Draw(canvas).line([*start, *end], fill=255, width=round(style.stroke_width))
        canvas.paste(255, (round(x), round(y - glyph.height / 2)), mask=glyph)

        sheared_center_x = x + glyph.width / 2 - style.slant * (y - height / 2)
        label = LABELS.index(symbol if symbol in LABELS else OTHER_LABEL)
        annotations.append((label, sheared_center_x / SUPERSAMPLING))
        x = max(x + glyph.width, x - gap)
        previous_symbol, previous_width = symbol, glyph.width

    shear = 1, style.slant, -style.slant * height / 2, 0, 1, 0
    image = canvas.transform(canvas.size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
    return image, annotations


def _add_clutter(canvas: Image.Image, rng: Generator) -> Array:
    """Add artefacts of a preprocessed photo: faint curves, a ruled line and uneven contrast."""
    width, height = canvas.size
    clutter = Image.new("L", canvas.size)
    draw = ImageDraw.Draw(clutter)
    slope, amplitude = rng.normal(0, 0.3), rng.uniform(0, 8)
    pixels_per_radian = 20
    curve_count = rng.integers(1, 25)
    for _ in range(curve_count):
        center, half_length = rng.uniform(0, (width, height)), rng.exponential(30)
        x = np.linspace(-half_length, half_length, num=9)
        path = center + np.column_stack([x, slope * x + amplitude * np.sin(x / pixels_per_radian)])
        intensity, line_width = int(rng.integers(50, 150)), int(rng.integers(1, 3))
        draw.line(path.ravel().tolist(), fill=intensity, width=line_width)
    if rng.random() < RULED_LINE_PROBABILITY:
        rule_y = height * rng.choice([0.85, 0.8, 0.12]) + rng.normal(0, 3)  # below or above text
        left_y, right_y = rule_y + rng.normal(0, 1.5, 2)
        intensity, line_width = int(rng.integers(80, 255)), int(rng.integers(1, 4))
        draw.line([0, left_y, width, right_y], fill=intensity, width=line_width)

    # A coarse random grid, interpolated to a smooth gain for each pixel.
    min_gain, max_gain, grid_shape = rng.uniform(-0.1, 0.7), 1.4, (10, 40)
    gain_grid = rng.uniform(min_gain, max_gain, grid_shape).astype(np.float32)
    gain = np.asarray(Image.fromarray(gain_grid).resize(canvas.size))
    return np.maximum(np.asarray(canvas) * gain, np.asarray(clutter))


def generate_line(rng: Generator) -> tuple[Array, list[Annotation]]:
    """Generate one line of random text.

    Args:
        rng: The source of randomness.

    Returns:
        A uint8 image of shape (LINE_HEIGHT, LINE_WIDTH), white on black, and an annotation for
        each of its symbols, from left to right. There are at most MAX_SYMBOL_COUNT.
    """
    style, text = _sample_style(rng), _sample_text(rng)
    if rng.random() < SHORT_LINE_PROBABILITY and not text[0].isalpha():
        text = text[: rng.integers(1, 4)]
    is_printed = any(map(str.isalpha, text)) or rng.random() < PRINTED_NUMBER_PROBABILITY
    if is_printed:
        style = style._replace(slant=0)
    canvas, annotations = _render_text(text, style, is_printed, rng)
    pixels = _add_clutter(canvas, rng) if rng.random() < CLUTTER_PROBABILITY else np.asarray(canvas)
    image = Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8)).reduce(SUPERSAMPLING)
    image = image.filter(ImageFilter.GaussianBlur(radius=rng.uniform(0, 0.6)))
    gain = rng.uniform(0.85, 1.5)
    return np.minimum(np.asarray(image) * gain, 255).astype(np.uint8), annotations
