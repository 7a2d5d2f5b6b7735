"""A figure that trains a small network on points in the plane, while the learner edits both."""

import numpy as np

from digitlab.course import Chart, Controls, Figure, Graph, Plane, Say, Shown, Unit
from digitlab.course.toy_problems import create_grid, sample_points
from digitlab.fields import Field
from digitlab.nn import NN, Dataset
from digitlab.nn.arrays import Array

RESOLUTION = 60
BATCH_SIZE = 20
DEFAULT_UNIT_COUNT = 4
MAX_UNIT_COUNT = 8  # per layer; more do not fit on a phone
MAX_POINT_COUNT = 400
MAX_HISTORY_LENGTH = 200  # a longer cost curve drops every second point
MAX_WEIGHT = 1e4  # a larger magnitude counts as divergence
INPUT_SCALE = 3  # inputs from -3 to 3 suit the initial weights
# Distances in the plane, which is 2 wide.
ERASER_RADIUS = 0.15
MIN_POINT_SPACING = 0.07


class Playground(Figure):
    CONTROLS = (
        Field("shape", "ring", choices=("ring", "xor", "spiral", "custom")),
        Field("pen", "blue", choices=("blue", "orange", "eraser")),
        Field("activation", "tanh", choices=("tanh", "relu", "sigmoid", "linear")),
        Field("layers", 1, 0, 3),
        Field("eta", 0.1, 0.003, 3),
    )

    def reset_state(self) -> None:
        self.rng = np.random.default_rng(1)
        self.hidden_sizes = [DEFAULT_UNIT_COUNT]
        self.points_by_shape = {"custom": np.zeros((0, 3))}
        self.handle_change("shape")

    @property
    def points(self) -> Array:
        """The examples of the selected shape, as rows of x, y and class."""
        return self.points_by_shape[self.values["shape"]]

    @points.setter
    def points(self, points: Array) -> None:
        self.points_by_shape[self.values["shape"]] = points

    @property
    def data(self) -> Dataset:
        return Dataset(INPUT_SCALE * self.points[:, :2], self.points[:, 2].astype(int))

    def rebuild_network(self, *, keep_weights: bool) -> None:
        """Create a network with `hidden_sizes`. If `keep_weights`, copy the weights that fit."""
        seed = int(self.rng.integers(2**31))
        nn = NN([2, *self.hidden_sizes, 1], self.values["activation"], init="xavier", seed=seed)
        if keep_weights:
            for new_w, old_w in zip(nn.w, self.nn.w, strict=True):
                row_count, column_count = np.minimum(new_w.shape, old_w.shape)
                new_w[:row_count, :column_count] = old_w[:row_count, :column_count]
        else:
            self.steps = 0
            self.cost_history: list[tuple[int, float]] = []
        self.nn: NN = nn
        self.selected_unit: tuple[int, int] | None = None  # layer index and unit index
        self.has_diverged = False

    def handle_change(self, control: str) -> None:
        if control == "shape" and self.values["shape"] != "custom":
            data = sample_points(self.values["shape"], 200, self.rng)
            self.points = np.column_stack([data.inputs, data.targets])
        layer_count = self.values["layers"]
        self.hidden_sizes = (self.hidden_sizes + layer_count * [DEFAULT_UNIT_COUNT])[:layer_count]
        if control in ("shape", "layers", "activation"):
            self.rebuild_network(keep_weights=control == "activation")

    def handle_press(self, button: str) -> None:
        if button == "reset":
            self.rebuild_network(keep_weights=False)
            return
        action, layer_number = button.split()
        index = int(layer_number) - 1
        if index < len(self.hidden_sizes):  # an earlier event may have removed the layer
            size = self.hidden_sizes[index] + (1 if action == "add_unit" else -1)
            self.hidden_sizes[index] = min(max(size, 1), MAX_UNIT_COUNT)
        self.rebuild_network(keep_weights=True)

    def handle_touch(self, title: str, x: float, y: float) -> None:
        if title == "network":
            self.toggle_unit(int(x), int(y))
        else:
            self.apply_pen(x, y)

    def toggle_unit(self, layer_index: int, unit_index: int) -> None:
        unit = layer_index, unit_index
        is_output = layer_index == self.nn.L - 1
        self.selected_unit = None if is_output or unit == self.selected_unit else unit

    def apply_pen(self, x: float, y: float) -> None:
        distances = np.hypot(*(self.points[:, :2] - (x, y)).T)
        if self.values["pen"] == "eraser":
            self.points = self.points[distances > ERASER_RADIUS]
            return
        label = self.values["pen"] == "blue"
        if not ((distances < MIN_POINT_SPACING) & (self.points[:, 2] == label)).any():
            self.points = np.vstack([self.points, (x, y, label)])[-MAX_POINT_COUNT:]

    @np.errstate(all="ignore")
    def advance_frame(self) -> None:
        if not len(self.points):
            return
        columns = (self.points * (INPUT_SCALE, INPUT_SCALE, 1)).astype(np.float32).T
        X, Y = columns[:2], columns[2:]
        # Fewer steps per frame at first, because the boundary changes fastest early in training.
        step_count = min(2 + self.steps // 80, 40)
        for batch in self.rng.integers(len(self.points), size=(step_count, BATCH_SIZE)):
            _, grad = self.nn.compute_cost_and_gradient(X[:, batch], Y[:, batch])
            for w, dw in zip(self.nn.w, grad, strict=True):
                w -= self.values["eta"] * dw
            self.steps += 1
        if not all((np.abs(w) < MAX_WEIGHT).all() for w in self.nn.w):
            self.rebuild_network(keep_weights=False)
            self.has_diverged = True
            self.is_playing = False
        if len(self.cost_history) >= MAX_HISTORY_LENGTH:
            self.cost_history = self.cost_history[::2]
        self.cost_history.append((self.steps, self.nn.cost(self.data)))

    def compute_heatmaps(self) -> list[Array]:
        """Return each layer's activations over the plane, scaled to the range from -1 to 1.

        Each array has the shape (units, RESOLUTION, RESOLUTION).
        """
        _, (*activations, outputs) = self.nn.feedforward(INPUT_SCALE * create_grid(RESOLUTION))
        layers = [a[1:] / (np.abs(a[1:]).max(axis=1, keepdims=True) + 1e-9) for a in activations]
        layers.append(2 * outputs - 1)
        return [layer.reshape(-1, RESOLUTION, RESOLUTION) for layer in layers]

    def describe_status(self) -> Say:
        if self.has_diverged:
            return Say("diverged")
        if not len(self.points):
            return Say("empty")
        counts = {"correct_count": self.nn.evaluate(self.data), "count": len(self.points)}
        return Say("score", counts | {"steps": self.steps})

    def show(self) -> Shown:
        heatmaps = self.compute_heatmaps()
        layers = [
            [
                Unit(heatmap=heatmap[1::3, 1::3], is_highlighted=self.selected_unit == (l, index))
                for index, heatmap in enumerate(layer)
            ]
            for l, layer in enumerate(heatmaps)
        ]
        layer_index, unit_index = self.selected_unit or (-1, 0)
        yield Controls(["shape", "pen"], [self.play_button, "reset"])
        yield Plane(
            "unit" if self.selected_unit else "plane",
            heatmaps[layer_index][unit_index],
            self.points,
            is_touchable=True,
            shows_boundary=True,
        )
        yield Graph("network", layers, self.nn.w, is_resizable=True)
        yield self.describe_status()
        yield Controls(["layers", "eta", "activation"])
        yield Chart("cost", "step", {"cost": np.reshape(self.cost_history, (-1, 2)).T.tolist()})
