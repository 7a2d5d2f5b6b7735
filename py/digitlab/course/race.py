"""Trains several networks side by side, and ranks their accuracies."""

from collections.abc import Generator, Mapping
from math import ceil

from ..nn import Dataset, DivergedError, Trainer
from .blocks import Chart

EVALUATION_COUNT = 10  # points on each curve, besides the one before training
TIE_MARGIN = 0.5  # accuracies within this many percentage points are a tie
ACCURACY_RANGE = 0, 100  # every race has the same y axis, so that their charts can be compared

type Scores = Mapping[str, float | None]  # accuracy in percent, or None if the network diverged


def measure_accuracy(trainer: Trainer, data: Dataset) -> float:
    """Return the accuracy of `trainer.nn` on `data`, in percent, rounded to one decimal."""
    return round(100 * trainer.nn.evaluate(data) / len(data), 1)


def train_until(trainer: Trainer, fraction: float) -> Generator[None, None, bool]:
    """Train until `fraction` of the total steps are done, yielding None after each chunk.

    Returns:
        False if training diverged, and otherwise True.
    """
    try:
        while trainer.steps < ceil(fraction * trainer.total_steps):
            trainer.process_chunk()
            yield
    except DivergedError:
        return False
    return True


def race(
    trainers: Mapping[str, Trainer],
    validation: Dataset | Mapping[str, Dataset],
    title: str = "accuracy",
) -> Generator[Chart | None, None, dict[str, float | None]]:
    """Run all `trainers` to their end, yielding a chart of validation accuracy as they go.

    Args:
        trainers: By the label of each curve.
        validation: One data set, or one per trainer if their targets are encoded differently.
        title: The chart's title.

    Returns:
        Each network's final accuracy in percent, or None if it diverged.
    """
    series: dict[str, list[list[float]]] = {name: [[], []] for name in trainers}
    active_trainers = dict(trainers)
    for evaluation_index in range(EVALUATION_COUNT + 1):
        for name, trainer in list(active_trainers.items()):
            if not (yield from train_until(trainer, evaluation_index / EVALUATION_COUNT)):
                del active_trainers[name]
                continue
            data = validation if isinstance(validation, Dataset) else validation[name]
            epochs, accuracies = series[name]
            epochs.append(trainer.steps / trainer.steps_per_epoch)
            accuracies.append(measure_accuracy(trainer, data))
        yield Chart(title, "epoch", series, y_range=ACCURACY_RANGE)
    return {name: series[name][1][-1] if name in active_trainers else None for name in trainers}


def is_ahead(first: float | None, second: float | None, margin: float = TIE_MARGIN) -> bool | None:
    """Return whether `first` exceeds `second` by more than `margin`; None if either is None."""
    if first is None or second is None:
        return None
    return round(first - second, 6) > margin  # without rounding, 64.4 - 63.9 > 0.5


def find_best(scores: Scores) -> list[str]:
    """Return the names with the highest score, including ties. None is never the best."""
    finished = {name: score for name, score in scores.items() if score is not None}
    best_score = max(finished.values(), default=0)
    return [name for name, score in finished.items() if not is_ahead(best_score, score)]


def find_worst(scores: Scores) -> list[str]:
    """Return the names that diverged, or else those with the lowest score, including ties."""
    diverged = [name for name, score in scores.items() if score is None]
    negated_scores = {name: -score for name, score in scores.items() if score is not None}
    return diverged or find_best(negated_scores)
