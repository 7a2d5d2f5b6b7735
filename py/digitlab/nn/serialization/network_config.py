"""The stored form of a network. Its keys are a file format: they never change."""

from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array, require_shapes
from ..errors import DigitlabError
from ..layers import LayerSpec, is_builtin_layer
from ..network import Network
from .layer_config import SerializedLayer, deserialize_layer, format_layer, serialize_layer
from .model_file import create_damaged_file_error

# The values that `Network` would iterate or convert without validating their type.
EXPECTED_TYPES: dict[str, type | tuple[type, ...]] = {
    "layers": list,
    "names": (list, tuple),
    "metadata": dict,
    "dtype": str,
}
FORMAT_1_FRAME_KEYS = ("dark_on_light", "fill")  # stored directly in the metadata


class NetworkConfig(TypedDict):
    layers: list[SerializedLayer]
    activation: str
    output: str
    init: str
    seed: int
    dtype: str
    names: tuple[str, ...]
    epochs_trained: int
    metadata: dict[str, Any]


def serialize_config(nn: Network) -> NetworkConfig:
    """Return everything about `nn` but its weights."""
    return {
        "layers": [serialize_layer(layer) for layer in nn.layers],
        "activation": nn.activation,
        "output": nn.output,
        "init": nn.init,
        "seed": nn.seed,
        "dtype": nn.dtype.name,
        "names": nn.names,
        "epochs_trained": nn.epochs_trained,
        "metadata": nn.metadata,
    }


def validate_config_types(config: Mapping[str, object]) -> None:
    """Raise a `DigitlabError` if a value of a stored `config` has the wrong JSON type."""
    for key, expected_type in EXPECTED_TYPES.items():
        if not isinstance(config[key], expected_type):
            raise create_damaged_file_error(f"its {key} cannot be read")


def deserialize_layers(config: Mapping[str, Any]) -> list[LayerSpec]:
    """Return the layers of a stored `config`."""
    return [deserialize_layer(layer) for layer in config["layers"]]


def deserialize_metadata(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return the metadata of a stored `config`, migrated from format 1 if necessary."""
    metadata = dict(config["metadata"])
    if frame := {key: metadata[key] for key in FORMAT_1_FRAME_KEYS if key in metadata}:
        metadata.setdefault("frame", frame)
    return metadata


def serialize_weights(nn: Network, dtype: DTypeLike) -> dict[str, Array]:
    """Return copies of the weight matrices as `dtype`, under their stored keys.

    Raises:
        DigitlabError: If a matrix has the wrong shape, or a weight is not finite in `dtype`.
    """
    nn.require_finite_weights()
    require_shapes("w", nn.w, nn.weight_shapes)
    arrays = {}
    for index, w in enumerate(nn.w):
        with np.errstate(over="ignore"):
            converted = w.astype(dtype)
        if not np.isfinite(converted).all():
            raise DigitlabError(
                "weight_overflow",
                "w[{index}] has a weight of magnitude {magnitude}, which overflows {dtype}. "
                "Nothing was written. nn.save(path) stores the weights at full precision.",
                index=index,
                magnitude=float(np.abs(w).max()),
                dtype=converted.dtype.name,
            )
        arrays[f"w{index}"] = converted
    return arrays


def deserialize_weights(arrays: Mapping[str, Array], matrix_count: int) -> list[Array]:
    """Return the first `matrix_count` weight matrices among stored `arrays`."""
    return [arrays[f"w{index}"] for index in range(matrix_count)]


def require_builtin_layers(nn: Network) -> None:
    """Raise a `DigitlabError` if `nn` has a custom layer, which no export can represent."""
    for stage in nn.stages:
        if not is_builtin_layer(stage.layer):
            raise DigitlabError(
                "custom_layer_export",
                "{layer} is a custom layer, so the network cannot be exported.",
                layer=format_layer(stage.layer),
            )
