"""The three representations of a layer, and the conversions between them.

- A `LayerConfig`, such as `{"kind": "conv", "filters": 8, "size": 3, "padding": 0}`, is the
  structured value that crosses to the page.
- Text, such as `"Conv(8, 3)"`, is what users type and read. `parse_layer` is its only parser.
- A `SerializedLayer` is what files store: a unit count, an input shape, or that text.
"""

import re
from collections.abc import Callable
from typing import Literal, TypedDict

from ..arrays import Shape
from ..errors import DigitlabError
from ..layers import Conv, Dense, Dropout, Layer, LayerSpec, MaxPool

type SerializedLayer = int | Shape | list[int] | str

CUSTOM_LAYER_ARGUMENTS = "..."  # stored in place of the arguments of a user-defined layer


class DenseConfig(TypedDict):
    kind: Literal["dense"]
    units: int


class ConvConfig(TypedDict):
    kind: Literal["conv"]
    filters: int
    size: int
    padding: int


class MaxPoolConfig(TypedDict):
    kind: Literal["max_pool"]
    size: int


class DropoutConfig(TypedDict):
    kind: Literal["dropout"]
    rate: float


class CustomLayerConfig(TypedDict):
    kind: Literal["custom"]
    name: str


type LayerConfig = DenseConfig | ConvConfig | MaxPoolConfig | DropoutConfig | CustomLayerConfig

# Keyed by the lowercase form of the name in a layer's text.
LAYER_CONSTRUCTORS: dict[str, Callable[..., Layer]] = {
    "dense": Dense,
    "conv": Conv,
    "maxpool": MaxPool,
    "dropout": Dropout,
}


def create_invalid_layer_error(value: object) -> DigitlabError:
    """Return the error for a `value` that does not describe a layer."""
    return DigitlabError(
        "not_a_layer",
        "Expected a number of units, Conv(filters, size), MaxPool(size) or Dropout(rate), but got "
        "{actual}.",
        actual=repr(value)[:60],
    )


def _create_custom_layer_error(name: str) -> DigitlabError:
    return DigitlabError(
        "custom_layer_load",
        "This network has a custom layer, {layer}, and a model file holds no code. "
        "Open it in Python with NN.load(path, layers=[...]).",
        layer=name[:40],
    )


def get_layer_config(layer: LayerSpec) -> LayerConfig:
    """Return the kind and the options of a layer.

    Args:
        layer: An entry of `nn.layers` after the first. An integer is a dense layer. A subclass
            of a built-in layer counts as a custom layer.

    Raises:
        DigitlabError: If `layer` is an input shape.
    """
    if isinstance(layer, tuple):
        raise create_invalid_layer_error(layer)
    if not isinstance(layer, Layer):
        return {"kind": "dense", "units": layer}
    if type(layer) is Dense:
        return {"kind": "dense", "units": layer.units}
    if type(layer) is Conv:
        return {
            "kind": "conv",
            "filters": layer.filters,
            "size": layer.size,
            "padding": layer.padding,
        }
    if type(layer) is MaxPool:
        return {"kind": "max_pool", "size": layer.size}
    if type(layer) is Dropout:
        return {"kind": "dropout", "rate": layer.rate}
    return {"kind": "custom", "name": type(layer).__name__}


def create_layer(config: LayerConfig) -> Layer:
    """Return the layer that `config` describes. `validate_layer` checks its options.

    Raises:
        DigitlabError: If `config` describes a custom layer, or has an unknown kind.
    """
    match config["kind"]:
        case "dense":
            return Dense(config["units"])
        case "conv":
            return Conv(config["filters"], config["size"], config["padding"])
        case "max_pool":
            return MaxPool(config["size"])
        case "dropout":
            return Dropout(config["rate"])
        case "custom":
            raise _create_custom_layer_error(config["name"])
    raise create_invalid_layer_error(config)


def format_layer(layer: LayerSpec) -> str:
    """Return an entry of `nn.layers` as Python source, such as `128` or `Conv(8, 3)`.

    Files store this text, so it must not change for an existing layer.
    """
    if not isinstance(layer, Layer):
        return str(layer)
    config = get_layer_config(layer)
    match config["kind"]:
        case "dense":
            return f"Dense({config['units']})"
        case "conv":
            padding = f", {config['padding']}" if config["padding"] else ""
            return f"Conv({config['filters']}, {config['size']}{padding})"
        case "max_pool":
            return f"MaxPool({config['size']})"
        case "dropout":
            return f"Dropout({config['rate']})"
        case "custom":
            return f"{config['name']}({CUSTOM_LAYER_ARGUMENTS})"


def parse_layer(text: str) -> Layer:
    """Parse text such as `Conv(8, 3, padding=1)`. The text is never evaluated.

    Letter case in the name, spaces and a missing closing bracket are ignored. A dropout rate may
    have a decimal comma.

    Raises:
        DigitlabError: If `text` is not a built-in layer with numeric arguments.
    """
    name, _, argument_text = text.partition("(")
    if argument_text == f"{CUSTOM_LAYER_ARGUMENTS})":
        raise _create_custom_layer_error(name)
    constructor = LAYER_CONSTRUCTORS.get(name.strip().lower())
    if constructor is None:
        raise create_invalid_layer_error(text)

    argument_text = re.sub(r"[\s)]", "", argument_text)
    if constructor is Dropout:
        argument_text = argument_text.replace(",", ".")
    parse_number = float if constructor is Dropout else int
    arguments = [argument.rpartition("=") for argument in argument_text.split(",")]
    try:
        positional = [parse_number(value) for keyword, _, value in arguments if not keyword]
        keywords = {keyword: parse_number(value) for keyword, _, value in arguments if keyword}
        return constructor(*positional, **keywords)
    except TypeError, ValueError:
        raise create_invalid_layer_error(text) from None


def serialize_layer(layer: LayerSpec) -> int | Shape | str:
    """Return an entry of `nn.layers` in its stored form: a unit count, a shape or text."""
    return format_layer(layer) if isinstance(layer, Layer) else layer


def deserialize_layer(stored: SerializedLayer | Layer) -> LayerSpec:
    """Invert `serialize_layer`. A `Layer` is returned unchanged.

    Raises:
        DigitlabError: If `stored` is text that `parse_layer` rejects.
    """
    if isinstance(stored, str):
        return parse_layer(stored)
    return tuple(stored) if isinstance(stored, list) else stored
