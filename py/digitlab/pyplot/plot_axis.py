"""`Axis`: the scale, limits, categories and ticks of one direction of a plot."""

from collections.abc import Iterable, MappingView
from typing import Any

import numpy as np

from .artists import Text
from .figure_data import Floats, PlotAxis
from .ticks import MultipleLocator, NullLocator, find_ticks, format_ticks
from .unsupported import Artist, check_choice, create_unsupported_error

DEFAULT_MARGIN = 0.05
MAX_INTERVAL_COUNT = 9
MAX_TICK_COUNT = 1000
MAX_MAGNITUDE = 1e300  # limits are clamped to this, so that their difference is finite
MAX_POSITION = 1e6  # in axes fractions; a canvas has single precision


def to_array(values: Any) -> Any:
    """Convert `values` to an array with at least one dimension, with NaN where it is masked."""
    if isinstance(values, MappingView):
        values = list(values)  # type: ignore[call-overload]
    if hasattr(values, "filled"):
        values = values.astype(float).filled(np.nan)
    return np.atleast_1d(np.asarray(values))


def _widen_if_singular(low: float, high: float, is_log: bool) -> tuple[float, float]:
    smallest = 1 / MAX_MAGNITUDE if is_log else -MAX_MAGNITUDE
    low, high = (float(min(max(value, smallest), MAX_MAGNITUDE)) for value in (low, high))
    magnitude = max(abs(low), abs(high))
    if magnitude < 1e-290 and not is_log:
        return -DEFAULT_MARGIN, DEFAULT_MARGIN
    if abs(high - low) > 1e-13 * magnitude:
        return low, high
    if is_log:
        return 10 ** (np.ceil(np.log10(low)) - 1), 10 ** (np.floor(np.log10(high)) + 1)
    return low - DEFAULT_MARGIN * magnitude, high + DEFAULT_MARGIN * magnitude


class AxisRange:
    """The scale and limits, which axes share after `sharex` or `sharey`."""

    def __init__(self) -> None:
        self.is_log = False
        self.is_automatic = True
        self.is_stale = False  # whether automatic limits are to be fitted to the data again
        self.margin = DEFAULT_MARGIN
        self.limits = 0.0, 1.0
        self.sticky_edges: set[float] = set()  # values that a margin does not extend past
        self.categories: dict[str, int] = {}
        self.ticks: Floats | None = None
        self.tick_labels: list[str] | None = None
        self.clear_data()

    def clear_data(self) -> None:
        self._low, self._lowest_positive, self._high = np.inf, np.inf, -np.inf

    def include(self, values: Floats, sticky_edges: Iterable[float] = ()) -> None:
        """Extend the data range to the finite `values`."""
        values = values[np.isfinite(values)]
        self._low, self._high = values.min(initial=self._low), values.max(initial=self._high)
        self._lowest_positive = values[values > 0].min(initial=self._lowest_positive)
        self.sticky_edges.update(sticky_edges)
        self.is_stale = True

    def _fit_limits(self) -> tuple[float, float]:
        low, high = self._lowest_positive if self.is_log else self._low, self._high
        if low > high:
            low, high = (1, 10) if self.is_log else (0, 0)
        low, high = _widen_if_singular(low, high, self.is_log)
        if self.is_log:
            factor = 10 ** (self.margin * float(np.log10(high) - np.log10(low)))
            start, end = float(low) / factor, float(high) * factor
        else:
            start, end = low - self.margin * (high - low), high + self.margin * (high - low)
        tolerance = 1e-5 * (high - low)
        edges = [edge for edge in self.sticky_edges if edge > 0 or not self.is_log]
        start = max([start, *(edge for edge in edges if edge <= low + tolerance)])
        end = min([end, *(edge for edge in edges if edge >= high - tolerance)])
        return _widen_if_singular(start, end, self.is_log)

    def get_limits(self) -> tuple[float, float]:
        """Return the values at the start and the end, which descend on an inverted axis."""
        if (self.is_stale and self.is_automatic) or (self.is_log and min(self.limits) <= 0):
            low, high = self._fit_limits()
            if not self.is_automatic and max(self.limits) > low:
                high = max(self.limits)
            self.limits = (high, low) if self.limits[0] > self.limits[1] else (low, high)
        self.is_stale = False
        return self.limits

    def set_limits(self, start: Any, end: Any, is_automatic: bool = False) -> tuple[float, float]:
        """Set the limits. One that is None, or not positive on a log scale, is unchanged."""
        if np.ndim(start):
            start, end = start
        if not all(limit is None or np.isfinite(limit) for limit in (start, end)):
            raise ValueError(f"Axis limits must be finite, but are {start} and {end}")
        start, end = (
            current if limit is None or (self.is_log and limit <= 0) else limit
            for limit, current in zip((start, end), self.get_limits(), strict=True)
        )
        self.limits = _widen_if_singular(start, end, self.is_log)
        self.is_automatic = is_automatic
        return self.limits


