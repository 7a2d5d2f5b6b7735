"""`BarAxes`: bar charts and histograms. Names and parameters are matplotlib's."""

from typing import Any

import numpy as np

from .artists import BarContainer, Drawable, Rectangle
from .axes_base import AxesBase
from .colors import to_rgba_array
from .plot_axis import to_array
from .settings import rcParams
from .unsupported import check_choice, check_style_options, create_unsupported_error

GROUPED_BAR_FRACTION = 0.8  # of a bin's width, when several data sets share it


def _split_data_sets(x: Any) -> list[Any]:
    """Return the columns of a 2D array, the items of a nested list, or else `x` alone."""
    if hasattr(x, "shape"):
        array = to_array(x)
        if array.ndim > 2:
            raise ValueError(f"x can be at most 2D, but has shape {array.shape}")
        return list(np.atleast_2d(array.T))
    items = list(x) if np.iterable(x) else [x]
    if items and np.ndim(items[0]):
        return [to_array(item).ravel() for item in items]
    return [to_array(items)]


class BarAxes(AxesBase):
    def _add_drawable(self, name: str, drawable: Drawable, options: dict[str, Any]) -> None:
        """Add `drawable` with the `options` that remain of the call `name`."""
        alpha = options.pop("alpha", None)
        if np.ndim(alpha):
            raise create_unsupported_error(f"{name}(alpha=array)")
        drawable.set(label=options.pop("label", None), alpha=alpha)
        drawable.zorder = options.pop("zorder", drawable.zorder)
        check_style_options(name, options)
        self.drawables.append(drawable)

    def _add_bars(
        self, geometry: tuple[Any, ...], is_horizontal: bool, options: dict[str, Any]
    ) -> BarContainer:
        """Add bars from `geometry`: their positions, lengths, thicknesses and bases."""
        axis, value_axis = (self.yaxis, self.xaxis) if is_horizontal else (self.xaxis, self.yaxis)
        positions, lengths, thicknesses, bases = np.broadcast_arrays(
            axis.convert(geometry[0]),
            *(value_axis.convert(0 if values is None else values) for values in geometry[1:]),
        )
        if positions.ndim > 1:
            raise TypeError(f"Bars need 1D arguments, but their shape is {positions.shape}")
        if np.ndim(options.get("label", "")):
            raise create_unsupported_error("bar(label=list)")
        starts = positions - (options.pop("align", "center") == "center") * thicknesses / 2
        if options.pop("log", False):
            value_axis.set_scale("log")
        if (tick_labels := options.pop("tick_label", None)) is not None:
            tick_labels = np.broadcast_to(to_array(tick_labels), positions.shape)
        color = options.pop("facecolor", options.pop("fc", options.pop("color", None)))
        colors = to_rgba_array(self._take_color("patch") if color is None else color)
        edge_colors = options.pop("edgecolor", options.pop("ec", None))
        edge_colors = to_rgba_array("none" if edge_colors is None else edge_colors)
        columns = (bases, starts, lengths, thicknesses)
        if not is_horizontal:
            columns = (starts, bases, thicknesses, lengths)
        bars = BarContainer(Rectangle(*values) for values in zip(*columns, strict=True))
        self._add_drawable("bar", bars, options)
        for index, bar in enumerate(bars):
            bar.alpha, face_color = bars.alpha, colors[index % len(colors)]
            bar.color = face_color if face_color[3] else "none"
            if (edge_color := edge_colors[index % len(edge_colors)])[3]:
                bar.edgecolor = edge_color
        axis.range.include(np.append(starts, starts + thicknesses))
        value_axis.range.include(np.append(bases, bases + lengths), bases)
        if tick_labels is not None:
            axis.set_ticks(positions, tick_labels)
        return bars

    def bar(
        self, x: Any, height: Any, width: Any = 0.8, bottom: Any = None, **options: Any
    ) -> BarContainer:
        """Plot vertical bars."""
        return self._add_bars((x, height, width, bottom), False, options)

    def barh(
        self, y: Any, width: Any, height: Any = 0.8, left: Any = None, **options: Any
    ) -> BarContainer:
        """Plot horizontal bars."""
        return self._add_bars((y, width, height, left), True, options)

    def hist(
        self,
        x: Any,
        bins: Any = None,
        range: tuple[float, float] | None = None,
        density: bool = False,
        weights: Any = None,
        cumulative: int = False,
        *,
        histtype: str = "bar",
        align: str = "mid",
        orientation: str = "vertical",
        rwidth: float | None = None,
        color: Any = None,
        label: Any = None,
        stacked: bool = False,
        **options: Any,
    ) -> tuple[Any, Any, Any]:
        """Plot a histogram of each data set in `x`, and return the counts, edges and bars."""
        check_choice("histtype", histtype, "bar", "barstacked", "step", "stepfilled")
        stacked = stacked or histtype == "barstacked"
        is_horizontal = orientation == "horizontal"
        axis = self.yaxis if is_horizontal else self.xaxis
        data_sets = [axis.convert(values) for values in _split_data_sets(x)]
        set_count = len(data_sets)
        weight_sets = [None] * set_count if weights is None else _split_data_sets(weights)
        all_values = np.concatenate(data_sets)
        bins = rcParams["hist.bins"] if bins is None else bins
        edges = np.histogram_bin_edges(all_values[~np.isnan(all_values)], bins, range).astype(float)
        widths = np.diff(edges)
        tops = np.array(
            [
                np.histogram(values, edges, weights=set_weights)[0]
                for values, set_weights in zip(data_sets, weight_sets, strict=True)
            ],
            float,
        )
        if stacked:
            tops = tops.cumsum(axis=0)
        if density:
            tops /= tops[-1].sum() if stacked else tops.sum(axis=1, keepdims=True)
            tops /= 1 if cumulative else widths
        if cumulative:
            direction = -1 if cumulative < 0 else 1
            tops = tops[:, ::direction].cumsum(axis=1)[:, ::direction]

        group_size = 1 if stacked or histtype.startswith("step") else set_count
        if rwidth is None:
            rwidth = GROUPED_BAR_FRACTION if group_size > 1 else 1
        thicknesses = np.clip(rwidth, 0, 1) * widths / group_size
        centers = edges[:-1] + {"left": 0, "mid": 0.5, "right": 1}[align] * widths
        colors = [None] * set_count if color is None else list(to_rgba_array(color))
        if len(colors) != set_count:
            raise ValueError(f"color has {len(colors)} colors for {set_count} data sets")
        labels = [] if label is None else list(np.atleast_1d(label))
        containers = []
        for index, top in enumerate(tops):
            base = tops[index - 1] if stacked and index else 0
            positions = centers + (index % group_size - (group_size - 1) / 2) * thicknesses
            set_color = self._take_color("line") if color is None else colors[index]
            set_options = {"color": set_color, "label": labels[index] if labels[index:] else None}
            if histtype == "step":  # each bar is outlined, where matplotlib outlines them all
                set_options |= {"color": "none", "edgecolor": set_color}
            geometry = positions, top - base, thicknesses, base
            containers.append(self._add_bars(geometry, is_horizontal, set_options | options))
        return (tops[0], edges, containers[0]) if set_count == 1 else (tops, edges, containers)
