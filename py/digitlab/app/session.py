"""The state that one worker holds between calls."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..data_loader import Splits
from ..nn import NN, DigitlabError, Predictor
from ..nn.arrays import Array
from ..recognition import Reading
from ..recognition.classify.classifier import get_pretrained_network
from ..recognition.input_format import get_input_format

if TYPE_CHECKING:
    from .training.run import Run

MNIST_ID = "mnist"
PRETRAINED_ID = "pretrained"
RUN_NETWORK_ID = "mine"  # "mine@40" is the same network at step 40
DRAFT_ID = "draft"

SLICE_SECONDS = 0.02  # the worker processes messages between slices of this duration
MATCHING_EXAMPLE_COUNT = 200  # examples per data set on which `find_splits` scores a network


def is_run_network(network_id: str) -> bool:
    """Return whether `network_id` names the run's network, at any step."""
    return network_id.partition("@")[0] == RUN_NETWORK_ID


def _count_correct_predictions(predictor: Predictor, splits: Splits) -> int:
    _, dataset = splits.get_nonempty_split("validation")
    X, Y = dataset.get_batch(slice(MATCHING_EXAMPLE_COUNT), predictor.output_size, np.float32)
    return int(np.sum(predictor.predict(X) == Y.argmax(axis=0)))


class Session:
    """The data sets, networks and run of one worker. Every endpoint receives it."""

    def __init__(self, bundled_example_count: int, has_all_mnist: bool) -> None:
        self.bundled_example_count = bundled_example_count
        self.has_all_mnist = has_all_mnist
        self.datasets: dict[str, Splits] = {}  # the bundled MNIST subset and the user's own, by id
        self.all_mnist: Splits | None = None
        self.pending_import: Splits | None = None  # read from files, and not yet accepted

        self.networks: dict[str, Predictor] = {}
        self.run: Run | None = None

        self.variables: dict[str, object] = {}  # the models that the last program defined

        self.figures: dict[tuple[str, str], Any] = {}  # the course's, by chapter and name

        self.photo: Array | None = None
        # The latest reading of the photo and of the strokes, each with its cache key.
        self.readings: dict[str, tuple[object, Reading]] = {}

    def get_predictor(self, network_id: str) -> Predictor:
        """Return a network or an external model. A step without a snapshot gives the latest.

        Raises:
            DigitlabError: If nothing is loaded under `network_id`.
        """
        if is_run_network(network_id) and self.run:
            _, _, step = network_id.partition("@")
            return self.run.snapshots.networks.get(int(step), self.run.nn) if step else self.run.nn
        if network_id == PRETRAINED_ID:
            return get_pretrained_network()
        if network_id not in self.networks:
            raise DigitlabError("no_network", "That network is no longer loaded.")
        return self.networks[network_id]

    def get_network(self, network_id: str) -> NN:
        """Return a network whose layers and weights are accessible.

        Raises:
            DigitlabError: If nothing is loaded under `network_id`, or it is an external model.
        """
        predictor = self.get_predictor(network_id)
        if not isinstance(predictor, NN):
            raise DigitlabError(
                "opaque", "This model is your program's own code, so its layers cannot be shown."
            )
        return predictor

    def find_splits(self, network_id: str) -> Splits:
        """Return the loaded data set that a network was trained on.

        If the network's metadata does not identify one, this is the compatible data set on which
        the network scores highest.

        Raises:
            DigitlabError: If no loaded data set is compatible with the network.
        """
        if is_run_network(network_id) and self.run:
            return self.run.splits
        predictor = self.get_predictor(network_id)
        source = MNIST_ID if network_id == PRETRAINED_ID else predictor.metadata.get("source")
        candidates = [
            splits
            for splits in self.datasets.values()
            # Fine-tuning can append labels to those of the data set.
            if splits.training.names == predictor.names[: len(splits.training.names)]
            and get_input_format(splits.training).is_compatible_with(get_input_format(predictor))
            and source in (None, splits.training.metadata["source"])
        ]
        if not candidates:
            raise DigitlabError(
                "no_matching_data", "The data set that this network was trained on is not loaded."
            )
        if len(candidates) == 1:
            return candidates[0]
        return max(candidates, key=lambda splits: _count_correct_predictions(predictor, splits))
