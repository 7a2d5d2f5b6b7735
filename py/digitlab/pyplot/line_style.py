"""Format strings such as "r--", and the keyword arguments of a line."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from .artists import EMPTY_STYLES, MARKERS, Line2D
from .colors import is_color_like, to_rgba
from .settings import rcParams
from .unsupported import check_style_options, create_unsupported_error

FORMAT_TOKEN_PATTERN = re.compile(
    rf"(?P<linestyle>--|-\.|-|:)|(?P<color>C\d+|[bgrcmykw])|(?P<marker>[{re.escape(MARKERS)}])|."
)
OPTION_ALIASES = {
    "c": "color",
    "ls": "linestyle",
    "lw": "linewidth",
    "ms": "markersize",
    "mfc": "markerfacecolor",
}


def parse_format(format_string: str) -> dict[str, Any]:
    """Return the `color`, `marker` and `linestyle` that `format_string` sets."""
    if format_string not in ("0", "1") and is_color_like(format_string):
        return {"color": format_string}
    options: dict[str, Any] = {}
    for match in FORMAT_TOKEN_PATTERN.finditer(format_string):
        if match.lastgroup is None or match.lastgroup in options:
            raise create_unsupported_error(f"The format string {format_string!r}")
        options[match.lastgroup] = match[0]
    return {"linestyle": "None"} | options if "marker" in options else options


def apply_line_style(
    line: Line2D, format_string: str, keywords: Mapping[str, Any], next_color: Callable[[], str]
) -> None:
    """Style `line` by `format_string` and by `keywords`, which take precedence."""
    options = parse_format(format_string) | {
        OPTION_ALIASES.get(name, name): value
        for name, value in keywords.items()
        if value is not None
    }
    line.color = options.pop("color") if "color" in options else next_color()
    to_rgba(line.color)  # raises at the call, not when the figure is drawn
    line.set_marker(options.pop("marker", rcParams["lines.marker"]))
    for name in "linestyle", "linewidth", "markersize":
        setattr(line, name, options.pop(name, rcParams[f"lines.{name}"]))
    face_color = options.pop("markerfacecolor", None)
    if not isinstance(face_color, str) or face_color not in (*EMPTY_STYLES, "w", "white", "auto"):
        line.marker_color = face_color  # hollow markers are drawn filled
    line.set(label=options.pop("label", None), alpha=options.pop("alpha", None))
    line.zorder = options.pop("zorder", line.zorder)
    options.pop("markevery", None)
    check_style_options("plot", options)
