"""Imports a user's files: parses each one, interprets its contents and assembles the splits."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from warnings import warn

from ..nn import DigitlabError
from ..nn.arrays import Array
from ..nn.errors import validate_choice
from .assembly import assemble_splits
from .errors import DataWarning, make_no_images_error, make_skipped_files_warning
from .examples import LabelColumn, RawExamples
from .formats.base import Directory, NamedArrays, Table, open_input_file
from .formats.image import decode_with_pillow, is_image_path
from .formats.registry import read_file
from .interpretation.arrays import interpret_arrays
from .interpretation.image_files import ImageDirectoryReader
from .interpretation.tables import interpret_table
from .limits import MIN_EXAMPLE_COUNT, check_data_size
from .preprocessing.modes import REQUESTED_MODES, PreprocessingMode, RequestedMode
from .split_names import find_named_split
from .splits import Splits
from .streams import Stream, decompress_if_gzipped, open_decompressed
from .tasks import DecodeRequest, ImportTask

# Documentation and code, which are skipped by name when they are inside a directory or a zip.
NON_DATA_PATH_PATTERN = re.compile(
    r"\.(md|html?|json|xml|py|ipynb|m|doc)$|(^|/)(readme|licen[cs]e)", re.IGNORECASE
)
# A file with one of these errors has no usable examples, and is skipped if other files have some.
# Any other error means that a file has examples but is invalid, and stops the import.
SKIPPABLE_ERROR_CODES = {
    "document",
    "empty_file",
    "hdf5",
    "header_only",
    "matlab",
    "nested_zip",
    "no_images",
    "no_label_directories",
    "no_labels",
    "spreadsheet",
    "unknown_format",
    "unsupported_archive",
}
MAX_REASON_LENGTH = 120  # characters of a library's error that a message quotes
MAX_NAMES_LENGTH = 200  # characters of the list of all input names


class ImportResult(NamedTuple):
    """The imported data, the preprocessing mode that was applied, and what was changed."""

    splits: Splits
    mode: PreprocessingMode
    warnings: list[DataWarning]


@contextmanager
def _wrap_parser_errors(name: str) -> Iterator[None]:
    """Convert the many exceptions of zipfile, gzip, pickle and NumPy to one that names the file."""
    try:
        yield
    except DigitlabError:
        raise
    except Exception as cause:
        raise DigitlabError(
            "damaged_file",
            "{name} could not be read; it may be damaged or truncated ({reason}).",
            name=name,
            reason=str(cause)[:MAX_REASON_LENGTH] or type(cause).__name__,
        ) from cause


def _is_system_file(path: PurePosixPath) -> bool:
    """Return whether `path` is hidden, or is metadata that an operating system wrote."""
    is_hidden = any(component.startswith((".", "__MACOSX")) for component in path.parts)
    return is_hidden or path.name.lower() in ("thumbs.db", "desktop.ini")


def _list_directory(root: Path, name: str) -> Directory:
    paths = [path for path in sorted(root.rglob("*")) if path.is_file()]
    check_data_size(name, sum(path.stat().st_size for path in paths))
    return Directory(
        {PurePosixPath(*path.relative_to(root).parts): path.read_bytes for path in paths}
    )


class _Importer:
    """Accumulates the contents of files until all of them have been read."""

    def __init__(self, label_column: LabelColumn, requested_mode: RequestedMode) -> None:
        self._label_column = label_column
        self._warnings: list[DataWarning] = []
        self._image_reader = ImageDirectoryReader(label_column, requested_mode, self._warnings)
        self._sources: list[RawExamples] = []
        self._single_arrays: dict[str, Array] = {}  # images or labels, to be paired at the end
        self._skipped: dict[str, DigitlabError] = {}
        self._saved_splits: Splits | None = None  # a data set file, which needs no processing

    @contextmanager
    def _record_skipped_file(self, name: str) -> Iterator[None]:
        """Suppress and record an error that only means that the file `name` has no examples."""
        try:
            with _wrap_parser_errors(name):
                yield
        except DigitlabError as error:
            if error.code not in SKIPPABLE_ERROR_CODES:
                raise
            self._skipped[name] = error

    def add_path(self, path: Path, name: str) -> ImportTask[None]:
        """Read the file or directory at `path`, which messages call `name`."""
        with self._record_skipped_file(name):
            if path.is_dir():
                name = path.resolve().name.lstrip(".")
                yield from self._add_directory(_list_directory(path, name), name, is_in_zip=False)
            else:
                with open_decompressed(path) as stream:
                    yield from self._add_file(stream, name, is_in_zip=False)

    def _add_directory(
        self, directory: Directory, name: str, *, is_in_zip: bool
    ) -> ImportTask[None]:
        files = {path: read for path, read in directory.files.items() if not _is_system_file(path)}
        image_count = sum(map(is_image_path, files))
        # A few images among other files are previews, and not the data.
        if image_count >= MIN_EXAMPLE_COUNT or image_count > len(files) / 2:
            self._sources += yield from self._image_reader.read_directory(files, name)
            return
        for path, read_bytes in files.items():
            file_name = f"{name}/{path}" if find_named_split(name) else str(path)
            with self._record_skipped_file(file_name):
                if is_image_path(path) or NON_DATA_PATH_PATTERN.search(str(path)):
                    raise make_no_images_error(name)
                stream = decompress_if_gzipped(io.BytesIO(read_bytes()))
                yield from self._add_file(stream, file_name, is_in_zip=is_in_zip)

    def _add_file(self, stream: Stream, name: str, *, is_in_zip: bool) -> ImportTask[None]:
        with open_input_file(stream, name) as file:
            match contents := read_file(file):
                case Splits():
                    self._saved_splits = contents
                case Table():
                    self._sources += yield from interpret_table(contents, self._label_column)
                case Directory() if is_in_zip:
                    template = "{name} is a zip inside a zip. Extract the outer one first."
                    raise DigitlabError("nested_zip", template, name=name)
                case Directory():
                    yield from self._add_directory(contents, name, is_in_zip=True)
                case _:
                    self._add_arrays(contents, name)

    def _add_arrays(self, arrays: NamedArrays, name: str) -> None:
        if len(arrays) == 1:
            # A gzipped file and its decompressed copy get the same key, so only one is used.
            self._single_arrays[name.removesuffix(".gz")] = next(iter(arrays.values()))
        else:
            self._sources += interpret_arrays(arrays, self._skipped, name_prefix=f"{name}/")

    def _check_training_data(self, sources: Sequence[RawExamples], input_names: str) -> None:
        """Raise the most informative error if no file, or no training file, was usable."""
        if any(source.split == "training" for source in sources):
            return
        for name, error in self._skipped.items():
            if find_named_split(name) == "training":
                raise error
        if not sources:
            errors = [*self._skipped.values(), make_no_images_error(input_names)]
            raise next((error for error in errors if error.code != "no_images"), errors[0])

    def _warn_about_skipped_files(self) -> None:
        other_names = []
        for name, error in self._skipped.items():
            if error.code == "no_labels":
                template = "{name} was skipped: it contains images but no labels."
                self._warnings.append(DataWarning("unlabelled_file", template, name=name))
            else:
                other_names.append(name)
        if other_names:
            self._warnings.append(make_skipped_files_warning(other_names))

    def build_result(self, input_names: str) -> ImportTask[ImportResult]:
        """Assemble everything that was added. Errors refer to it as `input_names`."""
        sources = self._sources + interpret_arrays(self._single_arrays, self._skipped)
        if self._saved_splits and not sources:
            return ImportResult(self._saved_splits, "keep", [])
        self._check_training_data(sources, input_names)
        self._warn_about_skipped_files()
        splits, mode = yield from assemble_splits(sources, self._image_reader.mode, self._warnings)
        return ImportResult(splits, mode, self._warnings)


def import_paths(
    paths: Sequence[Path], label_column: LabelColumn, prepare: str
) -> ImportTask[ImportResult]:
    """Import `paths` incrementally. The arguments and errors are those of `data_loader.read`."""
    importer = _Importer(label_column, validate_choice("prepare", prepare, REQUESTED_MODES))
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(f"No such file or directory: {path}")
        # The parent distinguishes train/data.csv from test/data.csv.
        is_name_repeated = sum(other.name == path.name for other in paths) > 1
        name = f"{path.parent.name}/{path.name}" if is_name_repeated else path.name
        yield from importer.add_path(path, name)
    input_names = ", ".join(path.name for path in paths)[:MAX_NAMES_LENGTH] or "The input"
    with _wrap_parser_errors(input_names):
        return (yield from importer.build_result(input_names))


def _run_with_pillow[Result](task: ImportTask[Result]) -> Result:
    """Run `task` to completion, decoding its image files with Pillow."""
    previous_request: DecodeRequest = []
    response = None
    while True:
        try:
            request = task.send(response)
        except StopIteration as stop:
            result: Result = stop.value
            return result
        response = None
        if request is not None:
            response = map(decode_with_pillow, previous_request)
            previous_request = request


def read_splits(
    paths: Sequence[str | os.PathLike[str]], label_column: LabelColumn, prepare: str
) -> Splits:
    """Implement `data_loader.read`: import `paths`, and issue the warnings at its caller's line."""
    result = _run_with_pillow(import_paths([Path(path) for path in paths], label_column, prepare))
    for warning in result.warnings:
        warn(warning, stacklevel=3)
    return result.splits