class Axis(Artist):
    def __init__(self) -> None:
        self.range = AxisRange()
        self.label = Text()
        self.tick_step: float | None = None
        self.tick_style = Text()  # the rotation and visibility of all tick labels
        self.has_grid = self.has_integer_ticks = False

    def convert(self, values: Any) -> Floats:
        """Return a float copy of `values`. Strings are numbered in order of first appearance."""
        array = to_array(values)
        if array.dtype.kind == "M" or (array.size and hasattr(array.flat[0], "year")):
            raise create_unsupported_error("A date axis")
        if array.size and isinstance(array.flat[0], str):
            categories = self.range.categories
            indices = [categories.setdefault(str(name), len(categories)) for name in array.flat]
            array = np.reshape(indices, array.shape)
        floats = array.astype(float)
        return np.where(np.isfinite(floats), floats, np.nan)

    def to_fractions(self, values: Any) -> Floats:
        """Convert data values to fractions of the axis."""
        values, limits = np.asarray(values, float), np.array(self.range.get_limits())
        with np.errstate(all="ignore"):
            if self.range.is_log:
                values, limits = np.log10(values.clip(0)), np.log10(limits)
            fractions = (values - limits[0]) / (limits[1] - limits[0])
        return fractions.clip(-MAX_POSITION, MAX_POSITION)

    def set_scale(self, scale: str, base: float = 10) -> None:
        check_choice("scale", scale, "linear", "log")  # `base` only selects the ticks
        self.range.is_log, self.range.is_stale = scale == "log", True

    def set_inverted(self, is_inverted: bool) -> None:
        start, end = sorted(self.range.get_limits(), reverse=is_inverted)
        self.range.set_limits(start, end, self.range.is_automatic)

    def set_label_text(self, text: object, *_args: object, **_style: object) -> Text:
        self.label.set_text(text)
        return self.label

    def set_ticks(self, ticks: Any, labels: Any = None, minor: bool = False, **style: Any) -> None:
        """Fix the ticks, and extend the limits to them. Minor ticks are not drawn."""
        if minor:
            check_choice("minor tick labels", labels is not None, False)
            return
        self.range.ticks = values = self.convert(ticks).ravel()
        start, end = self.range.get_limits()
        low, high = float(np.nanmin([start, end, *values])), float(np.nanmax([start, end, *values]))
        self.range.set_limits(
            (low, high) if start < end else (high, low), None, self.range.is_automatic
        )
        if labels is not None:
            self.set_ticklabels(labels, **style)

    def set_major_locator(self, locator: object) -> None:
        self.range.ticks = np.empty(0) if isinstance(locator, NullLocator) else None
        self.tick_step = locator.base if isinstance(locator, MultipleLocator) else None

    def get_ticklocs(self, interval_count: int = MAX_INTERVAL_COUNT) -> Floats:
        if self.range.ticks is not None:
            return self.range.ticks
        if self.range.categories:
            return np.arange(len(self.range.categories), dtype=float)
        low, high = sorted(self.range.get_limits())
        if (step := self.tick_step) and (high - low) / step <= MAX_TICK_COUNT:
            return step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
        if self.has_integer_ticks:
            ticks = find_ticks(low, high, MAX_INTERVAL_COUNT, False, (1, 2, 5, 10))
            return ticks[abs(ticks - ticks.round()) < 1e-9]
        return find_ticks(low, high, interval_count, self.range.is_log)

    def set_ticklabels(self, labels: Iterable[object], **style: Any) -> None:
        self.tick_style.set_rotation(style.get("rotation", self.tick_style.rotation))
        if isinstance(labels, list) and labels and labels[0] is self.tick_style:
            return  # the result of `get_ticklabels`
        texts = [str(label) for label in labels]
        if self.range.ticks is None and self.has_integer_ticks:
            texts = texts[1:]  # after `matshow`, matplotlib's first tick is outside the limits
        elif any(texts) and self.range.ticks is None and not self.range.categories:
            # Which label lands on which value would depend on matplotlib's ticks outside the view.
            raise create_unsupported_error("set_ticklabels() without set_ticks()")
        if texts and self.range.ticks is not None and len(texts) != len(self.range.ticks):
            raise ValueError(f"There are {len(self.range.ticks)} ticks, but {len(texts)} labels")
        self.range.tick_labels = texts

    def get_ticklabels(self) -> list[Text]:
        """Return one object that styles all tick labels."""
        return [self.tick_style]

    def grid(self, visible: object = True, *_args: object, **_style: object) -> None:
        self.has_grid = bool(visible)

    def build_data(self, interval_count: int, is_shown: bool = True) -> PlotAxis:
        is_shown = is_shown and self.is_visible
        ticks = self.get_ticklocs(min(max(interval_count, 1), MAX_INTERVAL_COUNT))
        labels = self.range.tick_labels if self.tick_style.is_visible else []
        if labels is None and self.range.categories:
            names = dict(enumerate(self.range.categories))
            labels = [names.get(round(tick), "") for tick in ticks]
        elif labels is None:
            labels = format_ticks(ticks, self.range.is_log)
        fractions = self.to_fractions(ticks)
        indices = np.flatnonzero((abs(fractions - 0.5) < 0.5 + 1e-9) & is_shown)
        return {
            "label": self.label.get_text() if is_shown else "",
            "ticks": fractions[indices],
            "tick_labels": [labels[index] if index < len(labels) else "" for index in indices],
            "tick_rotation": self.tick_style.rotation,
            "has_grid": self.has_grid,
        }
