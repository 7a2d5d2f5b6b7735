"""The learner's five functions as one program."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from digitlab.course import Exercise, WrongError
from digitlab.course.checks import (
    Function,
    copy_arrays,
    format_largest_mismatch,
    validate_array,
    validate_list,
)
from digitlab.nn.arrays import Array

PROGRAM = """import gzip

import numpy as np


{parts}


def read_file(name, offset):
    return np.frombuffer(gzip.open(name + "-ubyte.gz").read(), np.uint8, offset=offset)


def feedforward(x):
    return forward(w, x)[-1]


images = read_file("train-images-idx3", 16).reshape(-1, 784)
labels = read_file("train-labels-idx1", 8)
targets = np.eye(10)[labels]
hidden, eta = 100, 1.0
rng = np.random.default_rng(1)
w = [rng.normal(0, 0.1, (hidden, 1 + 784)), rng.normal(0, 0.1, (10, 1 + hidden))]

for epoch in range(1, 6):
    for batch in rng.permutation(50000).reshape(-1, 50):
        w = update(w, backprop(w, images[batch].T / 255, targets[batch].T), eta)
    a = feedforward(images[50000:].T / 255)
    accuracy = np.mean(a.argmax(axis=0) == labels[50000:])
    print(f"epoch {epoch}  cost {cost(a, targets[50000:].T):.3f}  accuracy {accuracy:.2%}")
"""
REQUIRED_NAMES = "forward", "cost", "backprop", "w", "images", "labels"
TRAINING_SIZE = 50_000  # the program validates on the examples after these
TARGET_ACCURACY = 0.95
PERTURBATION = 1e-5  # the step of the central differences


def check_gradient(
    forward: Function, cost: Function, backprop: Function, w: list[Array], x: Array, y: Array
) -> None:
    """Compare a few elements of each layer's gradient with central differences of `cost`."""

    def compute_perturbed_cost(l: int, index: tuple[int, int], delta: float) -> float:
        perturbed = copy_arrays(w)
        perturbed[l][index] += delta
        return cost(forward(perturbed, x)[-1], y)

    for l, result in enumerate(validate_list(backprop(copy_arrays(w), x, y), len(w))):
        dw = validate_array(result, w[l].shape, layer=l + 1)
        # The largest element among the biases, and the largest of the whole layer.
        for column in 0, int(np.abs(dw).max(axis=0).argmax()):
            index = int(np.abs(dw[:, column]).argmax()), column
            upper_cost = compute_perturbed_cost(l, index, PERTURBATION)
            lower_cost = compute_perturbed_cost(l, index, -PERTURBATION)
            actual = np.array(dw[index])
            expected = np.array((upper_cost - lower_cost) / (2 * PERTURBATION))
            if not np.isclose(actual, expected, rtol=1e-2, atol=1e-6):
                mismatch = format_largest_mismatch(actual, expected)
                raise WrongError("gradient", layer=l + 1, **mismatch)


def check_program(variables: Mapping[str, Any]) -> None:
    """Check the program's gradient, then its accuracy on the validation set."""
    for name in REQUIRED_NAMES:
        if name not in variables:
            raise WrongError("undefined_name", name=name)
    forward, cost, backprop, w, images, labels = (variables[name] for name in REQUIRED_NAMES)
    X, labels = images[TRAINING_SIZE:].T / 255, labels[TRAINING_SIZE:]

    # Trained weights may saturate the outputs, where log(1 - a) is infinite or clipped and finite
    # differences are meaningless. So the gradient is checked at random weights of the same shapes.
    rng = np.random.default_rng(0)
    random_w = [rng.normal(0, shape[1] ** -0.5, shape) for shape in map(np.shape, w)]
    check_gradient(forward, cost, backprop, random_w, X[:, :5], np.eye(10)[:, labels[:5]])

    with np.errstate(all="ignore"):  # large weights overflow exp in the sigmoid
        accuracy = float(np.mean(forward(copy_arrays(w), X)[-1].argmax(axis=0) == labels))
    if accuracy <= TARGET_ACCURACY:
        raise WrongError("low_accuracy", percent=round(100 * accuracy, 1))


PARTS = "sigmoid", "forward", "cost", "backprop", "update"
YOUR_NETWORK = Exercise("my_network.py", PROGRAM, PROGRAM, check_program, PARTS)
