"""Extracting labelled drawings, training on them, and fine-tuning."""

import numpy as np
import pytest

from bridge_client import make_stroke_subject
from digitlab import DigitlabError, data_loader

SHAPES = {
    "+": [[0, 50, 100, 50], [50, 0, 50, 100]],
    "=": [[0, 25, 100, 25], [0, 75, 100, 75]],
    "mặt, cười": [[20, 0, 20, 30], [80, 0, 80, 30], [0, 60, 30, 95, 70, 95, 100, 60]],
}


def make_shape_subject(label, seed):
    rng = np.random.default_rng(seed)
    strokes = [(np.add(s, 40) + rng.normal(0, 4, len(s))).tolist() for s in SHAPES[label]]
    return make_stroke_subject("") | {"strokes": strokes}


def extract_drawing(call, subject, label, is_correction=False):
    example = call("datasets.drawings.extract_example", "pretrained", subject, label, False)
    return {
        "label": example["label"],
        "pixels": example["image"]["pixels"],
        "photo": None,
        "is_correction": is_correction,
    }


def read_text(call, network_id, subject):
    return call("recognition.reading.read_input", network_id, subject)["text"]


def fine_tune_pretrained(call, drawings):
    """Load the fine-tuned network as "tuned", and return its scores."""
    result = call("datasets.fine_tuning.fine_tune_network", "pretrained", drawings)
    call("training.models.load_model", "tuned", result["file"])
    return result["scores"]


@pytest.fixture
def shape_drawings(call):
    return [
        extract_drawing(call, make_shape_subject(label, seed), label)
        for label in SHAPES
        for seed in range(5)
    ]


def test_a_new_network_learns_from_five_drawings_per_label(call, shape_drawings, tmp_path):
    preview = call("datasets.drawings.import_drawings", shape_drawings)
    assert preview["counts"] == {"training": 15, "validation": 0, "test": 0}
    call("datasets.store.accept_import", "own")
    settings = call("training.controls.get_settings_form", "own")["presets"]["quick"]
    call("training.runs.start_run", settings, "own")
    report = call.finish_run()
    assert (report["state"], report["test_size"], report["advice"]) == ("done", 0, None)
    for label in SHAPES:
        assert read_text(call, "mine", make_shape_subject(label, 9)) == label
    assert call("inspection.mistakes.get_mistakes", "mine", None)["split"] == "training"
    example = {"kind": "example", "example_index": 3, "symbol_index": 0}
    assert call("recognition.reading.read_input", "mine", example)["is_training_example"]

    (tmp_path / "own.npz").write_bytes(call("datasets.store.export_dataset", "own"))
    source = {"files": [str(tmp_path / "own.npz")], "label_column": "", "prepare": "keep"}
    exec(call("training.exports.export_script", "a", report, source), namespace := {})
    assert namespace["costs"] == pytest.approx(report["history"]["epoch_cost"]["values"])


def test_fine_tuning_adds_labels_and_retains_the_digits(call, shape_drawings):
    drawing_score, mnist_score = fine_tune_pretrained(call, shape_drawings)
    assert drawing_score["correct_count_before"] == 0
    assert drawing_score["correct_count_after"] == 15
    assert mnist_score["correct_count_after"] > mnist_score["correct_count_before"] - 20
    for label in SHAPES:
        assert read_text(call, "tuned", make_shape_subject(label, 9)) == label
    assert read_text(call, "tuned", make_stroke_subject("2043")) == "2043"
    assert len(call("inspection.mistakes.get_mistakes", "tuned", None)["counts"]) == 13


def test_fine_tuning_learns_a_single_correction(call):
    drawings = [
        extract_drawing(call, make_stroke_subject(digit), digit) for digit in "0123456789" * 2
    ]
    drawings.append(extract_drawing(call, make_shape_subject("+", 0), "8", is_correction=True))
    fine_tune_pretrained(call, drawings)
    assert read_text(call, "tuned", make_shape_subject("+", 0)) == "8"


def test_a_correction_is_never_held_out(call):
    drawings = [{"label": "1", "is_correction": index == 5} for index in range(11)]
    mask = call("datasets.drawings.get_held_out_mask", drawings)
    assert np.flatnonzero(mask).tolist() == [6, 9]


def test_a_label_applies_to_the_selected_symbol_or_the_whole_drawing(call):
    def extract_symbol_index(subject, label, is_picked=False):
        example = call("datasets.drawings.extract_example", "pretrained", subject, label, is_picked)
        return example["symbol_index"]

    assert extract_symbol_index(make_stroke_subject("23"), "2") == 0
    assert extract_symbol_index(make_stroke_subject("23") | {"symbol_index": 1}, "5") == 1
    assert extract_symbol_index(make_stroke_subject("23"), "cat") is None
    assert extract_symbol_index(make_stroke_subject("23"), "z", is_picked=True) == 0
    assert extract_symbol_index(make_stroke_subject("11"), "1") == 0
    open_four = make_stroke_subject("") | {
        "strokes": [[70, 40, 50, 170, 85, 175], [140, 40, 135, 220]]
    }
    assert len(call("recognition.reading.read_input", "pretrained", open_four)["symbols"]) == 2
    assert extract_symbol_index(open_four, "4") is None


def test_exported_csv_is_importable_and_escapes_formulas(call, shape_drawings, tmp_path):
    text = call("datasets.drawings.export_drawings", shape_drawings)
    assert "\n'=,0" in text
    (tmp_path / "drawings.csv").write_text(text, "utf-8")
    assert data_loader.read(tmp_path / "drawings.csv").test.names == tuple(SHAPES)
    with pytest.raises(DigitlabError, match="2 to 200 different labels"):
        call("datasets.drawings.import_drawings", shape_drawings[:5])
