"""Endpoints behind the settings controls: the form, validation against a data set, previews."""

from math import ceil, prod
from typing import NamedTuple, TypedDict

import numpy as np

from ...data_loader import distort
from ...data_loader.mnist import TRAINING_SIZE
from ...fields import Field, FieldDescription, describe_fields
from ...nn import Dataset, DigitlabError
from ...nn.diagnostics.learning_rates import get_reference_rate
from ...nn.serialization.layer_config import LayerConfig, deserialize_layer, get_layer_config
from ...recognition.input_format import get_input_format
from ..images import ByteImage, encode_image
from ..protocol import endpoint
from ..session import MNIST_ID, Session
from .settings import (
    FIELDS,
    PRESETS,
    SettingsInput,
    TrainingSettings,
    build_checked_stages,
    create_recipe,
    parse_settings,
)

# On a small handwriting set, the `quick` preset relies on data augmentation and many steps.
SMALL_SET_MAX_EXAMPLE_COUNT = 1000
SMALL_SET_MIN_IMAGE_SIDE = 16  # pixels; distortion destroys smaller images
SMALL_SET_MIN_STEP_COUNT = 1500
SMALL_SET_OVERRIDES = {
    "optimiser": "adam",
    "eta": 0.005,
    "schedule": "warmup_decay",
    "distort": True,
}

# Smaller inputs do not fit the two convolution and pooling blocks of the `convolution` preset.
TWO_BLOCK_MIN_INPUT_SIZE = 16 * 16
ONE_BLOCK_LAYERS: list[int | str] = ["Conv(16, 3, 1)", "MaxPool(2)", 128]

PREVIEW_EXAMPLE_COUNT = 2
PREVIEW_DISTORTION_COUNT = 7


class DatasetSizes(NamedTuple):
    input_size: int
    output_size: int
    training_size: int


class SettingsForm(TypedDict):
    """The fields, and the presets as fitted to one data set."""

    fields: list[FieldDescription]
    presets: dict[str, TrainingSettings]
    input_size: int
    output_size: int
    training_size: int


class LayerSummary(TypedDict):
    config: LayerConfig
    output_shape: list[int]
    weight_count: int


class ValidatedSettings(TypedDict):
    """Settings with what follows from them. `layers` ends with the output layer."""

    values: TrainingSettings
    preset_name: str | None  # of the preset that equals `values`
    layers: list[LayerSummary]
    needs_all_mnist: bool


def _get_dataset_sizes(session: Session, dataset_id: str) -> DatasetSizes:
    if dataset_id == MNIST_ID:  # known before the examples have been downloaded
        return DatasetSizes(784, 10, TRAINING_SIZE)
    training = session.datasets[dataset_id].training
    return DatasetSizes(training.inputs.shape[1], len(training.names), len(training))


def _is_small_handwriting_set(dataset: Dataset) -> bool:
    input_format = get_input_format(dataset)
    return (
        len(dataset) <= SMALL_SET_MAX_EXAMPLE_COUNT
        and input_format.side >= SMALL_SET_MIN_IMAGE_SIDE
        and not input_format.uses_whole_image
    )


def _fit_preset(session: Session, preset_name: str, dataset_id: str) -> TrainingSettings:
    """Return a preset with its example count, batch size and layers adapted to a data set."""
    sizes = _get_dataset_sizes(session, dataset_id)
    overrides = PRESETS[preset_name]
    is_small_set = (
        preset_name == "quick"
        and dataset_id != MNIST_ID
        and _is_small_handwriting_set(session.datasets[dataset_id].training)
    )
    settings = parse_settings(SMALL_SET_OVERRIDES if is_small_set else overrides)
    uses_subset = dataset_id == MNIST_ID and "examples" not in overrides
    settings["examples"] = session.bundled_example_count if uses_subset else sizes.training_size
    if is_small_set:
        steps_per_epoch = ceil(sizes.training_size / settings["batch"])
        settings["epochs"] = ceil(SMALL_SET_MIN_STEP_COUNT / steps_per_epoch)
    if preset_name == "convolution" and sizes.input_size < TWO_BLOCK_MIN_INPUT_SIZE:
        settings["hidden"] = list(ONE_BLOCK_LAYERS)
    settings["batch"] = min(settings["batch"], settings["examples"])
    return settings


