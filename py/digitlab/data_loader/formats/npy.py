"""NumPy's `.npy`: one array."""

import io

from numpy.lib import format as npy_format

from ...nn import DigitlabError
from ...nn.arrays import Array
from .base import InputFile, NamedArrays
from .binary import read_flat_array


def matches_file(file: InputFile) -> bool:
    """Return whether `file` starts with the `.npy` signature."""
    return file.head.startswith(npy_format.MAGIC_PREFIX)


def read_file(file: InputFile) -> NamedArrays:
    """Return the single array in `file`."""
    return {file.name: read_npy_array(file.stream, file.name)}


def read_npy_array(stream: io.BufferedIOBase, name: str) -> Array:
    """Parse `stream`, the contents of the file `name`, checking its size before allocating it.

    Raises:
        DigitlabError: If the array has dtype `object`, is too large, or is truncated.
    """
    major_version, _ = npy_format.read_magic(stream)
    if major_version == 1:
        shape, is_fortran_order, dtype = npy_format.read_array_header_1_0(stream)
    else:
        shape, is_fortran_order, dtype = npy_format.read_array_header_2_0(stream)
    if dtype.hasobject:
        raise DigitlabError(
            "object_array",
            "{name} contains a pickle of Python objects, which could run code. Save it as an "
            "array of numbers or of text.",
            name=name,
        )
    values = read_flat_array(stream, name, dtype, shape)
    return values.reshape(shape, order="F" if is_fortran_order else "C")
