"""The results of a comparison: statistics over the seeds, and a CSV file."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

import numpy as np

from ..protocol import endpoint
from ..session import Session
from ..spreadsheet import escape_cell, format_csv
from .comparison import ComparisonResult
from .settings import TrainingSettings

# The best value's lead is clear if it exceeds this many standard deviations between seeds.
CLEAR_LEAD_DEVIATIONS = 2
CSV_SETTING_COLUMNS = (
    "hidden",
    "activation",
    "output",
    "init",
    "optimiser",
    "eta",
    "schedule",
    "batch",
    "epochs",
    "weight_decay",
    "examples",
    "seed",
    "distort",
    "stop_at_best",
)
CSV_RESULT_COLUMNS = ("validation_accuracy", "test_accuracy", "seconds")


class ComparisonStatistics(TypedDict):
    """Validation accuracy over the runs that did not diverge.

    The standard deviations are those of a sample, and are None for a single run.
    """

    mean: float
    standard_deviation: float | None
    epochs: list[float]
    curve_means: list[float]
    curve_standard_deviations: list[float] | None
    mean_seconds: float


class ComparisonRow(TypedDict):
    """The finished runs with one `value` of the setting."""

    value: object
    run_count: int
    diverged_count: int
    statistics: ComparisonStatistics | None


class ComparisonVerdict(TypedDict):
    best_row_index: int
    lead: Literal["clear", "close"]


class ComparisonSummary(TypedDict):
    rows: list[ComparisonRow]
    verdict: ComparisonVerdict | None


def _get_setting(settings: Mapping[str, object], name: str) -> object:
    return settings[name]


def _compute_statistics(results: Sequence[ComparisonResult]) -> ComparisonStatistics:
    accuracies = np.array([result["validation_accuracy"] for result in results])
    # Early stopping gives curves of different lengths, so only their common part is averaged.
    epochs = min((result["epochs"] for result in results), key=len)
    curves = np.array([result["validation_accuracies"][: len(epochs)] for result in results])
    has_spread = len(results) > 1
    return {
        "mean": float(accuracies.mean()),
        "standard_deviation": float(accuracies.std(ddof=1)) if has_spread else None,
        "epochs": epochs,
        "curve_means": curves.mean(axis=0).tolist(),
        "curve_standard_deviations": curves.std(axis=0, ddof=1).tolist() if has_spread else None,
        "mean_seconds": float(np.mean([result["elapsed_seconds"] for result in results])),
    }


def _create_row(value: object, results: Sequence[ComparisonResult]) -> ComparisonRow:
    completed = [result for result in results if result["validation_accuracy"] is not None]
    return {
        "value": value,
        "run_count": len(results),
        "diverged_count": len(results) - len(completed),
        "statistics": _compute_statistics(completed) if completed else None,
    }


def _compute_verdict(rows: Sequence[ComparisonRow]) -> ComparisonVerdict | None:
    """Rank the values that never diverged. There is no verdict with fewer than two of them."""
    candidates = sorted(
        (statistics["mean"], index, statistics["standard_deviation"] or 0)
        for index, row in enumerate(rows)
        if (statistics := row["statistics"]) and not row["diverged_count"]
    )
    if len(candidates) < 2:
        return None
    (second_mean, _, second_deviation), (best_mean, best_index, best_deviation) = candidates[-2:]
    deviation = max(best_deviation, second_deviation)
    is_clear = deviation > 0 and best_mean - second_mean > CLEAR_LEAD_DEVIATIONS * deviation
    return {"best_row_index": best_index, "lead": "clear" if is_clear else "close"}


@endpoint
def summarize_comparison(
    _: Session,
    setting_name: str,
    runs: Sequence[TrainingSettings],
    results: Sequence[ComparisonResult],
) -> ComparisonSummary:
    """Return a row for each value of `setting_name`, and a verdict once all `runs` have results."""
    rows: list[ComparisonRow] = []
    for run in runs:
        value = _get_setting(run, setting_name)
        if all(row["value"] != value for row in rows):
            matching_results = [
                result
                for result in results
                if _get_setting(result["settings"], setting_name) == value
            ]
            rows.append(_create_row(value, matching_results))
    is_complete = len(results) == len(runs)
    return {"rows": rows, "verdict": _compute_verdict(rows) if is_complete else None}


def _serialize_csv_row(result: ComparisonResult) -> dict[str, object]:
    settings = result["settings"]
    return {
        **{column: settings.get(column) for column in CSV_SETTING_COLUMNS},
        "hidden": escape_cell(f"[{', '.join(map(str, settings['hidden']))}]"),
        "validation_accuracy": result["validation_accuracy"],
        "test_accuracy": result["test_accuracy"],
        "seconds": result["elapsed_seconds"],
    }


@endpoint
def export_comparison(_: Session, results: Sequence[ComparisonResult]) -> str:
    """Return CSV with a row for each run: all of its settings, its accuracies and its duration."""
    columns = [*CSV_SETTING_COLUMNS, *CSV_RESULT_COLUMNS]
    return format_csv(columns, map(_serialize_csv_row, results))
