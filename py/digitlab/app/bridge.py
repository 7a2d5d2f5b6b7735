"""Dispatches the page's calls to the endpoints, and runs jobs in time slices."""

import time
from collections.abc import Callable, Generator
from importlib import import_module
from typing import TypedDict

from ..nn import DigitlabError
from .protocol import ENDPOINTS, ITEM_HANDLER, Job, PageRequest, SerializedError, serialize_error
from .session import SLICE_SECONDS, Session

OUT_OF_MEMORY: SerializedError = {"code": "memory", "values": {}, "message": "Out of memory."}


class SiteInfo(TypedDict):
    """The fields of the page's `SITE` that describe the bundled data."""

    bundled: int
    hasAllMnist: bool


class Reply(TypedDict, total=False):
    """One message about a call. The last one has `value` or `error`."""

    items: list[object]
    request: object
    value: object
    error: SerializedError


def find_endpoint(name: str) -> Callable[..., object]:
    """Import and return the endpoint with the dotted `name`, relative to `digitlab.app`.

    Raises:
        LookupError: If the module has no such function, or it is not marked with `@endpoint`.
    """
    module_name, _, function_name = name.rpartition(".")
    function = getattr(import_module(f".{module_name}", __package__), function_name, None)
    if not callable(function) or function not in ENDPOINTS:
        raise LookupError(f"{name} is not an endpoint.")
    return function


def _run_in_slices(job: Job[object, object, object, object]) -> Generator[Reply, object, Reply]:
    """Yield a reply after each `SLICE_SECONDS` or `PageRequest`, and return the last reply."""
    response: object = None
    while True:
        reply: Reply = {"items": []}
        deadline = time.perf_counter() + SLICE_SECONDS
        while "request" not in reply and time.perf_counter() < deadline:
            try:
                item, response = job.send(response), None
            except StopIteration as finished:
                reply["value"] = finished.value
                return reply
            if isinstance(item, PageRequest):
                reply["request"] = item.payload
            elif item is not None:
                reply["items"].append(item)
        response = yield reply


class Bridge:
    """The worker's entry point into Python. It owns the worker's `Session`."""

    def __init__(self, site: SiteInfo) -> None:
        self._session = Session(site["bundled"], site["hasAllMnist"])

    def call(
        self, name: str, arguments: list[object], on_item: Callable[[object], object] = print
    ) -> Generator[Reply, object]:
        """Call the endpoint `name`, such as "training.runs.start_run", and yield its replies.

        Send the response to a reply that has a request. To cancel a job, close the generator.

        Args:
            name: The function's dotted name, relative to `digitlab.app`.
            arguments: Its arguments after the session.
            on_item: Receives the items of a `Streaming` endpoint, which cannot wait for a reply.
        """
        function = find_endpoint(name)
        last_reply: Reply
        try:
            with ITEM_HANDLER.set(on_item):
                value = function(self._session, *arguments)
            if isinstance(value, Generator):
                last_reply = yield from _run_in_slices(value)
            else:
                last_reply = {"value": value}
        except DigitlabError as error:
            last_reply = {"error": serialize_error(error)}
        except MemoryError:
            last_reply = {"error": OUT_OF_MEMORY}
        yield last_reply
