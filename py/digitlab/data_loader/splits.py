"""Training, validation and test sets: holding them out, and sampling from them."""

from typing import Literal, NamedTuple
from zlib import crc32

import numpy as np

from ..nn import Dataset
from ..nn.arrays import Array
from ..nn.dataset import DatasetLike, convert_to_dataset
from ..nn.errors import validate_integer

type SplitName = Literal["training", "validation", "test"]

SOURCE_ID_EXAMPLE_COUNT = 100  # saved models contain source ids, so this must not change
MAX_HELD_OUT_COUNT = 10_000  # as in MNIST
# The last examples are representative if each class's count is within this fraction of its
# expected count, plus one for rounding.
CLASS_COUNT_TOLERANCE = 0.15


class Splits(NamedTuple):
    """The three splits of a data set."""

    training: Dataset
    validation: Dataset
    test: Dataset

    def assign_source_id(self) -> Splits:
        """Set each split's `metadata["source"]`, if absent, to a checksum of the training inputs.

        A network copies the id when it trains, so that its data can be identified later.

        Returns:
            The same splits.
        """
        first_inputs = np.ascontiguousarray(self.training.inputs[:SOURCE_ID_EXAMPLE_COUNT])
        checksum = crc32(first_inputs.data, len(self.training))
        for data in self:
            data.metadata.setdefault("source", f"{checksum:08x}")
        return self

    def get_nonempty_split(self, preferred_name: SplitName) -> tuple[SplitName, Dataset]:
        """Return the name and data of the split `preferred_name`, or of a substitute.

        A data set of a few drawings can have empty splits. The substitute is then the test set
        or, if that is empty too, the training set.
        """
        candidates: tuple[SplitName, ...] = (preferred_name, "test")
        for name in candidates:
            if data := getattr(self, name):
                return name, data
        return "training", self.training


def _rank_within_classes(labels: Array) -> Array:
    """Return, for each of `labels`, the number of earlier elements with the same value."""
    ranks = np.empty(len(labels), np.intp)
    for label, count in zip(*np.unique_counts(labels), strict=True):
        ranks[labels == label] = np.arange(count)
    return ranks


def hold_out_examples(data: Dataset, fraction: float) -> tuple[Dataset, Dataset]:
    """Split off the last examples or, if `data` is sorted by label, the last of each class.

    Args:
        data: Examples with integer labels.
        fraction: The fraction to hold out. The count is from 1 to `MAX_HELD_OUT_COUNT`.

    Returns:
        The remaining examples and the held-out examples, each in their original order.
    """
    count = min(max(1, round(fraction * len(data))), MAX_HELD_OUT_COUNT)
    class_sizes = np.bincount(data.targets)
    expected_counts = class_sizes * count / len(data)
    actual_counts = np.bincount(data.targets[-count:], minlength=len(class_sizes))
    tolerances = CLASS_COUNT_TOLERANCE * expected_counts + 1
    if (np.abs(actual_counts - expected_counts) <= tolerances).all():
        return data[:-count], data[-count:]
    relative_ranks = _rank_within_classes(data.targets) / class_sizes[data.targets]
    order = np.argsort(relative_ranks, kind="stable")
    return data[np.sort(order[:-count])], data[np.sort(order[-count:])]


def sample(data: DatasetLike, size: int) -> Dataset:
    """Draw a deterministic random sample whose classes are as balanced as `data` allows.

    The classes are interleaved, so a smaller sample is a prefix of a larger one.

    Args:
        data: A `Dataset`, or (x, y) pairs.
        size: The number of examples.

    Returns:
        `size` examples, or all of `data` in its original order if it has no more than that.

    Raises:
        DigitlabError: If `size` is not a non-negative integer.
    """
    data, size = convert_to_dataset(data), validate_integer("size", size, minimum=0)
    if size >= len(data):
        return data
    order = np.random.default_rng(0).permutation(len(data))
    labels = data.targets[order]
    if labels.ndim == 2:  # targets that are not one-hot have no classes to balance
        labels = labels.argmax(axis=1) if data.is_single_label() else np.zeros(len(data))
    interleaved = np.argsort(_rank_within_classes(labels), kind="stable")
    return data[order[interleaved[:size]]]
