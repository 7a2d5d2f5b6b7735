"""A zip archive of other files, which is read like a directory."""

from functools import partial
from pathlib import PurePosixPath

from .base import Directory, InputFile
from .unsupported import reject_office_document


def matches_file(file: InputFile) -> bool:
    """Return whether `file` is a zip archive."""
    return file.archive is not None


def read_file(file: InputFile) -> Directory:
    """List the members of `file`, which are decompressed only when they are read.

    Raises:
        DigitlabError: If the archive is an office document.
    """
    assert file.archive
    reject_office_document(file)
    return Directory(
        {
            PurePosixPath(name.replace("\\", "/")): partial(file.archive.read, name)
            for name in file.member_names
        }
    )
