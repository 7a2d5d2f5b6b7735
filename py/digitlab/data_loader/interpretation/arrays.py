"""Pairs arrays of images with arrays of labels, by their names and shapes."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import PurePosixPath

import numpy as np

from ...nn import DigitlabError
from ...nn.arrays import Array
from ..errors import make_no_images_error, make_no_labels_error
from ..examples import RawExamples
from ..split_names import find_named_split, infer_split, normalize_name

LABELS_NAME_PATTERN = re.compile(
    r"(?<![a-z])(y(train|test|val)?|labels?|targets?|arr_1)(?![a-z0-9])"
)
IMAGES_NAME_PATTERN = re.compile(
    r"(?<![a-z])(x(train|test|val)?|im(a?ge?)?s?|data|pixels|arr)(?![a-z])"
)


def _get_base_name(name: str) -> str:
    return normalize_name(PurePosixPath(name).name)


def _is_labels_name(name: str) -> bool:
    return bool(LABELS_NAME_PATTERN.search(_get_base_name(name)))


def _is_generic_images_name(name: str) -> bool:
    """Return whether `name` is like "x" or "train", and so is not the name of a class."""
    base_name = _get_base_name(name)
    return bool(IMAGES_NAME_PATTERN.search(base_name) or find_named_split(base_name))


def _is_labels_array(name: str, array: Array) -> bool:
    if array.ndim == 2:
        return array.shape[1] == 1 or _is_labels_name(name)
    return array.ndim < 2


def _squeeze_examples(array: Array) -> Array:
    """Remove axes of length 1 from each example: (n, 1, 784) and (n, 784, 1) become (n, 784)."""
    if array.ndim < 3:
        return array
    return array.squeeze(tuple(axis for axis in range(1, array.ndim) if array.shape[axis] == 1))


def _label_by_array_names(arrays: Mapping[str, Array], name_prefix: str) -> list[RawExamples]:
    """Treat each array as one class, as in Quick, Draw!'s full_numpy_bitmap_cat.npy."""
    stems = {name: PurePosixPath(name).name.split(".np")[0] for name in arrays}
    leading_fields = zip(*(stem.split("_")[:-1] for stem in stems.values()), strict=False)
    common_fields = takewhile(lambda values: len(set(values)) == 1, leading_fields)
    common_prefix = "".join(f"{values[0]}_" for values in common_fields)
    return [
        RawExamples(
            name=name_prefix + name,
            split=infer_split(name_prefix + str(PurePosixPath(name).parent)),
            images=images,
            labels=np.full(len(images), stems[name].removeprefix(common_prefix)),
        )
        for name, images in arrays.items()
    ]


def _select_closest_names(images_name: str, labels_names: list[str]) -> list[str]:
    """Return the `labels_names` that are most similar to `images_name`; several if they tie."""
    candidates = [name for name in labels_names if _is_labels_name(name)] or labels_names
    similarities = {name: SequenceMatcher(None, images_name, name).ratio() for name in candidates}
    max_similarity = max(similarities.values(), default=0)
    return [name for name in candidates if similarities[name] == max_similarity]


def interpret_arrays(
    arrays: Mapping[str, Array], skipped: dict[str, DigitlabError], name_prefix: str = ""
) -> list[RawExamples]:
    """Pair each array of images with its labels.

    Args:
        arrays: The arrays of one file, or the single arrays of several files, by name.
        skipped: Receives the name of each array that has no counterpart, with the reason.
        name_prefix: Prepended to each name, such as "data.npz/".

    Returns:
        The examples of each array of images.

    Raises:
        DigitlabError: If a split has labels, but not exactly one array of them fits its images.
    """
    image_arrays: dict[str, Array] = {}
    label_arrays: dict[str, Array] = {}
    for name in sorted(arrays):
        array = _squeeze_examples(arrays[name])
        if not _is_labels_array(name, array):
            image_arrays[name] = array
        else:
            is_row_vector = array.ndim == 2 and len(array) == 1
            label_arrays[name] = array[0] if is_row_vector else array
    has_class_names = not all(map(_is_generic_images_name, image_arrays))
    if not label_arrays and len(image_arrays) > 1 and has_class_names:
        return _label_by_array_names(image_arrays, name_prefix)

    sources = []
    unused_names = dict.fromkeys(label_arrays)
    for name, images in image_arrays.items():
        full_name = name_prefix + name
        same_split_names = [
            other
            for other, labels in label_arrays.items()
            if infer_split(other) == infer_split(name) and labels.ndim > 0
        ]
        label_counts = {len(label_arrays[other]) for other in same_split_names}
        if len(images) not in label_counts and images.shape[-1] in label_counts:
            images = np.moveaxis(images, -1, 0)  # the examples were stored as columns
        same_length_names = [
            other
            for other in same_split_names or label_arrays
            if label_arrays[other].shape[:1] == images.shape[:1]
        ]
        matches = _select_closest_names(name, same_length_names)
        # Only a single array of images may take labels whose name indicates another split.
        if not same_split_names and not (matches and len(image_arrays) == 1):
            skipped[full_name] = make_no_labels_error(full_name)
            continue
        if len(matches) != 1:
            raise DigitlabError(
                "unpaired_images",
                "{name} contains {count} images. Expected one array of {count} labels with it, "
                "but found {actual}.",
                name=full_name,
                count=len(images),
                actual=len(matches),
            )
        labels = label_arrays[matches[0]]
        sources.append(RawExamples(full_name, infer_split(full_name), images, labels))
        unused_names.pop(matches[0], None)
    for name in unused_names:
        skipped[name_prefix + name] = make_no_images_error(name_prefix + name)
    return sources
