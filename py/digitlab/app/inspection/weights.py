"""A network's weights as images."""

from math import ceil, isqrt
from typing import Literal, TypedDict

import numpy as np

from ...nn import Conv
from ...nn.arrays import Array
from ...nn.serialization.layer_config import format_layer
from ..images import ByteImage, encode_signed_image
from ..protocol import endpoint
from ..session import Session

UNITS_PER_PAGE = 128
UNITS_PER_ROW = 16
MAX_FILTER_COUNT = 32
MAX_CHANNEL_COUNT = 16
# A tile reaches full colour at this fraction of its largest weight.
SATURATION_FRACTION = 0.8


class KernelGrid(TypedDict):
    """One layer's kernels, with a column for each filter and a row for each input channel."""

    layer_name: str
    image: ByteImage
    filter_count: int
    channel_count: int


class ConvWeightImages(TypedDict):
    kind: Literal["conv"]
    layers: list[KernelGrid]


class DenseWeightImages(TypedDict):
    """One page of the first layer's units."""

    kind: Literal["dense"]
    image: ByteImage
    page_index: int
    page_count: int
    first_unit_index: int
    page_unit_count: int
    total_unit_count: int


def _encode_tile_grid(weights: Array, column_count: int) -> ByteImage:
    """Encode each row of `weights`, of shape (tiles, side²), as a square with its own scale."""
    tile_count, side = len(weights), isqrt(weights[0].size)
    squares = np.ascontiguousarray(weights).reshape(tile_count, side, side)
    max_magnitudes = np.abs(squares).max(axis=(1, 2), keepdims=True)
    row_count = ceil(tile_count / column_count)
    padded_side = side + 2  # a border of one pixel
    tiles = np.zeros((row_count * column_count, padded_side, padded_side), np.float32)
    tiles[:tile_count, 1:-1, 1:-1] = squares / np.where(max_magnitudes > 0, max_magnitudes, 1)
    grid = tiles.reshape(row_count, column_count, padded_side, padded_side).swapaxes(1, 2)
    return encode_signed_image(grid.reshape(row_count * padded_side, -1), SATURATION_FRACTION)


def _create_kernel_grid(layer: Conv, w: Array) -> KernelGrid:
    kernels = layer.get_kernels(w)[:MAX_FILTER_COUNT, :MAX_CHANNEL_COUNT]
    filter_count, channel_count = kernels.shape[:2]
    tiles = kernels.swapaxes(0, 1).reshape(-1, layer.size**2)
    return {
        "layer_name": format_layer(layer),
        "image": _encode_tile_grid(tiles, filter_count),
        "filter_count": filter_count,
        "channel_count": channel_count,
    }


@endpoint
def get_weight_images(
    session: Session, network_id: str, page_index: int
) -> ConvWeightImages | DenseWeightImages:
    """Return the kernels of every convolution or, without any, a page of first-layer units.

    A `page_index` past the end selects the last page.
    """
    nn = session.get_network(network_id)
    grids = [_create_kernel_grid(layer, w) for layer, w in nn.stack if isinstance(layer, Conv)]
    if grids:
        return ConvWeightImages(kind="conv", layers=grids)

    total_unit_count = len(nn.w[0])
    page_count = ceil(total_unit_count / UNITS_PER_PAGE)
    page_index = min(page_index, page_count - 1)
    first_unit_index = page_index * UNITS_PER_PAGE
    weights = nn.w[0][first_unit_index : first_unit_index + UNITS_PER_PAGE, 1:]
    input_count = weights.shape[1]
    if isqrt(input_count) ** 2 == input_count:
        image = _encode_tile_grid(weights, UNITS_PER_ROW)
    else:  # a custom layer changed the shape of the input
        image = encode_signed_image(weights)
    return DenseWeightImages(
        kind="dense",
        image=image,
        page_index=page_index,
        page_count=page_count,
        first_unit_index=first_unit_index,
        page_unit_count=len(weights),
        total_unit_count=total_unit_count,
    )
