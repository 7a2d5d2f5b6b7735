"""Shuffled mini-batches, and gradient accumulation for batches that exceed one chunk.

The order and the augmentation follow from the network's seed and the epoch, so a run resumes
exactly without any saved random state.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .dataset import Dataset
from .network import Network

# Takes inputs (features, m) and a generator, and returns modified copies of the inputs.
Augment = Callable[[Array, "np.random.Generator"], Array]

# Each is combined with the network's seed to give an independent stream of random numbers.
SHUFFLE_STREAM, AUGMENTATION_STREAM, DROPOUT_STREAM = 1, 2, 3

# Small batches are gathered several at a time, up to this many examples, to save NumPy calls.
PREFETCH_SIZE = 128
# Examples gathered together may share one distortion. Many steps on the same one bias training.
AUGMENTED_PREFETCH_SIZE = 64


class _Block(NamedTuple):
    start: int
    X: Array
    Y: Array


class EpochLoader:
    """One pass over `data` in shuffled order, as the columns that `nn` takes."""

    def __init__(
        self, nn: Network, data: Dataset, epoch: int, batch_size: int, augment: Augment | None
    ) -> None:
        self.nn, self.data, self.epoch, self.augment = nn, data, epoch, augment
        self.order = np.random.default_rng([nn.seed, SHUFFLE_STREAM, epoch]).permutation(len(data))
        limit = AUGMENTED_PREFETCH_SIZE if augment else PREFETCH_SIZE
        is_batch_small = batch_size <= min(limit // 2, nn.chunk_size)
        self._prefetch_size = limit // batch_size * batch_size if is_batch_small else 0
        self._block: _Block | None = None

    def load_examples(self, start: int, count: int) -> tuple[Array, Array]:
        """Return X, (features, count), and Y, (outputs, count), from index `start` of the order."""
        offset = start % self._prefetch_size if self._prefetch_size else 0
        if self._block is None or self._block.start != start - offset:
            self._block = None  # lets the next block reuse this memory, which is in the CPU cache
            self._block = self._load_block(start - offset, max(count, self._prefetch_size))
        columns = slice(offset, offset + count)
        return self._block.X[:, columns], self._block.Y[:, columns]

    def _load_block(self, start: int, count: int) -> _Block:
        rows = self.order[start : start + count]
        X, Y = self.data.get_batch(rows, self.nn.output_size, self.nn.dtype)
        if self.augment:
            rng = np.random.default_rng([self.nn.seed, AUGMENTATION_STREAM, self.epoch, start])
            X = self.augment(X, rng)
        return _Block(start, X, Y)

    def get_dropout_seed(self, start: int) -> list[int]:
        """Return the dropout seed of the examples from index `start` of the order."""
        return [self.nn.seed, DROPOUT_STREAM, self.epoch, start]


class GradientAccumulator:
    """The mean cost and gradient of one mini-batch, summed over its chunks."""

    def __init__(self) -> None:
        self.example_count = 0
        self.cost = 0.0
        self.grad: list[Array] = []

    def add_chunk(self, cost: float, grad: list[Array], chunk_size: int, batch_size: int) -> None:
        """Add a chunk's mean cost and gradient, weighted by its size. Overwrites `grad`."""
        fraction = chunk_size / batch_size
        if fraction < 1:
            for layer_grad in grad:
                layer_grad *= fraction
        if self.grad:
            for layer_grad, accumulated in zip(grad, self.grad, strict=True):
                layer_grad += accumulated
        self.example_count += chunk_size
        self.cost += cost * fraction
        self.grad = grad
