"""IDX, the format of MNIST: two zero bytes, a type code, the shape, then big-endian values."""

import struct
from typing import TYPE_CHECKING

import numpy as np

from ...nn.arrays import Array
from .binary import BinaryReader, read_flat_array

if TYPE_CHECKING:  # `mnist` imports this module at start-up, when `base` is not needed
    from .base import InputFile, NamedArrays

DTYPE_BY_CODE = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
MAX_DIMENSION_COUNT = 4  # examples, height, width and channels
MAGIC_NUMBER = struct.Struct(">HBB")  # zero, the type code and the number of dimensions


def matches_file(file: InputFile) -> bool:
    """Return whether `file` starts with a valid IDX magic number."""
    if len(file.head) < MAGIC_NUMBER.size:
        return False
    zero, type_code, dimension_count = MAGIC_NUMBER.unpack_from(file.head)
    return bool(
        zero == 0 and type_code in DTYPE_BY_CODE and 1 <= dimension_count <= MAX_DIMENSION_COUNT
    )


def read_file(file: InputFile) -> NamedArrays:
    """Return the single array in `file`."""
    return {file.name: read_idx_array(file.stream, file.name)}


def read_idx_array(stream: BinaryReader, name: str) -> Array:
    """Parse `stream`, the contents of the IDX file `name`.

    Raises:
        DigitlabError: If the data is too large, or does not have the size in its header.
    """
    _, type_code, dimension_count = MAGIC_NUMBER.unpack(stream.read(MAGIC_NUMBER.size))
    shape = struct.unpack(f">{dimension_count}I", stream.read(4 * dimension_count))
    return read_flat_array(stream, name, np.dtype(DTYPE_BY_CODE[type_code]), shape).reshape(shape)
