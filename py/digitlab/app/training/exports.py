"""A run as files: its history as CSV, and a script and a notebook that reproduce it."""

import json
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

from ...data_loader.mnist import HELD_OUT_SIZE
from ...nn import Layer
from ...nn.serialization.layer_config import deserialize_layer
from ..protocol import endpoint
from ..session import Session
from ..spreadsheet import EXPORT_FORMAT_VERSION, escape_cell, format_csv
from .report import RunReport
from .settings import TrainingSettings, get_network_options, parse_settings

INSTALLATION_NOTE = (
    "This runs as it is in digitlab's Code view. Elsewhere, install digitlab first. It is not on "
    "PyPI: run `pip install .` in a clone of its repository (the build needs Node.js)."
)


class ScriptDataSource(TypedDict):
    """The arguments of the `data_loader.read` call that loads the user's data set."""

    files: Sequence[str]
    label_column: str | None
    prepare: str


@endpoint
def export_history(_: Session, run_name: str, report: RunReport) -> str:
    """Return CSV with a row for each position, in epochs, at which a metric was measured."""
    history = report["history"]
    series_by_column = {
        "batch_cost": history["batch_cost"],
        "epoch_cost": history["epoch_cost"],
        "validation_cost": history["validation_cost"],
        "validation_accuracy": history["validation_accuracy"],
        "training_accuracy": history["training_accuracy"],
    }
    metrics_by_epoch: dict[float, dict[str, float]] = defaultdict(dict)
    for column, series in series_by_column.items():
        for epoch, value in zip(series["epochs"], series["values"], strict=True):
            metrics_by_epoch[epoch][column] = value
    rows = (
        {"run": escape_cell(run_name), "epoch": epoch, **metrics}
        for epoch, metrics in sorted(metrics_by_epoch.items())
    )
    return format_csv(["run", "epoch", *series_by_column], rows)


def _generate_imports(settings: TrainingSettings) -> str:
    layers = map(deserialize_layer, settings["hidden"])
    class_names = sorted({type(layer).__name__ for layer in layers if isinstance(layer, Layer)})
    return f"from digitlab import {', '.join(['NN', *class_names, 'data_loader'])}"


def _generate_data_loading(source: ScriptDataSource | None, train_size: int, test_size: int) -> str:
    if source is None:
        load_call = "data_loader.load()"
    else:
        arguments = [
            *map(repr, source["files"]),
            f"label_column={source['label_column'] or None!r}",
            f"prepare={source['prepare']!r}",
        ]
        load_call = f"data_loader.read({', '.join(arguments)})"
    return (
        f"training_data, validation_data, test_data = {load_call}\n"
        f"training_data = data_loader.sample(training_data, {train_size})\n"
        f"test_data = data_loader.sample(test_data, {test_size})"
    )


def _generate_training(settings: TrainingSettings, input_size: int, output_size: int) -> str:
    layers = ", ".join(map(str, [input_size, *settings["hidden"], output_size]))
    options = [f"{name}={value!r}" for name, value in get_network_options(settings).items()]
    arguments = {
        "epochs": settings["epochs"],
        "mini_batch_size": settings["batch"],
        "eta": settings["eta"],
        "optimiser": repr(settings["optimiser"]),
        "schedule": repr(settings["schedule"]),
        "weight_decay": settings["weight_decay"],
        "augment": "data_loader.distort" if settings["distort"] else None,
        "full_cost": False,
        "on_epoch": 'lambda epoch, cost: print(f"epoch {epoch}: cost {cost:.4f}")',
    }
    if settings["stop_at_best"]:
        arguments["stop_at_best"] = f"data_loader.sample(validation_data, {HELD_OUT_SIZE})"
    lines = [
        f"nn = NN([{layers}], {', '.join(options)})",
        "costs = nn.train(",
        "    training_data,",
        *(f"    {name}={value}," for name, value in arguments.items()),
        ")",
    ]
    return "\n".join(lines)


def _generate_cells(run_name: str, report: RunReport, source: ScriptDataSource | None) -> list[str]:
    """Return the program as notebook cells.

    `report` may come from a backup file, so its values are validated again before they become
    code. Users' text enters only through `repr`.
    """
    settings = parse_settings(report["settings"])
    input_size, output_size = int(report["layers"][0]), int(report["layers"][-1])
    test_size = int(report["test_size"])
    if test_size:
        evaluation = 'print(f"test accuracy: {nn.evaluate(test_data) / len(test_data):.2%}")'
    else:
        evaluation = 'print("no examples were held out for testing")'
    return [
        f"{_generate_imports(settings)}\n\nname = {run_name!r}",
        _generate_data_loading(source, settings["examples"], test_size),
        _generate_training(settings, input_size, output_size),
        evaluation,
    ]


@endpoint
def export_script(
    _: Session, run_name: str, report: RunReport, source: ScriptDataSource | None
) -> str:
    """Return a Python script that reproduces the run. `source` is None for MNIST."""
    description = f"Repeats a digitlab run (format version {EXPORT_FORMAT_VERSION})."
    comment_lines = [description, *textwrap.wrap(INSTALLATION_NOTE, width=86)]
    heading = "\n".join(f"# {line}" for line in comment_lines)
    return "\n\n".join([heading, *_generate_cells(run_name, report, source)]) + "\n"


@endpoint
def export_notebook(
    _: Session, run_name: str, report: RunReport, source: ScriptDataSource | None
) -> str:
    """Return the program of `export_script` as a Jupyter notebook."""
    introduction = {
        "cell_type": "markdown",
        "metadata": {},
        "id": "installation",
        "source": INSTALLATION_NOTE,
    }
    code_cells: list[dict[str, object]] = [
        {
            "cell_type": "code",
            "execution_count": None,
            "metadata": {},
            "outputs": [],
            "id": f"step-{index}",
            "source": code,
        }
        for index, code in enumerate(_generate_cells(run_name, report, source))
    ]
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "digitlab": {"format_version": EXPORT_FORMAT_VERSION},
    }
    cells = [introduction, *code_cells]
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1)
