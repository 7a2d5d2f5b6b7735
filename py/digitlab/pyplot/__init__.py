"""A subset of `matplotlib.pyplot` for programs in the page, which draws the figures.

Names and parameters are matplotlib's. An argument that only styles a plot may be ignored. Any other
is implemented, or raises `UnsupportedAttributeError`.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ..nn import DigitlabError
from .artists import AxesImage
from .colors import ColormapRegistry, get_cmap, load_color_tables
from .figure_data import FigureData
from .figures import Figure, state
from .plot_axes import Axes
from .plot_axis import Axis
from .settings import rc, rcdefaults, rcParams
from .ticks import MaxNLocator, MultipleLocator, NullLocator
from .unsupported import IGNORED_STYLE, STYLE_METHODS, create_unsupported_error

_AXES_FUNCTIONS = """plot semilogx semilogy loglog scatter bar barh hist fill_between imshow
    contourf axhline axvline text annotate legend grid axis cla margins autoscale tick_params"""
# Functions that call a method of the current axes or the current figure, with that method's name.
AXES_METHODS = {name: name for name in _AXES_FUNCTIONS.split()}
AXES_METHODS |= {name: f"set_{name}" for name in ("title", "xlabel", "ylabel")}
AXIS_METHODS = {name: f"set_{name}" for name in ("xscale", "yscale")}
FIGURE_METHODS = {name: name for name in ("gca", "gci", "clf", "suptitle", "colorbar", "savefig")}
FIGURE_METHODS |= {"subplot": "select_subplot"}
_FUNCTIONS = """figure gcf subplots axes sca matshow xlim ylim xticks yticks clim set_cmap gray setp
    draw pause show close ion ioff isinteractive"""
FUNCTION_NAMES = _FUNCTIONS.split()

__all__ = ["cm", "get_cmap", "rc", "rcParams", "rcdefaults", "style"]
__all__ += ["MaxNLocator", "MultipleLocator", "NullLocator"]
__all__ += [*FUNCTION_NAMES, *AXES_METHODS, *AXIS_METHODS, *FIGURE_METHODS, *STYLE_METHODS]

cm = colormaps = ColormapRegistry()
style = switch_backend = IGNORED_STYLE


def reset_state(
    display_figure: Callable[[FigureData], object],
    display_note: Callable[[DigitlabError], object] = print,
) -> None:
    """Discard all figures and settings, and pass output to the two functions from now on."""
    state.reset(display_figure, display_note)
    rcdefaults()


def figure(
    num: object = None, figsize: Any = None, *_args: object, clear: bool = False, **_style: object
) -> Figure:
    """Make the figure `num` current, or a new one if there is no such figure, and return it."""
    if num is None:
        num = 1 + max((key for key in state.open_figures if isinstance(key, int)), default=0)
    key = num.number if isinstance(num, Figure) else num
    state.open_figures[key] = current = state.open_figures.pop(key, None) or Figure(key, figsize)
    if clear:
        current.clf()
    return current


def gcf() -> Figure:
    """Return the current figure, creating one if there is none."""
    return next(reversed(state.open_figures.values()), None) or figure()


def subplots(nrows: int = 1, ncols: int = 1, **options: Any) -> tuple[Figure, Any]:
    """Create a figure, and return it with its axes, as an array unless there is only one."""
    new_figure = figure(**options)
    return new_figure, new_figure.subplots(nrows, ncols, **options)


def axes(*position: Any, **options: Any) -> Axes:
    """Add axes that fill the current figure."""
    return gcf().add_subplot(*position, **options)


def sca(ax: Axes) -> None:
    """Make `ax` the current axes."""
    figure(ax.figure).current_axes = ax


def matshow(A: Any, fignum: object = None, **options: Any) -> AxesImage:
    """Show a matrix in a new figure, or in the current one if `fignum` is 0."""
    return (gcf() if fignum == 0 else figure(fignum)).gca().matshow(A, **options)


def xlim(left: Any = None, right: Any = None, **limits: Any) -> tuple[float, float]:
    """Set the limits of the x axis if any are given, and return them."""
    if left is None and right is None and not limits:
        return gcf().gca().get_xlim()
    return gcf().gca().set_xlim(left, right, **limits)


def ylim(bottom: Any = None, top: Any = None, **limits: Any) -> tuple[float, float]:
    """Set the limits of the y axis if any are given, and return them."""
    if bottom is None and top is None and not limits:
        return gcf().gca().get_ylim()
    return gcf().gca().set_ylim(bottom, top, **limits)


def _update_ticks(axis: Axis, ticks: Any, labels: Any, options: dict[str, Any]) -> tuple[Any, Any]:
    if ticks is not None:
        axis.set_ticks(ticks, labels, **options)
    elif labels is not None:
        raise TypeError("labels cannot be set without ticks")
    axis.tick_style.set_rotation(options.get("rotation", axis.tick_style.rotation))
    return axis.get_ticklocs(), axis.get_ticklabels()


def xticks(ticks: Any = None, labels: Any = None, **options: Any) -> tuple[Any, Any]:
    """Set the positions, labels or rotation of the x ticks."""
    return _update_ticks(gcf().gca().xaxis, ticks, labels, options)


def yticks(ticks: Any = None, labels: Any = None, **options: Any) -> tuple[Any, Any]:
    """Set the positions, labels or rotation of the y ticks."""
    return _update_ticks(gcf().gca().yaxis, ticks, labels, options)


def clim(vmin: Any = None, vmax: float | None = None) -> None:
    """Set the color limits of the current image."""
    if (image := gcf().gci()) is None:
        raise RuntimeError("clim needs an image")
    image.set_clim(vmin, vmax)


def set_cmap(cmap: Any) -> None:
    """Set the default colormap, and that of the current image."""
    rcParams["image.cmap"] = get_cmap(cmap)
    if state.open_figures and (image := gcf().gci()):
        image.set_cmap(cmap)


def gray() -> None:
    """Set the colormap to "gray"."""
    set_cmap("gray")


def setp(obj: Any, *pairs: Any, **properties: object) -> None:
    """Set properties of one object or of several."""
    for artist in np.array(obj, object).flat:
        artist.set(**dict(zip(pairs[::2], pairs[1::2], strict=True)), **properties)


def draw() -> None:
    """Draw the current figure."""
    if state.open_figures:
        gcf().draw()


def pause(interval: float) -> None:
    """Draw all open figures, and then sleep for `interval` seconds."""
    show(block=False)
    time.sleep(interval)


def show(block: bool | None = None) -> None:
    """Draw all open figures, and close them unless `block` is False or `ion()` is in effect."""
    open_figures = list(state.open_figures.values())
    if block or (block is None and not state.is_interactive):
        close("all")  # first, so that a figure that cannot be drawn raises only once
    for open_figure in open_figures:
        open_figure.draw()


def close(fig: object = None) -> None:
    """Close `fig`, which is a figure, its `num` or "all". By default, close the current figure."""
    target = gcf() if fig is None else fig
    state.open_figures = {
        key: open_figure
        for key, open_figure in state.open_figures.items()
        if target not in ("all", key, open_figure)
    }


def ion() -> None:
    """Turn interactive mode on, in which `show` leaves the figures open."""
    state.is_interactive = True


def ioff() -> None:
    """Turn interactive mode off."""
    state.is_interactive = False


def isinteractive() -> bool:
    """Return whether interactive mode is on."""
    return state.is_interactive


def __getattr__(name: str) -> Callable[..., object]:
    if name in STYLE_METHODS:
        return IGNORED_STYLE
    if method_name := AXES_METHODS.get(name) or AXIS_METHODS.get(name):
        return lambda *args, **kwargs: getattr(gcf().gca(), method_name)(*args, **kwargs)
    if name in FIGURE_METHODS:
        return lambda *args, **kwargs: getattr(gcf(), FIGURE_METHODS[name])(*args, **kwargs)
    if not name.startswith("_") and name in load_color_tables()["colormaps"]:
        return lambda: set_cmap(name)
    raise create_unsupported_error(f"plt.{name}")
