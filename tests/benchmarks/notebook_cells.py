"""The time to open a long notebook, and to run a trivial cell."""

import json
from statistics import median

from harness import create_row

CELL_COUNT = 200
# It ends after the frame that first shows the cells, with the editors of the visible ones.
OPEN_NOTEBOOK_SCRIPT = """async () => {
    await waitUntil(() => $("cell") && $("notebook").querySelector(".cm-editor"));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - lastInput;
}"""
RUN_CELL_SCRIPT = """() => {
    document.querySelector("[data-testid=cell]").focus();
    return measureTime(() => $("cell-run").click(), () => $("code-run").dataset.state === "idle");
}"""


def create_notebook_file():
    output = {"output_type": "stream", "name": "stdout", "text": "epoch 1: cost 0.25\n" * 5}
    cells = [
        {"cell_type": "code", "source": "x = 1\nx + 1", "outputs": [output]},
        {"cell_type": "markdown", "source": "## Step\nThe layer computes $z = w a + b$."},
    ]
    return json.dumps({"nbformat": 4, "cells": cells * (CELL_COUNT // 2)}).encode()


def measure_notebook_cells(bench):
    with bench.open_lab() as lab:
        lab.open_view("code")
        lab.run_code("print(1)")  # waits for the sandbox to start
        lab.upload_file("project-input", "long.ipynb", create_notebook_file())
        duration = lab.page.evaluate(OPEN_NOTEBOOK_SCRIPT)
        yield create_row(f"open {CELL_COUNT} cells", duration / 1000, "s")
        durations = [lab.page.evaluate(RUN_CELL_SCRIPT) for _ in range(9)]
        yield create_row("trivial cell, median of 9", median(durations) / 1000, "s")
