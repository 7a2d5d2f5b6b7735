"""Label encoding: from the labels in files to sorted class names and class indices."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import numpy as np

from ..nn import DigitlabError
from ..nn.arrays import Array, create_shape_error, validate_numbers
from .errors import DataWarning, format_names, make_no_labels_error, quote_value
from .examples import RawExamples
from .limits import MAX_CLASS_COUNT, MIN_EXAMPLE_COUNT

DRAWINGS_MARKER = "# digitlab drawings"  # starts a CSV export, whose labels are exact
INTEGER_PATTERN = re.compile(r"-?\d{1,18}")
NUMERIC_LABEL_PATTERN = re.compile(r"[-+]?\d{1,9}([.,]\d*)?([eE][-+]?0?\d)?")
ONE_HOT_SUM_TOLERANCE = 0.01
QMNIST_COLUMN_COUNT = 8  # the digit, then identifiers of its writer and its origin
# A class is rare if the typical class is this many times larger. A class of one example is also
# rare if the typical class has at least MIN_SIZE_FOR_RARE_SINGLETON examples.
RARE_CLASS_RATIO = 20
MIN_SIZE_FOR_RARE_SINGLETON = 4


def normalize_label(value: object) -> str:
    """Return the canonical text of a label: NFC, single spaces, and "7" for 7, 7.0 or 7e0."""
    text = value.decode() if isinstance(value, bytes) else str(value)
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if NUMERIC_LABEL_PATTERN.fullmatch(text):
        number = float(text.replace(",", "."))
        if number.is_integer():
            return str(int(number))
    return text


def sort_class_names(names: Iterable[str]) -> list[str]:
    """Return the integers among `names` in numeric order, then the others in code point order."""

    def get_sort_key(name: str) -> tuple[bool, int, str]:
        is_integer = bool(INTEGER_PATTERN.fullmatch(name))
        return not is_integer, int(name) if is_integer else 0, name

    return sorted(names, key=get_sort_key)


def _reduce_label_columns(labels: Array, name: str) -> Array:
    """Convert a column, one-hot rows or QMNIST's records to labels of shape (examples,)."""
    column_count = labels.shape[1]
    if column_count == 1:
        return labels[:, 0]
    if labels.dtype.kind not in "US":
        row_sums = labels.sum(axis=1, dtype=float)
        if np.abs(row_sums - 1).max() < ONE_HOT_SUM_TOLERANCE:
            return np.asarray(labels.argmax(axis=1))
    has_qmnist_shape = labels.dtype.kind in "iu" and column_count == QMNIST_COLUMN_COUNT
    if has_qmnist_shape and labels[:, 0].max() <= 9 < labels.max():
        return labels[:, 0]
    raise DigitlabError(
        "label_shape",
        "The labels of {name} have {actual} values a row, and are not one-hot. Save one label for "
        "each image.",
        name=name,
        actual=column_count,
    )


def _get_label_texts(source: RawExamples) -> list[str]:
    """Return the normalised label of each example in `source`."""
    labels = source.labels
    if labels.dtype.kind not in "US":
        labels = validate_numbers(labels, source.name)
    if labels.ndim == 2:
        labels = _reduce_label_columns(labels, source.name)
    if labels.shape != (len(source.images),):
        raise create_shape_error(
            f"the labels of {source.name}", labels.shape, (len(source.images),)
        )
    values = labels.tolist()
    text_by_value = {value: normalize_label(value) for value in set(values)}
    return [text_by_value[value] for value in values]


def _merge_case_variants(label_counts: Counter[str]) -> dict[str, str]:
    """Map each label to its most common spelling. Single letters keep their case: A is not a."""
    most_common_spellings: dict[str, str] = {}
    for label, _ in label_counts.most_common():
        if len(label) > 1:
            most_common_spellings.setdefault(label.casefold(), label)
    return {label: most_common_spellings.get(label.casefold(), label) for label in label_counts}


def _find_rare_classes(class_sizes: Counter[str]) -> list[str]:
    # The mean size of the class of a random example, which many tiny classes do not lower.
    typical_size = sum(size * size for size in class_sizes.values()) / class_sizes.total()
    max_rare_size = typical_size / RARE_CLASS_RATIO
    if typical_size >= MIN_SIZE_FOR_RARE_SINGLETON:
        max_rare_size = max(max_rare_size, 1)
    return [name for name, size in class_sizes.items() if size <= max_rare_size]


def _reject_labels(source: RawExamples, labels: Sequence[str], invalid: Collection[str]) -> None:
    """Raise `DigitlabError` for the first of `labels` that is in `invalid`, if there is one."""
    index = next((index for index, label in enumerate(labels) if label in invalid), None)
    if index is None:
        return
    if source.line_numbers:
        raise DigitlabError(
            "non_integer_label_on_line",
            "{name}, line {line}: the label is {actual}, but the other labels are integers.",
            name=source.name,
            line=source.line_numbers[index],
            actual=quote_value(labels[index]),
        )
    raise DigitlabError(
        "non_integer_label",
        "{name} has the rare label {actual}, but the other labels are integers.",
        name=source.name,
        actual=quote_value(labels[index]),
    )


def encode_labels(
    sources: Sequence[RawExamples], warnings: list[DataWarning]
) -> tuple[list[str], list[Array]]:
    """Convert the labels of all `sources` to indices into one sorted list of class names.

    Args:
        sources: The examples of each file.
        warnings: Receives a warning if some classes are rare.

    Returns:
        The class names, and for each source an integer array of shape (examples,).

    Raises:
        DigitlabError: If all labels are distinct, if the number of classes is out of range, or if
            nearly all labels are integers and a few are not.
    """
    labels_by_source = [_get_label_texts(source) for source in sources]
    label_counts = Counter(chain(*labels_by_source))
    is_exact = all(source.has_exact_labels for source in sources)
    if is_exact:
        class_by_label = {label: label for label in label_counts}
    else:
        class_by_label = _merge_case_variants(label_counts)
    class_sizes: Counter[str] = Counter()
    for label, count in label_counts.items():
        class_sizes[class_by_label[label]] += count

    are_row_ids = len(class_sizes) == class_sizes.total() >= MIN_EXAMPLE_COUNT
    if are_row_ids and not is_exact:
        raise make_no_labels_error(sources[0].name)
    if not 2 <= len(class_sizes) <= MAX_CLASS_COUNT:
        raise DigitlabError(
            "class_count",
            "Expected 2 to {limit} different labels, but found {actual}.",
            actual=len(class_sizes),
            limit=MAX_CLASS_COUNT,
        )
    rare_classes = _find_rare_classes(class_sizes)
    non_integers = {name for name in class_sizes if not INTEGER_PATTERN.fullmatch(name)}
    if non_integers and non_integers <= set(rare_classes) and not is_exact:
        for source, labels in zip(sources, labels_by_source, strict=True):
            _reject_labels(source, labels, non_integers)
    if rare_classes:
        template = "These labels have very few examples; check that they are correct: {names}"
        warnings.append(DataWarning("rare_labels", template, names=format_names(rare_classes)))

    class_names = sort_class_names(class_sizes)
    index_by_label = {label: class_names.index(name) for label, name in class_by_label.items()}
    return class_names, [
        np.array([index_by_label[label] for label in labels]) for labels in labels_by_source
    ]
