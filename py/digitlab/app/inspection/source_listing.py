"""The source code of a function that is running, for display beside its values."""

import inspect
from collections.abc import Callable
from typing import TypedDict


class SourceListing(TypedDict):
    path: str
    first_line_number: int
    lines: list[str]
    highlighted_indices: list[int]


def create_source_listing(function: Callable[..., object], fragment: str = "") -> SourceListing:
    """Return the source of `function`.

    Args:
        function: A Python function or method.
        fragment: The lines of the body that contain this text are highlighted. By default all are.
    """
    lines, first_line_number = inspect.getsourcelines(function)
    code = inspect.unwrap(function).__code__
    # The signature and the docstring compile to no instructions, except on the first line.
    body_line_numbers = [n for *_, n in code.co_lines() if n and n > code.co_firstlineno]
    body_start = min(body_line_numbers, default=first_line_number) - first_line_number
    return {
        "path": function.__module__.replace(".", "/") + ".py",
        "first_line_number": first_line_number,
        "lines": [line.rstrip() for line in lines],
        "highlighted_indices": [
            index
            for index, line in enumerate(lines)
            if index >= body_start and line.strip() and fragment in line
        ],
    }
