"""Validation of a list of layers, and its expansion into the stages that run, with their shapes."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import isqrt, log2, prod
from numbers import Real
from typing import NamedTuple

from .activations import ACTIVATIONS
from .arrays import Shape, create_shape_error
from .errors import DigitlabError, validate_integer
from .layers import Activation, Conv, Dense, Dropout, Layer, MaxPool, Reshape
from .layers import LayerSpec as LayerSpec
from .serialization.layer_config import create_invalid_layer_error, format_layer

# A chunk is the examples of one forward pass. These limits keep a pass short enough for the page
# to stay responsive, and its arrays small enough for the CPU cache.
MIN_DENSE_CHUNK_SIZE, MAX_DENSE_CHUNK_SIZE = 32, 512
MAX_DENSE_CHUNK_MULTIPLICATIONS = 260_000_000
MAX_IMAGE_CHUNK_SIZE = 64
MAX_IMAGE_CHUNK_MULTIPLICATIONS = 150_000_000
MAX_IMAGE_CHUNK_ACTIVATIONS = 4_000_000


class Stage(NamedTuple):
    """A layer that runs: one that the user listed, or an implicit `Activation` or `Reshape`.

    Attributes:
        layer: The layer.
        layer_index: The index in `nn.layers` of the entry that this stage belongs to.
        output_shape: The shape of one example's output.
        weight_shape: The shape of the layer's weights, or None.
    """

    layer: Layer
    layer_index: int
    output_shape: Shape
    weight_shape: Shape | None

    @property
    def is_activation(self) -> bool:
        return type(self.layer) is Activation


def validate_layer(layer: object) -> int | Layer:
    """Validate an entry after the first, and convert its options to Python numbers in place.

    Returns:
        The number of units for a dense layer, and otherwise `layer`.

    Raises:
        DigitlabError: If `layer` is not a size or a `Layer`, or has an invalid option.
    """
    if isinstance(layer, type):
        raise create_invalid_layer_error(layer.__name__)
    if type(layer) is Dense:
        layer = layer.units
    if not isinstance(layer, Layer):
        return validate_integer("a layer's size", layer, minimum=1)
    if isinstance(layer, Conv):
        layer.filters = validate_integer("filters", layer.filters, minimum=1)
        layer.padding = validate_integer("padding", layer.padding, minimum=0)
    if isinstance(layer, Conv | MaxPool):
        layer.size = validate_integer("size", layer.size, minimum=1)
    if isinstance(layer, Dropout):
        layer.rate = _validate_dropout_rate(layer.rate)
    return layer


def _validate_dropout_rate(rate: object) -> float:
    if not isinstance(rate, Real) or not 0 <= float(rate) < 1:
        raise DigitlabError(
            "dropout_rate",
            "Expected a dropout rate of at least 0 and below 1, but got {actual}.",
            actual=repr(rate),
        )
    return float(rate)


def _validate_input_spec(spec: object) -> int | Shape:
    if isinstance(spec, tuple | list) and len(spec) == 3:
        return tuple(validate_integer("the input's shape", size, minimum=1) for size in spec)
    return validate_integer("the input's size, or (channels, height, width),", spec, minimum=1)


def validate_layers(layers: object) -> list[LayerSpec]:
    """Validate the `layers` argument of `NN`, and return it as a list.

    Raises:
        DigitlabError: Unless it has an input size or shape, valid layers, and a dense last layer.
    """
    entries = list(layers) if isinstance(layers, Iterable) else []
    if len(entries) < 2:
        raise DigitlabError(
            "too_few_layers",
            "Expected at least two layer sizes, the input and the output, but got {actual}.",
            actual=repr(layers),
        )
    specs: list[LayerSpec] = [_validate_input_spec(entries[0]), *map(validate_layer, entries[1:])]
    if not isinstance(specs[-1], int | Dense):
        raise DigitlabError(
            "last_layer",
            "Expected the last layer to be the number of outputs, but got {actual}.",
            actual=format_layer(specs[-1]),
        )
    return specs


def get_input_size(layers: Sequence[LayerSpec]) -> int:
    """Return the number of input features of validated `layers`."""
    input_spec = layers[0]
    assert not isinstance(input_spec, Layer)
    return prod(input_spec) if isinstance(input_spec, tuple) else input_spec


def _create_stage(layer: Layer, layer_index: int, input_shape: Shape) -> Stage:
    output_shape = tuple(layer.output_shape(input_shape))
    if min(output_shape) < 1:
        raise DigitlabError(
            "layer_too_large",
            "Layer {layer_index}, {layer}, does not fit its input of {input_shape}.",
            layer_index=layer_index,
            layer=format_layer(layer),
            input_shape="×".join(map(str, input_shape)),
        )
    weight_shape = layer.weight_shape(input_shape)
    if weight_shape and len(weight_shape) != 2:
        name = f"the weights of {format_layer(layer)}"
        raise create_shape_error(name, weight_shape, "(rows, columns)")
    return Stage(layer, layer_index, output_shape, weight_shape)


def _infer_image_shape(
    layer: Layer, layer_index: int, feature_count: int, previous_stages: Sequence[Stage]
) -> Shape:
    """Interpret a vector as a square image of one channel. A dense layer's output is no image."""
    side = isqrt(feature_count)
    follows_dense_layer = any(isinstance(stage.layer, Dense) for stage in previous_stages)
    if follows_dense_layer or side * side != feature_count:
        raise DigitlabError(
            "image_input_required",
            "Layer {layer_index}, {layer}, needs an image, but its input is a vector of "
            "{feature_count} values. Put it before the dense layers, on a square input or "
            "(channels, height, width).",
            layer_index=layer_index,
            layer=format_layer(layer),
            feature_count=feature_count,
        )
    return 1, side, side


