"""`rcParams`: the defaults that a program can change."""

from typing import Any

from .unsupported import create_unsupported_error

DEFAULT_SETTINGS = {
    "figure.figsize": (6.4, 4.8),
    "figure.dpi": 100.0,
    "font.size": 10.0,
    "hist.bins": 10,
    "image.aspect": "equal",
    "image.cmap": "viridis",
    "image.origin": "upper",
    "lines.linestyle": "-",
    "lines.linewidth": 1.5,
    "lines.marker": "None",
    "lines.markersize": 6.0,
}


class Settings(dict[str, Any]):
    """Accepts any key. Those outside `DEFAULT_SETTINGS` have no effect."""

    def __missing__(self, key: str) -> Any:
        raise create_unsupported_error(f"rcParams[{key!r}]")


rcParams = Settings(DEFAULT_SETTINGS)


def rc(group: str, **values: object) -> None:
    """Set `rcParams["<group>.<name>"]` for each keyword argument."""
    rcParams.update({f"{group}.{name}": value for name, value in values.items()})


def rcdefaults() -> None:
    """Restore the default `rcParams`."""
    rcParams.clear()
    rcParams.update(DEFAULT_SETTINGS)
