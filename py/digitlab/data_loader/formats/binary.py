"""Reads the array data that follows the header of a binary format."""

import math
from collections.abc import Buffer, Sequence
from typing import Protocol

import numpy as np

from ...nn import DigitlabError
from ...nn.arrays import Array
from ..limits import check_data_size
from ..streams import BLOCK_SIZE


class BinaryReader(Protocol):
    """A file, a gzip stream or a member of a zip archive."""

    def read(self, size: int, /) -> bytes: ...

    def readinto(self, buffer: Buffer, /) -> int: ...


def read_flat_array(
    stream: BinaryReader, name: str, dtype: np.dtype, shape: Sequence[int]
) -> Array:
    """Read the rest of `stream` as the values of an array.

    Args:
        stream: Positioned after the header.
        name: The file's name, for messages.
        dtype: The type of the values, as the header declares it.
        shape: The shape that the header declares.

    Returns:
        The values as a one-dimensional array.

    Raises:
        DigitlabError: If the declared size exceeds the limit or differs from the actual size.
    """
    expected_size = math.prod(shape) * dtype.itemsize
    check_data_size(name, expected_size)
    buffer = np.empty(expected_size, np.uint8)
    # In blocks, because a gzip stream would otherwise allocate a second copy of all the data.
    actual_size = sum(
        stream.readinto(buffer[start : start + BLOCK_SIZE].data)
        for start in range(0, expected_size, BLOCK_SIZE)
    )
    actual_size += len(stream.read(1))  # reaching the end also makes gzip verify its checksum
    if actual_size != expected_size:
        raise DigitlabError(
            "array_size",
            "{name} is truncated or damaged: its header declares {expected} bytes of data, but it "
            "contains {actual}.",
            name=name,
            expected=expected_size,
            actual=actual_size if actual_size < expected_size else f"> {expected_size}",
        )
    return buffer.view(dtype)
