"""`Axes`: the plotting calls. Names and parameters are matplotlib's."""

from functools import partial
from typing import Any

import numpy as np

from .artists import AxesImage, Line2D, PathCollection, Polygon, Text
from .bars import BarAxes
from .colors import ColorMapping, to_rgba_array
from .line_style import apply_line_style
from .plot_axis import to_array
from .settings import rcParams
from .ticks import find_ticks
from .unsupported import check_choice, check_style_options, create_unsupported_error

DEFAULT_CONTOUR_INTERVAL_COUNT = 8
CONTOUR_STEP_MULTIPLES = 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10
CONTOUR_RESOLUTION = 400  # pixels on each side


def _check_equal_lengths(x: Any, y: Any) -> None:
    if len(x) != len(y):
        raise ValueError(f"x and y must have the same length, but have {len(x)} and {len(y)}")


class Axes(BarAxes):
    """One plot of a figure."""

    def _plot_columns(self, data: list[Any], fmt: str, options: dict[str, Any]) -> list[Line2D]:
        y = self.yaxis.convert(data[-1])
        x = self.xaxis.convert(data[0] if len(data) == 2 else np.arange(len(y)))
        _check_equal_lengths(x, y)
        if max(x.ndim, y.ndim) > 2:
            raise ValueError(f"x and y can be at most 2D, but have shapes {x.shape} and {y.shape}")
        x, y = np.broadcast_arrays(np.atleast_2d(x.T), np.atleast_2d(y.T))
        label: Any = options.get("label")
        labels = list(label) if np.ndim(label) and len(x) > 1 else [label] * len(x)
        lines = [Line2D(xs, ys) for xs, ys in zip(x, y, strict=True)]
        for line, label in zip(lines, labels, strict=True):
            apply_line_style(
                line, fmt, options | {"label": label}, partial(self._take_color, "line")
            )
        self.drawables += lines
        is_finite = np.isfinite(x) & np.isfinite(y)
        self.xaxis.range.include(x[is_finite])
        self.yaxis.range.include(y[is_finite])
        return lines

    def plot(self, *args: Any, **options: Any) -> list[Line2D]:
        """Plot lines or markers from groups of `[x], y, [format]`, one line for each column."""
        check_style_options("plot", {"data": options.get("data")})
        lines, remaining = [], list(args)
        while remaining:
            data = [remaining.pop(0)]
            if remaining and not isinstance(remaining[0], str):
                data.append(remaining.pop(0))
            fmt = remaining.pop(0) if remaining and isinstance(remaining[0], str) else ""
            lines += self._plot_columns(data, fmt, options)
        return lines

    def semilogx(self, *args: Any, **options: Any) -> list[Line2D]:
        """Plot with a logarithmic x axis."""
        self.xaxis.set_scale("log")
        return self.plot(*args, **options)

    def semilogy(self, *args: Any, **options: Any) -> list[Line2D]:
        """Plot with a logarithmic y axis."""
        self.yaxis.set_scale("log")
        return self.plot(*args, **options)

    def loglog(self, *args: Any, **options: Any) -> list[Line2D]:
        """Plot with two logarithmic axes."""
        self.xaxis.set_scale("log")
        return self.semilogy(*args, **options)

    def _add_reference_line(self, line: Line2D, is_horizontal: bool, options: Any) -> Line2D:
        apply_line_style(line, "", options, lambda: "C0")
        line.is_x_in_data, line.is_y_in_data = not is_horizontal, is_horizontal
        axis, values = (self.yaxis, line.ys) if is_horizontal else (self.xaxis, line.xs)
        low, high = sorted(axis.range.get_limits())
        axis.range.include(values)
        axis.range.is_stale = not low <= values[0] <= high
        self.drawables.append(line)
        return line

    def axhline(self, y: Any = 0, xmin: float = 0, xmax: float = 1, **options: Any) -> Line2D:
        """Draw a horizontal line across the axes."""
        line = Line2D(np.array([xmin, xmax], float), self.yaxis.convert(y).repeat(2))
        return self._add_reference_line(line, True, options)

    def axvline(self, x: Any = 0, ymin: float = 0, ymax: float = 1, **options: Any) -> Line2D:
        """Draw a vertical line across the axes."""
        line = Line2D(self.xaxis.convert(x).repeat(2), np.array([ymin, ymax], float))
        return self._add_reference_line(line, False, options)

    def scatter(
        self,
        x: Any,
        y: Any,
        s: Any = None,
        c: Any = None,
        marker: str | None = None,
        cmap: Any = None,
        *,
        vmin: float | None = None,
        vmax: float | None = None,
        **options: Any,
    ) -> PathCollection:
        """Plot markers with areas `s`. `c` holds colors, or values to map through `cmap`."""
        xs, ys = self.xaxis.convert(x).ravel(), self.yaxis.convert(y).ravel()
        _check_equal_lengths(xs, ys)
        areas = (
            to_array(rcParams["lines.markersize"] ** 2 if s is None else s).astype(float).ravel()
        )
        if len(areas) not in (1, len(xs)):
            raise ValueError(f"s has {len(areas)} sizes for {len(xs)} points")
        points = PathCollection(xs, ys, areas, marker or "o")
        colors = [options.pop(name, None) for name in ("color", "facecolor", "facecolors")]
        if c is not None and to_array(c).dtype.kind in "biuf" and np.size(c) == len(xs):
            points.values = to_array(c).astype(float).ravel()
            points.mapping = ColorMapping(points.values, cmap, vmin, vmax)
            self.current_image = points
        else:
            color = next((color for color in (c, *colors) if color is not None), None)
            if isinstance(color, str) and color == "none":  # hollow markers are drawn filled
                color = options.get("edgecolors", options.get("edgecolor"))
            points.color = to_rgba_array(self._take_color("patch") if color is None else color)
            if c is not None and len(points.color) not in (1, len(xs)):
                raise ValueError(f"c has {len(points.color)} colors for {len(xs)} points")
        self._add_drawable("scatter", points, options)
        is_finite = np.isfinite(xs) & np.isfinite(ys)
        self.xaxis.range.include(xs[is_finite])
        self.yaxis.range.include(ys[is_finite])
        return points

    def fill_between(self, x: Any, y1: Any, y2: Any = 0, **options: Any) -> Polygon:
        """Fill the area between the curves `y1` and `y2`."""
        curves = self.xaxis.convert(x), self.yaxis.convert(y1), self.yaxis.convert(y2)
        xs, first, second = np.broadcast_arrays(*curves)
        if np.isnan(xs + first + second).any():
            raise create_unsupported_error("fill_between() with missing values")
        polygon = Polygon(np.append(xs, xs[::-1]), np.append(first, second[::-1]))
        color = options.pop("facecolor", options.pop("color", None))
        polygon.color = self._take_color("patch") if color is None else color
        self._add_drawable("fill_between", polygon, options)
        self.xaxis.range.include(polygon.xs)
        self.yaxis.range.include(polygon.ys)
        return polygon

    def _add_image(self, name: str, image: AxesImage, options: dict[str, Any]) -> None:
        self._add_drawable(name, image, options)
        self.current_image = image
        for axis, edges in (self.xaxis, image.x_edges), (self.yaxis, image.y_edges):
            axis.range.include(np.array(edges, float), edges)

    def imshow(
        self,
        X: Any,
        cmap: Any = None,
        *,
        aspect: Any = None,
        vmin: float | None = None,
        vmax: float | None = None,
        origin: str | None = None,
        extent: Any = None,
        **options: Any,
    ) -> AxesImage:
        """Show values of shape (height, width), or colors of shape (height, width, 3 or 4)."""
        image = AxesImage(X)
        image.mapping = ColorMapping(image.values, cmap, vmin, vmax)
        height, width = image.values.shape[:2]
        is_upper = (origin or rcParams["image.origin"]) == "upper"
        if extent is None:
            extent = (
                -0.5,
                width - 0.5,
                *((height - 0.5, -0.5) if is_upper else (-0.5, height - 0.5)),
            )
        left, right, bottom, top = map(float, extent)
        image.x_edges, image.y_edges = (left, right), (top, bottom) if is_upper else (bottom, top)
        self._add_image("imshow", image, options)
        self.set_aspect(aspect or rcParams["image.aspect"])
        for axis, limits in (self.xaxis, (left, right)), (self.yaxis, (bottom, top)):
            if axis.range.is_automatic:
                axis.range.set_limits(*limits, is_automatic=True)
        return image

    def matshow(self, Z: Any, **options: Any) -> AxesImage:
        """Show a matrix, with its column numbers on top."""
        options = {"origin": "upper", "aspect": "equal", **options}
        image = self.imshow(Z, **options)
        self.is_x_axis_on_top = True
        self.xaxis.has_integer_ticks = self.yaxis.has_integer_ticks = True
        return image

    def contourf(
        self, *args: Any, levels: Any = None, cmap: Any = None, **options: Any
    ) -> AxesImage:
        """Plot filled contours of `[X, Y], Z, [levels]` on an evenly spaced grid."""
        has_coordinates = len(args) > 2
        z = to_array(args[2 if has_coordinates else 0]).astype(float)
        levels = args[-1] if len(args) in (2, 4) else levels
        x, y = map(np.asarray, args[:2]) if has_coordinates else map(np.arange, z.shape[::-1])
        for grid in np.broadcast_to(x, z.shape), np.broadcast_to(y.T, z.shape[::-1]):
            if not np.allclose(grid, np.linspace(grid[0, 0], grid[0, -1], grid.shape[1])):
                raise create_unsupported_error("contourf() on an uneven grid")
        if not np.ndim(levels):
            levels = _find_levels(
                z, DEFAULT_CONTOUR_INTERVAL_COUNT if levels is None else levels + 1
            )
        levels = np.asarray(levels, float)
        centers = (levels[:-1] + levels[1:]) / 2
        z = _interpolate_rows(_interpolate_rows(z).T).T
        band_centers = centers[(np.searchsorted(levels, z) - 1).clip(0, len(centers) - 1)]
        image = AxesImage(np.where((z >= levels[0]) & (z <= levels[-1]), band_centers, np.nan))

        vmin, vmax = options.pop("vmin", None), options.pop("vmax", None)
        image.mapping = ColorMapping(levels, cmap, vmin, vmax)
        image.x_edges = float(x.flat[0]), float(x.flat[-1])
        image.y_edges = float(y.flat[0]), float(y.flat[-1])
        image.zorder = 1
        self._add_image("contourf", image, options)
        return image

    def text(self, x: Any, y: Any, s: object, fontdict: Any = None, **style: Any) -> Text:
        """Write `s` at a position in data coordinates, or with `transform=ax.transAxes`."""
        transform = style.pop("transform", self.transData)
        check_choice("transform", transform, self.transData, self.transAxes)
        x, y = self.xaxis.convert(x).item(), self.yaxis.convert(y).item()
        text = Text(x, y, s, fontdict=fontdict, **style)
        text.is_x_in_data = text.is_y_in_data = transform == self.transData
        self.drawables.append(text)
        return text

    def annotate(
        self,
        text: object,
        xy: Any,
        xytext: Any = None,
        xycoords: str = "data",
        textcoords: str | None = None,
        arrowprops: object = None,
        **style: Any,
    ) -> Text:
        """Label the point `xy`. An arrow is drawn as a line."""
        check_choice("textcoords", textcoords, None, xycoords, "offset points")
        is_offset = textcoords == "offset points"
        x, y = xy if xytext is None or is_offset else xytext
        label = self.text(x, y, text, transform=xycoords, **style)
        if is_offset and xytext is not None:
            label.offset = xytext
        elif arrowprops is not None:
            line = Line2D(self.xaxis.convert([x, xy[0]]), self.yaxis.convert([y, xy[1]]))
            line.linewidth, line.has_legend_symbol = 0.8, False
            line.is_x_in_data = line.is_y_in_data = label.is_x_in_data
            self.drawables.append(line)
        return label


def _find_levels(z: Any, interval_count: int) -> Any:
    """Return evenly spaced round values that enclose `z`."""
    low, high = np.nanmin(z), np.nanmax(z)
    high = high if high > low else low + 1
    step = np.diff(find_ticks(low, high, interval_count, False, CONTOUR_STEP_MULTIPLES))[0]
    levels = step * np.arange(np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9) + 1)
    levels[0], levels[-1] = min(levels[0], low), max(levels[-1], high)  # against rounding errors
    return levels


def _interpolate_rows(z: Any) -> Any:
    """Resample `z` linearly at the centers of `CONTOUR_RESOLUTION` rows."""
    positions = (np.arange(CONTOUR_RESOLUTION) + 0.5) / CONTOUR_RESOLUTION * (len(z) - 1)
    indices = positions.astype(int)
    return z[indices] + (z[indices + 1] - z[indices]) * (positions - indices)[:, None]
