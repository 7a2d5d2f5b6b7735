"""A data set: two arrays that also read as a sequence of (x, y) pairs."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .arrays import Array, convert_to_floats, create_shape_error, validate_inputs, validate_numbers
from .errors import DigitlabError

Pair = tuple[Array, Any]  # x is a column; y is an integer label or a column of targets

ITERATION_CHUNK_SIZE = 256  # examples converted to floats at a time
TARGET_SUM_TOLERANCE = 1e-4  # well above the rounding error of a float32 sum


def encode_one_hot(labels: Array, class_count: int, dtype: DTypeLike) -> Array:
    """Return an array of shape (class_count, len(labels)) with a single 1 in each column."""
    columns = np.zeros((class_count, len(labels)), dtype)
    columns[labels, np.arange(len(labels))] = 1
    return columns


def create_label_range_error(label: object, class_count: int | None) -> DigitlabError:
    """Return the error for an invalid `label`. `class_count` is None if it is not yet known."""
    return DigitlabError(
        "label",
        "Expected labels to be integers from 0 to {highest}, but got {actual}.",
        actual=str(label),
        highest="(classes - 1)" if class_count is None else class_count - 1,
    )


class Dataset(Sequence[Pair]):
    """Examples with their targets.

    Args:
        inputs: (examples, features), as `uint8` pixels or as finite floats.
        targets: (examples,) labels counted from 0, or (examples, outputs) values from 0 to 1.
        names: `names[label]` is the name of that label. If given, every label needs one.
        one_hot_pairs: Whether a pair's y is a one-hot column rather than an integer label.
        metadata: JSON values about the data. Training copies them to the network.

    Raises:
        DigitlabError: If the arrays are not numeric, or their shapes or the names do not match.
    """

    def __init__(
        self,
        inputs: ArrayLike,
        targets: ArrayLike,
        names: Sequence[str] = (),
        *,
        one_hot_pairs: bool = False,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        self._inputs = validate_inputs(inputs, feature_axis=-1)
        if self._inputs.ndim != 2:
            raise create_shape_error("inputs", self._inputs.shape, "(examples, features)")
        self._targets = _validate_targets(targets, len(self._inputs))
        # After an item is assigned, this list supersedes the arrays until they are next read.
        self._pairs: list[Pair] | None = None
        self.one_hot_pairs = one_hot_pairs
        self.names = tuple(map(str, names))
        self.metadata = dict(metadata or {})
        if self.names and len(self):
            self._validate_names()

    def _validate_names(self) -> None:
        """Raise unless `names` has an entry for each label, or for each column of the targets."""
        name_count = len(self.names)
        if self.targets.ndim == 2:
            if self.targets.shape[1] not in (1, name_count):
                raise create_shape_error("names", (name_count,), self.targets.shape[1:])
        elif not self.has_named_labels:
            raise DigitlabError(
                "label_names",
                "With {count} names, expected labels from 0 to {highest}, but got labels from "
                "{minimum} to {maximum}. Labels are indices into names: if yours start at 1, "
                "subtract 1.",
                count=name_count,
                highest=name_count - 1,
                minimum=int(self.targets.min()),
                maximum=int(self.targets.max()),
            )

    @property
    def inputs(self) -> Array:
        """(examples, features)."""
        self._stack_pairs()
        return self._inputs

    @inputs.setter
    def inputs(self, inputs: Array) -> None:
        self._stack_pairs()
        self._inputs = inputs

    @property
    def targets(self) -> Array:
        """(examples,) labels, or (examples, outputs) values."""
        self._stack_pairs()
        return self._targets

    @targets.setter
    def targets(self, targets: Array) -> None:
        self._stack_pairs()
        self._targets = targets

    def _stack_pairs(self) -> None:
        """Rebuild the arrays from assigned pairs, as pixels and labels if they were before."""
        if self._pairs is None:
            return
        stacked = convert_to_dataset(self._pairs)
        inputs, targets = stacked.inputs, stacked.targets
        if self._inputs.dtype == np.uint8:
            pixels = (inputs * 255 + 0.5).astype(np.uint8)
            if np.array_equal(convert_to_floats(pixels, np.float32), inputs):
                inputs = pixels
        if self._targets.ndim < targets.ndim:
            targets = targets.argmax(axis=1)
        self._inputs, self._targets, self._pairs = inputs, targets, None

    def __len__(self) -> int:
        return len(self._inputs if self._pairs is None else self._pairs)

    @overload
    def __getitem__(self, index: int) -> Pair: ...
    @overload
    def __getitem__(self, index: slice | Array) -> Dataset: ...
    def __getitem__(self, index: int | slice | Array) -> Pair | Dataset:
        if isinstance(index, int | np.integer):
            if self._pairs is not None:
                return self._pairs[int(index)]
            return next(self._iterate_pairs([int(index)]))
        if self._pairs is not None and isinstance(index, slice):
            subset = self.replace_examples(self._inputs[:0], self._targets[:0])
            subset._pairs = self._pairs[index] or None
            return subset
        return self.replace_examples(self.inputs[index], self.targets[index])

    def __setitem__(self, index: int, pair: Pair) -> None:
        """Supports `random.shuffle`. The arrays, which other data sets may share, stay intact."""
        if self._pairs is None:
            self._pairs = list(self)
        self._pairs[index] = pair

    def __iter__(self) -> Iterator[Pair]:
        if self._pairs is not None:
            yield from self._pairs
            return
        for start in range(0, len(self), ITERATION_CHUNK_SIZE):
            yield from self._iterate_pairs(slice(start, start + ITERATION_CHUNK_SIZE))

    def _iterate_pairs(self, rows: slice | list[int]) -> Iterator[Pair]:
        inputs, targets = self.inputs[rows], self.targets[rows]
        x_columns = convert_to_floats(inputs, np.result_type(inputs, np.float32))[..., None]
        if targets.ndim == 1 and not self.one_hot_pairs:
            return zip(x_columns, targets.tolist(), strict=True)
        if targets.ndim == 1:
            targets = np.eye(len(self.names), dtype=np.float32)[targets]
        return zip(x_columns, targets[..., None], strict=True)

    def __add__(self, other: DatasetLike) -> Dataset:
        """Concatenate two data sets. Named labels are matched by name."""
        other = convert_to_dataset(other)
        if other.names != self.names and self.has_named_labels and other.has_named_labels:
            names = list(dict.fromkeys(self.names + other.names))
            return self.reindex_labels(names) + other.reindex_labels(names)
        if (
            self.inputs.shape[1:] != other.inputs.shape[1:]
            or self.targets.shape[1:] != other.targets.shape[1:]
        ):
            return convert_to_dataset([*self, *other])
        inputs = [self.inputs, other.inputs]
        if self.inputs.dtype != other.inputs.dtype:
            dtype = np.result_type(*inputs, np.float32)
            inputs = [convert_to_floats(array, dtype) for array in inputs]
        targets = np.concatenate([self.targets, other.targets])
        return self.replace_examples(np.vstack(inputs), targets)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} examples with {self.inputs.shape[1]} inputs each>"

    def replace_examples(self, inputs: Array, targets: Array) -> Dataset:
        """Return a data set with the same names and metadata. The arrays are not validated."""
        result = copy.copy(self)
        result._inputs, result._targets, result._pairs = inputs, targets, None
        result.metadata = dict(self.metadata)
        return result

    def reindex_labels(self, names: Sequence[str]) -> Dataset:
        """Return a data set whose labels index `names`, which must include all of `self.names`."""
        new_labels = np.array([names.index(name) for name in self.names])
        result = self.replace_examples(self.inputs, new_labels[self.targets])
        result.names = tuple(names)
        return result

    def get_batch(
        self, rows: slice | Array, output_size: int, dtype: DTypeLike
    ) -> tuple[Array, Array]:
        """Return some examples as columns.

        Args:
            rows: A slice, or the indices of the m examples.
            output_size: The number of network outputs. For two or more, labels become one-hot.
            dtype: The float dtype of both results.

        Returns:
            X, (features, m), and Y, (output_size, m).
        """
        inputs = self.inputs[rows] if isinstance(rows, slice) else self.inputs.take(rows, axis=0)
        X = convert_to_floats(inputs, dtype).T
        targets = self.targets[rows]
        if targets.ndim == 1 and output_size > 1:
            return X, encode_one_hot(targets, output_size, dtype)
        return X, targets.reshape(-1, output_size).T.astype(dtype, order="C")

    def require_compatible(self, input_size: int, output_size: int, *, is_softmax: bool) -> None:
        """Raise a `DigitlabError` unless a network of these sizes can train on this data."""
        if len(self) == 0:
            raise DigitlabError("empty_data", "Expected at least one example, but got none.")
        if self.inputs.shape[1] != input_size:
            raise create_shape_error("x", (self.inputs.shape[1], 1), (input_size, 1))
        minimum, maximum = self.targets.min(), self.targets.max()
        extreme_value = minimum if minimum < 0 else maximum
        if self.targets.ndim == 1:
            class_count = max(output_size, 2)
            if minimum < 0 or maximum >= class_count:
                raise create_label_range_error(extreme_value, class_count)
        elif self.targets.shape[1] != output_size:
            raise create_shape_error("y", (self.targets.shape[1], 1), (output_size, 1))
        elif minimum < 0 or maximum > 1:
            raise DigitlabError(
                "target_range",
                "Expected targets from 0 to 1, but got {actual}.",
                actual=float(extreme_value),
            )
        elif is_softmax and not self.is_single_label():
            raise DigitlabError(
                "target_sum", "Expected each softmax target to sum to 1, but some do not."
            )

    @property
    def has_named_labels(self) -> bool:
        """Whether the targets are labels, and each is a valid index into `names`."""
        if self.targets.ndim != 1 or not self.names or not len(self):
            return False
        return bool(self.targets.min() >= 0 and self.targets.max() < len(self.names))

    def is_single_label(self) -> bool:
        """Return whether each example has one class, rather than independent binary targets."""
        if self.targets.ndim == 1:
            return True
        return bool(np.abs(self.targets.sum(axis=1) - 1).max() < TARGET_SUM_TOLERANCE)


DatasetLike = Dataset | Iterable[tuple[ArrayLike, ArrayLike]]


def _validate_targets(values: ArrayLike, example_count: int) -> Array:
    """Return `values` as integer labels, (examples,), or as targets, (examples, outputs)."""
    targets = validate_numbers(values, "y")
    if targets.ndim not in (1, 2) or len(targets) != example_count:
        expected = f"({example_count},) or ({example_count}, outputs)"
        raise create_shape_error("targets", targets.shape, expected)
    if targets.ndim == 2:
        return targets
    if targets.dtype.kind == "f" and (is_fractional := targets % 1 != 0).any():
        raise create_label_range_error(targets[is_fractional][0], None)
    return targets.astype(np.intp, copy=False)


def _stack_targets(vectors: list[Array]) -> Array:
    """Stack each pair's flattened y. Labels that are mixed with longer vectors become one-hot."""
    width = max(map(len, vectors))
    rows = []
    for y in vectors:
        is_label = len(y) == 1 < width and y.item() in range(width)
        rows.append(encode_one_hot(y.astype(np.intp), width, float).ravel() if is_label else y)
    targets = validate_numbers(rows, "y")
    has_probabilities = ((targets > 0) & (targets < 1)).any()
    return targets[:, 0] if width == 1 and not has_probabilities else targets


def convert_to_dataset(data: DatasetLike) -> Dataset:
    """Return a `Dataset` unchanged, or stack an iterable of (x, y) pairs into one.

    Raises:
        DigitlabError: If `data` does not consist of numeric pairs of consistent sizes.
    """
    if isinstance(data, Dataset):
        return data
    try:
        pairs = [(np.ravel(np.asarray(x)), np.ravel(y)) for x, y in data]
    except TypeError, ValueError:
        raise DigitlabError(
            "not_pairs",
            "Expected data as (x, y) pairs, but this {type_name} does not hold them.",
            type_name=type(data).__name__,
        ) from None
    if not pairs:
        return Dataset(np.empty((0, 0)), np.empty(0))
    inputs = [x for x, _ in pairs]
    if len({x.dtype for x in inputs}) > 1:
        # Stacking would promote uint8 pixels to floats without rescaling them.
        inputs = [x / 255 if x.dtype == np.uint8 else x for x in inputs]
    return Dataset(inputs, _stack_targets([y for _, y in pairs]))
