"""One neuron, with weights set by hand."""

import numpy as np

from digitlab.course import Chart, Controls, Exercise, Figure, Images, Say, Shown
from digitlab.course.checks import Function, assert_close, run_on_test_networks
from digitlab.course.toy_problems import CENTER_MASK, SIDES_MASK, ManualNeuron
from digitlab.fields import Field
from digitlab.nn import NN
from digitlab.nn.activations import sigmoid
from digitlab.nn.arrays import Array


class Neuron(ManualNeuron):
    """The learner moves the decision boundary until it separates the 0s from the 1s."""

    TARGET_CORRECT_COUNT = 98
    MASK_OPACITY = 0.35

    def show(self) -> Shown:
        images = [self.digits.inputs[self.digits.targets == label][0] for label in (0, 1)]
        overlays = [
            (caption, (1 - self.MASK_OPACITY) * image.reshape(28, 28) + self.MASK_OPACITY * mask)
            for caption, mask in (("center", CENTER_MASK), ("sides", SIDES_MASK))
            for image in images
        ]
        yield Images("inputs", overlays)
        yield self.plot_decision_boundary()
        yield Controls(["w1", "w2", "b"])
        correct_count = self.configure_neuron().evaluate(self.data)
        title = "done" if correct_count >= self.TARGET_CORRECT_COUNT else "score"
        yield Say(title, {"correct_count": correct_count, "count": len(self.data)})


class Sigmoid(Figure):
    """The sigmoid's curve, with a movable point on it."""

    CONTROLS = (Field("z", 1.0, -6, 6),)

    def show(self) -> Shown:
        z = self.values["z"]
        a = float(sigmoid(np.array(z)))
        z_range = np.linspace(-6, 6, 61)
        series = {"a": [z_range.tolist(), sigmoid(z_range).tolist()], "current": [[z], [a]]}
        yield Chart("curve", "z", series)
        yield Controls(["z"])
        yield Say("value", {"z": z, "a": a})


@run_on_test_networks
def check_sigmoid(function: Function, nn: NN, X: Array, Y: Array) -> None:
    z = 3 * X
    mistakes = {"unchanged": z, "exp_sign": sigmoid(-z), "brackets": 1 + np.exp(-z)}
    assert_close(function(z.copy()), sigmoid(z), mistakes)


STARTER = """import numpy as np


def sigmoid(z):
    return z
"""
SOLUTION = STARTER.replace("return z", "return 1 / (1 + np.exp(-z))")
SIGMOID = Exercise("sigmoid", STARTER, SOLUTION, check_sigmoid)
