"""The modules that a program finds when it starts."""

import builtins
import sys
from types import ModuleType

from ...pyplot.modules import create_modules
from . import ipython_display
from .display import read_input
from .matplotlib_backend import reset_matplotlib
from .packages import has_real_matplotlib


def _install_ipython() -> None:
    ipython = ModuleType("IPython")
    # pandas and matplotlib call `get_ipython` if this module is loaded, to look for a shell.
    vars(ipython).update(display=ipython_display, get_ipython=lambda: None, version_info=(9, 0))
    sys.modules.update({"IPython": ipython, "IPython.display": ipython_display})


def install_substitutes() -> None:
    """Replace `input`, and make `matplotlib` and `IPython.display` importable."""
    builtins.input = read_input
    _install_ipython()
    if has_real_matplotlib():
        reset_matplotlib()
    else:
        sys.modules.update(create_modules())
