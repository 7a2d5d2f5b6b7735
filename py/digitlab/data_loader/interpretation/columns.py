"""Identifies the pixel columns and the label columns of a table."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from itertools import groupby
from math import isqrt
from typing import Literal, NamedTuple

from ...nn import DigitlabError
from ...nn.errors import validate_choice
from ..errors import make_ambiguous_labels_error, make_no_labels_error
from ..examples import LabelColumn
from ..formats.base import Table
from ..limits import MAX_CLASS_COUNT, MIN_EXAMPLE_COUNT, MIN_IMAGE_SIDE
from ..split_names import find_named_split

LABEL_TITLE_PATTERN = re.compile(r"labels?|class|target|y|digit|category|character|nhãn|lớp")
ID_TITLE_PATTERN = re.compile(
    r"(\w+[_ ]?)?id|index|idx|row|no\.?|#|stt|unnamed: 0|file_?(name)?|path|"
)
ZERO_PATTERN = re.compile(r"0+([.,]0*)?(e\+0+)?")
# Columns titled as pixels must outnumber the others, unless there are only this many others.
MAX_OTHER_COLUMN_SURPLUS = 20
MAX_UNTITLED_METADATA_COLUMNS = 3
# A corner pixel is nearly always background, so a column with a more common value is not labels.
MAX_LABEL_MODE_FRACTION = 0.8
# A column resembles the pixel next to it if both statistics are within these bounds.
MIN_DISTINCT_RATIO, MAX_DISTINCT_RATIO = 0.7, 1.4
MAX_MODE_FRACTION_DIFFERENCE = 0.1

type LabelPosition = Literal["first", "last"]
type Column = tuple[str, ...]


class ColumnLayout(NamedTuple):
    """The columns of a table that contain examples.

    Attributes:
        value_columns: The pixels. Unless there are `one_hot_columns`, either the first or the
            last of these is the label.
        one_hot_columns: The columns of one-hot labels, if any.
        label_position: Which end of `value_columns` is the label, if the header determines it.
    """

    value_columns: list[int]
    one_hot_columns: range = range(0)
    label_position: LabelPosition | None = None


class EndColumn(NamedTuple):
    """The first or the last value column, and the pixel column that is adjacent to it."""

    cells: list[str]
    adjacent_pixels: list[float]


class _LabelLikelihood(IntEnum):
    IMPOSSIBLE = 0
    POSSIBLE = 1
    EVENLY_DISTRIBUTED = 2
    TEXT = 3


def is_label_title(title: str) -> bool:
    """Return whether a column's `title` is a common name for labels, in any letter case."""
    return bool(LABEL_TITLE_PATTERN.fullmatch(title.strip().casefold()))


def _is_square_pixel_count(count: int) -> bool:
    return count >= MIN_IMAGE_SIDE**2 and isqrt(count) ** 2 == count


def _is_metadata_column(cells: Sequence[str]) -> bool:
    """Return whether `cells` are all empty, or all distinct like row numbers and file names."""
    return not any(cells) or len(set(cells)) == len(cells) >= MIN_EXAMPLE_COUNT


def _find_titled_pixel_columns(header: list[str]) -> list[int]:
    """Return the longest run of titles that differ only in digits, if its length is a square."""
    templates = [re.sub(r"\d+", "0", title) for title in header]
    runs = (list(run) for _, run in groupby(range(len(header)), templates.__getitem__))
    longest_run = max(runs, key=len, default=[])
    other_count = len(header) - len(longest_run)
    is_dominant = other_count < len(longest_run) + MAX_OTHER_COLUMN_SURPLUS
    return longest_run if is_dominant and _is_square_pixel_count(len(longest_run)) else []


def _is_one_hot_row(cells: Sequence[str]) -> bool:
    nonzero_cells = [cell for cell in cells if not ZERO_PATTERN.fullmatch(cell)]
    return len(nonzero_cells) == 1 and nonzero_cells[0].startswith("1")


