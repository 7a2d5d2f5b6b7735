"""The Export menu, and the contents of the files that it downloads."""

import csv
import json
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect

from digitlab import NN
from sitebuild.tools import PACKAGE_DIR

# Records each text that is drawn on a detached canvas, with the x coordinate of its end.
RECORD_TEXTS_SCRIPT = """() => {
    window.drawnTexts = [];
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
        if (!this.canvas.isConnected) drawnTexts.push([text, x + this.measureText(text).width]);
        fillText.call(this, text, x, y);
    };
}"""


def run_script(path):
    """Run the Python script at `path`, and return what it prints."""
    command = [sys.executable, "-c", path.read_text(encoding="utf-8")]
    return subprocess.check_output(command, cwd=PACKAGE_DIR.parent, text=True)


def count_colored_columns(pixels, color):
    """Count the columns of `pixels`, of shape (height, width, 3), that contain `color`."""
    distances = np.abs(pixels.astype(int) - ImageColor.getrgb(color)).max(axis=2)
    return int((distances < 40).any(axis=0).sum())


def assert_png_has_both_charts_and_a_wrapped_heading(lab):
    charts = lab.page.locator(".run-charts dl-chart")
    expect(charts).to_have_count(2)
    all_series = charts.evaluate_all(
        """charts => charts.flatMap(({ plot }) => plot.series.slice(1).map(
            (series, index) => [series.label, series.stroke(plot, index + 1)]))"""
    )
    lab.page.evaluate(RECORD_TEXTS_SCRIPT)
    image = Image.open(lab.download_file("chart-download")).convert("RGB")
    texts = dict(lab.page.evaluate("drawnTexts"))
    assert image.width <= lab.page.viewport_size["width"] + 24
    assert max(texts.values()) <= image.width
    assert lab["run-settings"].text_content().strip() in "".join(texts)
    assert {label for label, _ in all_series} <= texts.keys()

    # A curve spans most of the width, which a legend's swatch does not.
    validation_color = dict(all_series)["Validation"]
    for half in np.array_split(np.asarray(image), 2):  # the cost chart, and the accuracy chart
        assert count_colored_columns(half, validation_color) > image.width / 3


def test_the_exports_of_a_run_have_its_results_and_reproduce_it(visitor, mnist):
    lab = visitor.open(viewport={"width": 390, "height": 844})
    accuracy = lab.train(seed=7, hidden=64, epochs=12)
    lab["export-menu"].evaluate("button => button.scrollIntoView({ block: 'end' })")
    lab["export-menu"].click()
    expect(lab.page.locator("#export-menu")).to_be_in_viewport(ratio=0.99)
    lab.page.keyboard.press("Escape")
    script = lab.download_file("script-download")
    assert float(run_script(script).split()[-1].rstrip("%")) == pytest.approx(accuracy, abs=0.5)
    notebook = json.loads(lab.download_file("notebook-download").read_text(encoding="utf-8"))
    assert notebook["nbformat"] == 4
    assert script.read_text(encoding="utf-8").count(notebook["cells"][2]["source"]) == 1
    with lab.download_file("history-download").open(encoding="utf-8-sig") as history:
        assert sum(bool(row["epoch_cost"]) for row in csv.DictReader(history)) == 12
    assert_png_has_both_charts_and_a_wrapped_heading(lab)
    model = lab.download_file("model-download")
    assert NN.load(model).evaluate(mnist.test) > 9400

    other = visitor.open_tab().open(lab.create_settings_link())
    expect(other["setting-seed"]).to_have_value("7")
    other.upload_file("model-input", "friend.npz", model.read_bytes())
    expect(other["network"].locator("option:checked")).to_have_text("friend.npz")
    assert other.train() == accuracy
    other.page.goto(visitor.site.url + "#v=1&hidden=__import__('os')")
    expect(other.page.get_by_role("alert")).to_contain_text("expected an integer")


def test_the_menu_exports_the_network_and_the_run_that_it_names(lab, subset):
    pretrained_file = lab.download_file("model-download").read_bytes()
    lab.train(hidden=8, epochs=1)
    lab.train(hidden=9, epochs=1500, examples=1, batch=1)
    expect(lab["step"]).to_be_disabled()
    expect(lab["model-download"]).to_have_text("Export “Custom 2”")
    assert NN.load(lab.download_file("model-download")).layers == [784, 9, 10]

    lab.upload_file("model-input", "old.npz", pretrained_file)
    expect(lab["model-download"]).to_have_text("Export “old”")
    lab["export-menu"].press("Enter")
    expect(lab.page.locator("#export-menu legend")).to_have_text(
        ["Network “old”", "Run “Custom 2”"]
    )
    lab.assert_accessible()
    with lab.page.expect_download() as download:
        for key in "Tab", "Tab", "Enter":
            lab.page.keyboard.press(key)
    expect(lab["export-menu"]).to_be_focused()
    assert download.value.suggested_filename == "old.onnx"
    inputs = subset.test.inputs[:9]
    onnx_session = onnxruntime.InferenceSession(download.value.path())
    (outputs,) = onnx_session.run(None, {"input": inputs / np.float32(255)})
    np.testing.assert_allclose(outputs.T, NN.pretrained().outputs(inputs.T), atol=1e-5)

    lab.open_view("train", "runs")
    expect(lab["continue"].first).to_have_text("Continue (+500 epochs)")
    lab["continue"].last.click()
    expect(lab["run"]).to_have_attribute("data-examples", "20000")
    expect(lab["model-download"]).to_have_text("Export “Custom 1”")
    expect(lab["setting-hidden"]).to_have_value("8")
    expect(lab["setting-epochs"]).to_have_value("2")
    lab.enter_settings(hidden=30)
    expect(lab["settings"]).to_contain_text("Changes apply at the next Start")
    assert {"hidden=8", "epochs=2"} <= set(lab.create_settings_link().split("&"))
