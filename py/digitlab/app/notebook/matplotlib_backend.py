"""A backend for real matplotlib that displays each figure as a PNG, as Jupyter's does.

It imports matplotlib only on use, because the package is installed on request.
"""

import base64
import io
import os
import sys
from importlib import import_module

from .display import display_mime_bundle

BACKEND_NAME = f"module://{__name__}"
REGISTRY_MODULE = "matplotlib._pylab_helpers"  # loaded only by real matplotlib


def __getattr__(name: str) -> object:
    if name == "FigureCanvas":
        # matplotlib reads this attribute, and then copies the module's namespace.
        globals()[name] = import_module("matplotlib.backends.backend_agg").FigureCanvasAgg
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def close_figures() -> None:
    if REGISTRY_MODULE in sys.modules:
        sys.modules[REGISTRY_MODULE].Gcf.destroy_all()


def show(*, block: bool | None = None) -> None:
    """Display and close every open figure. matplotlib calls this for `plt.show()`."""
    if REGISTRY_MODULE not in sys.modules:
        return
    registry = sys.modules[REGISTRY_MODULE].Gcf
    try:
        for manager in sorted(registry.get_all_fig_managers(), key=lambda manager: manager.num):
            figure, png = manager.canvas.figure, io.BytesIO()
            if figure.get_children() == [figure.patch]:
                continue  # nothing was drawn
            figure.savefig(png, format="png", bbox_inches="tight", dpi="figure")
            image = base64.b64encode(png.getvalue()).decode()
            display_mime_bundle({"text/plain": repr(figure), "image/png": image})
    finally:
        close_figures()


def reset_matplotlib() -> None:
    """Select this backend, and discard the figures and settings of an earlier program."""
    os.environ["MPLBACKEND"] = BACKEND_NAME
    close_figures()
    if "matplotlib" in sys.modules:
        sys.modules["matplotlib"].rcdefaults()
        sys.modules["matplotlib"].use(BACKEND_NAME)
