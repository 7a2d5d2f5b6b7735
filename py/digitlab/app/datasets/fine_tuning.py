"""Fine-tunes a copy of a network on the user's drawings.

Examples of the network's original data are mixed in (rehearsal), to limit catastrophic forgetting.
"""

from collections.abc import Generator, Mapping, Sequence
from functools import partial
from typing import Literal, TypedDict

import numpy as np

from ...data_loader import Splits, distort
from ...nn import NN, Dataset, DigitlabError, Recipe, Trainer
from ...nn.arrays import convert_to_floats
from ...recognition.classify.custom_symbols import find_similar_sign
from ...recognition.input_format import MNIST_FORMAT, get_input_format
from ..protocol import Job, endpoint
from ..session import MNIST_ID, Session
from ..training.evaluation import evaluate_in_chunks
from ..training.models import serialize_model
from .drawings import LabeledDrawing, create_splits, decode_square_image

# The approximate numbers of original examples and of drawings, with repeats, in each epoch.
REHEARSAL_COUNT = 3_000
OVERSAMPLED_DRAWING_COUNT = 1_000
MIN_OVERSAMPLING_CLASS_COUNT = 3  # so that one or two classes do not fill the whole count
ORIGINAL_TEST_COUNT = 2_000
# Each round doubles the learning rate, until every drawing is classified with a low cost.
MAX_ROUND_COUNT = 4
EPOCHS_PER_ROUND = 3
MINI_BATCH_SIZE = 64
INITIAL_LEARNING_RATE = 0.0003
NORMAL_INIT_RATE_FACTOR = 10  # the "normal" initialiser's larger weights need larger steps
TARGET_COST = 0.1
DISTORTION_GROUP_SIZE = 16
ROUND_PROGRESS_FRACTION = 0.6  # each round advances the progress bar by this much of the rest

type FineTuningSetName = Literal["training_drawings", "held_out_drawings", "original_test_set"]


class FineTuningScore(TypedDict):
    """The number of correct predictions on a set, before and after fine-tuning."""

    set_name: FineTuningSetName
    correct_count_before: int
    correct_count_after: int
    example_count: int


class FineTuningResult(TypedDict):
    """The scores on each non-empty set, and the fine-tuned network as a model file."""

    scores: list[FineTuningScore]
    file: bytes


def _find_original_splits(session: Session, network_id: str) -> Splits:
    """Return the network's training data or, for a digit classifier, MNIST in its polarity."""
    nn, mnist = session.get_network(network_id), session.datasets[MNIST_ID]
    side, digit_names = MNIST_FORMAT.side, mnist.training.names
    try:
        return session.find_splits(network_id)
    except DigitlabError:
        if nn.input_size != side * side or nn.names[: len(digit_names)] != digit_names:
            raise

    def convert_split(data: Dataset) -> Dataset:
        data = data[:REHEARSAL_COUNT]
        images = convert_to_floats(data.inputs, np.float32).reshape(-1, side, side)
        inputs = get_input_format(nn).apply_tone(images).reshape(-1, side * side)
        return data.replace_examples(inputs, data.targets)

    return Splits(*map(convert_split, mnist))


def _extend_output_layer(nn: NN, names: tuple[str, ...]) -> NN:
    """Copy `nn` with an output for each of `names`. New outputs start as the mean of the others."""
    if names == nn.names:
        return nn.copy()
    *hidden_weights, output_weights = nn.w
    if len(output_weights) == 1:  # a binary classifier: the logit of class 0 is the negative
        output_weights = np.vstack([-output_weights, output_weights])
    new_rows = np.tile(output_weights.mean(axis=0), (len(names) - len(output_weights), 1))
    weights = [*hidden_weights, np.vstack([output_weights, new_rows])]
    config = nn.get_config() | {"layers": [*nn.layers[:-1], len(names)], "names": names}
    return NN.from_config(config, {f"w{index}": w for index, w in enumerate(weights)})


def _count_correct_predictions(
    nn: NN, datasets: Mapping[FineTuningSetName, Dataset]
) -> Generator[None, None, dict[FineTuningSetName, int]]:
    correct_counts: dict[FineTuningSetName, int] = {}
    for name, data in datasets.items():
        _, correct_counts[name] = yield from evaluate_in_chunks(nn, data)
    return correct_counts


