"""Serves the built site, for the end-to-end tests and the benchmarks."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import ThreadingHTTPServer

from digitlab.server import SiteRequestHandler
from sitebuild.tools import DIST_DIR

SUB_PATH = "/class/7a/"


class Site:
    """Serves `directory` under a sub-path.

    `faults` maps a file name's prefix to a function of its bytes, which returns the bytes to send,
    or None for a 404.
    """

    def __init__(self, directory=DIST_DIR):
        self.directory = directory
        self.faults = {}
        self.headers = {}  # added to every response
        self.requested = []  # file names, in request order
        self.sent = []  # the names of the files whose contents were sent
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_SubPathHandler, self))
        self.url = f"http://127.0.0.1:{self.server.server_port}{SUB_PATH}"
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def was_requested(self, prefix):
        return any(name.startswith(prefix) for name in self.requested)


class _SubPathHandler(SiteRequestHandler):
    def __init__(self, site, *arguments):
        self.site = site
        super().__init__(*arguments, directory=str(site.directory))

    def end_headers(self):
        for header in self.site.headers.items():
            self.send_header(*header)
        super().end_headers()

    def copyfile(self, source, output):
        self.site.sent.append(self.path.rsplit("/", 1)[1])
        super().copyfile(source, output)

    def do_HEAD(self):
        self.path = "/" + self.path.removeprefix(SUB_PATH)
        self.site.requested.append(self.path.rsplit("/", 1)[1])
        super().do_HEAD()

    def do_GET(self):
        if not self.path.startswith(SUB_PATH):
            return self.send_error(404)
        self.path = "/" + self.path.removeprefix(SUB_PATH)
        name = self.path.rsplit("/", 1)[1]
        self.site.requested.append(name)
        faults = self.site.faults
        fault = next((faults[prefix] for prefix in faults if name.startswith(prefix)), None)
        if fault is None:
            return super().do_GET()
        content = fault((self.site.directory / self.path[1:]).read_bytes())
        if content is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(name))
        self.end_headers()
        return self.wfile.write(content)


@contextmanager
def serve_site(directory=DIST_DIR):
    site = Site(directory)
    try:
        yield site
    finally:
        site.close()
