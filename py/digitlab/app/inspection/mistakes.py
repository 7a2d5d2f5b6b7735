"""A network's confusion matrix, and the examples behind its cells."""

from typing import TypedDict

import numpy as np

from ...data_loader.splits import SplitName
from ...nn import NN
from ...nn.losses import predict_labels
from ...recognition.classify.classifier import compute_label_scores
from ..images import ByteImage, encode_image
from ..protocol import endpoint
from ..session import Session, is_run_network

MAX_LISTED_EXAMPLE_COUNT = 24
MAX_SCORED_EXAMPLE_COUNT = 2_000  # the matrix is recomputed while the network trains


class ConfusionCell(TypedDict):
    true_label: int
    predicted_label: int


class ClassifiedExample(TypedDict):
    image: ByteImage
    true_name: str
    predicted_name: str
    confidence: float


class MistakeReport(TypedDict):
    """`counts[true_label][predicted_label]` is the confusion matrix."""

    class_names: list[str]
    counts: list[list[int]]
    cell: ConfusionCell | None  # whose examples are listed
    examples: list[ClassifiedExample]
    example_count: int
    split: SplitName


@endpoint
def get_mistakes(session: Session, network_id: str, cell: ConfusionCell | None) -> MistakeReport:
    """Return the confusion matrix and the examples of `cell`, or of all errors if it is None.

    The examples are sorted by how far the predicted label's score exceeds the true label's.
    """
    predictor = session.get_predictor(network_id)
    # The pretrained network was also trained on MNIST's validation set.
    preferred_split: SplitName = "validation" if is_run_network(network_id) else "test"
    split, data = session.find_splits(network_id).get_nonempty_split(preferred_split)
    data = data[:MAX_SCORED_EXAMPLE_COUNT]
    chunk_size = predictor.chunk_size if isinstance(predictor, NN) else len(data)
    scores = np.vstack(
        [
            compute_label_scores(predictor, data.inputs[start : start + chunk_size])
            for start in range(0, len(data), chunk_size)
        ]
    )
    targets, predictions = data.targets, predict_labels(scores.T)
    class_count = len(predictor.names)
    counts = np.bincount(targets * class_count + predictions, minlength=class_count**2)

    if cell and max(cell["true_label"], cell["predicted_label"]) >= class_count:
        cell = None  # it was selected for a network with more classes
    if cell:
        is_listed = (targets == cell["true_label"]) & (predictions == cell["predicted_label"])
    else:
        is_listed = targets != predictions
    indices = np.flatnonzero(is_listed)
    margins = scores[indices, predictions[indices]] - scores[indices, targets[indices]]
    indices = indices[np.argsort(-margins, kind="stable")[:MAX_LISTED_EXAMPLE_COUNT]]
    return {
        "class_names": list(predictor.names),
        "counts": counts.reshape(class_count, class_count).tolist(),
        "cell": cell,
        "examples": [
            {
                "image": encode_image(data.inputs[index]),
                "true_name": predictor.names[targets[index]],
                "predicted_name": predictor.names[predictions[index]],
                "confidence": float(scores[index, predictions[index]]),
            }
            for index in indices
        ],
        "example_count": len(data),
        "split": split,
    }
