"""Measurements of a training run, from which `advice` infers the cause of a poor result."""

from functools import cached_property
from math import inf, sqrt

import numpy as np

from ..arrays import Array
from ..dataset import Dataset
from ..initializers import INITIALIZERS
from ..trainer import Trainer
from .health import measure_health

# These bound the time of a diagnosis.
MAX_SAMPLE_SIZE, MAX_SAMPLE_CHUNKS = 1000, 12
HEALTH_SAMPLE_SIZE = 200
MAX_COMPARED_UNITS = 200

DUPLICATE_TOLERANCE = 0.002  # squared distance between two units' weights, over the squared norm


def compute_rms(array: Array) -> float:
    """Return the root mean square of `array`, computed in float64."""
    return sqrt(float(np.square(array, dtype=float).mean()))


def compute_duplicate_fraction(w: Array) -> float:
    """Return the fraction of a layer's units that have nearly the same weights as another."""
    W = w[:MAX_COMPARED_UNITS, 1:].astype(float)
    squared_norms = (W * W).sum(axis=1)
    squared_distances = squared_norms[:, None] + squared_norms - 2 * W @ W.T
    match_counts = (squared_distances <= DUPLICATE_TOLERANCE * squared_norms).sum(axis=1)
    return float((match_counts > 1).mean())  # each unit matches itself


def compute_baseline_accuracy(data: Dataset) -> float:
    """Return the accuracy of always predicting the most frequent target."""
    targets = data.targets.reshape(len(data), -1)
    if targets.shape[1] > 1 and data.is_single_label():
        targets = targets.argmax(axis=1)[:, None]
    keys = [row.tobytes() for row in targets.round()]
    return max(map(keys.count, set(keys))) / len(data)


class RunStatistics:
    """The state of a run, measured on a fixed random `sample` of its training data."""

    def __init__(self, trainer: Trainer) -> None:
        self.trainer, self.nn = trainer, trainer.nn
        sample_size = min(MAX_SAMPLE_SIZE, MAX_SAMPLE_CHUNKS * self.nn.chunk_size)
        order = np.random.default_rng(0).permutation(len(trainer.data))
        self.sample = trainer.data[order[:sample_size]]
        self.accuracy = self.nn.evaluate(self.sample) / len(self.sample)
        self.baseline_accuracy = compute_baseline_accuracy(self.sample)

    def has_reached_skill(self, skill: float) -> bool:
        """Return whether the accuracy covers the fraction `skill` of the gap from baseline to 1."""
        return self.accuracy >= self.baseline_accuracy + skill * (1 - self.baseline_accuracy)

    @cached_property
    def relative_changes(self) -> list[float]:
        """For each weight matrix, the RMS of its change over the RMS of its initial value."""
        return [
            compute_rms(w - initial) / (compute_rms(initial) or 1e-30)
            for w, initial in zip(self.nn.w, self.trainer.initial_weights, strict=True)
        ]

    @cached_property
    def max_inactive_fraction(self) -> float:
        """The largest fraction of dead or saturated units in any hidden layer."""
        health = measure_health(self.nn, self.sample[:HEALTH_SAMPLE_SIZE])
        return max(health.inactive_fractions, default=0.0)

    @property
    def min_hidden_width(self) -> float:
        """The number of units in the narrowest dense hidden layer; infinity if there is none."""
        return min((spec for spec in self.nn.layers[1:-1] if isinstance(spec, int)), default=inf)

    def compute_initial_scale(self, init: str) -> float:
        """Return the product over the layers of their initial RMS, relative to that of `init`."""
        scale = 1.0
        for w in self.trainer.initial_weights:
            scale *= compute_rms(w[:, 1:]) / INITIALIZERS[init](w.shape[1] - 1, len(w))
        return scale
