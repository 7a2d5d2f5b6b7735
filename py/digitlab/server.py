"""A static file server for the site."""

import errno
import gzip
import io
import os
import socket
import webbrowser
from contextlib import suppress
from functools import lru_cache, partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import BinaryIO

DEFAULT_PORT = 8000
# The site's other files (.bin, .npz, .png, .woff2) are compressed already.
COMPRESSIBLE_SUFFIXES = {".css", ".html", ".js", ".svg", ".txt", ".wasm", ".webmanifest"}


class SiteRequestHandler(SimpleHTTPRequestHandler):
    """Serves files with fixed MIME types, and makes clients revalidate their cached copies."""

    # On Windows the defaults come from its registry, where they may be wrong.
    extensions_map = {
        ".html": "text/html; charset=utf-8",
        ".js": "text/javascript",
        ".css": "text/css",
        ".svg": "image/svg+xml",
        ".txt": "text/plain; charset=utf-8",
        ".wasm": "application/wasm",
        ".webmanifest": "application/manifest+json",
    }

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab was closed during a download
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


@lru_cache(maxsize=256)
def _compress_file(path: Path, entity_tag: str) -> bytes:
    """Return the gzipped file. `entity_tag` is in the cache key, so a new build is reread."""
    return gzip.compress(path.read_bytes(), compresslevel=6)


class GzipRequestHandler(SiteRequestHandler):
    """Sends compressible files gzipped to clients that accept it."""

    def send_head(self) -> io.BytesIO | BinaryIO | None:
        path = Path(self.translate_path(self.path))
        accepts_gzip = "gzip" in self.headers.get("Accept-Encoding", "")
        if not (accepts_gzip and path.suffix in COMPRESSIBLE_SUFFIXES and path.is_file()):
            return super().send_head()
        file_status = path.stat()
        entity_tag = f'"{file_status.st_mtime_ns}-{file_status.st_size}"'
        if self.headers.get("If-None-Match") == entity_tag:
            self.send_response(HTTPStatus.NOT_MODIFIED)
            self.end_headers()
            return None
        content = _compress_file(path, entity_tag)
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", entity_tag)
        self.send_header("Vary", "Accept-Encoding")
        self.end_headers()
        return io.BytesIO(content)


class SiteServer(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would bind a port that is in use
    request_queue_size = 128  # a whole class connects at once


def _format_url(host: str, port: int) -> str:
    return f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}/"


def create_server(site_directory: Path, port: int, host: str) -> SiteServer:
    """Bind a server for `site_directory` to `host` and `port`.

    A browser keeps saved work per origin, which includes the port, so a busy port is an error
    and never a reason to choose another one.

    Raises:
        SystemExit: If the address cannot be bound.
    """
    try:
        return SiteServer((host, port), partial(GzipRequestHandler, directory=str(site_directory)))
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) != errno.EADDRINUSE:
            raise SystemExit(f"Cannot serve on {host}, port {port}: {error}") from None
        raise SystemExit(
            f"Port {port} is in use. If digitlab is already running, open "
            f"{_format_url(host, port)}; otherwise stop the program that uses the port. "
            "--port N chooses another port, but the browser keeps separate saved work for each."
        ) from None


def serve_site(site_directory: Path, port: int, host: str) -> None:
    """Serve `site_directory` and open it in a browser, until Ctrl+C."""
    server = create_server(site_directory, port, host)
    url = _format_url(host, server.server_port)
    print(f"digitlab is at {url} (Ctrl+C stops it)", flush=True)
    if host == "0.0.0.0":
        network_url = _format_url(socket.gethostname(), server.server_port)
        print(f"Others on this network: {network_url}, or this computer's IP address", flush=True)
    with server, suppress(KeyboardInterrupt):
        Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.serve_forever()
