"""Protection from subnormal floats, on which arithmetic is many times slower."""

import numpy as np

from ..arrays import Array

# float32 is subnormal below 1.2e-38. Between two flushes a moving average with beta = 0.9 shrinks
# by at most 0.9 ** 128 = 1.4e-6, so a value above the threshold stays normal until the next.
FLUSH_THRESHOLD = 1e-30
FLUSH_INTERVAL_STEPS = 128


def flush_subnormals(array: Array) -> None:
    """Set the elements of `array` to zero where their magnitude is at most `FLUSH_THRESHOLD`."""
    array *= np.abs(array) > FLUSH_THRESHOLD
