"""The network diagram: a column of sample units for each layer, and one unit's weighted sum."""

from math import ceil, sqrt
from typing import Literal, NotRequired, TypedDict

import numpy as np

from ...nn import Conv, Dense
from ...nn.arrays import Array
from ...nn.serialization.layer_config import LayerConfig, get_layer_config
from ..images import ByteImage, encode_image, encode_signed_image
from ..protocol import endpoint
from ..recognition.subjects import Subject, get_subject_example
from ..session import Session
from .layer_values import LayerValues, compute_layer_values, get_output_names

# The numbers of rows that fit the diagram's height.
MAX_HIDDEN_UNIT_COUNT = 8
MAX_FEATURE_MAP_COUNT = 6
MAX_OUTPUT_COUNT = 10
# A weight image reaches full colour at this fraction of its largest value, so that a few large
# weights do not leave the rest pale.
WEIGHT_SATURATION_FRACTION = 0.45
# The opacity of the edges that have no single contribution to show.
ONE_TO_ONE_EDGE_OPACITY = 0.45
ALL_TO_ALL_EDGE_OPACITY = 0.3


class DiagramUnit(TypedDict):
    """A unit, with its `activation`, or a channel, with its `feature_map`."""

    index: int
    activation: NotRequired[float]
    feature_map: NotRequired[ByteImage]
    weights: NotRequired[ByteImage]  # only where the layer's input is the image


class DiagramColumn(TypedDict):
    """A layer. `edges[i][j]` joins `units[i]` to unit j of the previous column.

    If `has_signed_edges`, an edge is a contribution to the weighted sum, scaled to [-1, 1].
    Otherwise it is an opacity.
    """

    layer: LayerConfig
    unit_count: int
    units: list[DiagramUnit]
    max_activation: float
    edges: list[list[float]]
    has_signed_edges: bool


class NetworkDiagram(TypedDict):
    image: ByteImage
    is_fallback_example: bool  # the image is from the data set, and the user did not choose it
    columns: list[DiagramColumn]
    output_names: list[str]


class UnitPosition(TypedDict):
    layer_number: int  # 1 is the first layer after the input
    unit_index: int


class DenseUnitDetails(TypedDict):
    """The terms of a = g(z), where z = `product_sum` + `bias`."""

    kind: Literal["dense"]
    input_count: int
    inputs: ByteImage
    weights: ByteImage
    products: ByteImage
    product_sum: float
    bias: float
    z: float
    a: float
    activation_name: str
    output_name: str | None


class OtherUnitDetails(TypedDict):
    kind: Literal["conv", "other"]


def _encode_as_square(values: Array, max_magnitude: float | None = None) -> ByteImage:
    """Encode a vector as the smallest square image that holds it, padded with zeros."""
    side = ceil(sqrt(values.size))
    padded = np.append(values, np.zeros(side * side - values.size, values.dtype))
    return encode_signed_image(padded.reshape(side, side), max_magnitude)


def _encode_unit_weights(weights: Array) -> ByteImage:
    """Encode the signed squares of `weights`, which suppresses the random initial values."""
    signed_squares = weights * np.abs(weights)
    max_magnitude = WEIGHT_SATURATION_FRACTION * float(np.abs(signed_squares).max())
    return _encode_as_square(signed_squares, max_magnitude)


def _select_units(a: Array, is_output_layer: bool) -> Array:
    """Return the indices of the largest outputs, or of evenly spaced hidden units."""
    if is_output_layer:
        return np.sort(np.argsort(-a)[:MAX_OUTPUT_COUNT])
    max_count = MAX_HIDDEN_UNIT_COUNT if a.ndim == 1 else MAX_FEATURE_MAP_COUNT
    return np.linspace(0, len(a) - 1, min(len(a), max_count)).astype(int)


def _describe_unit(
    values: LayerValues, index: int, max_activation: float, has_image_input: bool
) -> DiagramUnit:
    unit: DiagramUnit = {"index": index}
    if values.a.ndim == 3:
        unit["feature_map"] = encode_signed_image(values.a[index], max_activation)
    else:
        unit["activation"] = float(values.a[index].mean())
    if has_image_input and isinstance(values.layer, Conv):
        unit["weights"] = encode_signed_image(values.layer.get_kernels(values.w)[index, 0])
    elif has_image_input and isinstance(values.layer, Dense):
        unit["weights"] = _encode_unit_weights(values.w[index, 1:])
    return unit


