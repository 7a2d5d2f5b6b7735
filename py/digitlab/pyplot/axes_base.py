"""`AxesBase`: the limits, ticks, title and legend of a plot."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .artists import AXES_VIEWPORT, Drawable, Line2D, MappedDrawable, Text, Viewport
from .plot_axis import Axis
from .unsupported import IGNORED_STYLE, Artist, check_choice

# `ax.set_xticks` is `ax.xaxis.set_ticks`, and so on.
AXIS_METHOD_PATTERN = re.compile(r"([gs]et)_([xy])(ticks|ticklabels|scale)")
AXIS_METHOD_NAMES = {"get_ticks": "get_ticklocs"}


class GridArea(NamedTuple):
    """The edges of axes as fractions of the figure, from its top left corner."""

    top: Fraction
    bottom: Fraction
    left: Fraction
    right: Fraction


class AxesBase(Artist):
    transAxes, transData = "axes fraction", "data"

    def __init__(self, figure: Any, area: GridArea) -> None:
        self.figure, self.area = figure, area
        self.xaxis, self.yaxis = Axis(), Axis()
        self.shared_axis_names: set[str] = set()
        self.cla()

    def __getattr__(self, name: str) -> Any:
        if match := AXIS_METHOD_PATTERN.fullmatch(name):
            method_name = f"{match[1]}_{match[3]}"
            axis = self.xaxis if match[2] == "x" else self.yaxis
            return getattr(axis, AXIS_METHOD_NAMES.get(method_name, method_name))
        return super().__getattr__(name)

    def cla(self) -> None:
        """Remove everything from the axes."""
        for name in "xaxis", "yaxis":
            axis = Axis()
            if name in self.shared_axis_names:
                axis.range = getattr(self, name).range
            setattr(self, name, axis)
        self.drawables: list[Drawable] = []
        self.title = Text()
        self.legend_entries: list[tuple[Drawable, str]] = []
        self.colorbar: Any = None
        self.current_image: MappedDrawable | None = None
        self.aspect: float | None = None
        self.is_axis_on, self.is_x_axis_on_top = True, False
        self._color_counts = {"line": 0, "patch": 0}

    clear = cla

    def _take_color(self, cycle_name: str) -> str:
        self._color_counts[cycle_name] += 1
        return f"C{self._color_counts[cycle_name] - 1}"

    def share_axis(self, name: str, other: AxesBase) -> None:
        """Use the scale, limits and ticks of `other` for `name`, "xaxis" or "yaxis"."""
        getattr(self, name).range = getattr(other, name).range
        self.shared_axis_names.add(name)
        other.shared_axis_names.add(name)

    def get_viewport(self, drawable: Drawable, max_image_side: int) -> Viewport:
        return Viewport(
            self.xaxis.to_fractions if drawable.is_x_in_data else AXES_VIEWPORT.convert_x,
            self.yaxis.to_fractions if drawable.is_y_in_data else AXES_VIEWPORT.convert_y,
            max_image_side,
        )

    @property
    def axes(self) -> AxesBase:
        return self

    @property
    def lines(self) -> list[Line2D]:
        return [drawable for drawable in self.drawables if isinstance(drawable, Line2D)]

    def get_figure(self) -> Any:
        return self.figure

    def get_xaxis(self) -> Axis:
        return self.xaxis

    def get_yaxis(self) -> Axis:
        return self.yaxis

    def remove(self) -> None:
        self.figure.delaxes(self)

    def set_title(self, label: object, *_args: object, **_style: object) -> Text:
        """Set the title of the axes."""
        self.title.set_text(label)
        return self.title

    def set_xlabel(self, xlabel: object, *_args: object, **_style: object) -> Text:
        """Set the label of the x axis."""
        return self.xaxis.set_label_text(xlabel)

    def set_ylabel(self, ylabel: object, *_args: object, **_style: object) -> Text:
        """Set the label of the y axis."""
        return self.yaxis.set_label_text(ylabel)

    def get_xlim(self) -> tuple[float, float]:
        return self.xaxis.range.get_limits()

    def get_ylim(self) -> tuple[float, float]:
        return self.yaxis.range.get_limits()

    def set_xlim(
        self, left: Any = None, right: Any = None, *, xmin: Any = None, xmax: Any = None
    ) -> tuple[float, float]:
        return self.xaxis.range.set_limits(
            left if xmin is None else xmin, right if xmax is None else xmax
        )

    def set_ylim(
        self, bottom: Any = None, top: Any = None, *, ymin: Any = None, ymax: Any = None
    ) -> tuple[float, float]:
        return self.yaxis.range.set_limits(
            bottom if ymin is None else ymin, top if ymax is None else ymax
        )

    def invert_xaxis(self) -> None:
        self.xaxis.set_inverted(self.get_xlim()[0] < self.get_xlim()[1])

    def invert_yaxis(self) -> None:
        self.yaxis.set_inverted(self.get_ylim()[0] < self.get_ylim()[1])

    def _select_axes(self, name: str) -> list[Axis]:
        return {"x": [self.xaxis], "y": [self.yaxis], "both": [self.xaxis, self.yaxis]}[name]

    def margins(self, *margins: float, x: Any = None, y: Any = None, tight: object = True) -> None:
        """Set the padding around the data, as a fraction of its range."""
        if margins:
            x, y = margins[0], margins[-1]
        for axis, margin in (self.xaxis, x), (self.yaxis, y):
            if margin is not None:
                axis.range.margin, axis.range.is_stale = margin, True

    def autoscale(self, enable: bool = True, axis: str = "both", tight: object = None) -> None:
        """Turn the fitting of limits to the data on or off."""
        for selected_axis in self._select_axes(axis):
            selected_axis.range.get_limits()
            selected_axis.range.is_automatic = selected_axis.range.is_stale = enable
            if tight:
                selected_axis.range.margin = 0

    def autoscale_view(
        self, tight: object = None, scalex: bool = True, scaley: bool = True
    ) -> None:
        self.xaxis.range.is_stale |= scalex
        self.yaxis.range.is_stale |= scaley

    def relim(self) -> None:
        """Measure the data range again, after `set_data`."""
        for axis, name in (self.xaxis, "x"), (self.yaxis, "y"):
            axis.range.clear_data()
            for drawable in self.drawables:
                for part in drawable if isinstance(drawable, list) else [drawable]:
                    if part.is_visible and getattr(part, f"is_{name}_in_data"):
                        values = getattr(part, f"{name}s", getattr(part, f"{name}_edges", ()))
                        axis.range.include(np.array(values, float))

    def set_aspect(self, aspect: Any, *_args: object, **_style: object) -> None:
        self.aspect = None if aspect == "auto" else 1.0 if aspect == "equal" else float(aspect)

    def set_axis_off(self) -> None:
        self.is_axis_on = False

    def set_axis_on(self) -> None:
        self.is_axis_on = True

    def axis(self, option: Any = None, **limits: float) -> tuple[float, ...]:
        """Set the limits from `[xmin, xmax, ymin, ymax]`, or a mode such as "off" or "equal"."""
        mode = option.lower() if isinstance(option, str) else option
        if np.ndim(mode):
            self.set(xlim=mode[:2], ylim=mode[2:])
        elif mode in ("on", "off", True, False):
            self.is_axis_on = mode in ("on", True)
        elif mode is not None:
            check_choice("axis", mode, "equal", "scaled", "image", "square", "tight", "auto")
            self.set_aspect("auto" if mode in ("tight", "auto") else "equal")
            self.autoscale(tight=mode == "image")
        for name, limit in limits.items():
            getattr(self, f"set_{name[0]}lim")(**{name: limit})
        return *self.get_xlim(), *self.get_ylim()

    def grid(
        self, visible: Any = None, which: str = "major", axis: str = "both", **style: object
    ) -> None:
        """Show or hide the grid lines."""
        for selected_axis in self._select_axes(axis) if which != "minor" else ():
            selected_axis.grid(style or not selected_axis.has_grid if visible is None else visible)

    def tick_params(self, axis: str = "both", which: str = "major", **style: Any) -> None:
        """Rotate or hide the tick labels."""
        for selected_axis in self._select_axes(axis) if which != "minor" else ():
            labels = selected_axis.tick_style
            labels.set_rotation(style.get("labelrotation", style.get("rotation", labels.rotation)))
            sides = ("bottom", "top") if selected_axis is self.xaxis else ("left", "right")
            if f"label{sides[0]}" in style:
                labels.set_visible(any(style.get(f"label{side}") for side in sides))

    def get_legend_handles_labels(self) -> tuple[list[Drawable], list[str]]:
        handles = [drawable for drawable in self.drawables if drawable.label[:1] not in ("", "_")]
        return handles, [handle.label for handle in handles]

    def legend(
        self, *args: Any, handles: Any = None, labels: Iterable[object] | None = None, **_style: Any
    ) -> Any:
        """Show a legend, from `()`, `(labels)` or `(handles, labels)`."""
        if len(args) > 1:
            handles, labels = args[:2]
        elif args:
            labels = list(args[0])
            if labels and all(isinstance(label, Drawable) for label in labels):
                handles, labels = labels, None
        if handles is None and labels is None:
            handles, labels = self.get_legend_handles_labels()
        elif handles is None:
            handles = [drawable for drawable in self.drawables if drawable.has_legend_symbol]
            handles.sort(key=lambda handle: isinstance(handle, list))  # bars come last
        handles = [handle[0] if type(handle) in (list, tuple) else handle for handle in handles]
        labels = [handle.label for handle in handles] if labels is None else labels
        self.legend_entries = list(zip(handles, map(str, labels), strict=False))
        return IGNORED_STYLE
