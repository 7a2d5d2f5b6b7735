"""Apply the syntax of numbers to located symbols: drop words and stray points, and find spaces.

Gaps are measured in symbol heights.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

from ..geometry import Segment, merge_segments
from .line_network import OTHER_LABEL
from .lines import estimate_symbol_height
from .located_symbol import DOUBTFUL_CONFIDENCE, LocatedSymbol

MAX_LETTER_GAP = 0.4  # a wider gap starts a new word
# A group is text if its letters exceed both the count and the fraction of its symbols.
MAX_WORD_LETTER_COUNT = 1  # a single letter among digits is probably a badly written digit
MAX_WORD_LETTER_FRACTION = 0.4  # under half, because letters such as o and l resemble digits
MAX_LINE_LETTER_COUNT = 3  # a short line has too few symbols to be dropped as a whole
MAX_LINE_LETTER_FRACTION = 0.7  # higher, so that a number after a short caption is retained

# A point without a digit before it, as in .25.
MAX_LEADING_POINT_GAP = 0.4  # a farther dot is a bullet or a speck
MIN_LEADING_POINT_DROP = 0.25  # symbol heights below the digit's centre: near the baseline

# A space is a gap above max(MIN_SPACE, SPACE_OFFSET + SPACE_PER_DIGIT_GAP * typical digit gap).
MIN_SPACE = 0.65  # about the width of a digit
SPACE_OFFSET = 0.4  # allows for the variation among gaps within a number
SPACE_PER_DIGIT_GAP = 2.3  # keeps widely but evenly spaced digits in one number
DIGIT_GAP_RANK_DIVISOR = 4  # the typical gap is the lower quartile, since the rest may be spaces

# A minus starts a new number, as in "3  -4", if it is much nearer to the digit on its right.
MIN_SPACE_BEFORE_MINUS = 1
SPACE_PER_GAP_AFTER_MINUS = 2

# A gap within this range of the threshold could be read either way, so it is doubtful.
AMBIGUOUS_SPACE_RANGE = -0.06, 0.12


def _estimate_digit_height(line: Sequence[LocatedSymbol]) -> float:
    digits = [symbol for symbol in line if not symbol.is_sign] or line
    return estimate_symbol_height([symbol.segment for symbol in digits]) or 1


def _compute_gaps(line: Sequence[LocatedSymbol]) -> list[float]:
    """Return the gap after each symbol of `line` except the last."""
    if not line:
        return []
    height = _estimate_digit_height(line)
    return [(right.segment.left - left.segment.right) / height for left, right in pairwise(line)]


def _split_into_words(line: Sequence[LocatedSymbol]) -> list[list[LocatedSymbol]]:
    words = [[symbol] for symbol in line[:1]]
    for gap, symbol in zip(_compute_gaps(line), line[1:], strict=True):
        if gap > MAX_LETTER_GAP:
            words.append([])
        words[-1].append(symbol)
    return words


def _is_text(symbols: Sequence[LocatedSymbol], max_count: int, max_fraction: float) -> bool:
    letter_count = sum(symbol.label == OTHER_LABEL for symbol in symbols)
    return letter_count > max(max_count, max_fraction * len(symbols))


def remove_words(line: Sequence[LocatedSymbol]) -> tuple[list[LocatedSymbol], list[Segment]]:
    """Remove the words from `line`. A lone letter among digits is retained as doubtful.

    Returns:
        The remaining symbols, and one segment for each removed word.
    """
    retained, removed = list[LocatedSymbol](), list[Segment]()
    is_text_line = _is_text(line, MAX_LINE_LETTER_COUNT, MAX_LINE_LETTER_FRACTION)
    for word in _split_into_words(line):
        if is_text_line or _is_text(word, MAX_WORD_LETTER_COUNT, MAX_WORD_LETTER_FRACTION):
            removed.append(merge_segments([symbol.segment for symbol in word]))
        else:
            retained += word
    for symbol in retained:
        if symbol.label == OTHER_LABEL:
            symbol.flag_as_doubtful()
    return retained, removed


def _is_leading_point(line: Sequence[LocatedSymbol], index: int, gaps: Sequence[float]) -> bool:
    """Whether the point `line[index]` is low and close before at least two digits."""
    following = line[index + 1 : index + 3]
    if len(following) < 2 or any(symbol.is_sign for symbol in following):
        return False
    min_y = following[0].segment.center_y + MIN_LEADING_POINT_DROP * _estimate_digit_height(line)
    return gaps[index] < MAX_LEADING_POINT_GAP and line[index].segment.center_y > min_y


def remove_stray_points(line: Sequence[LocatedSymbol]) -> tuple[list[LocatedSymbol], list[Segment]]:
    """Remove each point or comma that is neither between digits nor a leading point, as in .25.

    Returns:
        The remaining symbols of `line`, and the removed segments.
    """
    retained, removed = list[LocatedSymbol](), list[Segment]()
    gaps = _compute_gaps(line)
    for index, symbol in enumerate(line):
        follows_digit = bool(retained) and not retained[-1].is_sign
        precedes_digit = index + 1 < len(line) and not line[index + 1].is_sign
        if symbol.label not in (".", ",") or (follows_digit and precedes_digit):
            retained.append(symbol)
        elif _is_leading_point(line, index, gaps):
            symbol.confidence = DOUBTFUL_CONFIDENCE
            retained.append(symbol)
        else:
            removed.append(symbol.segment)
    return retained, removed


def _estimate_digit_gap(lines: Sequence[Sequence[LocatedSymbol]]) -> float:
    """Return the typical gap between two digits of one number."""
    gaps = sorted(
        gap
        for line in lines
        for (left, right), gap in zip(pairwise(line), _compute_gaps(line), strict=True)
        if not (left.is_sign or right.is_sign)
    )
    return max(gaps[len(gaps) // DIGIT_GAP_RANK_DIVISOR], 0) if gaps else 0


def detect_spaces(lines: Sequence[Sequence[LocatedSymbol]]) -> None:
    """Set `follows_space` on each symbol of `lines` whose gap is clearly wider than the others."""
    digit_threshold = max(
        MIN_SPACE, SPACE_OFFSET + SPACE_PER_DIGIT_GAP * _estimate_digit_gap(lines)
    )
    min_ambiguous_excess, max_ambiguous_excess = AMBIGUOUS_SPACE_RANGE
    for line in lines:
        gaps = [*_compute_gaps(line), inf]
        for index, (previous, symbol) in enumerate(pairwise(line)):
            if previous.is_sign or (symbol.is_sign and symbol.label != "-"):
                continue
            if symbol.label == "-":
                threshold = MIN_SPACE_BEFORE_MINUS + SPACE_PER_GAP_AFTER_MINUS * gaps[index + 1]
            else:
                threshold = digit_threshold
            excess = gaps[index] - threshold
            symbol.follows_space = excess > 0
            if min_ambiguous_excess < excess < max_ambiguous_excess:
                symbol.flag_as_doubtful()
