"""The optimizers, which update the weights from their gradient, and the learning rate schedules.

Each update function modifies one layer's weights in place, and takes the same arguments:

    w      the weights
    grad   the gradient of the cost with respect to w, which the function may overwrite
    state  the arrays, shaped like w and initially zero, that persist from step to step
    eta    the learning rate
    t      the number of this step, counted from 1
"""

from collections.abc import Callable
from math import cos, pi, sqrt
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .ops.in_place import update_moving_average

MOMENTUM = 0.9
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # Adam's defaults
WARMUP_FRACTION = 0.15


def apply_sgd_update(w: Array, grad: Array, state: list[Array], eta: float, t: int) -> None:
    """Gradient descent: w = w - η grad. In place, this needs no temporary array."""
    grad *= eta
    w -= grad


def apply_momentum_update(w: Array, grad: Array, state: list[Array], eta: float, t: int) -> None:
    """Gradient descent with momentum, as in `torch.optim.SGD`: v = μ v + g, then w = w - η v."""
    (velocity,) = state
    velocity *= MOMENTUM
    velocity += grad
    w -= np.multiply(eta, velocity, out=grad)  # `out` reuses the memory of grad


def apply_adam_update(w: Array, grad: Array, state: list[Array], eta: float, t: int) -> None:
    """Adam (Kingma and Ba, 2015, Algorithm 1): w = w - η m̂ / (√v̂ + ε)."""
    exp_avg, exp_avg_sq = state
    update_moving_average(exp_avg, grad, BETA1)  # m = β₁ m + (1 - β₁) g
    grad_sq = np.multiply(grad, grad, out=grad)  # `out` reuses the memory of grad
    update_moving_average(exp_avg_sq, grad_sq, BETA2)  # v = β₂ v + (1 - β₂) g²

    bias_correction1 = 1 - BETA1**t  # m̂ = m / bias_correction1
    bias_correction2 = 1 - BETA2**t  # v̂ = v / bias_correction2

    # As in the paper's section 2, the corrections are applied to two scalars, not to m and v:
    # w = w - step_size m / (√v + ε̂)
    step_size = eta * sqrt(bias_correction2) / bias_correction1
    epsilon_hat = EPSILON * sqrt(bias_correction2)
    denominator = np.sqrt(exp_avg_sq, out=grad)
    denominator += epsilon_hat
    update = np.divide(exp_avg, denominator, out=grad)
    update *= step_size
    w -= update


class Optimizer(NamedTuple):
    """An update function, and the name of each array in its state."""

    apply_update: Callable[[Array, Array, list[Array], float, int], None]
    state_names: tuple[str, ...]

    def create_state(self, w: Array) -> list[Array]:
        """Return the initial state for the weights `w`."""
        return [np.zeros_like(w) for _ in self.state_names]


OPTIMIZERS = {
    "sgd": Optimizer(apply_sgd_update, ()),
    "momentum": Optimizer(apply_momentum_update, ("velocity",)),
    "adam": Optimizer(apply_adam_update, ("exp_avg", "exp_avg_sq")),
}


def update_weights(
    w: Array,
    grad: Array,
    state: list[Array],
    optimizer: Optimizer,
    eta: float,
    weight_decay: float,
    t: int,
) -> None:
    """Apply decoupled weight decay, as in AdamW, and then the optimizer's update."""
    if weight_decay:
        w[:, 1:] *= 1 - eta * weight_decay  # the biases, in column 0, do not decay
    optimizer.apply_update(w, grad, state, eta, t)


def compute_warmup_decay_factor(progress: float) -> float:
    """Linear warmup from 0 to 1, then cosine decay to 0, as `progress` goes from 0 to 1."""
    if progress < WARMUP_FRACTION:
        return progress / WARMUP_FRACTION
    return (1 + cos(pi * (progress - WARMUP_FRACTION) / (1 - WARMUP_FRACTION))) / 2


# The factor on the learning rate, from the completed fraction of the run.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda progress: 1.0,
    "warmup_decay": compute_warmup_decay_factor,
}
