"""Executes a notebook's cell: IPython's syntax, and the value of the last expression."""

import ast
import json
import linecache
import re
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from .display import display_note, display_value

CELL_MAGIC_PATTERN = re.compile(r"\s*%%(\w+)(.*)\n?")
# An optional assignment, and then `%magic arguments` or `!command`.
MAGIC_LINE_PATTERN = re.compile(r"(\s*(?:[\w.]+(?:\s*,\s*[\w.]+)*\s*=\s*)?)([%!].*)", re.DOTALL)
HELP_LINE_PATTERN = re.compile(r"(\s*)(\?+[\w.]+|[\w.]+\?+)\s*$")
INSTALL_COMMAND_PATTERN = re.compile(r"[%!]\s*(\S*python3?\S* -m )?(pip3?|conda) install\b")
# Figures always appear in the output, and edited modules are always reloaded.
REDUNDANT_MAGIC_PATTERN = re.compile(r"%(matplotlib|autoreload|(re)?load_ext\s+autoreload)\b")
# The body of these is Python, which runs once. That of any other cell magic is skipped.
PYTHON_CELL_MAGICS = "time", "timeit", "capture", "prun"
TRAILING_SEMICOLON_PATTERN = re.compile(r";[ \t]*(#.*)?\s*\Z")
MAGIC_FUNCTION_NAME = "__run_magic__"

type Namespace = dict[str, Any]


def register_source(source: str, file_name: str) -> None:
    """Let tracebacks quote `source`, for which no file may exist."""
    linecache.cache[file_name] = (len(source), None, source.splitlines(keepends=True), file_name)


def execute_script(source: str | bytes, path: Path, namespace: Namespace) -> None:
    """Execute `source` as `python path` would, including `sys.exit`."""
    namespace["__file__"] = str(path)
    try:
        exec(compile(source, path, "exec"), namespace)
    except SystemExit as exit_request:
        if exit_request.code:
            print(exit_request.code, file=sys.stderr)


def _parse_cell(source: str, file_name: str) -> ast.Module:
    """Parse `source`, with a call in place of each line of IPython's syntax.

    Only a line that Python rejects is replaced, so a `%` in a string or an expression stays.
    """
    lines = source.split("\n")
    while True:
        try:
            return ast.parse("\n".join(lines), file_name)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            match = MAGIC_LINE_PATTERN.match(lines[index]) or HELP_LINE_PATTERN.match(lines[index])
            if not match:
                raise
            prefix, command = match.groups()
            for next_index in range(index + 1, len(lines)):
                if not command.endswith("\\"):
                    break
                command, lines[next_index] = command[:-1] + lines[next_index], ""
            lines[index] = f"{prefix}{MAGIC_FUNCTION_NAME}({command.strip()!r})"


def _evaluate(module: ast.Module, file_name: str, globals_: Namespace, locals_: Any) -> object:
    """Execute `module`, and return the value of its last statement if that is an expression."""
    last_statement = module.body[-1] if module.body else None
    if not isinstance(last_statement, ast.Expr):
        exec(compile(module, file_name, "exec"), globals_, locals_)
        return None
    exec(compile(ast.Module(module.body[:-1]), file_name, "exec"), globals_, locals_)
    return eval(compile(ast.Expression(last_statement.value), file_name, "eval"), globals_, locals_)


@contextmanager
def _print_duration() -> Iterator[None]:
    start_time = time.perf_counter()
    yield
    seconds = time.perf_counter() - start_time
    print(f"Wall time: {seconds:.2f} s" if seconds >= 1 else f"Wall time: {1000 * seconds:.1f} ms")


def _run_file(arguments: list[str], namespace: Namespace) -> None:
    """Implement `%run [-i] file [arguments]`. The file's variables are copied to `namespace`."""
    shares_namespace = arguments[:1] == ["-i"]
    file_name, *script_arguments = arguments[shares_namespace:] or [""]
    path = Path(file_name if Path(file_name).suffix else f"{file_name}.py").resolve()
    if path.suffix == ".ipynb":
        _run_notebook(path, namespace)
        return
    variables = namespace if shares_namespace else {"__name__": "__main__"}
    saved_arguments, sys.argv = sys.argv, [file_name, *script_arguments]
    sys.path.insert(0, str(path.parent))
    try:
        execute_script(path.read_bytes(), path, variables)
    finally:
        sys.argv = saved_arguments
        sys.path.remove(str(path.parent))
        namespace.update(variables)
        namespace.pop("__file__", None)


def _run_notebook(path: Path, namespace: Namespace) -> None:
    for index, cell in enumerate(json.loads(path.read_bytes())["cells"]):
        if cell["cell_type"] == "code":
            execute_cell("".join(cell["source"]), f"{path.name} In[{index + 1}]", namespace)


def _display_skipped_note(command: str) -> None:
    display_note(
        "magic_skipped",
        "Skipped {command}: the page has no shell, and only the common IPython commands.",
        command=command,
    )


def _run_magic(command: str) -> object:
    """Run one line of IPython's syntax in the caller's scope, and return its value."""
    frame = sys._getframe(1)
    name, _, arguments = command.partition(" ")
    if name == "%time":
        with _print_duration():
            module = ast.parse(arguments.strip())
            return _evaluate(module, "<timed>", frame.f_globals, frame.f_locals)
    if name == "%run":
        _run_file(shlex.split(arguments, comments=True), frame.f_globals)
    elif INSTALL_COMMAND_PATTERN.match(command):
        display_note(
            "pip_install",
            "pip does not run here. The page loads packages from Pyodide's distribution instead.",
        )
    elif not REDUNDANT_MAGIC_PATTERN.match(command):
        _display_skipped_note(command)
    return None


def _write_file(arguments: list[str], text: str) -> None:
    """Implement `%%writefile [-a] file`."""
    is_appending = bool({"-a", "--append"} & set(arguments))
    path = Path(arguments[-1] if arguments else "")
    action = "Appending to" if is_appending else "Overwriting" if path.exists() else "Writing"
    with path.open("a" if is_appending else "w", encoding="utf-8") as file:
        file.write(text if text.endswith("\n") else f"{text}\n")
    print(action, path)


def is_writefile_cell(source: str) -> bool:
    return source.lstrip().startswith("%%writefile")


def execute_cell(source: str, file_name: str, namespace: Namespace) -> None:
    """Execute `source` in `namespace`, and display its last expression unless `;` follows it."""
    register_source(source, file_name)
    namespace[MAGIC_FUNCTION_NAME] = _run_magic
    timer: AbstractContextManager[None] = nullcontext()
    if cell_magic := CELL_MAGIC_PATTERN.match(source):
        name, arguments = cell_magic.groups()
        body = source[cell_magic.end() :]
        if name == "writefile":
            _write_file(shlex.split(arguments), body)
            return
        if name not in PYTHON_CELL_MAGICS:
            _display_skipped_note(f"%%{name}")
            return
        if name == "time":
            timer = _print_duration()
        else:
            _display_skipped_note(f"%%{name}")
        source = "\n" * cell_magic[0].count("\n") + body  # retains the line numbers
    module = _parse_cell(source, file_name)
    with timer:
        value = _evaluate(module, file_name, namespace, namespace)
    if value is not None and not TRAILING_SEMICOLON_PATTERN.search(source):
        namespace["_"] = value
        display_value(value, is_expression_value=True)
