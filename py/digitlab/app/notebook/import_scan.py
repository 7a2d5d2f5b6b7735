"""Finds the imports of a program, and of the project modules that it reaches, by parsing."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path, PurePosixPath

PIP_INSTALL_PATTERN = re.compile(r"^[ \t]*[%!].*?\bpip3? +install +([^#;&|\n]*)", re.MULTILINE)
RUN_MAGIC_PATTERN = re.compile(r"^[ \t]*%run +(?:-\w+ +)*(\S+)", re.MULTILINE)
IPYTHON_LINE_PATTERN = re.compile(r"^([ \t]*)(?:\w+ *= *)?(?:%+[a-zA-Z]|!(?!=)).*", re.MULTILINE)
REQUIREMENT_NAME_PATTERN = re.compile(r"([A-Za-z0-9][\w.-]*)(?:[\[<>=!~].*)?")
PIP_OPTIONS_WITH_VALUE = {"-r", "-c", "-e", "-f", "-i", "-t", "--requirement", "--index-url"}
# The page provides only the MNIST loaders of these, so the attributes in use matter too.
PARTIAL_MODULES = {"keras", "tensorflow"}


class Necessity(IntEnum):
    """How certain it is that a program fails if an import does."""

    GUARDED = 0  # in a `try` that handles the failure
    CONDITIONAL = 1  # in a function, a branch or a loop, which may never run
    REQUIRED = 2


@dataclass(frozen=True)
class ImportedName:
    dotted_name: str  # "a.b" for both `import a.b` and `from a import b`
    variable: str  # the expression by which the program refers to it
    level: int  # the number of leading dots
    necessity: Necessity


def parse_pip_requirements(source: str) -> list[str]:
    """Return the normalised names in the `%pip install` and `!pip install` lines of `source`."""
    names = []
    for arguments in PIP_INSTALL_PATTERN.findall(source):
        tokens = iter(arguments.split())
        for token in tokens:
            if token in PIP_OPTIONS_WITH_VALUE:
                next(tokens, None)
            elif match := REQUIREMENT_NAME_PATTERN.fullmatch(token.strip("'\"")):
                names.append(re.sub(r"[-_.]+", "-", match[1]).lower())
    return names


def _handles_import_error(node: ast.Try) -> bool:
    return any(
        handler.type is None
        or re.search(r"ImportError|ModuleNotFoundError|Exception\b", ast.unparse(handler.type))
        for handler in node.handlers
    )


def _iterate_imports(node: ast.AST, necessity: Necessity) -> Iterator[ImportedName]:
    match node:
        case ast.Import():
            for alias in node.names:
                yield ImportedName(alias.name, alias.asname or alias.name, 0, necessity)
        case ast.ImportFrom():
            for alias in node.names:
                parts = [part for part in (node.module, alias.name) if part and part != "*"]
                yield ImportedName(
                    ".".join(parts), alias.asname or alias.name, node.level, necessity
                )
        case ast.expr():
            pass
        case _:
            if not isinstance(node, ast.Module | ast.ClassDef | ast.With):
                necessity = min(necessity, Necessity.CONDITIONAL)
            is_guard = isinstance(node, ast.Try) and _handles_import_error(node)
            for child in ast.iter_child_nodes(node):
                is_guarded = is_guard and not isinstance(child, ast.ExceptHandler)
                yield from _iterate_imports(child, Necessity.GUARDED if is_guarded else necessity)


def _iterate_attribute_uses(tree: ast.AST, imports: list[ImportedName]) -> Iterator[ImportedName]:
    """Yield "tensorflow.keras.Sequential" for `tf.keras.Sequential`, for `PARTIAL_MODULES`."""
    imports_by_variable = {
        imported.variable: imported
        for imported in imports
        if imported.dotted_name.partition(".")[0] in PARTIAL_MODULES
    }
    for node in ast.walk(tree) if imports_by_variable else ():
        if isinstance(node, ast.Attribute) and re.fullmatch(r"[\w.]+", text := ast.unparse(node)):
            for variable, imported in imports_by_variable.items():
                if text.startswith(f"{variable}."):
                    dotted_name = imported.dotted_name + text.removeprefix(variable)
                    yield replace(imported, dotted_name=dotted_name)


def _parse_imports(source: str, necessity: Necessity) -> list[ImportedName]:
    """Return nothing for invalid syntax, which the run itself reports."""
    if source.lstrip().startswith("%%writefile"):
        return []
    for text in source, IPYTHON_LINE_PATTERN.sub(r"\1pass", source):
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text)
            imports = list(_iterate_imports(tree, necessity))
            return [*imports, *_iterate_attribute_uses(tree, imports)]
        except SyntaxError, ValueError, RecursionError:
            continue
    return []


class ProjectModules:
    """The `.py` files under `root`. A program can add any directory to `sys.path` as it runs."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._directories_by_name: dict[str, set[Path]] = {}
        for path in root.rglob("*.py"):
            directory = root
            for part in path.relative_to(root).with_suffix("").parts:
                self._directories_by_name.setdefault(part, set()).add(directory)
                directory /= part

    def resolve_import(self, imported: ImportedName, importer: Path) -> list[Path] | None:
        """Return the files that `imported` runs, or None if it is not from the project."""
        parts = imported.dotted_name.split(".")
        if imported.level:
            directories = set(importer.parents[imported.level - 1 : imported.level])
        else:
            directories = self._directories_by_name.get(parts[0], set())
            nearest = next((parent for parent in importer.parents if parent in directories), None)
            directories = {nearest} if nearest else directories
        paths = []
        for directory in directories:
            for part in parts:
                paths += [directory / f"{part}.py", directory / part / "__init__.py"]
                directory /= part
        files = [path for path in paths if path.is_relative_to(self._root) and path.is_file()]
        return files if files or imported.level else None


def find_external_imports(source: str, root: Path, path: str) -> dict[str, Necessity]:
    """Return the dotted names that `source` imports from outside the project, at any depth.

    Args:
        source: A script or a cell.
        root: The project's directory.
        path: The script or notebook, relative to `root`.
    """
    program_path = root / PurePosixPath(path)
    modules: ProjectModules | None = None
    external: dict[str, Necessity] = {}
    visited: dict[Path, Necessity] = {}
    pending = [(source, program_path, Necessity.REQUIRED)]

    def enqueue_file(file: Path, necessity: Necessity) -> None:
        if file not in visited or visited[file] < necessity:
            visited[file] = necessity
            pending.append(
                (file.read_text(encoding="utf-8-sig", errors="replace"), file, necessity)
            )

    for name in RUN_MAGIC_PATTERN.findall(source):
        script = program_path.parent / f"{name.removesuffix('.py')}.py"
        if script.is_file():
            enqueue_file(script, Necessity.REQUIRED)
    while pending:
        text, importer, necessity = pending.pop()
        for imported in _parse_imports(text, necessity):
            modules = modules or ProjectModules(root)  # a cell without imports lists no files
            files = modules.resolve_import(imported, importer)
            for file in files or []:
                enqueue_file(file, imported.necessity)
            if files is None:
                previous = external.get(imported.dotted_name, Necessity.GUARDED)
                external[imported.dotted_name] = max(previous, imported.necessity)
    return external
