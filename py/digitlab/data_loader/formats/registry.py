"""The supported file formats. docs/data.md describes how to add one."""

from . import delimited_text, idx, npy, npz, pickles, saved_splits, zip_archive
from .base import FileContents, FileFormat, InputFile
from .unsupported import reject_unsupported_format

# The first match is used, so formats that are zip archives must precede `zip_archive`.
FORMATS: tuple[FileFormat, ...] = (
    idx,
    npy,
    pickles,
    saved_splits,
    npz,
    zip_archive,
)


def read_file(file: InputFile) -> FileContents:
    """Parse `file` in the format that its contents identify.

    Delimited text has no signature, so it is tried when no other format matches.

    Raises:
        DigitlabError: If the format is unsupported, or the file is invalid.
    """
    for file_format in FORMATS:
        if file_format.matches_file(file):
            return file_format.read_file(file)
    reject_unsupported_format(file)
    return delimited_text.read_file(file)
