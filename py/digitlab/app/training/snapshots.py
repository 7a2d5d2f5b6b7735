"""Copies of a run's network at earlier steps, for replay."""

from math import ceil

from ...nn import NN

MAX_TOTAL_BYTES = 40_000_000
MAX_SNAPSHOT_COUNT = 48


class SnapshotBuffer:
    """Snapshot steps follow a cubic schedule because the weights change fastest early on.

    Attributes:
        networks: The snapshots by step, in ascending order.
    """

    def __init__(self, nn: NN, total_steps: int) -> None:
        count = min(MAX_SNAPSHOT_COUNT, MAX_TOTAL_BYTES // sum(w.nbytes for w in nn.w))
        self._scheduled_steps = {ceil(total_steps * (index / count) ** 3) for index in range(count)}
        self.networks: dict[int, NN] = {}

    def record_step(self, step: int, nn: NN) -> None:
        """Store a copy of `nn` if `step` is scheduled and has no snapshot yet."""
        if step in self._scheduled_steps and step not in self.networks:
            self.networks[step] = nn.copy()

    def disable(self) -> None:
        """Record no further snapshots."""
        self._scheduled_steps.clear()
