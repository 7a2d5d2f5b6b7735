"""Discovers the chapters: every directory in chapters/, in the order of their names."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, TypeGuard

from .exercises import Exercise
from .experiments import Experiment
from .figures import Figure

CHAPTERS_DIRECTORY = Path(__file__).parent / "chapters"


class Chapter(NamedTuple):
    texts: dict[str, str]  # Markdown, by language
    figures: dict[str, type[Figure]]
    experiments: dict[str, Experiment]
    exercises: dict[str, Exercise]


def _is_concrete_figure(value: object) -> TypeGuard[type[Figure]]:
    return isinstance(value, type) and issubclass(value, Figure) and value.show is not Figure.show


def _load_chapter(directory: Path) -> Chapter:
    members: dict[str, object] = {}
    for path in directory.glob("*.py"):
        members |= vars(import_module(f"{__package__}.chapters.{directory.name}.{path.stem}"))
    return Chapter(
        texts={path.stem: path.read_text("utf-8-sig") for path in directory.glob("*.md")},
        figures={name: value for name, value in members.items() if _is_concrete_figure(value)},
        experiments={item.name: item for item in members.values() if isinstance(item, Experiment)},
        exercises={item.name: item for item in members.values() if isinstance(item, Exercise)},
    )


@cache
def load_chapters() -> dict[str, Chapter]:
    """Import every chapter, and return them in order by name.

    The name is the directory's without its number, so that routes and saved progress survive a
    change of order. If that name is taken, the number stays in it.
    """
    chapters: dict[str, Chapter] = {}
    for directory in sorted({path.parent for path in CHAPTERS_DIRECTORY.glob("*/*.md")}):
        name = re.sub(r"^c?\d+_", "", directory.name)
        chapters[directory.name if name in chapters else name] = _load_chapter(directory)
    return chapters
