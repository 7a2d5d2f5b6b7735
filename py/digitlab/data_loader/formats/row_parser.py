"""Parses the rows of delimited text once its separator and its columns are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from ...nn import DigitlabError
from ...nn.arrays import Array
from ..errors import make_encoding_error
from ..tasks import ImportTask
from .base import TableRows
from .cells import Separator, clean_cell, downcast_values, parse_numbers, split_cells, trim_line

CHUNK_CELL_COUNT = 200_000  # cells that are parsed between two opportunities to cancel
NON_INTEGER_CHARACTERS = ".eEnN"  # "n" because some NumPy versions parse "nan" as an integer

type Line = tuple[int, str]  # the line number and the text


@dataclass(frozen=True)
class RowParser:
    """Parses one table.

    Attributes:
        name: The table's name, for messages.
        separator: The separator of its cells.
        column_count: The number of columns in its header.
        is_exact: Whether digitlab wrote it; see `clean_cell`.
        numeric_columns: The columns to parse as numbers. The others remain text.
        required_columns: The columns that may not have empty cells, in ascending order.
    """

    name: str
    separator: Separator
    column_count: int
    is_exact: bool
    numeric_columns: range
    required_columns: Sequence[int]

    def parse_lines(self, lines: Iterator[Line]) -> ImportTask[TableRows]:
        """Parse `lines` in chunks.

        Raises:
            DigitlabError: If a line has an invalid cell or the wrong number of cells.
        """
        line_numbers: list[int] = []
        text_rows: list[list[str]] = []
        numeric_chunks = []
        for chunk in batched(lines, CHUNK_CELL_COUNT // self.column_count + 1, strict=False):
            text_cells, numeric_texts = zip(*map(self._partition_line, chunk), strict=True)
            values = self._parse_with_numpy(numeric_texts)
            numeric_chunks.append(self._parse_each_line(chunk) if values is None else values)
            text_rows += text_cells
            line_numbers += [line_number for line_number, _ in chunk]
            yield None
        text_indices = [i for i in range(self.column_count) if i not in self.numeric_columns]
        text_columns = {
            index: [row[position] for row in text_rows]
            for position, index in enumerate(text_indices)
        }
        return TableRows(line_numbers, numeric_chunks, text_columns)

    def _partition_line(self, line: Line) -> tuple[list[str], str]:
        """Return the text cells of `line`, and its numeric cells as one string for NumPy."""
        start, stop = self.numeric_columns.start, self.numeric_columns.stop
        text = trim_line(line[1], self.separator)
        if "\ufffd" in text:
            raise make_encoding_error(self.name, line[0])
        # Trimming removes empty cells at the end, so they cannot be counted from the right.
        may_end_with_empty_cells = self.column_count - 1 > self.required_columns[-1]
        if '"' in text or may_end_with_empty_cells:
            cells = self._split_complete_row(line)
            numbers = (cell.replace(",", ".") for cell in cells[start:stop])
            return cells[:start] + cells[stop:], (self.separator or " ").join(numbers)
        *leading_cells, remainder = text.split(self.separator, start)
        numeric_text, *trailing_cells = remainder.rsplit(self.separator, self.column_count - stop)
        if self.separator != ",":
            numeric_text = numeric_text.replace(",", ".")
        text_cells = [clean_cell(cell, self.is_exact) for cell in leading_cells + trailing_cells]
        return text_cells, numeric_text

    def _split_complete_row(self, line: Line) -> list[str]:
        """Return a cell for each column, or raise if `line` lacks a required one."""
        line_number, text = line
        cells = split_cells(text, self.separator, self.is_exact)
        last_required = self.required_columns[-1]
        empty_columns = [i for i in self.required_columns if i >= len(cells) or not cells[i]]
        if empty_columns and self.separator and last_required <= text.count(self.separator):
            raise DigitlabError(
                "table_empty_cell",
                "{name}, line {line}: the cell in column {column} is empty. Fill it in, or delete "
                "the line.",
                name=self.name,
                line=line_number,
                column=min(empty_columns) + 1,
            )
        if not last_required < len(cells) <= self.column_count:
            raise DigitlabError(
                "table_ragged",
                "{name}, line {line}: expected {expected} values, as on the other lines, but found "
                "{actual}.",
                name=self.name,
                line=line_number,
                expected=self.column_count,
                actual=len(cells),
            )
        return cells + [""] * (self.column_count - len(cells))

    def _parse_with_numpy(self, numeric_texts: Sequence[str]) -> Array | None:
        """Parse many rows at once, or return None if any of them is irregular."""
        if not all(numeric_texts):  # `loadtxt` would skip an empty line, with a warning
            return None
        all_text = "".join(numeric_texts)
        has_floats = any(character in all_text for character in NON_INTEGER_CHARACTERS)
        dtype = np.float32 if has_floats else np.int32  # integers parse several times faster
        try:
            values = np.loadtxt(
                numeric_texts, dtype, comments=None, delimiter=self.separator, ndmin=2
            )
        except ValueError:
            return None
        expected_shape = (len(numeric_texts), len(self.numeric_columns))
        if values.shape != expected_shape or not np.isfinite(values).all():
            return None
        return downcast_values(values)

    def _parse_each_line(self, lines: Sequence[Line]) -> Array:
        """Parse one cell at a time, which is slow but identifies an invalid one."""
        start, stop = self.numeric_columns.start, self.numeric_columns.stop
        rows = []
        for line in lines:
            cells = self._split_complete_row(line)[start:stop]
            rows.append(parse_numbers(cells, [line[0]] * len(cells), self.name))
        return np.array(rows)
