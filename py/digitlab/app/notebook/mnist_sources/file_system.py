"""Redirects reads of missing MNIST files to copies that are generated outside the project."""

import builtins
import inspect
import io
import os
import re
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from ....data_loader import mnist
from . import notes
from .formats import FORMATS_BY_FILE_NAME

# These data sets use MNIST's file names for other images.
OTHER_DATASET_PATTERN = re.compile(
    r"fashion|kuzushiji|kannada|sign.?(language|mnist)|(?<![a-z])([efkq]|not|med)[-_]?mnist", re.I
)
MNIST_PATTERN = re.compile(r"mnist|digit(?!al|lab)", re.I)
GENERIC_DIRECTORY_PATTERN = re.compile(r"\.*|/|data(sets?)?|input|kaggle|content|csv|raw", re.I)

_original_open = io.open
_original_stat = os.stat
_original_remove = os.remove
# `np.loadtxt` and `np.genfromtxt` open files here, with a reference to the original `open`.
_numpy_datasource = import_module("numpy.lib._datasource")
_original_numpy_open = _numpy_datasource.open

_project_root = Path()
_generated_paths: dict[str, Path] = {}
_link_paths: set[str] = set()


def _is_kaggle_location(location: str, is_read: bool) -> bool:
    """Return whether a `train.csv` or `test.csv` at `location` means the Digit Recognizer's."""
    path = Path(location)
    if MNIST_PATTERN.search(location):
        return True
    # A check for existence may precede writing an unrelated file with this name.
    if not is_read or not all(map(GENERIC_DIRECTORY_PATTERN.fullmatch, path.parent.parts)):
        return False
    return path.name == "train.csv" or "train.csv" in _generated_paths


def is_mnist_location(location: str, is_read: bool = True) -> bool:
    """Return whether the path or URL `location` names one of MNIST's files."""
    file_format = FORMATS_BY_FILE_NAME.get(os.path.basename(location).lower())
    if not file_format or OTHER_DATASET_PATTERN.search(location):
        return False
    if file_format.is_common_cache_name:
        return is_read
    return not file_format.is_kaggle_stand_in or _is_kaggle_location(location, is_read)


def _find_project_file(file_name: str) -> Path | None:
    for directory, _, file_names in sorted(os.walk(_project_root)):
        path = Path(directory, file_name)
        if file_name in file_names and not path.is_symlink():
            location = str(path.relative_to(_project_root))
            if is_mnist_location(location):
                return path
    return None


def _is_header_expected(location: str) -> bool:
    """Return whether the reader of `mnist_train.csv` or `mnist_test.csv` expects a header row.

    The original files have none. Kaggle's "MNIST in CSV" has one, as `pandas.read_csv` assumes.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        is_pandas = str(frame.f_globals.get("__name__")).startswith("pandas.")
        if is_pandas and frame.f_code.co_name == "read_csv":
            header, names = frame.f_locals["header"], frame.f_locals["names"]
            return header == 0 or (header == "infer" and not hasattr(names, "__len__"))
    return "mnist-in-csv" in location


def _generate_file(location: str) -> Path:
    file_name = os.path.basename(location).lower()
    file_format = FORMATS_BY_FILE_NAME[file_name]
    write = file_format.write
    if file_format.write_with_header and _is_header_expected(location):
        write, file_name = file_format.write_with_header, f"header-{file_name}"
    if file_name not in _generated_paths:
        descriptor, path = tempfile.mkstemp(suffix=f"-{file_name}")
        os.close(descriptor)
        write(Path(path))
        _generated_paths[file_name] = Path(path)
    return _generated_paths[file_name]


def provide_file(location: str, is_read: bool = True) -> Path:
    """Return the project's file with the name in `location`, or else a generated one."""
    file_name = os.path.basename(location)
    if path := _find_project_file(file_name):
        if is_read:
            notes.report_project_file(location, str(path.relative_to(_project_root)))
        return path
    path = _generate_file(location)
    if is_read and FORMATS_BY_FILE_NAME[file_name.lower()].is_kaggle_stand_in:
        notes.report_kaggle_stand_in()
    elif is_read:
        notes.report_bundled_copy()
    return path


def create_link(link_path: str, target: Path) -> None:
    """Make `link_path` a symbolic link to `target`. Links are not saved with the project."""
    if os.path.lexists(link_path):
        if os.path.realpath(link_path) == os.path.realpath(target):
            return
        _original_remove(link_path)
    os.symlink(target, link_path)
    _link_paths.add(os.path.abspath(link_path))


def _is_missing_mnist_file(file: object, is_read: bool) -> bool:
    if not isinstance(file, str | os.PathLike):
        return False
    location = os.fsdecode(file)
    if os.path.basename(location).lower() not in FORMATS_BY_FILE_NAME:
        return False
    if Path(location).parent == mnist.DIRECTORY:  # the files that the copies are generated from
        return False
    root_prefix = f"{_project_root}{os.sep}"
    if OTHER_DATASET_PATTERN.search(os.path.abspath(location).removeprefix(root_prefix)):
        return False
    location = location.removeprefix(root_prefix)
    return is_mnist_location(location, is_read) and not os.path.lexists(file)


def _redirect_open(original_open: Callable[..., Any]) -> Callable[..., Any]:
    def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if set(mode).isdisjoint("wax+"):
            if _is_missing_mnist_file(file, is_read=True):
                file = provide_file(os.fsdecode(file))
        elif (
            "w" in mode
            and isinstance(file, str | os.PathLike)
            and os.path.abspath(file) in _link_paths
            and os.path.islink(file)
        ):
            _original_remove(file)  # the program's own output replaces the link, not its target
        return original_open(file, mode, *args, **kwargs)

    return open_file


def _stat_file(path: Any, **kwargs: Any) -> os.stat_result:
    if _is_missing_mnist_file(path, is_read=False):
        path = provide_file(os.fsdecode(path), is_read=False)
    return _original_stat(path, **kwargs)


def _remove_file(path: Any, **kwargs: Any) -> None:
    # `os.path.exists` reports the bundled copy, so removing it must not raise.
    if kwargs or not _is_missing_mnist_file(path, is_read=False):
        _original_remove(path, **kwargs)


def install_hooks(project_root: Path) -> None:
    global _project_root
    _project_root = project_root
    builtins.open = io.open = _redirect_open(_original_open)
    vars(_numpy_datasource).update(open=_redirect_open(_original_numpy_open))
    vars(os).update(stat=_stat_file, remove=_remove_file, unlink=_remove_file)


def delete_generated_files() -> None:
    """Delete the generated files, which occupy memory in the page, and the links to them."""
    links = [Path(path) for path in _link_paths if os.path.islink(path)]
    for path in [*links, *_generated_paths.values()]:
        path.unlink(missing_ok=True)
    _link_paths.clear()
    _generated_paths.clear()
