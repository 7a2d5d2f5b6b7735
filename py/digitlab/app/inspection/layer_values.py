"""One example's forward pass, grouped by the layers that the user listed."""

from typing import NamedTuple

from ...nn import NN, Conv, Dense, Layer
from ...nn.arrays import Array
from ...nn.layers import Reshape


class LayerValues(NamedTuple):
    """The arrays of one layer, without the batch axis.

    `inputs`, `z` and `a` have shape (units,) or (channels, height, width).
    """

    layer: Layer
    w: Array  # None if the layer has no weights
    inputs: Array
    z: Array  # the layer's output before the activation function
    a: Array  # and after it


def compute_layer_values(nn: NN, image: Array) -> list[LayerValues]:
    """Run the forward pass on one example.

    Args:
        nn: The network.
        image: The example, of any shape with `nn.input_size` elements.

    Returns:
        One item for each entry of `nn.layers` after the input.
    """
    stack = nn.stack
    X = image.reshape(-1, 1).astype(nn.dtype)
    A = [batch[..., 0] for batch in nn.run_forward(X).A]
    layer_values = []
    for l, (stage, (layer, w)) in enumerate(zip(nn.stages, stack, strict=True)):
        if stage.is_activation or isinstance(layer, Reshape):
            continue
        z = A[l + 1]
        if l == len(stack) - 1:
            a = nn.output_activation.function(z)
        elif isinstance(layer, Dense | Conv):
            # Computed here because the stack may apply the activation after a pooling layer.
            a = nn.hidden_activation.function(z)
        else:
            a = A[l + 2] if nn.stages[l + 1].is_activation else z
        layer_values.append(LayerValues(layer, w, A[l], z, a))
    return layer_values


def get_output_names(nn: NN) -> list[str]:
    """Return the class name of each output unit. A single output stands for the second class."""
    return list(nn.names[1:] if nn.output_size == 1 else nn.names)
