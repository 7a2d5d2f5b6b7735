"""Figures that trace backpropagation through a 2-2-1 network, for one example."""

from enum import IntEnum, auto

import numpy as np

from digitlab.course import Chart, Controls, Figure, Graph, Say, Shown, Table, Unit
from digitlab.course.blocks import TableRow
from digitlab.fields import Field
from digitlab.nn import NN, Dataset
from digitlab.nn.backpropagation import backward

WEIGHT_LABELS = [[["b₁", "w₁", "w₂"], ["b₂", "w₃", "w₄"]], [["b₃", "w₅", "w₆"]]]  # like nn.w
WEIGHT_INDICES = {
    label: (l, row, column)
    for l, layer in enumerate(WEIGHT_LABELS)
    for row, labels in enumerate(layer)
    for column, label in enumerate(labels)
}
SUBSCRIPTS_TO_DIGITS = str.maketrans("₁₂₃₄₅₆", "123456")
X, Y = np.array([[1.0], [0.5]]), np.array([[1.0]])


class Stage(IntEnum):
    """The steps of the worked example. In lower case, each name is the key of its text."""

    INPUTS = auto()
    HIDDEN_FORWARD = auto()
    OUTPUT_FORWARD = auto()
    OUTPUT_BACKWARD = auto()
    OUTPUT_GRADIENT = auto()
    HIDDEN_BACKWARD = auto()
    HIDDEN_GRADIENT = auto()


def create_example_network() -> NN:
    nn = NN([2, 2, 1], seed=0, dtype="float64")
    nn.w = [[[0.1, 0.8, -0.4], [-0.2, 0.3, -1.0]], [[0.2, -1.5, 0.7]]]
    return nn


def compute_example_cost(nn: NN) -> float:
    return nn.cost(Dataset(X.T, Y.T))


def trace_quantities(nn: NN) -> dict[str, float]:
    """Return every quantity of one forward and backward pass, by its label: "z₁", "dw₅", ..."""
    forward_pass, outputs = nn.run_forward(X), nn.outputs(X)
    grad, dA = backward(nn.stack, forward_pass, outputs - Y)
    A = forward_pass.A  # the inputs, the hidden sums, the hidden activations, the output sum
    quantities = {"cost": compute_example_cost(nn)}
    for symbol, layers in {"z": (A[1], A[3]), "a": (A[2], outputs), "dz": (dA[1], dA[3])}.items():
        for subscript, value in zip("₁₂₃", np.vstack(layers)[:, 0], strict=True):
            quantities[symbol + subscript] = float(value)
    for label, (l, row, column) in WEIGHT_INDICES.items():
        quantities[label] = float(nn.w[l][row, column])
        quantities[f"d{label}"] = float(grad[l][row, column])
    return quantities | {"x₁": float(X[0, 0]), "x₂": float(X[1, 0])}


class WorkedExample(Figure):
    """Each stage reveals a few more quantities in the graph, and gives their arithmetic."""

    def reset_state(self) -> None:
        self.nn = create_example_network()
        self.stage = Stage.INPUTS

    def handle_press(self, button: str) -> None:
        if button == "learn":
            for w, dw in zip(self.nn.w, self.nn.backprop(X, Y), strict=True):
                w -= dw
        elif button == "reset":
            self.reset_state()
        elif button == "next":
            self.stage = Stage(min(self.stage + 1, Stage.HIDDEN_GRADIENT))
        else:
            self.stage = Stage(max(self.stage - 1, Stage.INPUTS))

    def create_graph(self, quantities: dict[str, float]) -> Graph:
        def create_unit(subscript: str, forward_stage: Stage, backward_stage: Stage) -> Unit:
            stages = {
                "b": Stage.INPUTS,
                "z": forward_stage,
                "a": forward_stage,
                "dz": backward_stage,
            }
            labels = [symbol + subscript for symbol in stages if stages[symbol] <= self.stage]
            values = [(label, quantities[label]) for label in labels]
            return Unit(values, is_highlighted=self.stage in (forward_stage, backward_stage))

        inputs = [Unit([(label, quantities[label])]) for label in ("x₁", "x₂")]
        hidden = [
            create_unit(subscript, Stage.HIDDEN_FORWARD, Stage.HIDDEN_BACKWARD)
            for subscript in "₁₂"
        ]
        output = create_unit("₃", Stage.OUTPUT_FORWARD, Stage.OUTPUT_BACKWARD)
        return Graph("network", [inputs, hidden, [output]], self.nn.w, weight_labels=WEIGHT_LABELS)

    def list_gradient_rows(self, quantities: dict[str, float]) -> list[TableRow]:
        """Return the label, dz, input and partial derivative of each parameter revealed so far."""
        stages = Stage.HIDDEN_GRADIENT, Stage.OUTPUT_GRADIENT
        dz = [quantities["dz₁"], quantities["dz₂"]], [quantities["dz₃"]]
        inputs = [1, quantities["x₁"], quantities["x₂"]], [1, quantities["a₁"], quantities["a₂"]]
        return [
            [label, dz[l][row], inputs[l][column], quantities[f"d{label}"]]
            for label, (l, row, column) in WEIGHT_INDICES.items()
            if stages[l] <= self.stage
        ]

    def show(self) -> Shown:
        quantities = trace_quantities(self.nn)
        yield self.create_graph(quantities)
        if self.stage == Stage.HIDDEN_GRADIENT:
            yield Controls([], ["learn", "previous", "reset"])
        else:
            yield Controls([], ["next"] if self.stage == Stage.INPUTS else ["next", "previous"])
        values = {
            label.translate(SUBSCRIPTS_TO_DIGITS): value for label, value in quantities.items()
        }
        yield Say(self.stage.name.lower(), values)
        if rows := self.list_gradient_rows(quantities):
            yield Table("gradient", ["name", "dz", "input", "derivative"], rows)


class Perturbation(Figure):
    """Compares the change in cost that a derivative predicts with the measured change."""

    CONTROLS = (
        Field("weight", "w₁", choices=tuple(sorted(WEIGHT_INDICES))),
        Field("delta", 0.1, -2, 2),
    )

    def show(self) -> Shown:
        nn = create_example_network()
        l, row, column = WEIGHT_INDICES[self.values["weight"]]
        derivative = float(nn.backprop(X, Y)[l][row, column])
        initial_cost = compute_example_cost(nn)

        def measure_cost_change(delta: float) -> float:
            perturbed = nn.copy()
            perturbed.w[l][row, column] += delta
            return compute_example_cost(perturbed) - initial_cost

        selected_delta = self.values["delta"]
        measured = measure_cost_change(selected_delta)
        deltas = np.linspace(-2, 2, 21).tolist()
        series = {
            "measured": [deltas, [measure_cost_change(delta) for delta in deltas]],
            "predicted": [deltas, [derivative * delta for delta in deltas]],
            "current": [[selected_delta], [measured]],
        }
        yield Chart("change", "delta", series)
        yield Controls(["weight", "delta"])
        predicted = derivative * selected_delta
        results = {"derivative": derivative, "predicted": predicted, "measured": measured}
        yield Say("result", self.values | results)
