"""The course's figures compute what their chapters say."""

import numpy as np
import pytest

from digitlab.course import Context, Say
from digitlab.course.catalog import load_chapters

FIGURES = {
    name: figure for chapter in load_chapters().values() for name, figure in chapter.figures.items()
}


@pytest.fixture
def create_figure(subset):
    return lambda name: FIGURES[name](Context(subset))


def get_sentence_values(figure):
    return next(block for block in figure.show() if isinstance(block, Say)).values


def test_the_worked_example_follows_the_formulas_in_its_text(create_figure):
    v = get_sentence_values(create_figure("WorkedExample"))
    assert v["z1"] == pytest.approx(v["w1"] + 0.5 * v["w2"] + v["b1"])
    assert v["z3"] == pytest.approx(v["w5"] * v["a1"] + v["w6"] * v["a2"] + v["b3"])
    assert v["cost"] == pytest.approx(-np.log(v["a3"]))
    assert v["dz1"] == pytest.approx((v["a3"] - 1) * v["w5"] * v["a1"] * (1 - v["a1"]))
    assert (v["dw5"], v["dw2"]) == pytest.approx((v["dz3"] * v["a1"], v["dz1"] * 0.5))


def test_the_worked_example_ends_on_the_whole_gradient_and_a_step_lowers_the_cost(create_figure):
    figure = create_figure("WorkedExample")
    for _ in range(10):
        figure.press_button("next")
    *_, table = figure.show()
    assert len(table.rows) == 9
    for _, dz, unit_input, derivative in table.rows:
        assert derivative == pytest.approx(dz * unit_input)
    initial_cost = get_sentence_values(figure)["cost"]
    figure.press_button("learn")
    assert get_sentence_values(figure)["cost"] < initial_cost


def test_each_derivative_predicts_the_effect_of_a_small_perturbation(create_figure):
    figure = create_figure("Perturbation")
    figure.set_control("delta", 0.01)
    for weight in figure.CONTROLS[0].choices:
        figure.set_control("weight", weight)
        values = get_sentence_values(figure)
        assert values["measured"] == pytest.approx(values["predicted"], rel=0.01)


def test_the_sliders_can_reach_the_accuracy_and_cost_that_the_text_asks_for(create_figure):
    figure = create_figure("Cost")
    figure.values |= {"w1": 12, "w2": -12, "b": -2}
    values = get_sentence_values(figure)
    assert values["correct_count"] >= 98 and values["cost"] < 0.1


def test_the_learning_curves_show_overfitting(create_figure):
    figure = create_figure("LearningCurves")
    figure.press_button("play")
    while figure.is_playing:
        figure.advance_frame()
    values = get_sentence_values(figure)
    assert values["training"] == 100 and values["best_step"] < 500


@pytest.mark.parametrize(("shape", "frame_count"), [("ring", 150), ("xor", 150), ("spiral", 600)])
def test_the_playground_learns_after_its_layers_are_resized(create_figure, shape, frame_count):
    playground = create_figure("Playground")
    playground.set_control("shape", shape)
    playground.advance_frame()
    playground.set_control("layers", 2)
    for button in ["add_unit 1", "add_unit 2"] * 4:
        playground.press_button(button)
    for _ in range(frame_count):
        playground.advance_frame()
    assert playground.nn.layers == [2, 8, 8, 1]
    assert get_sentence_values(playground)["correct_count"] >= 195


def test_the_playground_retains_custom_points_and_resets_steps_for_a_new_network(create_figure):
    playground = create_figure("Playground")
    playground.set_control("shape", "custom")
    playground.handle_touch("plane", 0.5, 0.5)
    playground.set_control("shape", "ring")
    playground.set_control("shape", "custom")
    playground.advance_frame()
    values = get_sentence_values(playground)
    assert values["count"] == 1 and values["steps"] > 0
    playground.set_control("layers", 2)
    assert get_sentence_values(playground)["steps"] == 0
