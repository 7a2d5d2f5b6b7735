"""The data set file, in which the site bundles MNIST and saves a user's data.

It uses the model file's container. Its keys are part of a stored format and must not change.
"""

from collections.abc import Collection

import numpy as np

from ..nn import Dataset
from ..nn.serialization import model_file
from .splits import Splits


def save_splits(splits: Splits, file: model_file.FileLike, *, compress: bool) -> None:
    """Write `splits` as an `.npz` archive.

    Args:
        splits: Data sets with at most 256 classes. The class names and the metadata are taken
            from the training set.
        file: A path, or a binary stream.
        compress: Whether to compress the archive.
    """
    arrays = {
        "training_inputs": splits.training.inputs,
        "training_labels": splits.training.targets.astype(np.uint8),
        "validation_inputs": splits.validation.inputs,
        "validation_labels": splits.validation.targets.astype(np.uint8),
        "test_inputs": splits.test.inputs,
        "test_labels": splits.test.targets.astype(np.uint8),
    }
    description = {"names": splits.training.names, "metadata": splits.training.metadata}
    model_file.write_archive(file, description, arrays, compress=compress)


def is_splits_archive(member_names: Collection[str]) -> bool:
    """Return whether a zip archive with `member_names` was written by `save_splits`."""
    return "format_version.npy" in member_names and "training_inputs.npy" in member_names


def load_splits(file: model_file.FileLike) -> Splits:
    """Read a data set file of the current or an earlier format version.

    Args:
        file: A path, or a binary stream.

    Raises:
        DigitlabError: If the file is damaged, or has a newer format version.
    """
    description, arrays = model_file.read_archive(file)
    names, metadata = description["names"], description.get("metadata", {})
    if "frame" not in metadata:  # format version 1 did not store the input format
        from .preprocessing.modes import infer_input_format  # not needed at the page's start-up

        metadata |= infer_input_format(arrays["training_inputs"], "keep").to_metadata()

    def create_dataset(inputs_key: str, labels_key: str) -> Dataset:
        return Dataset(arrays[inputs_key], arrays[labels_key], names, metadata=metadata)

    return Splits(
        training=create_dataset("training_inputs", "training_labels"),
        validation=create_dataset("validation_inputs", "validation_labels"),
        test=create_dataset("test_inputs", "test_labels"),
    ).assign_source_id()
