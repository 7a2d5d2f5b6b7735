import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from digitlab import DigitlabError, read_image
from synthetic_handwriting import make_photo, make_strokes

PAGE_TEXT = "31415926\n53589703\n27182846"
WHITE = (255, 255, 255)
PHOTO_OPTIONS = {
    "plain": {},
    "chalk": {"ink_color": (235, 235, 225), "paper_color": (35, 60, 45)},
    "red": {"ink_color": (220, 40, 40)},
    "yellow": {"ink_color": (240, 200, 30), "paper_color": (250, 250, 250)},
    "pencil": {"ink_color": (165, 165, 168), "stroke_width": 0.04, "noise": 5},
    "marker": {"stroke_width": 0.16},
    "shadow": {"shadow": True},
    "ruled": {"ruling": (130, 160, 215)},
    "ruled pencil": {"ruling": (140, 160, 205), "ink_color": (120, 120, 125), "stroke_width": 0.05},
    "grid": {"ruling": (150, 150, 205), "has_grid": True, "ink_color": (80, 40, 150)},
    "tilted grid": {"ruling": (120, 130, 170), "has_grid": True, "tilt_degrees": 4},
    "desk": {"has_desk": True},
    "tilted left": {"tilt_degrees": 9},
    "tilted right": {"tilt_degrees": -9},
    "small": {"height": 20, "stroke_width": 0.09},
    "combined": {"ruling": (150, 170, 215), "shadow": True, "has_desk": True, "tilt_degrees": -3},
    "large": {"size": (3600, 2400), "height": 270},
}


@pytest.mark.parametrize("condition", PHOTO_OPTIONS)
def test_page_is_read_under_each_condition(condition):
    assert read_image(make_photo(PAGE_TEXT, **PHOTO_OPTIONS[condition])).text == PAGE_TEXT


@pytest.mark.parametrize("condition", [name for name in PHOTO_OPTIONS if name != "large"])
def test_blank_page_gives_no_symbols(condition):
    assert read_image(make_photo("", **PHOTO_OPTIONS[condition])).text == ""


def make_small_zeros_photo():
    strokes = [
        *make_strokes("52", 200, 200, height=150),
        *make_strokes("000", 470, 290, height=55, pitch=95),
        *make_strokes("6", 650, 200, height=150),
    ]
    return make_photo("", strokes=strokes, stroke_width=0.04)


def make_uneven_column_photo():
    tops, heights = (150, 230, 315, 500, 670), (65, 70, 160, 150, 140)
    strokes = []
    for digit, top, height in zip("23467", tops, heights, strict=True):
        strokes += make_strokes(digit, 300, top, height)
    return make_photo("", strokes=strokes, stroke_width=0.05)


def make_form_boxes_photo():
    dividers = [[(x, 40), (x, 180)] for x in range(20, 1141, 140)]
    borders = [[(20, y), (1140, y)] for y in (40, 180)]
    digits = make_strokes("47", 200, 65, height=90, pitch=155)
    return make_photo("", (580, 110), strokes=dividers + borders + digits, stroke_width=0.04)


def make_ink_and_pencil_photo():
    pencil_line = make_photo("4063", (500, 160), ink_color=(185, 183, 175))
    return np.vstack([make_photo("2580", (500, 160)), pencil_line])


def make_screenshot():
    options = {"stroke_width": 0.12, "noise": 0, "paper_color": WHITE}
    return make_photo("721041495906", (1920, 1080), height=14, **options)


def make_thick_marker_photo():
    return make_photo("357", height=150, pitch=100, stroke_width=0.24)


def make_left_rotated_photo():
    return np.rot90(make_photo("47205\n38196"), 1)


def make_right_rotated_photo():
    return np.rot90(make_photo("47205\n38196"), 3)


