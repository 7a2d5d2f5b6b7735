"""The stored form of a run.

A checkpoint is a model file with an extra "run" entry and extra arrays, so `NN.load` opens it too.
The keys of `StoredRun` and the array names are a file format, and must not change.
"""

import io
from collections.abc import Mapping
from typing import NotRequired, TypedDict

from ...nn.arrays import Array, require_shapes
from ...nn.serialization.model_file import CHECKPOINT_FORMAT_VERSION, write_archive
from ...nn.serialization.optimizer_state import restore_optimizer_state, serialize_optimizer_state
from ..protocol import SerializedError
from .history import HealthPoint, History, MetricPoint, ValidationPoint
from .run import Run
from .settings import SettingsInput


class StoredRun(TypedDict):
    """The "run" entry. Format 1 lacks the optional keys."""

    settings: SettingsInput
    data: str  # the data set's id
    steps: int
    first_epoch: int
    epoch_cost_sum: float
    epoch_costs: list[float]
    starting_cost: float
    seconds: float
    test_right: int | None
    failure: SerializedError | None
    batches: list[list[float]]  # rows of epoch, cost
    validations: list[list[float]]  # rows of epoch, cost, accuracy
    healths: list[list[float]]  # rows of epoch, each gradient RMS, each inactive fraction
    trainings: NotRequired[list[list[float]]]  # rows of epoch, accuracy
    best: NotRequired[list[int]]  # early stopping's epoch and correct count


def _serialize_run(run: Run) -> StoredRun:
    trainer, history = run.trainer, run.history
    return {
        "settings": run.settings,
        "data": run.dataset_id,
        "steps": trainer.steps,
        "first_epoch": trainer.first_epoch,
        "epoch_cost_sum": trainer.epoch_cost_sum,
        "epoch_costs": trainer.epoch_costs,
        "starting_cost": trainer.divergence_monitor.initial_cost,
        "seconds": run.elapsed_seconds,
        "test_right": run.test_correct_count,
        "failure": run.failure,
        "batches": [[point.epoch, point.value] for point in history.batch_costs],
        "validations": [[point.epoch, point.cost, point.accuracy] for point in history.validations],
        "healths": [
            [point.epoch, *point.gradient_rms, *point.inactive_fractions]
            for point in history.layer_health
        ],
        "trainings": [[point.epoch, point.value] for point in history.training_accuracies],
        "best": [run.early_stopping.best_epoch, run.early_stopping.best_correct_count],
    }


def _deserialize_history(stored: StoredRun, weighted_layer_count: int) -> History:
    return History(
        batch_costs=[MetricPoint(epoch, cost) for epoch, cost in stored["batches"]],
        training_accuracies=[
            MetricPoint(epoch, accuracy) for epoch, accuracy in stored.get("trainings", [])
        ],
        validations=[
            ValidationPoint(epoch, cost, accuracy)
            for epoch, cost, accuracy in stored["validations"]
        ],
        layer_health=[
            HealthPoint(epoch, values[:weighted_layer_count], values[weighted_layer_count:])
            for epoch, *values in stored["healths"]
        ],
    )


def serialize_checkpoint(run: Run) -> bytes:
    """Return a file from which `run` can be resumed exactly."""
    arrays = {f"w{index}": w for index, w in enumerate(run.nn.w)}
    arrays |= serialize_optimizer_state(run.trainer)
    arrays |= {f"best{index}": w for index, w in enumerate(run.early_stopping.best_weights)}
    file = io.BytesIO()
    description = {**run.nn.get_config(), "run": _serialize_run(run)}
    write_archive(
        file, description, arrays, compress=False, format_version=CHECKPOINT_FORMAT_VERSION
    )
    return file.getvalue()


def restore_progress(run: Run, stored: StoredRun, arrays: Mapping[str, Array]) -> None:
    """Move `run` to a checkpoint's position.

    Args:
        run: A new run with the checkpoint's network and settings.
        stored: The checkpoint's "run" entry.
        arrays: The checkpoint's arrays.

    Raises:
        DigitlabError: If an array does not have the shape of its layer's weights.
    """
    run.history = _deserialize_history(stored, len(run.nn.w))
    run.elapsed_seconds = stored["seconds"]
    run.test_correct_count = stored["test_right"]
    run.failure = stored["failure"]

    trainer = run.trainer
    trainer.steps = stored["steps"]
    trainer.first_epoch = stored["first_epoch"]
    trainer.epoch_cost_sum = stored["epoch_cost_sum"]
    trainer.epoch_costs = stored["epoch_costs"]
    trainer.divergence_monitor.initial_cost = stored["starting_cost"]
    restore_optimizer_state(trainer, arrays)

    best_epoch, best_correct_count = stored.get("best", [0, -1])
    if best_epoch:
        best_weights = [arrays[f"best{index}"] for index in range(len(run.nn.w))]
        require_shapes("best", best_weights, [w.shape for w in run.nn.w])
        run.early_stopping.record_epoch(best_weights, best_epoch, best_correct_count)
