"""digitlab's own data set file, which the Data view downloads."""

from ..serialization import is_splits_archive, load_splits
from ..splits import Splits
from .base import InputFile


def matches_file(file: InputFile) -> bool:
    """Return whether `file` was written by `save_splits`."""
    return is_splits_archive(file.member_names)


def read_file(file: InputFile) -> Splits:
    """Return the splits exactly as they were saved."""
    assert file.archive and file.archive.fp
    return load_splits(file.archive.fp)
