"""Latency of replay and of the course's figures, and the duration of comparisons."""

import time
from statistics import median

from playwright.sync_api import expect

from harness import TRAIN_SCRIPT, create_row, measure_action_seconds

# Returns the milliseconds from a slider's input event until the observed element changes.
MOVE_SLIDER_SCRIPT = """async ([sliderSelector, outputSelector, fraction]) => {
    const slider = document.querySelector(sliderSelector);
    const getMarkup = () =>
        document.querySelector(outputSelector)?.innerHTML.replace(/<label.*?<\\/label>/gs, "");
    const initialMarkup = getMarkup();
    slider.value = Number(slider.min) + fraction * (slider.max - slider.min);
    const dispatchInput = () => slider.dispatchEvent(new Event("input"));
    return measureTime(dispatchInput, () => ![undefined, initialMarkup].includes(getMarkup()));
}"""
SLIDER_FRACTIONS = 0.9, 0.1, 0.7, 0.3, 0.8, 0.2, 0.6, 0.4


def measure_slider_latencies(lab, slider, output_selector):
    times = []
    for fraction in SLIDER_FRACTIONS:
        lab.page.wait_for_timeout(60)
        times.append(lab.page.evaluate(MOVE_SLIDER_SCRIPT, [slider, output_selector, fraction]))
    return times


def measure_replay(bench):
    with bench.open_lab() as lab:
        for preset in "quick", "convolution":
            lab.train(preset, epochs=2)
            lab.page.wait_for_timeout(1000)
            for panel, output_selector in ("settings", ".columns"), ("mistakes", ".confusion"):
                lab.open_view("train", panel)
                lab.page.wait_for_selector(output_selector)
                times = measure_slider_latencies(
                    lab, "[data-testid=replay-slider]", output_selector
                )
                yield create_row(
                    f"replay of {preset}: {panel} panel, maximum of 8", max(times), "ms"
                )


def measure_comparison(bench):
    with bench.open_lab() as lab:
        lab.page.evaluate(TRAIN_SCRIPT)
        sequential_seconds = 0
        for eta in 0.02, 0.2, 0.6:
            for seed in 1, 2, 3:
                lab.enter_settings(eta=eta, seed=seed)
                sequential_seconds += lab.page.evaluate(TRAIN_SCRIPT)
        lab.enter_settings(seed=1)
        start = time.perf_counter()
        lab.open_view("train", "compare")
        lab["compare-run"].click()
        expect(lab["comparison"]).to_have_attribute("data-runs", "9")
        ratio = (time.perf_counter() - start) / sequential_seconds
        yield create_row(
            f"comparison relative to nine sequential runs ({sequential_seconds:.1f} s)",
            ratio,
            "×",
        )


def measure_course(bench):
    figure_times, experiment_times = {}, {}
    with bench.open_lab() as lab:
        action = "document.getElementById('nav-learn').click()"
        seconds = measure_action_seconds(lab, action, "$('figure-says')")
        yield create_row("opening Learn", seconds, "s")
        for chapter in lab["chapter"].all():
            chapter.click()
            lab.page.wait_for_timeout(1000)
            for figure in lab["live-figure"].filter(has=lab.page.locator("[type=range]")).all():
                name = figure.get_attribute("data-name")
                if name not in ("Examples", "Playground"):  # these change only canvases
                    selector = f"[data-name={name}]"
                    figure_times[name] = median(
                        measure_slider_latencies(lab, f"{selector} [type=range]", selector)
                    )
            for experiment in lab["experiment"].all():
                start = time.perf_counter()
                experiment.get_by_test_id("lesson-run").click()
                experiment.get_by_test_id("lesson-result").wait_for()
                experiment_times[experiment.get_attribute("data-name")] = (
                    time.perf_counter() - start
                )
    name = max(figure_times, key=figure_times.get)
    yield create_row(f"slowest figure update ({name}), median", figure_times[name], "ms")
    name = max(experiment_times, key=experiment_times.get)
    yield create_row(f"the slowest experiment ({name})", experiment_times[name], "s")
