"""NumPy's `.npz`: a zip archive of `.npy` files."""

from zipfile import ZipExtFile

from .base import InputFile, NamedArrays
from .npy import read_npy_array


def matches_file(file: InputFile) -> bool:
    """Return whether `file` is a zip archive that contains only `.npy` files."""
    names = file.member_names
    return bool(names) and all(name.endswith(".npy") for name in names)


def read_file(file: InputFile) -> NamedArrays:
    """Return the arrays in `file` by name."""
    assert file.archive
    arrays = {}
    for name in file.member_names:
        with file.archive.open(name) as stream:
            assert isinstance(stream, ZipExtFile)
            arrays[name.removesuffix(".npy")] = read_npy_array(stream, file.name)
    return arrays
