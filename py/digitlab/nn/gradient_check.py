"""The gradient check: compare a gradient with central differences, (C(w + ε) - C(w - ε)) / 2ε."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, require_shapes
from .dataset import Dataset, DatasetLike
from .diagnostics.finite_differences import FiniteDifferences
from .errors import DigitlabError, validate_positive_number
from .network import Network

DEFAULT_EPSILON, DEFAULT_THRESHOLD = 1e-4, 1e-6
BIAS_PROBE_COUNT, RANDOM_PROBE_COUNT = 4, 8  # in each layer
# Safety factors on estimates of rounding error, which are not upper bounds.
ROUNDING_MARGIN = 8
MACHINE_EPSILON_MARGIN = 64
BIAS_PERTURBATION_STD = 0.01
# The examples on which backpropagation is checked before training. Images cost more.
DENSE_EXAMPLE_COUNT, IMAGE_EXAMPLE_COUNT = 4, 2


class Probe(NamedTuple):
    """The check of one weight, `nn.w[layer - 1][row, column]`.

    Attributes:
        claimed: The partial derivative in the gradient under test.
        measured: The finite-difference estimate.
        error: Their absolute difference, relative to the layer's largest partial derivative.
        allowed: The largest error that passes.
    """

    layer: int
    row: int
    column: int
    claimed: float
    measured: float
    error: float
    allowed: float


@dataclass(frozen=True, repr=False)
class GradientCheck:
    """The result of a gradient check: true if every probe passes. Print it for the details.

    Attributes:
        probes: One for each checked weight.
        faulty_method: Describes the method of a custom layer where the error originates, if any.
    """

    probes: list[Probe]
    faulty_method: str = ""

    @property
    def wrong_layers(self) -> list[int]:
        """The layers with a failed probe. Only layers with weights count, from 1."""
        return sorted({probe.layer for probe in self.probes if probe.error > probe.allowed})

    @property
    def worst(self) -> Probe:
        """The probe with the largest error relative to its tolerance."""
        return max(self.probes, key=lambda probe: probe.error / probe.allowed)

    @property
    def largest_error(self) -> float:
        return max((probe.error for probe in self.probes), default=0.0)

    def __bool__(self) -> bool:
        return bool(self.probes) and not self.wrong_layers

    def __repr__(self) -> str:
        if not self.probes:
            return "No weight was checked."
        if self.faulty_method:
            verdict = f"The gradient is wrong: the error originates in {self.faulty_method}."
        elif self.wrong_layers:
            verdict = f"The gradient is wrong in layers {self.wrong_layers}."
        else:
            verdict = "The gradient agrees."
        worst = self.worst
        return (
            f"{verdict} Worst of {len(self.probes)} weights: "
            f"w[{worst.layer - 1}][{worst.row}, {worst.column}], analytic {worst.claimed:.6g}, "
            f"numerical {worst.measured:.6g}, relative error {worst.error:.1e}."
        )


def _select_probe_indices(layer_grad: Array, reference: Array) -> list[tuple[int, int]]:
    """Select a few biases, a few random weights with a nonzero gradient, the weight with the
    largest gradient, and the one that differs most from `reference`."""
    rng = np.random.default_rng(0)
    row_count = len(layer_grad)
    indices = {(int(row), 0) for row in rng.integers(row_count, size=BIAS_PROBE_COUNT)}
    magnitudes = np.abs(layer_grad.T).ravel()
    candidates = np.flatnonzero(magnitudes) if magnitudes.any() else np.arange(layer_grad.size)
    most_different = np.abs((layer_grad - reference).T).argmax()
    random_indices = rng.choice(candidates, RANDOM_PROBE_COUNT)
    for flat_index in (magnitudes.argmax(), most_different, *random_indices):
        column, row = divmod(int(flat_index), row_count)
        indices.add((row, column))
    return sorted(indices)


def _compare_derivative(
    claimed: float, estimate_derivative: Callable[..., float], epsilon: float, tolerance: float
) -> tuple[float, float]:
    """Return the finite-difference estimate to compare with `claimed`, and its tolerance."""
    measured = estimate_derivative(epsilon)
    if abs(claimed - measured) > tolerance:
        # Sharp curvature makes the estimate itself inexact. Halving ε measures by how much.
        tolerance += 2 * abs(estimate_derivative(epsilon / 2) - measured)
        # The perturbation may start on a non-differentiable point, or cross one in a custom layer.
        for estimate in estimate_derivative(epsilon, side=1), estimate_derivative(epsilon / 100):
            if abs(claimed - estimate) < tolerance:
                measured = estimate
    return measured, tolerance


def check_gradient(
    nn: Network,
    data: DatasetLike,
    grad: Iterable[ArrayLike],
    epsilon: float = DEFAULT_EPSILON,
    threshold: float = DEFAULT_THRESHOLD,
    every_weight: bool = False,
) -> GradientCheck:
    """Compare `grad` with finite differences of the cost. `NN.check_grad` documents the arguments.

    The built-in backpropagation only selects the probes and estimates the scale and the rounding
    error of each layer's gradient. The comparison is with the cost alone.
    """
    epsilon = validate_positive_number("epsilon", epsilon)
    threshold = validate_positive_number("threshold", threshold)
    matrices = [np.asarray(matrix) for matrix in grad] if isinstance(grad, Iterable) else []
    require_shapes("grad", matrices, [w.shape for w in nn.w])
    is_float32 = any(matrix.dtype == np.float32 for matrix in matrices)
    dtype = np.dtype(np.float32) if is_float32 else nn.dtype

    differences = FiniteDifferences(nn, nn.validate_dataset(data))
    reference, _ = differences.run_backpropagation(np.float64)
    rounded = reference if dtype == np.float64 else differences.run_backpropagation(dtype)[0]
    relative_tolerance = threshold + MACHINE_EPSILON_MARGIN * float(np.finfo(dtype).eps)
    cost_rounding = differences.estimate_cost_rounding()

    probes = []
    for l, layer_grad in enumerate(matrices):
        scale = float(np.abs(reference[l]).max()) or 1.0
        rounding = float(np.abs(rounded[l] - reference[l]).max()) + cost_rounding / epsilon
        layer_tolerance = relative_tolerance * scale + ROUNDING_MARGIN * rounding
        indices = (
            np.ndindex(layer_grad.shape)
            if every_weight
            else _select_probe_indices(layer_grad, reference[l])
        )
        for row, column in indices:
            claimed = float(layer_grad[row, column])
            estimate = partial(differences.estimate_derivative, l, row, column)
            measured, tolerance = _compare_derivative(claimed, estimate, epsilon, layer_tolerance)
            error, allowed = abs(claimed - measured) / scale, tolerance / scale
            if not np.isfinite(error + allowed):
                error, allowed = np.inf, threshold
            probes.append(Probe(l + 1, row, column, claimed, measured, error, allowed))

    result = GradientCheck(probes)
    if result.wrong_layers:
        weight_indices = [layer - 1 for layer in result.wrong_layers]
        return GradientCheck(probes, differences.find_faulty_method(weight_indices))
    return result


def check_backprop(nn: Network, data: DatasetLike) -> GradientCheck:
    """Check `nn.backprop` on `data`, in a float64 copy of `nn` with fixed dropout masks.

    Raises:
        DigitlabError: If a custom layer's method returns an array of the wrong shape.
    """
    data = nn.validate_dataset(data)
    nn = nn.copy(np.float64)
    if nn.is_stochastic:
        nn = nn.bind_dropout_seed([nn.seed])
        # Blank pixels and zero biases would give a custom layer inputs of exactly 0, where it may
        # not be differentiable.
        for w in nn.w:
            w[:, 0] += np.random.default_rng(0).normal(0, BIAS_PERTURBATION_STD, len(w))
        FiniteDifferences(nn, data).require_backward_shapes()
    X, Y = data.get_batch(slice(None), nn.output_size, np.float64)
    return check_gradient(nn, data, nn.backprop(X, Y))


def require_correct_backprop(nn: Network, data: Dataset) -> None:
    """Raise a `DigitlabError` unless `nn` passes the check on the first examples of `data`."""
    example_count = IMAGE_EXAMPLE_COUNT if nn.has_image_layers else DENSE_EXAMPLE_COUNT
    sample = data[:example_count]
    sample.names = ()  # training accepts label names that `nn` does not know yet
    result = check_backprop(nn, sample)
    if not result:
        raise DigitlabError(
            "backprop_wrong",
            "Backpropagation failed the gradient check. {reason}",
            reason=str(result),
        )
