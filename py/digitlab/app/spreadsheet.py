"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

EXPORT_FORMAT_VERSION = 1
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel does not decode the file as UTF-8
FORMULA_PREFIXES = ("=", "+", "-", "@")


def escape_cell(text: str) -> str:
    """Return `text` on one line, with an apostrophe before it if it could run as a formula."""
    text = " ".join(text.split())
    # Text that looks escaped is escaped again, so that removing one apostrophe restores it.
    return f"'{text}" if text.lstrip("'").startswith(FORMULA_PREFIXES) else text


def format_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """Return a CSV file with `columns` and a last column, `format_version`.

    Args:
        columns: The header.
        rows: Values by column. A missing value is an empty cell. Pass users' text through
            `escape_cell` first.
    """
    output = io.StringIO()
    writer = csv.DictWriter(output, [*columns, "format_version"], quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({**row, "format_version": EXPORT_FORMAT_VERSION} for row in rows)
    return BYTE_ORDER_MARK + output.getvalue()
