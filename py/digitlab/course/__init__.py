"""The classes that a chapter is built from. docs/course.md shows how to write one."""

from .blocks import (
    Canvas,
    Chart,
    Controls,
    Graph,
    Images,
    Matrix,
    Outcome,
    Plane,
    Say,
    Shown,
    Table,
    Unit,
)
from .context import Context
from .exercises import Exercise, WrongError
from .experiments import experiment
from .figures import Figure

__all__ = [
    "Canvas",
    "Chart",
    "Context",
    "Controls",
    "Exercise",
    "Figure",
    "Graph",
    "Images",
    "Matrix",
    "Outcome",
    "Plane",
    "Say",
    "Shown",
    "Table",
    "Unit",
    "WrongError",
    "experiment",
]
