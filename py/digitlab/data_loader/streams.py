"""Binary streams with transparent gzip decompression."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .limits import check_data_size

GZIP_SIGNATURE = b"\x1f\x8b"
BLOCK_SIZE = 2**20  # bytes; large, because each read of a user's file in the page has a high cost

type Stream = io.BufferedReader | io.BytesIO | gzip.GzipFile


def decompress_if_gzipped(stream: io.BufferedReader | io.BytesIO) -> Stream:
    """Return a stream of the decompressed contents, or `stream` itself if it is not gzipped."""
    is_gzipped = stream.read(len(GZIP_SIGNATURE)) == GZIP_SIGNATURE
    stream.seek(0)
    return gzip.GzipFile(fileobj=stream) if is_gzipped else stream


@contextmanager
def open_decompressed(path: Path) -> Iterator[Stream]:
    """Open the file at `path` for reading, decompressing it if it is gzipped.

    Raises:
        DigitlabError: If the file is larger than `MAX_DATA_MEGABYTES`.
    """
    check_data_size(path.name, path.stat().st_size)
    stream: io.BufferedReader = io.BufferedReader(io.FileIO(path), BLOCK_SIZE)
    with stream:
        yield decompress_if_gzipped(stream)
