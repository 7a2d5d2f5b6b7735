"""The metrics that a run records. Each point has its position in epochs, possibly fractional."""

from dataclasses import dataclass, field
from typing import NamedTuple


class MetricPoint(NamedTuple):
    epoch: float
    value: float


class ValidationPoint(NamedTuple):
    epoch: float
    cost: float
    accuracy: float


class HealthPoint(NamedTuple):
    epoch: float
    gradient_rms: list[float]  # one per layer with weights
    inactive_fractions: list[float]  # the same, without the output layer


@dataclass
class History:
    batch_costs: list[MetricPoint] = field(default_factory=list)
    training_accuracies: list[MetricPoint] = field(default_factory=list)
    validations: list[ValidationPoint] = field(default_factory=list)
    layer_health: list[HealthPoint] = field(default_factory=list)

    def has_evaluation_at(self, epoch: float) -> bool:
        """Return whether the latest evaluation was made at `epoch`."""
        evaluations = self.validations or self.training_accuracies
        return bool(evaluations) and evaluations[-1].epoch == epoch
