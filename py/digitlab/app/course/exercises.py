"""Builds an exercise's program from the answers to earlier exercises."""

from collections.abc import Mapping

from ...course.assembly import join_answers
from ...course.catalog import load_chapters
from ..protocol import endpoint
from ..session import Session


@endpoint
def assemble_program(_: Session, chapter: str, name: str, answers: Mapping[str, str]) -> str:
    """Return the starter of the exercise `name`, with `answers` in place of "{parts}"."""
    starter = load_chapters()[chapter].exercises[name].starter
    return starter.replace("{parts}", join_answers(answers))
