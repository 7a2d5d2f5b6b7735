"""Activation functions, initialisation and output encodings."""

from collections.abc import Mapping

import numpy as np

from digitlab.course import (
    Chart,
    Context,
    Controls,
    Figure,
    Images,
    Outcome,
    Say,
    Shown,
    Table,
    experiment,
)
from digitlab.course.blocks import TableRow
from digitlab.course.race import Scores, find_best, find_worst, is_ahead, race
from digitlab.fields import Field
from digitlab.nn import NN, Dataset, Recipe, Trainer
from digitlab.nn.activations import ACTIVATIONS
from digitlab.nn.diagnostics.health import measure_health

HEALTH_SAMPLE_SIZE = 200  # examples on which gradients and saturation are measured


class Activations(Figure):
    """An activation function and its derivative."""

    CONTROLS = (
        Field("activation", "sigmoid", choices=("sigmoid", "tanh", "relu")),
        Field("z", 1.0, -5, 5),
    )

    def show(self) -> Shown:
        g, z = ACTIVATIONS[self.values["activation"]], self.values["z"]
        a = g.function(np.array([z]))
        z_range = np.linspace(-5, 5, 101)
        curve = g.function(z_range)
        series = {
            "g": [z_range.tolist(), curve.tolist()],
            "derivative": [z_range.tolist(), g.derivative(curve).tolist()],
            "current": [[z], a.tolist()],
        }
        yield Chart("curves", "z", series)
        yield Controls(["activation", "z"])
        yield Say("value", {"z": z, "a": float(a[0]), "derivative": float(g.derivative(a)[0])})


ACTIVATION_NAMES = ("tanh", "sigmoid", "relu")


def compute_activation_outcome(scores: Scores, gradient_rms: Mapping[str, float]) -> Outcome:
    """`gradient_rms` is that of each network's first layer, before training."""
    is_smallest = gradient_rms["sigmoid"] < min(gradient_rms["tanh"], gradient_rms["relu"])
    return Outcome({"fades": is_smallest}, find_worst(scores), gradient_rms, scores)


@experiment(
    ACTIVATION_NAMES,
    Field("depth", 4, 1, 8),
    Field("epochs", 4, 1, 50),
    Field("eta", 0.1, 0.001, 10),
    name="activation",
)
def compare_activations(context: Context, seed: int, depth: int, epochs: int, eta: float) -> Shown:
    """Claim: the gradient vanishes through sigmoid layers more than through tanh or ReLU."""
    training, validation, _ = context.data
    layers = [784, *[48] * depth, 10]
    networks = {name: NN(layers, name, "softmax", "xavier", seed) for name in ACTIVATION_NAMES}
    sample = validation[:HEALTH_SAMPLE_SIZE]
    gradient_rms = {name: measure_health(nn, sample).gradient_rms for name, nn in networks.items()}
    layer_numbers = [float(number) for number in range(1, len(layers))]
    series = {name: [layer_numbers, rms] for name, rms in gradient_rms.items()}
    yield Chart("gradient_size", "layer", series, is_log_scale=True)

    recipe = Recipe(epochs, 32, eta)
    trainers = {name: Trainer(nn, training, recipe) for name, nn in networks.items()}
    scores = yield from race(trainers, validation)
    yield compute_activation_outcome(scores, {name: rms[0] for name, rms in gradient_rms.items()})


@experiment(
    ("stay_zero", "stay_alike", "grow_apart"),
    Field("activation", "sigmoid", choices=("sigmoid", "tanh", "relu")),
    Field("epochs", 3, 1, 20),
    Field("eta", 1.0, 0.001, 10),
    name="zero_weights",
)
def train_from_zero_weights(
    context: Context, seed: int, activation: str, epochs: int, eta: float
) -> Shown:
    """Claim: units with equal initial weights get equal gradients, and so remain equal."""
    training, validation, _ = context.data
    # In float32, rounding alone can break the symmetry, and training then amplifies the difference.
    networks = {
        init: NN([784, 16, 10], activation, "softmax", init, seed, "float64")
        for init in ("zeros", "xavier")
    }
    recipe = Recipe(epochs, 100, eta)
    trainers = {init: Trainer(nn, training, recipe) for init, nn in networks.items()}
    scores = yield from race(trainers, validation)
    for init, nn in networks.items():
        units = enumerate(nn.w[0][:8], start=1)
        images = [(str(number), weights[1:].reshape(28, 28)) for number, weights in units]
        yield Images(f"units_{init}", images, is_signed=True)
    if scores["zeros"] is None:  # divergence rolled its weights back, so they are no evidence
        yield Outcome({}, [], scores=scores)
        return

    w = networks["zeros"].w[0]
    max_weight = float(np.abs(w).max())
    max_spread = float(np.ptp(w, axis=0).max())  # between units, for any one input
    if max_weight == 0:
        answer = "stay_zero"
    else:
        answer = "stay_alike" if max_spread < 1e-6 * max_weight else "grow_apart"
    parts = {"alike": answer != "grow_apart"}
    if activation == "sigmoid":
        parts["together"] = max_weight > 0
    else:
        parts["still"] = max_weight == 0
    yield Outcome(parts, [answer], {"moved": max_weight, "apart": max_spread}, scores)


