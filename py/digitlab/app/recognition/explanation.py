"""The endpoint that explains a prediction."""

from typing import TypedDict

import numpy as np

from ...nn import DigitlabError
from ...nn.arrays import Array
from ...recognition.classify.classifier import classify_images
from ...recognition.explain import (
    compute_integrated_gradients,
    find_nearest_examples,
    render_uncentered,
)
from ...recognition.input_format import get_input_format
from ..images import ByteImage, encode_image, encode_signed_image
from ..protocol import endpoint
from ..session import Session
from .reading import SymbolResult, serialize_symbol
from .subjects import Subject, get_selected_symbol, read_subject

NEAREST_EXAMPLE_COUNT = 6
# The colours saturate at this fraction of the largest attribution, so that weaker ones show too.
SALIENCY_SATURATION = 0.6


class NearestExample(TypedDict):
    image: ByteImage
    label: str


class PredictionExplanation(TypedDict):
    symbol: SymbolResult
    saliency: ByteImage
    uncentered: SymbolResult  # the prediction for the symbol without normalisation
    nearest_examples: list[NearestExample]
    searched_count: int  # of training examples; 0 if the network's data set is not loaded


def _search_training_set(
    session: Session, network_id: str, image: Array
) -> tuple[list[NearestExample], int]:
    """Return the training examples nearest to `image`, and how many were searched."""
    try:
        training = session.find_splits(network_id).training[: session.bundled_example_count]
    except DigitlabError:  # the rest of the explanation does not need the data set
        return [], 0
    examples: list[NearestExample] = [
        {
            "image": encode_image(training.inputs[index]),
            "label": training.names[training.targets[index]],
        }
        for index in find_nearest_examples(image, training, NEAREST_EXAMPLE_COUNT)
    ]
    return examples, len(training)


@endpoint
def explain_prediction(
    session: Session, network_id: str, subject: Subject
) -> PredictionExplanation | None:
    """Explain the prediction for the selected symbol of `subject`, or return None if it has none.

    Raises:
        DigitlabError: If `network_id` is an external model, whose gradients are not available.
    """
    reading, page_box = read_subject(session, network_id, subject)
    symbol = get_selected_symbol(reading, subject)
    if symbol is None:
        return None
    nn = session.get_network(network_id)
    saliency = compute_integrated_gradients(nn, symbol.image, int(symbol.outputs.argmax()))
    max_magnitude = SALIENCY_SATURATION * float(np.abs(saliency).max())

    if symbol.box == page_box:  # a test example or a whole image, which was never centred
        uncentered_image = symbol.image
    else:
        uncentered_image = render_uncentered(symbol, page_box, get_input_format(nn))
    (uncentered,) = classify_images(nn, [uncentered_image], [symbol.box])
    nearest_examples, searched_count = _search_training_set(session, network_id, symbol.image)
    return {
        "symbol": serialize_symbol(symbol),
        "saliency": encode_signed_image(saliency, max_magnitude),
        "uncentered": serialize_symbol(uncentered),
        "nearest_examples": nearest_examples,
        "searched_count": searched_count,
    }
