"""What a program shows besides printed text, and how it asks for a line of input."""

import base64
import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Literal, TypedDict

from ...nn import DigitlabError
from ...nn.errors import TranslatableError
from ..protocol import ITEM_HANDLER, SerializedError, send_item, serialize_error

MAX_TEXT_LENGTH = 30_000  # characters of a value's `repr`
REPRESENTATION_METHODS = {
    "text/html": "_repr_html_",
    "text/markdown": "_repr_markdown_",
    "image/png": "_repr_png_",
}


class NoteItem(SerializedError):
    kind: Literal["note"]


class ResultItem(TypedDict):
    kind: Literal["result"]
    data: dict[str, str]  # by MIME type; an image is in base64
    is_expression_value: bool  # whether it is the value of a cell's last expression


class ClearItem(TypedDict):
    """Removes the output so far."""

    kind: Literal["clear"]


class InputItem(TypedDict):
    """The worker returns a promise of the line that the user types."""

    kind: Literal["input"]
    prompt: str


def flush_standard_streams() -> None:
    for stream in sys.__stdout__, sys.__stderr__:
        if stream and not stream.closed:
            stream.flush()


def display_item(item: object) -> None:
    """Append `item` to the output, below the text that has been printed."""
    flush_standard_streams()
    send_item(item)


def display_as_note(error: TranslatableError) -> None:
    """Append the translated message of `error` to the output."""
    display_item({"kind": "note", **serialize_error(error)})


def display_note(code: str, template: str, /, **values: object) -> None:
    """Append a translated line to the output. The arguments are those of `DigitlabError`."""
    display_as_note(TranslatableError(code, template, **values))


def display_mime_bundle(bundle: Mapping[str, str], *, is_expression_value: bool = False) -> None:
    """Append one value to the output, given its representations by MIME type."""
    item: ResultItem = {
        "kind": "result",
        "data": dict(bundle),
        "is_expression_value": is_expression_value,
    }
    display_item(item)


def create_mime_bundle(value: object) -> dict[str, str]:
    """Return the `repr` of `value`, and what its `_repr_html_` and similar methods return."""
    text = repr(value)
    bundle = {"text/plain": text if len(text) <= MAX_TEXT_LENGTH else f"{text[:MAX_TEXT_LENGTH]}…"}
    for mime_type, method_name in REPRESENTATION_METHODS.items():
        method = getattr(type(value), method_name, None)
        content = method(value) if method else None
        if isinstance(content, bytes):
            content = base64.b64encode(content).decode()
        if isinstance(content, str):
            bundle[mime_type] = content
    return bundle


def display_value(value: object, *, is_expression_value: bool = False) -> None:
    """Append `value` to the output, as Jupyter would show it."""
    if display_method := getattr(type(value), "_ipython_display_", None):
        display_method(value)
    else:
        display_mime_bundle(create_mime_bundle(value), is_expression_value=is_expression_value)


def read_input(prompt: object = "") -> str:
    """Implement `input`: suspend the program until the user has typed a line in the page.

    Raises:
        DigitlabError: If the browser lacks JavaScript Promise Integration (JSPI).
    """
    ffi = import_module("pyodide.ffi") if sys.platform == "emscripten" else None
    if not ffi or not ffi.can_run_sync():
        raise DigitlabError(
            "input_unavailable",
            "This browser cannot pause a program for input(). Use a current Chrome or Edge, or "
            "put the value in the program: epochs = 5.",
        )
    flush_standard_streams()
    item: InputItem = {"kind": "input", "prompt": str(prompt)}
    line: str = ffi.run_sync(ITEM_HANDLER.get()(item))
    print(f"{prompt}{line}")
    return line
