"""Endpoints for the networks that a program has left in its top-level variables."""

from contextlib import suppress
from typing import Never, TypedDict

from ...data_loader import mnist
from ...nn import NN, DigitlabError
from ...nn.layers import is_builtin_layer
from ..protocol import Job, endpoint
from ..session import MNIST_ID, Session
from .external_model import ExternalModel, create_external_model


class ProgramScore(TypedDict):
    correct_count: int
    example_count: int


@endpoint
def register_network(session: Session, variable: str, network_id: str) -> bool:
    """Make the last program's `variable` available to other endpoints as `network_id`.

    Returns:
        Whether it contains none of the user's code, so that it can be exported as a model file.

    Raises:
        DigitlabError: If it cannot make a prediction for any loaded data set.
    """
    value = session.variables[variable]
    if isinstance(value, NN):
        session.networks[network_id] = value
        return type(value) is NN and all(is_builtin_layer(stage.layer) for stage in value.stages)
    training_sets = [splits.training for splits in session.datasets.values()]
    session.networks[network_id] = create_external_model(value, training_sets)
    return False


@endpoint
def score_network(session: Session, network_id: str) -> Job[Never, ProgramScore]:
    """Count the network's correct predictions on the test set of its data."""
    splits = session.find_splits(network_id)
    _, test_set = splits.get_nonempty_split("test")
    if splits is session.datasets[MNIST_ID]:
        with suppress(DigitlabError):  # without the full files, use the bundled test examples
            test_set = mnist.load_official_split("t10k")
    model = session.networks[network_id]
    if isinstance(model, ExternalModel):
        chunk_counts = model.iterate_correct_counts(test_set)
    else:
        scores = session.get_network(network_id).iterate_scores(test_set)
        chunk_counts = (correct_count for _, correct_count in scores)
    correct_count = 0
    for chunk_count in chunk_counts:
        correct_count += chunk_count
        yield None
    return {"correct_count": correct_count, "example_count": len(test_set)}
