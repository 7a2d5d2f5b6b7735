"""Synthetic 28 x 28 training images: digits from stroke templates, and negative examples.

A stroke is an array of shape (points, 2) that holds x and y. Unless stated otherwise, lengths are
in template units, in which a digit is 100 high. `_STD` is a normal distribution's standard
deviation, and `_RANGE` the bounds of a uniform one.
"""

import numpy as np
from numpy.random import Generator

from digitlab.nn.arrays import Array
from digitlab.recognition.classify.normalize import normalize_foreground, normalize_strokes

from .digit_templates import DIGIT_TEMPLATES

CLASS_COUNT = 10
IMAGE_SIZE = 28  # pixels, as in MNIST
SAMPLES_PER_SEGMENT = 7  # enough for a spline to look smooth at IMAGE_SIZE

TEMPLATE_CENTER_X = 30
TEMPLATE_HALF_HEIGHT = 50
CONTROL_POINT_STD = 3
STROKE_OFFSET_STD = 2.5
OPTIONAL_STROKE_PROBABILITY = 0.6
# A hook is the short segment that a pen draws at the start or the end of a stroke.
HOOK_PROBABILITY = 0.2
HOOK_STD = 6
STROKE_WIDTH_RANGE = 0.085, 0.14  # fractions of the digit's size

FOREGROUND_THRESHOLD = 0.2  # intensity from 0 to 1; excludes anti-aliasing when cropping
PAIR_GAP_RANGE = 1, 5  # pixels
PAIR_CONTACT_PROBABILITY = 0.7  # touching digits are the hard case for segmentation
CONTACT_THRESHOLD = 0.3  # the product of two intensities at which strokes count as touching
MIN_PAIR_OFFSET = 5  # pixels; keeps the right digit from covering the left one


def interpolate_spline(points: Array) -> Array:
    """Sample the Catmull-Rom spline through some control points.

    Args:
        points: Shape (n, 2), with n >= 2.

    Returns:
        A stroke of shape ((n - 1) * SAMPLES_PER_SEGMENT, 2).
    """
    padded = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
    p0, p1, p2, p3 = (padded[offset : offset + len(points) - 1, None] for offset in range(4))
    t = np.linspace(0, 1, SAMPLES_PER_SEGMENT)[:, None]
    cubic = (
        2 * p1
        + (p2 - p0) * t
        + (2 * p0 - 5 * p1 + 4 * p2 - p3) * t**2
        + (3 * (p1 - p2) + p3 - p0) * t**3
    )
    return np.reshape(cubic / 2, (-1, 2))


def parse_points(text: str) -> Array:
    """Parse `text` of the form "x,y x,y …" into a float array of shape (points, 2)."""
    return np.array([point.split(",") for point in text.split()], float)


def _sample_stroke(template: str, rng: Generator) -> Array:
    splines: list[Array] = []
    for section in template.split("/"):
        points = parse_points(section)
        points += rng.normal(0, CONTROL_POINT_STD, points.shape)
        if splines:
            points = np.vstack([splines[-1][-1], points])  # continue from the corner
        splines.append(interpolate_spline(points))
    stroke = np.vstack(splines)
    if rng.random() < HOOK_PROBABILITY:
        stroke = np.vstack([stroke[0] + rng.normal(0, HOOK_STD, 2), stroke])
    if rng.random() < HOOK_PROBABILITY:
        stroke = np.vstack([stroke, stroke[-1] + rng.normal(0, HOOK_STD, 2)])
    return stroke


def sample_digit_strokes(digit: int, rng: Generator) -> list[Array]:
    """Choose one of a digit's templates, and perturb and warp it.

    Args:
        digit: 0 to 9.
        rng: The source of randomness.

    Returns:
        Strokes of shape (points, 2), centred near the origin and about 100 units high.
    """
    strokes = []
    for text in str(rng.choice(DIGIT_TEMPLATES[digit])).split(";"):
        template = text.strip()
        if not template.startswith("?") or rng.random() < OPTIONAL_STROKE_PROBABILITY:
            stroke = _sample_stroke(template.lstrip("?"), rng)
            strokes.append(stroke + rng.normal(0, STROKE_OFFSET_STD, 2))

    width_scale = np.exp(rng.normal(0.05, 0.2))
    slant = rng.normal(0.08, 0.16)  # x per unit of y; most handwriting leans to the right
    vertical_warp = rng.normal(0, 0.12)  # moves the middle of the digit up or down
    taper = rng.normal(0, 0.2)  # makes the bottom wider or narrower than the top
    curvature = rng.normal(0, 0.12)  # moves the middle of the digit left or right
    half_height = TEMPLATE_HALF_HEIGHT
    for stroke in strokes:
        x, y = stroke[:, 0] - TEMPLATE_CENTER_X, stroke[:, 1] - half_height
        parabola = (half_height**2 - y * y) / (2 * half_height)  # 0 at the top and the bottom
        tapered_x = x * width_scale * (1 + taper * y / half_height)
        stroke[:, 0] = tapered_x - slant * y + curvature * parabola
        stroke[:, 1] = y + 2 * vertical_warp * parabola
    return strokes


