"""Elementwise updates that avoid temporary arrays."""

from ..arrays import Array


def update_moving_average(average: Array, value: Array, beta: float) -> None:
    """Compute `average = beta * average + (1 - beta) * value` in place."""
    average -= value
    average *= beta
    average += value
