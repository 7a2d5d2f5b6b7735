"""Imports from a project: precedence over loaded modules, reloading, and an edited library."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from inspect import isclass, isfunction
from pathlib import Path
from types import ModuleType

import digitlab

LIBRARY_PARENT = Path(digitlab.__file__).parent.parent
# These belong to the page, so an edited library shares them with the stock one.
SHARED_MODULE_PREFIXES = "digitlab.app", "digitlab.course", "digitlab.pyplot", "digitlab.simd"
# A project's file does not replace these. Python itself imports the standard ones at start-up.
UNSHADOWED_MODULES = {"__main__", "digitlab", "abc", "codecs", "encodings", "io", "os", "site"}


def get_module_path(module: object) -> Path | None:
    """Return the file of `module`, without calling a `__getattr__` that it may have."""
    file_name = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return Path(file_name) if isinstance(file_name, str) else None


def unload_shadowed_modules(directory: Path) -> None:
    """Unload each module, such as `mnist` or `random`, that a file in `directory` replaces."""
    names = {path.stem for path in directory.glob("*.py")}
    names |= {path.parent.name for path in directory.glob("*/__init__.py")}
    names -= UNSHADOWED_MODULES | set(sys.builtin_module_names)
    for name in [name for name in sys.modules if name.partition(".")[0] in names]:
        del sys.modules[name]


def _rebind_definitions(replacements: dict[int, object], namespace: dict[str, object]) -> None:
    """Update the functions, classes and instances in `namespace`, given new definitions by `id`."""
    for name, value in list(namespace.items()):
        if id(value) in replacements:
            namespace[name] = replacements[id(value)]
        elif isclass(new_class := replacements.get(id(type(value)))):
            try:
                value.__class__ = new_class
            except TypeError, AttributeError:
                continue  # the instance is frozen, or its `__slots__` differ


def reload_modules(modified_paths: set[Path], root: Path) -> None:
    """Execute again each loaded module whose file is in `modified_paths`, and empty that set.

    As with IPython's autoreload, names from `from module import name` and top-level instances
    follow the new definitions. If a module raises, its path stays in `modified_paths`.
    """
    if not modified_paths:
        return
    paths = {name: get_module_path(module) for name, module in sys.modules.items()}
    project_paths = {
        name: path.resolve() for name, path in paths.items() if path and path.is_relative_to(root)
    }
    namespaces = [vars(sys.modules[name]) for name in {*project_paths, "__main__"}]
    # A module enters `sys.modules` for the last time after its imports, so these come first.
    for name, path in project_paths.items():
        if path not in modified_paths or name == "__main__":
            continue
        if not path.exists():
            del sys.modules[name]
            continue
        namespace = vars(sys.modules[name])
        old_definitions = {
            key: value
            for key, value in namespace.items()
            if (isfunction(value) or isclass(value)) and value.__module__ == name
        }
        try:
            exec(compile(path.read_bytes(), path, "exec"), namespace)
        except BaseException:
            namespace.update(old_definitions)  # the next attempt must recognise their users
            raise
        replacements = {
            id(value): namespace[key] for key, value in old_definitions.items() if key in namespace
        }
        for other_namespace in namespaces:
            _rebind_definitions(replacements, other_namespace)
    modified_paths.clear()


def _is_library_module(name: str) -> bool:
    is_in_package = name.partition(".")[0] == "digitlab"
    return is_in_package and not name.startswith(SHARED_MODULE_PREFIXES)


def _swap_library_modules(modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Replace the library's entries in `sys.modules` with `modules`, and return the old ones."""
    previous = {
        name: sys.modules.pop(name) for name in list(sys.modules) if _is_library_module(name)
    }
    sys.modules.update(modules)
    return previous


class EditedLibrary:
    """A second copy of digitlab, in which the files of `root`/digitlab replace the stock ones.

    Every module is imported anew, so that the stock `NN` builds on an edited `Dense`.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._modules: dict[str, ModuleType] = {}

    def find_spec(
        self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not _is_library_module(name):
            return None
        relative_path = Path(*name.split("."))
        for parent in self._root, LIBRARY_PARENT:
            if (path := parent / relative_path / "__init__.py").is_file():
                locations = [str(LIBRARY_PARENT / relative_path)]
                return spec_from_file_location(name, path, submodule_search_locations=locations)
            if (path := parent / relative_path.with_suffix(".py")).is_file():
                return spec_from_file_location(name, path)
        return None

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Within a `with` block, `import digitlab` gives this copy."""
        stock_modules = _swap_library_modules(self._modules)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._modules = _swap_library_modules(stock_modules)
