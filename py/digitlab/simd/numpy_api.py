"""ctypes bindings for the two functions of NumPy's public C API that set a ufunc's loops."""

import ctypes
from ctypes import POINTER, PYFUNCTYPE, c_char_p, c_int, c_void_p, py_object
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

# Indices into NumPy's `PyUFunc_API` table of function pointers.
REPLACE_LOOP_BY_SIGNATURE_INDEX = 30
ADD_LOOP_FROM_SPEC_INDEX = 43
# Constants from NumPy's C headers.
NPY_NO_CASTING = 0
NPY_METH_STRIDED_LOOP = 5
NPY_METH_NO_FLOATINGPOINT_ERRORS = 2
MAX_OPERAND_COUNT = 3  # two inputs and one output
_REPLACE_LOOP_PROTOTYPE = PYFUNCTYPE(c_int, py_object, c_void_p, c_void_p, c_void_p)


class _ArrayMethodSpec(ctypes.Structure):
    """NumPy's `PyArrayMethod_Spec`."""

    _fields_ = [
        ("name", c_char_p),
        ("nin", c_int),
        ("nout", c_int),
        ("casting", c_int),
        ("flags", c_int),
        ("dtypes", POINTER(py_object)),
        ("slots", POINTER(ctypes.c_ssize_t)),
    ]


@cache  # a symbol lookup is slow in Pyodide, and `stock_loops` needs this pointer at every switch
def _get_api_pointer(index: int) -> int:
    prototype = PYFUNCTYPE(POINTER(c_void_p), py_object, c_void_p)
    get_capsule_pointer = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))
    capsule = import_module("numpy._core._multiarray_umath")._UFUNC_API
    return get_capsule_pointer(capsule, None)[index]


def replace_loops(loops: dict[str, int], itemsize: int) -> dict[str, int]:
    """Replace the inner loops of several ufuncs for one float type.

    Args:
        loops: The new function pointers, by ufunc name.
        itemsize: Bytes per element: 4 for float32 or 8 for float64.

    Returns:
        The previous function pointers, by ufunc name.

    Raises:
        OSError: If a ufunc has no loop for that type. The loops replaced so far are restored.
    """
    replace_loop = _REPLACE_LOOP_PROTOTYPE(_get_api_pointer(REPLACE_LOOP_BY_SIGNATURE_INDEX))
    dtype = np.dtype(f"f{itemsize}")
    signature = (c_int * MAX_OPERAND_COUNT)(dtype.num, dtype.num, dtype.num)
    previous_loops: dict[str, int] = {}
    for name, loop in loops.items():
        previous_loop = c_void_p()
        status = replace_loop(getattr(np, name), loop, signature, ctypes.byref(previous_loop))
        if status != 0 or not previous_loop.value:
            replace_loops(previous_loops, itemsize)
            raise OSError(f"NumPy has no {dtype} loop for {name}")
        previous_loops[name] = previous_loop.value
    return previous_loops


def register_multiply_loop(left_type: type[np.generic], loop: int) -> None:
    """Add a loop for `left_type` * float32 -> float32 to `np.multiply`. This cannot be undone.

    Args:
        left_type: The left operand's scalar type, which NumPy must already promote to float32.
        loop: A function pointer with the signature of `PyArrayMethod_StridedLoop`.
    """
    dtype_classes: list[Any] = [
        type(np.dtype(scalar_type)) for scalar_type in (left_type, np.float32, np.float32)
    ]
    slots = [NPY_METH_STRIDED_LOOP, loop, 0, 0]  # (id, pointer) pairs, terminated by zeros
    spec = _ArrayMethodSpec(
        name=b"digitlab_multiply",
        nin=2,
        nout=1,
        casting=NPY_NO_CASTING,
        flags=NPY_METH_NO_FLOATINGPOINT_ERRORS,
        dtypes=(py_object * MAX_OPERAND_COUNT)(*dtype_classes),
        slots=(ctypes.c_ssize_t * len(slots))(*slots),
    )
    prototype = PYFUNCTYPE(c_int, py_object, c_void_p)
    add_loop_from_spec = prototype(_get_api_pointer(ADD_LOOP_FROM_SPEC_INDEX))
    add_loop_from_spec(np.multiply, ctypes.byref(spec))
