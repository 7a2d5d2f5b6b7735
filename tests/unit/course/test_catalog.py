"""Discovery of chapters, and the agreement of their texts with their Python."""

import re
import shutil
from pathlib import Path

import pytest

from chapter_texts import parse_fences
from digitlab.course import Context, Say, catalog, chapters

CHAPTERS = catalog.load_chapters()


@pytest.fixture
def chapters_directory(tmp_path, monkeypatch):
    """An empty directory that `load_chapters.__wrapped__` reads in place of the course's."""
    monkeypatch.setattr(catalog, "CHAPTERS_DIRECTORY", tmp_path)
    monkeypatch.setattr(chapters, "__path__", [str(tmp_path)])
    return tmp_path


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_language_has_the_same_fences_and_keys(name):
    chapter = CHAPTERS[name]
    first, *others = [
        {fence: set(texts) for fence, texts in parse_fences(markdown).items()}
        for markdown in chapter.texts.values()
    ]
    assert first.keys() == {*chapter.figures, *chapter.experiments, *chapter.exercises}
    assert others == [first]


def test_a_copied_directory_is_a_new_chapter(chapters_directory):
    original = Path(catalog.__file__).parent / "chapters" / "c03_cost"
    shutil.copytree(original, chapters_directory / "c99_my own")
    assert "cost" in catalog.load_chapters.__wrapped__()["my own"].exercises


def test_the_example_in_the_teachers_guide_works(chapters_directory):
    guide = (Path(__file__).parents[3] / "docs" / "course.md").read_text("utf-8")
    directory = chapters_directory / "c98_guide"
    directory.mkdir()
    (directory / "en.md").write_text("# Doubling")
    (directory / "chapter.py").write_text(
        re.search(r"```python\n(.*?)```", guide, re.S)[1], "utf-8"
    )
    chapter = catalog.load_chapters.__wrapped__()["guide"]

    figure = chapter.figures["Doubling"](Context(data=None))
    figure.set_control("x", 3)
    assert Say("result", {"y": 6}) in figure.show()
    exercise = chapter.exercises["double"]
    assert exercise.grade({"double": lambda x: 2 * x})["code"] == "passed"
    assert exercise.grade({"double": lambda x: x})["code"] == "not_twice"
    *_, outcome = chapter.experiments["measure_growth"].run(None, seed=1, x=-1.0)
    assert outcome.answers == ["smaller"]
