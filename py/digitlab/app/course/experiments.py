"""Runs the course's experiments."""

from collections.abc import Mapping

from ...course import Context, Outcome
from ...course.catalog import load_chapters
from ...fields import parse_fields
from ..images import CanvasDrawing, RgbaImage, decode_rgba, decode_strokes
from ..protocol import Job, endpoint
from ..session import MNIST_ID, Session
from .blocks import CourseBlock, OutcomeBlock, serialize_block, serialize_outcome


@endpoint
def run_experiment(
    session: Session,
    chapter: str,
    name: str,
    settings: Mapping[str, object],
    drawing: CanvasDrawing,
    photo: RgbaImage | None,
) -> Job[CourseBlock | OutcomeBlock, None]:
    """Run the experiment `name`, and send each block that it yields. The last is its outcome.

    Raises:
        DigitlabError: If one of `settings` is invalid. A missing one takes its default.
    """
    experiment = load_chapters()[chapter].experiments[name]
    pixels = decode_rgba(photo) if photo else None
    context = Context(session.datasets[MNIST_ID], decode_strokes(drawing), pixels)
    for block in experiment.run(context, **parse_fields(experiment.settings, settings)):
        if isinstance(block, Outcome):
            yield serialize_outcome(block)
        else:
            yield None if block is None else serialize_block(block)
