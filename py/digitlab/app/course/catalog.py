"""The course's chapters, as the page lists and renders them."""

import inspect
import re
import textwrap
from functools import reduce
from importlib import import_module
from typing import TypedDict

from ...course.catalog import Chapter, load_chapters
from ...fields import FieldDescription, describe_fields
from ..protocol import endpoint
from ..session import Session

SOURCE_FENCE_PATTERN = re.compile(r"^```source (\S+)", re.MULTILINE)


class SourceExcerpt(TypedDict):
    file: str
    text: str


class ExperimentDescription(TypedDict):
    fields: list[FieldDescription]
    guesses: list[str]


class ExerciseDescription(TypedDict):
    starter: str
    solution: str
    parts: list[str]


class ChapterDescription(TypedDict):
    name: str
    texts: dict[str, str]  # Markdown, by language
    sources: dict[str, SourceExcerpt]  # by the dotted name in each `source` fence
    figures: dict[str, list[FieldDescription]]  # the controls of each
    experiments: dict[str, ExperimentDescription]
    exercises: dict[str, ExerciseDescription]


def _read_source(dotted_name: str) -> SourceExcerpt:
    """Return the source of an object in `digitlab.nn`, such as "layers.Dense.forward"."""
    module_name, *attribute_names = dotted_name.split(".")
    definition = reduce(getattr, attribute_names, import_module(f"digitlab.nn.{module_name}"))
    return {"file": f"nn/{module_name}.py", "text": textwrap.dedent(inspect.getsource(definition))}


def _describe_chapter(chapter_name: str, chapter: Chapter) -> ChapterDescription:
    source_names = SOURCE_FENCE_PATTERN.findall("\n".join(chapter.texts.values()))
    return {
        "name": chapter_name,
        "texts": chapter.texts,
        "sources": {name: _read_source(name) for name in dict.fromkeys(source_names)},
        "figures": {
            name: describe_fields(figure.CONTROLS) for name, figure in chapter.figures.items()
        },
        "experiments": {
            name: {"fields": describe_fields(experiment.settings), "guesses": [*experiment.guesses]}
            for name, experiment in chapter.experiments.items()
        },
        "exercises": {
            name: {
                "starter": exercise.starter,
                "solution": exercise.solution,
                "parts": [*exercise.parts],
            }
            for name, exercise in chapter.exercises.items()
        },
    }


@endpoint
def list_chapters(_: Session) -> list[ChapterDescription]:
    """Return every chapter, in order."""
    return [_describe_chapter(name, chapter) for name, chapter in load_chapters().items()]