def _summarize_layers(settings: TrainingSettings, sizes: DatasetSizes) -> list[LayerSummary]:
    layers = [*settings["hidden"], sizes.output_size]
    stages = build_checked_stages([sizes.input_size, *layers])
    summaries: list[LayerSummary] = []
    for layer_index, layer in enumerate(layers, start=1):
        layer_stages = [stage for stage in stages if stage.layer_index == layer_index]
        weight_shapes = [stage.weight_shape for stage in layer_stages if stage.weight_shape]
        summaries.append(
            {
                "config": get_layer_config(deserialize_layer(layer)),
                "output_shape": list(layer_stages[-1].output_shape),
                "weight_count": sum(map(prod, weight_shapes)),
            }
        )
    return summaries


def needs_all_mnist(session: Session, settings: TrainingSettings, dataset_id: str) -> bool:
    """Return whether a run needs more of MNIST than the subset that the site bundles."""
    return dataset_id == MNIST_ID and settings["examples"] > session.bundled_example_count


def check_settings(session: Session, values: SettingsInput, dataset_id: str) -> TrainingSettings:
    """Parse `values`, and check them against each other and the data set. Allocates nothing.

    Raises:
        DigitlabError: If a run with these settings could not start.
    """
    settings = parse_settings(values)
    sizes = _get_dataset_sizes(session, dataset_id)
    Field("examples", 1, 1, sizes.training_size).parse(settings["examples"])
    build_checked_stages([sizes.input_size, *settings["hidden"], sizes.output_size])
    has_validation = dataset_id == MNIST_ID or len(session.datasets[dataset_id].validation) > 0
    if settings["stop_at_best"] and not has_validation:
        raise DigitlabError(
            "no_validation", "Early stopping needs validation examples, and this data set has none."
        )
    if needs_all_mnist(session, settings, dataset_id) and not session.has_all_mnist:
        raise DigitlabError(
            "mnist_not_bundled",
            "This site was built with only {limit:,} training examples, but the run needs "
            "{actual:,}. Lower the number of examples.",
            actual=settings["examples"],
            limit=session.bundled_example_count,
        )
    create_recipe(settings)  # validates the settings that constrain each other
    return settings


@endpoint
def get_settings_form(session: Session, dataset_id: str) -> SettingsForm:
    """Return the fields, the presets and the sizes for the data set `dataset_id`."""
    sizes = _get_dataset_sizes(session, dataset_id)
    return {
        "fields": describe_fields(FIELDS),
        "presets": {name: _fit_preset(session, name, dataset_id) for name in PRESETS},
        "input_size": sizes.input_size,
        "output_size": sizes.output_size,
        "training_size": sizes.training_size,
    }


@endpoint
def validate_settings(
    session: Session, values: SettingsInput, dataset_id: str
) -> ValidatedSettings:
    """Return the parsed `values`, with the matching preset and a summary of each layer.

    Raises:
        DigitlabError: If a run with these settings could not start.
    """
    settings = check_settings(session, values, dataset_id)
    matches = (name for name in PRESETS if _fit_preset(session, name, dataset_id) == settings)
    return {
        "values": settings,
        "preset_name": next(matches, None),
        "layers": _summarize_layers(settings, _get_dataset_sizes(session, dataset_id)),
        "needs_all_mnist": needs_all_mnist(session, settings, dataset_id),
    }


@endpoint
def suggest_learning_rate(_: Session, activation: str, optimiser: str) -> float:
    """Return a learning rate that suits the named activation function and optimiser."""
    return get_reference_rate(activation, optimiser)


@endpoint
def preview_distortions(session: Session, dataset_id: str, seed: int) -> list[list[ByteImage]]:
    """Return rows of images: a random training example, followed by distortions of it."""
    rng = np.random.default_rng(seed)
    training = session.datasets[dataset_id].training
    indices = rng.integers(len(training), size=PREVIEW_EXAMPLE_COUNT)
    X, _ = training.get_batch(indices, len(training.names), np.float32)
    variants = [X, *(distort(X, rng, group=1) for _ in range(PREVIEW_DISTORTION_COUNT))]
    return [
        [encode_image(variant[:, column]) for variant in variants]
        for column in range(PREVIEW_EXAMPLE_COUNT)
    ]
