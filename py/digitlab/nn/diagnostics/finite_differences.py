"""Finite differences of a network's cost in float64, and the validation of custom layers."""

import copy
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array, RandomGenerator, Shape, create_shape_error
from ..backpropagation import LayerStack, backward, forward
from ..dataset import Dataset
from ..errors import DigitlabError
from ..layers import Activation, Dense, Dropout, MaxPool, is_builtin_layer
from ..network import Network
from ..serialization.layer_config import format_layer

# For the directional derivative that tests a custom layer's `backward`.
INPUT_PERTURBATION_STD = 1e-6
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-4, 1e-14


def _get_pool_windows(A: Array, size: int) -> Array:
    """Rearrange images as (channels, output_height, output_width, m, size²)."""
    channels, height, width = len(A), A.shape[1] // size, A.shape[2] // size
    blocks = A[:, : height * size, : width * size].reshape(channels, height, size, width, size, -1)
    return blocks.transpose(0, 1, 3, 5, 2, 4).reshape(channels, height, width, -1, size * size)


def _convert_stack(stack: LayerStack, dtype: DTypeLike) -> LayerStack:
    """Copy the weights in row-major order, for which Pyodide's stock `matmul` is much faster."""
    return [(layer, None if w is None else w.astype(dtype, order="C")) for layer, w in stack]


