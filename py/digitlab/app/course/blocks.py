"""Serialises the blocks of `digitlab.course.blocks`, whose docstrings describe the fields."""

from collections.abc import Sequence
from typing import Literal, TypedDict

import numpy as np

from ...course import blocks
from ...nn.arrays import Array
from ..images import ByteImage, encode_image, encode_signed_image

COORDINATE_DECIMALS = 4  # finer than a screen pixel
# The heatmap values that get the full colour. Paler colours keep points and lines legible.
PLANE_COLOR_LIMIT = 1.2
BOUNDARY_PLANE_COLOR_LIMIT = 2.0


class SayBlock(TypedDict):
    kind: Literal["say"]
    title: str
    values: dict[str, str | float]


class CanvasBlock(TypedDict):
    kind: Literal["canvas"]
    title: str


class ControlsBlock(TypedDict):
    kind: Literal["controls"]
    names: list[str]
    buttons: list[str]


class ChartBlockSeries(TypedDict):
    label: str
    xs: list[float]
    ys: list[float]


class ChartBlock(TypedDict):
    kind: Literal["chart"]
    title: str
    x_label: str
    series: list[ChartBlockSeries]
    is_log_scale: bool
    y_range: tuple[float, float] | None


class TableBlock(TypedDict):
    kind: Literal["table"]
    title: str
    columns: list[str]
    rows: list[list[str | float]]


class ImagesBlockItem(TypedDict):
    caption: str
    image: ByteImage


class ImagesBlock(TypedDict):
    kind: Literal["images"]
    title: str
    items: list[ImagesBlockItem]


class MatrixBlock(TypedDict):
    kind: Literal["matrix"]
    title: str
    rows: list[list[float]]
    is_touchable: bool


class PlaneBlock(TypedDict):
    """Coordinates, except `bounds`, are fractions of the image from its top left corner."""

    kind: Literal["plane"]
    title: str
    heatmap: ByteImage
    points: list[list[float]]  # x, y, class
    path: list[list[float]]  # x, y
    boundary: list[list[float]]  # line segments: x0, y0, x1, y1
    bounds: tuple[float, float, float, float]
    axis_labels: list[str]
    is_touchable: bool


class GraphBlockUnit(TypedDict):
    values: list[tuple[str, float]]
    heatmap: ByteImage | None
    is_highlighted: bool


class GraphBlock(TypedDict):
    kind: Literal["graph"]
    title: str
    layers: list[list[GraphBlockUnit]]
    weights: list[list[list[float]]]
    weight_labels: Sequence[Sequence[Sequence[str]]]
    is_resizable: bool


class OutcomeScore(TypedDict):
    network: str
    accuracy: float | None


class OutcomeBlock(TypedDict):
    kind: Literal["outcome"]
    holds: bool | None
    parts: dict[str, bool | None]
    answers: list[str]
    values: dict[str, str | float]
    scores: list[OutcomeScore]


type CourseBlock = (
    SayBlock
    | CanvasBlock
    | ControlsBlock
    | ChartBlock
    | TableBlock
    | ImagesBlock
    | MatrixBlock
    | PlaneBlock
    | GraphBlock
)


@np.errstate(all="ignore")
def _trace_zero_contour(heatmap: Array) -> Array:
    """Find where a square `heatmap` is 0, by marching squares.

    Returns:
        Shape (segments, 4): x0, y0, x1, y1, as fractions of the image.
    """
    y, x = (np.indices(heatmap.shape) + 0.5) / len(heatmap)
    pixels = np.stack([x, y, heatmap], axis=-1)
    # Each cell has four edges, clockwise. Each end of an edge is (x, y, value).
    cells = np.stack([pixels[:-1, :-1], pixels[:-1, 1:], pixels[1:, 1:], pixels[1:, :-1]], axis=2)
    is_positive = cells[..., 2] > 0
    starts = cells[is_positive.any(axis=2) & ~is_positive.all(axis=2)]
    ends = np.roll(starts, -1, axis=1)
    crossings = starts + (ends - starts) * (starts / (starts - ends))[..., 2:]
    changes_sign = (starts[..., 2] > 0) != (ends[..., 2] > 0)
    return crossings[changes_sign][:, :2].reshape(-1, 4)


