"""The objects that plotting calls return. Each converts itself to marks for the page."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .colors import TRANSPARENT, ColorMapping, to_bytes, to_css_color, to_rgba_array
from .decimation import decimate_line, downsample_image, select_markers
from .figure_data import Floats, ImageMark, PathMark, PlotMark, PointsMark
from .unsupported import Artist, check_choice, create_unsupported_error

PIXELS_PER_POINT = 1.2
MARKERS = ".,ov^<>sDd*+xXPphH8|_"
EMPTY_STYLES = None, "", " ", "none", "None"
DASHES: dict[object, list[float]] = {"-": [], "--": [4, 2], "-.": [6, 2, 1, 2], ":": [1, 2]}
DASHES |= dict(zip(("solid", "dashed", "dashdot", "dotted"), list(DASHES.values()), strict=True))
ANCHORS = {"left": 0, "bottom": 0, "baseline": 0.2, "right": 1, "top": 1}  # the rest are centers


class Viewport(NamedTuple):
    """Converts data values to axes fractions."""

    convert_x: Callable[[Any], Floats]
    convert_y: Callable[[Any], Floats]
    max_image_side: int = 1


AXES_VIEWPORT = Viewport(lambda xs: np.array(xs, float), lambda ys: np.array(ys, float))


def create_path(xs: Floats, ys: Floats, stroke: str, fill: str = TRANSPARENT) -> PathMark:
    return {
        "kind": "path",
        "xs": xs,
        "ys": ys,
        "stroke": stroke,
        "fill": fill,
        "line_width": 1.0,
        "dashes": [],
    }


def create_points(xs: Floats, ys: Floats, sizes: Any, rgba: Floats, marker: str) -> PointsMark:
    """Create markers with diameters of `sizes` points. `sizes` and `rgba` are repeated to fit."""
    scale = PIXELS_PER_POINT * (0.5 if marker == "." else 1)
    diameters = np.resize(np.nan_to_num(sizes), len(xs)) * scale
    rgba = np.resize(rgba, (len(xs), 4))
    indices = select_markers(xs, ys, diameters, rgba[:, 3])
    return {
        "kind": "points",
        "xs": xs[indices],
        "ys": ys[indices],
        "diameters": diameters[indices],
        "rgba": to_bytes(rgba[indices]).ravel(),
        "shape": marker,
    }


def create_image(xs: Floats, ys: Floats, rgba: Floats) -> ImageMark:
    height, width = rgba.shape[:2]
    pixels = to_bytes(rgba).ravel()
    return {"kind": "image", "xs": xs, "ys": ys, "width": width, "height": height, "rgba": pixels}


class Drawable(Artist):
    """Something inside the axes. Those with a higher `zorder` are drawn later."""

    zorder: float = 1
    has_legend_symbol = True
    label = ""
    color: Any = "black"
    alpha: float | None = None
    is_x_in_data = is_y_in_data = True  # if not, the coordinates are axes fractions

    def build_marks(self, viewport: Viewport) -> list[PlotMark]:
        raise NotImplementedError

    def build_legend_marks(self) -> list[PlotMark]:
        return []

    def get_label(self) -> str:
        return self.label

    def set_label(self, label: object) -> None:
        self.label = "" if label is None else str(label)

    def get_color(self) -> Any:
        return self.color

    def set_color(self, color: Any) -> None:
        self.color = color

    def set_alpha(self, alpha: float | None) -> None:
        self.alpha = alpha

    def remove(self) -> None:
        self.is_visible, self.label = False, ""


class Line2D(Drawable):
    zorder = 2

    def __init__(self, xs: Floats, ys: Floats) -> None:
        self.xs, self.ys = xs, ys
        self.linestyle: Any = "-"
        self.marker: Any = None
        self.linewidth, self.markersize = 1.5, 6.0
        self.marker_color: Any = None

    def get_xdata(self) -> Floats:
        return self.xs

    def get_ydata(self) -> Floats:
        return self.ys

    def set_xdata(self, x: Any) -> None:
        self.xs = np.array(x, float).ravel()

    def set_ydata(self, y: Any) -> None:
        self.ys = np.array(y, float).ravel()

    def set_data(self, *data: Any) -> None:
        x, y = data[0] if len(data) == 1 else data
        self.set(xdata=x, ydata=y)

    def set_linestyle(self, linestyle: Any) -> None:
        self.linestyle = linestyle

    def set_marker(self, marker: Any) -> None:
        check_choice("marker", marker, *MARKERS, *EMPTY_STYLES)
        self.marker = marker

    def _build_marks(self, xs: Floats, ys: Floats, marker_slice: slice) -> list[PlotMark]:
        marks: list[PlotMark] = []
        if self.linestyle not in EMPTY_STYLES and self.linewidth and len(xs) > 1:
            path = create_path(*decimate_line(xs, ys), to_css_color(self.color, self.alpha))
            path["line_width"] = width = float(self.linewidth) * PIXELS_PER_POINT
            path["dashes"] = [
                width * dash for dash in DASHES.get(str(self.linestyle), DASHES["--"])
            ]
            marks.append(path)
        if self.marker not in EMPTY_STYLES:
            color = self.marker_color if self.marker_color is not None else self.color
            rgba = to_rgba_array(color, self.alpha)
            xs, ys = xs[marker_slice], ys[marker_slice]
            marks.append(create_points(xs, ys, self.markersize, rgba, self.marker))
        return marks

    def build_marks(self, viewport: Viewport) -> list[PlotMark]:
        xs, ys = np.broadcast_arrays(viewport.convert_x(self.xs), viewport.convert_y(self.ys))
        return self._build_marks(xs.copy(), ys.copy(), slice(None))

    def build_legend_marks(self) -> list[PlotMark]:
        return self._build_marks(np.array([0, 0.5, 1]), np.full(3, 0.5), slice(1, 2))


class Polygon(Drawable):
    """Filled polygons, separated by NaN."""

    def __init__(self, xs: Floats, ys: Floats) -> None:
        self.xs, self.ys = xs, ys
        self.edgecolor: Any = "none"

    def set_facecolor(self, color: Any) -> None:
        self.color = color

    def build_legend_marks(self) -> list[PlotMark]:
        return self._build_polygon(np.array([0.0, 1, 1, 0, 0]), np.array([2, 2, 8, 8, 2]) / 10)

    def build_marks(self, viewport: Viewport) -> list[PlotMark]:
        xs, ys = decimate_line(viewport.convert_x(self.xs), viewport.convert_y(self.ys))
        return self._build_polygon(xs, ys)

    def _build_polygon(self, xs: Floats, ys: Floats) -> list[PlotMark]:
        stroke, fill = (to_css_color(color, self.alpha) for color in (self.edgecolor, self.color))
        return [create_path(xs, ys, stroke, fill)]


class Rectangle(Polygon):
    def __init__(self, x: float, y: float, width: float, height: float) -> None:
        super().__init__(x + width * np.array([0.0, 1, 1, 0, 0]), np.full(5, float(y)))
        self.set_height(height)

    def get_x(self) -> float:
        return self.xs[0]

    def get_y(self) -> float:
        return self.ys[0]

    def get_width(self) -> float:
        return self.xs[1] - self.xs[0]

    def get_height(self) -> float:
        return self.ys[2] - self.ys[0]

    def set_height(self, height: float) -> None:
        self.ys[2:4] = self.ys[0] + height


class BarContainer(list[Rectangle], Drawable):
    """The bars of one call, which have one legend entry."""

    def build_marks(self, viewport: Viewport) -> list[PlotMark]:
        return [mark for bar in self if bar.is_visible for mark in bar.build_marks(viewport)]

    def build_legend_marks(self) -> list[PlotMark]:
        return self[0].build_legend_marks() if self else []

    def __repr__(self) -> str:
        return f"<BarContainer of {len(self)} bars>"

    def remove(self) -> None:  # type: ignore[override]
        Drawable.remove(self)


class MappedDrawable(Drawable):
    """Has `values` that `mapping` converts to colors, or colors of its own if that is None."""

    mapping: ColorMapping | None = None
    values: Any = None

    def __getattr__(self, name: str) -> Any:
        if name in ("set_cmap", "set_clim", "get_clim", "cmap") and self.mapping:
            return getattr(self.mapping, name)
        return super().__getattr__(name)


class PathCollection(MappedDrawable):
    """The markers of `scatter`. `areas` are in square points."""

    def __init__(self, xs: Floats, ys: Floats, areas: Floats, marker: str) -> None:
        check_choice("marker", marker, *MARKERS)
        self.xs, self.ys, self.areas, self.marker = xs, ys, areas, marker

    def _get_rgba(self) -> Floats:
        if self.mapping:
            return self.mapping.map_values(self.values, self.alpha)
        return to_rgba_array(self.color, self.alpha)

    def build_marks(self, viewport: Viewport) -> list[PlotMark]:
        xs, ys = viewport.convert_x(self.xs), viewport.convert_y(self.ys)
        return [create_points(xs, ys, np.sqrt(self.areas), self._get_rgba(), self.marker)]

    def build_legend_marks(self) -> list[PlotMark]:
        return [create_points(np.array([0.5]), np.array([0.5]), 6, self._get_rgba(), self.marker)]


class AxesImage(MappedDrawable):
    """`x_edges` are the outer edges of the first and last columns, and `y_edges` of the rows."""

    zorder = 0
    has_legend_symbol = False
    x_edges = y_edges = 0.0, 1.0

    def __init__(self, values: Any) -> None:
        self.set_data(values)

    def set_data(self, values: Any) -> None:
        """Replace the pixels. The extent and the color limits are unchanged."""
        is_masked = hasattr(values, "filled")
        image = values.astype(float).filled(np.nan) if is_masked else np.array(values)
        if image.shape[2:] == (1,):
            image = image[..., 0]
        if image.ndim < 2 or image.shape[2:] not in ((), (3,), (4,)):
            raise TypeError(f"Invalid shape {image.shape} for image data")
        if image.dtype.kind not in "biuf":
            raise TypeError(f"Image data of dtype {image.dtype} cannot be converted to float")
        self.values = image

    set_array = set_data

    def get_array(self) -> Any:
        return self.values

    def is_opaque(self) -> bool:
        has_alpha = self.alpha is not None or self.values.shape[2:] == (4,)
        has_opaque_colors = self.mapping is None or self.mapping.cmap.colors[:, 3].min() == 1
        return bool(not has_alpha and has_opaque_colors and np.isfinite(self.values).all())

    def _to_rgba(self, values: Any) -> Floats:
        if values.ndim == 2 and self.mapping:
            return self.mapping.map_values(values, self.alpha)
        rgba = np.ones((*values.shape[:2], 4))
        rgba[..., : values.shape[2]] = values / 255 if values.dtype.kind in "iu" else values
        rgba[np.isnan(rgba).any(axis=-1)] = 0
        return rgba.clip(0, 1) * [1, 1, 1, 1 if self.alpha is None else self.alpha]

    def build_marks(self, viewport: Viewport) -> list[PlotMark]:
        if not self.values.size:
            return []
        height, width = self.values.shape[:2]
        columns, xs = _crop_to_axes(viewport.convert_x(np.linspace(*self.x_edges, width + 1)))
        rows, ys = _crop_to_axes(viewport.convert_y(np.linspace(*self.y_edges, height + 1)))
        values = self.values[rows, columns]
        if not values.size:
            return []
        rgba = downsample_image(values, self._to_rgba, viewport.max_image_side)
        return [create_image(xs, ys, rgba)]


def _crop_to_axes(edges: Floats) -> tuple[slice, Floats]:
    """Return the slice of the pixels between `edges` that is visible, and its outer edges."""
    starts, ends = np.minimum(edges[:-1], edges[1:]), np.maximum(edges[:-1], edges[1:])
    indices = np.flatnonzero((ends > 0) & (starts < 1))
    first, last = (int(indices[0]), int(indices[-1]) + 1) if len(indices) else (0, 0)
    if not np.allclose(np.diff(edges[first : last + 1], 2), 0, atol=1e-6):
        raise create_unsupported_error("An image on a log scale")
    return slice(first, last), edges[[first, last]]


class Text(Drawable):
    zorder = 3
    has_legend_symbol = False

    def __init__(self, x: float = 0, y: float = 0, text: object = "", **style: Any) -> None:
        self.x, self.y, self.offset = x, y, (0.0, 0.0)  # `offset` is in points
        self.set_text(text)
        style = (style.get("fontdict") or {}) | style
        self.color, self.alpha = style.get("color", style.get("c", "black")), style.get("alpha")
        self.set_rotation(style.get("rotation"))
        size = style.get("fontsize", style.get("size"))
        self.font_size = 10.0 if size is None or isinstance(size, str) else float(size)
        self.ha = style.get("ha", style.get("horizontalalignment", "left"))
        self.va = style.get("va", style.get("verticalalignment", "baseline"))

    def get_text(self) -> str:
        return self.text

    def set_text(self, text: object) -> None:
        self.text = "" if text is None else str(text)

    def set_rotation(self, rotation: Any) -> None:
        self.rotation = float({"vertical": 90, "horizontal": 0, None: 0}.get(rotation, rotation))

    def build_marks(self, viewport: Viewport) -> list[PlotMark]:
        x, y = float(viewport.convert_x(self.x)), float(viewport.convert_y(self.y))
        if np.isnan(x + y):
            return []
        return [
            {
                "kind": "text",
                "x": x,
                "y": y,
                "x_offset": float(self.offset[0]) * PIXELS_PER_POINT,
                "y_offset": float(self.offset[1]) * PIXELS_PER_POINT,
                "x_anchor": float(ANCHORS.get(self.ha, 0.5)),
                "y_anchor": float(ANCHORS.get(self.va, 0.5)),
                "text": self.text,
                "color": to_css_color(self.color, self.alpha),
                "font_size": self.font_size * PIXELS_PER_POINT,
                "rotation": self.rotation,
            }
        ]