INITIALIZER_NAMES = ("small", "normal", "xavier")


def measure_saturation(nn: NN, data: Dataset) -> float:
    """Return the percentage of the first hidden layer's outputs that are saturated."""
    return round(100 * measure_health(nn, data[:HEALTH_SAMPLE_SIZE]).inactive_fractions[0], 1)


def compute_large_weights_outcome(scores: Scores, saturation: Mapping[str, float]) -> Outcome:
    """`saturation` holds the percentage of saturated hidden outputs before training."""
    parts = {
        "saturate": saturation["normal"] > max(saturation["small"], saturation["xavier"]),
        "large_behind": is_ahead(scores["xavier"], scores["normal"]) or None,
    }
    return Outcome(parts, find_worst(scores), saturation, scores)


@experiment(
    INITIALIZER_NAMES,
    Field("activation", "tanh", choices=("tanh", "sigmoid")),
    Field("epochs", 5, 1, 50),
    Field("eta", 0.1, 0.001, 10),
    name="large_weights",
)
def compare_initializers(
    context: Context, seed: int, activation: str, epochs: int, eta: float
) -> Shown:
    """Claim: large initial weights saturate the hidden units, which slows training."""
    training, validation, _ = context.data
    networks = {
        init: NN([784, 100, 10], activation, "softmax", init, seed) for init in INITIALIZER_NAMES
    }
    initial_saturation = {init: measure_saturation(nn, validation) for init, nn in networks.items()}
    recipe = Recipe(epochs, 100, eta)
    trainers = {init: Trainer(nn, training, recipe) for init, nn in networks.items()}
    scores = yield from race(trainers, validation)
    rows: list[TableRow] = [
        [init, initial_saturation[init], measure_saturation(nn, validation)]
        for init, nn in networks.items()
    ]
    yield Table("saturated", ["init", "before", "after"], rows)
    yield compute_large_weights_outcome(scores, initial_saturation)


def encode_binary_targets(data: Dataset) -> Dataset:
    """Encode label 6 as 0 1 1 0. A prediction is then correct only if all four bits are."""
    return Dataset(data.inputs, data.targets[:, None] >> np.array([3, 2, 1, 0]) & 1)


def compute_outputs_outcome(scores: Scores, only_softmax_sums_to_one: bool) -> Outcome:
    """The guess "ten_outputs" covers both the "sigmoid" and the "softmax" network."""
    answers = ("four_bits" if name == "four_bits" else "ten_outputs" for name in find_best(scores))
    parts = {
        "harder": is_ahead(scores["sigmoid"], scores["four_bits"]),
        "sums": only_softmax_sums_to_one,
    }
    return Outcome(parts, list(dict.fromkeys(answers)), scores=scores)


@experiment(
    ("ten_outputs", "four_bits"),
    Field("units", 30, 1, 200),
    Field("epochs", 10, 1, 50),
    Field("eta", 1.0, 0.001, 10),
    name="outputs",
)
def compare_output_encodings(
    context: Context, seed: int, units: int, epochs: int, eta: float
) -> Shown:
    """Claim: one-hot targets are easier to learn than binary ones; only softmax sums to 1."""
    training, validation, _ = context.data
    recipe = Recipe(epochs, 32, eta)
    one_hot_networks = {
        output: NN([784, units, 10], "sigmoid", output, "xavier", seed)
        for output in ("sigmoid", "softmax")
    }
    binary_network = NN([784, units, 4], init="xavier", seed=seed)
    trainers = {name: Trainer(nn, training, recipe) for name, nn in one_hot_networks.items()}
    trainers["four_bits"] = Trainer(binary_network, encode_binary_targets(training), recipe)
    validation_sets = dict.fromkeys(one_hot_networks, validation)
    validation_sets["four_bits"] = encode_binary_targets(validation)
    scores = yield from race(trainers, validation_sets)

    X = validation.inputs.T
    totals = {name: nn.outputs(X).sum(axis=0) for name, nn in one_hot_networks.items()}
    rows: list[TableRow] = [
        [name, float(total.min()), float(total.max())] for name, total in totals.items()
    ]
    yield Table("totals", ["output", "smallest", "largest"], rows)
    sums_to_one = {name: np.allclose(total, 1) for name, total in totals.items()}
    yield compute_outputs_outcome(scores, sums_to_one["softmax"] and not sums_to_one["sigmoid"])
