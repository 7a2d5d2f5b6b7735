"""Find the symbols of a network's non-digit labels.

The line network knows only digits and signs, so it would split "%" into two or three digits.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ...nn import Predictor
from ...nn.arrays import Array
from ..geometry import Segment, merge_segments, stack_boxes
from ..input_format import get_input_format
from ..results import Symbol
from ..segment.components import find_components
from ..segment.line_image import LineImage
from ..segment.line_network import SIGNS, detect_symbols
from ..segment.lines import group_into_lines
from ..segment.located_symbol import HIGH_CONFIDENCE, LocatedSymbol
from .classifier import classify_images, is_read_as_sign
from .normalize import NormalizationCache

MIN_OVERLAP = 0.3  # fraction of the smaller bounding box's side; adjacent symbols overlap less
MAX_GROUP_COUNT = 4  # horizontally separate groups in one symbol; bounds the candidate count

# Fractions of a candidate's height.
MAX_GAP = 0.35  # a wider gap separates two symbols
MAX_WIDTH = 1.5  # a wider candidate is probably several symbols
MAX_FRAGMENT_HEIGHT = 0.6  # a taller part can be a symbol of its own

MIN_CONFIDENCE_AMONG_DIGITS = 0.5  # score; below this, the candidate may well be a digit


def _group_overlapping_segments(segments: Sequence[Segment], axes: list[int]) -> list[Segment]:
    """Merge segments whose boxes overlap along all `axes` (0 is x), and sort by left edge."""
    if not segments:
        return []
    boxes = stack_boxes(segments)
    starts, ends = boxes[:2][axes], boxes[2:][axes]
    group_ids = np.arange(len(segments))
    for index in range(len(segments)):
        start, end = starts[:, [index]], ends[:, [index]]
        overlap = np.minimum(ends, end) - np.maximum(starts, start)
        is_linked = (overlap >= MIN_OVERLAP * np.minimum(ends - starts, end - start)).all(axis=0)
        group_ids[(group_ids[:, None] == group_ids[is_linked]).any(axis=1)] = index
    groups = [
        merge_segments(list(compress(segments, group_ids == group_id)))
        for group_id in sorted(set(group_ids.tolist()))
    ]
    return sorted(groups, key=lambda group: group.left)


def _list_candidates(groups: Sequence[Segment]) -> dict[range, Segment]:
    """Return each group and each compact run of adjacent groups, keyed by its range of indices."""
    candidates = {}
    for start, merged in enumerate(groups):
        candidates[range(start, start + 1)] = merged
        widest_gap = 0.0
        for index in range(start + 1, min(start + MAX_GROUP_COUNT, len(groups))):
            widest_gap = max(widest_gap, groups[index].left - merged.right)
            merged = merge_segments([merged, groups[index]])
            if widest_gap < MAX_GAP * merged.height and merged.width < MAX_WIDTH * merged.height:
                candidates[range(start, index + 1)] = merged
    return candidates


def _compute_log_margin(prediction: Symbol) -> float:
    """Return the log ratio of the two highest scores. Unlike a score, it does not saturate."""
    second, best = np.log(np.maximum(np.sort(prediction.outputs)[-2:].astype(float), 1e-40))
    return float(best - second)


def has_stronger_part(whole: Symbol, parts: Sequence[Symbol]) -> bool:
    """Return whether one of `parts` is a full-size non-digit with at least `whole`'s margin."""
    width, height = np.subtract(whole.box[2:], whole.box[:2])
    return any(
        not part.label.isdigit()
        and part.box[3] - part.box[1] > MAX_FRAGMENT_HEIGHT * min(width, height)
        and _compute_log_margin(part) >= _compute_log_margin(whole)
        for part in parts
    )


def _is_number_notation(
    candidate: Segment, symbols: Sequence[LocatedSymbol], nn: Predictor
) -> bool:
    """Whether the line network's `symbols` explain `candidate` as signs or as several digits."""
    contained = [
        symbol
        for symbol in symbols
        if candidate.left <= symbol.segment.center_x <= candidate.right
        and candidate.top <= symbol.segment.center_y <= candidate.bottom
    ]
    sign_count = sum(is_read_as_sign(nn, symbol) for symbol in contained)
    digit_count = sum(
        symbol.label.isdigit()
        and symbol.label in nn.names
        and symbol.confidence > HIGH_CONFIDENCE
        and symbol.segment.height > MAX_FRAGMENT_HEIGHT * candidate.height
        for symbol in contained
    )
    return sign_count + digit_count == len(contained) and (sign_count > 0 or digit_count > 1)


def _select_candidates(
    groups: Sequence[Segment],
    symbols: Sequence[LocatedSymbol],
    nn: Predictor,
    image_cache: NormalizationCache,
) -> list[Segment]:
    """Return the disjoint candidates of one line to which `nn` gives a non-digit label."""
    input_format = get_input_format(nn)
    candidates = _list_candidates(groups)
    images = [
        input_format.apply_tone(image_cache.get_image(candidate, input_format))
        for candidate in candidates.values()
    ]
    boxes = [candidate.get_box() for candidate in candidates.values()]
    predictions = dict(zip(candidates, classify_images(nn, images, boxes), strict=True))
    has_digit_labels = any(name.isdigit() for name in nn.names)

    selected: list[range] = []
    for span in sorted(candidates, key=len):
        candidate, prediction = candidates[span], predictions[span]
        if prediction.label.isdigit() or _is_number_notation(candidate, symbols, nn):
            continue
        may_be_several = len(span) > 1 or candidate.width > MAX_WIDTH * candidate.height
        may_be_digit = has_digit_labels and prediction.confidence < MIN_CONFIDENCE_AMONG_DIGITS
        if prediction.doubtful and (may_be_several or may_be_digit):
            continue
        overlapped = [other for other in selected if set(other) & set(span)]
        if not has_stronger_part(prediction, [predictions[other] for other in overlapped]):
            selected = [other for other in selected if other not in overlapped] + [span]
    return [candidates[span] for span in selected]


def find_custom_symbols(
    segments: Sequence[Segment],
    symbols: Sequence[LocatedSymbol],
    nn: Predictor,
    image_cache: NormalizationCache,
) -> list[Segment]:
    """Find the groups of `segments` to which `nn` gives a non-digit label.

    Args:
        segments: All strokes or components of the input.
        symbols: The line network's segmentation of the same segments.
        nn: A network with at least one label that is not a digit.
        image_cache: Holds the images that have already been normalised.

    Returns:
        One merged segment for each such symbol.
    """
    lines, _ = group_into_lines(_group_overlapping_segments(segments, axes=[0, 1]))
    custom_symbols = []
    for line in lines:
        if groups := _group_overlapping_segments(line, axes=[0]):
            custom_symbols += _select_candidates(groups, symbols, nn, image_cache)
    return custom_symbols


def find_similar_sign(image: Array) -> str:
    """Return the sign that the line network reads in a normalised 28x28 `image`, if any."""
    components = find_components(image, margin=1)  # a margin turns off the removal of page edges
    if not components:
        return ""
    detections = detect_symbols(LineImage(components).pixels)
    labels = [detection.best_known_label for detection in detections]
    return labels[0] if len(labels) == 1 and labels[0] in SIGNS else ""
