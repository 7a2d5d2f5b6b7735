"""Backpropagation. The chapter's figures are in worked_example.py."""

from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

import numpy as np

from digitlab import simd
from digitlab.course import Context, Exercise, Outcome, Shown, Table, WrongError, experiment
from digitlab.course.blocks import TableRow
from digitlab.course.checks import (
    Function,
    copy_arrays,
    format_largest_mismatch,
    is_close,
    run_on_test_networks,
    validate_array,
    validate_list,
)
from digitlab.fields import Field
from digitlab.nn import NN, Dataset
from digitlab.nn.arrays import Array

BUGS = ("no_mean", "no_derivative", "flipped_sign", "wrong_column")


def compute_gradient(nn: NN, X: Array, Y: Array, bug: str | None = None) -> list[Array]:
    """Run backpropagation as a learner might write it, with one of BUGS if `bug` is given."""
    _, a = nn.feedforward(X)
    dZ = Y - a[-1] if bug == "flipped_sign" else a[-1] - Y
    m = 1 if bug == "no_mean" else X.shape[1]
    grad = []
    for l in reversed(range(nn.L - 1)):
        grad.append(dZ @ a[l].T / m)
        W = nn.w[l][:, :-1] if bug == "wrong_column" else nn.w[l][:, 1:]
        derivative = 1 if bug == "no_derivative" else nn.hidden_activation.derivative(a[l][1:])
        dZ = (W.T @ dZ) * derivative
    return grad[::-1]


@experiment(
    ("catches_none", "catches_some", "catches_all"),
    Field("hidden", [30, 20], 1, 128),
    Field("batch", 8, 1, 64),
    name="wrong_backprop",
)
def check_buggy_gradients(context: Context, seed: int, hidden: list[int], batch: int) -> Shown:
    """Claim: a gradient check detects wrong gradients that have the correct shape."""
    nn = NN([784, *hidden, 10], init="xavier", seed=seed, dtype="float64")
    data = context.data.training[:batch]
    X, Y = data.get_batch(slice(None), 10, np.float64)
    gradients = {"correct": compute_gradient(nn, X, Y)}
    for bug in BUGS:
        grad = compute_gradient(nn, X, Y, bug)
        # With one example, or no hidden layer, some of the bugs have no effect.
        if not np.array_equal(grad[0], gradients["correct"][0]):
            gradients[bug] = grad

    checks = {}
    rows: list[TableRow] = []
    for name, grad in gradients.items():
        check = checks[name] = nn.check_grad(data, grad)
        wrong_layers = ", ".join(map(str, check.wrong_layers)) or "–"
        rows.append([name, "passed" if check else "failed", wrong_layers, check.largest_error])
        yield Table("checks", ["gradient", "verdict", "wrong_layers", "largest_error"], rows)

    correct_check = checks.pop("correct")
    detected_count = sum(not check for check in checks.values())
    if detected_count == len(checks):
        answer = "catches_all"
    else:
        answer = "catches_some" if detected_count else "catches_none"
    parts = {"catches": answer == "catches_all", "passes": bool(correct_check)}
    values = {
        "caught": detected_count,
        "planted": len(checks),
        "error": correct_check.largest_error,
    }
    yield Outcome(parts, [answer], values)


REPEAT_COUNT = 5
MIN_MILLISECONDS = 0.001  # a browser's coarse timer can report 0, which would divide by zero
TIE_RATIO = 1.05  # durations within 5% of the shortest are a tie


class TimedGradient(NamedTuple):
    milliseconds: float
    grad: list[Array]


def time_gradient(compute: Callable[[], list[Array]]) -> TimedGradient:
    """Call `compute` REPEAT_COUNT times, and return the shortest duration with its result."""
    durations = []
    for _ in range(REPEAT_COUNT):
        start_time = perf_counter()
        grad = compute()
        durations.append(1000 * (perf_counter() - start_time))
    return TimedGradient(max(min(durations), MIN_MILLISECONDS), grad)


def compute_gradient_by_example(nn: NN, X: Array, Y: Array) -> list[Array]:
    totals = [np.zeros_like(w) for w in nn.w]
    for x, y in zip(X.T, Y.T, strict=True):
        for total, dw in zip(totals, nn.backprop(x, y), strict=True):
            total += dw
    return [total / X.shape[1] for total in totals]


