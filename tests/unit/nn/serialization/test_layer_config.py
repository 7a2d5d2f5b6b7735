"""Conversions between layers, their configs and their text."""

import pytest

from digitlab import Conv, Dense, DigitlabError, Dropout, MaxPool
from digitlab.nn.serialization.layer_config import (
    create_layer,
    format_layer,
    get_layer_config,
    parse_layer,
)


@pytest.mark.parametrize(
    ("layer", "text", "config"),
    [
        (Dense(5), "Dense(5)", {"kind": "dense", "units": 5}),
        (Conv(8, 3), "Conv(8, 3)", {"kind": "conv", "filters": 8, "size": 3, "padding": 0}),
        (Conv(8, 3, 1), "Conv(8, 3, 1)", {"kind": "conv", "filters": 8, "size": 3, "padding": 1}),
        (MaxPool(2), "MaxPool(2)", {"kind": "max_pool", "size": 2}),
        (Dropout(0.25), "Dropout(0.25)", {"kind": "dropout", "rate": 0.25}),
    ],
)
def test_layer_round_trips_through_its_text_and_its_config(layer, text, config):
    assert format_layer(layer) == text and get_layer_config(layer) == config
    assert parse_layer(text) == create_layer(config) == layer


def test_parser_accepts_typed_variants():
    assert parse_layer(" conv (8,size = 3, padding=1") == Conv(8, 3, 1)
    assert parse_layer("dropout(0,5)") == Dropout(0.5)


@pytest.mark.parametrize("text", ["Conv", "Conv(8)", "Conv(8, 2.5)", "MaxPool(k=2)", "print(1)"])
def test_invalid_text_raises(text):
    with pytest.raises(DigitlabError, match="Expected a number of units"):
        parse_layer(text)


def test_subclass_of_a_builtin_layer_is_custom():
    class ScaledDense(Dense):
        pass

    config = get_layer_config(ScaledDense(3))
    assert config == {"kind": "custom", "name": "ScaledDense"}
    with pytest.raises(DigitlabError, match="custom layer, ScaledDense"):
        create_layer(config)