class FiniteDifferences:
    """The cost of `nn` on `data`, as a function of one perturbed weight or input.

    ReLU and max pooling are not differentiable where they switch between linear pieces. So under
    a perturbation each ReLU stays on its current piece, and each pooling window keeps its argmax.
    For a ReLU input of exactly 0, `side` selects the negative (-1) or the positive (1) piece.

    Raises:
        DigitlabError: If a custom layer's `forward` breaks the contract of `Layer.forward`.
    """

    def __init__(self, nn: Network, data: Dataset) -> None:
        self.nn = nn
        self.stack = _convert_stack(nn.stack, np.float64)
        self.weighted_indices = [l for l, (_, w) in enumerate(self.stack) if w is not None]
        X, self.Y = data.get_batch(slice(None), nn.output_size, np.float64)
        self.A = [X]  # the unperturbed input of each layer, and then the logits
        self._rng_states: list[RandomGenerator | None] = []  # to repeat each layer's draws
        rng = nn.create_dropout_rng()
        for l, (layer, _) in enumerate(self.stack):
            is_stochastic = type(layer) is Dropout or not is_builtin_layer(layer)
            self._rng_states.append(copy.deepcopy(rng) if is_stochastic else None)
            self.A.append(self._run_validated_forward(l, rng))

    def _run_validated_forward(self, l: int, rng: RandomGenerator | None) -> Array:
        layer, w = self.stack[l]
        layer_input = self.A[l].copy(order="K")
        result = layer.forward(w, layer_input, rng)
        if not isinstance(result, tuple) or len(result) != 2:
            raise DigitlabError(
                "forward_result",
                "{name} must return a pair: its output, and the cache for its backward pass.",
                name=self._describe_method(l, "forward"),
            )
        output = result[0]
        expected_shape = (*self.nn.stages[l].output_shape, self.Y.shape[1])
        self._require_result_shape(l, "forward", output, expected_shape)
        if not is_builtin_layer(layer):
            is_input_unchanged = np.array_equal(layer_input, self.A[l], equal_nan=True)
            repeated_output = self._apply_layer(l, self.A[l].copy(order="K"))
            is_repeatable = np.array_equal(output, repeated_output, equal_nan=True)
            if not (is_input_unchanged and is_repeatable):
                raise DigitlabError(
                    "forward_side_effects",
                    "{name} must not modify A, and must draw random numbers only from rng.",
                    name=self._describe_method(l, "forward"),
                )
        return output

    def _describe_method(self, l: int, method: str) -> str:
        stage = self.nn.stages[l]
        return f"{method} of layer {stage.layer_index} ({format_layer(stage.layer)})"

    def _require_result_shape(self, l: int, method: str, result: Array, shape: Shape) -> None:
        if np.shape(result) != shape:
            name = f"the result of {self._describe_method(l, method)}"
            raise create_shape_error(name, np.shape(result), shape)

    def require_backward_shapes(self) -> None:
        """Raise a `DigitlabError` if a `gradient` or a `backward` returns the wrong shape."""
        caches = forward(self.stack, self.A[0], self.nn.create_dropout_rng()).caches
        first_weighted = self.weighted_indices[0]
        for l in range(first_weighted, len(self.stack)):
            layer, w = self.stack[l]
            dZ = np.ones_like(self.A[l + 1])
            if w is not None:
                self._require_result_shape(l, "gradient", layer.gradient(caches[l], dZ), w.shape)
            if l > first_weighted:
                dA = layer.backward(w, caches[l], dZ)
                self._require_result_shape(l, "backward", dA, self.A[l].shape)

    def _apply_layer(self, l: int, A: Array, side: int = -1) -> Array:
        """Apply layer l to a perturbed input, on the linear piece of the unperturbed input."""
        layer, w = self.stack[l]
        if isinstance(layer, Activation) and layer.g.is_piecewise_linear:
            sign = np.where(self.A[l] == 0, side, np.sign(self.A[l]))
            derivative = layer.g.function(sign) * sign
            return A * derivative
        if type(layer) is MaxPool:
            argmax = _get_pool_windows(self.A[l], layer.size).argmax(axis=-1, keepdims=True)
            return np.take_along_axis(_get_pool_windows(A, layer.size), argmax, axis=-1)[..., 0]
        output, _ = layer.forward(w, A, copy.deepcopy(self._rng_states[l]))
        return output

    def _compute_cost_from(self, start: int, A: Array, side: int = -1) -> float:
        """Return the cost when layer `start` receives the input A."""
        for l in range(start, len(self.stack)):
            A = self._apply_layer(l, A, side)
        return self.nn.output_activation.cost(A, self.Y)

    def _compute_perturbed_output(self, l: int, row: int, column: int, delta: float) -> Array:
        """Return the output of layer l with `delta` added to one of its weights."""
        layer, w = self.stack[l]
        if type(layer) is Dense:  # only one row of Z changes
            Z = self.A[l + 1].copy()
            Z[row] += delta * self.A[l][column - 1] if column else delta
            return Z
        original = w[row, column]
        w[row, column] += delta
        Z = np.array(self._apply_layer(l, self.A[l]))
        w[row, column] = original
        return Z

    def estimate_derivative(
        self, weight_index: int, row: int, column: int, epsilon: float, side: int = -1
    ) -> float:
        """Return (C(w + ε) - C(w - ε)) / 2ε for the weight `nn.w[weight_index][row, column]`."""
        l = self.weighted_indices[weight_index]
        cost_plus, cost_minus = (
            self._compute_cost_from(
                l + 1, self._compute_perturbed_output(l, row, column, delta), side
            )
            for delta in (epsilon, -epsilon)
        )
        return (cost_plus - cost_minus) / (2 * epsilon)

    def estimate_cost_rounding(self) -> float:
        """Estimate the float64 rounding error of the cost, which grows with the logits."""
        Z = self.A[-1]
        return float(np.finfo(np.float64).eps * len(Z) * (1 + np.abs(Z).max()))

    def run_backpropagation(self, dtype: DTypeLike) -> tuple[list[Array], dict[int, Array]]:
        """Return the result of `backpropagation.backward`, computed in `dtype`."""
        stack = _convert_stack(self.stack, dtype)
        forward_pass = forward(stack, self.A[0].astype(dtype), self.nn.create_dropout_rng())
        A = self.nn.output_activation.function(forward_pass.A[-1])
        return backward(stack, forward_pass, A - self.Y.astype(dtype))

    def _is_input_gradient_correct(self, l: int, dA: Array) -> bool:
        """Compare dA with a central difference along a random direction of layer l's input."""
        delta = INPUT_PERTURBATION_STD * np.random.default_rng(0).normal(size=dA.shape)
        cost_plus = self._compute_cost_from(l, self.A[l] + delta)
        cost_minus = self._compute_cost_from(l, self.A[l] - delta)
        expected, actual = cost_plus - cost_minus, 2 * float((dA * delta).sum())
        return abs(actual - expected) <= RELATIVE_TOLERANCE * abs(expected) + ABSOLUTE_TOLERANCE

    def find_faulty_method(self, wrong_weight_indices: Sequence[int]) -> str:
        """Find the first incorrect result of the backward pass.

        Args:
            wrong_weight_indices: The indices into `nn.w` whose gradients failed the check.

        Returns:
            A description of the method that gave it, or "" if that is not in a custom layer.
        """
        _, dA = self.run_backpropagation(np.float64)
        wrong_layers = {self.weighted_indices[index] for index in wrong_weight_indices}
        for l in reversed(range(self.weighted_indices[0], len(self.stack))):
            is_custom = not is_builtin_layer(self.stack[l][0])
            if l in wrong_layers:
                return self._describe_method(l, "gradient") if is_custom else ""
            if is_custom and l in dA and not self._is_input_gradient_correct(l, dA[l]):
                return self._describe_method(l, "backward")
        return ""
