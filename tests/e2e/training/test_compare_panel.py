"""Running, saving and exporting a comparison."""

import csv
import re

import pytest
from playwright.sync_api import expect

# Counts the workers that the page starts from now on, and those of them that have not ended.
COUNT_WORKERS_SCRIPT = """() => {
    window.workerCounts = { started: 0, running: 0 };
    window.Worker = class extends Worker {
        #isTerminated = false;
        constructor(...parameters) {
            super(...parameters);
            workerCounts.started++;
            workerCounts.running++;
        }
        terminate() {
            super.terminate();
            if (!this.#isTerminated) workerCounts.running--;
            this.#isTerminated = true;
        }
    };
}"""


def test_a_comparison_equals_single_runs_is_saved_and_has_workers_only_while_it_runs(lab):
    single_run_accuracy = lab.train(epochs=1, eta=0.6, seed=2)
    lab.enter_settings(seed=1)
    lab.page.evaluate(COUNT_WORKERS_SCRIPT)
    lab.open_view("train", "compare")
    expect(lab["compare-1-eta"]).to_have_value("0.6")  # suggestions follow the settings
    lab["compare-0-eta"].fill("abc")
    lab["compare-run"].click()
    expect(lab.page.get_by_role("alert")).to_contain_text("Learning rate")
    assert lab.page.evaluate("workerCounts.started") == 0

    lab["compare-0-eta"].fill("500")
    lab["compare-seeds"].select_option("2")
    lab["compare-run"].press("Enter")
    expect(lab["comparison"]).to_have_attribute("data-runs", "6")
    expect(lab["comparison"].locator("tbody").last).to_contain_text(re.compile("2 diverged.*% ± "))
    worker_counts = lab.page.evaluate("workerCounts")
    assert worker_counts["started"] > 0 and worker_counts["running"] == 0

    expect(lab.reload()["comparison"]).to_have_attribute("data-runs", "6")
    expect(lab["compare-0-eta"]).to_have_value("500")
    lab.open_view("train", "runs")
    expect(lab["saved-comparison"]).to_contain_text("Learning rate: 6 runs")
    lab["open-comparison"].click()
    with lab.download_file("compare-download").open(encoding="utf-8-sig") as file:
        rows = {(row["eta"], row["seed"]): row for row in csv.DictReader(file)}
    assert len(rows) == 6
    assert 100 * float(rows["0.6", "2"]["test_accuracy"]) == pytest.approx(single_run_accuracy)
