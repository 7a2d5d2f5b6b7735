"""Shared by the benchmarks: an instrumented page, in-page timers and result rows."""

from argparse import Namespace
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser

from page_objects import PAGE_HELPERS_SCRIPT, LabPage
from site_server import Site
from synthetic_handwriting import make_strokes

SEVEN_STROKES = make_strokes("7", 40, 40, 180)
OFFLINE_READY_SELECTOR = '[data-testid="offline"][data-ready="true"]'
# Returns the seconds from Start to the end of the run.
TRAIN_SCRIPT = """async () => {
    const start = performance.now();
    $("start").click();
    await waitUntil(() => $("run").dataset.state !== "done");
    const end = await waitUntil(() => ["done", "failed"].includes($("run").dataset.state));
    return (end - start) / 1000;
}"""
# Collects a worker's wasm memories by intercepting `grow`.
TRACK_HEAPS_SCRIPT = """() => {
    self.heaps ??= new Set();
    const { grow } = WebAssembly.Memory.prototype;
    WebAssembly.Memory.prototype.grow = function (pageCount) {
        heaps.add(this);
        return grow.call(this, pageCount);
    };
}"""
HEAP_SIZE_SCRIPT = "() => Math.max(0, ...[...heaps].map((heap) => heap.buffer.byteLength))"


class Row(NamedTuple):
    label: str
    result: str


class BenchmarkContext(NamedTuple):
    browser: Browser
    site: Site
    temporary_directory: Path
    options: Namespace

    @contextmanager
    def open_lab(self):
        """Open the site in a new browser context, and wait until it is cached for offline use."""
        viewport = {"width": 1280, "height": 800}
        with self.browser.new_context(viewport=viewport, locale="en") as context:
            context.add_init_script(PAGE_HELPERS_SCRIPT)
            lab = LabPage(context.new_page())
            # The first worker is the main one; the sandbox's worker is not instrumented.
            lab.page.once("worker", lambda worker: worker.evaluate(TRACK_HEAPS_SCRIPT))
            lab.open(self.site.url)
            lab.page.wait_for_selector(OFFLINE_READY_SELECTOR)
            yield lab


def create_row(label, value, unit, detail=""):
    separator = "" if unit in ("%", "×") else " "
    return Row(label, f"{value:.4g}{separator}{unit} {detail}".strip())


def get_wasm_heap_mb(lab):
    return lab.page.workers[0].evaluate(HEAP_SIZE_SCRIPT) / 1e6


def measure_action_seconds(lab, action, condition):
    """Return the time from the JavaScript statement `action` until `condition` is truthy."""
    return lab.page.evaluate(f"() => measureTime(() => {{ {action} }}, () => {condition})") / 1000


def measure_seconds_since_upload(lab, condition):
    """Return the time from the last file selection until JavaScript `condition` is truthy."""
    script = f"async () => (await waitUntil(() => {condition})) - lastInput"
    return lab.page.evaluate(script) / 1000
