"""Formats an exception in a user's program, with advice for the common ones."""

import re
from itertools import dropwhile
from traceback import TracebackException
from typing import TypedDict

from ...nn import DigitlabError
from ...pyplot.unsupported import UnsupportedAttributeError
from ..protocol import SerializedError, serialize_error
from .mnist_sources.downloads import NoNetworkError
from .mnist_sources.modules import UnavailableAttributeError
from .outdated_code import find_upgrade_advice
from .project_files import PROJECT_ROOT

RUNNER_PATH = "digitlab/app/notebook/"
MAX_TEXT_LENGTH = 30_000  # characters of a traceback or of an exception's message


class ProgramTraceback(TypedDict):
    name: str  # of the exception's class
    value: str  # its message
    text: str
    line: int | None  # the innermost line of the program's own file, from 1
    advice: SerializedError | None


def find_advice(error: BaseException) -> DigitlabError | None:
    """Return a translatable explanation of `error`, if it is a common mistake."""
    if upgrade_advice := find_upgrade_advice(error):
        return upgrade_advice
    match error:
        case DigitlabError():
            return error
        case NoNetworkError() | UnavailableAttributeError():
            return DigitlabError(error.code, "{text}", **error.values, text=error.args[0])
        case ValueError() if type(error).__module__ == DigitlabError.__module__:
            # An edited library has its own `DigitlabError` class.
            code, values = vars(error)["code"], vars(error)["values"]
            return DigitlabError(code, "{text}", **values | {"text": str(error)})
        case MemoryError():
            return DigitlabError(
                "allocation_too_large",
                "This needs more memory than the page has. Check the shapes: (n, 1) combined with "
                "(n,) gives (n, n). Otherwise use float32, or fewer examples at a time.",
            )
        case UnsupportedAttributeError():
            return DigitlabError("unsupported_plot", "{reason}", reason=str(error), name=error.name)
        case SyntaxError(text=str(line)) if line.lstrip().startswith(("%", "!")):
            return DigitlabError(
                "magic_command",
                "Lines that start with % or ! work only in a notebook. Delete this one.",
            )
        case FileNotFoundError():
            return DigitlabError(
                "program_file_not_found",
                "A program sees only its project's files, by paths relative to its own directory. "
                "Add the file to the project. For a data set from Data, use "
                "data_loader.read(name).",
            )
        case ModuleNotFoundError():
            return DigitlabError(
                "module_not_found",
                "{name} is neither installed nor in the project. If no download is offered below, "
                "check the name, or run the project with Python on your computer.",
                name=error.name,
            )
        case ImportError() if "matplotlib" in str(error):  # as when pandas plots
            return DigitlabError("needs_matplotlib", "This needs real matplotlib.")
        case TypeError() if re.search(r"multiply sequence|-: 'list'", str(error)):
            return DigitlabError(
                "list_arithmetic",
                "Arithmetic works on arrays, but not on a whole list. Take the list's items one at "
                "a time, in a for loop.",
            )
        case ValueError() if str(error).startswith("matmul: Input operand 1 has a"):
            return DigitlabError(
                "matmul_shapes",
                "In A @ B, A needs as many columns as B has rows. Print both shapes: are the "
                "operands swapped, is a .T missing, or is a column of biases still there?",
            )
        case ValueError() if re.search(r"not (be )?broadcast", str(error)):
            return DigitlabError(
                "broadcast_shapes",
                "These arrays need equal shapes, or else one must be a single column, such as "
                "(4, 1). [:, :1] gives a column, but [:, 0] does not. If they differ by one, is a "
                "column of biases still there?",
            )
    return None


def _remove_runner_frames(summary: TracebackException) -> None:
    """Remove the frames of this package from `summary` and from its causes."""
    summary.stack[:] = [frame for frame in summary.stack if RUNNER_PATH not in frame.filename]
    for cause in summary.__cause__, summary.__context__:
        if cause:
            _remove_runner_frames(cause)


def describe_exception(error: BaseException, file_name: str) -> ProgramTraceback:
    """Format `error` as Python does, with paths relative to the project's root.

    Args:
        error: What the program raised.
        file_name: The name under which the script or the cell was compiled.
    """
    summary = TracebackException.from_exception(error)
    _remove_runner_frames(summary)
    program_prefixes = file_name, f"{PROJECT_ROOT}/"
    summary.stack[:] = dropwhile(
        lambda frame: not frame.filename.startswith(program_prefixes), summary.stack
    )
    lines = [frame.lineno for frame in summary.stack if frame.filename == file_name]
    if isinstance(error, SyntaxError) and error.filename == file_name:
        lines.append(error.lineno)
        summary.stack.clear()
    advice = find_advice(error)
    return {
        "name": type(error).__name__,
        "value": str(error)[:MAX_TEXT_LENGTH],
        "text": "".join(summary.format()).replace(f'"{PROJECT_ROOT}/', '"')[:MAX_TEXT_LENGTH],
        "line": lines[-1] if lines else None,
        "advice": serialize_error(advice) if advice else None,
    }
