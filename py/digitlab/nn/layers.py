"""The layers, each with its forward and its backward pass.

The m examples of a batch are the last axis: an input A has shape (units, m), or
(channels, height, width, m) for images. dZ is the gradient of the cost with respect to Z, and
likewise dA, dW and db.
"""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from .activations import ACTIVATIONS, ActivationFunction
from .arrays import Array, RandomGenerator, Shape
from .ops.dense_layout import allocate_gradient, matmul
from .ops.im2col import PatchMatrix
from .ops.pooling import HEIGHT_AXIS, WIDTH_AXIS, scatter_to_argmax


class Layer:
    """The base class of all layers.

    A layer holds only its options. The network holds its weights as one matrix w = [b | W], with
    a row for each unit and the biases in column 0. A layer without weights receives None.
    """

    def output_shape(self, shape: Shape) -> Shape:
        """Return the shape of one example's output, given the shape of its input."""
        return shape

    def weight_shape(self, shape: Shape) -> Shape | None:
        """Return the (rows, columns) of w for one example's input shape; None for no weights."""
        return None

    def forward(self, w: Array, A: Array, rng: RandomGenerator | None) -> tuple[Array, Any]:
        """Compute the layer's output.

        Args:
            w: The weights.
            A: The input, (*shape, m). It must not be modified.
            rng: The source of random numbers in training, and None otherwise.

        Returns:
            The output, (*output_shape, m), and a cache of whatever the backward pass needs.
        """
        raise NotImplementedError(f"{type(self).__name__} has no forward(w, A, rng)")

    def gradient(self, cache: Any, dZ: Array) -> Array:
        """Compute the gradient with respect to the weights. Only layers with weights need this.

        Args:
            cache: The second result of `forward`.
            dZ: The gradient with respect to the output, and of the same shape.

        Returns:
            The gradient, summed over the examples and shaped like w.
        """
        raise NotImplementedError(f"{type(self).__name__} has no gradient(cache, dZ)")

    def backward(self, w: Array, cache: Any, dZ: Array) -> Array:
        """Compute the gradient with respect to the input.

        Args:
            w: The weights.
            cache: The second result of `forward`.
            dZ: The gradient with respect to the output, and of the same shape.

        Returns:
            dA, shaped like the input.
        """
        raise NotImplementedError(f"{type(self).__name__} has no backward(w, cache, dZ)")


@dataclass
class Dense(Layer):
    """A fully connected layer: Z = W A + b."""

    units: int

    def output_shape(self, shape: Shape) -> Shape:
        return (self.units,)

    def weight_shape(self, shape: Shape) -> Shape:
        return self.units, 1 + shape[0]

    def forward(self, w: Array, A: Array, rng: RandomGenerator | None) -> tuple[Array, Array]:
        b, W = w[:, :1], w[:, 1:]
        Z = matmul(W, A) + b
        return Z, A

    def gradient(self, A: Array, dZ: Array) -> Array:
        grad = allocate_gradient((len(dZ), 1 + len(A)), dZ.dtype)
        db, dW = grad[:, 0], grad[:, 1:]
        np.matmul(dZ, A.T, out=dW)  # dW = dZ Aᵀ
        np.add.reduce(dZ, axis=1, out=db)  # db = Σ dZ over the examples
        return grad

    def backward(self, w: Array, A: Array, dZ: Array) -> Array:
        W = w[:, 1:]
        return matmul(W.T, dZ)


@dataclass
class Activation(Layer):
    """An elementwise activation function: A = g(Z). `name` is a key of `ACTIVATIONS`."""

    name: str

    @property
    def g(self) -> ActivationFunction:
        return ACTIVATIONS[self.name]

    def forward(
        self, w: Array, Z: Array, rng: RandomGenerator | None
    ) -> tuple[Array, tuple[Array, Array]]:
        A = self.g.function(Z)
        return A, (Z, A)

    def backward(self, w: Array, cache: tuple[Array, Array], dA: Array) -> Array:
        Z, A = cache
        return dA * self.g.compute_derivative(Z, A)


