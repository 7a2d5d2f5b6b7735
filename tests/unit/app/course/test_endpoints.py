"""The course's endpoints. `call` checks each result against its annotation."""

import numpy as np
import pytest

from chapter_texts import parse_fences
from digitlab.app.course.blocks import serialize_block
from digitlab.course import Plane
from digitlab.course.catalog import load_chapters
from digitlab.course.toy_problems import create_grid
from digitlab.nn import DigitlabError
from message_catalogs import get_placeholders

CHAPTERS = load_chapters()
DRAWING = {"strokes": [[150, 50, 230, 50, 180, 200]], "width": 400, "height": 280}


def list_event_batches(figure):
    """Return events that set each control to its extremes, and then play one frame."""
    changes = [
        [{"kind": "change", "control": field.name, "value": value}]
        for field in figure.CONTROLS
        for value in field.choices or (field.low, field.high)
    ]
    return [[], *changes, [{"kind": "press", "button": "play"}, {"kind": "frame"}]]


def test_every_chapter_is_listed_with_the_source_that_it_quotes(call):
    chapters = {chapter["name"]: chapter for chapter in call("course.catalog.list_chapters")}
    assert list(chapters) == list(CHAPTERS)
    excerpt = chapters["neuron"]["sources"]["activations.sigmoid"]
    assert excerpt["file"] == "nn/activations.py" and "def sigmoid(" in excerpt["text"]


def test_every_figure_supplies_the_placeholders_of_its_sentences(call):
    for chapter_name, chapter in CHAPTERS.items():
        translations = [parse_fences(markdown) for markdown in chapter.texts.values()]
        for name, figure in chapter.figures.items():
            for events in list_event_batches(figure):
                snapshot = call("course.figures.update_figure", chapter_name, name, events, DRAWING)
                for block in snapshot["blocks"]:
                    if block["kind"] == "say":
                        texts = [fences[name][block["title"]] for fences in translations]
                        assert get_placeholders(" ".join(texts)) <= block["values"].keys(), name


def test_an_experiment_sends_its_blocks_and_then_its_outcome(call):
    experiment = "course.experiments.run_experiment", "hidden_layer", "non_linear"
    call(*experiment, {"epochs": "1", "hidden": "4"}, DRAWING, None)
    assert [block["kind"] for block in call.items[-3:]] == ["chart", "images", "outcome"]
    chart, _, outcome = call.items[-3:]
    final_accuracies = [(series["label"], series["ys"][-1]) for series in chart["series"]]
    assert [
        (score["network"], score["accuracy"]) for score in outcome["scores"]
    ] == final_accuracies
    with pytest.raises(DigitlabError, match="epochs"):
        call(*experiment, {"epochs": "0"}, DRAWING, None)


def test_a_planes_boundary_and_points_are_fractions_of_its_image():
    x, y = create_grid(40).reshape(2, 40, 40)
    points = np.array([[-1, 0.5, 1]])
    block = serialize_block(Plane("circle", np.hypot(x, y) - 0.5, points, shows_boundary=True))
    assert block["points"] == [[0, 0.25, 1]]
    radii = np.hypot(*(np.reshape(block["boundary"], (-1, 2)) - 0.5).T)
    assert len(radii) > 100 and radii == pytest.approx(0.25, abs=0.001)
