"""MNIST, by Yann LeCun, Corinna Cortes and Christopher J. C. Burges (CC BY-SA 3.0)."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal

import numpy as np

from ..nn import Dataset, DigitlabError
from ..nn.arrays import Array, validate_numbers
from ..nn.dataset import create_label_range_error, encode_one_hot
from .formats.idx import read_idx_array
from .splits import Splits
from .streams import Stream, open_decompressed

DIRECTORY = Path(__file__).parent.parent / "data" / "mnist"
CLASS_NAMES = tuple("0123456789")
METADATA = {"source": "mnist", "frame": {}}  # an empty "frame" is the default input format
TRAINING_SIZE = 50_000  # the other 10,000 official training examples are the validation set
SUBSET_SIZE = 10_000  # training examples that the page loads at start-up
HELD_OUT_SIZE = 2_000  # validation examples, and test examples, that it loads with them


def open_file(file_name: str) -> AbstractContextManager[Stream]:
    """Open one of the four IDX files, decompressed."""
    path = DIRECTORY / file_name
    if not path.exists():
        raise DigitlabError(
            "mnist_missing",
            "All of MNIST is needed for this, but it is not available: the site was built without "
            "it, or it could not be downloaded.",
        )
    return open_decompressed(path)


def read_array(file_name: str) -> Array:
    """Parse one of the four IDX files."""
    with open_file(file_name) as stream:
        return read_idx_array(stream, file_name)


def load_official_split(prefix: Literal["train", "t10k"]) -> Dataset:
    """Load one of MNIST's two official splits.

    Args:
        prefix: "train" for the 60,000 training examples, or "t10k" for the 10,000 test examples.

    Returns:
        A data set with `uint8` inputs of shape (examples, 784).

    Raises:
        DigitlabError: If the MNIST files are not available.
    """
    images = read_array(f"{prefix}-images-idx3-ubyte.gz")
    labels = read_array(f"{prefix}-labels-idx1-ubyte.gz")
    return Dataset(images.reshape(len(images), -1), labels, CLASS_NAMES, metadata=METADATA)


def load() -> Splits:
    """Load MNIST.

    Returns:
        50,000 training, 10,000 validation and 10,000 test examples. Each is a pair (x, y), where
        x has shape (784, 1). In the training set y is a (10, 1) one-hot column; in the other two
        it is the digit.

    Raises:
        DigitlabError: If the MNIST files are not available.
    """
    official_training = load_official_split("train")
    training = official_training[:TRAINING_SIZE]
    training.one_hot_pairs = True
    return Splits(training, official_training[TRAINING_SIZE:], load_official_split("t10k"))


def label_2_vec(label: int) -> Array:
    """Encode a digit as a one-hot column.

    Args:
        label: An integer from 0 to 9.

    Returns:
        A `float32` array of shape (10, 1).

    Raises:
        DigitlabError: If `label` is not an integer from 0 to 9.
    """
    class_count = len(CLASS_NAMES)
    values = validate_numbers(label, "label")
    if values.size != 1 or values.item() not in range(class_count):
        raise create_label_range_error(label, class_count)
    return encode_one_hot(values.astype(np.intp).ravel(), class_count, np.float32)
