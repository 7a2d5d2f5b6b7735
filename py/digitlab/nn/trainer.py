"""Mini-batch gradient descent, as an object that advances one step at a time and can resume."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import ceil

import numpy as np

from .arrays import Array
from .batches import Augment, EpochLoader, GradientAccumulator
from .dataset import DatasetLike
from .diagnostics.divergence import DivergenceMonitor, estimate_initial_cost
from .diagnostics.learning_rates import get_reference_rate
from .errors import DigitlabError, validate_choice, validate_integer, validate_positive_number
from .gradient_check import require_correct_backprop
from .network import Network
from .ops.subnormals import FLUSH_INTERVAL_STEPS, flush_subnormals
from .optimizers import OPTIMIZERS, SCHEDULES, WARMUP_FRACTION, update_weights

EPOCH_END_SAMPLE_SIZE = 64  # examples on which an epoch's last update is checked for divergence


@dataclass(frozen=True)
class Recipe:
    """The hyperparameters of a run. `NN.train` documents them.

    Raises:
        DigitlabError: If a value is out of range, or `eta * weight_decay` is 1 or more.
    """

    epochs: int
    mini_batch_size: int
    eta: float
    optimiser: str = "sgd"
    schedule: str = "constant"
    weight_decay: float = 0.0

    def __post_init__(self) -> None:
        validate_integer("epochs", self.epochs, minimum=1)
        validate_integer("mini_batch_size", self.mini_batch_size, minimum=1)
        validate_choice("optimiser", self.optimiser, OPTIMIZERS)
        validate_choice("schedule", self.schedule, SCHEDULES)
        eta = validate_positive_number("eta", self.eta)
        weight_decay = validate_positive_number("weight_decay", self.weight_decay, allow_zero=True)
        if eta * weight_decay >= 1:
            raise DigitlabError(
                "decay_too_strong",
                "Expected the learning rate times the weight decay to be below 1, but got "
                "{actual}.",
                actual=eta * weight_decay,
            )


class Trainer:
    """Trains a network in place. The next mini-batch follows from the number of `steps` taken.

    Args:
        nn: The network. It takes the label names and the metadata of `data`.
        data: A `Dataset` or (x, y) pairs.
        recipe: The hyperparameters.
        augment: `augment(X, rng)` is applied to the inputs, (features, m), before each step.

    Raises:
        DigitlabError: If `data` does not fit `nn`, or `nn` fails the gradient check.
    """

    def __init__(
        self, nn: Network, data: DatasetLike, recipe: Recipe, augment: Augment | None = None
    ) -> None:
        nn.require_finite_weights()
        self.nn, self.recipe, self.augment = nn, recipe, augment
        self.data = nn.validate_dataset(data, for_training=True)
        require_correct_backprop(nn, self.data)
        self._copy_names_and_metadata()

        self.batch_size = min(int(recipe.mini_batch_size), len(self.data))
        self.steps_per_epoch = ceil(len(self.data) / self.batch_size)
        self.total_steps = int(recipe.epochs) * self.steps_per_epoch
        self.optimizer = OPTIMIZERS[recipe.optimiser]
        self.optimizer_state = [self.optimizer.create_state(w) for w in nn.w]

        self.steps = 0
        self.first_epoch = nn.epochs_trained  # so that a second run shuffles differently
        self.batch_cost = 0.0
        self.epoch_cost_sum = 0.0
        self.epoch_costs: list[float] = []  # the mean batch cost of each completed epoch
        self.initial_weights = [w.copy(order="K") for w in nn.w]
        self.reference_rate = get_reference_rate(nn.activation, recipe.optimiser)
        self.divergence_monitor = DivergenceMonitor(
            nn.w, estimate_initial_cost(nn, self.data), recipe.eta, self.reference_rate
        )
        self._loader: EpochLoader | None = None
        self._accumulator = GradientAccumulator()

    def step(self) -> float:
        """Train on the next mini-batch, and return its cost before the update.

        Raises:
            DivergedError: If the cost is NaN or far above its initial value.
        """
        while not self.process_chunk():
            pass
        for observer in _step_observers.get():
            observer(self)
        return self.batch_cost

    @np.errstate(over="ignore", invalid="ignore")  # the divergence monitor reports these
    def process_chunk(self) -> bool:
        """Process the next chunk of the mini-batch, and return whether that completed a step.

        Most mini-batches are one chunk. A larger one accumulates its gradient over several
        calls, which bounds the memory and lets the caller do other work in between.
        """
        batch = self._accumulator
        batch_start = self.steps % self.steps_per_epoch * self.batch_size
        batch_size = min(self.batch_size, len(self.data) - batch_start)
        chunk_start = batch_start + batch.example_count
        chunk_size = min(self.nn.chunk_size, batch_size - batch.example_count)

        # 1. Load the examples.
        loader = self._get_loader()
        X, Y = loader.load_examples(chunk_start, chunk_size)

        # 2. Run the forward and the backward pass.
        nn = self.nn
        if nn.is_stochastic:
            nn = nn.bind_dropout_seed(loader.get_dropout_seed(chunk_start))
        cost, grad = nn.compute_cost_and_gradient(X, Y)
        batch.add_chunk(cost, grad, chunk_size, batch_size)
        if batch.example_count < batch_size:
            return False
        self._accumulator = GradientAccumulator()
        self.divergence_monitor.check_cost(nn.w, batch.cost, batch_size, self.steps)

        # 3. Update the weights.
        self._apply_gradient(batch.grad)

        self.batch_cost = batch.cost
        self.epoch_cost_sum += batch.cost * batch_size
        if self.steps % self.steps_per_epoch == 0:
            self._finish_epoch(X[:, :EPOCH_END_SAMPLE_SIZE], Y[:, :EPOCH_END_SAMPLE_SIZE])
        return True

    def _apply_gradient(self, grad: list[Array]) -> None:
        progress = (self.steps + 0.5) / self.total_steps
        eta = float(self.recipe.eta) * SCHEDULES[self.recipe.schedule](progress)
        weight_decay = float(self.recipe.weight_decay)
        self.steps += 1
        for w, layer_grad, state in zip(self.nn.w, grad, self.optimizer_state, strict=True):
            update_weights(w, layer_grad, state, self.optimizer, eta, weight_decay, self.steps)
            if self.steps % FLUSH_INTERVAL_STEPS == 0:
                for array in state:
                    flush_subnormals(array)

    def _get_loader(self) -> EpochLoader:
        epoch = self.first_epoch + self.steps // self.steps_per_epoch
        if self._loader is None or self._loader.epoch != epoch:
            self._loader = EpochLoader(self.nn, self.data, epoch, self.batch_size, self.augment)
        return self._loader

    def _finish_epoch(self, X: Array, Y: Array) -> None:
        nn = self.nn
        # The caller may use the network now, before another step would detect a divergence.
        cost = nn.output_activation.cost(nn.run_forward(X).A[-1], Y)
        self.divergence_monitor.check_cost(nn.w, cost, Y.shape[1], self.steps)
        self.epoch_costs.append(self.epoch_cost_sum / len(self.data))
        self.epoch_cost_sum = 0.0
        nn.epochs_trained += 1

    def _copy_names_and_metadata(self) -> None:
        """Name the outputs after the data's labels. Extra outputs take the remaining old names."""
        nn, data = self.nn, self.data
        if 0 < len(data.names) <= len(nn.names):
            unused_names = [name for name in nn.names if name not in data.names]
            nn.names = [*data.names, *unused_names][: len(nn.names)]
        nn.metadata |= data.metadata

    @property
    def done(self) -> bool:
        """Whether all the recipe's epochs are complete."""
        return self.steps >= self.total_steps

    @property
    def is_warmed_up(self) -> bool:
        """Whether the learning rate has reached its maximum."""
        return self.recipe.schedule == "constant" or self.steps > WARMUP_FRACTION * self.total_steps

    @property
    def examples_seen(self) -> int:
        """The number of examples in all completed steps."""
        epoch_count, batch_count = divmod(self.steps, self.steps_per_epoch)
        return epoch_count * len(self.data) + batch_count * self.batch_size


_step_observers = ContextVar[tuple[Callable[[Trainer], object], ...]]("step_observers", default=())


@contextmanager
def observe_steps(observer: Callable[[Trainer], object]) -> Iterator[None]:
    """Within a `with` block, call `observer(trainer)` after each `Trainer.step`."""
    with _step_observers.set((*_step_observers.get(), observer)):
        yield
