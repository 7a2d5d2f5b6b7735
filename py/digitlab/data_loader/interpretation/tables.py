"""Interprets a table as one image and its label in each row."""

import re
from collections.abc import Iterable

import numpy as np

from ...nn.arrays import Array
from ..errors import make_encoding_error
from ..examples import LabelColumn, RawExamples
from ..formats.base import Table, TableRows
from ..formats.cells import INVALID_LABEL_PATTERN, NUMBER_PATTERN, make_cell_error, parse_numbers
from ..split_names import find_named_split, infer_split
from ..tasks import ImportTask
from .columns import (
    ColumnLayout,
    EndColumn,
    find_column_layout,
    find_label_position,
    find_pixel_order,
)

# "NA" is a missing value if any of this many labels is a number. Otherwise it may be a name.
LABEL_SAMPLE_SIZE = 99
MAX_SPLIT_COLUMN_VALUES = 4  # as in "train", "val", "PublicTest" and "PrivateTest"


def _decode_one_hot_labels(table: Table, rows: TableRows, columns: range) -> list[str]:
    cells_by_class = [rows.text_columns[index] for index in columns]
    values = np.array(
        [parse_numbers(cells, rows.line_numbers, table.name) for cells in cells_by_class]
    )
    is_one_hot = ((values != 0).sum(axis=0) == 1) & (values.max(axis=0) == 1)
    if not is_one_hot.all():
        row_index = int(is_one_hot.argmin())
        row_text = " ".join(cells[row_index] for cells in cells_by_class)
        raise make_cell_error(table.name, rows.line_numbers[row_index], row_text)
    # Titles such as "cat" and "dog" are class names; "label_0" and "label_1" are not.
    titles = [table.header[index] for index in columns]
    are_class_names = len({re.sub(r"\d", "", title) for title in titles}) == len(titles)
    return [titles[index] if are_class_names else str(index) for index in values.argmax(axis=0)]


def _check_labels(table: Table, labels: list[str], line_numbers: list[int]) -> None:
    """Raise `DigitlabError` for the first label that is empty or is a missing value."""
    has_numeric_labels = any(map(NUMBER_PATTERN.fullmatch, labels[:LABEL_SAMPLE_SIZE]))
    for label, line_number in zip(labels, line_numbers, strict=True):
        if not INVALID_LABEL_PATTERN.fullmatch(label):
            continue
        is_name = label.lower() == "na" and not has_numeric_labels
        if not is_name and not (table.has_exact_labels and label):
            raise make_cell_error(table.name, line_number, label)


def _separate_label_column(
    table: Table, rows: TableRows, layout: ColumnLayout, label_column: LabelColumn
) -> tuple[Array, list[str], list[int]]:
    """Return the images, the labels and the indices of the pixel columns.

    Both end columns were read as text. One is the label, and the other is a corner pixel.
    """
    columns, chunks = layout.value_columns, rows.numeric_chunks
    first, last = (
        EndColumn(
            rows.text_columns[columns[end]],
            np.concatenate([chunk[:, end] for chunk in chunks]).tolist(),
        )
        for end in (0, -1)
    )
    titles = [table.header[index] for index in columns]
    position = layout.label_position or find_label_position(
        first, last, titles, label_column, table.name
    )
    is_label_first = position == "first"
    labels, corner_cells = (
        (first.cells, last.cells) if is_label_first else (last.cells, first.cells)
    )
    corner_pixels = parse_numbers(corner_cells, rows.line_numbers, table.name)
    _check_labels(table, labels, rows.line_numbers)

    # The chunks are copied straight into the result, to avoid a third copy of the pixels.
    dtype = np.result_type(corner_pixels.dtype, *{chunk.dtype for chunk in chunks})
    images = np.empty((len(labels), len(columns) - 1), dtype)
    images[:, -1 if is_label_first else 0] = corner_pixels
    np.concatenate(chunks, out=images[:, :-1] if is_label_first else images[:, 1:])
    return images, labels, columns[1:] if is_label_first else columns[:-1]


def _group_by_split_column(source: RawExamples, columns: Iterable[list[str]]) -> list[RawExamples]:
    """Divide `source` by the first of `columns` that names each row's split, if there is one."""
    for cells in columns:
        values = set(cells)
        if len(values) > MAX_SPLIT_COLUMN_VALUES or not all(map(find_named_split, values)):
            continue
        split_by_value = {value: infer_split(value) for value in values}
        row_splits = np.array([split_by_value[cell] for cell in cells])
        groups = []
        for split in sorted(set(split_by_value.values())):
            indices = np.flatnonzero(row_splits == split)
            line_numbers = [source.line_numbers[index] for index in indices.tolist()]
            images, labels = source.images[indices], source.labels[indices]
            groups.append(RawExamples(source.name, split, images, labels, line_numbers))
        return groups
    return [source]


def interpret_table(table: Table, label_column: LabelColumn) -> ImportTask[list[RawExamples]]:
    """Read the examples in `table`.

    Args:
        table: A table whose rows have not been read yet.
        label_column: The user's choice of label column, or None.

    Returns:
        The examples of each split in the table.

    Raises:
        DigitlabError: If the label column cannot be identified, or a row is invalid.
    """
    layout = find_column_layout(table, label_column)
    value_columns, one_hot_columns = layout.value_columns, layout.one_hot_columns
    if any("\ufffd" in table.header[index] for index in one_hot_columns):  # they name the classes
        raise make_encoding_error(table.name, table.header_line_number)
    known_pixel_columns = value_columns if one_hot_columns else value_columns[1:-1]
    numeric_columns = range(known_pixel_columns[0], known_pixel_columns[-1] + 1)
    required_columns = {*value_columns, *one_hot_columns}
    rows = yield from table.read_rows(numeric_columns, sorted(required_columns))

    if one_hot_columns:
        labels = _decode_one_hot_labels(table, rows, one_hot_columns)
        images, pixel_columns = np.concatenate(rows.numeric_chunks), value_columns
    else:
        images, labels, pixel_columns = _separate_label_column(table, rows, layout, label_column)
    if pixel_order := find_pixel_order([table.header[index] for index in pixel_columns]):
        images = images[:, pixel_order]
    source = RawExamples(
        name=table.name,
        split=infer_split(table.name),
        images=images,
        labels=np.array(labels),
        line_numbers=rows.line_numbers,
        has_exact_labels=table.has_exact_labels,
    )
    other_columns = (
        cells for index, cells in rows.text_columns.items() if index not in required_columns
    )
    return _group_by_split_column(source, other_columns)
