"""Answers `urlopen` and `urlretrieve` for MNIST's file names, and refuses every other download."""

import io
import os
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any
from urllib.error import URLError
from urllib.parse import urlsplit
from urllib.response import addinfourl

from ....nn.errors import TranslatableError
from .file_system import create_link, is_mnist_location, provide_file

if TYPE_CHECKING:
    from email.message import Message
    from urllib.request import Request

LOCAL_SCHEMES = "data", "file"


class NoNetworkError(TranslatableError, URLError):
    """A `URLError`, so that a program's fallback for a failed download still runs."""

    def __init__(self, url: str) -> None:
        super().__init__(
            "program_no_network",
            "Programs have no network access, so {url} cannot be downloaded. Download the file "
            "yourself, add it to the project, and open it by its path.",
            url=url,
        )


def _provide_download(url: str) -> tuple[Path, Message]:
    from email.message import Message  # slow to import, and `urllib.request` has loaded it by now

    location = urlsplit(url)._replace(query="", fragment="").geturl()
    if not is_mnist_location(location):
        raise NoNetworkError(url)
    path, headers = provide_file(location), Message()
    headers["Content-Length"] = str(path.stat().st_size)
    return path, headers


def patch_urllib(module: ModuleType) -> None:
    """Replace `urlopen` and `urlretrieve` in `module`, which is `urllib.request`."""
    if module.urlopen.__module__ == __name__:
        return
    original_urlopen, original_urlretrieve = module.urlopen, module.urlretrieve

    def urlopen(url: str | Request, *args: Any, **kwargs: Any) -> Any:
        full_url = url if isinstance(url, str) else url.full_url
        if urlsplit(full_url).scheme in LOCAL_SCHEMES:
            return original_urlopen(url, *args, **kwargs)
        path, headers = _provide_download(full_url)
        return addinfourl(io.BytesIO(path.read_bytes()), headers, full_url, 200)

    def urlretrieve(
        url: str,
        filename: str | os.PathLike[str] | None = None,
        reporthook: Callable[[int, int, int], object] | None = None,
        data: bytes | None = None,
    ) -> Any:
        if urlsplit(url).scheme in LOCAL_SCHEMES:
            return original_urlretrieve(url, filename, reporthook, data)
        path, headers = _provide_download(url)
        if filename:
            create_link(os.fspath(filename), path)
        if reporthook:
            size = path.stat().st_size
            for block_count in 0, 1:
                reporthook(block_count, size, size)
        return filename or str(path), headers

    vars(module).update(urlopen=urlopen, urlretrieve=urlretrieve)
