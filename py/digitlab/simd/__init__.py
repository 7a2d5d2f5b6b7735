"""Replaces some of NumPy's inner loops with WebAssembly SIMD loops in the browser.

NumPy still performs broadcasting, casting and overlap checks, so calling code does not change.
`sitebuild.kernels` generates the loops. "Stock" loops are those that NumPy ships with.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ..nn.arrays import Array
from .dot import set_dot_override
from .numpy_api import register_multiply_loop, replace_loops

_FLOAT32_BYTES, _FLOAT64_BYTES = 4, 8
_ARITHMETIC_UFUNCS = "matmul", "add", "subtract", "multiply", "divide", "maximum", "minimum"
_UNARY_UFUNCS = "exp", "tanh", "log1p", "sign", "sqrt", "negative", "absolute"
# The names of the ufuncs whose loops are replaced, by the float type's itemsize.
REPLACED_UFUNCS = {
    _FLOAT32_BYTES: (*_ARITHMETIC_UFUNCS, *_UNARY_UFUNCS),
    _FLOAT64_BYTES: _ARITHMETIC_UFUNCS,
}
# At least 8 ULP of float32, because both versions of exp, tanh and log1p have rounding errors.
_RELATIVE_TOLERANCE = 1e-6


@dataclass
class _Installation:
    """The function pointers for one float type, by ufunc name."""

    stock_loops: dict[str, int]
    simd_loops: dict[str, int]
    workspace: Array  # the kernels hold only its address, so this reference keeps it allocated


_installations: dict[int, _Installation] = {}  # by itemsize


def is_active() -> bool:
    """Return whether SIMD loops are installed for at least one float type."""
    return bool(_installations)


def _compute_self_test_results(itemsize: int) -> list[tuple[str, Array]]:
    """Run every replaced ufunc, and return (ufunc name, result) pairs."""
    # Odd sizes leave partial vectors and tiles, and 261 columns span two blocks of K.
    dense = np.sin(np.arange(13 * 261, dtype=f"f{itemsize}")).reshape(13, 261)
    sparse = dense * (dense > 0.8)  # about 20% non-zero, which selects the sparse micro-kernel
    products = [
        dense @ dense.T,
        sparse @ dense.T,
        dense[:, :45].T @ sparse[:, :9],
        sparse.T @ dense[:, :45],
    ]
    results = [("matmul", product) for product in products]
    operands = np.abs(dense[0]) + 1, dense[1]  # the first is in the domain of sqrt and log1p
    for name in REPLACED_UFUNCS[itemsize]:
        if name != "matmul":
            ufunc = getattr(np, name)
            results.append((name, ufunc(*operands[: ufunc.nin])))
    return results


def _check_float_loops(itemsize: int, stock_results: list[tuple[str, Array]]) -> None:
    """Raise `ArithmeticError` unless the current loops reproduce `stock_results`."""
    # Compare in the other float type, so that the comparison does not use the loops under test.
    comparison_dtype = np.float64 if itemsize == _FLOAT32_BYTES else np.float32
    simd_results = _compute_self_test_results(itemsize)
    for (name, actual), (_, expected) in zip(simd_results, stock_results, strict=True):
        actual, expected = actual.astype(comparison_dtype), expected.astype(comparison_dtype)
        if not (np.abs(actual - expected) <= _RELATIVE_TOLERANCE * np.abs(expected)).all():
            raise ArithmeticError(
                f"the float{8 * itemsize} SIMD loop for {name} differs from stock NumPy"
            )


def _check_uint8_multiply_loop(library: ctypes.CDLL) -> None:
    """Test the uint8 * float32 loop by a direct call, because registering it is irreversible."""
    pixels = np.arange(5, 256, dtype=np.uint8)  # 15 whole vectors and a remainder
    scale = np.array(0.3, np.float32)
    actual = np.zeros(len(pixels), np.float32)
    intp_array = ctypes.c_ssize_t * 3
    addresses = intp_array(pixels.ctypes.data, scale.ctypes.data, actual.ctypes.data)
    dimensions = intp_array(len(pixels))
    strides = intp_array(pixels.itemsize, 0, actual.itemsize)
    library.multiply_uint8_float32(None, addresses, dimensions, strides, None)
    if (actual != pixels.astype(np.float32) * scale).any():
        raise ArithmeticError("the SIMD loop for uint8 * float32 differs from stock NumPy")


def _get_function_pointer(library: ctypes.CDLL, name: str) -> int:
    return ctypes.cast(library[name], ctypes.c_void_p).value or 0


def install_kernels(path: str, itemsize: int = _FLOAT32_BYTES) -> None:
    """Load, test and install the SIMD loops for one float type.

    If the library fails to load or fails the self-test, NumPy keeps its stock loops.

    Args:
        path: The shared library that `sitebuild.kernels` assembled for `itemsize`.
        itemsize: Bytes per element: 4 for float32 or 8 for float64.

    Raises:
        OSError: If the library cannot be loaded, or NumPy has no loop to replace.
        ArithmeticError: If a SIMD loop's result differs from stock NumPy's.
    """
    library = ctypes.CDLL(path)
    library.initialize_workspace.restype = None
    library.register_stock_loop.restype = None
    workspace = np.zeros(library.get_workspace_size(), np.uint8)
    library.initialize_workspace(ctypes.c_void_p(workspace.ctypes.data))
    simd_loops = {name: _get_function_pointer(library, name) for name in REPLACED_UFUNCS[itemsize]}
    if itemsize == _FLOAT32_BYTES:
        _check_uint8_multiply_loop(library)

    stock_results = _compute_self_test_results(itemsize)
    previous_loops = replace_loops(simd_loops, itemsize)
    for ufunc_index, name in enumerate(REPLACED_UFUNCS[itemsize]):
        library.register_stock_loop(ufunc_index, previous_loops[name])
    try:
        _check_float_loops(itemsize, stock_results)
    except BaseException:
        replace_loops(previous_loops, itemsize)
        raise

    if itemsize == _FLOAT32_BYTES:
        register_multiply_loop(np.uint8, _get_function_pointer(library, "multiply_uint8_float32"))
    else:
        set_dot_override(enabled=True)
    _installations[itemsize] = _Installation(previous_loops, simd_loops, workspace)


@contextmanager
def stock_loops() -> Iterator[None]:
    """Use NumPy's stock loops inside a `with` block, to compare speed or results.

    The uint8 * float32 loop stays active, because NumPy cannot unregister a loop.
    """
    for itemsize, installation in _installations.items():
        replace_loops(installation.stock_loops, itemsize)
    set_dot_override(enabled=False)
    try:
        yield
    finally:
        for itemsize, installation in _installations.items():
            replace_loops(installation.simd_loops, itemsize)
        set_dot_override(enabled=_FLOAT64_BYTES in _installations)
