"""Builds the training, validation and test sets from the examples of all files."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..nn import Dataset
from .errors import DataWarning
from .examples import RawExamples
from .labels import encode_labels
from .limits import check_example_count
from .preprocessing.geometry import flatten_images, is_transposed, transpose_images
from .preprocessing.modes import (
    PreprocessingMode,
    RequestedMode,
    apply_mode,
    infer_input_format,
    sample_flat_images,
    select_mode_for_arrays,
)
from .preprocessing.scaling import normalize_pixel_ranges, unify_polarity
from .splits import SplitName, Splits, hold_out_examples
from .tasks import ImportTask

# Each is a fraction of what remains for training. They give MNIST's proportions, 5 : 1 : 1.
HELD_OUT_FRACTIONS: dict[SplitName, float] = {"test": 1 / 7, "validation": 1 / 6}


def _remove_duplicate_sources(
    sources: Sequence[RawExamples], warnings: list[DataWarning]
) -> list[RawExamples]:
    """Skip repeats within a split. Downloads often contain the same data as IDX and as CSV."""
    unique_sources: list[RawExamples] = []
    for source in sources:
        for other in unique_sources:
            if other.split == source.split and np.array_equal(source.images, other.images):
                template = "{name} was skipped: it contains the same images as {other}."
                warnings.append(
                    DataWarning("duplicate_images", template, name=source.name, other=other.name)
                )
                break
        else:
            unique_sources.append(source)
    return unique_sources


def _concatenate_datasets(datasets: Sequence[Dataset]) -> Dataset:
    if len(datasets) == 1:
        return datasets[0]
    inputs = np.concatenate([data.inputs for data in datasets])
    return datasets[0].replace_examples(inputs, np.concatenate([data.targets for data in datasets]))


def _complete_splits(splits: dict[SplitName, Dataset]) -> Splits:
    """Hold out from the training set each split that `splits` lacks."""
    if "training" not in splits:  # a single file named "test" can still be trained on
        largest_name = max(splits, key=lambda name: (len(splits[name]), name))
        splits["training"] = splits.pop(largest_name)
    check_example_count(len(splits["training"]))
    for name, fraction in HELD_OUT_FRACTIONS.items():
        if name not in splits:
            splits["training"], splits[name] = hold_out_examples(splits["training"], fraction)
    splits["training"].one_hot_pairs = True
    return Splits(splits["training"], splits["validation"], splits["test"]).assign_source_id()


def assemble_splits(
    sources: Sequence[RawExamples], requested_mode: RequestedMode, warnings: list[DataWarning]
) -> ImportTask[tuple[Splits, PreprocessingMode]]:
    """Preprocess the images of `sources`, encode their labels and group them into splits.

    Args:
        sources: The examples of each file. There must be at least one source.
        requested_mode: The preprocessing mode, or "auto" to select one from the images.
        warnings: Receives a warning for each thing that is skipped or changed.

    Returns:
        The splits, and the preprocessing mode that was applied.

    Raises:
        DigitlabError: If the images or labels are invalid, or differ between the sources.
    """
    sources = _remove_duplicate_sources(flatten_images(sources), warnings)
    class_names, labels_by_source = encode_labels(sources, warnings)
    sources = normalize_pixel_ranges(sources)
    if requested_mode != "keep":
        sources = unify_polarity(sources)
    sampled_images = np.vstack([sample_flat_images(source.images) for source in sources])
    mode = select_mode_for_arrays(sampled_images) if requested_mode == "auto" else requested_mode
    input_format = infer_input_format(sampled_images, mode)

    datasets_by_split: dict[SplitName, list[Dataset]] = defaultdict(list)
    for source, labels in zip(sources, labels_by_source, strict=True):
        images = source.images
        if not source.is_preprocessed:
            images = yield from apply_mode(images, mode, input_format)
        data = Dataset(images, labels, class_names, metadata=input_format.to_metadata())
        if is_transposed(data, source.name):
            data = data.replace_examples(transpose_images(images), data.targets)
            template = "The images of {name} were stored transposed, and are now upright."
            warnings.append(DataWarning("transposed_images", template, name=source.name))
        datasets_by_split[source.split].append(data)
    splits = {name: _concatenate_datasets(datasets) for name, datasets in datasets_by_split.items()}
    return _complete_splits(splits), mode
