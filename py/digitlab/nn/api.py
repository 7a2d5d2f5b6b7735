"""`NN`, the public class: a `Network` with training, the gradient check, files and exports."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array
from .batches import Augment
from .dataset import DatasetLike
from .diagnostics.advice import diagnose_training
from .diagnostics.early_stopping import DEFAULT_PATIENCE, EarlyStopping
from .errors import validate_integer
from .gradient_check import (
    DEFAULT_EPSILON,
    DEFAULT_THRESHOLD,
    GradientCheck,
    check_backprop,
    check_gradient,
)
from .layers import LayerSpec
from .network import Network
from .serialization import model_file, network_config
from .serialization.onnx_export import encode_onnx_model
from .serialization.pytorch_export import generate_pytorch_script
from .trainer import Recipe, Trainer

PRETRAINED_PATH = Path(__file__).parent.parent / "data" / "pretrained.npz"


class NN(Network):
    """A feedforward neural network.

    Args:
        layers: The input's size or (channels, height, width), and then each layer. An integer is
            a dense layer of that many units. The last entry is the number of outputs.
        activation: The hidden layers' activation function, a key of `ACTIVATIONS`.
        output: "sigmoid" or "softmax", each with its cross-entropy cost.
        init: A key of `INITIALIZERS`. The default depends on `activation`.
        seed: Determines the weights, the shuffles, the augmentation and dropout. The default is
            drawn from `np.random`.
        dtype: "float32" or "float64".

    Raises:
        DigitlabError: If an argument is invalid, or a layer does not fit its input.
    """

    def train(
        self,
        data: DatasetLike,
        epochs: int,
        mini_batch_size: int,
        eta: float,
        *,
        optimiser: str = "sgd",
        schedule: str = "constant",
        weight_decay: float = 0.0,
        augment: Augment | None = None,
        full_cost: bool = True,
        on_epoch: Callable[[int, float], object] | None = None,
        stop_at_best: DatasetLike | None = None,
        patience: int = DEFAULT_PATIENCE,
    ) -> list[float]:
        """Train by mini-batch gradient descent. A poor result issues an `Advice` warning.

        Args:
            data: A `Dataset` or (x, y) pairs. Its order is shuffled anew in each epoch.
            epochs: The number of passes over `data`.
            mini_batch_size: The number of examples in each step.
            eta: The learning rate.
            optimiser: "sgd", "momentum" or "adam".
            schedule: "constant" or "warmup_decay".
            weight_decay: Each step multiplies the weights by `1 - eta * weight_decay`.
            augment: `augment(X, rng)` is applied to the inputs, (features, m).
            full_cost: If false, report each epoch's mean batch cost, which needs no extra pass.
            on_epoch: Called after each epoch with its number, from 1, and its cost.
            stop_at_best: Validation data for early stopping. The network ends with the weights
                of the epoch that had the most correct predictions on it.
            patience: The number of epochs without improvement after which to stop.

        Returns:
            The cost on all of `data` after each epoch.

        Raises:
            DigitlabError: If an argument is invalid, or backpropagation fails the gradient check.
            DivergedError: If the cost becomes NaN or far exceeds its initial value.
        """
        recipe = Recipe(epochs, mini_batch_size, eta, optimiser, schedule, weight_decay)
        trainer = Trainer(self, data, recipe, augment)
        validation = None if stop_at_best is None else self.validate_dataset(stop_at_best)
        early_stopping = EarlyStopping(validate_integer("patience", patience, minimum=1))
        costs = []
        for epoch in range(1, epochs + 1):
            for _ in range(trainer.steps_per_epoch):
                trainer.step()
            costs.append(self.cost(trainer.data) if full_cost else trainer.epoch_costs[-1])
            if on_epoch:
                on_epoch(epoch, costs[-1])
            if validation and early_stopping.record_epoch(self.w, epoch, self.evaluate(validation)):
                break
        early_stopping.restore_best_weights(self.w)
        if advice := diagnose_training(trainer):
            warnings.warn(advice, stacklevel=2)
        return costs

    def check_grad(
        self,
        data: DatasetLike,
        grad: Iterable[ArrayLike],
        epsilon: float = DEFAULT_EPSILON,
        threshold: float = DEFAULT_THRESHOLD,
        *,
        every_weight: bool = False,
    ) -> GradientCheck:
        """Compare a gradient with central differences of the cost.

        Args:
            data: The examples on which `grad` was computed.
            grad: The gradient of the mean cost, shaped like `w`.
            epsilon: The perturbation of each weight.
            threshold: The allowed error beyond rounding, relative to a layer's largest gradient.
            every_weight: Whether to check all weights rather than a sample from each layer.

        Returns:
            A result that is true if the gradient agrees. Print it for the details.

        Raises:
            DigitlabError: If `data` or `grad` does not fit the network.
        """
        return check_gradient(self, data, grad, epsilon, threshold, every_weight)

    def check_backprop(self, data: DatasetLike) -> GradientCheck:
        """Run the gradient check on this network's own `backprop`, in float64."""
        return check_backprop(self, data)

    def get_config(self) -> dict[str, Any]:
        """Return everything but the weights, as the JSON values that a model file stores."""
        return dict(network_config.serialize_config(self))

    @classmethod
    def from_config(cls, config: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        """Build a network from stored values, without drawing initial weights.

        Args:
            config: The result of `get_config`. Other keys are ignored.
            arrays: The weight matrices, under the keys "w0", "w1" and so on.

        Raises:
            DigitlabError: If a value is invalid, or the weights do not fit the layers.
        """
        network_config.validate_config_types(config)
        nn = cls.__new__(cls)
        nn._configure(
            layers=network_config.deserialize_layers(config),
            activation=config["activation"],
            output=config["output"],
            init=config["init"],
            seed=config["seed"],
            dtype=config["dtype"],
        )
        nn.w = network_config.deserialize_weights(arrays, len(nn.weight_shapes))
        nn.names = config["names"]
        nn.epochs_trained = config["epochs_trained"]
        nn.metadata = network_config.deserialize_metadata(config)
        return nn

    def save(self, path: model_file.FileLike, *, half_precision: bool = False) -> None:
        """Write the network as a `.npz` file.

        Args:
            path: A path or a binary file. On failure, an existing file is left unchanged.
            half_precision: Whether to store the weights as compressed float16.

        Raises:
            DigitlabError: If the file could not be loaded again, as with a NaN weight.
        """
        arrays = network_config.serialize_weights(
            self, np.float16 if half_precision else self.dtype
        )
        model_file.write_archive(path, self.get_config(), arrays, compress=half_precision)

    @classmethod
    def load(cls, path: model_file.FileLike, layers: Iterable[LayerSpec] | None = None) -> Self:
        """Read a network that `save` wrote.

        Args:
            path: A path or a binary file.
            layers: Replaces the stored layers. Custom layers need this: a file holds no code.

        Raises:
            DigitlabError: If the file is damaged, too large or from a newer release.
        """
        config, arrays = model_file.read_archive(path)
        if layers is not None:
            config["layers"] = list(layers)
        return cls.from_config(config, arrays)

    @classmethod
    def pretrained(cls) -> Self:
        """Load the bundled network, which is trained to read handwritten digits."""
        return cls.load(PRETRAINED_PATH)

    def to_onnx(self, path: model_file.FileLike) -> None:
        """Write an ONNX model with `input`, (examples, features), and `output`.

        Raises:
            DigitlabError: If the network has a custom layer, or a weight is not a finite float32.
        """
        model_file.write_bytes(path, encode_onnx_model(self))

    def pytorch_script(self, model_path: str) -> str:
        """Return a program that rebuilds this network in PyTorch from its file at `model_path`.

        Raises:
            DigitlabError: If the network has a custom layer.
        """
        return generate_pytorch_script(self, model_path)
