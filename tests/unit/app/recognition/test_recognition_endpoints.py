import numpy as np
import pytest

from digitlab import DigitlabError
from synthetic_handwriting import make_strokes

READ_INPUT = "recognition.reading.read_input"
EXPLAIN_PREDICTION = "recognition.explanation.explain_prediction"
PHOTO_SUBJECT = {"kind": "photo", "photo_id": 1, "symbol_index": 0}


def make_subject(strokes, symbol_index=0):
    return {
        "kind": "strokes",
        "strokes": [np.ravel(stroke).tolist() for stroke in strokes],
        "width": 400,
        "height": 280,
        "symbol_index": symbol_index,
    }


def send_photo(call, gray):
    rgba = np.dstack([gray, gray, gray, np.full_like(gray, 255)])
    photo = {"width": gray.shape[1], "height": gray.shape[0], "rgba": rgba.ravel().data}
    call("recognition.photos.set_photo", photo)


def test_strokes_are_clipped_to_the_canvas(call):
    outside = make_subject(make_strokes("8", left=420, top=20))
    assert call(READ_INPUT, "pretrained", outside)["text"] == ""

    leaves_and_returns = make_subject([[(100, 60), (100, 900), (300, 900), (300, 60)]])
    reading = call(READ_INPUT, "pretrained", leaves_and_returns)
    assert reading["text"] == "11"
    bottoms = [round(symbol["box"][3]) for symbol in reading["symbols"]]
    assert bottoms == pytest.approx([280, 280], abs=1)


def test_example_index_wraps_and_gives_the_true_label(call, subset):
    subject = {"kind": "example", "example_index": len(subset.test) + 5, "symbol_index": 0}
    reading = call(READ_INPUT, "pretrained", subject)
    assert reading["true_label"] == str(subset.test.targets[5])
    assert not reading["is_training_example"]


def test_sample_photo_is_read_until_another_photo_replaces_it(call):
    with pytest.raises(DigitlabError, match="No photo"):
        call(READ_INPUT, "pretrained", PHOTO_SUBJECT)
    sample = call("recognition.photos.create_sample_photo")
    gray = sample["pixels"].reshape(sample["height"], sample["width"])
    send_photo(call, gray)
    assert call(READ_INPUT, "pretrained", PHOTO_SUBJECT)["text"] == "3.14\n12+30=42\n2027 65"
    send_photo(call, np.full_like(gray, 255))
    assert call(READ_INPUT, "pretrained", PHOTO_SUBJECT)["text"] == ""


@pytest.mark.parametrize(("symbol_index", "expected_label"), [(0, "4"), (9, "7")])
def test_explanation_is_of_the_selected_symbol(call, symbol_index, expected_label):
    subject = make_subject(make_strokes("47", 20, 20), symbol_index)
    assert call(EXPLAIN_PREDICTION, "pretrained", subject)["symbol"]["label"] == expected_label


def test_explanation_searches_the_data_set_that_the_network_was_trained_on(call, subset, tmp_path):
    def import_dataset(dataset_id, inputs, targets):
        np.savez(tmp_path / f"{dataset_id}.npz", x=inputs, y=targets)
        call.use_file(dataset_id, tmp_path / f"{dataset_id}.npz")

    examples = subset.training[:600]
    import_dataset("reversed", examples.inputs[:, ::-1], examples.targets)
    call("training.runs.start_run", {"examples": 400}, "reversed")
    call.finish_run()
    drawings = [
        {"label": str(index % 2), "photo": None, "is_correction": False, "pixels": pixels.data}
        for index, pixels in enumerate(examples.inputs[:6])
    ]
    files = {
        "trained": call("training.models.export_model", "mine"),
        "without_source": call("training.models.export_model", "pretrained"),
        "tuned": call("datasets.fine_tuning.fine_tune_network", "pretrained", drawings)["file"],
    }
    subject = make_subject(make_strokes("7", 20, 20))
    searched_counts = {}
    for network_id, file in files.items():
        call("training.models.load_model", network_id, file)
        explanation = call(EXPLAIN_PREDICTION, network_id, subject)
        searched_counts[network_id] = explanation["searched_count"]
    assert searched_counts == {"trained": 428, "without_source": 10_000, "tuned": 10_000}

    call("training.runs.close_run")
    import_dataset("replacement", examples.inputs[:100], examples.targets[:100])
    assert call(EXPLAIN_PREDICTION, "trained", subject)["nearest_examples"] == []
