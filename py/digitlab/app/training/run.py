"""One training run: time-sliced, evaluated as it progresses, and resumable from any step."""

import time
from collections.abc import Iterator
from math import ceil

from ...data_loader import Splits, distort, sample
from ...nn import NN, DivergedError, Trainer
from ...nn.diagnostics.advice import diagnose_training
from ...nn.diagnostics.early_stopping import EarlyStopping
from ...nn.diagnostics.health import measure_health
from ..protocol import SerializedError, serialize_error
from .evaluation import evaluate_in_chunks
from .history import HealthPoint, History, MetricPoint, ValidationPoint
from .report import RunReport, RunReportState, ValidationScore, convert_history
from .settings import TrainingSettings, create_recipe
from .snapshots import SnapshotBuffer

MAX_BATCH_POINT_COUNT = 500  # batch costs are subsampled to about this many for the chart
INITIAL_STEP_COUNT = 10  # the cost falls fastest in these steps, so all of them are recorded
MIN_VALIDATION_COUNT = 12  # a short run is validated several times per epoch
EVALUATION_COUNT_WITHOUT_VALIDATION = 50  # such runs can have hundreds of very short epochs
MAX_HEALTH_POINT_COUNT = 40
HEALTH_EXAMPLE_COUNT = 128
TRAINING_SAMPLE_SIZE = 500  # examples on which the training accuracy is measured


def get_validation_interval(steps_per_epoch: int, epoch_count: int) -> int:
    """Return the number of steps between validations within an epoch."""
    return ceil(steps_per_epoch / ceil(MIN_VALIDATION_COUNT / epoch_count))


