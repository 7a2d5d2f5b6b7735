"""Automatic tick positions and their labels."""

import math
from collections.abc import Sequence

import numpy as np

from .figure_data import Floats

STEP_MULTIPLES = 1, 2, 2.5, 5, 10
TOLERANCE = 1e-9
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _find_linear_ticks(
    low: float, high: float, interval_count: int, multiples: Sequence[float]
) -> Floats:
    min_step = (high - low) / interval_count
    magnitude = 10.0 ** math.floor(math.log10(min_step))
    steps = [multiple * magnitude for multiple in multiples]
    step = next(step for step in steps if step >= min_step * (1 - TOLERANCE))
    first, last = math.ceil(low / step - TOLERANCE), math.floor(high / step + TOLERANCE)
    if last <= first:
        return _find_linear_ticks(low, high, interval_count + 1, multiples)
    return step * np.arange(first, last + 1, dtype=float)


def find_ticks(
    low: float,
    high: float,
    interval_count: int,
    is_log: bool,
    multiples: Sequence[float] = STEP_MULTIPLES,
) -> Floats:
    """Return at least two round values that divide `low` to `high` into about `interval_count`."""
    if is_log:
        first, last = math.ceil(math.log10(low)), math.floor(math.log10(high))
        if last > first:
            return 10.0 ** np.arange(first, last + 1, (last - first) // (interval_count + 1) + 1)
    return _find_linear_ticks(low, high, interval_count, multiples)


class MultipleLocator:
    """Asks for a tick at each multiple of `base`."""

    def __init__(self, base: float = 1.0) -> None:
        self.base = base


class NullLocator:
    """Asks for no ticks."""


class MaxNLocator:
    """Asks for automatic ticks. Its options only change their density, and are ignored."""

    def __init__(self, *_args: object, **_options: object) -> None:
        pass


def format_ticks(ticks: Floats, is_log: bool) -> list[str]:
    """Format `ticks` with the fewest digits that show each of them accurately."""
    if not len(ticks):
        return []
    if is_log and ticks.min() > 0 and np.allclose(np.log10(ticks), np.log10(ticks).round()):
        return ["10" + str(round(math.log10(tick))).translate(SUPERSCRIPTS) for tick in ticks]
    magnitude = abs(ticks).max()
    notation = "f" if magnitude == 0 or 1e-5 < magnitude < 1e7 else "e"
    tolerance = 1e-3 * (np.ptp(ticks) or magnitude)
    for digit_count in range(18):
        labels = [f"{tick:z.{digit_count}{notation}}" for tick in ticks]
        if abs(np.array(labels, float) - ticks).max() <= tolerance:
            break
    return [label.replace("-", "−") for label in labels]