def _compute_edges(
    values: LayerValues, unit_indices: Array, source_indices: Array, source_count: int
) -> Array:
    """Return `DiagramColumn.edges`, of shape (len(unit_indices), len(source_indices)).

    The previous column has `source_count` units or channels, and shows `source_indices`.
    """
    shape = len(unit_indices), len(source_indices)
    if isinstance(values.layer, Dense):
        products = values.w[unit_indices, 1:] * values.inputs
        sums_by_source = products.reshape(len(unit_indices), source_count, -1).sum(axis=2)
        contributions = sums_by_source[:, source_indices]
        return np.nan_to_num(contributions / (float(np.abs(contributions).max()) or 1))
    if values.w is None:
        return ONE_TO_ONE_EDGE_OPACITY * np.eye(*shape)
    return np.full(shape, ALL_TO_ALL_EDGE_OPACITY)


@endpoint
def get_diagram(session: Session, network_id: str, subject: Subject) -> NetworkDiagram:
    """Return a sample of each layer's units, with their activations for `subject`."""
    nn = session.get_network(network_id)
    image, label = get_subject_example(session, network_id, subject)
    layer_values = compute_layer_values(nn, image)
    columns: list[DiagramColumn] = []
    source_indices, source_count = np.array([0]), 1  # the input image is one channel
    for layer_number, values in enumerate(layer_values, start=1):
        is_output_layer = layer_number == len(layer_values)
        unit_indices = _select_units(values.a, is_output_layer)
        max_activation = 1.0 if is_output_layer else float(np.abs(values.a[unit_indices]).max())
        max_activation = max_activation or 1.0
        has_image_input = source_count == 1 and values.inputs.size == image.size
        columns.append(
            {
                "layer": get_layer_config(nn.layers[layer_number]),
                "unit_count": len(values.a),
                "units": [
                    _describe_unit(values, index, max_activation, has_image_input)
                    for index in unit_indices.tolist()
                ],
                "max_activation": max_activation,
                "edges": _compute_edges(
                    values, unit_indices, source_indices, source_count
                ).tolist(),
                "has_signed_edges": isinstance(values.layer, Dense),
            }
        )
        source_indices, source_count = unit_indices, len(values.a)
    is_user_input = subject["kind"] == "example" or bool(subject.get("strokes"))
    return {
        "image": encode_image(image),
        "is_fallback_example": label is not None and not is_user_input,
        "columns": columns,
        "output_names": get_output_names(nn),
    }


@endpoint
def get_unit_details(
    session: Session, network_id: str, subject: Subject, position: UnitPosition
) -> DenseUnitDetails | OtherUnitDetails | None:
    """Return how the unit at `position` responds to `subject`, or None if there is no such unit."""
    nn = session.get_network(network_id)
    image, _ = get_subject_example(session, network_id, subject)
    layer_values = compute_layer_values(nn, image)
    layer_number, index = position["layer_number"], position["unit_index"]
    if layer_number > len(layer_values) or index >= len(layer_values[layer_number - 1].a):
        return None
    layer, w, inputs, z, a = layer_values[layer_number - 1]
    if not isinstance(layer, Dense):
        return OtherUnitDetails(kind="conv" if isinstance(layer, Conv) else "other")
    bias, weights = w[index, 0], w[index, 1:]
    products = weights * inputs
    is_output_layer = layer_number == len(layer_values)
    return DenseUnitDetails(
        kind="dense",
        input_count=inputs.size,
        inputs=encode_image(image) if layer_number == 1 else _encode_as_square(inputs),
        weights=_encode_as_square(weights),
        products=_encode_as_square(products),
        product_sum=float(products.sum()),
        bias=float(bias),
        z=float(z[index]),
        a=float(a[index]),
        activation_name=nn.output if is_output_layer else nn.activation,
        output_name=get_output_names(nn)[index] if is_output_layer else None,
    )