def _normalize_points(points: Array | None, bounds: blocks.Bounds) -> list[list[float]]:
    """Convert the first two columns of `points` from `bounds` to fractions of the image."""
    if points is None:
        return []
    left, right, bottom, top = bounds
    normalized = np.array(points, float)
    normalized[:, :2] = (normalized[:, :2] - (left, top)) / (right - left, bottom - top)
    return normalized.round(COORDINATE_DECIMALS).tolist()


def _serialize_plane(plane: blocks.Plane) -> PlaneBlock:
    boundary, color_limit = [], PLANE_COLOR_LIMIT
    if plane.shows_boundary:
        boundary = _trace_zero_contour(plane.heatmap).round(COORDINATE_DECIMALS).tolist()
        color_limit = BOUNDARY_PLANE_COLOR_LIMIT
    if plane.is_grayscale:
        heatmap = encode_image(plane.heatmap)
    else:
        heatmap = encode_signed_image(plane.heatmap, color_limit)
    return PlaneBlock(
        kind="plane",
        title=plane.title,
        heatmap=heatmap,
        points=_normalize_points(plane.points, plane.bounds),
        path=_normalize_points(plane.path, plane.bounds),
        boundary=boundary,
        bounds=plane.bounds,
        axis_labels=list(plane.axis_labels),
        is_touchable=plane.is_touchable,
    )


def _serialize_unit(unit: blocks.Unit) -> GraphBlockUnit:
    heatmap = None if unit.heatmap is None else encode_signed_image(unit.heatmap, 1)
    return {"values": list(unit.values), "heatmap": heatmap, "is_highlighted": unit.is_highlighted}


def _serialize_graph(graph: blocks.Graph) -> GraphBlock:
    return GraphBlock(
        kind="graph",
        title=graph.title,
        layers=[[_serialize_unit(unit) for unit in layer] for layer in graph.layers],
        weights=[w.tolist() for w in graph.w],
        weight_labels=graph.weight_labels,
        is_resizable=graph.is_resizable,
    )


def _serialize_chart(chart: blocks.Chart) -> ChartBlock:
    return ChartBlock(
        kind="chart",
        title=chart.title,
        x_label=chart.x_label,
        series=[
            {"label": label, "xs": list(xs), "ys": list(ys)}
            for label, (xs, ys) in chart.series.items()
        ],
        is_log_scale=chart.is_log_scale,
        y_range=chart.y_range,
    )


def serialize_block(block: blocks.Block) -> CourseBlock:
    """Return `block` as plain values and byte images, tagged with its `kind`."""
    match block:
        case blocks.Say(title, values):
            return SayBlock(kind="say", title=title, values=dict(values))
        case blocks.Canvas(title):
            return CanvasBlock(kind="canvas", title=title)
        case blocks.Controls(names, buttons):
            return ControlsBlock(kind="controls", names=list(names), buttons=list(buttons))
        case blocks.Table(title, columns, rows):
            return TableBlock(kind="table", title=title, columns=columns, rows=rows)
        case blocks.Images(title, images, is_signed):
            encode = encode_signed_image if is_signed else encode_image
            items = [ImagesBlockItem(caption=text, image=encode(image)) for text, image in images]
            return ImagesBlock(kind="images", title=title, items=items)
        case blocks.Matrix(title, array, is_touchable):
            return MatrixBlock(
                kind="matrix", title=title, rows=array.tolist(), is_touchable=is_touchable
            )
        case blocks.Chart():
            return _serialize_chart(block)
        case blocks.Plane():
            return _serialize_plane(block)
        case blocks.Graph():
            return _serialize_graph(block)


def serialize_outcome(outcome: blocks.Outcome) -> OutcomeBlock:
    """Return `outcome` as plain values, with its scores in their order."""
    return OutcomeBlock(
        kind="outcome",
        holds=outcome.holds,
        parts=dict(outcome.parts),
        answers=list(outcome.answers),
        values=dict(outcome.values),
        scores=[{"network": name, "accuracy": score} for name, score in outcome.scores.items()],
    )