def _flatten_to_uint8(images: list[Array]) -> Array:
    return (np.reshape(images, (len(images), -1)) * 255).round().astype(np.uint8)


def generate_digits(count: int, rng: Generator) -> tuple[Array, Array]:
    """Render digits from the templates, with balanced classes.

    Args:
        count: The number of images.
        rng: The source of randomness.

    Returns:
        uint8 images of shape (count, 784), and integer labels of shape (count,).
    """
    labels = np.arange(count) % CLASS_COUNT
    images = []
    for label in labels:
        strokes = sample_digit_strokes(int(label), rng)
        images.append(normalize_strokes(strokes, stroke_width=rng.uniform(*STROKE_WIDTH_RANGE)))
    return _flatten_to_uint8(images), labels


def _crop_columns(image: Array) -> Array:
    columns = np.flatnonzero(image.max(axis=0) > FOREGROUND_THRESHOLD)
    return image[:, columns[0] : columns[-1] + 1]


def _join_digits(left: Array, right: Array, rng: Generator) -> Array:
    """Return one image with `right` beside `left`, usually touching it."""
    left_width, right_width = left.shape[1], right.shape[1]
    offset = left_width + int(rng.integers(*PAIR_GAP_RANGE))
    pair = np.zeros((IMAGE_SIZE, offset + right_width), np.float32)
    pair[:, :left_width] = left
    if rng.random() < PAIR_CONTACT_PROBABILITY:
        while (
            offset > MIN_PAIR_OFFSET
            and (pair[:, offset : offset + right_width] * right).max() < CONTACT_THRESHOLD
        ):
            offset -= 1
    right_region = pair[:, offset : offset + right_width]
    np.maximum(right_region, right, out=right_region)
    return pair


def generate_digit_pairs(images: Array, count: int, rng: Generator) -> Array:
    """Render two digits in one image. Low confidence on these lets segmentation split them.

    Args:
        images: uint8 digits of shape (examples, 784) to sample from.
        count: The number of pairs.
        rng: The source of randomness.

    Returns:
        uint8 images of shape (count, 784).
    """
    pairs = []
    for indices in rng.integers(len(images), size=(count, 2)):
        left, right = images[indices].reshape(2, IMAGE_SIZE, IMAGE_SIZE) / np.float32(255)
        pair = _join_digits(_crop_columns(left), _crop_columns(right), rng)
        cropped = _crop_columns(_crop_columns(pair).T).T  # columns, then rows
        pairs.append(normalize_foreground(cropped))
    return _flatten_to_uint8(pairs)


def sample_scribble(point_count_range: tuple[int, int], rng: Generator) -> Array:
    """Return a stroke through random points of a 100 x 100 box.

    Args:
        point_count_range: The inclusive minimum and exclusive maximum number of control points.
        rng: The source of randomness.
    """
    point_count = rng.integers(*point_count_range)
    return interpolate_spline(rng.uniform(0, 100, (point_count, 2)))


def generate_scribbles(count: int, rng: Generator) -> Array:
    """Render dashes, crosses and random curves, on which a classifier should have low confidence.

    Args:
        count: The number of images.
        rng: The source of randomness.

    Returns:
        uint8 images of shape (count, 784).
    """
    dash, dash_std = parse_points("0,0 50,0 100,0"), 7
    diagonals, diagonal_std = (parse_points("0,0 100,100"), parse_points("100,0 0,100")), 9
    images = []
    for kind in rng.choice(["dash", "cross", "curve"], size=count):
        if kind == "dash":
            strokes = [interpolate_spline(dash + rng.normal(0, dash_std, dash.shape))]
        elif kind == "cross":
            strokes = [
                interpolate_spline(line + rng.normal(0, diagonal_std, line.shape))
                for line in diagonals
            ]
        else:
            strokes = [sample_scribble(point_count_range=(12, 24), rng=rng)]
        images.append(normalize_strokes(strokes))
    return _flatten_to_uint8(images)