def _oversample_classes(data: Dataset, total_count: int) -> Dataset:
    """Repeat examples so that each class has at least an equal fraction of `total_count`."""
    indices_by_class = [
        np.flatnonzero(data.targets == label) for label in set(data.targets.tolist())
    ]
    class_size = total_count // max(len(indices_by_class), MIN_OVERSAMPLING_CLASS_COUNT)
    repeated = [np.resize(indices, max(class_size, len(indices))) for indices in indices_by_class]
    return data[np.concatenate(repeated)]


def _mix_with_rehearsal(drawing_data: Dataset, original_data: Dataset) -> Dataset:
    indices = np.random.default_rng(0).permutation(len(original_data))[:REHEARSAL_COUNT]
    rehearsal_data = _oversample_classes(original_data[indices], REHEARSAL_COUNT)
    mixed_data = _oversample_classes(drawing_data, OVERSAMPLED_DRAWING_COUNT) + rehearsal_data
    mixed_data.metadata = {"source": original_data.metadata["source"]}
    return mixed_data


def _find_learned_signs(nn: NN, drawings: Sequence[LabeledDrawing]) -> Generator[None, None, str]:
    """Return the signs that resemble a non-digit label of `nn` or `drawings`, as × resembles ✗."""
    signs = set(str(nn.metadata.get("learned_signs", "")))
    for drawing in drawings:
        if not drawing["label"].isdigit():
            signs.add(find_similar_sign(decode_square_image(drawing["pixels"])))
            yield None
    return "".join(sorted(signs))


def _train_in_rounds(nn: NN, mixed_data: Dataset, drawing_data: Dataset) -> Generator[float]:
    """Train `nn` until it fits `drawing_data`, yielding the progress from 0 to 1."""
    eta = INITIAL_LEARNING_RATE * (NORMAL_INIT_RATE_FACTOR if nn.init == "normal" else 1)
    augment = partial(distort, group=DISTORTION_GROUP_SIZE)
    for round_index in range(MAX_ROUND_COUNT):
        recipe = Recipe(
            EPOCHS_PER_ROUND, MINI_BATCH_SIZE, eta * 2**round_index, "adam", "warmup_decay"
        )
        trainer = Trainer(nn, mixed_data, recipe, augment)
        remaining_fraction = (1 - ROUND_PROGRESS_FRACTION) ** round_index
        while not trainer.done:
            trainer.process_chunk()
            round_fraction = trainer.steps / trainer.total_steps
            yield 1 - remaining_fraction * (1 - ROUND_PROGRESS_FRACTION * round_fraction)
        if nn.evaluate(drawing_data) == len(drawing_data) and nn.cost(drawing_data) < TARGET_COST:
            return


@endpoint
def fine_tune_network(
    session: Session, network_id: str, drawings: Sequence[LabeledDrawing]
) -> Job[float, FineTuningResult]:
    """Fine-tune a copy of the network `network_id`, yielding the progress from 0 to 1.

    Raises:
        DigitlabError: If there are no `drawings`, or the network's original data is not loaded.
    """
    original_nn = session.get_network(network_id)
    original_splits = _find_original_splits(session, network_id)
    drawing_splits = create_splits(drawings, get_input_format(original_nn), original_nn.names)
    nn = _extend_output_layer(original_nn, drawing_splits.training.names)
    all_sets: dict[FineTuningSetName, Dataset] = {
        "training_drawings": drawing_splits.training,
        "held_out_drawings": drawing_splits.test,
        "original_test_set": original_splits.test[:ORIGINAL_TEST_COUNT],
    }
    scored_sets = {name: data for name, data in all_sets.items() if data}
    counts_before = yield from _count_correct_predictions(nn, scored_sets)

    mixed_data = _mix_with_rehearsal(drawing_splits.training, original_splits.training)
    if any(drawing["is_correction"] for drawing in drawings):
        mixed_data.metadata["has_corrections"] = True
    mixed_data.metadata["learned_signs"] = yield from _find_learned_signs(original_nn, drawings)
    yield from _train_in_rounds(nn, mixed_data, drawing_splits.training)

    counts_after = yield from _count_correct_predictions(nn, scored_sets)
    scores: list[FineTuningScore] = [
        {
            "set_name": name,
            "correct_count_before": counts_before[name],
            "correct_count_after": counts_after[name],
            "example_count": len(data),
        }
        for name, data in scored_sets.items()
    ]
    return {"scores": scores, "file": serialize_model(nn)}
