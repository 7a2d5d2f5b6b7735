"""Resets the interpreter between programs, which is much faster than restarting it."""

import os
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from .project_modules import get_module_path

# Imported before the snapshot, so that programs need not import them anew on each run.
PRELOADED_MODULES = (
    "numpy.random",
    "random",
    "math",
    "time",
    "digitlab.canvas",
    "digitlab.data_loader.importer",
)
SITE_PACKAGES = Path(np.__file__).parent.parent


def _is_installed_package(name: str) -> bool:
    return name == "digitlab" or (SITE_PACKAGES / name).is_dir()


def _iterate_digitlab_classes() -> Iterator[type]:
    for name, module in sys.modules.items():
        if name.startswith("digitlab"):
            for value in vars(module).values():
                if isinstance(value, type) and value.__module__.startswith("digitlab"):
                    yield value


class InterpreterSnapshot:
    """The global state that a program is likely to change.

    The copies are shallow, so this guards against accidents and is not a security boundary.
    """

    def __init__(self, project_root: Path) -> None:
        self._project_root = project_root
        for name in PRELOADED_MODULES:
            import_module(name)
        self._modules = dict(sys.modules)
        self._module_namespaces = [
            (vars(module), dict(vars(module)))
            for module in sys.modules.values()
            if isinstance(module, ModuleType)
        ]
        self._class_attributes = {cls: dict(vars(cls)) for cls in _iterate_digitlab_classes()}
        self._import_path = list(sys.path)
        self._environment_variables = dict(os.environ)
        self._recursion_limit = sys.getrecursionlimit()
        self._warning_filters = list(warnings.filters)
        self._numpy_error_settings = np.geterr()
        self._numpy_print_options = dict(np.get_printoptions())
        self._numpy_print_options.pop("override_repr", None)

    def restore_module_attributes(self) -> None:
        """Undo assignments such as `np.exp = 2`, and retain what the program has added."""
        for namespace, saved_namespace in self._module_namespaces:
            namespace.update(saved_namespace)
        sys.setrecursionlimit(self._recursion_limit)

    def restore_all(self) -> None:
        """Restore everything in the snapshot, and reseed the global random generators."""
        self.restore_module_attributes()
        self._delete_added_module_attributes()
        self._restore_classes()
        self._restore_imports()
        os.environ.clear()
        os.environ.update(self._environment_variables)
        warnings.filters = list(self._warning_filters)
        np.seterr(**self._numpy_error_settings)
        np.set_printoptions(**self._numpy_print_options)  # type: ignore[arg-type]
        np.random.seed()
        import_module("random").seed()

    def _delete_added_module_attributes(self) -> None:
        for namespace, saved_namespace in self._module_namespaces:
            for name in namespace.keys() - saved_namespace.keys():
                if not isinstance(namespace[name], ModuleType):  # not a submodule imported since
                    del namespace[name]

    def _restore_classes(self) -> None:
        for cls, saved_attributes in self._class_attributes.items():
            for name in vars(cls).keys() - saved_attributes.keys():
                delattr(cls, name)
            for name, saved_value in saved_attributes.items():
                if vars(cls).get(name) is not saved_value:
                    setattr(cls, name, saved_value)

    def _restore_imports(self) -> None:
        """Unload what programs have imported, except for what cannot be imported twice."""
        added_names = sys.modules.keys() - self._modules.keys()
        top_level_names = {name.partition(".")[0] for name in added_names}
        packages = set(filter(_is_installed_package, top_level_names))
        # A package such as pandas retains references to the standard modules that it imported.
        retains_stdlib = bool(packages - {"numpy", "digitlab"})
        for name in added_names:
            top_level_name, path = name.partition(".")[0], get_module_path(sys.modules[name])
            is_persistent = (
                top_level_name in packages
                or name.startswith(("pyodide", "_"))
                or (retains_stdlib and top_level_name in sys.stdlib_module_names)
            )
            if not is_persistent or (path and path.is_relative_to(self._project_root)):
                del sys.modules[name]
        sys.modules.update(self._modules)
        sys.path[:] = self._import_path
        sys.path_importer_cache.clear()  # it has resolved the relative entries of `sys.path`
