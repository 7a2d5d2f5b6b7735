"""Pickles of arrays, such as the classic `mnist.pkl.gz`, parsed without running their code."""

import math
import pickle
import re
from collections.abc import Sequence
from typing import Any, TypeIs

import numpy as np

from ...nn import DigitlabError
from ...nn.arrays import Array
from ..limits import MAX_DATA_MEGABYTES, check_data_size
from ..split_names import find_named_split
from ..streams import Stream
from .base import InputFile, NamedArrays

# Protocols 2 to 5 start with their version. Protocols 0 and 1 soon refer to a class by name.
SIGNATURE = re.compile(rb"\x80[\2-\5]|([(\]}].{0,200})?c[\w.]+\n\w+\n", re.DOTALL)
SUPPORTED_DTYPE_PATTERN = re.compile(r"[<>|=]([biuf][1248]|[US]\d+)")
NUMPY_CONSTRUCTORS = {
    "_convert_to_stringdtype_kwargs",
    "_frombuffer",
    "_reconstruct",
    "dtype",
    "ndarray",
    "scalar",
}
SPLIT_KEYS_BY_COUNT = {1: ("train",), 2: ("train", "test"), 3: ("train", "val", "test")}
MAX_CLASS_NAME_LENGTH = 80  # characters that a message quotes


class _NumpyStub:
    """Replaces a NumPy constructor during unpickling. It only records what it is passed."""

    arguments: tuple[Any, ...]
    state: Any = None

    def __init__(self, *arguments: object) -> None:
        self.arguments = arguments

    def __setstate__(self, state: object) -> None:
        self.state = state

    def build_array(self, file_name: str) -> Array:
        """Return the array or scalar that NumPy would have built from the recorded values."""
        axis_order: list[tuple[int, ...]] = []
        if type(self).__name__ == "scalar":
            dtype, content = self.arguments
            shape, order = (), "C"
        elif self.state is not None:
            _, shape, dtype, is_fortran_order, content = self.state
            order = "F" if is_fortran_order else "C"
        else:
            content, dtype, shape, order, *axis_order = self.arguments
        if isinstance(content, list):  # dtype object or StringDType, always in C order
            values = _convert_to_array(content, file_name, {})
            return values.reshape(*shape, *values.shape[1:])
        type_code, byte_order = _decode_text(dtype.arguments[0]), _decode_text(dtype.state[1])
        if not SUPPORTED_DTYPE_PATTERN.fullmatch(byte_order + type_code):
            raise _make_layout_error(file_name)
        values = np.frombuffer(content, byte_order + type_code, math.prod(shape))
        values = values.reshape(shape, order="F" if order == "F" else "C")
        return values.transpose(*axis_order) if order == "K" else values


class _SizeLimitedStream:
    """Enforces the data size limit, whatever lengths a pickle declares."""

    def __init__(self, stream: Stream, name: str) -> None:
        self._stream = stream
        self._name = name

    def read(self, size: int) -> bytes:
        check_data_size(self._name, self._stream.tell() + size)
        return self._stream.read(size)

    def readline(self) -> bytes:
        # Protocol 0 writes a whole array on one line.
        line = self._stream.readline(MAX_DATA_MEGABYTES * 10**6)
        check_data_size(self._name, self._stream.tell())
        return line


# The pure Python unpickler, because the C one allocates as much as a damaged index requests.
class _RestrictedUnpickler(pickle._Unpickler):
    def find_class(self, module: str, name: str) -> object:
        if module.split(".")[0] == "numpy" and name in NUMPY_CONSTRUCTORS:
            return type(name, (_NumpyStub,), {})
        if (module, name) == ("_codecs", "encode"):  # how protocols 0 to 2 store bytes
            return lambda text, _: text.encode("latin-1")
        raise DigitlabError(
            "unsafe_pickle",
            "This pickle refers to {actual}. Only arrays are allowed, since anything else could "
            "run code.",
            actual=f"{module}.{name}"[:MAX_CLASS_NAME_LENGTH],
        )


