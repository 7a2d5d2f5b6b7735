"""How a function becomes a call that the page can make.

The annotations of each `@endpoint` are the only declaration of its request and response types.
`sitebuild.api_types` generates the page's TypeScript types from them.
"""

from collections.abc import Callable, Generator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Never, TypedDict

from ..nn.errors import TranslatableError

ENDPOINTS: set[Callable[..., object]] = set()


def endpoint[Function: Callable[..., object]](function: Function) -> Function:
    """Let the page call `function`, by its dotted name relative to `digitlab.app`.

    The first parameter receives the worker's `Session`. The others, and the return value, must
    be annotated with types that `sitebuild.api_types` can translate.
    """
    ENDPOINTS.add(function)
    return function


@dataclass(frozen=True)
class PageRequest[Request]:
    """Yielded by a job for work that only the page can do. The `yield` returns the response."""

    payload: Request


# A long-running endpoint. It yields an `Item` to send it to the page, a `PageRequest`, or None
# to let the worker process other messages, including a cancellation.
type Job[Item, Result, Request = Never, Response = None] = Generator[
    Item | PageRequest[Request] | None, Response, Result
]

# An endpoint that cannot yield, because it runs a user's program. It returns a `Result`, and
# meanwhile passes each `Item` to `send_item`.
type Streaming[Item, Result] = Result

ITEM_HANDLER: ContextVar[Callable[[object], object]] = ContextVar("ITEM_HANDLER")


def send_item(item: object) -> None:
    """Send `item` to the page at once, from a `Streaming` endpoint."""
    ITEM_HANDLER.get()(item)


class SerializedError(TypedDict):
    """An error or a warning: its English message, and the code and values to translate it."""

    code: str
    values: dict[str, object]
    message: str


def serialize_error(error: TranslatableError) -> SerializedError:
    return {"code": error.code, "values": error.values, "message": str(error)}
