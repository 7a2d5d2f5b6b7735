"""The feature maps of convolution and pooling layers, and the weighted sum of one cell."""

from typing import TypedDict

import numpy as np

from ...nn import Conv, MaxPool
from ...nn.serialization.layer_config import format_layer
from ..images import ByteImage, encode_signed_image
from ..protocol import endpoint
from ..recognition.subjects import Subject, get_subject_example
from ..session import Session
from .layer_values import compute_layer_values

MAX_FEATURE_MAP_COUNT = 64  # for each layer


class FeatureMapLayer(TypedDict):
    layer_number: int  # 1 is the first layer after the input
    layer_name: str
    is_convolution: bool
    shape: list[int]
    feature_maps: list[ByteImage]


class FeatureMapCell(TypedDict):
    layer_number: int
    filter_index: int
    row: int
    column: int


class FeatureMapCellDetails(TypedDict):
    """The terms of a = g(z), where z is the sum of `channel_sums` and `bias`.

    `patch` and `kernel` have shape (channels, size, size).
    """

    patch: list[list[list[float]]]
    kernel: list[list[list[float]]]
    channel_sums: list[float]
    bias: float
    z: float
    a: float


@endpoint
def get_feature_maps(session: Session, network_id: str, subject: Subject) -> list[FeatureMapLayer]:
    """Return the activations of each convolution and pooling layer for `subject`."""
    image, _ = get_subject_example(session, network_id, subject)
    layer_values = compute_layer_values(session.get_network(network_id), image)
    layers: list[FeatureMapLayer] = []
    for layer_number, values in enumerate(layer_values, start=1):
        if not isinstance(values.layer, Conv | MaxPool):
            continue
        max_magnitude = float(np.abs(values.a).max())
        layers.append(
            {
                "layer_number": layer_number,
                "layer_name": format_layer(values.layer),
                "is_convolution": isinstance(values.layer, Conv),
                "shape": list(values.a.shape),
                "feature_maps": [
                    encode_signed_image(channel, max_magnitude)
                    for channel in values.a[:MAX_FEATURE_MAP_COUNT]
                ],
            }
        )
    return layers


@endpoint
def get_cell_details(
    session: Session, network_id: str, subject: Subject, cell: FeatureMapCell
) -> FeatureMapCellDetails | None:
    """Return the weighted sum of `cell`, or None if no convolution has that cell."""
    image, _ = get_subject_example(session, network_id, subject)
    layer_values = compute_layer_values(session.get_network(network_id), image)
    if cell["layer_number"] > len(layer_values):
        return None
    layer, w, inputs, z, a = layer_values[cell["layer_number"] - 1]
    filter_index, row, column = index = cell["filter_index"], cell["row"], cell["column"]
    if not isinstance(layer, Conv) or not np.less(index, z.shape).all():
        return None
    margins = layer.padding, layer.padding
    padded_inputs = np.pad(inputs, [(0, 0), margins, margins])
    patch = padded_inputs[:, row : row + layer.size, column : column + layer.size]
    kernel = layer.get_kernels(w)[filter_index]
    return {
        "patch": patch.tolist(),
        "kernel": kernel.tolist(),
        "channel_sums": (patch * kernel).sum(axis=(1, 2)).tolist(),
        "bias": float(w[filter_index, 0]),
        "z": float(z[index]),
        "a": float(a[index]),
    }
