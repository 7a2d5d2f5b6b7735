"""Redirects `dot`, which uses no ufunc loop, to `matmul` where the two are equivalent."""

import ctypes
import gc
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numpy as np

_STOCK_DOT_FUNCTION = np.dot
_STOCK_DOT_METHOD = np.ndarray.dot
_MATMUL = np.matmul
_SIMD_DTYPES = np.dtype(np.float32), np.dtype(np.float64)
_REAL_DTYPE_KINDS = "biuf"  # Boolean, signed integer, unsigned integer, floating point


def _can_use_matmul(a: Any, b: Any) -> bool:
    """Return whether `a` and `b` are compatible real vectors or matrices with a float result."""
    return (
        type(a) is type(b) is np.ndarray
        and a.ndim in (1, 2)
        and b.ndim in (1, 2)
        and a.shape[-1] == len(b)
        and (a.dtype in _SIMD_DTYPES or b.dtype in _SIMD_DTYPES)
        and a.dtype.kind in _REAL_DTYPE_KINDS
        and b.dtype.kind in _REAL_DTYPE_KINDS
    )


@wraps(_STOCK_DOT_FUNCTION)
def _dispatch_dot_function(a: Any, b: Any, out: Any = None) -> Any:
    if out is None and _can_use_matmul(a, b):
        return _MATMUL(a, b, order="C")
    return _STOCK_DOT_FUNCTION(a, b, out)


@wraps(_STOCK_DOT_METHOD)
def _dispatch_dot_method(self: Any, b: Any, out: Any = None) -> Any:
    if out is None and _can_use_matmul(self, b):
        return _MATMUL(self, b, order="C")
    return _STOCK_DOT_METHOD(self, b, out)


@cache  # a symbol lookup is slow in Pyodide
def _load_type_cache_invalidator() -> Callable[[type], None]:
    prototype = ctypes.PYFUNCTYPE(None, ctypes.py_object)
    return prototype(("PyType_Modified", ctypes.pythonapi))


def set_dot_override(*, enabled: bool) -> None:
    """Replace or restore `np.dot` and `np.ndarray.dot`.

    Args:
        enabled: True to redirect them to `np.matmul`, or False to restore the stock versions.
    """
    vars(np)["dot"] = _dispatch_dot_function if enabled else _STOCK_DOT_FUNCTION
    # `setattr` fails on an extension type, so edit the dictionary behind its mapping proxy and
    # invalidate the interpreter's method cache.
    (type_dict,) = gc.get_referents(vars(np.ndarray))
    type_dict["dot"] = _dispatch_dot_method if enabled else _STOCK_DOT_METHOD
    invalidate_type_cache = _load_type_cache_invalidator()
    invalidate_type_cache(np.ndarray)