def compute_max_difference(first: list[Array], second: list[Array]) -> float:
    return max(float(np.abs(a - b).max()) for a, b in zip(first, second, strict=True))


@experiment(
    ("loop", "matrix", "simd"),
    Field("batch", 100, 2, 1000),
    Field("units", 100, 1, 500),
    name="vectorising",
)
def compare_loop_and_matrix(context: Context, seed: int, batch: int, units: int) -> Shown:
    """Claim: one matrix product per batch gives the gradient of a loop, in much less time."""
    nn = NN([784, units, 10], seed=seed)
    X, Y = context.data.training.get_batch(slice(batch), 10, nn.dtype)
    with simd.stock_loops():
        results = {
            "loop": time_gradient(lambda: compute_gradient_by_example(nn, X, Y)),
            "matrix": time_gradient(lambda: nn.backprop(X, Y)),
        }
    yield None
    if simd.is_active():
        results["simd"] = time_gradient(lambda: nn.backprop(X, Y))

    loop = results["loop"]
    durations = {name: result.milliseconds for name, result in results.items()}
    differences = {
        name: compute_max_difference(result.grad, loop.grad) for name, result in results.items()
    }
    rows: list[TableRow] = [
        [name, duration, loop.milliseconds / duration, differences[name]]
        for name, duration in durations.items()
    ]
    yield Table("timing", ["method", "milliseconds", "speed_up", "difference"], rows)
    min_duration, max_difference = min(durations.values()), max(differences.values())
    fastest = [name for name, duration in durations.items() if duration < TIE_RATIO * min_duration]
    values = {"times": round(loop.milliseconds / min_duration, 1), "difference": max_difference}
    parts = {"same": max_difference < 1e-4, "faster": "loop" not in fastest}
    yield Outcome(parts, fastest, values)


@run_on_test_networks
def check_backprop(function: Function, nn: NN, X: Array, Y: Array) -> None:
    result = function(copy_arrays(nn.w), X.copy(), Y.copy())
    if isinstance(result, list | tuple) and len(result) == nn.L - 2:
        raise WrongError("gradient_short", actual=len(result), expected=nn.L - 1)
    grad = [
        validate_array(dw, nn.w[l].shape, layer=l + 1)
        for l, dw in enumerate(validate_list(result, nn.L - 1))
    ]
    check = nn.check_grad(Dataset(X.T, Y.T), grad, every_weight=True)
    if check:
        return
    # An error propagates backward, so it originates in the last wrong layer.
    layer = check.wrong_layers[-1]
    probes = [probe for probe in check.probes if probe.layer == layer]
    failed_probes = [probe for probe in probes if probe.error > probe.allowed]
    actual, expected = np.array([(probe.claimed, probe.measured) for probe in failed_probes]).T
    A = nn.outputs(X)
    squared_error_db = ((A - Y) * A * (1 - A)).mean(axis=1)
    diagnoses = {
        "gradient_skipped": not any(probe.claimed for probe in probes),
        "gradient_sign": np.allclose(actual, -expected, atol=1e-6),
        "gradient_mean": np.allclose(actual, X.shape[1] * expected, atol=1e-6),
        "gradient_output": layer == nn.L - 1 and is_close(grad[-1][:, 0], squared_error_db),
        "gradient_bias": all(probe.column == 0 for probe in failed_probes),
        "gradient_hidden": layer < nn.L - 1,
    }
    code = next((code for code, applies in diagnoses.items() if applies), "gradient")
    raise WrongError(code, layer=layer, **format_largest_mismatch(actual, expected))


STARTER = """import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def forward(w, x):
    a = [x]
    for layer in w:
        z = layer[:, 1:] @ a[-1] + layer[:, :1]
        a.append(sigmoid(z))
    return a


def backprop(w, x, y):
    a = forward(w, x)
    m = x.shape[1]
    grad = [np.zeros_like(layer) for layer in w]
    dz = a[-1] - y
    for l in reversed(range(len(w))):
        ...
    return grad
"""
LOOP_BODY = """grad[l][:, 0] = dz.mean(axis=1)
        grad[l][:, 1:] = dz @ a[l].T / m
        if l > 0:
            dz = (w[l][:, 1:].T @ dz) * a[l] * (1 - a[l])"""
BACKPROP = Exercise("backprop", STARTER, STARTER.replace("...", LOOP_BODY), check_backprop)
