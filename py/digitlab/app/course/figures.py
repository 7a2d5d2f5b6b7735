"""Applies the learner's input to the course's figures, whose state stays in the worker."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from ...course import Context, Figure, Outcome
from ...course.catalog import load_chapters
from ...fields import FieldValue
from ..images import CanvasDrawing, decode_strokes
from ..protocol import endpoint
from ..session import MNIST_ID, Session
from .blocks import CourseBlock, serialize_block


class FigureChangeEvent(TypedDict):
    kind: Literal["change"]
    control: str
    value: str | float


class FigurePressEvent(TypedDict):
    kind: Literal["press"]
    button: str


class FigureTouchEvent(TypedDict):
    kind: Literal["touch"]
    title: str
    x: float
    y: float


class FigureFrameEvent(TypedDict):
    kind: Literal["frame"]


type FigureEvent = FigureChangeEvent | FigurePressEvent | FigureTouchEvent | FigureFrameEvent


class FigureSnapshot(TypedDict):
    blocks: list[CourseBlock]
    values: dict[str, FieldValue]
    is_playing: bool


def _dispatch_event(figure: Figure, event: FigureEvent) -> None:
    if event["kind"] == "change":
        figure.set_control(event["control"], event["value"])
    elif event["kind"] == "press":
        figure.press_button(event["button"])
    elif event["kind"] == "touch":
        figure.handle_touch(event["title"], event["x"], event["y"])
    elif figure.is_playing:
        figure.advance_frame()


@endpoint
def update_figure(
    session: Session, chapter: str, name: str, events: Sequence[FigureEvent], drawing: CanvasDrawing
) -> FigureSnapshot:
    """Apply `events` in order to the figure `name`, which is created on first use.

    Raises:
        DigitlabError: If an event gives a control an invalid value.
    """
    context = Context(session.datasets[MNIST_ID], decode_strokes(drawing))
    if (chapter, name) not in session.figures:
        session.figures[chapter, name] = load_chapters()[chapter].figures[name](context)
    figure: Figure = session.figures[chapter, name]
    figure.context = context
    for event in events:
        _dispatch_event(figure, event)
    blocks = [
        serialize_block(block) for block in figure.show() if not isinstance(block, Outcome | None)
    ]
    return {"blocks": blocks, "values": figure.values, "is_playing": figure.is_playing}