def _decode_text(text: object) -> str:
    """Convert `text` to `str`. Python 2's strings are unpickled as bytes."""
    return text.decode() if isinstance(text, bytes) else str(text)


def _make_layout_error(name: str) -> DigitlabError:
    return DigitlabError(
        "pickle_layout",
        "{name} is a pickle with an unsupported layout. Expected (images, labels), a list of "
        "(image, label) pairs, up to three such sets, or a dictionary of arrays, with images of "
        "one shape and labels that are numbers or text.",
        name=name,
    )


def _convert_to_array(value: object, name: str, cache: dict[int, Array]) -> Array:
    """Stack nested lists. `cache` is keyed by `id`, as a pickle can repeat an object at no cost."""
    if id(value) in cache:
        return cache[id(value)]
    if isinstance(value, _NumpyStub):
        array = value.build_array(name)
    elif not _is_sequence(value) or set(map(type, value)) <= {int, float}:
        array = np.array(value)
    else:
        items = [_convert_to_array(item, name, cache) for item in value]
        if len({item.shape for item in items}) > 1:
            raise _make_layout_error(name)
        check_data_size(name, len(items) * max(item.nbytes for item in items))
        array = np.array(items)
    cache[id(value)] = array
    return array


def _is_sequence(value: object) -> TypeIs[list[Any] | tuple[Any, ...]]:
    return isinstance(value, list | tuple)


def _is_pair(value: object) -> bool:
    return _is_sequence(value) and len(value) == 2


def _is_example_list(value: object) -> bool:
    """Return whether `value` has one pair per example. Up to three pairs are splits instead."""
    if not _is_sequence(value) or len(value) <= max(SPLIT_KEYS_BY_COUNT):
        return False
    return all(map(_is_pair, value))


def _is_split(value: object) -> bool:
    """Return whether `value` is (images, labels) or a list of (image, label)."""
    if _is_sequence(value) and len(value) == 2:
        return all(isinstance(item, _NumpyStub | list | tuple) for item in value)
    return _is_example_list(value)


def _convert_split(split: Sequence[Any], name: str, key_suffix: str = "") -> NamedArrays:
    columns = list(zip(*split, strict=True)) if _is_example_list(split) else split
    images, labels = (_convert_to_array(column, name, {}) for column in columns)
    if images.ndim == 1:  # the labels come first
        images, labels = labels, images
    return {f"images{key_suffix}": images, f"labels{key_suffix}": labels}


def matches_file(file: InputFile) -> bool:
    """Return whether `file` starts like a pickle of any protocol."""
    return bool(SIGNATURE.match(file.head))


def read_file(file: InputFile) -> NamedArrays:
    """Return the arrays in one to three splits, in a dictionary, or the single pickled array.

    Raises:
        DigitlabError: If the pickle refers to anything other than NumPy arrays, has another
            layout, or is too large.
    """
    name = file.name
    content = _RestrictedUnpickler(_SizeLimitedStream(file.stream, name), encoding="bytes").load()
    file.stream.read(1)  # reaching the end makes gzip verify its checksum
    if isinstance(content, _NumpyStub):
        return {name: content.build_array(name)}
    split_keys = SPLIT_KEYS_BY_COUNT.get(len(content)) if _is_sequence(content) else None
    if split_keys and all(map(_is_split, content)):
        content = dict(zip(split_keys, content, strict=True))
    elif _is_split(content):
        return _convert_split(content, name)
    if not isinstance(content, dict):
        raise _make_layout_error(name)
    arrays: NamedArrays = {}
    for key, value in zip(map(_decode_text, content), content.values(), strict=True):
        if _is_example_list(value) or (find_named_split(key) and _is_split(value)):
            arrays |= _convert_split(value, name, f"_{key}")
        else:
            arrays[key] = _convert_to_array(value, name, {})
    return arrays
