"""The diagram, the weights, the feature maps, the mistakes and the gradients of a network."""

import io

import numpy as np
import pytest

from bridge_client import make_stroke_subject
from digitlab import NN

CONVOLUTION_LAYERS = "Conv(4, 5, 1), MaxPool(2), Conv(6, 3), MaxPool(2), Dropout(0.2), 16"
SHORT_RUN = {"examples": 600, "epochs": 3, "optimiser": "adam", "eta": 0.01}
SEVEN = make_stroke_subject("7")


def start_run(call, **settings):
    call("training.runs.start_run", SHORT_RUN | settings, "mnist")


def export_run_network(call):
    return NN.load(io.BytesIO(call("training.models.export_model", "mine")))


@pytest.mark.parametrize("hidden", [CONVOLUTION_LAYERS, "MaxPool(2), Dropout(0.1)", "Conv(20, 28)"])
def test_every_panel_supports_any_layers(call, subset, hidden):
    start_run(call, hidden=hidden)
    call.finish_run()
    nn = export_run_network(call)
    subject = {"kind": "example", "example_index": 0, "symbol_index": 0}

    columns = call("inspection.diagram.get_diagram", "mine", subject)["columns"]
    assert len(columns) == len(nn.layers) - 1
    outputs = [unit["activation"] for unit in columns[-1]["units"]]
    assert outputs == pytest.approx(nn.outputs(subset.test.inputs[0]).ravel(), abs=1e-5)

    position = {"layer_number": len(columns), "unit_index": 7}
    unit = call("inspection.diagram.get_unit_details", "mine", subject, position)
    assert unit["product_sum"] + unit["bias"] == pytest.approx(unit["z"], abs=1e-4)
    assert (unit["a"], unit["output_name"]) == (pytest.approx(outputs[7], abs=1e-4), "7")

    assert call("inspection.gradients.check_gradients", "mine")["has_passed"]
    layers = call("inspection.gradients.get_layer_health", "mine")["layers"]
    assert len(layers) == len(nn.w) and all(layer["gradient_rms"] > 0 for layer in layers)
    assert layers[-1]["inactive_fraction"] is None

    weights = call("inspection.weights.get_weight_images", "mine", 0)
    assert weights["kind"] == ("conv" if "Conv" in hidden else "dense")

    first_step = call("inspection.backprop_trace.get_trace_step", "mine", SEVEN, 7, 0)
    for index in range(first_step["step_count"]):
        step = call("inspection.backprop_trace.get_trace_step", "mine", SEVEN, 7, index)
        assert all(source["highlighted_indices"] for source in step["sources"]), step["kind"]


def test_a_unit_that_the_network_lacks_has_no_details(call):
    for layer_number, unit_index in (4, 0), (3, 10):
        position = {"layer_number": layer_number, "unit_index": unit_index}
        assert call("inspection.diagram.get_unit_details", "pretrained", SEVEN, position) is None


def test_a_page_of_weights_past_the_end_is_the_last_page(call):
    page = call("inspection.weights.get_weight_images", "pretrained", 99)
    assert (page["page_index"], page["page_count"]) == (3, 4)
    assert page["first_unit_index"] + page["page_unit_count"] == NN.pretrained().layers[1]


def test_a_feature_map_cell_is_its_patch_times_its_kernel(call):
    def get_cell_details(layer_number, filter_index, row, column):
        cell = {"layer_number": layer_number, "filter_index": filter_index}
        cell |= {"row": row, "column": column}
        return call("inspection.feature_maps.get_cell_details", "mine", SEVEN, cell)

    start_run(call, hidden=CONVOLUTION_LAYERS)
    layers = call("inspection.feature_maps.get_feature_maps", "mine", SEVEN)
    map_counts = {layer["layer_number"]: len(layer["feature_maps"]) for layer in layers}
    assert map_counts == {1: 4, 2: 4, 3: 6, 4: 6}
    for position in (1, 3, 0, 9), (1, 2, 8, 12), (3, 5, 4, 6):
        details = get_cell_details(*position)
        z = np.multiply(details["patch"], details["kernel"]).sum() + details["bias"]
        assert (details["z"], details["a"]) == pytest.approx((z, max(z, 0)), abs=1e-5)
    for position in (3, 6, 0, 0), (2, 0, 0, 0), (9, 0, 0, 0):
        assert get_cell_details(*position) is None


def test_the_confusion_matrix_counts_every_example(call):
    start_run(call, hidden="12")
    accuracy = call.finish_run()["history"]["validation_accuracy"]["values"][-1]
    report = call("inspection.mistakes.get_mistakes", "mine", None)
    counts = np.array(report["counts"])
    assert counts.sum(axis=1).tolist() == [200] * 10
    assert (counts.trace() / 2000, report["split"]) == (accuracy, "validation")
    assert all(example["true_name"] != example["predicted_name"] for example in report["examples"])

    cell = {"true_label": 4, "predicted_label": 9}
    examples = call("inspection.mistakes.get_mistakes", "mine", cell)["examples"]
    assert len(examples) == min(counts[4, 9], 24)
    assert {(each["true_name"], each["predicted_name"]) for each in examples} == {("4", "9")}


def test_a_confusion_cell_that_the_network_lacks_lists_the_worst_mistakes(call):
    cell = {"true_label": 12, "predicted_label": 0}
    report = call("inspection.mistakes.get_mistakes", "pretrained", cell)
    assert report["cell"] is None and report["examples"]
