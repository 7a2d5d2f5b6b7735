"""`Figure`, and the state that all figures of a program share."""

from collections.abc import Callable
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np

from ..nn import DigitlabError
from .artists import MappedDrawable, Text
from .axes_base import GridArea
from .figure_data import FigureData
from .plot_axes import Axes
from .rate_limit import FigureRateLimiter
from .serialization import Colorbar, build_figure
from .settings import rcParams
from .unsupported import IGNORED_STYLE, Artist, check_choice, create_unsupported_error


class PyplotState:
    def __init__(self) -> None:
        self.figure_ids = count()
        self.reset(print, print)

    def reset(
        self,
        display_figure: Callable[[FigureData], object],
        display_note: Callable[[DigitlabError], object],
    ) -> None:
        self.display_figure, self.display_note = display_figure, display_note
        self.rate_limiter = FigureRateLimiter()
        self.is_interactive = False
        self.open_figures: dict[object, Figure] = {}  # by `num`; the last is the current one


state = PyplotState()


def _parse_grid_area(position: tuple[Any, ...]) -> GridArea:
    """Convert `nrows, ncols, index`, or their three digits. `index` can be `(first, last)`."""
    if len(position) < 2:
        digits = str(position[0] if position else 111)
        if not digits.isdigit():
            raise create_unsupported_error(f"Axes at {digits}")
        position = tuple(map(int, digits))
    row_count, column_count = map(int, position[:2])
    indices = np.ravel(position[2]).astype(int) - 1
    if indices.min() < 0 or indices.max() >= row_count * column_count:
        raise ValueError(f"index must be from 1 to {row_count * column_count}, not {position[2]}")
    rows, columns = (sorted(values.tolist()) for values in divmod(indices, column_count))
    return GridArea(
        Fraction(rows[0], row_count),
        Fraction(rows[-1] + 1, row_count),
        Fraction(columns[0], column_count),
        Fraction(columns[-1] + 1, column_count),
    )


FULL_AREA = _parse_grid_area(())


class Figure(Artist):
    """A grid of `Axes`."""

    def __init__(self, number: object, figsize: Any = None) -> None:
        self._id, self.number = next(state.figure_ids), number
        self.set_size_inches(rcParams["figure.figsize"] if figsize is None else figsize)
        self.canvas, self.manager = self, IGNORED_STYLE  # for `fig.canvas.draw()` and the like
        self.clf()

    def clf(self) -> None:
        """Remove the title and all axes."""
        self._title = Text()
        self.axes: list[Axes] = []
        self.current_axes: Axes | None = None

    clear = clf

    def set_size_inches(self, w: Any, h: float | None = None, forward: bool = True) -> None:
        self._size = tuple(map(float, w if h is None else (w, h)))

    def get_axes(self) -> list[Axes]:
        return list(self.axes)

    def delaxes(self, ax: Axes) -> None:
        self.axes.remove(ax)
        if ax is self.current_axes:
            self.current_axes = self.axes[-1] if self.axes else None

    def add_subplot(
        self,
        *position: Any,
        projection: str | None = None,
        polar: bool = False,
        sharex: Axes | None = None,
        sharey: Axes | None = None,
        frameon: bool = True,
        **properties: object,
    ) -> Axes:
        """Add axes at `nrows, ncols, index`, with `index` from 1, or at their digits, as in 121."""
        check_choice("projection", "polar" if polar else projection, None, "rectilinear")
        self.current_axes = axes = Axes(self, _parse_grid_area(position))
        self.axes.append(axes)
        for name, other in ("xaxis", sharex), ("yaxis", sharey):
            if other:
                axes.share_axis(name, other)
        axes.set(**properties)
        return axes

    def select_subplot(self, *position: Any, **options: Any) -> Axes:
        """Make the axes at `position` current, adding them if there are none."""
        area = _parse_grid_area(position)
        axes = next((axes for axes in self.axes if axes.area == area), None)
        self.current_axes = axes = axes or self.add_subplot(*position, **options)
        return axes

    def subplots(
        self,
        nrows: int = 1,
        ncols: int = 1,
        *,
        sharex: bool | str = False,
        sharey: bool | str = False,
        squeeze: bool = True,
        subplot_kw: dict[str, Any] | None = None,
        **_style: object,
    ) -> Any:
        """Add axes, and return them as an array of shape (nrows, ncols), squeezed by default."""
        grid = np.empty((nrows, ncols), object)
        for index, (row, column) in enumerate(np.ndindex(nrows, ncols)):
            grid[row, column] = axes = self.add_subplot(nrows, ncols, index + 1, **subplot_kw or {})
            sources = {True: (0, 0), "all": (0, 0), "row": (row, 0), "col": (0, column)}
            for name, mode in ("xaxis", sharex), ("yaxis", sharey):
                if mode in sources:
                    axes.share_axis(name, grid.item(sources[mode]))
        return grid.squeeze()[()] if squeeze else grid

    def gca(self) -> Axes:
        """Return the current axes, creating them if there are none."""
        return self.current_axes or self.add_subplot()

    def gci(self) -> MappedDrawable | None:
        """Return the latest image or color-mapped scatter plot, preferring the current axes."""
        candidates = [self.current_axes, *reversed(self.axes)]
        return next(
            (axes.current_image for axes in candidates if axes and axes.current_image), None
        )

    def suptitle(self, t: object, **_style: object) -> Text:
        """Set the title of the figure."""
        self._title.set_text(t)
        return self._title

    def colorbar(self, mappable: Any = None, cax: Any = None, ax: Any = None, **style: Any) -> Any:
        """Show the scale of an image's or scatter plot's colors, to the right of its axes."""
        mappable = mappable or self.gci()
        if mappable is None or mappable.mapping is None:
            raise RuntimeError("colorbar needs an image, or a scatter plot with values in c")
        check_choice("cax", cax, None)
        check_choice("boundaries", style.get("boundaries") is not None, False)
        owners = (axes for axes in self.axes if any(item is mappable for item in axes.drawables))
        owner = next(owners, None) or self.gca()
        owner.colorbar = colorbar = Colorbar(mappable.mapping)
        colorbar.set_label(style.get("label"))
        if style.get("ticks") is not None:
            colorbar.set_ticks(style["ticks"])
        return colorbar

    def draw(self) -> None:
        """Send the figure to the page, where it replaces its previous drawing."""
        visible_axes = [axes for axes in self.axes if axes.is_visible]
        if not visible_axes:
            return
        # `plt.xticks([])` before `plt.subplot` leaves empty axes beneath the grid.
        used_axes = [axes for axes in visible_axes if axes.drawables or axes.area != FULL_AREA]
        figure = build_figure(
            self._id, self._title.get_text(), self._size, used_axes or visible_axes
        )
        state.rate_limiter.wait_for_capacity(figure)
        state.display_figure(figure)

    show = draw_idle = draw

    def savefig(self, fname: object, **_options: object) -> None:
        """Show the figure, with a note that saving it needs real matplotlib."""
        # This usually follows training, so raising would discard the result.
        self.draw()
        state.display_note(
            DigitlabError(
                "savefig_needs_matplotlib",
                "savefig needs real matplotlib, so {name} was not written.",
                name=str(fname),
            )
        )
