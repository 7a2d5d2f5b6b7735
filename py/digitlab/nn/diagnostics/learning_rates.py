"""Reference learning rates, from which the controls and the advice derive their suggestions."""

from ..activations import ACTIVATIONS

# The approximate size of an update relative to SGD's at the same learning rate. Momentum sums
# 1 / (1 - 0.9) gradients. Adam divides by the gradient's magnitude, which is of the order of 0.01.
UPDATE_SCALES = {"sgd": 1, "momentum": 10, "adam": 100}


def round_significant(value: float, digits: int = 2) -> float:
    """Round `value` to a number of significant `digits`."""
    return float(f"{value:.{digits}g}")


def get_reference_rate(activation: str, optimizer: str) -> float:
    """Return a learning rate that suits inputs from 0 to 1 and mini-batches of 32 or more."""
    if optimizer == "adam":
        return ACTIVATIONS[activation].adam_learning_rate
    return round_significant(ACTIVATIONS[activation].sgd_learning_rate / UPDATE_SCALES[optimizer])


def suggest_lower_rate(eta: float, reference_rate: float) -> float:
    """Return a tenth of `eta`, or `reference_rate` if a tenth is still too high."""
    return round_significant(min(eta / 10, reference_rate))