def build_stages(layers: Sequence[LayerSpec], activation: str) -> list[Stage]:
    """Expand validated `layers` into stages, without allocating any weights.

    An `Activation` follows each dense or convolution layer but the last, and a `Reshape` converts
    between vectors and images.

    Args:
        layers: The result of `validate_layers`.
        activation: A key of `ACTIVATIONS`.

    Raises:
        DigitlabError: If a layer does not fit the shape of its input.
    """
    stages: list[Stage] = []

    def get_current_shape() -> Shape:
        return stages[-1].output_shape if stages else (get_input_size(layers),)

    def append_stage(layer: Layer, layer_index: int) -> None:
        stages.append(_create_stage(layer, layer_index, get_current_shape()))

    if isinstance(layers[0], tuple):
        append_stage(Reshape(layers[0]), 0)
    for index, spec in enumerate(layers[1:], start=1):
        assert not isinstance(spec, tuple)
        layer = spec if isinstance(spec, Layer) else Dense(spec)
        shape = get_current_shape()
        if isinstance(layer, Dense) and len(shape) > 1:
            append_stage(Reshape((prod(shape),)), index)
        if isinstance(layer, Conv | MaxPool) and len(shape) != 3:
            append_stage(Reshape(_infer_image_shape(layer, index, shape[0], stages)), index)

        needs_activation = isinstance(layer, Dense | Conv) and index < len(layers) - 1
        pools_activation = type(layer) is MaxPool and bool(stages) and stages[-1].is_activation
        if pools_activation and ACTIVATIONS[activation].is_monotonic:
            # max(g(z)) = g(max(z)), and pooling first divides the activation's work by size².
            stages.pop()
            needs_activation = True
        append_stage(layer, index)
        if needs_activation:
            append_stage(Activation(activation), index)
    return stages


class Complexity(NamedTuple):
    """The size of a network.

    Attributes:
        weight_count: Weights and biases.
        multiplication_count: Multiplications in the forward pass of one example.
        activation_count: Values held for one example during the forward and backward pass.
    """

    weight_count: int
    multiplication_count: int
    activation_count: int


def measure_complexity(stages: Sequence[Stage]) -> Complexity:
    """Count the weights of `stages`, and their work and memory for one example."""
    weight_count = multiplication_count = activation_count = 0
    for stage in stages:
        activation_count += 2 * prod(stage.output_shape)  # the output and its gradient
        if stage.weight_shape:
            position_count = prod(stage.output_shape[1:])
            weight_count += prod(stage.weight_shape)
            multiplication_count += prod(stage.weight_shape) * position_count
    for previous, stage in pairwise(stages):
        if isinstance(stage.layer, Conv):  # a PatchMatrix holds `size` copies of its input
            activation_count += stage.layer.size * prod(previous.output_shape)
    return Complexity(weight_count, multiplication_count, activation_count)


def contains_image_layers(stages: Sequence[Stage]) -> bool:
    """Return whether the output of any stage is an image rather than a vector."""
    return any(len(stage.output_shape) > 1 for stage in stages)


def choose_chunk_size(stages: Sequence[Stage]) -> int:
    """Return the number of examples to process in one pass; a power of two for image layers."""
    complexity = measure_complexity(stages)
    if not contains_image_layers(stages):
        limit = MAX_DENSE_CHUNK_MULTIPLICATIONS // complexity.weight_count
        return min(MAX_DENSE_CHUNK_SIZE, max(MIN_DENSE_CHUNK_SIZE, limit))
    limit = min(
        MAX_IMAGE_CHUNK_SIZE,
        MAX_IMAGE_CHUNK_ACTIVATIONS // complexity.activation_count,
        MAX_IMAGE_CHUNK_MULTIPLICATIONS // complexity.multiplication_count,
    )
    return 2 ** int(log2(max(1, limit)))
