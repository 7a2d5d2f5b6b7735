"""Latency of actions during a run, for a small network and one near the size limit."""

import time

from harness import SEVEN_STROKES, Row, measure_action_seconds
from synthetic_handwriting import make_strokes

NETWORKS = {"784-37-10": "37", "784-1900-750-10": "1900, 750"}
PANELS = {
    "weights": "weights",
    "health": "gradients",
    "mistakes": "mistakes",
    "walk": "backprop trace",
}


def measure_run_actions(lab, hidden):
    lab.enter_settings(hidden=hidden, optimiser="adam", epochs=200, batch=100)
    yield (
        "Start, with its gradient check",
        measure_action_seconds(lab, "$('start').click()", "$('run').dataset.examples > 0"),
    )
    lab.wait_for_examples(5000)
    lab["pause"].click()
    lab.wait_for_state("run", "paused")
    lab["network"].select_option("mine")
    lab.page.evaluate("drawAndRead", SEVEN_STROKES)
    lab.page.wait_for_timeout(1000)

    lab.open_view("train", "runs")
    saved_text = "$('saved-run').textContent"
    lab.page.evaluate(f"window.previousText = {saved_text}")
    yield (
        "Step, until it is saved",
        measure_action_seconds(lab, "$('step').click()", f"{saved_text} !== previousText"),
    )
    for panel, label in PANELS.items():
        action = f"document.getElementById('train-{panel}-tab').click()"
        selector = f"#train-{panel}:not([hidden]) > :not(.loading, .replay)"
        condition = f"document.querySelector('{selector}')"
        yield f"{label} panel", measure_action_seconds(lab, action, condition)
    yield (
        "saliency",
        measure_action_seconds(lab, "$('why').open = true", "$('why').querySelector('figure')"),
    )
    lab["why"].locator("summary").click()

    lab.open_view("train")
    start = time.perf_counter()
    lab.download_file("model-download")
    yield "downloading the model", time.perf_counter() - start

    lab.open_view("data", "drawings")
    for digit in list(range(10)) * 2:
        lab.page.evaluate("drawAndRead", make_strokes(str(digit), 40, 40, 180))
        lab["label-as"].get_by_role("button", name=str(digit)).click()
        lab.page.evaluate("waitUntil(() => !$('prediction').textContent)")
    yield (
        "fine-tuning on 20 digits",
        measure_action_seconds(lab, "$('fine-tune').click()", "$('tuning-result')"),
    )

    lab.page.wait_for_timeout(1000)
    lab.page.reload()
    restored = lab.page.evaluate("waitUntil(() => $('run')?.dataset.state === 'paused')")
    yield "reload, until the run is restored", restored / 1000


def measure_latency(bench):
    results = []
    for hidden in NETWORKS.values():
        with bench.open_lab() as lab:
            results.append(dict(measure_run_actions(lab, hidden)))
    for name in results[0]:
        yield Row(
            f"{name}: {'; '.join(NETWORKS)}", "; ".join(f"{times[name]:.2f} s" for times in results)
        )