@dataclass
class Conv(Layer):
    """A 2D convolution with stride 1. As in PyTorch, the kernel is not flipped.

    For filter f, input channel c and kernel position (i, j), with A zero-padded:

        Z[f, y, x] = b[f] + Σ_cij W[f, c, i, j] A[c, y + i, x + j]

    This is one dense layer applied to every size × size patch of A. The patch matrix P (im2col)
    has a column for each output position (y, x) of each example: a 1 for the bias, and then that
    patch. The three formulas are therefore those of `Dense`, with P in the place of A.
    """

    filters: int
    size: int
    padding: int = 0

    def output_shape(self, shape: Shape) -> Shape:
        _, height, width = shape
        size_change = 2 * self.padding - self.size + 1
        return self.filters, height + size_change, width + size_change

    def weight_shape(self, shape: Shape) -> Shape:
        channels = shape[0]
        return self.filters, 1 + channels * self.size**2

    def get_kernels(self, w: Array) -> Array:
        """Return W, the weights without the biases, as (filters, channels, size, size)."""
        return w[:, 1:].reshape(self.filters, -1, self.size, self.size)

    def forward(self, w: Array, A: Array, rng: RandomGenerator | None) -> tuple[Array, PatchMatrix]:
        """Z[f, y, x] = b[f] + Σ_cij W[f, c, i, j] A[c, y + i, x + j]"""
        if p := self.padding:
            A = np.pad(A, [(0, 0), (p, p), (p, p), (0, 0)])
        P = PatchMatrix(A, self.size)  # im2col
        Z = w @ P
        return Z, P

    def gradient(self, P: PatchMatrix, dZ: Array) -> Array:
        """dW[f, c, i, j] = Σ_yx dZ[f, y, x] A[c, y + i, x + j], and db[f] = Σ_yx dZ[f, y, x]"""
        return dZ @ P.T

    def backward(self, w: Array, P: PatchMatrix, dZ: Array) -> Array:
        """dA[c, y + i, x + j] += W[f, c, i, j] dZ[f, y, x], for every f, y, x, i and j"""
        W, p = w[:, 1:], self.padding
        dA = P.apply_col2im(W.T, dZ)  # dP = Wᵀ dZ, summed over the patches that hold each pixel
        return dA[:, p:-p, p:-p] if p else dA


@dataclass
class MaxPool(Layer):
    """The maximum of each size × size window. Rows and columns left over are dropped.

        Z[c, y, x] = max_ij A[c, size y + i, size x + j]

    The maximum is separable: first over the columns j of each window, then over its rows i.
    """

    size: int

    def output_shape(self, shape: Shape) -> Shape:
        channels, height, width = shape
        return channels, height // self.size, width // self.size

    def forward(self, w: Array, A: Array, rng: RandomGenerator | None) -> tuple[Array, list[Array]]:
        """Z[c, y, x] = max_ij A[c, size y + i, size x + j]"""
        size = self.size
        height, width = A.shape[1] // size * size, A.shape[2] // size * size
        row_max = reduce(np.maximum, [A[:, :, j:width:size] for j in range(size)])
        Z = reduce(np.maximum, [row_max[:, i:height:size] for i in range(size)])
        return Z, [A, row_max, Z]

    def backward(self, w: Array, cache: list[Array], dZ: Array) -> Array:
        """dA is dZ at the first maximum of each window, and 0 elsewhere."""
        A, row_max, Z = cache
        d_row_max = scatter_to_argmax(dZ, row_max, Z, HEIGHT_AXIS, self.size)
        return scatter_to_argmax(d_row_max, A, row_max, WIDTH_AXIS, self.size)


@dataclass
class Dropout(Layer):
    """Inverted dropout: zero each input with probability `rate`, scale the rest by 1 / (1 - rate).

    Outside training it is the identity.
    """

    rate: float

    def forward(
        self, w: Array, A: Array, rng: RandomGenerator | None
    ) -> tuple[Array, Array | float]:
        if rng is None:
            return A, 1.0
        is_retained = rng.random(A.shape, np.float32) >= self.rate
        mask = is_retained.astype(A.dtype) / (1 - self.rate)
        return A * mask, mask

    def backward(self, w: Array, mask: Array | float, dZ: Array) -> Array:
        return dZ * mask


@dataclass
class Reshape(Layer):
    """Converts between vectors and images, in (channel, row, column) order."""

    shape: Shape

    def output_shape(self, shape: Shape) -> Shape:
        return self.shape

    def forward(self, w: Array, A: Array, rng: RandomGenerator | None) -> tuple[Array, Shape]:
        return np.ascontiguousarray(A).reshape(*self.shape, -1), A.shape

    def backward(self, w: Array, input_shape: Shape, dZ: Array) -> Array:
        return np.ascontiguousarray(dZ).reshape(input_shape)


# An entry of `NN(layers)`: a number of units, the input's (channels, height, width), or a layer.
type LayerSpec = int | Shape | Layer


def is_builtin_layer(layer: Layer) -> bool:
    """Return whether `layer` is of a class in this module, and not a user's class or subclass."""
    return type(layer) in (Dense, Activation, Conv, MaxPool, Dropout, Reshape)
