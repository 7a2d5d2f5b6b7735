"""CSV and similar text: finds the separator, the header and the first row of a numeric table."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ...nn import DigitlabError
from ..errors import make_no_images_error
from ..labels import DRAWINGS_MARKER
from ..limits import MAX_IMAGE_SIDE, MIN_IMAGE_SIDE, check_data_size
from ..streams import BLOCK_SIZE
from ..tasks import ImportTask
from .base import InputFile, Table, TableRows
from .cells import (
    MISSING_VALUE_PATTERN,
    NUMBER_PATTERN,
    SEPARATORS,
    Separator,
    detect_separator,
    make_cell_error,
    split_cells,
)
from .row_parser import Line, RowParser

MAX_CELL_LENGTH = 40  # characters, on average over a line
MAX_LINE_LENGTH = MAX_CELL_LENGTH * MAX_IMAGE_SIDE**2
SAMPLE_LINE_COUNT = 60  # lines from which the layout is inferred
MIN_ROW_LENGTH = MIN_IMAGE_SIDE**2 + 1  # cells: the smallest image and its label
# A row is numeric if more than this fraction of its first cells are numbers.
MIN_NUMERIC_FRACTION = 0.7
SAMPLE_CELL_COUNT = 50
# Shorter rows of consecutive integers may be examples, and not a header of column indices.
MIN_INDEX_HEADER_LENGTH = 9
# In a file without numeric rows, a row of at least this many cells is reported as invalid.
MIN_REPORTED_ROW_LENGTH = 17
MAX_HEADER_LINE_COUNT = 3  # a header, and titles above it
COMMENT_PREFIXES = ("# ", "##", "```")


def _make_unknown_format_error(name: str) -> DigitlabError:
    return DigitlabError(
        "unknown_format",
        "{name} is not in a supported format. Expected IDX, CSV (as UTF-8), .npz, .npy, "
        "mnist.pkl.gz, or a directory or zip of images with one directory for each label.",
        name=name,
    )


def _read_nonempty_lines(file: InputFile) -> Iterator[Line]:
    """Yield each line that has at least one non-empty cell."""
    character_count = line_number = 0
    with io.TextIOWrapper(file.stream, encoding="utf-8-sig", errors="replace") as text:
        while block := text.read(BLOCK_SIZE) + text.readline(MAX_LINE_LENGTH):
            character_count += len(block)
            check_data_size(file.name, character_count)
            for line in block.removesuffix("\n").split("\n"):
                line_number += 1
                if len(line) >= MAX_LINE_LENGTH:
                    raise _make_unknown_format_error(file.name)
                if line.strip(f'{SEPARATORS}" \xa0'):
                    yield line_number, line.strip(" ")


def _is_index_header(cells: list[str]) -> bool:
    """Return whether the columns are titled with consecutive integers, as pandas titles them."""
    if len(cells) < MIN_INDEX_HEADER_LENGTH:
        return False
    inner_cells = cells[2:-1]  # an index column or a label column may have another title
    return any(
        inner_cells == [str(first + offset) for offset in range(len(inner_cells))]
        for first in range(4)
    )


def _is_numeric_row(cells: list[str]) -> bool:
    if len(cells) < MIN_ROW_LENGTH:
        return False
    sampled_cells = cells[:SAMPLE_CELL_COUNT]
    number_count = sum(bool(NUMBER_PATTERN.fullmatch(cell)) for cell in sampled_cells)
    return number_count > MIN_NUMERIC_FRACTION * len(sampled_cells) and not _is_index_header(cells)


def _is_number_or_missing(cell: str) -> bool:
    return bool(NUMBER_PATTERN.fullmatch(cell) or MISSING_VALUE_PATTERN.fullmatch(cell))


def _is_incomplete_row(line: str, separator: Separator) -> bool:
    """Return whether `line` is an example with missing values, and not a title or a header."""
    cells = split_cells(line, separator)
    if len(cells) == 1:  # a label, then empty cells; or a title that a spreadsheet padded
        return False
    if len(cells) < MIN_ROW_LENGTH:
        return all(map(_is_number_or_missing, cells))
    inner_cells = cells[1:-1]  # either end may be a label
    is_padded_title = not any(inner_cells) and not NUMBER_PATTERN.fullmatch(cells[0])
    has_missing_value = any(map(MISSING_VALUE_PATTERN.fullmatch, inner_cells))
    return (
        has_missing_value and all(map(_is_number_or_missing, inner_cells)) and not is_padded_title
    )


def _is_comment(line: str) -> bool:
    """Return whether `line` is a comment or a Markdown fence, and not an example labelled `# 1`."""
    if not line.startswith(COMMENT_PREFIXES):
        return False
    separator = detect_separator(line)
    is_row = _is_numeric_row(split_cells(line, separator)) or _is_incomplete_row(line, separator)
    return not is_row


def _find_header(
    lines: list[Line], separator: Separator, column_count: int
) -> tuple[list[str], int]:
    """Return the header (or []) among the `lines` above the numeric rows, and the next index.

    Every line from that index on is a row, so that an invalid one is reported and not skipped.
    """
    rows = [split_cells(text, separator) for _, text in lines]
    incomplete_indices = [
        index for index, (_, text) in enumerate(lines) if _is_incomplete_row(text, separator)
    ]
    # A header may omit the title of an index column, or have titles for two empty columns.
    candidates = [
        index
        for index, row in enumerate(rows)
        if column_count - 1 <= len(row) <= column_count + 2 and index not in incomplete_indices
    ]
    if not candidates:
        return [], min(incomplete_indices, default=len(lines))
    with_distinct_titles = [i for i in candidates if len(set(rows[i])) > column_count / 2]
    header_index = with_distinct_titles[-1] if with_distinct_titles else candidates[0]
    return rows[header_index], header_index + 1


def _make_no_rows_error(lines: list[Line], name: str) -> DigitlabError:
    """Return the most specific error for a file whose first `lines` include no numeric row."""
    all_text = "".join(text for _, text in lines)
    if "\0" in all_text or all_text.startswith(("{", "[", "<")):  # binary, JSON or markup
        return _make_unknown_format_error(name)
    for line_number, text in lines:
        separator = detect_separator(text)
        if separator and _is_incomplete_row(text, separator):
            cells = split_cells(text, separator)
            missing_cells = [cell for cell in cells if MISSING_VALUE_PATTERN.fullmatch(cell)]
            if len(cells) >= MIN_REPORTED_ROW_LENGTH and missing_cells:
                return make_cell_error(name, line_number, missing_cells[0])
    if 0 < len(lines) <= MAX_HEADER_LINE_COUNT and detect_separator(lines[-1][1]):
        return DigitlabError(
            "header_only", "{name} has a header, but no examples. Save it with its rows.", name=name
        )
    return make_no_images_error(name) if "," in all_text else _make_unknown_format_error(name)


def read_file(file: InputFile) -> Table:
    """Infer the layout of the table in `file` from its first lines.

    Raises:
        DigitlabError: If those lines include no numeric row.
    """
    all_lines = _read_nonempty_lines(file)
    first_lines = list(islice(all_lines, 1))
    is_exact = any(text.lstrip('"').startswith(DRAWINGS_MARKER) for _, text in first_lines)
    lines = (line for line in chain(first_lines, all_lines) if not _is_comment(line[1]))
    sample_lines = list(islice(lines, SAMPLE_LINE_COUNT))
    if sample_lines and "\0" in sample_lines[0][1]:
        raise _make_unknown_format_error(file.name)

    separators = [detect_separator(text) for _, text in sample_lines]
    rows = [
        split_cells(text, separator, is_exact)
        for (_, text), separator in zip(sample_lines, separators, strict=True)
    ]
    numeric_indices = [index for index, cells in enumerate(rows) if _is_numeric_row(cells)]
    if not numeric_indices:
        raise _make_no_rows_error(sample_lines, file.name)
    [(separator, _)] = Counter(separators[index] for index in numeric_indices).most_common(1)
    [(row_length, _)] = Counter(len(rows[index]) for index in numeric_indices).most_common(1)
    titles, first_row_index = _find_header(
        sample_lines[: numeric_indices[0]], separator, row_length
    )
    header = [""] * (row_length - len(titles)) + titles  # R writes no title for its row numbers

    def read_rows(numeric_columns: range, required_columns: Sequence[int]) -> ImportTask[TableRows]:
        parser = RowParser(
            file.name, separator, len(header), is_exact, numeric_columns, required_columns
        )
        return parser.parse_lines(chain(sample_lines[first_row_index:], lines))

    return Table(
        name=file.name,
        header=header,
        header_line_number=sample_lines[first_row_index - 1][0] if titles else 0,
        sample_rows=[
            rows[index] + [""] * (len(header) - len(rows[index]))
            for index in numeric_indices
            if row_length <= len(rows[index]) <= len(header)
        ],
        sample_line_number=sample_lines[numeric_indices[0]][0],
        has_exact_labels=is_exact,
        read_rows=read_rows,
    )
