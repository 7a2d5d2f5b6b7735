"""Splits lines of delimited text into cells, and parses cells as numbers."""

import csv
import re
from collections.abc import Sequence

import numpy as np

from ...nn import DigitlabError
from ...nn.arrays import Array
from ..errors import quote_value

SEPARATORS = ";\t|,"  # in order of precedence; the comma is last as it may be a decimal mark
MIN_SEPARATOR_COUNT = 3  # a line with fewer is prose
# The most frequent candidate may occur at most this many times as often as the separator.
MAX_SEPARATOR_RATIO = 3
NUMBER_PATTERN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
# An empty cell, a missing value, a spreadsheet error, or text that is too long for a label.
INVALID_LABEL_PATTERN = re.compile(r"|nan?|n/a|null|-?inf|#[A-Z/0]+[!?]|#N/A|.{101,}", re.I)
MISSING_VALUE_PATTERN = re.compile(
    rf"{INVALID_LABEL_PATTERN.pattern}|none|<na>|missing|\\N|[-?.]+", re.I
)
ESCAPED_FORMULA_PATTERN = re.compile(r"'+[-=+@]")
MAX_MAGNITUDE = 3e38  # just below the largest float32

type Separator = str | None  # None stands for any run of spaces


def detect_separator(line: str) -> Separator:
    """Return the first of `SEPARATORS` that is frequent in `line`, or None if none is."""
    min_count = max(MIN_SEPARATOR_COUNT, max(map(line.count, SEPARATORS)) / MAX_SEPARATOR_RATIO)
    return next((separator for separator in SEPARATORS if line.count(separator) >= min_count), None)


def trim_line(line: str, separator: Separator) -> str:
    """Remove trailing empty cells. In `0,0,;` the semicolon is a label; in `0,0;` it is not."""
    content = line.rstrip(f"{SEPARATORS} ")
    if content[-1:].isdigit() and not line.startswith(separator or " ", len(content)):
        return content
    return line.rstrip(f"{separator or ''}\t ")


def clean_cell(cell: str, is_exact: bool = False) -> str:
    """Remove padding, 'single quotes', and the apostrophe that marks text in a spreadsheet.

    If `is_exact`, the only apostrophe that is removed is one that escapes a formula.
    """
    cell = cell.strip(" \t\xa0")
    if not cell.startswith("'"):
        return cell
    if not is_exact and cell.endswith("'", 1):
        return cell[1:-1].strip()
    is_escaped_number = not is_exact and NUMBER_PATTERN.fullmatch(cell, 1)
    return cell[1:] if is_escaped_number or ESCAPED_FORMULA_PATTERN.match(cell) else cell


def split_cells(line: str, separator: Separator, is_exact: bool = False) -> list[str]:
    """Split `line` at `separator`, respecting double quotes, and apply `clean_cell` to each."""
    reader = csv.reader(
        [trim_line(line, separator)], delimiter=separator or " ", skipinitialspace=True
    )
    return [clean_cell(cell, is_exact) for cell in next(reader)]


def make_cell_error(name: str, line_number: int, cell: str) -> DigitlabError:
    """Return the error for an invalid `cell` on a line of the table `name`."""
    return DigitlabError(
        "table_value",
        "{name}, line {line}: expected a number or a label, but found {actual}.",
        name=name,
        line=line_number,
        actual=quote_value(cell),
    )


def downcast_values(values: Array) -> Array:
    """Convert `values` to `uint8` if that is lossless, and otherwise to `float32`."""
    is_in_range = values.min() >= 0 and values.max() <= 255
    is_lossless = is_in_range and (values.astype(np.uint8) == values).all()
    return values.astype(np.uint8 if is_lossless else np.float32)


def parse_numbers(cells: Sequence[str], line_numbers: Sequence[int], name: str) -> Array:
    """Parse `cells`, which may have decimal commas.

    Args:
        cells: The text of each number.
        line_numbers: The line of each cell, for messages.
        name: The table's name, for messages.

    Returns:
        A `uint8` or `float32` array of shape (cells,).

    Raises:
        DigitlabError: If a cell is not a finite number.
    """
    values = []
    for cell, line_number in zip(cells, line_numbers, strict=True):
        value = float(cell.replace(",", ".")) if NUMBER_PATTERN.fullmatch(cell) else None
        if value is None or abs(value) > MAX_MAGNITUDE:
            raise make_cell_error(name, line_number, cell)
        values.append(value)
    return downcast_values(np.array(values))
