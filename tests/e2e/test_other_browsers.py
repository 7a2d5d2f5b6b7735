"""Training, a reload, a photo and the sandbox in Firefox and WebKit, where those are installed."""

import json
from functools import partial

import pytest

from data_files import encode_png
from other_browsers import BROWSERS
from sandbox_probe import assert_programs_are_isolated, assert_stop_ends_a_loop
from synthetic_handwriting import make_photo, make_strokes

DRAW_AND_TRAIN = f"""
    await drawAndRead({json.dumps(make_strokes("7", 60, 30, 180))});
    await measureTime(() => $("start").click(), () => $("test-accuracy").textContent);
    const awaitRequest = (request) => new Promise((resolve) => {{
        request.onsuccess = () => resolve(request.result);
    }});
    const database = await awaitRequest(indexedDB.open(`digitlab:${{location.pathname}}`));
    const readRecords = () => awaitRequest(database.transaction("records").objectStore("records").getAll());
    while (!(await readRecords()).some(({{ data }}) => data.state === "done")); // the run is being saved
    return [$("engine").dataset.path, $("prediction").textContent, $("test-accuracy").textContent];"""
RESTORE_AND_READ_PHOTO = f"""
    await waitUntil(() => $("run").dataset.state === "done" && $("prediction").textContent);
    const restored = [$("prediction").textContent, $("test-accuracy").textContent];
    const files = new DataTransfer();
    files.items.add(new File([new Uint8Array({list(encode_png(make_photo("36", (300, 200), noise=0)))})], "a.png"));
    $("photo-input").files = files.files;
    await measureTime(() => $("photo-input").dispatchEvent(new Event("change")), () => $("photo-text"));
    return [...restored, $("photo-text").value];"""


# Selenium's WebKitGTK driver passes this argument itself, and offers no way to avoid it.
@pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning")
@pytest.mark.parametrize("name", BROWSERS)
def test_drawing_training_a_reload_and_a_photo(site, name):
    if not BROWSERS[name]:
        pytest.skip(f"{name} is not installed")
    with BROWSERS[name]() as visit:
        path, prediction, accuracy = visit(site.url, DRAW_AND_TRAIN)
        assert (path, prediction) == ("simd", "7") and float(accuracy.rstrip("%")) > 95
        assert visit(site.url, RESTORE_AND_READ_PHOTO) == ["7", accuracy, "36"]
        assert_stop_ends_a_loop(partial(visit, None))
        assert_programs_are_isolated(site, partial(visit, None))
