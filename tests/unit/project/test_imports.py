"""Imports point one way, in the package and in the page."""

import ast
import graphlib
import re
import sys

from sitebuild.tools import PACKAGE_DIR, WEB_DIR

SYNTAX_TREES = {
    path: ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE_DIR.rglob("*.py")
}
LIBRARY = {"nn", "data_loader", "recognition", "simd", "fields", "imaging"}
ALLOWED_PYTHON_IMPORTS = {
    "nn": set(),
    "imaging": {"nn"},
    "fields": {"nn"},
    "simd": {"nn"},
    "recognition": {"nn", "imaging"},
    "data_loader": {"nn", "imaging", "recognition"},
    "course": LIBRARY,
    "canvas": {"nn", "recognition"},
    "pyplot": {"nn"},
    "app": LIBRARY | {"course", "canvas", "pyplot", "__init__"},
    "server": set(),
    "cli": {"server"},
    "__init__": LIBRARY,
}
ALLOWED_PAGE_IMPORTS = {
    "lib": {"lib"},
    "worker": {"worker", "lib"},
    "components": {"components", "lib"},
    "features": {"features", "components", "lib"},
}
# Only the sandbox has these NumPy modules, and the functions that import `np.ma` when called.
OMITTED_NUMPY_NAMES = {
    *("char", "fft", "linalg", "ma", "polynomial", "rec", "strings"),
    *("intersect1d", "isin", "setdiff1d", "union1d", "unique"),
    *("median", "nanmedian", "percentile", "quantile"),
}
IMPORT_PATTERN = re.compile(r'(?:from |import[ (])"(\.[^"]+\.ts)"')
TYPE_IMPORT_PATTERN = re.compile(r"(?:import|export) type [^;]*;")


def list_imported_names(path):
    """Yield each name that a Python file imports, anywhere in it, split at its dots."""
    package = ["digitlab", *path.relative_to(PACKAGE_DIR).parts[:-1]]
    for node in ast.walk(SYNTAX_TREES[path]):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = package[: len(package) + 1 - node.level] if node.level else []
            module = parent + (node.module.split(".") if node.module else [])
            yield from ([*module, alias.name] for alias in node.names)


def find_module_file(name_parts):
    path = PACKAGE_DIR.parent.joinpath(*name_parts)
    for candidate in path.with_suffix(".py"), path / "__init__.py":
        if candidate in SYNTAX_TREES:
            return candidate
    return find_module_file(name_parts[:-1])


def get_subpackage(path):
    return path.relative_to(PACKAGE_DIR).parts[0].removesuffix(".py")


def build_page_import_graph():
    """Map each TypeScript file to the files whose values, not only types, it imports."""
    graph = {}
    for path in WEB_DIR.rglob("*.ts"):
        source = TYPE_IMPORT_PATTERN.sub("", path.read_text(encoding="utf-8"))
        graph[path.relative_to(WEB_DIR)] = {
            (path.parent / specifier).resolve().relative_to(WEB_DIR)
            for specifier in IMPORT_PATTERN.findall(source)
        }
    return graph


def test_python_imports_point_one_way():
    graph = {
        path: {
            find_module_file(name) for name in list_imported_names(path) if name[0] == "digitlab"
        }
        for path in SYNTAX_TREES
    }
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle
    for path, imported_paths in graph.items():
        subpackage = get_subpackage(path)
        allowed = {subpackage, *ALLOWED_PYTHON_IMPORTS[subpackage]}
        assert set(map(get_subpackage, imported_paths)) <= allowed, path


def test_nn_needs_only_numpy_and_the_standard_library():
    for path in (PACKAGE_DIR / "nn").rglob("*.py"):
        top_level_names = {name[0] for name in list_imported_names(path)}
        assert top_level_names <= {"digitlab", "numpy", *sys.stdlib_module_names}, path


def test_code_outside_the_sandbox_uses_no_numpy_module_that_the_page_leaves_out():
    for path, tree in SYNTAX_TREES.items():
        if not {"notebook", "pyplot"} & set(path.relative_to(PACKAGE_DIR).parts):
            assert (
                set(re.findall(r"\bnp\.(\w+)", ast.unparse(tree))) & OMITTED_NUMPY_NAMES == set()
            ), path


def test_page_imports_point_one_way():
    graph = build_page_import_graph()
    assert sum(map(len, graph.values())) > 20
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle
    for path, imported_paths in graph.items():
        if allowed := ALLOWED_PAGE_IMPORTS.get(path.parts[0]):
            assert {imported.parts[0] for imported in imported_paths} <= allowed, path


def test_state_does_not_import_views():
    for path, imported_paths in build_page_import_graph().items():
        if "state" in path.parts:
            assert not [imported for imported in imported_paths if "views" in imported.parts], path
