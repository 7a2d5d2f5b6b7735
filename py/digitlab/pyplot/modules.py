"""The modules that stand for matplotlib in a program's imports."""

from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from .. import pyplot
from . import colors, ticks
from .settings import DEFAULT_SETTINGS, rc, rcdefaults, rcParams
from .unsupported import IGNORED_STYLE, create_unsupported_error

# Tutorials import these without always using them, so only a use raises.
UNSUPPORTED_SUBMODULES = "animation axes figure font_manager gridspec image lines patches"


class _UnsupportedName:
    """Can be imported, and raises when used. `from ... import` would hide an `AttributeError`."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *_args: object, **_kwargs: object) -> NoReturn:
        raise create_unsupported_error(self._name)

    __getattr__ = __getitem__ = __call__


def _create_module(
    name: str, find_attribute: Callable[[str], object] | None = None, /, **attributes: object
) -> ModuleType:
    def get_attribute(attribute: str) -> object:
        if attribute.startswith("_"):
            raise create_unsupported_error(f"{name}.{attribute}")
        if find_attribute:
            return find_attribute(attribute)
        return _UnsupportedName(f"{name}.{attribute}")

    module = ModuleType(name)
    vars(module).update(attributes, __getattr__=get_attribute, __spec__=ModuleSpec(name, None))
    return module


def _find_pylab_attribute(name: str) -> Any:
    if name in pyplot.__all__:
        return getattr(pyplot, name)
    owners = (module for module in (np.random, np) if name in module.__all__)
    return getattr(next(owners, pyplot), name)


def create_modules() -> dict[str, ModuleType]:
    """Return the entries for `sys.modules`."""
    # `from pylab import *` leaves these built-in functions as they are.
    builtin_names = {"abs", "bool", "max", "min", "pow", "round"}
    numpy_names = {*vars(np).keys() & np.__all__, *np.random.__all__} - builtin_names
    pylab_names = [name for name in (*numpy_names, *pyplot.__all__, "np", "plt") if name[0] != "_"]
    pylab = _create_module("pylab", _find_pylab_attribute, np=np, plt=pyplot, __all__=pylab_names)
    submodules = {
        **{name: _create_module(f"matplotlib.{name}") for name in UNSUPPORTED_SUBMODULES.split()},
        "pyplot": pyplot,
        "pylab": pylab,
        "cm": _create_module("matplotlib.cm", lambda name: getattr(pyplot.cm, name)),
        "ticker": _create_module(
            "matplotlib.ticker",
            MaxNLocator=ticks.MaxNLocator,
            MultipleLocator=ticks.MultipleLocator,
            NullLocator=ticks.NullLocator,
        ),
        "style": _create_module("matplotlib.style", lambda _name: IGNORED_STYLE),
        "colors": _create_module(
            "matplotlib.colors", ListedColormap=colors.ListedColormap, to_rgba=colors.to_rgba
        ),
    }
    matplotlib = _create_module(
        "matplotlib",
        **submodules,
        colormaps=pyplot.colormaps,
        rc=rc,
        rcdefaults=rcdefaults,
        rcParams=rcParams,
        rcParamsDefault=dict(DEFAULT_SETTINGS),
        use=IGNORED_STYLE,
    )
    qualified_submodules = {f"matplotlib.{name}": module for name, module in submodules.items()}
    return {"matplotlib": matplotlib, "pylab": pylab, **qualified_submodules}
