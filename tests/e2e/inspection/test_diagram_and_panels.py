"""The network diagram, and the panels that inspect the displayed network."""

import re

import numpy as np
import onnxruntime
import pytest
from playwright.sync_api import expect

from digitlab import NN


def test_only_the_network_that_start_trains_is_editable_and_a_unit_shows_its_sum(lab):
    sizes = lab["diagram"].locator(".heading b")
    expect(sizes).to_have_text(["784", "480", "240", "10"])
    expect(lab["layer-remove"].or_(lab["diagram-add-Dense"])).to_have_count(0)

    lab.enter_settings(hidden="30, 240")
    expect(sizes).to_have_text(["784", "30", "240", "10"])
    lab["layer-remove"].first.click()
    expect(sizes).to_have_text(["784", "240", "10"])
    lab["layer-fewer"].press("Enter")
    expect(sizes).to_have_text(["784", "128", "10"])
    lab["diagram-add-Conv"].click()
    expect(sizes).to_have_text(["784", "8", "2", "128", "10"])
    expect(lab["setting-hidden"]).to_have_value("Conv(8, 3), MaxPool(2), 128")
    expect(lab["diagram-of"]).to_contain_text("Not trained yet")

    lab.train(examples=1000, epochs=2)
    expect(lab["layer-remove"]).to_have_count(3)
    lab["diagram"].locator(".outputs button").first.focus()
    for key in "ArrowDown", "ArrowDown", "ArrowDown", "Enter":
        lab.page.keyboard.press(key)
    expect(lab["unit-sum"]).to_contain_text("The output for 3")
    numbers = re.findall(r"-?\d+(?:\.\d+)?", lab["unit-sum"].inner_text())
    product_sum, bias, z, _ = map(float, numbers[2:])
    assert product_sum + bias == pytest.approx(z, abs=0.002)

    lab["network"].select_option("pretrained")
    expect(sizes).to_have_text(["784", "480", "240", "10"])
    expect(lab["layer-remove"]).to_have_count(0)


def test_the_diagram_follows_training_and_the_panels_show_the_paused_run(lab):
    lab.draw_text("3")
    lab.enter_settings(epochs=2000, eta=0.0005)
    lab["start"].click()
    expect(lab["diagram"]).to_contain_text("128 units")
    outputs = lab["diagram"].locator(".outputs")
    expect(outputs).not_to_have_text(outputs.text_content())
    lab["pause"].click()

    lab.open_view("train", "mistakes")
    lab["cell"].first.click()
    expect(lab["mistakes"]).to_contain_text("0 read as")

    lab.open_view("train", "walk")
    for step_number in range(1, 10):
        expect(lab["walk-step"]).to_contain_text(f"{step_number}/10")
        lab["walk-next"].click()
    expect(lab["walk-step"]).to_contain_text("layer 1: the gradient of the weights")
    expect(lab["walk-source"]).to_contain_text("def gradient(")
    expect(lab["walk-source"].locator("mark").last).to_contain_text("return")
    expect(lab.page.locator("#train-walk math").first).to_be_visible()

    lab.open_view("train", "health")
    expect(lab.page.locator("#train-health dl-chart")).to_have_count(2)
    expect(lab["check-verdict"]).to_contain_text("checked weights agree")


def test_a_convolutional_network_is_built_trained_inspected_and_exported(lab, subset):
    lab["preset"].select_option("convolution")
    lab.enter_settings(examples=2000, epochs=2)
    lab["layer-filters"].first.fill("6")
    lab["layer-filters"].first.blur()
    expect(lab["layers"]).to_contain_text("6×24×24")
    lab["add-dropout"].click()
    expect(lab["settings"]).to_contain_text("128–Dropout(0.2)–10")
    assert lab.train() > 90

    lab["network"].select_option("mine")
    lab.draw_text("7")
    expect(lab["prediction"]).to_have_text("7")
    lab.open_view("train", "weights")
    expect(lab["feature-map"]).to_have_count(6 + 16)
    lab["feature-map"].nth(2).press("Enter")
    lab["feature-map"].nth(2).press("ArrowUp")
    expect(lab["cell-sum"]).to_contain_text("Filter 3, row 12, column 13")
    lab.assert_accessible()
    expect(lab["filters"]).to_have_count(2)

    lab.reload().wait_for_state("run", "done")
    inputs = subset.test.inputs[:9]
    onnx_session = onnxruntime.InferenceSession(lab.download_file("onnx-download"))
    (onnx_outputs,) = onnx_session.run(None, {"input": inputs / np.float32(255)})
    expected = NN.load(lab.download_file("model-download")).outputs(inputs.T)
    np.testing.assert_allclose(onnx_outputs.T, expected, atol=1e-5)
    pytorch_script = lab.download_file("pytorch-download").read_text("utf-8")
    assert "nn.Conv2d(1, 6, 5, padding=0)" in pytorch_script
