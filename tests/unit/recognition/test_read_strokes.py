import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from digitlab import NN, DigitlabError, read_image, read_strokes
from digitlab.nn.api import PRETRAINED_PATH
from synthetic_handwriting import make_photo, make_strokes


def test_pretrained_network_is_small_and_accurate(mnist):
    assert PRETRAINED_PATH.stat().st_size <= 1_000_000
    assert NN.pretrained().evaluate(mnist.test) >= 9_940


@settings(max_examples=60)
@given(
    text=st.text("0123456789", min_size=1, max_size=6),
    height=st.sampled_from([1e-3, 1, 40, 1e5]),
    offset=st.floats(-1e4, 1e4),
    pitch=st.integers(68, 150),
    point_repeat_count=st.integers(1, 4),
    is_reversed=st.booleans(),
)
def test_reading_is_invariant_to_scale_position_spacing_speed_and_stroke_order(
    text, height, offset, pitch, point_repeat_count, is_reversed
):
    strokes = make_strokes(text, offset, -offset, height, pitch)
    strokes = [np.repeat(stroke, point_repeat_count, axis=0) for stroke in strokes]
    reading = read_strokes(strokes[::-1] if is_reversed else strokes)
    assert reading.text == text
    actual_lefts = [(digit.box[0] - offset) * 100 / height for digit in reading.digits]
    expected_lefts = [index * pitch + 6 for index in range(len(text))]
    assert actual_lefts == pytest.approx(expected_lefts, abs=7)


def measure_center_and_size(image):
    y, x = np.indices(image.shape)
    size = max(np.ptp(coordinates[image > 0.3]) + 1 for coordinates in (x, y))
    return (image * x).sum() / image.sum(), (image * y).sum() / image.sum(), size


def test_digits_are_centered_and_scaled_as_in_mnist(mnist):
    mnist_images = [x.reshape(28, 28) for x, _ in mnist.test[:200]]
    expected = np.mean([measure_center_and_size(image) for image in mnist_images], axis=0)
    digits = read_strokes(make_strokes("2470")).digits + read_image(make_photo("2470")).digits
    assert len(digits) == 8
    for digit in digits:
        assert measure_center_and_size(digit.image) == pytest.approx(expected, abs=1.3)


def test_empty_input_and_stray_dots_give_no_symbols():
    assert read_strokes([]).text == ""
    assert read_strokes([[], [(5, 5)]]).text == ""
    dots = [[(300, 20)], [(-40, 50), (-38, 53)], [(175, 110), (178, 108)]]
    assert read_strokes(make_strokes("45") + dots).text == "45"


@pytest.mark.parametrize(
    "text", ["3.14", "-25", "7,5", "12+30=42", "8×7", "96÷4", "12 345 67\n3 3 4"]
)
def test_points_signs_and_spaces_are_read(text):
    expected_digits = [character for character in text if character.isdigit()]
    strokes, pixels = make_strokes(text, pitch=72), make_photo(text, pitch=72)
    for reading in read_strokes(strokes), read_image(pixels):
        assert reading.text == text
        assert [digit.label for digit in reading.digits] == expected_digits


def test_evenly_spaced_digits_are_one_number():
    assert read_strokes(make_strokes("2048", pitch=260)).text == "2048"


def test_stacked_digits_are_separate_lines():
    assert read_strokes(make_strokes("12\n34")).text == "12\n34"
    column = [
        stroke for row, digit in enumerate("664") for stroke in make_strokes(digit, top=115 * row)
    ]
    assert read_strokes(column).text == "6\n6\n4"


def test_underlines_and_enclosing_boxes_are_ignored():
    underline = [(-9, 115), (260, 118)]
    box = [(-25, -25), (260, -25), (260, 125), (-25, 125), (-25, -25)]
    for decoration in underline, box:
        assert read_strokes([*make_strokes("235"), decoration]).text == "235"


def test_selected_network_classifies_digits_but_not_signs():
    nn = NN.pretrained()
    nn.w[-1][...] = np.roll(nn.w[-1], 1, axis=0)  # adds 1 to every predicted digit
    assert read_strokes(make_strokes("12+3.5"), nn).text == "23+4.6"


def test_left_out_stroke_is_reported_and_makes_its_neighbor_doubtful():
    reading = read_strokes([*make_strokes("45"), [(190, 95)]])
    assert reading.text == "45"
    assert reading.digits[1].doubtful
    assert reading.left_out == [(190, 95, 190, 95)]

    single_digit = read_strokes([*make_strokes("7"), [(80, 95)]])
    assert single_digit.text == "7"
    assert not single_digit.digits[0].doubtful


def test_scribble_is_doubtful_and_clear_digits_are_not():
    scribble = np.random.default_rng(0).uniform(0, 100, (25, 2))
    assert all(symbol.doubtful is True for symbol in read_strokes([scribble]).symbols)
    assert not any(digit.doubtful for digit in read_strokes(make_strokes("2358")).digits)


@pytest.mark.parametrize(
    ("strokes", "message"),
    [
        ([[1, 2, 3]], r"\(points, 2\)"),
        ([[(0, np.inf)]], "finite"),
        ([[(x, 0)] for x in range(2001)], r"2,?001 strokes"),
    ],
)
def test_invalid_strokes_raise(strokes, message):
    with pytest.raises(DigitlabError, match=message):
        read_strokes(strokes)


def test_network_without_square_input_raises():
    with pytest.raises(DigitlabError, match="square"):
        read_strokes(make_strokes("1"), NN([10, 10]))
