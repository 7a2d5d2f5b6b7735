"""Finds or installs Chromium for the tests and the benchmarks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

# Not the headless shell: it is faster, but intermittently stops rendering, and clicks time out.
EXECUTABLE_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "microsoft-edge",
    "msedge",
)
INSTALLATION_PATHS = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "%ProgramFiles%/Google/Chrome/Application/chrome.exe",
    "%LocalAppData%/Google/Chrome/Application/chrome.exe",
    "%ProgramFiles(x86)%/Microsoft/Edge/Application/msedge.exe",
)


def _find_browser() -> str | None:
    with sync_playwright() as playwright:
        playwright_path = playwright.chromium.executable_path
    candidates = [
        *map(shutil.which, EXECUTABLE_NAMES),
        *map(os.path.expandvars, INSTALLATION_PATHS),
        playwright_path,
    ]
    return next((path for path in candidates if path and Path(path).exists()), None)


def find_or_install_browser() -> str:
    """Return the path of a Chromium-based browser. DIGITLAB_BROWSER overrides the search.

    Raises:
        SystemExit: If there is none, and none can be installed.
    """
    if path := os.environ.get("DIGITLAB_BROWSER") or _find_browser():
        return path
    print("Installing Chromium", flush=True)
    if shutil.which("apt-get") and hasattr(os, "geteuid") and os.geteuid() == 0:
        # The distribution's package installs the shared libraries that a minimal system lacks.
        subprocess.run(["apt-get", "update", "-qq"])
        packages = ["--no-install-recommends", "chromium", "fonts-dejavu-core"]
        subprocess.run(["apt-get", "install", "-y", "-qq", *packages], stdout=subprocess.DEVNULL)
    if not _find_browser():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])
    if path := _find_browser():
        return path
    raise SystemExit(
        "No browser found. Install Chrome or Chromium, or set DIGITLAB_BROWSER to one."
    )
