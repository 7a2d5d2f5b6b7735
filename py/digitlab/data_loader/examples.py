"""The intermediate form of imported data, between interpretation and preprocessing."""

from collections.abc import Sequence
from typing import NamedTuple

from ..nn.arrays import Array
from .splits import SplitName

# The `label_column` argument of `read`: "first", "last", or a column's title or index.
type LabelColumn = str | int | None


class RawExamples(NamedTuple):
    """The examples that one source contributes to one split, with the source's own values.

    Attributes:
        name: The file, array or directory, for messages.
        split: The split that the examples belong to.
        images: Shape (examples, ...), with any dtype and range.
        labels: Numbers or text, shape (examples,) or (examples, columns).
        line_numbers: The line of each example, if the source is a table.
        is_preprocessed: Whether the "ink" mode was applied while reading. Large image files are
            preprocessed one at a time, because they would not all fit in memory.
        has_exact_labels: Whether digitlab wrote the labels, which then contain no typing errors.
    """

    name: str
    split: SplitName
    images: Array
    labels: Array
    line_numbers: Sequence[int] = ()
    is_preprocessed: bool = False
    has_exact_labels: bool = False
