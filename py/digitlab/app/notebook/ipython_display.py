"""The basics of `IPython.display`. Programs import this module under that name."""

from dataclasses import dataclass
from pathlib import Path

from .display import ClearItem, display_item, display_value


def display(*values: object, **_options: object) -> None:
    for value in values:
        display_value(value)


def clear_output(wait: bool = False) -> None:
    item: ClearItem = {"kind": "clear"}
    display_item(item)


@dataclass
class _TextObject:
    data: str = ""

    def __repr__(self) -> str:
        return self.data


class HTML(_TextObject):
    def _repr_html_(self) -> str:
        return self.data


class Markdown(_TextObject):
    def _repr_markdown_(self) -> str:
        return self.data


class Latex(Markdown):
    pass


class Math(_TextObject):
    def _repr_markdown_(self) -> str:
        return f"$${self.data.strip('$')}$$"


class Image:
    """An image from bytes or from a file. One at a URL is shown as that URL."""

    def __init__(
        self,
        data: bytes | str | Path | None = None,
        url: str | None = None,
        filename: str | Path | None = None,
        **_options: object,
    ) -> None:
        if isinstance(data, str) and data.startswith(("http://", "https://")):
            data, url = None, data
        source = filename or data
        self.url = url
        self.data = Path(source).read_bytes() if isinstance(source, str | Path) else source

    def __repr__(self) -> str:
        return self.url or "<Image>"

    def _repr_png_(self) -> bytes | None:
        return self.data
