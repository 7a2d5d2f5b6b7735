"""Model files round-trip. Invalid weights and failed writes never replace one."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from digitlab import NN, Conv, Dataset, DigitlabError, MaxPool
from digitlab.nn.serialization import model_file
from network_strategies import create_random_dataset, generate_networks

DATA = Dataset(np.random.default_rng(0).random((6, 16)), np.arange(6) % 3)


def create_network(**options):
    return NN([16, Conv(2, 3), MaxPool(2), 4, 3], "relu", "softmax", seed=0, **options)


def assert_export_is_refused(directory, export, message, error_type=DigitlabError):
    path = directory / "model"
    path.write_bytes(b"previous content")
    with pytest.raises(error_type, match=message):
        export(path)
    assert list(directory.iterdir()) == [path]
    assert path.read_bytes() == b"previous content"


@pytest.mark.parametrize("method", ["save", "to_onnx"])
@pytest.mark.parametrize("weight", [np.nan, np.inf])
def test_non_finite_weights_are_not_exported(tmp_path, method, weight):
    nn = create_network()
    nn.w[1][0, 1] = weight
    assert_export_is_refused(tmp_path, getattr(nn, method), r"w\[1\].*NaN or infinity")


def test_weights_that_overflow_the_file_dtype_are_not_exported(tmp_path):
    nn = create_network(dtype="float64")
    nn.w[2][0, 1] = -70_000
    assert_export_is_refused(
        tmp_path, lambda path: nn.save(path, half_precision=True), r"w\[2\].*70,000.*float16"
    )
    nn.w[2][0, 1] = 1e39
    assert_export_is_refused(tmp_path, nn.to_onnx, r"w\[2\].*1e39.*float32")
    nn.save(tmp_path / "model")
    assert NN.load(tmp_path / "model").w[2][0, 1] == 1e39


@pytest.mark.parametrize("method", ["save", "to_onnx"])
def test_weights_of_the_wrong_shape_are_not_exported(tmp_path, method):
    nn = create_network()
    nn.w[2] = nn.w[2].T
    assert_export_is_refused(tmp_path, getattr(nn, method), "shape")


def test_a_model_above_the_load_limit_is_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_UNPACKED_MB", 1)
    assert_export_is_refused(tmp_path, NN([784, 400, 10]).save, "limit is 1 MB")


@pytest.mark.parametrize("error_type", [OSError, KeyboardInterrupt])
def test_an_interrupted_write_leaves_only_the_previous_file(tmp_path, monkeypatch, error_type):
    def interrupt_write(*_):
        raise error_type("interrupted")

    monkeypatch.setattr(Path, "replace", interrupt_write)
    assert_export_is_refused(tmp_path, create_network().save, "interrupted", error_type)


@pytest.mark.parametrize("layer_index", range(3))
@pytest.mark.parametrize(
    "use_network",
    [
        lambda nn: nn.predict(DATA.inputs[0]),
        lambda nn: nn.outputs(DATA.inputs.T),
        lambda nn: nn.evaluate(DATA),
        lambda nn: nn.train(DATA, 1, 2, 0.1),
    ],
    ids=["predict", "outputs", "evaluate", "train"],
)
def test_a_nan_weight_raises_an_error_that_names_its_layer(use_network, layer_index):
    nn = create_network()
    nn.w[layer_index][0, 1] = np.nan
    with pytest.raises(DigitlabError, match=rf"w\[{layer_index}\].*NaN or infinity"):
        use_network(nn)
    assert np.isnan(nn.cost(DATA))


def test_outputs_that_overflow_to_nan_are_not_label_zero():
    nn = create_network()
    nn.w = [np.full_like(weights, 1e20) for weights in nn.w]
    with np.errstate(over="ignore", invalid="ignore"):
        assert nn.evaluate(DATA) == 0
        with pytest.raises(DigitlabError, match="overflowed float32"):
            nn.predict(DATA.inputs[0])


@settings(max_examples=40)
@given(generate_networks("float32"))
def test_any_network_round_trips_through_a_file_and_through_pickle(nn):
    X = create_random_dataset(nn).inputs.T
    nn.save(file := io.BytesIO())
    for loaded in NN.load(io.BytesIO(file.getvalue())), pickle.loads(pickle.dumps(nn)):
        assert loaded.layers == nn.layers and np.array_equal(loaded.outputs(X), nn.outputs(X))


def test_saved_network_retains_its_config(tmp_path):
    nn = NN([16, 4, 3], "tanh", "softmax", seed=3, dtype="float64")
    nn.names = ("chó", "mèo", "gà")
    nn.save(tmp_path / "model.npz")
    loaded = NN.load(tmp_path / "model.npz")
    assert loaded.get_config() == nn.get_config()
    np.testing.assert_array_equal(loaded.outputs(DATA.inputs.T), nn.outputs(DATA.inputs.T))
    assert [path.name for path in tmp_path.iterdir()] == ["model.npz"]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"format_version": 4}, "version 4, from a newer"),
        ({"x_train": DATA.inputs}, "damaged or is something else"),
        ({"format_version": 1, "description": np.array([{}])}, "damaged or is something else"),
    ],
)
def test_other_archives_raise(members, message):
    np.savez(file := io.BytesIO(), **members)
    with pytest.raises(DigitlabError, match=message):
        NN.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"layers": [4, "__import__('os')", 2]}, "Expected a number of units"),
        ({"metadata": 7}, "damaged.*metadata"),
        ({"layers": [4, 2, 2]}, "damaged.*no w1"),
    ],
)
def test_invalid_config_raises(tmp_path, change, message):
    nn, path = NN([4, 2]), tmp_path / "model.npz"
    config = json.loads(json.dumps(nn.get_config() | change))
    model_file.write_archive(path, config, {"w0": nn.w[0]}, compress=False)
    with pytest.raises(DigitlabError, match=message):
        NN.load(path)


def test_unrelated_errors_are_not_reported_as_a_damaged_file(tmp_path):
    class FaultyNetwork(NN):
        @classmethod
        def from_config(cls, config, arrays):
            raise ZeroDivisionError

    NN([4, 2]).save(tmp_path / "model.npz")
    with pytest.raises(ZeroDivisionError):
        FaultyNetwork.load(tmp_path / "model.npz")
    with pytest.raises(FileNotFoundError):
        NN.load(tmp_path / "absent.npz")
