"""The interface of a model that classifies inputs, whether or not its layers are known."""

from collections.abc import Mapping
from typing import Any, Protocol

from numpy.typing import ArrayLike

from .arrays import Array


class Predictor(Protocol):
    """A classifier. `NN` implements this, and so can a wrapper around a user's own model."""

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each label."""

    @property
    def metadata(self) -> Mapping[str, Any]:
        """JSON values that describe the training data, such as its image preprocessing."""

    @property
    def input_size(self) -> int:
        """The number of features in one example."""

    @property
    def output_size(self) -> int:
        """The number of outputs for one example."""

    def outputs(self, x: ArrayLike) -> Array:
        """Return scores from 0 to 1, (output_size, m), for `x` of shape (input_size, m)."""

    def predict(self, x: ArrayLike) -> int | Array:
        """Return the label: an `int` for one example, or an array of shape (m,)."""
