"""Normalise an image that shows a single symbol or object, without dividing it into symbols."""

from itertools import compress

import numpy as np

from ...imaging import estimate_background, resize_to_square
from ...nn.arrays import Array
from ..geometry import Segment, compute_box_distances, merge_segments, stack_boxes
from ..input_format import InputFormat
from ..preprocess.channels import average_channels
from ..preprocess.foreground import extract_foreground
from ..segment.components import LOW_THRESHOLD, find_components, render_components
from .normalize import normalize_foreground

MIN_MAIN_AREA = 0.15  # fraction of the largest component's pixels; smaller ones may be specks
MAX_DETACHED_DISTANCE = 0.4  # fraction of the main components' size; includes the dot of an i

BORDER_TOLERANCE = 2  # pixels from the border within which a component touches it
MAX_BORDER_BAND_THICKNESS = 0.25  # fraction of the image; a thicker one may be a cropped symbol

MIN_LIGHT_BACKGROUND = 0.5  # intensity; a background above mid-grey is inverted


def merge_main_components(components: list[Segment]) -> Segment:
    """Merge the large `components` with the small ones near them, and drop distant specks."""
    areas = np.array([len(component.parts[0]) for component in components])
    main = merge_segments(list(compress(components, areas > MIN_MAIN_AREA * areas.max())))
    distances = compute_box_distances(main, stack_boxes(components))
    return merge_segments(list(compress(components, distances < MAX_DETACHED_DISTANCE * main.size)))


def crop_to_foreground(foreground: Array) -> Array:
    """Crop `foreground`, shape (height, width), to its strokes. A blank one is returned as is."""
    rows = np.flatnonzero(foreground.max(axis=1) > LOW_THRESHOLD)
    columns = np.flatnonzero(foreground.max(axis=0) > LOW_THRESHOLD)
    if len(rows) == 0:
        return foreground
    return foreground[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def _is_border_band(component: Segment, height: int, width: int) -> bool:
    """Whether `component` is a shadow or a desk along one entire side of the image."""
    border_distances = (
        component.left,
        component.top,
        width - 1 - component.right,
        height - 1 - component.bottom,
    )
    touched_side_count = sum(distance < BORDER_TOLERANCE for distance in border_distances)
    thickness = min(component.width / width, component.height / height)
    return touched_side_count == 3 and thickness < MAX_BORDER_BAND_THICKNESS


def extract_centered_foreground(channels: list[Array], input_format: InputFormat) -> Array:
    """Normalise all the writing in an image as one symbol.

    Args:
        channels: One or three arrays from 0 to 1, each of shape (height, width).
        input_format: Gives the size of the result and of the symbol in it.

    Returns:
        A light-on-black image from 0 to 1, shape (side, side).
    """
    foreground, margin = extract_foreground(channels)
    components = find_components(foreground, margin)
    if not components:  # a shape that cannot be a digit, such as a minus, may still be a class
        return normalize_foreground(crop_to_foreground(foreground), input_format)
    height, width = channels[0].shape
    inner = [component for component in components if not _is_border_band(component, height, width)]
    symbol = merge_main_components(inner or components)
    return normalize_foreground(render_components(symbol), input_format)


def resize_photo(channels: list[Array], side: int) -> Array:
    """Return the mean of `channels`, padded to a square and resized to shape (side, side)."""
    return resize_to_square(average_channels(channels), side)


def normalize_whole_image(channels: list[Array], input_format: InputFormat) -> Array:
    """Resize an image, including its background, and match the tone of `input_format`.

    Args:
        channels: One or three arrays from 0 to 1, each of shape (height, width).
        input_format: The format of a network that classifies whole images.

    Returns:
        The network's input, shape (side, side).
    """
    image = resize_photo(channels, input_format.side)
    if input_format.gain:
        return input_format.center_intensity(image)
    background_level = estimate_background(image)
    if background_level > MIN_LIGHT_BACKGROUND:
        image = np.maximum(1 - image / background_level, 0)
    return input_format.apply_tone(image)
