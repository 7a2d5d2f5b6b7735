"""Saliency and fine-tuning on runs with convolution, pooling and dropout layers."""

import pytest

from bridge_client import make_stroke_subject

STACK = "conv(4,5,1); MaxPool(2), Conv(size=3, filters=6), MaxPool(2), Dropout(0,2), 16"
RUN = {"hidden": STACK, "examples": 600, "epochs": 3, "optimiser": "adam", "eta": 0.01}


@pytest.mark.parametrize("hidden", [STACK, "MaxPool(2), Dropout(0.1)", "Conv(20, 28)"])
def test_saliency_and_fine_tuning_support_any_layers(call, hidden):
    call("training.runs.start_run", RUN | {"hidden": hidden}, "mnist")
    call.finish_run()
    seven = make_stroke_subject("7")
    assert (
        call("recognition.explanation.explain_prediction", "mine", seven)["saliency"][
            "pixels"
        ].std()
        > 0
    )
    image = call("datasets.drawings.extract_example", "mine", seven, "x", False)["image"]
    tuned = call(
        "datasets.fine_tuning.fine_tune_network",
        "mine",
        [image | {"label": "x", "photo": None, "is_correction": True}],
    )
    assert tuned["scores"][0]["correct_count_after"] == 1
