"""Segment a whole drawing or photo into lines of symbols."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...nn import DigitlabError
from ...nn.arrays import Array
from ..geometry import Segment, compute_box_distances, rotate_segment, stack_boxes
from ..preprocess.foreground import amplify_faint_strokes
from .components import find_components
from .lines import estimate_symbol_height, group_into_lines
from .located_symbol import HIGH_CONFIDENCE, DigitScorer, LocatedSymbol
from .numbers import detect_spaces, remove_stray_points, remove_words
from .symbols import segment_line

# A digit is "confirmed" if the line network's confidence is above this and the pretrained network
# agrees with `HIGH_CONFIDENCE`. Alternative segmentations are compared by their confirmed digits.
MIN_CONFIRMED_CONFIDENCE = 0.7

# Amplifying faint strokes also amplifies noise, so it must add confirmed digits.
MIN_ADDED_DIGIT_COUNT = 2  # one may be chance
MIN_ADDED_DIGIT_FRACTION = 0.4  # of the symbols that it adds

# A photo is also tried in rotation if few of its components are confirmed digits.
MAX_ROTATED_COMPONENT_COUNT = 600  # bounds the time, which rotation triples
MIN_UPRIGHT_FRACTION = 0.35  # confirmed digits per component; above this, it is upright
MIN_UPRIGHT_FRACTION_IF_WIDE = 0.9  # if most components are wide, as rotated digits are
# The rotated segmentation must reach all of these, because 0, 8 and bars are digits either way.
MIN_ROTATED_DIGIT_COUNT = 3  # confirmed digits
MIN_ROTATED_DIGIT_FRACTION = 0.5  # confirmed digits per symbol
MIN_ROTATED_DIGITS_PER_LINE = 1.5  # one upright line, when rotated, is a column of single digits
MIN_ROTATED_DIGIT_RATIO = 2  # to the best count so far, unless most components are wide

# An image with many symbols and few confirmed digits shows a texture, and not writing.
MIN_TEXTURE_SYMBOL_COUNT = 12  # fewer may be a few badly written digits
MAX_TEXTURE_DIGIT_FRACTION = 0.2  # random shapes resemble a digit about this often at most


class Segmentation(NamedTuple):
    """The symbols of a drawing or photo.

    Attributes:
        lines: The symbols of each line, top to bottom and left to right.
        left_out: The segments that belong to no symbol.
        quarter_turns: How often the input was rotated anticlockwise to give these coordinates.
    """

    lines: list[list[LocatedSymbol]]
    left_out: list[Segment]
    quarter_turns: int = 0

    @property
    def symbols(self) -> list[LocatedSymbol]:
        return [symbol for line in self.lines for symbol in line]


def _flag_nearest_symbols(symbols: Sequence[LocatedSymbol], left_out: Sequence[Segment]) -> None:
    """Flag the symbol nearest to each of `left_out`, which may have been part of the number."""
    if len(symbols) < 2 or not left_out:
        return
    boxes = stack_boxes([symbol.segment for symbol in symbols])
    for segment in left_out:
        symbols[int(compute_box_distances(segment, boxes).argmin())].flag_as_doubtful()


def segment_page(
    segments: Sequence[Segment],
    score_digits: DigitScorer,
    *,
    retains_words: bool = False,
    custom_symbols: Sequence[Segment] = (),
) -> Segmentation:
    """Group strokes or components into lines and symbols.

    Args:
        segments: The strokes or components, each with one part. It must not be empty.
        score_digits: Chooses among alternative cuts.
        retains_words: Whether letters are retained, for a network that has labels for them.
        custom_symbols: Groups of `segments` that each become one symbol, without segmentation.
    """
    custom_part_ids = {id(part) for symbol in custom_symbols for part in symbol.parts}

    def is_custom(segment: Segment) -> bool:
        return id(segment.parts[0]) in custom_part_ids

    ungrouped = [segment for segment in segments if not is_custom(segment)]
    segment_lines, left_out = group_into_lines([*ungrouped, *custom_symbols])
    lines = []
    for line in segment_lines:
        remaining = [segment for segment in line if not is_custom(segment)]
        symbols, unassigned = segment_line(remaining, score_digits) if remaining else ([], [])
        if custom := [LocatedSymbol(segment) for segment in line if is_custom(segment)]:
            symbols = sorted(symbols + custom, key=lambda symbol: symbol.segment.center_x)
        symbols, words = (symbols, []) if retains_words else remove_words(symbols)
        symbols, stray_points = remove_stray_points(symbols)
        _flag_nearest_symbols(symbols, unassigned + stray_points)
        left_out += unassigned + words + stray_points
        if symbols:
            lines.append(symbols)
    detect_spaces(lines)
    return Segmentation(lines, left_out)


def _count_confirmed_digits(segmentation: Segmentation, score_digits: DigitScorer) -> int:
    digits = [
        symbol
        for symbol in segmentation.symbols
        if symbol.label.isdigit() and symbol.confidence > MIN_CONFIRMED_CONFIDENCE
    ]
    if not digits:
        return 0
    scores = score_digits([digit.adjusted_segment for digit in digits])
    label_scores = scores[np.arange(len(digits)), [int(digit.label) for digit in digits]]
    return int(np.count_nonzero(label_scores > HIGH_CONFIDENCE))


class _Candidate(NamedTuple):
    """One of the alternative segmentations of a photo."""

    components: list[Segment]  # before any rotation
    segmentation: Segmentation
    confirmed_count: int


def _create_candidate(
    components: list[Segment], score_digits: DigitScorer, quarter_turns: int = 0
) -> _Candidate:
    rotated = [rotate_segment(component, quarter_turns) for component in components]
    segmentation = segment_page(rotated, score_digits)._replace(quarter_turns=quarter_turns)
    return _Candidate(components, segmentation, _count_confirmed_digits(segmentation, score_digits))


def _try_amplification(
    best: _Candidate, foreground: Array, margin: int, score_digits: DigitScorer
) -> _Candidate:
    """Return the segmentation with faint strokes amplified if it is better, or else `best`."""
    amplified = amplify_faint_strokes(foreground, estimate_symbol_height(best.components))
    if amplified is None:
        return best
    try:
        components = find_components(amplified, margin)
    except DigitlabError:  # amplified noise exceeded the limit on components
        return best
    if not components:
        return best
    candidate = _create_candidate(components, score_digits)
    added_symbol_count = len(candidate.segmentation.symbols) - len(best.segmentation.symbols)
    min_gain = max(MIN_ADDED_DIGIT_COUNT, MIN_ADDED_DIGIT_FRACTION * added_symbol_count)
    return candidate if candidate.confirmed_count - best.confirmed_count >= min_gain else best


def _try_rotations(best: _Candidate, score_digits: DigitScorer) -> _Candidate:
    """Return the segmentation after a quarter turn left or right if it is better than `best`."""
    components = best.components
    wide_count = sum(component.width > component.height for component in components)
    is_mostly_wide = wide_count > len(components) / 2
    min_upright_fraction = MIN_UPRIGHT_FRACTION_IF_WIDE if is_mostly_wide else MIN_UPRIGHT_FRACTION
    is_upright = best.confirmed_count >= min_upright_fraction * len(components)
    if is_upright or len(components) >= MAX_ROTATED_COMPONENT_COUNT:
        return best
    min_ratio = 1 if is_mostly_wide else MIN_ROTATED_DIGIT_RATIO
    for quarter_turns in 1, 3:
        candidate = _create_candidate(components, score_digits, quarter_turns)
        min_count = max(
            MIN_ROTATED_DIGIT_COUNT,
            min_ratio * best.confirmed_count + 1,
            MIN_ROTATED_DIGIT_FRACTION * len(candidate.segmentation.symbols),
            MIN_ROTATED_DIGITS_PER_LINE * len(candidate.segmentation.lines),
        )
        if candidate.confirmed_count >= min_count:
            best = candidate
    return best


def segment_photo(
    components: list[Segment], foreground: Array, margin: int, score_digits: DigitScorer
) -> Segmentation:
    """Segment a photo, which may also have faint writing, be rotated or show only a texture.

    Args:
        components: The result of `find_components(foreground, margin)`. It must not be empty.
        foreground: From 0 to 1, shape (height, width).
        margin: The padding in pixels that `foreground` includes.
        score_digits: Chooses among alternative cuts and segmentations.
    """
    best = _create_candidate(components, score_digits)
    best = _try_amplification(best, foreground, margin, score_digits)
    best = _try_rotations(best, score_digits)
    segmentation, symbols = best.segmentation, best.segmentation.symbols
    has_few_digits = best.confirmed_count < MAX_TEXTURE_DIGIT_FRACTION * len(symbols)
    if has_few_digits and len(symbols) >= MIN_TEXTURE_SYMBOL_COUNT:
        left_out = [symbol.segment for symbol in symbols] + segmentation.left_out
        return segmentation._replace(lines=[], left_out=left_out)
    return segmentation