@pytest.mark.parametrize(
    ("make_pixels", "expected_text"),
    [
        (make_small_zeros_photo, "520006"),
        (make_uneven_column_photo, "2\n3\n4\n6\n7"),
        (make_form_boxes_photo, "47"),
        (make_ink_and_pencil_photo, "2580\n4063"),
        (make_screenshot, "721041495906"),
        (make_thick_marker_photo, "357"),
        (make_left_rotated_photo, "47205\n38196"),
        (make_right_rotated_photo, "47205\n38196"),
    ],
)
def test_difficult_layout_is_read_with_boxes_inside_the_image(make_pixels, expected_text):
    pixels = make_pixels()
    reading = read_image(pixels)
    assert reading.text == expected_text
    for digit in reading.digits:
        _, top, _, bottom = digit.box
        assert 0 <= top < bottom < len(pixels)


def test_printed_words_are_left_out():
    page = Image.fromarray(make_photo("\n2718", height=60))
    draw = ImageDraw.Draw(page)
    draw.text((60, 40), "Name and address of the customer", (20, 20, 20), font_size=44)
    draw.text((60, 400), "Please sign here", (20, 20, 20), font_size=44)
    reading = read_image(np.asarray(page))
    assert reading.text == "2718"
    assert len(reading.left_out) > 1


@pytest.mark.parametrize("text", ["20", "38", "605", "2890"])
def test_touching_digits_are_separated(text):
    assert read_image(make_photo(text, height=110, pitch=58)).text == text


@pytest.mark.parametrize("stroke_intensity", [0, 255])
def test_each_dtype_and_channel_count_is_read(stroke_intensity):
    rgb = make_photo("907", noise=0, ink_color=(0, 0, 0), paper_color=WHITE)
    gray = rgb[..., 0]
    transparent = np.dstack([np.full_like(rgb, stroke_intensity), 255 - gray])
    sixteen_bit = gray.astype(np.uint16) * 257
    for pixels in transparent, gray, gray / 255, sixteen_bit, gray > 128, gray[..., None]:
        assert read_image(pixels).text == "907"


@pytest.mark.parametrize("stroke_width", [0.02, 0.07, 0.2])
@pytest.mark.parametrize("text", ["6", "4", "90358"])
def test_crop_without_margin_is_read(text, stroke_width):
    pixels = make_photo(text, height=140, pitch=95, stroke_width=stroke_width, noise=0)
    y, x = np.nonzero(pixels[..., 0] < 150)
    assert read_image(pixels[y.min() : y.max() + 1, x.min() : x.max() + 1]).text == text


def test_mnist_images_are_read_in_both_polarities(subset):
    dataset = subset.test[:300]
    light_on_dark = dataset.inputs.reshape(-1, 28, 28)
    for images in light_on_dark, 255 - light_on_dark:
        texts = np.array([read_image(image).text for image in images])
        assert np.mean(texts == dataset.targets.astype(str)) > 0.96


def test_image_of_one_row_takes_little_memory():
    tracemalloc.start()
    try:
        reading = read_image(np.random.default_rng(0).random((1, 40_000)))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert reading.text == ""
    assert peak_bytes < 50e6


@settings(max_examples=60)
@given(st.integers(1, 130), st.integers(1, 130), st.integers(0, 4), st.floats(0, 1))
def test_random_small_image_does_not_raise(height, width, channel_count, white_fraction):
    shape = (height, width, channel_count) if channel_count else (height, width)
    pixels = 255 * (np.random.default_rng(0).random(shape) < white_fraction).astype(np.uint8)
    assert set(read_image(pixels).text) <= set("0123456789.,-+=×÷ \n")


@pytest.mark.parametrize(
    ("pixels", "message"),
    [
        (np.zeros(9), r"\(height, width\).*\(9,\)"),
        (np.full((9, 9), np.nan), "finite"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000)), "400 megapixels"),
    ],
)
def test_invalid_pixels_raise(pixels, message):
    with pytest.raises(DigitlabError, match=message):
        read_image(pixels)
