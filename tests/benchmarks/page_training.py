"""Responsiveness, throughput and memory use of the page during training."""

from statistics import median

from harness import SEVEN_STROKES, TRAIN_SCRIPT, create_row, get_wasm_heap_mb
from synthetic_handwriting import make_strokes

SIX_DIGIT_STROKES = make_strokes("204857", 10, 80, 62)
# Label, preset and overridden settings.
WORKLOADS = [
    ("classic", "classic", {}),
    ("convolution", "convolution", {}),
    ("784-1024-512-10", "classic", {"hidden": "1024, 512", "eta": 0.1}),
    ("32 and 64 filters", "convolution", {"hidden": "Conv(32,3) MaxPool(2) Conv(64,3) MaxPool(2)"}),
]
SAMPLE_INTERVAL_MS = 170
PAUSE_SCRIPT = """async () => {
    const hasState = (state) => $("run").dataset.state === state;
    const duration = await measureTime(() => $("pause").click(), () => hasState("paused"));
    await measureTime(() => $("resume").click(), () => hasState("running"));
    return duration;
}"""
PREDICT_SCRIPT = """async ([strokes, count]) => {
    for (let index = 0; index < count; index++) await drawAndRead(strokes);
}"""


def measure_responsiveness(bench):
    with bench.open_lab() as lab:
        for name, strokes in ("one digit", SEVEN_STROKES), ("six digits", SIX_DIGIT_STROKES):
            times = [lab.page.evaluate("drawAndRead", strokes) for _ in range(30)]
            yield create_row(f"prediction of {name}, median", median(times), "ms")
        for name, preset, settings in WORKLOADS:
            lab["preset"].select_option(preset)
            lab.enter_settings(epochs=200, **settings)
            lab["start"].click()
            lab.wait_for_examples(1000)
            lab.page.evaluate("longTasks.length = 0")
            pause_times, prediction_times = [], []
            for _ in range(25):
                lab.page.wait_for_timeout(SAMPLE_INTERVAL_MS)
                prediction_times.append(lab.page.evaluate("drawAndRead", SEVEN_STROKES))
                pause_times.append(lab.page.evaluate(PAUSE_SCRIPT))
            yield create_row(f"Pause during {name}, maximum of 25", max(pause_times), "ms")
            yield create_row(
                f"prediction during {name}, maximum of 25", max(prediction_times), "ms"
            )
            task_count = lab.page.evaluate("longTasks.length")
            yield create_row(f"main-thread tasks over 50 ms during {name}", task_count, "tasks")
            yield create_row(f"wasm heap during {name}", get_wasm_heap_mb(lab), "MB")
            lab["reset"].click()
            lab.wait_for_state("run", "idle")


def measure_augmentation_cost(lab):
    for preset, epoch_count in ("classic", 10), ("quick", 30):
        lab["preset"].select_option(preset)
        times = {False: [], True: []}
        for distort in [False, True] * 3:
            lab.enter_settings(epochs=epoch_count, distort=distort)
            times[distort].append(lab.page.evaluate(TRAIN_SCRIPT))
        ratio = median(times[False]) / median(times[True])
        yield create_row(f"relative throughput of {preset} with augmentation", ratio, "×")


def measure_inspection_cost(lab):
    """The baseline is the Data view, which renders nothing of the network."""
    lab["preset"].select_option("classic")
    lab.enter_settings(epochs=12)
    lab.page.evaluate("drawAndRead", SEVEN_STROKES)
    lab.page.evaluate(TRAIN_SCRIPT)
    for panel in "settings", "weights", "health", "mistakes", "walk":
        times = {"data": [], "train": []}
        for view in ["data", "train"] * 3:
            lab.open_view(view, panel if view == "train" else None)
            times[view].append(lab.page.evaluate(TRAIN_SCRIPT))
        ratio = median(times["data"]) / median(times["train"])
        yield create_row(f"relative throughput with the diagram and the {panel} panel", ratio, "×")


def measure_presets(bench):
    for preset in "quick", "classic", "shallow", "accurate":
        with bench.open_lab() as lab:
            lab["preset"].select_option(preset)
            detail = f"in {lab.page.evaluate(TRAIN_SCRIPT):.1f} s, including data loading"
            yield create_row(f"test accuracy of {preset}", lab.accuracy, "%", detail)
    with bench.open_lab() as lab:
        yield from measure_augmentation_cost(lab)
        yield from measure_inspection_cost(lab)


def get_heap_sizes_mb(lab):
    session = lab.page.context.new_cdp_session(lab.page)
    session.send("HeapProfiler.collectGarbage")
    page_mb = session.send("Runtime.getHeapUsage")["usedSize"] / 1e6
    return {"wasm": get_wasm_heap_mb(lab), "page": page_mb}


def measure_heap_growth(lab, label, run_workload):
    initial_sizes = get_heap_sizes_mb(lab)
    run_workload()
    for heap, size in get_heap_sizes_mb(lab).items():
        growth, detail = size - initial_sizes[heap], f"(from {initial_sizes[heap]:.0f} MB)"
        yield create_row(f"{heap} heap growth over {label}", growth, "MB", detail)


def measure_memory(bench):
    with bench.open_lab() as lab:

        def run_training(count):
            for _ in range(count):
                lab.page.evaluate(TRAIN_SCRIPT)

        def run_predictions(count):
            lab.page.evaluate(PREDICT_SCRIPT, [SEVEN_STROKES, count])

        lab.enter_settings(epochs=1, optimiser="adam")
        run_training(5)  # warm-up
        yield from measure_heap_growth(lab, "50 runs", lambda: run_training(50))
        run_predictions(300)  # warm-up
        yield from measure_heap_growth(lab, "10,000 predictions", lambda: run_predictions(10_000))
