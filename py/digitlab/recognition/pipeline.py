"""The entry points, which run preprocessing, segmentation and classification in order."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..nn import DigitlabError, Predictor
from ..nn.arrays import Array, create_shape_error, validate_numbers
from .classify.classifier import (
    classify_images,
    classify_line,
    compute_label_scores,
    get_pretrained_network,
)
from .classify.custom_symbols import find_custom_symbols, has_stronger_part
from .classify.normalize import NormalizationCache
from .classify.whole_image import merge_main_components, normalize_whole_image
from .geometry import Segment, merge_segments, rotate_segment
from .input_format import MNIST_FORMAT, get_input_format
from .preprocess.channels import split_channels
from .preprocess.foreground import extract_foreground
from .results import Reading, Symbol
from .segment.components import find_components
from .segment.located_symbol import LocatedSymbol
from .segment.page import Segmentation, segment_page, segment_photo

MAX_STROKE_COUNT = 2_000  # bounds the time; a full canvas has far fewer
MAX_SINGLE_SYMBOL_ASPECT = 1.3  # width over height; two symbols side by side are wider


class _PreprocessedImage(NamedTuple):
    foreground: Array  # including `margin`
    margin: int  # pixels
    downscale_factor: int


def _score_digits(image_cache: NormalizationCache, segments: Sequence[Segment]) -> Array:
    images = [image_cache.get_image(segment, MNIST_FORMAT) for segment in segments]
    return compute_label_scores(get_pretrained_network(), images)


def _has_custom_labels(nn: Predictor) -> bool:
    return not all(name.isdigit() for name in nn.names)


def _classifies_objects(nn: Predictor) -> bool:
    """Whether `nn` classifies objects, such as "cat" or "shirt", and not characters."""
    word_count = sum(len(name) != 1 for name in nn.names)
    return word_count >= len(nn.names) / 2 or get_input_format(nn).uses_whole_image


def _segment_input(
    segments: list[Segment],
    nn: Predictor,
    image: _PreprocessedImage | None,
    image_cache: NormalizationCache,
) -> Segmentation:
    score_digits = partial(_score_digits, image_cache)
    if _has_custom_labels(nn):
        segmentation = segment_page(segments, score_digits, retains_words=True)
        if custom := find_custom_symbols(segments, segmentation.symbols, nn, image_cache):
            return segment_page(segments, score_digits, retains_words=True, custom_symbols=custom)
        return segmentation
    if image is not None:
        return segment_photo(segments, image.foreground, image.margin, score_digits)
    return segment_page(segments, score_digits)


def _is_single_symbol(whole: Symbol, segmentation: Segmentation, reading: Reading) -> bool:
    """Whether the prediction for the `whole` input should replace the segmented `reading`."""
    if whole.doubtful or whole.label.isdigit():
        return False
    if len(whole.label) > 1:  # a drawing of an object, which the line network cuts into digits
        return True
    assert whole.segment is not None
    widest_part = max(symbol.segment.width for symbol in segmentation.symbols)
    max_width = MAX_SINGLE_SYMBOL_ASPECT * max(whole.segment.height, widest_part)
    return whole.segment.width < max_width and not has_stronger_part(whole, reading.digits)


def _read_segments(
    segments: list[Segment], nn: Predictor, image: _PreprocessedImage | None = None
) -> Reading:
    """Read pen strokes, or the connected components of `image`."""
    if not segments:
        return Reading([])
    image_cache = NormalizationCache()
    scale = 1 if image is None else image.downscale_factor

    def classify_whole_input() -> Symbol:
        merged = merge_segments(segments) if image is None else merge_main_components(segments)
        return classify_line(nn, [LocatedSymbol(merged)], image_cache, scale)[0]

    if _classifies_objects(nn):
        return Reading([[classify_whole_input()]])

    segmentation = _segment_input(segments, nn, image, image_cache)
    lines, left_out, quarter_turns = segmentation
    reading = Reading(
        rows=[classify_line(nn, line, image_cache, scale, quarter_turns) for line in lines],
        left_out=[rotate_segment(segment, -quarter_turns).get_box(scale) for segment in left_out],
    )
    is_divided = bool(lines) and len(segmentation.symbols) + len(left_out) > 1
    if is_divided and _has_custom_labels(nn):
        whole = classify_whole_input()
        if _is_single_symbol(whole, segmentation, reading):
            return Reading([[whole]])
    return reading


def _parse_strokes(strokes: Iterable[ArrayLike]) -> list[Segment]:
    """Validate `strokes`, skip empty ones, and join each that starts where the last one ended."""
    segments: list[Segment] = []
    for stroke in strokes:
        points = validate_numbers(stroke, "stroke").astype(float)
        if points.size == 0:
            continue
        if points.shape[1:] != (2,):
            raise create_shape_error("stroke", points.shape, "(points, 2)")
        if segments and (segments[-1].parts[0][-1] == points[0]).all():
            points = np.vstack([segments.pop().parts[0], points])
        segments.append(Segment.from_points(points))
    if len(segments) > MAX_STROKE_COUNT:
        raise DigitlabError(
            "too_many_strokes",
            "This drawing has {actual} strokes; the limit is {limit}.",
            actual=len(segments),
            limit=MAX_STROKE_COUNT,
        )
    return segments


def read_strokes(strokes: Iterable[ArrayLike], nn: Predictor | None = None) -> Reading:
    """Recognise the symbols of a drawing.

    Args:
        strokes: Each of shape (points, 2), with x to the right and y down, at any scale.
        nn: The network that classifies each symbol. The default is the pretrained one.

    Returns:
        The symbols by row, with boxes in the coordinates of `strokes`.

    Raises:
        DigitlabError: If a stroke has another shape or a non-finite value, if there are more than
            `MAX_STROKE_COUNT` strokes, or if `nn` does not take square images.
    """
    return _read_segments(_parse_strokes(strokes), nn or get_pretrained_network())


def read_image(pixels: ArrayLike, nn: Predictor | None = None) -> Reading:
    """Recognise the symbols in a photo, a scan or a screenshot.

    Args:
        pixels: Shape (height, width), or (height, width, 3 or 4) for RGB or RGBA.
        nn: The network that classifies each symbol. The default is the pretrained one.

    Returns:
        The symbols by row, with boxes in pixels of the image.

    Raises:
        DigitlabError: If `pixels` has another shape or a non-finite value, if the image is too
            large or has too many components, or if `nn` does not take square images.
    """
    nn = nn or get_pretrained_network()
    channels, downscale_factor = split_channels(pixels)
    height, width = channels[0].shape
    input_format = get_input_format(nn)
    if input_format.uses_whole_image:
        network_input = normalize_whole_image(channels, input_format)
        box = 0, 0, downscale_factor * width, downscale_factor * height
        return Reading([classify_images(nn, [network_input], [box])], foreground=network_input)

    foreground, margin = extract_foreground(channels)
    image = _PreprocessedImage(foreground, margin, downscale_factor)
    reading = _read_segments(find_components(foreground, margin), nn, image)
    unpadded = foreground[margin : margin + height, margin : margin + width]
    return replace(reading, foreground=unpadded)
