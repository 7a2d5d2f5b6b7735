"""Refine the line network's detections with the pretrained network's scores."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ...nn.arrays import Array
from ..geometry import Segment, merge_segments
from .line_image import LineImage
from .line_network import OTHER_LABEL, Detection
from .located_symbol import DOUBTFUL_CONFIDENCE, HIGH_CONFIDENCE, DigitScorer, LocatedSymbol

# A horizontal bar of = or ÷ is wider than the sum of these two terms.
BAR_WIDTH_PER_HEIGHT = 2  # multiples of its own height, which excludes slanted strokes
BAR_WIDTH_PER_SIGN_WIDTH = 0.4  # fraction of the whole sign's width, which excludes dots

MIN_DIGIT_PROBABILITY = 0.03  # summed over the digits; below this, no variant could change that
MAX_SIGN_HEIGHT = 0.6  # symbol heights; a shorter sign cannot be a misread digit

# The variants that are tried for an uncertain symbol.
# Left and right margins of a cut, in pixels of the line image. Positive margins widen it.
CUT_MARGINS = (*product((-2, 2.5), repeat=2), (-4.5, -4.5))
MIN_MAIN_PART_SIZE = 0.4  # fraction of the symbol's size; smaller parts may be stray marks
# Horizontal scale, vertical scale and shear, which bring wide, tall or slanted digits near MNIST's.
RESHAPINGS = (0.7, 1, 0), (0.4, 1, 0), (1, 0.75, 0), (0.9, 1, 0.3), (0.9, 1, -0.25)

# A variant's joint score for a digit is the product of the two networks' probabilities.
PROBABILITY_FLOOR = 0.01  # added to the line network's, so that it cannot veto a digit
VARIANT_WEIGHT = 0.6  # factor; the unmodified symbol wins unless a variant is clearly better
# A digit replaces a non-digit label if weight * joint score * score^exponent reaches the label's
# confidence. The exponent restricts this to digits of which the pretrained network is certain.
OVERRIDE_WEIGHT = 8
OVERRIDE_EXPONENT = 4

# The line network's probability of the selected digit.
MIN_PLAUSIBLE_PROBABILITY = 0.05  # below this, the networks disagree and the confidence is 0
MIN_CONFIRMED_PROBABILITY = 0.25  # above this, the pretrained network has resolved a tie

# Merging two adjacent symbols into one digit.
MAX_MERGED_CONFIDENCE = 0.97  # two symbols that are both above this are never merged
MAX_DETACHED_CONFIDENCE = 0.7  # below this, they may be merged even if they do not overlap
MAX_DETACHED_GAP = 0.15  # fraction of the merged height: a pen that was lifted within a digit
MAX_MERGED_ASPECT = 1.2  # width over height; two real digits are wider
MIN_MERGED_SCORE = 0.85  # the pretrained network's score for the merged digit
MIN_REJOINED_SCORE = 0.55  # lower if both were cut from pen strokes, which rarely join two digits


class SymbolRegion(NamedTuple):
    """The segments of one detection.

    Attributes:
        exclusive_segments: Those that belong to it entirely.
        shared_segments: Those of which it gets the part from `start` to `end`.
        start: In pixels of the line image, or minus infinity.
        end: In pixels of the line image, or infinity.
    """

    exclusive_segments: list[Segment]
    shared_segments: list[Segment]
    start: float
    end: float


class Variant(NamedTuple):
    segment: Segment  # in input coordinates
    network_input: Segment  # the same, or a reshaped copy
    is_filtered: bool = False  # whether small parts were removed


def _cut_region(
    region: SymbolRegion, line_image: LineImage, left_margin: float = 0, right_margin: float = 0
) -> list[Segment]:
    """Return the segments of `region`, with the shared ones clipped to its range plus margins."""
    segments = list(region.exclusive_segments)
    for shared in region.shared_segments:
        (points,) = shared.parts
        x = line_image.project_points(points)
        is_inside = (x >= region.start - left_margin) & (x < region.end + right_margin)
        if shared.has_pen_strokes:  # a stroke splits wherever it crosses the cut
            runs = np.split(points, np.flatnonzero(np.diff(is_inside)) + 1)
            first_inside_index = 0 if is_inside[0] else 1
            segments += [Segment.from_points(run) for run in runs[first_inside_index::2]]
        elif is_inside.any():
            segments.append(Segment.from_points(points[is_inside]))
    return segments


def _reshape_segment(segment: Segment, scale_x: float, scale_y: float, shear: float) -> Segment:
    parts = []
    for part in segment.parts:
        x, y = part[:, 0] - segment.left, part[:, 1] - segment.top
        points = np.column_stack([scale_x * (x + shear * y), scale_y * y])
        if not segment.has_pen_strokes:
            points = np.column_stack([points.round(), part[:, 2]])
        parts.append(Segment.from_points(points))
    return merge_segments(parts)


def _correct_sign_label(detection: Detection, parts: Sequence[Segment]) -> str:
    """Correct a label by counting `parts`, which the line image is too coarse to separate."""
    if detection.label in "-.=÷":
        width_term = BAR_WIDTH_PER_SIGN_WIDTH * merge_segments(parts).width
        bar_count = sum(
            part.width > BAR_WIDTH_PER_HEIGHT * part.height + width_term for part in parts
        )
        if len(parts) == 2 and bar_count == 2:
            return "="
        if len(parts) == 3 and bar_count == 1:
            return "÷"
    if detection.label == OTHER_LABEL and detection.best_known_label == "×" and len(parts) == 2:
        return "×"
    return detection.label


def _create_variants(
    parts: Sequence[Segment], region: SymbolRegion, line_image: LineImage
) -> list[Variant]:
    """Return the symbol made of `parts` with other cuts, without small parts, and reshaped."""
    variants = []
    for margins in CUT_MARGINS if region.shared_segments else ():
        if cut_parts := _cut_region(region, line_image, *margins):
            cut_segment = merge_segments(cut_parts)
            variants.append(Variant(cut_segment, cut_segment))
    segment = merge_segments(parts)
    if main_parts := [part for part in parts if part.size > MIN_MAIN_PART_SIZE * segment.size]:
        filtered = merge_segments(main_parts)
        variants.append(Variant(filtered, filtered, is_filtered=True))
    for reshaping in RESHAPINGS:
        variants.append(Variant(segment, _reshape_segment(segment, *reshaping)))
    return variants


def _compute_digit_confidence(detection: Detection, digit: int) -> float:
    """Return the confidence in `detection` once the pretrained network has selected `digit`."""
    probabilities = detection.digit_probabilities
    if probabilities[digit] <= MIN_PLAUSIBLE_PROBABILITY:
        return 0.0
    if detection.label.isdigit() and probabilities[digit] > MIN_CONFIRMED_PROBABILITY:
        # Only the uncertainty about whether this is a digit at all remains.
        return detection.confidence * float(probabilities.sum() / probabilities.max())
    return detection.confidence


def _select_variant(
    detection: Detection, variants: Sequence[Variant], scores: Array
) -> LocatedSymbol:
    """Select by joint score. `scores` has shape (variants, 10), and variant 0 is unmodified."""
    unmodified = variants[0].segment
    weights = np.full((len(variants), 1), VARIANT_WEIGHT)
    weights[0] = 1
    joint_scores = scores * (detection.digit_probabilities + PROBABILITY_FLOOR) * weights
    index, digit = divmod(int(joint_scores.argmax()), 10)
    support = OVERRIDE_WEIGHT * joint_scores.max() * scores[index, digit] ** OVERRIDE_EXPONENT
    if not detection.label.isdigit() and support < detection.confidence:
        return LocatedSymbol(unmodified, detection.label, detection.confidence)
    best = variants[index]
    return LocatedSymbol(
        best.segment,
        str(digit),
        _compute_digit_confidence(detection, digit),
        variant=best.network_input,
        unfiltered=unmodified if best.is_filtered else None,
    )


def refine_symbol(
    detection: Detection, region: SymbolRegion, line_image: LineImage, score_digits: DigitScorer
) -> LocatedSymbol | None:
    """Cut out one symbol, and select the variant and label on which both networks agree most.

    Args:
        detection: The line network's result for the symbol.
        region: The segments that are assigned to `detection`.
        line_image: The line that contains the symbol.
        score_digits: Scores the variants.

    Returns:
        The symbol, or None if `region` contains no points.
    """
    parts = _cut_region(region, line_image)
    if not parts:
        return None
    segment = merge_segments(parts)
    label = _correct_sign_label(detection, parts)
    if label != detection.label:
        return LocatedSymbol(segment, label, DOUBTFUL_CONFIDENCE)
    symbol = LocatedSymbol(segment, label, detection.confidence)
    is_short_sign = symbol.is_sign and segment.height < MAX_SIGN_HEIGHT * line_image.symbol_height
    if is_short_sign or detection.digit_probabilities.sum() < MIN_DIGIT_PROBABILITY:
        return symbol

    variants = [Variant(segment, segment)]
    scores = score_digits([segment])
    if scores[0, detection.digit_probabilities.argmax()] < HIGH_CONFIDENCE:
        variants += _create_variants(parts, region, line_image)
        scores = score_digits([variant.network_input for variant in variants])
    return _select_variant(detection, variants, scores)


def _try_merge_pair(
    left: LocatedSymbol, right: LocatedSymbol, score_digits: DigitScorer
) -> LocatedSymbol | None:
    """Return `left` and `right` as one digit, or None if they are separate symbols."""
    confidence = min(left.confidence, right.confidence)
    is_separate_point = right.label in ".," and not right.is_cut
    if confidence >= MAX_MERGED_CONFIDENCE or is_separate_point:
        return None
    merged = merge_segments([left.segment, right.segment])
    max_gap = MAX_DETACHED_GAP * merged.height if confidence < MAX_DETACHED_CONFIDENCE else 0
    is_near = right.segment.get_horizontal_overlap(left.segment) > -max_gap
    if not (is_near and merged.width < MAX_MERGED_ASPECT * merged.height):
        return None
    scores = score_digits([merged])[0]
    is_rejoined = left.is_cut and right.is_cut and merged.has_pen_strokes
    min_score = MIN_REJOINED_SCORE if is_rejoined else max(MIN_MERGED_SCORE, confidence)
    if scores.max() <= min_score:
        return None
    unfiltered = merge_segments([left.original_segment, right.original_segment])
    # The more confident the separate symbols were, the less confident the merged one is.
    return LocatedSymbol(merged, str(scores.argmax()), 1 - confidence / 2, unfiltered=unfiltered)


def merge_split_digits(
    symbols: Sequence[LocatedSymbol], score_digits: DigitScorer
) -> list[LocatedSymbol]:
    """Merge uncertain neighbours among `symbols` that `score_digits` recognises as one digit."""
    result = list(symbols[:1])
    for symbol in symbols[1:]:
        if merged := _try_merge_pair(result[-1], symbol, score_digits):
            result[-1] = merged
        else:
            result.append(symbol)
    return result
