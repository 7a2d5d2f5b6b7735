"""Classify normalised images with a network."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ...nn import NN, Predictor
from ...nn.arrays import Array
from ..geometry import Box, rotate_segment
from ..input_format import get_input_format
from ..results import Symbol
from ..segment.located_symbol import LocatedSymbol
from .normalize import NormalizationCache

# A symbol is doubtful below either of these. They trade unflagged errors against false alarms.
MIN_SCORE_MARGIN = 0.8  # the best score minus the second best
MIN_SEGMENTATION_CONFIDENCE = 0.85  # a probability from the line network


@cache
def get_pretrained_network() -> NN:
    """Return the shared pretrained network. Do not train it: `NN.pretrained()` returns a copy."""
    return NN.pretrained()


def _has_pretrained_weights(nn: Predictor) -> bool:
    pretrained = get_pretrained_network()
    if nn is pretrained:
        return True
    if not isinstance(nn, NN) or nn.layers != pretrained.layers:
        return False
    return all(map(np.array_equal, nn.w, pretrained.w, strict=True))


def is_read_as_sign(nn: Predictor, symbol: LocatedSymbol) -> bool:
    """Return whether `symbol` is a sign that `nn`, a network for digits, has no class for."""
    learned_signs = str(nn.metadata.get("learned_signs", ""))
    has_class = symbol.label in nn.names or symbol.label in learned_signs
    return symbol.is_sign and any(name.isdigit() for name in nn.names) and not has_class


def compute_label_scores(nn: Predictor, images: Sequence[Array] | Array) -> Array:
    """Run `nn` on `images`, shape (count, side, side) or (count, pixels).

    Returns:
        Shape (count, labels). A single output p gives the two scores 1 - p and p.
    """
    outputs = nn.outputs(np.reshape(images, (len(images), -1)).T)
    if len(outputs) == 1:
        outputs = np.vstack([1 - outputs, outputs])
    return outputs.T


def classify_images(nn: Predictor, images: Sequence[Array], boxes: Sequence[Box]) -> list[Symbol]:
    """Classify `images`, each of shape (side, side), and give each result its one of `boxes`."""
    symbols = []
    for image, box, scores in zip(images, boxes, compute_label_scores(nn, images), strict=True):
        second_score, best_score = np.sort(scores)[-2:].tolist()
        is_confident = best_score - second_score >= MIN_SCORE_MARGIN  # False if a score is NaN
        label = nn.names[scores.argmax()]
        symbols.append(Symbol(label, best_score, not is_confident, box, scores, image))
    return symbols


def _combine_predictions(
    nn: Predictor, prediction: Symbol, located: LocatedSymbol, is_alone: bool
) -> Symbol:
    """Combine the `prediction` of `nn` with the line network's result in `located`."""
    symbol = replace(
        prediction, follows_space=located.follows_space, segment=located.original_segment
    )
    is_uncertain = bool(located.confidence < MIN_SEGMENTATION_CONFIDENCE)
    # The user may have taught `nn` a digit that the line network reads as a sign.
    overrides_sign = nn.metadata.get("has_corrections") and is_alone and not prediction.doubtful
    if is_read_as_sign(nn, located) and not overrides_sign:
        return replace(
            symbol,
            label=located.label,
            confidence=located.confidence,
            doubtful=is_uncertain,
            outputs=np.zeros_like(prediction.outputs),
            is_sign=True,
        )
    if prediction.label.isdigit() and (is_uncertain or located.label not in ("", prediction.label)):
        return replace(symbol, doubtful=True)
    return symbol


def classify_line(
    nn: Predictor,
    line: Sequence[LocatedSymbol],
    image_cache: NormalizationCache,
    scale: float,
    quarter_turns: int = 0,
) -> list[Symbol]:
    """Classify one line. A sign that `nn` has no class for retains the line network's label.

    Args:
        nn: The network that classifies.
        line: The symbols, which must not be empty.
        image_cache: Holds the images that segmentation has already normalised.
        scale: Multiplies the boxes, to undo the downscaling of a photo.
        quarter_turns: The rotation that segmentation applied, which is undone in the boxes.
    """
    input_format = get_input_format(nn)
    # The adjustments were selected by the pretrained network's scores, so they suit no other.
    uses_adjustments = _has_pretrained_weights(nn)
    images, boxes = [], []
    for symbol in line:
        segment = symbol.adjusted_segment if uses_adjustments else symbol.original_segment
        images.append(input_format.apply_tone(image_cache.get_image(segment, input_format)))
        boxes.append(rotate_segment(symbol.segment, -quarter_turns).get_box(scale))
    return [
        _combine_predictions(nn, prediction, located, is_alone=len(line) == 1)
        for prediction, located in zip(classify_images(nn, images, boxes), line, strict=True)
    ]
