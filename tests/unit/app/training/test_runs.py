"""Starting, pausing, saving and restoring a run."""

import io
import json
from contextlib import closing

import numpy as np
import pytest

from digitlab import NN, DigitlabError
from digitlab.app.training.settings import PRESETS
from sitebuild import example_run

SMALL_SETTINGS = {"hidden": "12", "examples": "700", "epochs": "2", "batch": "16"}
CONVOLUTION_SETTINGS = {
    "hidden": "Conv(4, 5, 1), MaxPool(2), Conv(6, 3), MaxPool(2), Dropout(0.2), 16",
    "examples": 600,
    "epochs": 3,
    "optimiser": "adam",
    "eta": 0.01,
}


def train_steps(call, settings, step_count):
    call("training.runs.start_run", settings, "mnist")
    for _ in range(step_count):
        call("training.runs.step_run")


def export_run_model(call):
    return call("training.models.export_model", "mine")


@pytest.mark.parametrize("step_count", [1, 8, 44, 45, 87])
@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "adam"])
def test_restored_run_equals_uninterrupted_run(create_client, optimiser, step_count):
    overrides = {"optimiser": optimiser, "eta": 0.01, "distort": True, "schedule": "warmup_decay"}
    original, restored = create_client(), create_client()
    train_steps(original, SMALL_SETTINGS | overrides, step_count)
    checkpoint = original("training.runs.create_checkpoint")
    assert checkpoint["report"]["step_count"] == step_count
    restored("training.runs.restore_checkpoint", checkpoint["file"])
    np.testing.assert_equal(restored.finish_run()["history"], original.finish_run()["history"])
    weights = [NN.load(io.BytesIO(export_run_model(call))).w for call in (original, restored)]
    assert all(map(np.array_equal, *weights, strict=True))


@pytest.mark.parametrize("overrides", [{}, {"stop_at_best": True, "examples": 60, "epochs": 60}])
def test_convolution_run_resumes_exactly_and_its_script_repeats_it(call, overrides):
    train_steps(call, CONVOLUTION_SETTINGS | overrides, 25)
    paused_file = call("training.runs.create_checkpoint")["file"]
    report, model = call.finish_run(), export_run_model(call)
    accuracies = report["history"]["validation_accuracy"]["values"]
    assert len(report["history"]["training_accuracy"]["values"]) == len(accuracies) > 10
    if overrides:
        assert report["epoch"] == report["best_epoch"] + 5 < 60
        assert report["current_validation"]["accuracy"] == accuracies.max()
    for file in paused_file, call("training.runs.create_checkpoint")["file"]:
        call("training.runs.restore_checkpoint", file)
        assert call.finish_run()["test_correct_count"] == report["test_correct_count"]
        assert export_run_model(call) == model
    exec(call("training.exports.export_script", "", report, None), namespace := {})
    assert namespace["nn"].evaluate(namespace["test_data"]) == report["test_correct_count"]


@pytest.mark.parametrize(
    ("settings", "expected_code"),
    [
        ({"init": "zeros"}, "identical"),
        ({"optimiser": "adam"}, "dead"),
        ({"activation": "sigmoid", "eta": 30}, "saturated"),
        ({"activation": "leaky_relu", "optimiser": "adam", "eta": 0.3, "examples": 3000}, "rising"),
        ({"hidden": [16] * 10}, "weak"),
        ({"epochs": 1, "batch": 10_000, "eta": 1e-3, "seed": 2}, "guessing"),
        ({"epochs": 1, "examples": 1000}, None),
        (PRESETS["classic"] | {"epochs": 1, "examples": 10_000}, None),
        (PRESETS["shallow"] | {"epochs": 20, "examples": 2000}, None),
    ],
)
def test_page_and_exported_script_give_the_same_advice(call, recwarn, settings, expected_code):
    call("training.runs.start_run", {"epochs": 4, "examples": 800} | settings, "mnist")
    report = call.finish_run()
    advice = report["advice"]
    assert (advice and advice["code"], report["state"]) == (expected_code, "done")
    exec(call("training.exports.export_script", "", report, None), {})
    expected_messages = [advice["message"]] if advice else []
    assert [str(warning.message) for warning in recwarn] == expected_messages


@pytest.mark.parametrize("overrides", [{}, {"eta": 500}])
def test_stopped_run_reports_the_accuracy_of_its_current_weights(call, overrides):
    train_steps(call, {"hidden": "12"} | overrides, 70)
    report = call.get_report()
    counts = np.array(call("inspection.mistakes.get_mistakes", "mine", None)["counts"])
    assert report["current_validation"]["accuracy"] == counts.trace() / 2000
    assert len(report["history"]["validation_accuracy"]["values"]) == 1


def test_cancelled_training_stops_and_can_resume(call):
    call("training.runs.start_run", SMALL_SETTINGS | {"epochs": 2000}, "mnist")
    steps = []
    for _ in range(2):
        initial_step_count = call.get_report()["step_count"]
        with closing(call.bridge.call("training.runs.train_run", [])) as replies:
            for reply in replies:
                if any(item["step_count"] > initial_step_count for item in reply["items"]):
                    break
        steps += [call.get_report()["step_count"], call.get_report()["step_count"]]
    assert 0 < steps[0] == steps[1] < steps[2] == steps[3] < 2000 * 44


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        ({"hidden": "100000, 100000"}, "10,079,600,010 weights"),
        ({"hidden": "-5"}, "positive"),
        ({"hidden": [4] * 13}, "at most 12 hidden layers, but got 13"),
        ({"eta": "nan"}, "eta to be a number"),
        ({"eta": "1,000"}, "two ways"),
        ({"eta": "1.000"}, "two ways"),
        ({"hidden": "1,024"}, "two ways"),
        ({"epochs": "2.5"}, "epochs to be an integer"),
        ({"examples": 50_001}, "1 to 50000"),
        ({"activation": "__import__('os')"}, "one of sigmoid"),
    ],
)
def test_invalid_settings_leave_the_open_run_unchanged(call, settings, expected_message):
    train_steps(call, SMALL_SETTINGS, 1)
    with pytest.raises(DigitlabError, match=expected_message):
        call("training.runs.start_run", settings, "mnist")
    assert call.get_report()["step_count"] == 1


def test_run_that_needs_unbundled_examples_is_refused(create_client):
    call = create_client(has_all_mnist=False)
    with pytest.raises(DigitlabError, match="only 10,000 training examples"):
        call("training.runs.start_run", {"examples": 10_001}, "mnist")


def test_example_run_of_the_first_screen_matches_a_new_run():
    stored = json.loads(example_run.OUTPUT_PATH.read_text())
    actual = example_run.record_example_run()
    assert stored["settings"] == actual["settings"]
    for metric, series in actual["history"].items():
        assert stored["history"][metric]["epochs"] == series["epochs"]
        # Rounding differs between BLAS builds, and training amplifies the differences.
        errors = np.subtract(stored["history"][metric]["values"], series["values"])
        assert np.abs(errors).mean() < 0.01, metric
