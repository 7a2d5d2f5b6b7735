"""Separates what only styles a plot, which is ignored, from what the subset must refuse."""

import re
from collections.abc import Mapping
from typing import Any, Self

# Keyword arguments and `set_*` properties that cannot change what a plot says about its data.
STYLE_PROPERTY_PATTERN = re.compile(
    r"font\w*|\w*(cap|join)style|marker(edge|face)\w+|me[cw]|mfc|fillstyle|line(width|style)s?"
    r"|l[sw]|dashes|edgecolors?|ec|facecolor|hatch|zorder|antialiased|aa|rasterized|animated|snap"
    r"|picker|gid|url|clip_on|path_effects|interpolation\w*|resample|filter\w+|capsize|ecolor"
    r"|size|weight|family|style|bbox|wrap|dpi|frame_on|axisbelow|anchor|adjustable|box_aspect"
    r"|(tight|constrained)_layout|layout_engine|(ticks|label)_position|rotation\w*|[hv]a"
    r"|(horizontal|vertical)alignment|fig(width|height)|window_title|useOffset|scientific"
    r"|prop_cycle|label_coords|minor_locator"
)
STYLE_METHODS = frozenset(
    {"tight_layout", "subplots_adjust", "minorticks_on", "minorticks_off", "ticklabel_format"}
    | {"locator_params", "label_outer", "tick_top", "tick_bottom", "tick_left", "tick_right"}
    | {"autofmt_xdate", "align_labels", "flush_events", "set_tick_params", "box"}
)


class UnsupportedAttributeError(AttributeError):
    """The attribute or argument `name`, such as "plt.pie", is not in the subset."""


def create_unsupported_error(name: str) -> UnsupportedAttributeError:
    return UnsupportedAttributeError(
        f"{name} is not in the page's subset of matplotlib. It needs real matplotlib.", name=name
    )


def check_style_options(function_name: str, options: Mapping[str, object]) -> None:
    """Raise `UnsupportedAttributeError` unless each of `options` is None or only styles."""
    for name, value in options.items():
        if value is not None and not STYLE_PROPERTY_PATTERN.fullmatch(name):
            raise create_unsupported_error(f"{function_name}({name}=...)")


def check_choice(name: str, value: object, *choices: object) -> None:
    """Raise `UnsupportedAttributeError` unless the argument `name` has one of `choices`."""
    if value not in choices:
        raise create_unsupported_error(f"{name}={value!r}")


class IgnoredStyle:
    """Accepts any use. It stands for what only styles a plot, such as `ax.spines`."""

    def __call__(self, *_args: object, **_kwargs: object) -> Self:
        return self

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Any:
        return iter(())

    def _ipython_display_(self) -> None:
        """Show nothing as the value of a cell."""

    def __exit__(self, *_exception: object) -> None:
        return None

    __getitem__ = __enter__ = __call__


IGNORED_STYLE = IgnoredStyle()


class Artist:
    """Base class of all parts of a figure. It handles the methods that they lack."""

    is_visible = True

    def __getattr__(self, name: str) -> Any:
        is_style_setter = name.startswith("set_") and STYLE_PROPERTY_PATTERN.fullmatch(name[4:])
        if is_style_setter or name in STYLE_METHODS or name in ("spines", "patch"):
            return IGNORED_STYLE
        raise create_unsupported_error(f"{type(self).__name__}.{name}")

    def set(self, **properties: object) -> None:
        """Call `set_<name>(value)` for each keyword argument."""
        for name, value in properties.items():
            getattr(self, f"set_{name}")(value)

    def set_visible(self, is_visible: bool) -> None:
        self.is_visible = bool(is_visible)
