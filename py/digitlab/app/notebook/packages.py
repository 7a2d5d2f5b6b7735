"""Tells the page which packages a program needs. The page downloads and installs them."""

import sys
from collections.abc import Sequence
from importlib import invalidate_caches
from pathlib import Path
from typing import TypedDict

from ..protocol import endpoint
from ..session import Session
from .import_scan import Necessity, find_external_imports, parse_pip_requirements
from .matplotlib_backend import reset_matplotlib
from .mnist_sources import is_provided_module
from .project_files import PROJECT_ROOT

PREINSTALLED_MODULES = {"IPython", "data_loader", "digitlab", "js", "numpy", "pylab", "pyodide"}
# Pyodide has no build of these.
UNAVAILABLE_MODULES = {
    *("cupy", "jax", "keras", "mxnet", "numba", "seaborn"),
    *("tensorflow", "theano", "torch", "torchvision"),
}
# The page has these, or the part that tutorials use. For the rest of one, the imports decide.
PROVIDED_DISTRIBUTIONS = {
    *("digitlab", "keras", "matplotlib", "mnist", "numpy"),
    *("pip", "python-mnist", "tensorflow"),
}
BUILT_IN_MATPLOTLIB_NAMES = {
    *("cm", "colormaps", "colors", "pylab", "pyplot"),
    *("rc", "rcParams", "style", "ticker", "use"),
}

_installed_modules: set[str] = set()


class PackageRequirements(TypedDict):
    modules: list[str]  # top-level names that neither the page nor the project has
    guarded_modules: list[str]  # likewise, but the program handles their absence
    distributions: list[str]  # from `%pip install`
    unavailable: list[str]  # top-level names that the program needs and cannot have
    uses_pyplot: bool


def _is_preinstalled(dotted_name: str) -> bool:
    top_level_name, *other_parts = dotted_name.split(".")
    if top_level_name == "matplotlib":
        return not other_parts or other_parts[0] in BUILT_IN_MATPLOTLIB_NAMES
    return (
        top_level_name in sys.stdlib_module_names
        or top_level_name in PREINSTALLED_MODULES
        or is_provided_module(dotted_name)
    )


def scan_requirements(source: str, root: Path, path: str) -> PackageRequirements:
    """Return what `source`, which is the script or a cell of `path` in `root`, needs."""
    imports = find_external_imports(source, root, path)

    def select_modules(minimum: Necessity) -> set[str]:
        return {
            name.partition(".")[0]
            for name, necessity in imports.items()
            if necessity >= minimum and not _is_preinstalled(name)
        }

    modules = select_modules(Necessity.CONDITIONAL)
    return {
        "modules": sorted(modules - UNAVAILABLE_MODULES),
        "guarded_modules": sorted(select_modules(Necessity.GUARDED) - modules),
        "distributions": sorted(set(parse_pip_requirements(source)) - PROVIDED_DISTRIBUTIONS),
        "unavailable": sorted(select_modules(Necessity.REQUIRED) & UNAVAILABLE_MODULES),
        # pandas plots through matplotlib without the program importing it.
        "uses_pyplot": any(name.startswith(("matplotlib", "pandas", "pylab")) for name in imports),
    }


@endpoint
def find_requirements(_session: Session, path: str, source: str) -> PackageRequirements:
    """Scan a script or a cell. `path` is relative to the project, whose files must be present."""
    return scan_requirements(source, PROJECT_ROOT, path)


@endpoint
def activate_modules(_session: Session, top_level_names: Sequence[str]) -> None:
    """Make a package that was just installed replace the page's substitutes for its modules."""
    for name in list(sys.modules):
        if name.partition(".")[0] in top_level_names:
            del sys.modules[name]
    invalidate_caches()
    _installed_modules.update(top_level_names)
    if "matplotlib" in top_level_names:
        sys.modules.pop("pylab", None)
        reset_matplotlib()


def has_real_matplotlib() -> bool:
    """Return whether the page has installed matplotlib in this sandbox."""
    return "matplotlib" in _installed_modules
