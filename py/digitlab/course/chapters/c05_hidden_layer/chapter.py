"""A hidden layer. The chapter's figure is in playground.py."""

import numpy as np

from digitlab.course import Context, Exercise, Images, Outcome, Plane, Shown, experiment
from digitlab.course.checks import (
    Function,
    assert_close,
    copy_arrays,
    run_on_test_networks,
    validate_list,
)
from digitlab.course.race import Scores, find_best, measure_accuracy, race, train_until
from digitlab.course.toy_problems import create_grid, sample_points
from digitlab.fields import Field
from digitlab.nn import NN, Recipe, Trainer
from digitlab.nn.activations import sigmoid
from digitlab.nn.arrays import Array

FRAME_COUNT = 30
RESOLUTION = 60
# In percent. The best line classifies two thirds of the ring's points; the rest is sampling error.
MAX_LINEAR_ACCURACY = 73


def compute_hidden_layer_outcome(scores: Scores) -> Outcome:
    linear, nonlinear = scores["logistic"], scores["with_hidden"]
    parts = {
        "line": None if linear is None else linear <= MAX_LINEAR_ACCURACY,
        "shape": None if nonlinear is None else nonlinear > MAX_LINEAR_ACCURACY,
    }
    return Outcome(parts, find_best(scores), {"limit": MAX_LINEAR_ACCURACY}, scores)


@experiment(
    ("logistic", "with_hidden"),
    Field("units", 4, 1, 12),
    Field("epochs", 300, 1, 2000),
    Field("eta", 0.5, 0.001, 10),
    name="hidden_layer",
)
def compare_decision_boundaries(
    context: Context, seed: int, units: int, epochs: int, eta: float
) -> Shown:
    """Claim: a hidden layer separates classes that are not linearly separable."""
    rng = np.random.default_rng(seed)
    training, validation = sample_points("ring", 200, rng), sample_points("ring", 400, rng)
    points = np.column_stack([training.inputs, training.targets])
    architectures = {"logistic": [2, 1], "with_hidden": [2, units, 1]}
    trainers = {
        name: Trainer(NN(layers, "tanh", seed=seed), training, Recipe(epochs, 20, eta))
        for name, layers in architectures.items()
    }

    diverged = set()
    for frame in range(FRAME_COUNT + 1):
        fraction = (frame / FRAME_COUNT) ** 2  # the boundary changes fastest early in training
        for name, trainer in trainers.items():
            if name not in diverged and not (yield from train_until(trainer, fraction)):
                diverged.add(name)
            outputs = trainer.nn.outputs(create_grid(RESOLUTION)).reshape(RESOLUTION, -1)
            yield Plane(name, 2 * outputs - 1, points, shows_boundary=True)

    scores = {
        name: None if name in diverged else measure_accuracy(trainer, validation)
        for name, trainer in trainers.items()
    }
    yield compute_hidden_layer_outcome(scores)


def collapse_linear_layers(deep: NN) -> NN:
    """Return a single-layer network with the outputs of `deep`, whose activation is linear."""
    w = deep.w[0]
    for layer in deep.w[1:]:
        w = layer[:, 1:] @ w
        w[:, 0] += layer[:, 0]
    collapsed = NN([deep.layers[0], deep.layers[-1]], output=deep.output, dtype=deep.dtype)
    collapsed.w = [w]
    return collapsed


@experiment(
    ("logistic", "deep_linear", "tanh"),
    Field("hidden", [64, 64], 1, 256),
    Field("epochs", 12, 1, 50),
    Field("eta", 0.1, 0.001, 10),
    name="non_linear",
)
def compare_linear_and_nonlinear(
    context: Context, seed: int, hidden: list[int], epochs: int, eta: float
) -> Shown:
    """Claim: layers with no non-linear activation between them are equivalent to one layer."""
    training, validation, _ = context.data
    networks = {
        "logistic": NN([784, 10], "linear", "softmax", seed=seed),
        "deep_linear": NN([784, *hidden, 10], "linear", "softmax", seed=seed),
        "tanh": NN([784, *hidden, 10], "tanh", "softmax", seed=seed),
    }
    recipe = Recipe(epochs, 32, eta)
    trainers = {name: Trainer(nn, training, recipe) for name, nn in networks.items()}
    scores = yield from race(trainers, validation)

    deep, X = networks["deep_linear"], validation.inputs.T
    deep.dtype = "float64"  # with large weights, float32 rounding alone separates the outputs
    collapsed = collapse_linear_layers(deep)
    difference = float(np.abs(collapsed.outputs(X) - deep.outputs(X)).max())
    images = [(str(digit), row[1:].reshape(28, 28)) for digit, row in enumerate(collapsed.w[0])]
    yield Images("collapsed", images, is_signed=True)
    is_tested = bool(hidden) and scores["deep_linear"] is not None
    parts = {"one_matrix": difference < 1e-3 if is_tested else None}
    yield Outcome(parts, find_best(scores), {"difference": difference}, scores)


@run_on_test_networks
def check_forward(function: Function, nn: NN, X: Array, Y: Array) -> None:
    actual_activations = validate_list(function(copy_arrays(nn.w), X.copy()), nn.L)
    sums, activations = nn.feedforward(X)
    for l, w in enumerate(nn.w):
        z, bias = sums[l], w[:, :1]
        inputs = activations[l][1:]  # without the row of ones that multiplies the bias
        mistakes = {
            "no_bias": sigmoid(z - bias),
            "bias_outside": sigmoid(z - bias) + bias,
            "bias_last": sigmoid(w[:, :-1] @ inputs + w[:, -1:]),
            "columns": sigmoid(w[:, :-1] @ inputs + bias),
            "no_sigmoid": z,
        }
        assert_close(actual_activations[l + 1], sigmoid(z), mistakes, layer=l + 1)


STARTER = """import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def forward(w, x):
    a = [x]
    for layer in w:
        ...
    return a
"""
LOOP_BODY = """z = layer[:, 1:] @ a[-1] + layer[:, :1]
        a.append(sigmoid(z))"""
FORWARD = Exercise("forward", STARTER, STARTER.replace("...", LOOP_BODY), check_forward)
