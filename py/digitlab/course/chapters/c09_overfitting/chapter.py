"""Overfitting and regularisation."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from digitlab.course import Chart, Context, Controls, Figure, Outcome, Say, Shown, Table, experiment
from digitlab.course.blocks import TableRow
from digitlab.course.race import Scores, find_best, is_ahead, measure_accuracy, race, train_until
from digitlab.data_loader import distort
from digitlab.fields import Field
from digitlab.nn import NN, Dataset, Dropout, Recipe, Trainer
from digitlab.nn.architecture import LayerSpec

REGULARIZERS = "decay", "dropout", "distortions"
STEP_COUNT = 1500  # the same for any size of training set, so that runs take equally long
BATCH_SIZE = 20


def create_trainer(training: Dataset, regularizer: str, seed: int) -> Trainer:
    """Return a trainer for about STEP_COUNT steps. `regularizer` is in REGULARIZERS, or "none"."""
    layers: list[LayerSpec] = [784, 128, 10]
    if regularizer == "dropout":
        layers = [784, Dropout(0.2), 128, Dropout(0.5), 10]
    epochs = STEP_COUNT * BATCH_SIZE // len(training)
    recipe = Recipe(epochs, BATCH_SIZE, 0.1, weight_decay=0.01 if regularizer == "decay" else 0)
    augmentation = distort if regularizer == "distortions" else None
    return Trainer(NN(layers, "relu", "softmax", seed=seed), training, recipe, augmentation)


class LearningCurves(Figure):
    """The training and validation cost of a network that trains on few examples."""

    CONTROLS: ClassVar[Sequence[Field]] = (Field("examples", 200, 20, 2000),)
    STEPS_PER_FRAME = 20
    EVALUATION_SIZE = 500  # examples of each split; more would lower the frame rate

    def reset_state(self) -> None:
        training = self.context.data.training[: self.values["examples"]]
        self.trainer = create_trainer(training, self.values.get("regularizer", "none"), seed=1)
        self.splits = {
            "training": training[: self.EVALUATION_SIZE],
            "validation": self.context.data.validation[: self.EVALUATION_SIZE],
        }
        self.steps: list[float] = []
        self.costs: dict[str, list[float]] = {name: [] for name in self.splits}
        self.accuracies: dict[str, float] = {}
        self.record_metrics()

    def handle_change(self, control: str) -> None:
        self.reset_state()

    def record_metrics(self) -> None:
        self.steps.append(self.trainer.steps)
        for name, data in self.splits.items():
            cost, accuracy = np.sum([*self.trainer.nn.iterate_scores(data)], axis=0) / len(data)
            self.costs[name].append(float(cost))
            self.accuracies[name] = round(100 * float(accuracy), 1)

    def advance_frame(self) -> None:
        if self.trainer.done:
            self.reset_state()
        for _ in range(min(self.STEPS_PER_FRAME, self.trainer.total_steps - self.trainer.steps)):
            self.trainer.step()
        self.record_metrics()
        self.is_playing = not self.trainer.done

    def show(self) -> Shown:
        start = 1 if len(self.steps) > 2 else 0  # the untrained cost would dominate the y axis
        series = {name: [self.steps[start:], costs[start:]] for name, costs in self.costs.items()}
        yield Chart("costs", "step", series)
        yield Controls([*self.values], [self.play_button])
        best_step = self.steps[int(np.argmin(self.costs["validation"]))]
        yield Say("score", self.accuracies | {"best_step": best_step})


class Regularization(LearningCurves):
    CONTROLS = (
        Field("regularizer", "none", choices=("none", *REGULARIZERS)),
        *LearningCurves.CONTROLS,
    )


def compute_regularizers_outcome(scores: Scores, training_accuracy: float) -> Outcome:
    """`training_accuracy` is that of the network with no regularisation, `scores["none"]`."""
    parts = {
        "by_heart": is_ahead(training_accuracy, scores["none"]),
        "helps": is_ahead(scores["distortions"], scores["none"]),
    }
    return Outcome(parts, find_best(scores), {"known": training_accuracy}, scores)


@experiment((*REGULARIZERS, "none"), Field("examples", 200, 20, 2000), name="cures")
def compare_regularizers(context: Context, seed: int, examples: int) -> Shown:
    """Claim: a network overfits few examples, and data augmentation improves its accuracy."""
    training = context.data.training[:examples]
    trainers = {name: create_trainer(training, name, seed) for name in ("none", *REGULARIZERS)}
    scores = yield from race(trainers, context.data.validation)
    yield compute_regularizers_outcome(scores, measure_accuracy(trainers["none"], training))


WIDTHS = (2, 8, 32, 128, 512)


def compute_widths_outcome(
    accuracies: Sequence[float], gap: float, decayed_gap: float, weight_decay: float
) -> Outcome:
    """`accuracies` follow WIDTHS. A gap is the widest network's validation - training cost."""
    first_gain = round(accuracies[1] - accuracies[0], 1)
    last_gain = round(accuracies[-1] - accuracies[-2], 1)
    values = {
        "first_gain": first_gain,
        "last_gain": last_gain,
        "gap": gap,
        "decayed_gap": decayed_gap,
    }
    parts = {
        "less": is_ahead(first_gain, last_gain),
        "by_heart": gap > 0,
        "narrows": decayed_gap < gap if weight_decay else None,
    }
    return Outcome(parts, find_best({"first_step": first_gain, "last_step": last_gain}), values)


@experiment(
    ("first_step", "last_step"),
    Field("examples", 1000, 100, 5000),
    Field("epochs", 40, 1, 100),
    Field("weight_decay", 0.005, 0, 0.1),
    name="size",
)
def compare_widths(
    context: Context, seed: int, examples: int, epochs: int, weight_decay: float
) -> Shown:
    """Claim: more units give diminishing returns, and a wide network overfits a small data set."""
    training, validation = context.data.training[:examples], context.data.validation
    configurations = [(width, 0.0) for width in WIDTHS] + [(WIDTHS[-1], weight_decay)]
    columns = ["units", "weight_decay", "training_cost", "validation_cost", "accuracy"]
    rows: list[TableRow] = []
    accuracies, gaps = [], []
    for width, decay in configurations:
        nn = NN([784, width, 10], "tanh", "softmax", seed=seed)
        trainer = Trainer(nn, training, Recipe(epochs, 50, 0.2, weight_decay=decay))
        if not (yield from train_until(trainer, 1)):
            yield Outcome({}, [], scores={f"784–{width}–10": None})
            return
        training_cost, validation_cost = nn.cost(training), nn.cost(validation)
        accuracies.append(measure_accuracy(trainer, validation))
        gaps.append(validation_cost - training_cost)
        rows.append([width, decay, training_cost, validation_cost, accuracies[-1]])
        yield Table("sizes", columns, rows)
    undecayed_accuracies = accuracies[:-1]
    yield Chart("accuracy", "units", {"accuracy": [WIDTHS, undecayed_accuracies]})
    yield compute_widths_outcome(undecayed_accuracies, gaps[-2], gaps[-1], weight_decay)
