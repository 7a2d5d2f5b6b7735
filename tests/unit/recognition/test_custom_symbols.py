"""Preprocessing is the same in training and inference, and custom symbols are read whole."""

import io

import numpy as np
import pytest

from bridge_client import BridgeClient
from digitlab import NN, canvas, read_image, read_strokes
from digitlab.app.datasets.drawings import create_splits
from digitlab.recognition.classify.normalize import normalize_strokes
from digitlab.recognition.input_format import InputFormat
from synthetic_handwriting import GLYPHS, make_arc, make_photo

CUSTOM_GLYPHS = {
    "✓": [[(0, 55), (28, 100), (85, 0)]],
    "✗": [[(0, 0), (80, 100)], [(80, 0), (0, 100)]],
    "△": [[(48, 0), (95, 100), (0, 96), (46, 2)]],
    "%": [make_arc(16, 20, 16, 19, 0, 360), [(78, 0), (8, 100)], make_arc(70, 80, 16, 19, 0, 360)],
    "!": [[(10, 0), (10, 70)], [(9, 96), (11, 100)]],
    "☺": [make_arc(50, 50, 50, 50, 0, 360), [(35, 22), (35, 55)], [(65, 22), (65, 55)]],
    "Ы": [[(0, 0), (0, 100), *make_arc(10, 74, 40, 26, 90, -100)], [(72, 0), (72, 100)]],
}
TRIANGLE = np.array([[(206, 65), (268, 208), (119, 196), (203, 66)]], float)
EXTRACT_EXAMPLE = "datasets.drawings.extract_example"


def make_distorted_strokes(text, seed=9):
    """Each symbol is 100 high, with a random shear and width, and 30 from its neighbour."""
    rng = np.random.default_rng(seed)
    strokes = []
    for row_index, line in enumerate(text.split("\n")):
        left = 40
        for character in line:
            transform = np.array([[rng.uniform(0.9, 1.1), 0], [rng.normal(0, 0.06), 1]])
            glyph = [
                np.array(stroke) @ transform + rng.normal(0, 1.5, 2)
                for stroke in (GLYPHS | CUSTOM_GLYPHS)[character]
            ]
            strokes += [stroke + (left, 40 + 160 * row_index) for stroke in glyph]
            left += 30 + max((stroke[:, 0].max() for stroke in glyph), default=70)
    return strokes


def make_subject(strokes):
    coordinates = [np.ravel(stroke).tolist() for stroke in strokes]
    return {
        "kind": "strokes",
        "strokes": coordinates,
        "width": 400,
        "height": 280,
        "symbol_index": 0,
    }


def make_distorted_photo(text):
    strokes = [list(map(tuple, 2 * stroke + 80)) for stroke in make_distorted_strokes(text)]
    return make_photo("", (600, 400), strokes=strokes)


@pytest.fixture(scope="module")
def networks(subset, tmp_path_factory):
    """One network trained on `CUSTOM_GLYPHS` alone, and the pretrained one fine-tuned on them."""
    call = BridgeClient(subset, tmp_path_factory.mktemp("symbols"))
    drawings = []
    for label in CUSTOM_GLYPHS:
        for seed in range(5):
            subject = make_subject(make_distorted_strokes(label, seed))
            example = call(EXTRACT_EXAMPLE, "pretrained", subject, label, False)
            pixels = example["image"]["pixels"]
            drawings.append(
                {"label": label, "pixels": pixels, "photo": None, "is_correction": False}
            )
    call("datasets.drawings.import_drawings", drawings)
    call("datasets.store.accept_import", "own")
    presets = call("training.controls.get_settings_form", "own")["presets"]
    call("training.runs.start_run", presets["quick"], "own")
    call.finish_run()
    files = {
        "new": call("training.models.export_model", "mine"),
        "tuned": call("datasets.fine_tuning.fine_tune_network", "pretrained", drawings)["file"],
    }
    return {name: NN.load(io.BytesIO(file)) for name, file in files.items()}


@pytest.mark.parametrize("name", ["new", "tuned"])
def test_custom_symbol_is_not_reshaped(networks, name):
    (symbol,) = read_strokes(TRIANGLE, networks[name]).symbols
    assert symbol.image == pytest.approx(normalize_strokes(TRIANGLE), abs=1e-5)
    assert symbol.label == "△"


def test_only_the_pretrained_weights_get_a_reshaped_input():
    expected = normalize_strokes(TRIANGLE)
    reshaped = read_strokes(TRIANGLE).symbols[0].image
    assert np.abs(reshaped - expected).max() > 0.5
    assert np.array_equal(read_strokes(TRIANGLE, NN.pretrained()).symbols[0].image, reshaped)
    assert np.array_equal(read_strokes(TRIANGLE, NN([784, 10], seed=0)).symbols[0].image, expected)


def test_programs_get_the_canvas_without_reshaping(monkeypatch):
    monkeypatch.setattr(canvas, "strokes", TRIANGLE)
    assert canvas.digits()[:, 0] == pytest.approx(normalize_strokes(TRIANGLE).ravel())


def test_selected_symbol_is_stored_without_reshaping(call):
    subject = make_subject([*TRIANGLE, np.multiply(GLYPHS["2"][0], 1.4) + (320, 65)])
    example = call(EXTRACT_EXAMPLE, "pretrained", subject, "△", True)
    assert example["symbol_index"] == 0
    actual = np.frombuffer(example["image"]["pixels"], np.uint8) / 255
    assert actual == pytest.approx(normalize_strokes(TRIANGLE).ravel(), abs=0.01)


@pytest.mark.parametrize("name", ["new", "tuned"])
def test_symbol_of_several_strokes_is_read_as_one(networks, name):
    expected = [*CUSTOM_GLYPHS, "✓△ %", "△%", "%△", "✓✗△", "△△", "%%", "✓!", "☺△", "△\n△"]
    actual = [read_strokes(make_distorted_strokes(text), networks[name]).text for text in expected]
    assert actual == expected


def test_adjacent_strokes_are_one_symbol_within_a_line(networks):
    assert read_strokes(make_distorted_strokes("Ы△"), networks["new"]).text == "Ы△"


def test_custom_symbols_are_read_among_digits_and_signs(networks):
    expected = ["25%", "7%", "200%", "3.5%", "90", "06", "5!", "2+3=5✓", "7-4✗"]
    nn = networks["tuned"]
    assert [read_strokes(make_distorted_strokes(text), nn).text for text in expected] == expected


@pytest.mark.parametrize(("name", "text"), [("new", "△%"), ("new", "☺"), ("tuned", "25%")])
def test_custom_symbols_are_read_in_photos(networks, name, text):
    assert read_image(make_distorted_photo(text), networks[name]).text == text


def test_whole_image_network_is_fine_tuned_on_the_input_that_it_reads(call):
    input_format = InputFormat(32, uses_whole_image=True, gain=2.0)
    nn = NN([32 * 32, 2], seed=0)
    nn.metadata = input_format.to_metadata()
    session = call.bridge._session
    session.networks["objects"] = nn
    session.photo = make_distorted_photo("△")
    subject = {"kind": "photo", "photo_id": 1, "symbol_index": 0}
    example = call(EXTRACT_EXAMPLE, "objects", subject, "1", False)
    drawing = {
        "label": "1",
        "is_correction": True,
        "pixels": example["image"]["pixels"],
        "photo": example["photo"]["pixels"],
    }
    training = create_splits([drawing], input_format, nn.names).training
    expected = read_image(session.photo, nn).symbols[0].image.ravel()
    assert training.inputs[0] == pytest.approx(expected, abs=0.02)
