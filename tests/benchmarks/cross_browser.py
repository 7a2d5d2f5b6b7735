"""Recognition and the classic preset in Firefox and WebKit."""

import json

from harness import SEVEN_STROKES, TRAIN_SCRIPT, Row
from other_browsers import BROWSERS

DRAW_AND_TRAIN_SCRIPT = f"""
    await drawAndRead({json.dumps(SEVEN_STROKES)});
    $("preset").value = "classic";
    $("preset").dispatchEvent(new Event("change"));
    const seconds = await ({TRAIN_SCRIPT})();
    const [prediction, accuracy] =
        ["prediction", "test-accuracy"].map((id) => $(id).textContent);
    return {{ backend: $("engine").dataset.path, prediction, accuracy, seconds }};"""


def measure_browsers(bench):
    for name, open_browser in BROWSERS.items():
        if not open_browser:
            yield Row(name, "skipped: not installed (see docs/performance.md)")
            continue
        with open_browser() as run_script:
            result = run_script(bench.site.url, DRAW_AND_TRAIN_SCRIPT)
        template = "{backend} backend; predicted {prediction}; {accuracy} in {seconds:.1f} s"
        yield Row(name, template.format(**result))
