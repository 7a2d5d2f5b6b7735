"""The data sets in a worker's memory: loading, previewing, exporting and evicting them."""

import io
from math import isqrt
from pathlib import Path
from typing import TypedDict

import numpy as np

from ...data_loader import Splits
from ...data_loader.serialization import load_splits, save_splits
from ..images import ByteImage, encode_image
from ..protocol import endpoint
from ..session import MNIST_ID, Session

PREVIEW_EXAMPLES_PER_CLASS = 8


class SplitCounts(TypedDict):
    """A number of examples in each split."""

    training: int
    validation: int
    test: int


class ClassPreview(TypedDict):
    """A class's size, and its first training images."""

    name: str
    counts: SplitCounts
    examples: list[ByteImage]


class DatasetPreview(TypedDict):
    """A summary of a data set. `side` is the width and height of its images, in pixels."""

    side: int
    counts: SplitCounts
    classes: list[ClassPreview]


def _count_examples(splits: Splits, label: int | None = None) -> SplitCounts:
    """Count the examples that have `label`, or all examples if it is None."""
    training, validation, test = (
        len(data) if label is None else int((data.targets == label).sum()) for data in splits
    )
    return {"training": training, "validation": validation, "test": test}


def create_preview(splits: Splits) -> DatasetPreview:
    """Summarise `splits`, whose inputs are square images and whose targets are labels."""
    training = splits.training
    classes: list[ClassPreview] = []
    for label, name in enumerate(training.names):
        indices = np.flatnonzero(training.targets == label)[:PREVIEW_EXAMPLES_PER_CLASS]
        examples = [encode_image(training.inputs[index]) for index in indices]
        classes.append(
            {"name": name, "counts": _count_examples(splits, label), "examples": examples}
        )
    side = isqrt(training.inputs.shape[1])
    return {"side": side, "counts": _count_examples(splits), "classes": classes}


def _add_dataset(session: Session, dataset_id: str, splits: Splits, selected_id: str) -> None:
    """Add `splits`, and evict the data sets that are not in use. The page can restore those."""
    retained_ids = {MNIST_ID, selected_id, session.run.dataset_id if session.run else MNIST_ID}
    session.datasets = {key: data for key, data in session.datasets.items() if key in retained_ids}
    session.datasets[dataset_id] = splits


@endpoint
def load_bundled_mnist(session: Session, path: str) -> None:
    """Load the MNIST subset from the file at `path`, then delete the file to free its memory."""
    session.datasets[MNIST_ID] = load_splits(path)
    Path(path).unlink()


@endpoint
def accept_import(session: Session, dataset_id: str) -> None:
    """Add the pending import to the session under `dataset_id`."""
    assert session.pending_import
    _add_dataset(session, dataset_id, session.pending_import, selected_id=dataset_id)
    session.pending_import = None


@endpoint
def discard_import(session: Session) -> None:
    """Free the memory of the pending import."""
    session.pending_import = None


@endpoint
def export_dataset(session: Session, dataset_id: str) -> bytes:
    """Return the loaded data set `dataset_id` as the contents of a data set file."""
    file = io.BytesIO()
    save_splits(session.datasets[dataset_id], file, compress=False)
    return file.getvalue()


@endpoint
def restore_dataset(session: Session, dataset_id: str, file: memoryview, selected_id: str) -> None:
    """Load a data set file under `dataset_id`, without evicting the data set `selected_id`.

    Raises:
        DigitlabError: If `file` is damaged, or has a newer format version.
    """
    _add_dataset(session, dataset_id, load_splits(io.BytesIO(file)), selected_id)


@endpoint
def is_dataset_loaded(session: Session, dataset_id: str) -> bool:
    """Return whether the data set `dataset_id` is in memory."""
    return dataset_id in session.datasets


@endpoint
def preview_dataset(session: Session, dataset_id: str) -> DatasetPreview:
    """Summarise the loaded data set `dataset_id`."""
    return create_preview(session.datasets[dataset_id])
