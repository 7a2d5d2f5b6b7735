"""Colors and colormaps. sitebuild/color_tables.py samples their values from matplotlib."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .figure_data import Floats
from .settings import rcParams
from .unsupported import Artist, create_unsupported_error

TRANSPARENT = "#00000000"
CYCLE_LENGTH = 10

type Rgba = tuple[float, ...]


@cache
def load_color_tables() -> dict[str, dict[str, str]]:
    return json.loads(Path(__file__).with_name("color_tables.json").read_bytes())


def _parse_color_name(name: str) -> Rgba:
    if name.lower() == "none":
        return 0, 0, 0, 0
    if name.startswith("xkcd:"):
        raise create_unsupported_error(f"color={name!r}")
    if re.fullmatch(r"C\d+", name):
        return tuple(get_cmap("tab10").colors[int(name[1:]) % CYCLE_LENGTH])
    if re.fullmatch(r"0?\.\d+|0|1(\.0*)?", name):
        return (float(name),) * 3
    if re.fullmatch(r"#[\da-fA-F]{3,4}", name):
        digits = "".join(2 * digit for digit in name[1:])
    elif re.fullmatch(r"#([\da-fA-F]{2}){3,4}", name):
        digits = name[1:]
    else:
        key = name if len(name) == 1 else name.lower().replace("grey", "gray")
        digits = load_color_tables()["colors"].get(key, "")
    return tuple(byte / 255 for byte in bytes.fromhex(digits))


def to_rgba(color: Any, alpha: float | None = None) -> Rgba:
    """Convert a color to four values from 0 to 1. `alpha` replaces the color's own."""
    is_name = isinstance(color, str)
    channels = _parse_color_name(color) if is_name else tuple(map(float, np.ravel(color)))
    if len(channels) not in (3, 4) or not all(0 <= channel <= 1 for channel in channels):
        raise ValueError(f"{color!r} is not a valid color")
    if alpha is None or (is_name and color.lower() == "none"):
        return (*channels, 1.0)[:4]
    return *channels[:3], float(alpha)


def is_color_like(color: object) -> bool:
    try:
        to_rgba(color)
    except ValueError, TypeError:
        return False
    return True


def to_rgba_array(colors: Any, alpha: float | None = None) -> Floats:
    """Convert one color or a sequence of colors to an array of shape (color count, 4)."""
    is_single = isinstance(colors, str) or (len(colors) <= 4 and is_color_like(colors))
    return np.array([to_rgba(color, alpha) for color in ([colors] if is_single else colors)], float)


def to_bytes(rgba: Any) -> NDArray[np.uint8]:
    return np.rint(255 * np.asarray(rgba)).astype(np.uint8)


def to_css_color(color: Any, alpha: float | None = None) -> str:
    return f"#{to_bytes(to_rgba(color, alpha)).tobytes().hex()}"


class ListedColormap(Artist):
    """Maps floats from 0 to 1, or integer indices, to `colors`."""

    def __init__(self, colors: Any, name: str = "from_list") -> None:
        self.colors, self.name = to_rgba_array(colors), name
        self.N = len(self.colors)

    def __call__(self, values: Any, alpha: float | None = None) -> Any:
        array = np.asarray(values)
        indices = array * self.N if array.dtype.kind == "f" else array
        rgba = self.colors.take(np.nan_to_num(indices).clip(0, self.N - 1).astype(int), axis=0)
        if alpha is not None:
            rgba[..., 3] = alpha
        rgba[np.isnan(array)] = 0
        return rgba if array.ndim else tuple(rgba.tolist())

    def reversed(self) -> ListedColormap:
        return ListedColormap(self.colors[::-1], f"{self.name}_r")


@cache
def _load_colormap(name: str) -> ListedColormap:
    digits = load_color_tables()["colormaps"].get(name.removesuffix("_r").replace("grey", "gray"))
    if digits is None:
        raise create_unsupported_error(f"cmap={name!r}")
    colors = np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 3) / 255
    return ListedColormap(colors[::-1] if name.endswith("_r") else colors, name)


def get_cmap(name: Any = None, lut: int | None = None) -> ListedColormap:
    """Return the colormap `name`, resampled to `lut` colors if that is given."""
    name = rcParams["image.cmap"] if name is None else name
    colormap = name if isinstance(name, ListedColormap) else _load_colormap(name)
    return ListedColormap(colormap(np.linspace(0, 1, lut)), colormap.name) if lut else colormap


class ColorMapping(Artist):
    """Maps data values to colors, linearly from `vmin` to `vmax`."""

    def __init__(self, values: Any, cmap: Any, vmin: float | None, vmax: float | None) -> None:
        self.cmap = get_cmap(cmap)
        is_finite = np.isfinite(values)
        finite_values = values if is_finite.all() else values[is_finite]
        if not finite_values.size:
            finite_values = np.zeros(1)
        self.vmin = float(finite_values.min() if vmin is None else vmin)
        self.vmax = float(finite_values.max() if vmax is None else vmax)

    def set_cmap(self, cmap: Any) -> None:
        self.cmap = get_cmap(cmap)

    def get_clim(self) -> tuple[float, float]:
        return self.vmin, self.vmax

    def set_clim(self, vmin: Any = None, vmax: float | None = None) -> None:
        if np.ndim(vmin):
            vmin, vmax = vmin
        self.vmin = self.vmin if vmin is None else float(vmin)
        self.vmax = self.vmax if vmax is None else float(vmax)

    def map_values(self, values: Any, alpha: float | None) -> Floats:
        """Return the RGBA of each of `values`, which is transparent if it is not finite."""
        if self.vmin > self.vmax:
            raise ValueError(f"vmin={self.vmin} must not exceed vmax={self.vmax}")
        offsets = np.where(np.isfinite(values), values, np.nan).astype(float) - self.vmin
        return self.cmap(offsets / (self.vmax - self.vmin or np.inf), alpha)


class ColormapRegistry:
    """`matplotlib.cm` and `matplotlib.colormaps`: the colormaps, as attributes or items."""

    get_cmap = __getitem__ = staticmethod(get_cmap)

    def __getattr__(self, name: str) -> ListedColormap:
        if name.startswith("_"):
            raise AttributeError(name)
        return get_cmap(name)
