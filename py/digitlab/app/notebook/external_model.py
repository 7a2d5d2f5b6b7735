"""Wraps a user's own object or function, such as a tutorial's network, as a `Predictor`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from inspect import isfunction
from itertools import product
from pathlib import Path
from traceback import extract_tb
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from ...nn import Dataset, DigitlabError
from ...nn.arrays import Array, validate_input_columns
from ...nn.losses import predict_labels, softmax
from .project_files import PROJECT_ROOT

PREDICT_METHOD_NAMES = "feedforward", "predict", "query"
# Tutorials pass one example as a column, as a vector or as a row.
EXAMPLE_SHAPES = (-1, 1), (-1,), (1, -1)
CALIBRATION_EXAMPLE_COUNT = 20  # for selecting the method and the shape
CHUNK_SIZE = 50  # examples between yields, when scoring
MAX_REASON_LENGTH = 200  # characters of an exception's message

type PredictFunction = Callable[[Array], object]


def can_predict(value: object) -> bool:
    """Return whether `value` is an instance with a predict method, or such a function itself."""
    if isfunction(value):
        required_count = value.__code__.co_argcount - len(value.__defaults__ or ())
        return value.__name__ in PREDICT_METHOD_NAMES and required_count == 1
    if isinstance(value, type | ModuleType):
        return False
    return any(callable(getattr(type(value), name, None)) for name in PREDICT_METHOD_NAMES)


def _extract_prediction(result: object, label_count: int) -> Array:
    """Return the last array in `result` with 1 or `label_count` values, flattened.

    `result` may nest it in lists, tuples and dicts, such as every layer's activations or (z, a).

    Raises:
        ValueError: If there is no such array.
    """
    with suppress(TypeError, ValueError):
        array = np.asarray(result, float)
        if array.size in (1, label_count):
            return array.ravel()
    parts = list(result.values()) if isinstance(result, dict) else result
    if isinstance(parts, list | tuple):
        for part in reversed(parts):
            with suppress(ValueError):
                return _extract_prediction(part, label_count)
    raise ValueError(f"it returned neither a label nor {label_count} outputs")


def _describe_failure(error: BaseException, input_shape: tuple[int, ...]) -> str:
    """Return the message of `error`, with the innermost line of the user's code that it passed."""
    reason = f"{type(error).__name__}: {error}"[:MAX_REASON_LENGTH]
    for frame in reversed(extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        if not path.is_absolute() or path.is_relative_to(PROJECT_ROOT):
            return f"{reason} ({path.name}:{frame.lineno}, x.shape = {input_shape})"
    return reason


class ExternalModel:
    """A `Predictor` that calls a user's function with one example at a time.

    Args:
        predict_function: Returns a label or one output per label.
        example_shape: The shape in which it takes an example, with -1 for the features.
        dataset: Data of the kind that it predicts, which gives the input size and the labels.

    Attributes:
        returns_labels: Whether the last result was only a label, so that it has no confidence.
    """

    def __init__(
        self, predict_function: PredictFunction, example_shape: tuple[int, ...], dataset: Dataset
    ) -> None:
        self._predict_function = predict_function
        self._example_shape = example_shape
        self.names = dataset.names
        self.metadata: Mapping[str, object] = dict(dataset.metadata)
        self.input_size: int = dataset.inputs.shape[1]
        self.output_size = len(dataset.names)
        self.returns_labels = False

    def _compute_scores(self, example: Array) -> Array:
        """Return scores from 0 to 1, of shape (output_size,), for one flat `example`."""
        result = self._predict_function(example.reshape(self._example_shape).copy())
        prediction = _extract_prediction(result, self.output_size)
        self.returns_labels = prediction.size == 1 and self.output_size > 2
        if not np.isfinite(prediction).all():
            raise ValueError("it returned NaN or infinity")
        if prediction.size > 1:
            are_probabilities = prediction.min() >= 0 and prediction.max() <= 1
            return prediction if are_probabilities else softmax(prediction)
        value = prediction[0]
        if self.output_size == 2 and 0 <= value <= 1:  # the probability of label 1
            return np.array([1 - value, value])
        if value not in range(self.output_size):
            raise ValueError(f"it returned {value:g}, which is not a label")
        return np.eye(self.output_size)[int(value)]

    def outputs(self, x: ArrayLike) -> Array:
        """Return scores from 0 to 1, (output_size, m), for `x` of shape (input_size, m).

        Raises:
            DigitlabError: If the user's function raises, or returns no usable prediction.
        """
        examples = validate_input_columns(x, self.input_size, np.dtype(np.float32)).T
        try:
            return np.column_stack([self._compute_scores(example) for example in examples])
        except (Exception, SystemExit) as error:
            input_shape = examples[0].reshape(self._example_shape).shape
            raise DigitlabError(
                "external_model_failed",
                "Your network could not make a prediction. {reason}",
                reason=_describe_failure(error, input_shape),
            ) from error

    def predict(self, x: ArrayLike) -> int | Array:
        """Return the label: an `int` for one example, or an array of shape (m,)."""
        labels = predict_labels(self.outputs(x))
        return int(labels[0]) if len(labels) == 1 else labels

    def iterate_correct_counts(self, dataset: Dataset) -> Iterator[int]:
        """Yield the number of correct predictions in each chunk of `dataset`."""
        for start in range(0, len(dataset), CHUNK_SIZE):
            chunk = dataset[start : start + CHUNK_SIZE]
            yield int(np.sum(self.predict(chunk.inputs.T) == chunk.targets))


def create_external_model(value: object, datasets: Iterable[Dataset]) -> ExternalModel:
    """Wrap `value` with the data set, method and example shape that give the best accuracy.

    Args:
        value: An object or a function for which `can_predict` is true.
        datasets: The training sets that it may have been trained on.

    Raises:
        DigitlabError: The first failure, if no combination gives a prediction.
    """
    functions = [
        getattr(value, name) for name in PREDICT_METHOD_NAMES if hasattr(type(value), name)
    ] or [value]
    candidates: dict[ExternalModel, tuple[int, bool]] = {}
    failures = []
    for dataset, function, shape in product(datasets, functions, EXAMPLE_SHAPES):
        model = ExternalModel(function, shape, dataset)
        try:
            correct_count = sum(model.iterate_correct_counts(dataset[:CALIBRATION_EXAMPLE_COUNT]))
        except DigitlabError as failure:
            failures.append(failure)
        else:  # on a tie, outputs are more informative than labels
            candidates[model] = correct_count, not model.returns_labels
    if not candidates:
        raise failures[0]
    return max(candidates, key=candidates.__getitem__)
