"""Assertions for checking a learner's function. Each raises a `WrongError` that names the fault."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..nn import NN
from ..nn.arrays import Array
from .exercises import WrongError

# Layer sizes and example counts. The sizes within a case differ, so that a transposed or misplaced
# array has the wrong shape.
TEST_CASES = (([5, 4, 6, 3], 7), ([3, 5, 2], 4), ([4, 2], 1))
FLOAT64_DIGITS = 17  # significant digits that distinguish any two float64 values

type Function = Callable[..., Any]  # a learner's function, which may return anything


def run_on_test_networks(
    check: Callable[[Function, NN, Array, Array], None],
) -> Callable[[Function], None]:
    """Decorate `check(function, nn, X, Y)` so that it runs once for each of TEST_CASES.

    `nn` is a float64 sigmoid network, `X` has random inputs of shape (inputs, m), and `Y` has
    one-hot targets of shape (outputs, m).
    """

    def check_all_cases(function: Function) -> None:
        rng = np.random.default_rng(0)
        for layers, m in TEST_CASES:
            X = rng.normal(size=(layers[0], m))
            Y = np.eye(layers[-1])[:, rng.integers(layers[-1], size=m)]
            check(function, NN(layers, seed=m, dtype="float64"), X, Y)

    return check_all_cases


def validate_array(result: object, shape: tuple[int, ...], layer: int = 0) -> Array:
    """Return `result` as an array of floats.

    Args:
        result: The learner's return value, or one layer's element of it.
        shape: The expected shape; () for a scalar.
        layer: The layer's number from 1, for the message; 0 if `result` is the whole value.

    Raises:
        WrongError: If `result` is not numeric or has another shape.
    """
    prefix = "layer_" if layer else ""
    if result is None and not layer:
        raise WrongError("no_return")
    try:
        array = np.asarray(result, float)
    except TypeError, ValueError:
        array = None
    if array is None or result is None:
        raise WrongError(f"{prefix}type", layer=layer, actual=type(result).__name__)
    if array.shape and not shape:
        raise WrongError("not_scalar", actual=str(array.shape))
    if array.shape != shape:
        raise WrongError(
            f"{prefix}shape", layer=layer, actual=str(array.shape), expected=str(shape)
        )
    return array


def validate_list(result: object, length: int) -> list[object]:
    """Return `result` as a list.

    Raises:
        WrongError: If `result` is not a list or a tuple of this `length`.
    """
    if not isinstance(result, list | tuple):
        raise WrongError("no_return" if result is None else "list", actual=type(result).__name__)
    if len(result) != length:
        raise WrongError("count", actual=len(result), expected=length)
    return list(result)


def is_close(actual: Array, expected: Array) -> bool:
    """Return whether the arrays agree, allowing for a small ε added inside a logarithm."""
    return bool(np.allclose(actual, expected, rtol=1e-4, atol=1e-7))


def format_largest_mismatch(actual: Array, expected: Array) -> dict[str, str]:
    """Return the two elements that differ most, with enough digits to tell them apart."""
    index = np.nan_to_num(np.abs(actual - expected), nan=np.inf).argmax()
    pair = {"actual": np.ravel(actual)[index], "expected": np.ravel(expected)[index]}
    for digit_count in range(3, FLOAT64_DIGITS + 1):
        texts = {name: f"{value:.{digit_count}g}" for name, value in pair.items()}
        # One digit fewer must already differ, so that the mismatch does not look like rounding.
        if len({f"{value:.{digit_count - 1}g}" for value in pair.values()}) > 1:
            break
    return texts


def assert_close(
    result: object, expected: Array, mistakes: Mapping[str, Array], layer: int = 0
) -> None:
    """Check that `result` equals `expected`, up to rounding.

    Args:
        result: The learner's return value, or one layer's element of it.
        expected: The correct value.
        mistakes: The value that each common mistake gives, by the key of its explanation.
        layer: As in `validate_array`.

    Raises:
        WrongError: If they differ. Its `mistake` is the first of `mistakes` that matches, or None.
    """
    actual = validate_array(result, expected.shape, layer)
    if is_close(actual, expected):
        return
    mistake = next((name for name, value in mistakes.items() if is_close(actual, value)), None)
    code = "layer_value" if layer else "value"
    raise WrongError(
        code, layer=layer, mistake=mistake, **format_largest_mismatch(actual, expected)
    )


def copy_arrays(arrays: list[Array]) -> list[Array]:
    """Return copies of `arrays`, to pass to a learner's function that may modify them."""
    return [array.copy() for array in arrays]
