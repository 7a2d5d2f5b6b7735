"""Lets `data_loader.read` find the data sets that the user has imported under Data.

The page stores their examples and not their original files, so they are not files here either.
"""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module
from os import lstat
from pathlib import Path
from tempfile import gettempdir
from typing import TypedDict

from ...data_loader import Splits
from ...data_loader.serialization import load_splits
from ...nn import DigitlabError
from ..session import Session
from .display import display_note


class ImportedDataset(TypedDict):
    """A data set's name, and the arguments with which it was imported."""

    id: str
    name: str
    file_names: Sequence[str]
    label_column: str
    prepare: str
    is_selected: bool


def get_dataset_path(dataset_id: str) -> Path:
    return Path(gettempdir(), f"dataset-{dataset_id.encode().hex()}.npz")


def _has_own_file(path: str | os.PathLike[str]) -> bool:
    """Return whether `path` exists. A stand-in for one of MNIST's files does not count."""
    try:
        lstat(path)
    except OSError:
        return False
    return not Path(path).is_symlink()


def _select_dataset(candidates: Sequence[ImportedDataset], file_name: str) -> ImportedDataset:
    if len(candidates) == 1:
        return candidates[0]
    for dataset in candidates:
        if dataset["is_selected"]:
            display_note(
                "selected_dataset_used",
                "Several data sets were imported from {file}. This is the selected one, {name}.",
                file=file_name,
                name=dataset["name"],
            )
            return dataset
    raise DigitlabError(
        "ambiguous_dataset",
        "Several data sets were imported from {file}: {names}. Select one under Train, or pass "
        "its name to data_loader.read.",
        file=file_name,
        names=", ".join(sorted(repr(dataset["name"]) for dataset in candidates)),
    )


def _filter_by_options(
    candidates: Sequence[ImportedDataset], label_column: str | int | None, prepare: str
) -> list[ImportedDataset]:
    matches = [
        dataset
        for dataset in candidates
        if prepare in ("auto", dataset["prepare"])
        and (label_column is None or str(label_column) == dataset["label_column"])
    ]
    if not matches:
        raise DigitlabError(
            "dataset_options_differ",
            "{name} was imported with {options}, and its original file is not stored. For other "
            "options, import it again under Data, or add the file to this project.",
            name=candidates[0]["name"],
            options=f"label_column={candidates[0]['label_column'] or None!r}, "
            f"prepare={candidates[0]['prepare']!r}",
        )
    return matches


def extend_read_function(
    read_files: Callable[..., Splits], session: Session, datasets: Sequence[ImportedDataset]
) -> Callable[..., Splits]:
    """Return a `data_loader.read` that falls back on `datasets` for paths that do not exist."""

    @wraps(read_files)
    def read(
        *paths: str | os.PathLike[str], label_column: str | int | None = None, prepare: str = "auto"
    ) -> Splits:
        names = {os.fspath(path) for path in paths}
        candidates = [
            dataset for dataset in datasets if names <= {dataset["name"], *dataset["file_names"]}
        ]
        if not (paths and candidates) or any(map(_has_own_file, paths)):
            return read_files(*paths, label_column=label_column, prepare=prepare)
        matches = _filter_by_options(candidates, label_column, prepare)
        dataset_id = _select_dataset(matches, os.fspath(paths[0]))["id"]
        path = get_dataset_path(dataset_id)
        if dataset_id not in session.datasets:  # for scoring the program's networks
            session.datasets[dataset_id] = load_splits(path)
        # The program may be using an edited library, whose `Dataset` is another class.
        splits: Splits = import_module("digitlab.data_loader.serialization").load_splits(path)
        return splits

    return read
