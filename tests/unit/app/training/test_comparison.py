"""Suggesting, planning, training, summarising and exporting a comparison."""

import csv
import io
import statistics

import numpy as np
import pytest

from digitlab import DigitlabError
from digitlab.app.training.comparison_summary import CSV_SETTING_COLUMNS
from digitlab.app.training.settings import FIELDS, PRESETS, parse_settings

SMALL_RUN = {"hidden": "8", "examples": 200, "epochs": 1}


def plan_comparison(call, settings, name, values, seed_count=1):
    return call("training.comparison.plan_comparison", settings, "mnist", name, values, seed_count)


def create_result(eta, seed, accuracy, curve=(0.1, 0.5)):
    """Return a finished run's result. An `accuracy` of None stands for divergence."""
    return {
        "settings": parse_settings({"eta": eta, "seed": seed}),
        "layers": [784, 128, 10],
        "epochs": [float(epoch) for epoch in range(len(curve))],
        "validation_accuracies": list(curve),
        "validation_accuracy": accuracy,
        "test_accuracy": accuracy,
        "elapsed_seconds": 2.0 * seed,
    }


def create_results(accuracies_by_eta):
    return [
        create_result(eta, seed, accuracy)
        for eta, accuracies in accuracies_by_eta.items()
        for seed, accuracy in enumerate(accuracies, start=1)
    ]


def summarize_results(call, results, finished_count=None):
    runs = [result["settings"] for result in results]
    endpoint = "training.comparison_summary.summarize_comparison"
    return call(endpoint, "eta", runs, results[:finished_count])


@pytest.mark.parametrize("preset", PRESETS)
def test_suggestions_are_valid_and_include_the_presets_value(call, preset):
    settings = call("training.controls.get_settings_form", "mnist")["presets"][preset]
    suggestions = call("training.comparison.suggest_values", settings, "mnist")
    assert suggestions["eta"] == pytest.approx(np.array([0.1, 1, 3]) * settings["eta"])
    keeps_first_layers = all(
        hidden[:4] == settings["hidden"][:4] for hidden in suggestions["hidden"]
    )
    assert keeps_first_layers == (preset == "convolution")
    for name, values in suggestions.items():
        runs = plan_comparison(call, settings, name, values)["runs"]
        assert settings in runs and len(runs) == len(values) >= 2


def test_suggestions_omit_values_that_other_settings_exclude(call):
    settings = {"eta": 0.5, "weight_decay": 0.9, "examples": 20, "epochs": 1}
    suggestions = call("training.comparison.suggest_values", settings, "mnist")
    assert max(suggestions["eta"]) * 0.9 < 1 and max(suggestions["weight_decay"]) <= 1
    assert len({min(batch_size, 20) for batch_size in suggestions["batch"]}) == 3
    assert len(suggestions["epochs"]) == 3


def test_a_plan_has_each_distinct_value_once_per_seed(call):
    plan = plan_comparison(call, {"seed": 2**32 - 1}, "eta", [0.1, "0,1", "0.5"], seed_count=2)
    assert [(run["seed"], run["eta"]) for run in plan["runs"]] == [
        (2**32 - 1, 0.1),
        (2**32 - 1, 0.5),
        (0, 0.1),
        (0, 0.5),
    ]
    assert not plan["needs_all_mnist"]
    assert plan_comparison(call, {}, "examples", [100, 10_001])["needs_all_mnist"]


def test_one_invalid_value_rejects_the_plan(call):
    with pytest.raises(DigitlabError, match="eta"):
        plan_comparison(call, {}, "eta", [0.1, "abc"])


