"""Firefox and WebKit, driven through their own remote protocols.

Each context manager yields `run_script(url, script)`, which loads `url` in one tab, waits until
the page is ready, and returns the script's result. If `url` is None, the current page is used.
"""

import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

import websocket
from selenium import webdriver

from page_objects import PAGE_HELPERS_SCRIPT

FIREFOX_PATH = shutil.which("firefox-esr") or shutil.which("firefox")
WEBKIT_DRIVER_PATH = shutil.which("Xvfb") and shutil.which("WebKitWebDriver")


def wrap_in_ready_check(script):
    return f"""(async () => {{
        {PAGE_HELPERS_SCRIPT}
        await waitUntil(() => ["ready", "error"].includes($("app").dataset.state));
        if ($("app").dataset.state === "error") throw new Error($("app").innerText);
        {script}
    }})().then(JSON.stringify)"""


@contextmanager
def run_process(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def open_firefox():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [FIREFOX_PATH, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        with run_process(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            address = next(
                match[0] for line in process.stderr if (match := re.search(r"ws://\S+", line))
            )
            connection = websocket.create_connection(
                f"{address}/session", timeout=120, suppress_origin=True
            )
            command_ids = itertools.count()

            def send_command(method, **params):
                connection.send(
                    json.dumps({"id": next(command_ids), "method": method, "params": params})
                )
                return json.loads(connection.recv())["result"]

            send_command("session.new", capabilities={})
            tab = send_command("browsingContext.create", type="tab")["context"]

            def run_script(url, script):
                if url:
                    send_command("browsingContext.navigate", context=tab, url=url, wait="complete")
                options = {"target": {"context": tab}, "awaitPromise": True}
                reply = send_command(
                    "script.evaluate", expression=wrap_in_ready_check(script), **options
                )
                assert reply["type"] == "success", reply
                return json.loads(reply["result"]["value"])

            yield run_script


@contextmanager
def open_webkit():
    with run_process(
        ["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as display_server:
        environment = os.environ | {"DISPLAY": f":{display_server.stdout.readline().strip()}"}
        service = webdriver.WebKitGTKService(WEBKIT_DRIVER_PATH, env=environment)
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            driver.set_script_timeout(110)

            def run_script(url, script):
                if url:
                    driver.get(url)
                return json.loads(driver.execute_script(f"return {wrap_in_ready_check(script)}"))

            yield run_script


BROWSERS = {"Firefox": FIREFOX_PATH and open_firefox, "WebKit": WEBKIT_DRIVER_PATH and open_webkit}
