"""Evaluation that can be interrupted, so that the worker stays responsive."""

from collections.abc import Generator

from ...nn import NN, Dataset


def evaluate_in_chunks(nn: NN, dataset: Dataset) -> Generator[None, None, tuple[float, int]]:
    """Evaluate `nn` on `dataset`, yielding after each chunk of examples.

    Returns:
        The mean cost and the number of correct predictions. Both are 0 for an empty data set.
    """
    if not dataset:
        return 0.0, 0
    total_cost, correct_count = 0.0, 0
    for chunk_cost, chunk_correct_count in nn.iterate_scores(dataset):
        total_cost += chunk_cost
        correct_count += chunk_correct_count
        yield
    return total_cost / len(dataset), correct_count
