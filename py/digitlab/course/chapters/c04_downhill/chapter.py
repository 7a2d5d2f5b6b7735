"""Gradient descent."""

import numpy as np

from digitlab.course import (
    Context,
    Controls,
    Exercise,
    Figure,
    Outcome,
    Plane,
    Say,
    Shown,
    Table,
    experiment,
)
from digitlab.course.checks import (
    Function,
    assert_close,
    copy_arrays,
    run_on_test_networks,
    validate_list,
)
from digitlab.course.race import Scores, find_best, is_ahead, race
from digitlab.course.toy_problems import create_grid, select_zeros_and_ones
from digitlab.fields import Field
from digitlab.nn import NN, Dataset, Recipe, Trainer
from digitlab.nn.arrays import Array
from digitlab.nn.losses import compute_sigmoid_cost


class Surface(Figure):
    """Gradient descent on the cost surface of a neuron with one input, the total intensity."""

    CONTROLS = Field("eta", 1.0, 0.1, 100), Field("steps", 10, 0, 40)
    BOUNDS = -14, 6, -8, 8  # w on the x axis, and b on the y axis
    RESOLUTION = 64
    CONTOUR_COUNT = 12

    def reset_state(self) -> None:
        digits = select_zeros_and_ones(self.context.data.training, 200)
        intensity = digits.inputs.sum(axis=1, keepdims=True)
        self.data = Dataset((intensity - intensity.mean()) / intensity.std(), digits.targets)
        self.nn = NN([1, 1], seed=0, dtype="float64")
        self.start_point = 4.0, 5.0
        self.heatmap = self.compute_cost_contours()

    def compute_cost_contours(self) -> Array:
        """Return the log cost at each (w, b), quantised into bands. The minimum is at 0."""
        w, b = create_grid(self.RESOLUTION, self.BOUNDS)[:, :, None]
        Z, Y = w * self.data.inputs.T + b, self.data.targets[None]
        log_costs = np.log([compute_sigmoid_cost(z[None], Y) for z in Z])
        levels = np.floor(self.CONTOUR_COUNT * (log_costs - log_costs.min()) / np.ptp(log_costs))
        return -levels.reshape(self.RESOLUTION, -1) / 10

    def handle_touch(self, title: str, x: float, y: float) -> None:
        self.start_point = x, y

    def show(self) -> Shown:
        nn, X, y = self.nn, self.data.inputs.T, self.data.targets
        w, b = self.start_point
        nn.w = [[[b, w]]]
        initial_cost = nn.cost(self.data)
        db, dw = nn.backprop(X, y)[0][0].tolist()
        path = [(w, b)]
        for _ in range(self.values["steps"]):
            nn.w[0] -= self.values["eta"] * nn.backprop(X, y)[0]
            b, w = nn.w[0][0]
            path.append((w, b))
        yield Plane(
            "surface",
            self.heatmap,
            points=np.column_stack([path, np.ones(len(path))]),
            bounds=self.BOUNDS,
            axis_labels=("w", "b"),
            path=np.array(path),
            is_touchable=True,
        )
        yield Controls(["eta", "steps"])
        yield Say(
            "descent", {"dw": dw, "db": db, "before": initial_cost, "after": nn.cost(self.data)}
        )


DERIVATIVE_FORMULAS = ("y − a", "a − y", "a × y")
PERTURBATION = 1e-5  # the step of the central difference


@experiment(
    DERIVATIVE_FORMULAS,
    Field("weight", 1.5, -5, 5),
    Field("bias", -0.5, -5, 5),
    Field("target", 1, 0, 1),
    name="one_neuron",
)
def measure_cost_derivative(
    context: Context, seed: int, weight: float, bias: float, target: int
) -> Shown:
    """Claim: for a sigmoid neuron with cross-entropy, dC/dz = a - y."""
    x = round(np.random.default_rng(seed).uniform(-1, 1), 2)
    neuron = NN([1, 1], dtype="float64")

    def compute_cost(z_offset: float) -> float:
        neuron.w = [[[bias + z_offset, weight]]]  # z changes by as much as the bias does
        return neuron.cost([([x], target)])

    measured = (compute_cost(PERTURBATION) - compute_cost(-PERTURBATION)) / (2 * PERTURBATION)
    cost = compute_cost(0)
    z, a = (layers[-1].item() for layers in neuron.feedforward([x]))
    yield Table("neuron", ["x", "z = w x + b", "a = g(z)", "y", "cost"], [[x, z, a, target, cost]])

    candidates = dict(zip(DERIVATIVE_FORMULAS, (target - a, a - target, a * target), strict=True))
    yield Table("derivatives", ["measured", *candidates], [[measured, *candidates.values()]])
    tolerance = 1e-4 * abs(measured)
    matches = [
        formula for formula, value in candidates.items() if abs(value - measured) < tolerance
    ]
    yield Outcome(
        {"slope": "a − y" in matches}, matches, {"measured": measured, "error": a - target}
    )


