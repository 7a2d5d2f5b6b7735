"""The file server behind `digitlab serve`."""

import gzip
import http.client
import socket
import sys
from contextlib import closing
from threading import Thread

import pytest

from digitlab import cli
from digitlab.server import create_server

CONTENT = b"\0asm" + bytes(10_000)


@pytest.fixture
def send_request(tmp_path):
    (tmp_path / "python.wasm").write_bytes(CONTENT)
    (tmp_path / "numpy.bin").write_bytes(CONTENT)

    def send(path, headers):
        with closing(http.client.HTTPConnection("127.0.0.1", server.server_port)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response, response.read()

    with create_server(tmp_path, 0, "127.0.0.1") as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield send
        server.shutdown()


def test_compressible_files_are_gzipped_for_clients_that_accept_it(send_request):
    response, body = send_request("/python.wasm", {"Accept-Encoding": "gzip, br"})
    assert response.getheader("Content-Encoding") == "gzip"
    assert response.getheader("Content-Type") == "application/wasm"
    assert len(body) < 100 and gzip.decompress(body) == CONTENT
    assert send_request("/python.wasm", {})[1] == CONTENT
    assert send_request("/numpy.bin", {"Accept-Encoding": "gzip"})[1] == CONTENT
    assert send_request("/missing.js", {"Accept-Encoding": "gzip"})[0].status == 404


def test_a_gzipped_file_is_sent_again_only_after_it_changes(send_request, tmp_path):
    headers = {"Accept-Encoding": "gzip"}
    headers["If-None-Match"] = send_request("/python.wasm", headers)[0].getheader("ETag")
    assert send_request("/python.wasm", headers)[0].status == 304
    (tmp_path / "python.wasm").write_bytes(b"rebuilt")
    assert gzip.decompress(send_request("/python.wasm", headers)[1]) == b"rebuilt"


def test_a_busy_default_port_is_an_error(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other_program:
        port = other_program.getsockname()[1]
        monkeypatch.setattr(cli, "DEFAULT_PORT", port)
        monkeypatch.setattr(cli, "SITE_DIR", tmp_path)
        monkeypatch.setattr(sys, "argv", ["digitlab", "serve"])
        with pytest.raises(SystemExit, match=f"Port {port} is in use.*separate saved work"):
            cli.main()


def test_export_overwrites_only_an_earlier_export(tmp_path, monkeypatch):
    site_directory, output_directory = tmp_path / "site", tmp_path / "output"
    site_directory.mkdir()
    (site_directory / "digitlab.webmanifest").touch()
    monkeypatch.setattr(cli, "SITE_DIR", site_directory)
    for version in "first", "second":
        (site_directory / "index.html").write_text(version)
        cli.export_site(output_directory)
        assert (output_directory / "index.html").read_text() == version

    (output_directory / "digitlab.webmanifest").unlink()
    (output_directory / "index.html").write_text("another site")
    for occupied_path in output_directory, output_directory / "index.html":
        with pytest.raises(SystemExit, match="Choose another directory"):
            cli.export_site(occupied_path)
    assert (output_directory / "index.html").read_text() == "another site"
