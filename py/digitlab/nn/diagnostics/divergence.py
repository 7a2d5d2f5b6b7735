"""Detection of a diverging run, whose cost is NaN or far above its initial value."""

from math import isfinite, isnan, log

from ..arrays import Array
from ..dataset import Dataset
from ..errors import DivergedError
from ..network import Network
from .learning_rates import round_significant, suggest_lower_rate

MAX_COST_RATIO = 50  # relative to the initial cost
SMALL_BATCH_SIZE = 16  # below this, one outlier dominates the mean, so the limit rises
SNAPSHOT_INTERVAL_STEPS = 64
INITIAL_COST_SAMPLE_SIZE = 64


def estimate_initial_cost(nn: Network, data: Dataset) -> float:
    """Return the cost on a sample, or a little more than that of guessing if that is higher."""
    return max(nn.cost(data[:INITIAL_COST_SAMPLE_SIZE]), 1 + log(nn.output_size))


class DivergenceMonitor:
    """Checks each mini-batch's cost, and retains a snapshot of the weights to roll back to.

    Args:
        w: The initial weights.
        initial_cost: The result of `estimate_initial_cost`.
        eta: The run's learning rate, for the error message.
        reference_rate: The highest learning rate that the message suggests.
    """

    def __init__(
        self, w: list[Array], initial_cost: float, eta: float, reference_rate: float
    ) -> None:
        self.initial_cost, self.eta, self.reference_rate = initial_cost, eta, reference_rate
        self._take_snapshot(w, step=0)

    def _take_snapshot(self, w: list[Array], step: int) -> None:
        self._snapshot = [matrix.copy(order="K") for matrix in w]
        self._next_snapshot_step = step + SNAPSHOT_INTERVAL_STEPS

    def check_cost(self, w: list[Array], cost: float, example_count: int, step: int) -> None:
        """Check the mean `cost` that the weights `w` gave on `example_count` examples.

        Raises:
            DivergedError: If the run has diverged. `w` is first overwritten with the snapshot.
        """
        limit = MAX_COST_RATIO * self.initial_cost * max(1, SMALL_BATCH_SIZE / example_count)
        if not cost < limit:  # also true for NaN
            for matrix, saved in zip(w, self._snapshot, strict=True):
                matrix[...] = saved
            non_finite_name = "NaN" if isnan(cost) else "Inf"
            raise DivergedError(
                "diverged",
                "Training diverged at step {step}: the cost reached {cost}. The last good weights "
                "were restored. Try a learning rate of {suggestion} instead of {eta}.",
                step=step,
                cost=round_significant(cost, 3) if isfinite(cost) else non_finite_name,
                eta=self.eta,
                suggestion=suggest_lower_rate(self.eta, self.reference_rate),
            )
        if step >= self._next_snapshot_step and cost <= self.initial_cost:
            self._take_snapshot(w, step)
