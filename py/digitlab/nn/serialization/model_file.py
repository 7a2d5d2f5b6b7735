"""The `.npz` container of models, checkpoints and data sets: arrays plus JSON, without pickle."""

import io
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from typing import IO, Any, NoReturn

import numpy as np

from ..arrays import Array
from ..errors import DigitlabError

MODEL_FORMAT_VERSION = 2  # version 1 had only dense layers, and needs no conversion
CHECKPOINT_FORMAT_VERSION = 3  # version 2 had another form of Adam's state; see optimizer_state.py
MAX_UNPACKED_MB = 1000
MAX_REASON_LENGTH = 120

FileLike = str | os.PathLike[str] | IO[bytes]


def create_damaged_file_error(reason: object) -> DigitlabError:
    """Return the error for a file that cannot be read as a model."""
    return DigitlabError(
        "not_a_model",
        "Expected a model saved by digitlab, but this file is damaged or is something else "
        "({reason}).",
        reason=str(reason)[:MAX_REASON_LENGTH],
    )


def require_known_version(kind: str, version: object, latest_version: int) -> None:
    """Check the format version of a stored value. The message calls that value `kind`.

    Raises:
        TypeError: If `version` is not a positive integer.
        DigitlabError: If `version` is above `latest_version`.
    """
    if not isinstance(version, int) or version < 1:
        raise TypeError("no format version")
    if version > latest_version:
        raise DigitlabError(
            "newer_format",
            "This {kind} has format version {version}, from a newer digitlab; this one reads up "
            "to version {latest_version}. It was left untouched.",
            kind=kind,
            version=version,
            latest_version=latest_version,
        )


def _require_size_limit(byte_count: int) -> None:
    if byte_count > MAX_UNPACKED_MB * 1e6:
        raise DigitlabError(
            "model_too_large",
            "This model unpacks to {size} MB; the limit is {limit} MB.",
            size=ceil(byte_count / 1e6),
            limit=MAX_UNPACKED_MB,
        )


def write_bytes(file: FileLike, content: bytes | memoryview) -> None:
    """Write to a binary file, or replace a path atomically so that a failure leaves it intact."""
    if not isinstance(file, str | os.PathLike):
        file.write(content)
        return
    temporary_path = Path(f"{os.fspath(file)}.partial")
    try:
        temporary_path.write_bytes(content)
        temporary_path.replace(file)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_archive(
    file: FileLike,
    description: Mapping[str, object],
    arrays: Mapping[str, Array],
    *,
    compress: bool,
    format_version: int = MODEL_FORMAT_VERSION,
) -> None:
    """Write a `.npz` archive.

    Args:
        file: A path or a binary file.
        description: JSON values.
        arrays: The arrays, by key.
        compress: Whether to deflate the archive.
        format_version: `MODEL_FORMAT_VERSION` or `CHECKPOINT_FORMAT_VERSION`.

    Raises:
        DigitlabError: If the arrays exceed the size that `read_archive` accepts.
    """
    _require_size_limit(sum(array.nbytes for array in arrays.values()))
    members: dict[str, Any] = {
        "format_version": format_version,
        "description": np.bytes_(json.dumps(description)),
        **arrays,
    }
    buffer = io.BytesIO()
    save_arrays = np.savez_compressed if compress else np.savez
    save_arrays(buffer, **members)
    write_bytes(file, buffer.getbuffer())


@contextmanager
def _translate_read_errors() -> Iterator[None]:
    """zipfile, NumPy and json each raise many types of exception for a damaged file."""
    try:
        yield
    except DigitlabError, MemoryError:
        raise
    except Exception as cause:
        raise create_damaged_file_error(cause) from cause


class _StoredDict(dict[str, Any]):
    """A dictionary read from a file, in which a missing key means that the file is damaged."""

    def __missing__(self, key: str) -> NoReturn:
        raise create_damaged_file_error(f"it has no {key}")


def read_archive(file: FileLike) -> tuple[dict[str, Any], Mapping[str, Array]]:
    """Read an archive that `write_archive` wrote.

    Returns:
        The description and the arrays. Both raise a `DigitlabError` for a missing key.

    Raises:
        DigitlabError: If the file is damaged, too large or from a newer release.
        OSError: If the path cannot be read.
    """
    stream = io.BytesIO(Path(file).read_bytes()) if isinstance(file, str | os.PathLike) else file
    with _translate_read_errors(), np.lib.npyio.NpzFile(stream) as archive:
        assert archive.zip is not None
        _require_size_limit(sum(member.file_size for member in archive.zip.infolist()))
        require_known_version("model", archive["format_version"].item(), CHECKPOINT_FORMAT_VERSION)
        description = json.loads(archive["description"].item(), object_hook=_StoredDict)
        return _StoredDict(description), _StoredDict(archive)
