"""A network's layers and weights, with its predictions, its cost and its gradient."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .activations import ACTIVATIONS, ActivationFunction
from .architecture import (
    build_stages,
    choose_chunk_size,
    contains_image_layers,
    get_input_size,
    validate_layers,
)
from .arrays import (
    Array,
    RandomGenerator,
    Shape,
    create_shape_error,
    require_shapes,
    validate_input_columns,
    validate_numbers,
)
from .backpropagation import ForwardPass, LayerStack, compute_cost_and_gradient, forward
from .dataset import Dataset, DatasetLike, convert_to_dataset
from .errors import DigitlabError, validate_choice, validate_integer
from .initializers import INITIALIZERS, initialize_weights
from .layers import Dense, Dropout, LayerSpec, is_builtin_layer
from .losses import OUTPUTS, OutputActivation, count_correct, predict_labels
from .ops.dense_layout import copy_weights
from .serialization.layer_config import format_layer

DTYPES: dict[str, np.dtype[np.floating]] = {
    "float32": np.dtype(np.float32),
    "float64": np.dtype(np.float64),
}
MAX_NAMES_IN_MESSAGE = 12


class Network:
    """A feedforward network. `NN` documents the arguments, and adds training and files.

    The options are properties: assigning one validates it, and takes effect immediately.
    """

    # A slot, so that a view from `bind_dropout_seed` can share all the other attributes.
    __slots__ = ("__dict__", "__weakref__", "_dropout_seed")

    def __init__(
        self,
        layers: Iterable[LayerSpec],
        activation: str = "sigmoid",
        output: str = "sigmoid",
        init: str | None = None,
        seed: int | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        self._configure(layers, activation, output, init, seed, dtype)
        rng = np.random.default_rng(self.seed)
        self.w = [initialize_weights(self.init, shape, rng) for shape in self.weight_shapes]

    def _configure(
        self,
        layers: Iterable[LayerSpec],
        activation: str,
        output: str,
        init: str | None,
        seed: int | None,
        dtype: DTypeLike,
    ) -> None:
        """Set everything but the weights."""
        self._layers = validate_layers(layers)
        self._w: list[Array] = []
        self._dropout_seed: Sequence[int] | None = None
        self.activation = activation
        self.input_size = get_input_size(self._layers)
        self.output_size = self.stages[-1].output_shape[0]
        self.weight_shapes: list[Shape] = [
            stage.weight_shape for stage in self.stages if stage.weight_shape
        ]
        self.has_image_layers = contains_image_layers(self.stages)
        self.chunk_size = choose_chunk_size(self.stages)
        # A custom layer may draw random numbers, as dropout does.
        self.is_stochastic = any(
            type(stage.layer) is Dropout or not is_builtin_layer(stage.layer)
            for stage in self.stages
        )
        self.output = output
        self.init = self.hidden_activation.default_init if init is None else init
        self.seed = int(np.random.randint(2**32, dtype=np.uint32)) if seed is None else seed
        self.dtype = dtype
        self.names = range(max(self.output_size, 2))
        self.epochs_trained = 0
        self.metadata: dict[str, Any] = {}  # JSON values, saved with the network

    # Options and weights

    @property
    def layers(self) -> list[LayerSpec]:
        """The layers as given, from the input to the output."""
        return list(self._layers)

    @property
    def L(self) -> int:
        """The number of layers, including the input."""
        return len(self._layers)

    @property
    def activation(self) -> str:
        """The name of the hidden layers' activation function."""
        return self._activation

    @activation.setter
    def activation(self, name: str) -> None:
        validate_choice("activation", name, ACTIVATIONS)
        self.stages = build_stages(self._layers, name)
        self._activation = name

    @property
    def output(self) -> str:
        """The name of the output activation, which also selects the cost."""
        return self._output

    @output.setter
    def output(self, name: str) -> None:
        validate_choice("output", name, OUTPUTS)
        if name == "softmax" and self.output_size == 1:
            raise DigitlabError(
                "softmax_single_output", "Expected two or more outputs for softmax, but got 1."
            )
        self._output = name

    @property
    def init(self) -> str:
        """The name of the initializer that drew the initial weights."""
        return self._init

    @init.setter
    def init(self, name: str) -> None:
        validate_choice("init", name, INITIALIZERS)
        self._init = name

    @property
    def seed(self) -> int:
        """The seed of the initial weights, the shuffles, the augmentation and dropout."""
        return self._seed

    @seed.setter
    def seed(self, seed: int) -> None:
        self._seed = validate_integer("seed", seed, minimum=0)

    @property
    def epochs_trained(self) -> int:
        """The number of completed epochs, over all calls of `train`."""
        return self._epochs_trained

    @epochs_trained.setter
    def epochs_trained(self, count: int) -> None:
        self._epochs_trained = validate_integer("epochs_trained", count, minimum=0)

    @property
    def dtype(self) -> np.dtype[np.floating]:
        """float32 or float64. Assigning it replaces the weights with converted copies."""
        return self._dtype

    @dtype.setter
    def dtype(self, dtype: DTypeLike) -> None:
        name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
        self._dtype = validate_choice("dtype", name, DTYPES)
        self._w = [copy_weights(w, self._dtype) for w in self._w]

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each label. A network with one output has two labels."""
        return self._names

    @names.setter
    def names(self, values: Iterable[object]) -> None:
        names = tuple(map(str, values))
        label_count = max(self.output_size, 2)
        if len(names) != label_count:
            raise create_shape_error("names", (len(names),), (label_count,))
        self._names = names

    @property
    def w(self) -> list[Array]:
        """A matrix for each layer with weights: a row for each unit, with its bias in column 0."""
        return self._w

    @w.setter
    def w(self, weights: Iterable[ArrayLike]) -> None:
        matrices = [validate_numbers(w, "w") for w in weights]
        require_shapes("w", matrices, self.weight_shapes)
        self._w = [copy_weights(w, self.dtype) for w in matrices]

    @property
    def hidden_activation(self) -> ActivationFunction:
        return ACTIVATIONS[self._activation]

    @property
    def output_activation(self) -> OutputActivation:
        return OUTPUTS[self._output]

    @property
    def stack(self) -> LayerStack:
        """The layer of each stage, paired with its weights or with None."""
        weights = iter(self._w)
        return [
            (stage.layer, next(weights) if stage.weight_shape else None) for stage in self.stages
        ]

    def __repr__(self) -> str:
        layers = ", ".join(map(format_layer, self._layers))
        return f"NN([{layers}], activation={self.activation!r}, output={self.output!r})"

    def copy(self, dtype: DTypeLike | None = None) -> Self:
        """Return a network with its own weights and metadata, optionally in another `dtype`."""
        clone = copy.copy(self)
        clone.dtype = dtype or self.dtype  # copies the weights
        clone.metadata = dict(self.metadata)
        return clone

    def require_finite_weights(self) -> None:
        """Raise a `DigitlabError` if an in-place update has left a weight NaN or infinite."""
        for index, w in enumerate(self.w):
            validate_numbers(w, f"w[{index}]")

    # Dropout

    def bind_dropout_seed(self, seed: Sequence[int] | None) -> Self:
        """Return a view of this network in which every pass applies dropout with the same masks.

        A subclass's `backprop(x, y)` has no argument for a generator, so it is called on such a
        view. The network itself never applies dropout.
        """
        view = object.__new__(type(self))
        view.__dict__ = self.__dict__
        view._dropout_seed = seed
        return view

    def create_dropout_rng(self) -> RandomGenerator | None:
        """Return a new generator for the bound dropout seed, or None if there is none."""
        if self._dropout_seed is None:
            return None
        return np.random.Generator(np.random.SFC64(self._dropout_seed))

    # Prediction

    def run_forward(self, X: Array) -> ForwardPass:
        """Return the input of every stage, for validated inputs X of shape (features, m)."""
        return forward(self.stack, X, self.create_dropout_rng())

    def feedforward(self, x: ArrayLike) -> tuple[list[Array], list[Array]]:
        """Compute the weighted sums and the activations of every layer.

        Args:
            x: One example, (features,), or a batch, (features, m).

        Returns:
            (z, a): the output z[l] and the input a[l] of each layer with weights. a[-1] is the
            network's output. A dense layer's a[l] starts with a row of ones: z[l] = w[l] @ a[l].
        """
        A = self.run_forward(validate_input_columns(x, self.input_size, self.dtype)).A
        z, a = [], []
        for l, stage in enumerate(self.stages):
            if stage.weight_shape:
                is_dense = isinstance(stage.layer, Dense)
                a.append(np.vstack([np.ones_like(A[l][:1]), A[l]]) if is_dense else A[l])
                z.append(A[l + 1])
        return z, [*a, self.output_activation.function(z[-1])]

    def outputs(self, x: ArrayLike) -> Array:
        """Compute the last layer's activations.

        Args:
            x: One example, (features,), or a batch, (features, m).

        Returns:
            An array of shape (outputs, m).

        Raises:
            DigitlabError: If `x` is invalid, or a weight is not finite.
        """
        X = validate_input_columns(x, self.input_size, self.dtype)
        m = X.shape[1]
        chunk_size = self.chunk_size if self.has_image_layers else m
        chunks = (X[:, start : start + chunk_size] for start in range(0, m, chunk_size))
        Z = np.hstack([self.run_forward(chunk).A[-1] for chunk in chunks])
        if not np.isfinite(Z).all():
            self.require_finite_weights()  # only here: a scan costs as much as one forward pass
        return self.output_activation.function(Z)

    def predict(self, x: ArrayLike) -> int | Array:
        """Predict labels.

        Args:
            x: One example, (features,), or a batch, (features, m).

        Returns:
            An `int` for one example, and otherwise an array of shape (m,).

        Raises:
            DigitlabError: If `x` is invalid, or an output is NaN.
        """
        A = self.outputs(x)
        if np.isnan(A).any():
            raise DigitlabError(
                "output_nan",
                "The outputs are NaN: the forward pass overflowed {dtype}, or a custom layer "
                "returned NaN. Check the scale of the weights and the inputs.",
                dtype=self.dtype.name,
            )
        labels = predict_labels(A)
        return int(labels[0]) if len(labels) == 1 else labels

    # Evaluation

    def cost(self, data: DatasetLike) -> float:
        """Return the mean cross-entropy on a `Dataset` or on (x, y) pairs."""
        data = self.validate_dataset(data)
        return sum(cost_sum for cost_sum, _ in self.iterate_scores(data)) / len(data)

    def evaluate(self, data: DatasetLike) -> int:
        """Return the number of correct predictions on a `Dataset` or on (x, y) pairs."""
        self.require_finite_weights()
        return sum(correct_count for _, correct_count in self.iterate_scores(data))

    def iterate_scores(self, data: DatasetLike) -> Iterator[tuple[float, int]]:
        """Yield the summed cost and the number of correct predictions of each chunk of `data`."""
        data = self.validate_dataset(data)
        is_single_label = data.is_single_label()
        for start in range(0, len(data), self.chunk_size):
            rows = slice(start, start + self.chunk_size)
            X, Y = data.get_batch(rows, self.output_size, self.dtype)
            Z = self.run_forward(X).A[-1]
            A = self.output_activation.function(Z)
            cost_sum = self.output_activation.cost(Z, Y) * Y.shape[1]
            yield cost_sum, count_correct(A, Y, is_single_label=is_single_label)

    def validate_dataset(self, data: DatasetLike, *, for_training: bool = False) -> Dataset:
        """Return `data` as a `Dataset` whose labels match this network's by name.

        Args:
            data: A `Dataset` or (x, y) pairs.
            for_training: Whether to accept label names that a trained network does not know.

        Raises:
            DigitlabError: If the data's sizes, targets or label names do not fit the network.
        """
        data = convert_to_dataset(data)
        if data.names != self.names and data.has_named_labels:
            unknown_names = [name for name in data.names if name not in self.names]
            if not unknown_names:
                data = data.reindex_labels(self.names)
            elif self.epochs_trained and not for_training:
                raise DigitlabError(
                    "unknown_labels",
                    "This network knows the labels {known}, but the data also has {unknown}. If "
                    "they are the same under other names, set nn.names.",
                    known=", ".join(self.names[:MAX_NAMES_IN_MESSAGE]),
                    unknown=", ".join(unknown_names[:MAX_NAMES_IN_MESSAGE]),
                )
        is_softmax = self.output == "softmax"
        data.require_compatible(self.input_size, self.output_size, is_softmax=is_softmax)
        return data

    # Gradients

    def backprop(self, x: ArrayLike, y: ArrayLike) -> list[Array]:
        """Compute the gradient of the mean cost. Training uses a subclass's override of this.

        Args:
            x: One example, (features,), or a batch, (features, m).
            y: Labels, (m,), or targets, (outputs, m).

        Returns:
            A list of arrays shaped like `w`.

        Raises:
            DigitlabError: If `x` or `y` does not fit the network.
        """
        X = validate_input_columns(x, self.input_size, self.dtype)
        targets = validate_numbers(y, "y")
        m, output_size = X.shape[1], self.output_size
        if targets.shape == (output_size, m) or (m == 1 and targets.shape == (output_size,)):
            targets = targets.reshape(output_size, m).T
        elif targets.squeeze().ndim <= 1 and targets.size == m:
            targets = targets.ravel()
        else:
            expected = f"({output_size}, {m}), or ({m},) for labels"
            raise create_shape_error("y", targets.shape, expected)
        data = self.validate_dataset(Dataset(X.T, targets))
        _, Y = data.get_batch(slice(None), output_size, self.dtype)
        rng = self.create_dropout_rng()
        _, grad = compute_cost_and_gradient(self.stack, self.output_activation, X, Y, rng)
        return grad

    def compute_cost_and_gradient(self, X: Array, Y: Array) -> tuple[float, list[Array]]:
        """Return the mean cost and its gradient, from the override of `backprop` if there is one.

        Args:
            X: Validated inputs, (features, m).
            Y: Validated targets, (outputs, m).
        """
        if getattr(self.backprop, "__func__", None) is Network.backprop:
            rng = self.create_dropout_rng()
            return compute_cost_and_gradient(self.stack, self.output_activation, X, Y, rng)
        # Copied, because the optimizer may overwrite the gradient.
        grad = [np.array(layer_grad, self.dtype) for layer_grad in self.backprop(X, Y)]
        return self.output_activation.cost(self.run_forward(X).A[-1], Y), grad
