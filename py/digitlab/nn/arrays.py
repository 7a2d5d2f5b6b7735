"""The array types, and the validation and conversion of array arguments."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .errors import DigitlabError

Array = NDArray[Any]
Shape = tuple[int, ...]

# Inputs are taken for unscaled pixels if they have as many values as an 8×8 image, none is
# negative, and the brightest lies between this and 255.
MIN_PIXEL_COUNT = 64
MIN_BRIGHTEST_PIXEL = 200


class RandomGenerator(Protocol):
    """What layers use of `np.random.Generator`. The page loads `np.random` only for training."""

    def random(self, size: Shape, dtype: type[np.float32], /) -> Array: ...


def create_shape_error(name: str, actual: object, expected: object) -> DigitlabError:
    """Return the error for an argument `name` that has the shape `actual`."""
    return DigitlabError(
        "shape",
        "Expected {name} to have shape {expected}, but got {actual}.",
        name=name,
        actual=str(actual),
        expected=str(expected),
    )


def require_shapes(name: str, arrays: list[Array], shapes: list[Shape]) -> None:
    """Raise a `DigitlabError` unless `arrays` have exactly the given `shapes`."""
    actual_shapes = [array.shape for array in arrays]
    if actual_shapes != shapes:
        raise create_shape_error(name, actual_shapes, shapes)


def validate_numbers(values: ArrayLike, name: str) -> Array:
    """Return `values` as an array of finite real numbers.

    Raises:
        DigitlabError: If `values` is ragged, not numeric or not finite.
    """
    try:
        array = np.asarray(values)
    except ValueError:
        raise DigitlabError(
            "ragged", "Expected {name} to have one shape, but its parts differ in size.", name=name
        ) from None
    if array.dtype.kind not in "biuf":
        raise DigitlabError(
            "not_numbers",
            "Expected {name} to hold numbers, but got values of type {dtype}.",
            name=name,
            dtype=str(array.dtype),
        )
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise DigitlabError(
            "not_finite", "Expected finite numbers in {name}, but got NaN or infinity.", name=name
        )
    return array


def validate_inputs(values: ArrayLike, feature_axis: int = 0) -> Array:
    """Return `values` as network inputs.

    Args:
        values: Inputs of any shape. `uint8` means pixels, unless the values are only 0 and 1;
            those are converted to float32 so that they are not rescaled.
        feature_axis: The axis that runs over one example's features.

    Raises:
        DigitlabError: If `validate_numbers` does, or for pixels from 0 to 255 in another dtype.
    """
    x = validate_numbers(values, "x")
    if x.size == 0:
        return x
    if x.dtype == np.uint8:
        is_binary = x[:1].max() <= 1 and x.max() == 1  # the first test avoids most full scans
        return x.astype(np.float32) if is_binary else x
    # Floats with few features are tabular data, whatever their range.
    value_count = x.shape[feature_axis] if x.dtype.kind == "f" and x.ndim else x.size
    if value_count >= MIN_PIXEL_COUNT and MIN_BRIGHTEST_PIXEL < x.max() < 256 and x.min() >= 0:
        raise DigitlabError(
            "unscaled_pixels",
            "These inputs look like pixels from 0 to 255, but are of type {dtype}, which is not "
            "rescaled. Divide them by 255, or convert them with .astype(np.uint8).",
            dtype=str(x.dtype),
        )
    return x


def convert_to_floats(inputs: Array, dtype: DTypeLike) -> Array:
    """Return `inputs` as `dtype`. `uint8` pixels are scaled to the range 0 to 1."""
    if inputs.dtype != np.uint8:
        return inputs.astype(dtype, copy=False)
    return inputs * np.array(1 / 255, dtype)


def validate_input_columns(x: ArrayLike, input_size: int, dtype: DTypeLike) -> Array:
    """Return one example or a batch as floats of shape (input_size, m).

    Args:
        x: (input_size,) or (input_size, m).
        input_size: The expected number of features.
        dtype: The dtype of the result.

    Raises:
        DigitlabError: If `validate_inputs` does, or if `x` has another shape.
    """
    inputs = validate_inputs(x)
    if inputs.ndim not in (1, 2) or len(inputs) != input_size or inputs.size == 0:
        expected = f"({input_size},), ({input_size}, 1) or ({input_size}, m)"
        raise create_shape_error("x", inputs.shape, expected)
    return convert_to_floats(inputs, dtype).reshape(input_size, -1)
