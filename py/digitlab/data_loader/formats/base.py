"""What a format's parser receives and what it returns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Protocol
from zipfile import ZipFile

from ...nn import DigitlabError
from ...nn.arrays import Array
from ..limits import check_data_size
from ..splits import Splits
from ..streams import Stream
from ..tasks import ImportTask

HEAD_SIZE = 1000  # bytes; enough for every signature, of which tar's is the furthest in
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # the second starts an empty archive


@dataclass(frozen=True)
class InputFile:
    """An open file, already decompressed if it was gzipped.

    Attributes:
        name: The file's name, for messages.
        stream: Its contents, positioned at the start unless it is a zip archive.
        head: Its first `HEAD_SIZE` bytes.
        archive: The open archive, if the file is a zip archive.
    """

    name: str
    stream: Stream
    head: bytes
    archive: ZipFile | None = None

    @property
    def member_names(self) -> list[str]:
        """The paths of the files in `archive`. Empty if there is no archive."""
        members = self.archive.infolist() if self.archive else []
        return [member.filename for member in members if not member.is_dir()]


type NamedArrays = dict[str, Array]
type FileReaders = Mapping[PurePosixPath, Callable[[], bytes]]


@dataclass(frozen=True)
class Directory:
    """The files in a directory or an archive: each relative path, with a function to read it."""

    files: FileReaders


@dataclass(frozen=True)
class TableRows:
    """All the rows of a `Table`.

    Attributes:
        line_numbers: The line of each row.
        numeric_chunks: The numeric columns, as arrays of shape (rows in the chunk, columns).
        text_columns: The cells of each other column, by column index.
    """

    line_numbers: list[int]
    numeric_chunks: list[Array]
    text_columns: dict[int, list[str]]


@dataclass(frozen=True)
class Table:
    """A table whose first rows have been parsed, so that its columns can be identified.

    Attributes:
        name: The file's name, for messages.
        header: The title of each column; "" for a column without one.
        header_line_number: The line of the header, or 0 if there is none.
        sample_rows: The cells of the first rows. Each row is as long as `header`.
        sample_line_number: The line of the first numeric row.
        has_exact_labels: Whether digitlab wrote the table.
        read_rows: Parses all rows, once. Its arguments are the range of columns to parse as
            numbers, and the sorted indices of all the columns that may not have empty cells.
    """

    name: str
    header: list[str]
    header_line_number: int
    sample_rows: list[list[str]]
    sample_line_number: int
    has_exact_labels: bool
    read_rows: Callable[[range, Sequence[int]], ImportTask[TableRows]]


type FileContents = NamedArrays | Table | Directory | Splits


class FileFormat(Protocol):
    """The two functions that a format's module defines."""

    def matches_file(self, file: InputFile) -> bool:
        """Return whether `file` has this format, judged by its `head` or its `member_names`."""

    def read_file(self, file: InputFile) -> FileContents:
        """Parse `file`. Any exception other than `DigitlabError` is reported as a damaged file."""


@contextmanager
def open_input_file(stream: Stream, name: str) -> Iterator[InputFile]:
    """Wrap `stream` as the `InputFile` called `name`.

    Raises:
        DigitlabError: If it is a zip archive that is too large, or whose names are not UTF-8.
    """
    head = stream.read(HEAD_SIZE)
    stream.seek(0)
    if not head.startswith(ZIP_SIGNATURES):
        yield InputFile(name, stream, head)
        return
    try:
        archive = ZipFile(stream, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        raise DigitlabError(
            "zip_name_encoding",
            "The file names in {name} are not in UTF-8. Extract it, and choose its directory "
            "instead.",
            name=name,
        ) from None
    with archive:
        check_data_size(name, sum(member.file_size for member in archive.infolist()))
        yield InputFile(name, stream, head, archive)
