"""Data augmentation: random affine and elastic distortions, and changes of stroke thickness.

A warp is applied in two passes, along the rows and then along the columns. Each pass is a batch
of small matrix products, so many images can share one warp at little cost.
"""

from functools import cache
from math import ceil, exp, isqrt

import numpy as np

from ..nn.arrays import Array, convert_to_floats, create_shape_error
from ..nn.errors import validate_integer

# Each parameter of a warp is drawn uniformly from [-maximum, maximum].
MAX_ROTATION = 0.22  # radians
MAX_SHEAR = 0.3
MAX_LOG_SCALE_X, MAX_LOG_SCALE_Y = 0.2, 0.14
MAX_TRANSLATION = 0.09  # as a fraction of half the image's side
MAX_ELASTIC_DISPLACEMENT = 0.085  # per control point, in the same unit
# The elastic displacement is a sum of Gaussians on a square grid of control points.
GRID_SIDE = 5
GAUSSIAN_WIDTH = 2.4  # divided by GRID_SIDE, it is about one grid interval
AFFINE_TERM_COUNT = 3
# Strokes have soft edges, so a gain thickens them and subtracting a threshold thins them.
BASE_GAIN = 1.05  # compensates for the blur of interpolation
MAX_EXTRA_GAIN = 0.6
MAX_THINNING_THRESHOLD = 0.55


@cache
def _create_warp_basis(side: int) -> Array:
    """Return the basis functions of a coordinate map, shape (3 + GRID_SIDE², side²).

    They are the coordinate along a line, the coordinate across lines, the constant 1, and one
    Gaussian for each control point. Coordinates range from -1 to 1.
    """
    coordinates = np.linspace(-1, 1, side)
    along_line, across_lines = np.meshgrid(coordinates, coordinates)
    distances = coordinates - np.linspace(-1, 1, GRID_SIDE)[:, None]
    gaussians = np.exp(-((distances * GRID_SIDE / GAUSSIAN_WIDTH) ** 2))
    affine_terms = [along_line.ravel(), across_lines.ravel(), np.ones(side * side)]
    return np.vstack([*affine_terms, np.kron(gaussians, gaussians)]).astype(np.float32)


def _sample_source_coordinates(side: int, rng: np.random.Generator) -> Array:
    """Draw a warp: each pixel's source coordinate in the two passes, shape (2, side²)."""
    term_count = AFFINE_TERM_COUNT + GRID_SIDE**2
    coefficients = MAX_ELASTIC_DISPLACEMENT * rng.uniform(-1, 1, (2, term_count))
    maxima = (MAX_ROTATION, MAX_SHEAR, MAX_LOG_SCALE_X, MAX_LOG_SCALE_Y, *[MAX_TRANSLATION] * 2)
    parameters = (rng.uniform(-1, 1, len(maxima)) * maxima).tolist()
    angle, shear, log_scale_x, log_scale_y, translation_x, translation_y = parameters
    scale_x, scale_y = exp(log_scale_x), exp(log_scale_y)
    coefficients[:, :AFFINE_TERM_COUNT] = (
        (scale_x, scale_x * (shear - angle), 1 + translation_x),
        (scale_y, scale_y * angle, 1 + translation_y),
    )
    half_side = (side - 1) / 2
    return (coefficients * half_side).astype(np.float32) @ _create_warp_basis(side)


def create_interpolation_matrices(
    source_coordinates: Array, side: int, dtype: np.dtype[np.floating]
) -> Array:
    """Build a linear interpolation matrix for each line of each pass of a warp.

    Args:
        source_coordinates: The position on its line that each output pixel is read from, shape
            (2, side²). Positions outside the image read as 0.
        side: The image's side in pixels.
        dtype: The dtype of the result.

    Returns:
        Shape (2 passes, side lines, side outputs, side inputs).
    """
    # Each matrix row has padding, which receives the weights of positions outside the image.
    padded_length = side + 3
    positions = np.minimum(np.maximum(source_coordinates.ravel() + 1, 0), side + 1)
    left_indices = positions.astype(np.intp)
    right_weights = positions - left_indices.astype(np.float32)
    left_indices += np.arange(0, positions.size * padded_length, padded_length)
    weights = np.zeros(positions.size * padded_length, dtype)
    weights[left_indices] = 1 - right_weights
    weights[1:][left_indices] = right_weights
    return weights.reshape(2, side, side, padded_length)[..., 1 : side + 1]


def _vary_stroke_thickness(images: Array, rng: np.random.Generator) -> None:
    """Thicken or thin the strokes of `images`, in place."""
    thickness_change = rng.uniform(-1, 1)
    images *= BASE_GAIN + MAX_EXTRA_GAIN * abs(thickness_change)
    if thickness_change < 0:
        images += MAX_THINNING_THRESHOLD * thickness_change
        np.maximum(images, 0, out=images)
    np.minimum(images, 1, out=images)


def _distort_group(X: Array, side: int, rng: np.random.Generator) -> Array:
    """Apply one random distortion to all the images in `X`, shape (side², m)."""
    source_coordinates = _sample_source_coordinates(side, rng)
    row_pass, column_pass = create_interpolation_matrices(source_coordinates, side, X.dtype)
    intermediate = row_pass @ X.reshape(side, side, -1)
    warped = np.empty_like(intermediate)
    np.matmul(column_pass, intermediate.swapaxes(0, 1), out=warped.swapaxes(0, 1))
    is_mean_centered = X[:, 0].min() < 0  # such images are photographs, without strokes
    if not is_mean_centered:
        _vary_stroke_thickness(warped, rng)
    return warped.reshape(X.shape)


def distort(X: Array, rng: np.random.Generator, group: int = 128) -> Array:
    """Randomly rotate, shear, scale, translate and bend images, and vary their stroke thickness.

    Args:
        X: Square images as columns, shape (side², m), with values from 0 to 1 or of type `uint8`.
        rng: The source of randomness.
        group: The maximum number of consecutive images that share one distortion.

    Returns:
        The distorted images as floats, with the shape of `X`.

    Raises:
        DigitlabError: If the images are not square, or `group` is not a positive integer.
    """
    side = isqrt(len(X))
    if X.ndim != 2 or side * side != len(X):
        raise create_shape_error("x", X.shape, "(side * side, m), as square images")
    X = convert_to_floats(X, np.promote_types(X.dtype, np.float32))
    m = X.shape[1]
    has_light_background = X[0].sum() > m / 2 and X[:, 0].min() >= 0
    if has_light_background:  # a warp pads with 0, so 0 must be the background
        return 1 - distort(1 - X, rng, group)
    if m <= validate_integer("group", group, minimum=1):
        return _distort_group(X, side, rng)
    groups = np.array_split(X, ceil(m / group), axis=1)
    return np.hstack([_distort_group(images, side, rng) for images in groups])
