"""What the page is told about a run."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from ..protocol import SerializedError
from .history import History
from .settings import TrainingSettings

type RunReportState = Literal["paused", "done", "failed"]


class MetricSeries(TypedDict):
    """The `values` of one metric, and the position in `epochs` at which each was measured."""

    epochs: NDArray[np.float64]
    values: NDArray[np.float64]


class RunHistory(TypedDict):
    batch_cost: MetricSeries
    epoch_cost: MetricSeries  # the mean batch cost of each finished epoch
    training_accuracy: MetricSeries
    validation_cost: MetricSeries
    validation_accuracy: MetricSeries
    gradient_rms: list[MetricSeries]  # one per layer with weights
    inactive_fraction: list[MetricSeries]  # the same, without the output layer


class ValidationScore(TypedDict):
    epoch: float
    cost: float
    accuracy: float


class RunReport(TypedDict):
    state: RunReportState
    settings: TrainingSettings
    dataset_id: str
    layers: list[int | str]  # the input size, the hidden layers and the output size, for display
    weighted_layer_count: int
    best_epoch: int  # whose weights early stopping restored, or 0
    step_count: int
    steps_per_epoch: int
    snapshot_steps: list[int]  # the earlier steps that can be replayed
    epoch: float
    example_count: int
    total_example_count: int
    elapsed_seconds: float
    history: RunHistory
    validation_size: int
    test_size: int
    test_correct_count: int | None
    failure: SerializedError | None
    advice: SerializedError | None
    current_validation: ValidationScore | None  # of the current weights, once evaluated


def _create_series(points: Iterable[tuple[float, float]]) -> MetricSeries:
    epochs, values = np.array(list(points), np.float64).reshape(-1, 2).T
    return {"epochs": epochs.copy(), "values": values.copy()}


def convert_history(
    history: History, epoch_costs: Sequence[float], weighted_layer_count: int
) -> RunHistory:
    """Return `history` and the trainer's `epoch_costs` as one series per metric."""
    validations, health = history.validations, history.layer_health
    return {
        "batch_cost": _create_series(history.batch_costs),
        "epoch_cost": _create_series(enumerate(epoch_costs, start=1)),
        "training_accuracy": _create_series(history.training_accuracies),
        "validation_cost": _create_series((point.epoch, point.cost) for point in validations),
        "validation_accuracy": _create_series(
            (point.epoch, point.accuracy) for point in validations
        ),
        "gradient_rms": [
            _create_series((point.epoch, point.gradient_rms[index]) for point in health)
            for index in range(weighted_layer_count)
        ],
        "inactive_fraction": [
            _create_series((point.epoch, point.inactive_fractions[index]) for point in health)
            for index in range(weighted_layer_count - 1)
        ],
    }
