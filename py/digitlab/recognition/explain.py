"""Explanations of a prediction: saliency, similar training examples, and the effect of centring."""

import numpy as np

from ..imaging import create_resampling_matrix, estimate_background
from ..nn import NN, Dataset
from ..nn.arrays import Array, convert_to_floats
from .geometry import Box
from .input_format import MNIST_FORMAT, InputFormat, get_input_format
from .results import Symbol

INTEGRATION_STEP_COUNT = 16  # midpoints between the blank image and the input
SIMILARITY_CHUNK_SIZE = 512  # examples that are converted to floats at a time, to bound memory

STROKE_THRESHOLD = 0.3  # fraction of the peak intensity that bounds a normalised symbol
MAX_TILE_SIZE = 2.5  # multiples of the symbol's size; in a larger tile it would be illegible


def compute_integrated_gradients(nn: NN, image: Array, label_index: int) -> Array:
    """Attribute a label's logit, minus the mean logit, to the pixels of an image.

    The gradient is averaged along the straight path from a blank image to `image`, and multiplied
    by their difference. The attributions sum to about the change of that logit along the path.

    Args:
        nn: The network.
        image: Its input, shape (side, side).
        label_index: The index in `nn.names` of the label to explain.

    Returns:
        Shape (side, side), positive where a pixel supports the label.
    """
    baseline = get_input_format(nn).blank_image.reshape(-1, 1)
    difference = (image.reshape(-1, 1) - baseline).astype(nn.dtype)
    alphas = (np.arange(INTEGRATION_STEP_COUNT, dtype=nn.dtype) + 0.5) / INTEGRATION_STEP_COUNT
    trace = nn.run_forward(baseline + difference * alphas)

    output_count = nn.output_size
    if output_count > 1:
        logit_weights = np.eye(output_count)[:, [label_index]] - 1 / output_count
    else:  # a single logit supports label 1 and opposes label 0
        logit_weights = np.array([[2.0 * label_index - 1]])
    gradient = np.repeat(logit_weights, INTEGRATION_STEP_COUNT, axis=1).astype(nn.dtype)
    for (layer, w), cache in reversed(list(zip(nn.stack, trace.caches, strict=True))):
        gradient = layer.backward(w, cache, gradient)
    return np.reshape(gradient.mean(axis=1, keepdims=True) * difference, image.shape)


def find_nearest_examples(image: Array, data: Dataset, count: int) -> list[int]:
    """Return the indices of the `count` examples of `data` most cosine-similar to `image`."""
    baseline = get_input_format(data).blank_image.ravel()
    query = image.ravel().astype(np.float32) - baseline
    similarities = []
    for start in range(0, len(data), SIMILARITY_CHUNK_SIZE):
        chunk = data.inputs[start : start + SIMILARITY_CHUNK_SIZE]
        examples = convert_to_floats(chunk, np.float32) - baseline
        norms = np.sqrt((examples * examples) @ np.ones_like(query) + 1e-9)
        similarities.append(examples @ query / norms)
    return [int(index) for index in np.argsort(-np.concatenate(similarities))[:count]]


def _compute_position_in_tile(symbol_box: Box, page_box: Box, axis: int, tile_size: float) -> float:
    """Return the symbol's centre along `axis` (0 is x) as a fraction of the tile that it is in."""
    start, end = symbol_box[axis], symbol_box[axis + 2]
    page_length = page_box[axis + 2] - page_box[axis]
    tile_count = max(1, round(page_length / tile_size))
    center = (start + end) / 2 - page_box[axis]
    min_position = min((end - start) / tile_size / 2, 0.5)  # keeps the symbol inside the tile
    return min(max((center * tile_count / page_length) % 1, min_position), 1 - min_position)


def render_uncentered(
    symbol: Symbol, page_box: Box, input_format: InputFormat = MNIST_FORMAT
) -> Array:
    """Render a symbol at its size and position on the page, as if the page were only resized.

    A page that is wide, or much larger than the symbol, is first divided into square tiles.

    Args:
        symbol: A recognised symbol.
        page_box: The extent of the canvas or photo, in the coordinates of `symbol.box`.
        input_format: The format of the network that classified `symbol`.

    Returns:
        An input for that network, shape (side, side).
    """
    side = input_format.side
    foreground = np.abs(symbol.image - estimate_background(symbol.image))
    foreground /= max(float(foreground.max()), 1e-6)
    columns = np.flatnonzero(foreground.max(axis=0) > STROKE_THRESHOLD)
    rows = np.flatnonzero(foreground.max(axis=1) > STROKE_THRESHOLD)
    if len(columns) == 0:
        return symbol.image

    left, top, right, bottom = symbol.box
    page_left, page_top, page_right, page_bottom = page_box
    size_on_page = max(right - left, bottom - top, 1e-9)
    tile_size = min(page_right - page_left, page_bottom - page_top, MAX_TILE_SIZE * size_on_page)
    size_in_image = max(np.ptp(columns), np.ptp(rows)) + 1
    step = float(size_in_image / size_on_page * tile_size / side)

    def create_axis_weights(axis: int, indices: Array) -> Array:
        position = _compute_position_in_tile(symbol.box, page_box, axis, tile_size)
        center = (indices[0] + indices[-1] + 1) / 2
        return create_resampling_matrix(side, float(center - position * side * step), step, side)

    image = create_axis_weights(1, rows) @ foreground @ create_axis_weights(0, columns).T
    return input_format.apply_tone(image / max(float(image.max()), 1e-6))
