"""Parsing and validating settings, and their links."""

import pytest

from digitlab import DigitlabError
from digitlab.app.training.settings import FIELDS, TrainingSettings

LAYERS_TEXT = "conv(4,5,1); MaxPool(2), Conv(size=3, filters=6), MaxPool(2), Dropout(0,2), 16"


def validate_settings(call, values):
    return call("training.controls.validate_settings", values, "mnist")


def round_trip_link(call, values):
    return call("training.links.decode_link", call("training.links.encode_link", values))


def test_each_setting_has_a_field():
    assert [field.name for field in FIELDS] == list(TrainingSettings.__annotations__)


def test_typed_numbers_are_parsed_and_survive_a_link(call):
    typed = {"hidden": "64-32; 16", "eta": " 0,05", "examples": "5.000", "weight_decay": "1e-4"}
    values = validate_settings(call, typed)["values"]
    assert [values[name] for name in typed] == [[64, 32, 16], 0.05, 5000, 0.0001]
    assert round_trip_link(call, values) == values


def test_typed_layers_become_structured_layers_with_shapes(call):
    validated = validate_settings(call, {"hidden": LAYERS_TEXT})
    assert [tuple(layer.values()) for layer in validated["layers"]] == [
        ({"kind": "conv", "filters": 4, "size": 5, "padding": 1}, [4, 26, 26], 104),
        ({"kind": "max_pool", "size": 2}, [4, 13, 13], 0),
        ({"kind": "conv", "filters": 6, "size": 3, "padding": 0}, [6, 11, 11], 222),
        ({"kind": "max_pool", "size": 2}, [6, 5, 5], 0),
        ({"kind": "dropout", "rate": 0.2}, [6, 5, 5], 0),
        ({"kind": "dense", "units": 16}, [16], 2416),
        ({"kind": "dense", "units": 10}, [10], 170),
    ]
    configs = [layer["config"] for layer in validated["layers"][:-1]]
    assert validate_settings(call, {"hidden": configs}) == validated
    assert round_trip_link(call, {"hidden": LAYERS_TEXT}) == validated["values"]


def test_invalid_layers_are_refused(call):
    for hidden, expected_message in [
        ("Conv(8, 29)", "does not fit"),
        ("Conv(900, 3), Conv(300, 3), MaxPool(9)", "too much computation"),
        ("Conv(8, 3, stride=2)", "but got .Conv"),
        ("Conv(8)", "Conv.filters, size"),
        ("print(1)", "Expected a number of units"),
        ([{"kind": "dense", "units": 2.5}], "but got 2.5"),
    ]:
        with pytest.raises(DigitlabError, match=expected_message):
            validate_settings(call, {"hidden": hidden})


def test_link_from_a_newer_release_is_refused(call):
    with pytest.raises(DigitlabError, match="link has format version 2"):
        call("training.links.decode_link", {"v": "2"})
