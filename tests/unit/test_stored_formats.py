"""Models, data sets, checkpoints and links from earlier releases open without loss."""

import io
from urllib.parse import parse_qsl

import numpy as np
import pytest

from digitlab import NN
from digitlab.data_loader import serialization
from stored_fixtures import FORMAT_1, FORMAT_2, compute_weight_norms, read_json, summarize_dataset

EXPECTED = read_json(FORMAT_2 / "expected-files.json")
# The order of float32 summation differs between BLAS builds, and training accumulates the error.
TRAINING_TOLERANCE = {"rel": 1e-3, "abs": 1e-5}


def compute_outputs(network):
    """Return the outputs for the fixed input on which the expected outputs were recorded."""
    pixels = np.arange(network.input_size) * 37 % 101 / 100
    return network.outputs(pixels.reshape(-1, 1)).ravel().tolist()


def summarize_run(call, report):
    """Return the open run's progress and network under the keys of expected-files.json."""
    network = NN.load(io.BytesIO(call("training.models.export_model", "mine")))
    return {
        "state": report["state"],
        "steps": report["step_count"],
        "best_epoch": report["best_epoch"],
        "test_correct_count": report["test_correct_count"],
        "epoch_costs": list(report["history"]["epoch_cost"]["values"]),
        "batch_costs": list(report["history"]["batch_cost"]["values"]),
        "validation_costs": list(report["history"]["validation_cost"]["values"]),
        "training_accuracies": list(report["history"]["training_accuracy"]["values"]),
        "weight_norms": compute_weight_norms(network),
        "outputs": compute_outputs(network),
    }


def assert_values_match(actual, expected, **tolerance):
    """Compare series within `tolerance`, and states and counts exactly."""
    for key, value in expected.items():
        expected_value = pytest.approx(value, **tolerance) if isinstance(value, list) else value
        assert actual[key] == expected_value, key


@pytest.mark.parametrize("file_name", EXPECTED["models"])
def test_format_2_model_keeps_its_description_and_outputs(file_name):
    expected = dict(EXPECTED["models"][file_name])
    network = NN.load(FORMAT_2 / file_name)
    assert compute_outputs(network) == pytest.approx(expected.pop("outputs"), rel=1e-4)
    description = network.get_config() | {"names": list(network.names)}
    assert {key: description[key] for key in expected} == expected


@pytest.mark.parametrize("file_name", EXPECTED["datasets"])
def test_format_2_dataset_keeps_its_examples_and_metadata(file_name):
    assert summarize_dataset(FORMAT_2 / file_name) == EXPECTED["datasets"][file_name]


@pytest.mark.parametrize("file_name", EXPECTED["runs"])
def test_format_2_checkpoint_resumes_to_the_released_result(call, file_name):
    expected = EXPECTED["runs"][file_name]
    call(
        "datasets.store.restore_dataset",
        "images",
        (FORMAT_2 / "data-images.npz").read_bytes(),
        "mnist",
    )
    report = call("training.runs.restore_checkpoint", (FORMAT_2 / file_name).read_bytes())
    assert {name: report["settings"][name] for name in expected["settings"]} == expected["settings"]
    assert_values_match(summarize_run(call, report), expected["paused"], rel=1e-4)
    finished = summarize_run(call, call.finish_run())
    assert_values_match(finished, expected["finished"], **TRAINING_TOLERANCE)


@pytest.mark.parametrize("file_name", EXPECTED["runs"])
def test_format_2_checkpoint_opens_as_a_model(file_name):
    expected_outputs = EXPECTED["runs"][file_name]["paused"]["outputs"]
    outputs = compute_outputs(NN.load(FORMAT_2 / file_name))
    assert outputs == pytest.approx(expected_outputs, rel=1e-4)


def test_first_format_2_checkpoint_opens_and_resumes(call, subset):
    assert NN.load(FORMAT_2 / "run.npz").cost(subset.test) == pytest.approx(0.740259, rel=1e-4)
    call("training.runs.restore_checkpoint", (FORMAT_2 / "run.npz").read_bytes())
    assert call.finish_run()["test_correct_count"] > 1400


def test_format_1_model_dataset_and_checkpoint_open(call):
    test_split = serialization.load_splits(FORMAT_1 / "data.npz").test
    assert NN.load(FORMAT_1 / "model.npz").cost(test_split) == pytest.approx(1.0897574)
    call("datasets.store.restore_dataset", "own", (FORMAT_1 / "data.npz").read_bytes(), "mnist")
    call("training.runs.restore_checkpoint", (FORMAT_1 / "run.npz").read_bytes())
    assert call.finish_run()["history"]["epoch_cost"]["values"] == pytest.approx(
        [1.16933041, 1.09638456]
    )


def test_settings_links_keep_every_value(call):
    partial_link = {
        "hash": "#v=1&hidden=64-32&eta=1e-05&distort=true",
        "settings": {"hidden": [64, 32], "eta": 1e-5, "distort": True},
    }
    for link in [partial_link, *read_json(FORMAT_2 / "links.json")]:
        parameters = dict(parse_qsl(link["hash"].removeprefix("#"), keep_blank_values=True))
        settings = call("training.links.decode_link", parameters)
        assert {name: settings[name] for name in link["settings"]} == link["settings"]
