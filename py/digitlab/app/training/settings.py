"""The settings of a training run: their types, ranges and presets, and the page's size limits.

docs/architecture.md lists the steps to add a setting.
Checkpoints, records and links store settings by name, so a name must never change.
"""

from collections.abc import Mapping, Sequence
from typing import TypedDict, cast

from ...data_loader.mnist import SUBSET_SIZE, TRAINING_SIZE
from ...fields import SEED, Field, parse_fields
from ...nn import NN, Dataset, DigitlabError, Recipe
from ...nn.activations import ACTIVATIONS
from ...nn.architecture import Stage, build_stages, measure_complexity, validate_layers
from ...nn.initializers import INITIALIZERS
from ...nn.losses import OUTPUTS
from ...nn.optimizers import OPTIMIZERS, SCHEDULES
from ...nn.serialization.layer_config import SerializedLayer, deserialize_layer

# Beyond these limits a browser tab runs out of memory or stops responding.
MAX_WEIGHT_COUNT = 3_000_000
MAX_MULTIPLICATION_COUNT = 100_000_000  # per example
MAX_ACTIVATION_COUNT = 4_000_000  # per example
MAX_EXAMPLE_COUNT = 10_000_000

# Settings that have not been validated: typed text, stored values or the parameters of a link.
type SettingsInput = Mapping[str, object]


class TrainingSettings(TypedDict):
    """Validated settings. `hidden` holds unit counts, and other layers as canonical text."""

    hidden: list[int | str]
    activation: str
    output: str
    init: str
    optimiser: str
    eta: float
    schedule: str
    batch: int
    epochs: int
    weight_decay: float
    examples: int
    seed: int
    distort: bool
    stop_at_best: bool


class NetworkOptions(TypedDict):
    """The keyword arguments of `NN` that the settings determine."""

    activation: str
    output: str
    init: str | None
    seed: int


# The defaults are the `quick` preset.
FIELDS = [
    Field("hidden", [128], 1, 1_000_000, takes_layers=True),
    Field("activation", "relu", choices=tuple(ACTIVATIONS)),
    Field("output", "softmax", choices=tuple(OUTPUTS)),
    Field("init", "auto", choices=("auto", *INITIALIZERS)),
    Field("optimiser", "sgd", choices=tuple(OPTIMIZERS)),
    Field("eta", 0.2, 1e-7, 1e6),
    Field("schedule", "constant", choices=tuple(SCHEDULES)),
    Field("batch", 32, 1, MAX_EXAMPLE_COUNT),
    Field("epochs", 15, 1, 2000),
    Field("weight_decay", 0.0, 0, 1),
    Field("examples", SUBSET_SIZE, 1, MAX_EXAMPLE_COUNT),
    SEED,
    Field("distort", False),
    Field("stop_at_best", False),
]

# Each preset lists its differences from the defaults.
PRESETS: dict[str, dict[str, object]] = {
    "quick": {},
    "classic": {
        "hidden": [100],
        "activation": "sigmoid",
        "output": "sigmoid",
        "eta": 3.0,
        "batch": 100,
        "epochs": 30,
        "examples": TRAINING_SIZE,
    },
    "shallow": {
        "hidden": [32],
        "activation": "tanh",
        "init": "small",
        "eta": 0.5,
        "batch": MAX_EXAMPLE_COUNT,
        "epochs": 200,
    },
    "accurate": {
        "hidden": [256],
        "optimiser": "momentum",
        "schedule": "warmup_decay",
        "eta": 0.2,
        "batch": 100,
        "epochs": 5,
        "weight_decay": 0.0001,
        "examples": TRAINING_SIZE,
    },
    "convolution": {
        "hidden": ["Conv(8, 5)", "MaxPool(2)", "Conv(16, 5)", "MaxPool(2)", 128],
        "optimiser": "adam",
        "schedule": "warmup_decay",
        "eta": 0.005,
        "epochs": 5,
        "weight_decay": 0.05,
        "examples": TRAINING_SIZE,
    },
}


def parse_settings(values: SettingsInput) -> TrainingSettings:
    """Parse each setting on its own. A missing one takes its default.

    Raises:
        DigitlabError: If a value is malformed or out of range.
    """
    return cast(TrainingSettings, parse_fields(FIELDS, values))


def create_recipe(settings: TrainingSettings) -> Recipe:
    """Return the trainer's hyperparameters.

    Raises:
        DigitlabError: If the weight decay is too strong for the learning rate.
    """
    return Recipe(
        epochs=settings["epochs"],
        mini_batch_size=settings["batch"],
        eta=settings["eta"],
        optimiser=settings["optimiser"],
        schedule=settings["schedule"],
        weight_decay=settings["weight_decay"],
    )


def get_network_options(settings: TrainingSettings) -> NetworkOptions:
    """Return the keyword arguments with which `create_network` calls `NN`."""
    return {
        "activation": settings["activation"],
        "output": settings["output"],
        "init": None if settings["init"] == "auto" else settings["init"],
        "seed": settings["seed"],
    }


def create_network(settings: TrainingSettings, dataset: Dataset) -> NN:
    """Return an untrained network with the input size and the labels of `dataset`."""
    hidden_layers = map(deserialize_layer, settings["hidden"])
    layers = [dataset.inputs.shape[1], *hidden_layers, len(dataset.names)]
    return NN(layers, **get_network_options(settings))


def build_checked_stages(layers: Sequence[SerializedLayer]) -> list[Stage]:
    """Return the stages of a network without allocating its weights.

    Args:
        layers: The input, the hidden layers and the output, in their stored form.

    Raises:
        DigitlabError: If the layers do not fit each other, or exceed the page's size limits.
    """
    # The activation function affects neither shapes nor sizes.
    stages = build_stages(validate_layers(map(deserialize_layer, layers)), "relu")
    complexity = measure_complexity(stages)
    if complexity.weight_count > MAX_WEIGHT_COUNT:
        raise DigitlabError(
            "network_too_large",
            "This network would have {actual:,} weights; the page allows {limit:,}. Use smaller "
            "layers, or train it with Python outside the browser.",
            actual=complexity.weight_count,
            limit=MAX_WEIGHT_COUNT,
        )
    if (
        complexity.multiplication_count > MAX_MULTIPLICATION_COUNT
        or complexity.activation_count > MAX_ACTIVATION_COUNT
    ):
        raise DigitlabError(
            "network_too_slow",
            "This network needs too much computation for the page: {multiplication_count:,} "
            "multiplications and {activation_count:,} activations per example. Use fewer filters, "
            "or pool earlier.",
            multiplication_count=complexity.multiplication_count,
            activation_count=complexity.activation_count,
        )
    return stages
