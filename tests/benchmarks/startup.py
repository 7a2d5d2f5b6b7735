"""Start-up time and download size, compared with stock Pyodide importing NumPy."""

import gzip
import shutil
from statistics import median

from harness import OFFLINE_READY_SELECTOR, SEVEN_STROKES, create_row
from page_objects import PAGE_HELPERS_SCRIPT
from site_server import serve_site
from sitebuild import runtime

REPEAT_COUNT = 5
DEFERRED_ASSET_PREFIXES = ("subset", "numpy-random")  # requested once recognition is available
STOCK_PAGE = """<script>
new Worker("stock.js", { type: "module" }).onmessage = () => window.readyTime = performance.now();
</script>"""
STOCK_WORKER = """import { loadPyodide } from "./pyodide.mjs";
const wheelDownload = fetch("numpy.zip").then((response) => response.arrayBuffer());
const [pyodide, wheel] = await Promise.all([loadPyodide(), wheelDownload]);
pyodide.unpackArchive(wheel, "wheel");
pyodide.runPython("import numpy");
postMessage(null);"""
FIRST_PREDICTION_SCRIPT = """async (strokes) => {
    await waitUntil(() => $("canvas"));
    strokes.forEach(drawStroke);
    return waitUntil(() => $("prediction").textContent);
}"""


def build_stock_site(output_directory):
    ignore = shutil.ignore_patterns("node_modules")
    shutil.copytree(runtime.PYODIDE_DIR, output_directory, ignore=ignore)
    shutil.make_archive(output_directory / "numpy", "zip", runtime.get_numpy_directory())
    (output_directory / "index.html").write_text(STOCK_PAGE)
    (output_directory / "stock.js").write_text(STOCK_WORKER)
    return output_directory


def measure_stock_seconds(browser, url):
    with browser.new_page() as page:
        page.goto(url)
        return page.wait_for_function("() => window.readyTime", polling=100).json_value() / 1000


def measure_visit_seconds(bench):
    """Return the times to the first prediction on a first and on a second visit."""
    with bench.browser.new_context() as context:
        context.add_init_script(PAGE_HELPERS_SCRIPT)
        page = context.new_page()
        bench.site.requested.clear()
        page.goto(bench.site.url)
        first_ms = page.evaluate(FIRST_PREDICTION_SCRIPT, SEVEN_STROKES)
        page.wait_for_selector(OFFLINE_READY_SELECTOR)
        page.reload()
        second_ms = page.evaluate("() => waitUntil(() => $('prediction')?.textContent)")
    return first_ms / 1000, second_ms / 1000


def compute_download_mb(site):
    """Return the gzipped size of the files requested before the first deferred asset."""
    names = site.requested
    end = min(index for index, name in enumerate(names) if name.startswith(DEFERRED_ASSET_PREFIXES))
    paths = {path.name: path for path in site.directory.rglob("*")}
    contents = (paths[name or "index.html"].read_bytes() for name in set(names[:end]))
    return sum(len(gzip.compress(content, 6)) for content in contents) / 1e6


def measure_startup(bench):
    stock_times, visit_times = [], []
    with serve_site(build_stock_site(bench.temporary_directory / "stock")) as stock_site:
        for _ in range(REPEAT_COUNT):
            stock_times.append(measure_stock_seconds(bench.browser, stock_site.url))
            visit_times.append(measure_visit_seconds(bench))
    first_seconds, second_seconds = map(median, zip(*visit_times, strict=True))
    yield create_row("stock Pyodide importing NumPy", median(stock_times), "s")
    yield create_row("time to first prediction, first visit", first_seconds, "s")
    yield create_row("time to first prediction, second visit", second_seconds, "s")
    yield create_row("download until first prediction, gzip", compute_download_mb(bench.site), "MB")