class Run:
    """Trains `nn` in place on `splits`, and records its metrics and snapshots."""

    def __init__(self, settings: TrainingSettings, dataset_id: str, splits: Splits, nn: NN) -> None:
        self.settings = settings
        self.dataset_id = dataset_id
        self.splits = splits
        self.nn = nn
        augment = distort if settings["distort"] else None
        self.trainer = Trainer(nn, splits.training, create_recipe(settings), augment)
        self.history = History()
        self.early_stopping = EarlyStopping()
        self.snapshots = SnapshotBuffer(nn, self.trainer.total_steps)
        self.test_correct_count: int | None = None
        self.failure: SerializedError | None = None
        self.elapsed_seconds = 0.0
        self._training_sample = sample(splits.training, TRAINING_SAMPLE_SIZE)
        self._work = self._iterate_work()
        self._advice: SerializedError | None = None
        self._current_validation: ValidationScore | None = None
        self._validated_version: tuple[int, bool] | None = None

    @property
    def epoch(self) -> float:
        """The position in epochs."""
        return self.trainer.steps / self.trainer.steps_per_epoch

    @property
    def is_finished(self) -> bool:
        return self.test_correct_count is not None or self.failure is not None

    @property
    def state(self) -> RunReportState:
        if self.failure:
            return "failed"
        return "done" if self.is_finished else "paused"

    @property
    def weights_version(self) -> tuple[int, bool]:
        """Changes whenever the weights do. The end of a run may restore earlier weights."""
        return self.trainer.steps, self.is_finished

    def train_for(self, seconds: float, *, until_step: int | None = None) -> bool:
        """Train for about `seconds`, or until the step count reaches `until_step`.

        Divergence ends the run, and is recorded in `failure`.

        Returns:
            Whether it stopped because the time was up.
        """
        start_time = time.perf_counter()
        try:
            for _ in self._work:
                if self.trainer.steps == until_step and not self.trainer.done:
                    return False
                if time.perf_counter() - start_time > seconds:
                    return True
        except DivergedError as error:
            self.failure = serialize_error(error)
        finally:
            self.elapsed_seconds += time.perf_counter() - start_time
        return False

    def _iterate_work(self) -> Iterator[None]:
        """Yield after each unit of work. It depends only on state that checkpoints store."""
        trainer = self.trainer
        batch_point_interval = ceil(trainer.total_steps / MAX_BATCH_POINT_COUNT)
        while not self.is_finished:
            self.snapshots.record_step(trainer.steps, self.nn)
            if self._is_evaluation_due() and not self.history.has_evaluation_at(self.epoch):
                yield from self._record_evaluation()
            if self._update_early_stopping() or trainer.done:
                yield from self._finish_training()
                return
            while not trainer.process_chunk():
                yield
            is_sampled = (trainer.steps - 1) % batch_point_interval == 0
            if is_sampled or trainer.steps < INITIAL_STEP_COUNT:
                self.history.batch_costs.append(MetricPoint(self.epoch, trainer.batch_cost))
            yield

    def _is_evaluation_due(self) -> bool:
        trainer = self.trainer
        if trainer.done:
            return True
        if not self.splits.validation:
            interval = ceil(trainer.total_steps / EVALUATION_COUNT_WITHOUT_VALIDATION)
            return trainer.steps % interval == 0
        interval = get_validation_interval(trainer.steps_per_epoch, self.settings["epochs"])
        return trainer.steps % trainer.steps_per_epoch % interval == 0

    def _update_early_stopping(self) -> bool:
        """Record the validation score at the end of an epoch, and return whether to stop."""
        if not (self.settings["stop_at_best"] and self.epoch > 0 and self.epoch.is_integer()):
            return False
        accuracy = self.history.validations[-1].accuracy
        correct_count = round(accuracy * len(self.splits.validation))
        return self.early_stopping.record_epoch(self.nn.w, int(self.epoch), correct_count)

    def _finish_training(self) -> Iterator[None]:
        # The best weights are tested on a copy, so that a checkpoint written during the test
        # still holds the latest weights.
        final_network = self.nn.copy() if self.early_stopping.best_weights else self.nn
        self.early_stopping.restore_best_weights(final_network.w)
        _, self.test_correct_count = yield from evaluate_in_chunks(final_network, self.splits.test)
        self.early_stopping.restore_best_weights(self.nn.w)

    def _record_evaluation(self) -> Iterator[None]:
        epoch, history, validation = self.epoch, self.history, self.splits.validation
        _, training_correct_count = yield from evaluate_in_chunks(self.nn, self._training_sample)
        cost, correct_count = yield from evaluate_in_chunks(self.nn, validation)
        # Nothing is recorded before the last evaluation, so a checkpoint has all of it or none.
        training_accuracy = training_correct_count / len(self._training_sample)
        history.training_accuracies.append(MetricPoint(epoch, training_accuracy))
        if validation:
            accuracy = correct_count / len(validation)
            history.validations.append(ValidationPoint(epoch, cost, accuracy))
        health_interval = self.settings["epochs"] / MAX_HEALTH_POINT_COUNT
        if not history.layer_health or epoch - history.layer_health[-1].epoch >= health_interval:
            examples = (validation or self._training_sample)[:HEALTH_EXAMPLE_COUNT]
            health = measure_health(self.nn, examples)
            point = HealthPoint(epoch, health.gradient_rms, health.inactive_fractions)
            history.layer_health.append(point)
        yield

    def update_advice(self) -> None:
        """Diagnose the run, for later reports."""
        can_diagnose = self.trainer.steps > 0 and not self.failure
        advice = diagnose_training(self.trainer) if can_diagnose else None
        self._advice = serialize_error(advice) if advice else None

    def evaluate_current_weights(self) -> Iterator[None]:
        """Evaluate on the validation set, for later reports.

        The result is not added to `history`, which must not depend on where a run was paused.
        """
        validation = self.splits.validation
        if not validation:
            return
        may_be_restored = self.failure or self.early_stopping.best_weights
        if self.history.has_evaluation_at(self.epoch) and not may_be_restored:
            _, cost, accuracy = self.history.validations[-1]
        else:
            cost, correct_count = yield from evaluate_in_chunks(self.nn, validation)
            accuracy = correct_count / len(validation)
        self._current_validation = {"epoch": self.epoch, "cost": cost, "accuracy": accuracy}
        self._validated_version = self.weights_version

    def create_report(self) -> RunReport:
        """Return the run's progress and metrics."""
        trainer = self.trainer
        is_validation_current = self._validated_version == self.weights_version
        return {
            "state": self.state,
            "settings": self.settings,
            "dataset_id": self.dataset_id,
            "layers": [self.nn.input_size, *self.settings["hidden"], self.nn.output_size],
            "weighted_layer_count": len(self.nn.w),
            "best_epoch": self.early_stopping.best_epoch if self.state == "done" else 0,
            "step_count": trainer.steps,
            "steps_per_epoch": trainer.steps_per_epoch,
            "snapshot_steps": [step for step in self.snapshots.networks if step < trainer.steps],
            "epoch": self.epoch,
            "example_count": trainer.examples_seen,
            "total_example_count": self.settings["epochs"] * len(self.splits.training),
            "elapsed_seconds": self.elapsed_seconds,
            "history": convert_history(self.history, trainer.epoch_costs, len(self.nn.w)),
            "validation_size": len(self.splits.validation),
            "test_size": len(self.splits.test),
            "test_correct_count": self.test_correct_count,
            "failure": self.failure,
            "advice": self._advice,
            "current_validation": self._current_validation if is_validation_current else None,
        }
