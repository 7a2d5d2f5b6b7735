"""Backpropagation: a batch passes forward through the layers, and its gradient passes backward."""

from typing import Any, NamedTuple

from .arrays import Array, RandomGenerator
from .layers import Layer
from .losses import OutputActivation

# Each layer with its weight matrix. A layer without weights has None, which it never reads.
LayerStack = list[tuple[Layer, Any]]


class ForwardPass(NamedTuple):
    """The intermediate values of a forward pass.

    Attributes:
        A: A[l] is the input of layer l. A[-1] is Z, the last layer's weighted sums (logits).
        caches: What each layer saved for its backward pass.
    """

    A: list[Array]
    caches: list[object]


def forward(stack: LayerStack, X: Array, rng: RandomGenerator | None = None) -> ForwardPass:
    """Apply each layer to the output of the previous one.

    Args:
        stack: The layers and their weights.
        X: The inputs, (features, m).
        rng: The source of dropout masks in training, and None otherwise.
    """
    A, caches = [X], []
    for layer, w in stack:
        output, cache = layer.forward(w, A[-1], rng)
        A.append(output)
        caches.append(cache)
    return ForwardPass(A, caches)


def backward(
    stack: LayerStack, forward_pass: ForwardPass, dZ: Array
) -> tuple[list[Array], dict[int, Array]]:
    """Apply the chain rule from the last layer to the first that has weights.

    Args:
        stack: The layers and their weights.
        forward_pass: The result of `forward`.
        dZ: The gradient of each example's cost with respect to its logits, (outputs, m).

    Returns:
        The gradient of the mean cost with respect to each weight matrix, and with respect to
        each `forward_pass.A[l]` that depends on weights, keyed by l.
    """
    m = dZ.shape[-1]
    first_weighted = [w is not None for _, w in stack].index(True)
    grad, dA = [], {len(stack): dZ / m}
    for l in reversed(range(first_weighted, len(stack))):
        layer, w = stack[l]
        cache = forward_pass.caches[l]
        if w is not None:
            grad.append(layer.gradient(cache, dA[l + 1]))
        if l > first_weighted:
            dA[l] = layer.backward(w, cache, dA[l + 1])
    return grad[::-1], dA


def compute_cost_and_gradient(
    stack: LayerStack, output: OutputActivation, X: Array, Y: Array, rng: RandomGenerator | None
) -> tuple[float, list[Array]]:
    """Return the mean cost of inputs X with targets Y, and its gradient for each weight matrix."""
    forward_pass = forward(stack, X, rng)
    Z = forward_pass.A[-1]
    A = output.function(Z)
    grad, _ = backward(stack, forward_pass, dZ=A - Y)
    return output.cost(Z, Y), grad