RATE_NAMES = ("rate_low", "rate_middle", "rate_high")
TRAINING_SIZE = 4_000  # keeps the run with a batch size of 1 within a few seconds
MAX_NOISE_BATCH_COUNT = 20


def compute_flat_gradient(nn: NN, data: Dataset) -> Array:
    return np.concatenate([layer.ravel() for layer in nn.backprop(data.inputs.T, data.targets)])


def measure_gradient_noise(nn: NN, data: Dataset, batch_size: int) -> float:
    """Return the RMS error of a mini-batch's gradient, relative to the full gradient's norm."""
    batch_size = min(batch_size, len(data))  # as in Trainer
    full_gradient = compute_flat_gradient(nn, data)
    starts = range(0, len(data) - batch_size + 1, batch_size)[:MAX_NOISE_BATCH_COUNT]
    squared_errors = [
        np.square(compute_flat_gradient(nn, data[start : start + batch_size]) - full_gradient).sum()
        for start in starts
    ]
    return float(np.sqrt(np.mean(squared_errors) / np.square(full_gradient).sum()))


def compute_rate_and_batch_outcome(
    scores: Scores, single_noise: float, mini_noise: float
) -> Outcome:
    """`scores` has an entry for each of RATE_NAMES, and for "single", "mini" and "full"."""
    low, middle, high = (scores[name] for name in RATE_NAMES)
    # A rate that does well was not too small or too large, which says nothing against the claim.
    parts = {
        "crawls": is_ahead(middle, low) or is_ahead(high, low) or None,
        "overshoots": high is None or is_ahead(middle, high) or is_ahead(low, high) or None,
        "noisy": single_noise > mini_noise,
        "full_behind": is_ahead(scores["mini"], scores["full"]) or None,
    }
    # Which batch size wins depends on eta, so the result is reported and not claimed.
    match find_best({name: scores[name] for name in ("single", "mini")}):
        case ["single"]:
            parts["single_ahead"] = True
        case ["mini"]:
            parts["single_behind"] = True
        case ["single", "mini"]:
            parts["single_tied"] = True
    answers = find_best({name: scores[name] for name in RATE_NAMES})
    return Outcome(parts, answers, {"single": single_noise, "mini": mini_noise}, scores)


@experiment(
    RATE_NAMES,
    Field("eta", 0.2, 0.001, 10),
    Field("batch", 32, 2, 1000),
    Field("epochs", 3, 1, 20),
    name="rate_and_batch",
)
def compare_rates_and_batch_sizes(
    context: Context, seed: int, eta: float, batch: int, epochs: int
) -> Shown:
    """Claim: a low rate converges slowly, a high one diverges, and small batches are noisy."""
    training, validation = context.data.training[:TRAINING_SIZE], context.data.validation

    def create_network() -> NN:
        return NN([784, 32, 10], "relu", "softmax", seed=seed)

    def create_trainer(batch_size: int, rate: float) -> Trainer:
        return Trainer(create_network(), training, Recipe(epochs, batch_size, rate))

    rates = dict(zip(RATE_NAMES, (eta / 100, eta, eta * 100), strict=True))
    trainers = {name: create_trainer(batch, rate) for name, rate in rates.items()}
    scores = yield from race(trainers, validation, "by_rate")

    batch_sizes = {"single": 1, "mini": batch, "full": len(training)}
    trainers = {name: create_trainer(size, eta) for name, size in batch_sizes.items()}
    scores |= yield from race(trainers, validation, "by_batch")

    single_noise = measure_gradient_noise(create_network(), training, 1)
    mini_noise = measure_gradient_noise(create_network(), training, batch)
    yield compute_rate_and_batch_outcome(scores, single_noise, mini_noise)


@run_on_test_networks
def check_update(function: Function, nn: NN, X: Array, Y: Array) -> None:
    grad = nn.backprop(X, Y)
    eta = 0.1 * X.shape[1] + 0.05  # differs between the cases, so that a constant fails
    result = function(copy_arrays(nn.w), copy_arrays(grad), eta)
    for l, actual in enumerate(validate_list(result, nn.L - 1)):
        w = nn.w[l]
        expected = w - eta * grad[l]
        mistakes = {
            "unchanged": w,
            "ascent": w + eta * grad[l],
            "no_rate": w - grad[l],
            "bias_unchanged": np.hstack([w[:, :1], expected[:, 1:]]),
        }
        assert_close(actual, expected, mistakes, layer=l + 1)


STARTER = """import numpy as np


def update(w, grad, eta):
    return w
"""
SOLUTION = STARTER.replace(
    "return w", "return [layer - eta * gradient for layer, gradient in zip(w, grad)]"
)
UPDATE = Exercise("update", STARTER, SOLUTION, check_update)