def _find_one_hot_layout(columns: list[Column]) -> ColumnLayout | None:
    """Look for one-hot labels after or before a square number of pixels."""
    column_count = len(columns)
    for side in range(isqrt(column_count - 2), MIN_IMAGE_SIDE - 1, -1):
        class_count = column_count - side * side
        if class_count > MAX_CLASS_COUNT:
            break
        for block in range(side * side, column_count), range(class_count):
            if all(map(_is_one_hot_row, zip(*columns[block.start : block.stop], strict=True))):
                return ColumnLayout([i for i in range(column_count) if i not in block], block)
    return None


def _find_label_candidates(
    table: Table, columns: list[Column], pixel_columns: list[int], label_column: LabelColumn
) -> list[int]:
    """Return the non-pixel columns that could be labels, by the strongest available evidence."""
    titles = {
        index: title.casefold()
        for index, title in enumerate(table.header)
        if not pixel_columns[0] <= index <= pixel_columns[-1]
    }
    if requested := [i for i, title in titles.items() if title == str(label_column).casefold()]:
        return requested
    if titled := [index for index, title in titles.items() if is_label_title(title)]:
        return titled
    candidates = []
    for index, title in titles.items():
        is_split_column = all(map(find_named_split, columns[index]))
        is_id_column = ID_TITLE_PATTERN.fullmatch(title) and _is_metadata_column(columns[index])
        if not is_split_column and not is_id_column:
            candidates.append(index)
    return candidates


def _find_layout_from_header(
    table: Table, columns: list[Column], label_column: LabelColumn
) -> ColumnLayout | None:
    pixel_columns = _find_titled_pixel_columns(table.header)
    if not pixel_columns:
        return None
    candidates = _find_label_candidates(table, columns, pixel_columns, label_column)
    if len(candidates) > 1:
        if _find_one_hot_layout([columns[i] for i in sorted(pixel_columns + candidates)]):
            return ColumnLayout(pixel_columns, range(candidates[0], candidates[-1] + 1))
        candidates = [i for i in candidates if not _is_metadata_column(columns[i])] or candidates
    if not candidates:
        raise make_no_labels_error(table.name)
    label_index = candidates[0]
    if len(candidates) > 1:
        if label_column is None:
            first, last = ([table.header[i], *columns[i]] for i in (candidates[0], candidates[-1]))
            raise make_ambiguous_labels_error(table.name, first, last)
        if _resolve_label_position(label_column, table.header) == "last":
            label_index = candidates[-1]
    return ColumnLayout(
        sorted([*pixel_columns, label_index]),
        label_position="first" if label_index < pixel_columns[0] else "last",
    )


def find_column_layout(table: Table, label_column: LabelColumn) -> ColumnLayout:
    """Identify the pixel and label columns from the header and the sample rows of `table`.

    Args:
        table: The table.
        label_column: The user's choice of label column, or None.

    Raises:
        DigitlabError: If there is no label column, if several columns could be the label, or if
            the number of pixels is not a square.
    """
    columns = list(zip(*table.sample_rows, strict=True))
    if layout := _find_layout_from_header(table, columns, label_column):
        return layout
    column_count = len(columns)
    surplus_count = column_count - 1 - isqrt(column_count - 1) ** 2
    outermost_first = dict.fromkeys(
        index
        for offset in range(MAX_UNTITLED_METADATA_COLUMNS)
        for index in (offset, column_count - 1 - offset)
    )
    metadata_columns = [i for i in outermost_first if _is_metadata_column(columns[i])]
    if surplus_count <= min(len(metadata_columns), MAX_UNTITLED_METADATA_COLUMNS):
        ignored_columns = metadata_columns[:surplus_count]
        return ColumnLayout([i for i in range(column_count) if i not in ignored_columns])
    if layout := _find_one_hot_layout(columns):
        return layout
    if _is_square_pixel_count(column_count):
        raise make_no_labels_error(table.name)
    raise DigitlabError(
        "table_width",
        "{name}, line {line}: expected a label and the pixels of a square image, but found "
        "{actual} values.",
        name=table.name,
        line=table.sample_line_number,
        actual=column_count,
    )


