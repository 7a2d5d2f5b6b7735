"""The cost function."""

import numpy as np

from digitlab.course import Chart, Controls, Exercise, Figure, Say, Shown
from digitlab.course.checks import Function, assert_close, run_on_test_networks
from digitlab.course.toy_problems import ManualNeuron
from digitlab.fields import Field
from digitlab.nn import NN, Dataset
from digitlab.nn.arrays import Array
from digitlab.nn.losses import compute_sigmoid_cost


class ExampleCost(Figure):
    """The cross-entropy of one example, as a function of the output `a`."""

    CONTROLS = Field("a", 0.7, 0.01, 0.99), Field("y", "1", choices=("0", "1"))

    def compute_cost(self, a: float) -> float:
        z = np.log([[a / (1 - a)]])  # the inverse of the sigmoid
        return compute_sigmoid_cost(z, np.array([[int(self.values["y"])]]))

    def show(self) -> Shown:
        a = self.values["a"]
        cost = self.compute_cost(a)
        a_range = np.linspace(0.01, 0.99, 50).tolist()
        costs = [self.compute_cost(output) for output in a_range]
        yield Chart("penalty", "a", {"cost": [a_range, costs], "current": [[a], [cost]]})
        yield Controls(["a", "y"])
        yield Say("value", self.values | {"cost": cost})


class Cost(ManualNeuron):
    """The neuron's cost, as a function of the parameter whose slider moved last."""

    parameter = "w1"

    def handle_change(self, control: str) -> None:
        self.parameter = control

    def show(self) -> Shown:
        cost = self.configure_neuron().cost(self.data)
        correct_count = self.configure_neuron().evaluate(self.data)
        parameter_range = np.linspace(-12, 12, 25).tolist()
        costs = [
            self.configure_neuron(**{self.parameter: value}).cost(self.data)
            for value in parameter_range
        ]
        current_point = [[self.values[self.parameter]], [cost]]
        yield self.plot_decision_boundary()
        yield Chart(
            "curve", self.parameter, {"cost": [parameter_range, costs], "current": current_point}
        )
        yield Controls(["w1", "w2", "b"])
        yield Say("score", {"cost": cost, "correct_count": correct_count, "count": len(self.data)})


@run_on_test_networks
def check_cost(function: Function, nn: NN, X: Array, Y: Array) -> None:
    A = nn.outputs(X)
    output_count, m = Y.shape
    cost = np.array(nn.cost(Dataset(X.T, Y.T)))
    mistakes = {
        "cost_sign": -cost,
        "no_mean": cost * m,
        "mean_of_all": cost / output_count,
        "wrong_m": cost * m / output_count,
        "no_second_term": -(Y * np.log(A)).sum() / m,
        "log_base": cost / np.log(10),
    }
    assert_close(function(A, Y.copy()), cost, mistakes)


STARTER = """import numpy as np


def cost(a, y):
    m = y.shape[1]
    return 0.0
"""
SOLUTION = STARTER.replace("0.0", "-np.sum(y * np.log(a) + (1 - y) * np.log(1 - a)) / m")
COST = Exercise("cost", STARTER, SOLUTION, check_cost)
