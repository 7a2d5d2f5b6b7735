"""Training from the page: presets, the run's controls, settings, and their errors."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from digitlab import NN


def count_correct_predictions(lab):
    expect(lab["cell"].first).to_be_visible()
    return sum(map(int, lab.page.locator(".confusion .correct").all_inner_texts()))


def test_presets_train_to_the_end_and_the_result_predicts(lab, site):
    assert lab.train() >= 95
    assert lab.examples == 150_000 and not site.was_requested("mnist-")
    expect(lab["example-run"]).to_have_count(0)
    lab.page.get_by_label("Log scale").check()
    lab["accuracy-chart"].locator(".u-over").hover()
    expect(lab["accuracy-chart"].locator(".u-value").last).to_have_text(re.compile(r"9\d\.\d\d%"))
    expect(lab["network"]).to_have_value("mine")
    lab.draw_text("3")
    expect(lab["prediction"]).to_have_text("3")
    assert lab.train("shallow") >= 89 and lab.train("accurate") >= 98


def test_step_pause_resume_and_reset(lab):
    lab.enter_settings(epochs=2000)
    for step in range(1, 6):
        lab["step"].click()
        lab.wait_for_examples(32 * step - 1)
    expect(lab["validation-accuracy"]).to_contain_text("%")
    lab.open_view("train", "mistakes")
    expect(lab["validation-accuracy"]).to_have_text(f"{count_correct_predictions(lab) / 2000:.2%}")

    lab["start"].click()
    lab.wait_for_examples(1000)
    lab.draw_text("2")
    expect(lab["prediction"]).to_have_text("2")
    lab["pause"].click()
    lab.wait_for_state("run", "paused")
    paused_count = lab.examples
    # A worker that had gone on training would be more than one mini-batch ahead after this.
    lab.open_view("train", "settings")
    lab["step"].click()
    lab.wait_for_examples(paused_count)
    assert lab.examples - paused_count in (16, 32)  # an epoch's last mini-batch is smaller
    lab["resume"].click()
    lab.wait_for_examples(paused_count + 5000)
    lab["reset"].click()
    lab.wait_for_state("run", "idle")
    assert lab.examples == 0


def test_only_the_network_that_start_trains_is_editable(lab):
    expect(lab["next-run"]).to_have_text("Start trains a new 784–128–10 network on MNIST.")
    expect(lab["example-run"]).to_be_visible()
    expect(lab["unit"].first).to_be_visible()
    expect(lab["diagram-add-Conv"]).to_have_count(0)
    lab["show-draft"].click()
    for _ in range(4):
        lab["diagram-add-Conv"].click()
    expect(lab.page.get_by_role("alert")).to_contain_text("does not fit")
    expect(lab["setting-hidden"]).to_have_value("Conv(8, 3), MaxPool(2), " * 3 + "128")
    expect(lab["prediction"]).to_have_text("3")  # the pretrained network still predicts
    lab["step"].click()
    lab.wait_for_state("run", "paused")
    expect(lab.page.get_by_role("alert")).to_have_count(0)

    lab["preset"].select_option("quick")
    lab.enter_settings(optimiser="adam", distort=True, epochs=2)
    expect(lab["setting-eta"]).to_have_value("0.001")
    expect(lab["preset"]).to_have_value("custom")
    expect(lab["distortions"].locator("canvas")).to_have_count(16)
    assert lab.train() > 85


def test_invalid_settings_divergence_and_poor_training_are_explained(lab):
    alert = lab.page.get_by_role("alert")
    for settings, expected_message in [
        ({"hidden": "50000, 50000"}, "2,539,800,010 weights"),
        ({"eta": "abc"}, "expected a number"),
    ]:
        lab.enter_settings(**settings)
        lab["start"].click()
        expect(alert).to_contain_text(expected_message)
        lab.wait_for_state("run", "idle")
        lab["revert-setting"].click()

    lab.enter_settings(eta=500)
    lab["start"].click()
    lab.wait_for_state("run", "failed")
    expect(alert).to_contain_text(re.compile("diverged.*Try a learning rate of 0.2"))
    network = NN.load(lab.download_file("model-download"))
    assert all(np.abs(w).max() < 1 for w in network.w)
    lab.page.get_by_role("button", name="Try again at 0.2").click()
    expect(lab["setting-eta"]).to_have_value("0.2")
    lab.wait_for_state("run", "done")

    assert lab.train(hidden=8, init="zeros", epochs=1) == pytest.approx(10)
    expect(lab["advice"]).to_have_attribute("data-code", "identical")


def test_replay_applies_to_the_prediction_and_the_mistakes(lab):
    lab.train(epochs=3)
    expect(lab["network"]).to_have_value("mine")
    expect(lab["prediction"]).to_have_text("3")
    model = lab.download_file("model-download").read_bytes()
    lab["replay-slider"].press("Home")
    expect(lab["replay"]).to_have_attribute("data-step", "0")
    expect(lab.page.locator(".prediction")).to_contain_text("doubtful")
    lab.open_view("train", "mistakes")
    assert count_correct_predictions(lab) < 500
    assert lab.download_file("model-download").read_bytes() == model

    plot = lab["chart"].locator(".u-over")
    plot.click(position={"x": plot.bounding_box()["width"] / 2, "y": 30})
    assert 400 < int(lab["replay"].get_attribute("data-step")) < 540
    expect(lab.page.locator(".confusion .correct").first).to_have_text(re.compile(r"1[89]\d"))
    expect(lab["validation-accuracy"]).to_have_text("")  # it was measured on other weights
    lab["replay-slider"].press("Home")
    lab.open_view("photo")
    lab["photo-sample"].click()
    expect(lab["photo-text"]).to_have_value(re.compile(r"^3.14"))
    lab.open_view("train")
    lab["replay-play"].click()
    expect(lab["replay"]).not_to_have_attribute("data-step", "0")
    lab["replay-slider"].press("End")
    expect(lab["replay"]).to_have_attribute("data-step", "now")