def _compute_mode_fraction(values: Sequence[object]) -> float:
    """Return the fraction of `values` that equal the most common one."""
    return max(Counter(values).values()) / len(values)


def _estimate_label_likelihood(column: EndColumn) -> _LabelLikelihood:
    distinct_count = len(set(column.cells))
    if not 1 < distinct_count <= MAX_CLASS_COUNT or _is_metadata_column(column.cells):
        return _LabelLikelihood.IMPOSSIBLE
    if sum(cell[:1].isalpha() for cell in column.cells) > len(column.cells) / 2:
        return _LabelLikelihood.TEXT
    mode_fraction = _compute_mode_fraction(column.cells)
    distinct_ratio = distinct_count / len(set(column.adjacent_pixels))
    mode_fraction_difference = abs(mode_fraction - _compute_mode_fraction(column.adjacent_pixels))
    resembles_pixels = (
        MIN_DISTINCT_RATIO < distinct_ratio < MAX_DISTINCT_RATIO
        and mode_fraction_difference < MAX_MODE_FRACTION_DIFFERENCE
    )
    if mode_fraction < MAX_LABEL_MODE_FRACTION and not resembles_pixels:
        return _LabelLikelihood.EVENLY_DISTRIBUTED
    return _LabelLikelihood.POSSIBLE


def _resolve_label_position(label_column: LabelColumn, titles: Sequence[str]) -> LabelPosition:
    """Convert the position, index or title of the first or last of `titles` to a position."""
    positions: dict[str, LabelPosition] = {
        "first": "first",
        "last": "last",
        "0": "first",
        "-1": "last",
        str(len(titles) - 1): "last",
        titles[0].casefold(): "first",
        titles[-1].casefold(): "last",
    }
    positions.pop("", None)
    return validate_choice("label_column", str(label_column).casefold(), positions)


def find_label_position(
    first: EndColumn, last: EndColumn, titles: list[str], label_column: LabelColumn, name: str
) -> LabelPosition:
    """Decide which end of the value columns is the label, where `ColumnLayout` does not say.

    Args:
        first: All rows of the first value column.
        last: All rows of the last value column.
        titles: The title of each value column; "" for a column without one.
        label_column: The user's choice of label column, or None.
        name: The table's name, for messages.

    Raises:
        DigitlabError: If neither end is the label, or if both are equally likely.
    """
    if label_column is not None:
        return _resolve_label_position(label_column, titles)
    has_label_title = [is_label_title(title) for title in titles]
    if has_label_title[0] != has_label_title[-1]:
        return "first" if has_label_title[0] else "last"
    if any(has_label_title[1:-1]):
        raise DigitlabError(
            "label_among_pixels",
            "{name} has its label column among the pixels. Move it to be the first or the last.",
            name=name,
        )
    first_likelihood, last_likelihood = map(_estimate_label_likelihood, (first, last))
    is_either_likely = max(first_likelihood, last_likelihood) > _LabelLikelihood.POSSIBLE
    if not is_either_likely and any(_is_metadata_column(end.cells) for end in (first, last)):
        raise make_no_labels_error(name)
    if first_likelihood == last_likelihood:
        raise make_ambiguous_labels_error(name, first.cells, last.cells)
    return "first" if first_likelihood > last_likelihood else "last"


def find_pixel_order(titles: list[str]) -> list[int] | None:
    """Return the permutation that restores columns sorted as text (pixel1, pixel10, pixel2).

    Returns None if `titles` are already in order, or are not consecutively numbered.
    """
    matches = (re.fullmatch(r"\D*(\d+)", title) for title in titles)
    numbers = [int(match[1]) for match in matches if match]
    is_permuted = numbers != sorted(numbers) and len(set(numbers)) == len(titles)
    if is_permuted and max(numbers) - min(numbers) == len(titles) - 1:
        return sorted(range(len(titles)), key=numbers.__getitem__)
    return None
