"""The editor's reference data: completions, the starter program and the source of `nn/`."""

import inspect
import re
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path
from typing import TypedDict

import numpy as np

import digitlab

from ... import data_loader, nn
from ..protocol import endpoint
from ..session import Session

CLASSIC_PROGRAM = """from digitlab import NN, data_loader

training_data, validation_data, test_data = data_loader.load()
nn = NN([784, 100, 10])
costs = nn.train(training_data, 30, 100, 3.0)   # epochs, mini_batch_size, eta
print(nn.evaluate(test_data), "/", len(test_data))
"""
RELATIVE_IMPORT_PATTERN = re.compile(r"(?<=^from )\.[\w.]*", re.MULTILINE)
# The docstring of `digitlab.nn` lists its main files in reading order, as "1. network.py".
READING_ORDER_PATTERN = re.compile(r"^ *\d+\. `?(\w+\.py)", re.MULTILINE)


class CompletionEntry(TypedDict):
    name: str
    signature: str  # such as "(x, axis=None)", or empty
    summary: str


class BuiltinPrograms(TypedDict):
    """Source text by program name. The library's files are read-only."""

    starters: dict[str, str]
    library: dict[str, str]


def _format_signature(name: str, value: object, docstring_lines: list[str]) -> str:
    """Return the parameters of `value` without annotations, or an empty string."""
    if not callable(value):
        return ""
    with suppress(TypeError, ValueError):
        parameters = [
            parameter.replace(annotation=parameter.empty)
            for parameter in inspect.signature(value).parameters.values()
            if parameter.name != "self"
        ]
        return str(inspect.Signature(parameters))
    # Some compiled functions state their signature only in the first line of the docstring.
    first_line = docstring_lines[0] if docstring_lines else ""
    return first_line.removeprefix(name) if first_line.startswith(f"{name}(") else ""


def _create_entry(name: str, value: object) -> CompletionEntry:
    docstring = (inspect.getdoc(value) or "") if callable(value) else ""
    lines = [line.strip() for line in docstring.splitlines()]
    summary = next((line for line in lines if line and f"{name}(" not in line), "")
    return {"name": name, "signature": _format_signature(name, value, lines), "summary": summary}


@endpoint
def get_completions(_session: Session) -> dict[str, list[CompletionEntry]]:
    """Return the public names of each namespace, by the name that precedes the dot."""
    from ... import pyplot  # only the sandbox has it
    from ...pyplot.figures import Figure
    from ...pyplot.plot_axes import Axes

    modules = {"digitlab": digitlab, "np": np, "np.random": np.random, "data_loader": data_loader}
    namespaces: dict[str, dict[str, object]] = {
        prefix: {name: getattr(module, name, None) for name in module.__all__}
        for prefix, module in modules.items()
    }
    namespaces["nn"] = {name: getattr(nn.NN, name) for name in dir(nn.NN)}
    namespaces["plt"] = {
        **{name: getattr(Figure, method) for name, method in pyplot.FIGURE_METHODS.items()},
        **{name: getattr(Axes, method) for name, method in pyplot.AXES_METHODS.items()},
        **{name: getattr(pyplot, name) for name in pyplot.FUNCTION_NAMES},
    }
    return {
        prefix: [_create_entry(name, value) for name, value in members.items() if name[0] != "_"]
        for prefix, members in namespaces.items()
    }


def _read_with_absolute_imports(path: Path, package: str) -> str:
    """Return the source of a module of `package`, rewritten so that a copy runs as a program."""
    source = path.read_text(encoding="utf-8")
    return RELATIVE_IMPORT_PATTERN.sub(lambda match: resolve_name(match[0], package), source)


def _read_library_sources() -> dict[str, str]:
    """Return the files of `nn/`: those in its reading order, then the rest, then subpackages."""
    directory = Path(nn.__file__).parent
    main_files = READING_ORDER_PATTERN.findall(nn.__doc__ or "")
    paths = [
        *(directory / name for name in main_files),
        *sorted(directory.glob("[a-z]*.py")),
        *sorted(directory.glob("*/[a-z]*.py")),
    ]
    sources = {}
    for path in dict.fromkeys(paths):
        relative_path = path.relative_to(directory.parent)
        package = ".".join(["digitlab", *relative_path.parent.parts])
        sources[relative_path.as_posix()] = _read_with_absolute_imports(path, package)
    return sources


@endpoint
def get_builtin_programs(_session: Session) -> BuiltinPrograms:
    """Return the programs that the Code view lists besides the user's own."""
    return {"starters": {"classic": CLASSIC_PROGRAM}, "library": _read_library_sources()}
