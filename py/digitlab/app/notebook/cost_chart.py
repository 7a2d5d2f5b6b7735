"""A live chart of the mini-batch cost, for a program that trains an `NN`."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from ...nn import Trainer

REDRAW_INTERVAL_SECONDS = 0.25
MAX_POINT_COUNT = 400  # about one for each pixel of the chart's width
MIN_STEP_COUNT = 20  # a quick training of no more steps than this gets no chart
MAX_QUICK_CHART_COUNT = 20  # after this many charts, a quick training of any length gets none


class CostChartData(TypedDict):
    """The chart of one training. It replaces the previous one with the same `id`."""

    kind: Literal["cost_chart"]
    id: int
    epochs: NDArray[np.float64]
    costs: NDArray[np.float64]
    epoch_count: float


@dataclass
class _CostCurve:
    next_redraw_time: float
    chart_id: int | None = None  # assigned when it is first displayed
    epochs: list[float] = field(default_factory=list)
    costs: list[float] = field(default_factory=list)


class CostChartRecorder:
    """Samples the cost of each `Trainer`, and passes charts to `display_chart`."""

    def __init__(self, display_chart: Callable[[CostChartData], object]) -> None:
        self._display_chart = display_chart
        self._curves: dict[int, _CostCurve] = {}  # by the trainer's `id`
        self._chart_count = 0

    def record_step(self, trainer: Trainer) -> None:
        """Record the step that `trainer` has just taken. Pass this to `observe_steps`."""
        # A new trainer can have the `id` of one that has been garbage-collected.
        if trainer.steps == 1 or id(trainer) not in self._curves:
            self._curves[id(trainer)] = _CostCurve(time.perf_counter() + REDRAW_INTERVAL_SECONDS)
        sampling_interval = trainer.total_steps // MAX_POINT_COUNT + 1
        if trainer.steps % sampling_interval and not trainer.done:
            return
        curve = self._curves[id(trainer)]
        curve.epochs.append(trainer.steps / trainer.steps_per_epoch)
        curve.costs.append(trainer.batch_cost)
        deserves_chart = (
            trainer.steps > MIN_STEP_COUNT and self._chart_count < MAX_QUICK_CHART_COUNT
        )
        is_final = trainer.done and (deserves_chart or curve.chart_id is not None)
        if is_final or time.perf_counter() > curve.next_redraw_time:
            curve.next_redraw_time = time.perf_counter() + REDRAW_INTERVAL_SECONDS
            if curve.chart_id is None:
                curve.chart_id = self._chart_count
                self._chart_count += 1
            self._display_chart(
                {
                    "kind": "cost_chart",
                    "id": curve.chart_id,
                    "epochs": np.array(curve.epochs, np.float64),
                    "costs": np.array(curve.costs, np.float64),
                    "epoch_count": float(trainer.recipe.epochs),
                }
            )