def test_a_comparison_run_equals_a_single_run_and_leaves_it_open(call):
    call("training.runs.start_run", SMALL_RUN, "mnist")
    report = call.finish_run()
    result = call("training.comparison.train_comparison_run", SMALL_RUN, "mnist")
    curve = report["history"]["validation_accuracy"]
    assert result["validation_accuracies"] == curve["values"].tolist()
    assert result["validation_accuracy"] == curve["values"][-1]
    assert result["test_accuracy"] == report["test_correct_count"] / report["test_size"]

    settings = SMALL_RUN | {"eta": 1e6}
    diverged = call("training.comparison.train_comparison_run", settings, "mnist")
    assert (diverged["validation_accuracy"], diverged["test_accuracy"]) == (None, None)
    assert call.get_report()["settings"] == report["settings"]


def test_statistics_exclude_diverged_runs_and_use_the_common_part_of_the_curves(call):
    results = [
        create_result(0.1, 1, 0.8, curve=(0.1, 0.6, 0.8)),
        create_result(0.1, 2, 0.9, curve=(0.3, 0.9)),
        create_result(0.1, 3, None, curve=(0.1,)),
        create_result(0.5, 1, 0.7),
        create_result(9.0, 1, None),
    ]
    mixed, single, diverged = summarize_results(call, results)["rows"]
    assert (mixed["value"], mixed["run_count"], mixed["diverged_count"]) == (0.1, 3, 1)
    assert mixed["statistics"] == {
        "mean": pytest.approx(0.85),
        "standard_deviation": pytest.approx(statistics.stdev([0.8, 0.9])),
        "epochs": [0, 1],
        "curve_means": pytest.approx([0.2, 0.75]),
        "curve_standard_deviations": pytest.approx(
            [statistics.stdev([0.1, 0.3]), statistics.stdev([0.6, 0.9])]
        ),
        "mean_seconds": 3,
    }
    assert single["statistics"]["standard_deviation"] is None
    assert diverged["statistics"] is None


@pytest.mark.parametrize(
    ("accuracies_by_eta", "expected"),
    [
        ({0.1: [0.80, 0.82], 0.5: [0.83, 0.85]}, (1, "clear")),
        ({0.1: [0.80, 0.82], 0.5: [0.82, 0.84]}, (1, "close")),
        ({0.1: [0.9], 0.5: [0.1]}, (0, "close")),
        ({0.1: [0.99, None], 0.5: [0.80, 0.81], 1.0: [0.70, 0.71]}, (1, "clear")),
        ({0.1: [0.9, 0.8], 0.5: [0.7, None]}, None),
    ],
)
def test_the_verdict_needs_a_lead_of_two_standard_deviations(call, accuracies_by_eta, expected):
    verdict = summarize_results(call, create_results(accuracies_by_eta))["verdict"]
    assert (verdict and (verdict["best_row_index"], verdict["lead"])) == expected


def test_an_incomplete_comparison_has_every_row_and_no_verdict(call):
    results = create_results({0.1: [0.5, 0.51], 0.5: [0.9, 0.91], 1.0: [0.7, 0.7]})
    summary = summarize_results(call, results, finished_count=4)
    assert [row["run_count"] for row in summary["rows"]] == [2, 2, 0]
    assert summary["verdict"] is None


def test_the_csv_has_the_released_columns(call):
    results = [create_result(0.1, 1, 0.75), create_result(9.0, 2, None)]
    results[0]["settings"]["hidden"] = ["Conv(8, 3)", 16]
    text = call("training.comparison_summary.export_comparison", results)
    header, finished, diverged = csv.reader(io.StringIO(text.removeprefix("\ufeff")))
    assert ",".join(header) == (
        "hidden,activation,output,init,optimiser,eta,schedule,batch,epochs,weight_decay,examples,"
        "seed,distort,stop_at_best,validation_accuracy,test_accuracy,seconds,format_version"
    )
    assert ";".join(finished) == (
        "[Conv(8, 3), 16];relu;softmax;auto;sgd;0.1;constant;32;15;0.0;10000;1;False;False;"
        "0.75;0.75;2.0;1"
    )
    assert diverged[-4:] == ["", "", "4.0", "1"]


def test_every_setting_has_a_csv_column():
    assert set(CSV_SETTING_COLUMNS) == {field.name for field in FIELDS}
