"""The backpropagation trace shows the real values, and the source lines that compute them."""

import numpy as np
import pytest

from bridge_client import make_stroke_subject
from digitlab import NN, read_strokes
from digitlab.app.inspection.source_listing import create_source_listing
from digitlab.app.inspection.trace_steps import Trace
from digitlab.nn.activations import ACTIVATIONS
from synthetic_handwriting import make_strokes

STEP_COUNT = 15  # of the pretrained network, which has three layers


def get_step(call, index, label=3):
    return call(
        "inspection.backprop_trace.get_trace_step",
        "pretrained",
        make_stroke_subject("7"),
        label,
        index,
    )


def test_the_last_step_has_the_gradient_that_backprop_returns(call):
    nn = NN.pretrained()
    step = get_step(call, 99)
    assert (step["index"], step["step_count"]) == (STEP_COUNT - 1, STEP_COUNT)
    dW = step["arrays"][2]
    assert (dW["name"], dW["shape"]) == ("dW[1]", [nn.layers[1], 784])
    x = read_strokes(make_strokes("7")).digits[0].image.ravel()
    expected = nn.backprop(x, 3)[0][dW["first_row"] :, 1 + dW["first_column"] :][:6, :6]
    np.testing.assert_allclose(dW["window"], expected, rtol=1e-4, atol=1e-7)


def test_every_step_highlights_source_and_its_dot_product_adds_up(call):
    steps = [get_step(call, index) for index in range(STEP_COUNT)]
    assert all(source["highlighted_indices"] for step in steps for source in step["sources"])
    examples = [step["dot_product"] for step in steps if step["dot_product"]]
    assert len(examples) == 5
    for example in examples:
        total = example["visible_sum"] + example["remaining_sum"] + example["bias"]
        assert total == pytest.approx(example["total"], abs=1e-4)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_activation_step_shows_the_derivative_at_z(activation):
    nn = NN([4, 5, 3], activation=activation, seed=0)
    X = np.array([[0.1], [0.9], [0.4], [0.7]], nn.dtype)
    steps = {step.kind: step.arrays for step in Trace(nn, X, label=1).list_steps()}
    Z = (nn.w[0][:, :1] + nn.w[0][:, 1:] @ X).astype(np.float64)
    g, epsilon = ACTIVATIONS[activation].function, 1e-6
    expected = (g(Z + epsilon) - g(Z - epsilon)) / (2 * epsilon)
    dA, derivative, dZ = steps["activation_gradient"].values()
    np.testing.assert_allclose(derivative, expected, atol=1e-5)
    np.testing.assert_allclose(dZ, dA * expected, atol=1e-5)


@pytest.mark.parametrize(
    ("label", "expected"), [(3, (3, False)), (None, (7, True)), (10, (7, True))]
)
def test_a_missing_or_unknown_label_is_guessed(call, label, expected):
    step = get_step(call, 0, label)
    assert (step["label"], step["is_label_guessed"]) == expected


def test_a_listing_highlights_the_body_but_not_the_signature_or_the_docstring():
    @np.errstate(over="ignore")
    def double_value(
        value,
    ):
        """Double a value.

        Args:
            value: A number.
        """
        doubled = 2 * value

        return float(doubled)

    def list_highlighted_lines(*fragment):
        listing = create_source_listing(double_value, *fragment)
        return [listing["lines"][index].strip() for index in listing["highlighted_indices"]]

    assert list_highlighted_lines() == ["doubled = 2 * value", "return float(doubled)"]
    assert list_highlighted_lines("value") == ["doubled = 2 * value"]
