"""The page's .ipynb reader and writer, run under Node, against the real nbformat."""

import json
import subprocess

import nbformat
import pytest

from sitebuild.tools import WEB_DIR

STATE_URL = (WEB_DIR / "features" / "notebook" / "state").as_uri()
ROUND_TRIP_SCRIPT = """
import { json } from "node:stream/consumers";
const format = await import(`${process.argv[1]}/notebook_format.ts`);
const results = (await json(process.stdin)).map((text) => {
    const notebook = format.parseNotebook(text, "a.ipynb");
    const cells = [
        ...notebook.cells.map((cell, index) => format.convertCell(cell, index ? "raw" : "code")),
        format.createCell("code"),
        format.createCell("markdown"),
    ];
    return [notebook, { ...notebook, cells }].map(format.serializeNotebook);
});
console.log(JSON.stringify(results));
"""
MINOR_VERSIONS = range(6)
OUTPUTS = [
    {"output_type": "stream", "name": "stdout", "text": ["một\n", "hai"]},
    {"output_type": "error", "ename": "E", "evalue": "v", "traceback": ["\x1b[31mE\x1b[0m"]},
    {
        "output_type": "display_data",
        "data": {"text/html": "<script>1</script>", "application/json": {"a": [1.5, None]}},
        "metadata": {"needs_background": "light"},
    },
]


def create_notebook(minor_version, cell_ids=None):
    attachments = {"a.png": {"image/png": "AAAA"}}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": "# T", "attachments": attachments},
        {
            "cell_type": "code",
            "metadata": {"tags": ["x"], "executionInfo": {"timestamp": 2**70}},
            "source": ["a = 1\r\n", "a"],
            "execution_count": 3,
            "outputs": OUTPUTS,
        },
    ]
    if cell_ids:
        cells = [cell | {"id": cell_id} for cell, cell_id in zip(cells, cell_ids, strict=True)]
    metadata = {"colab": {"provenance": []}, "constructor": "kept"}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": minor_version}


VALID_NOTEBOOKS = {
    f"4.{minor}": create_notebook(minor, "ab" if minor == 5 else None) for minor in MINOR_VERSIONS
}
REPAIRABLE_NOTEBOOKS = {
    "ids in 4.2": create_notebook(2, "ab"),
    "no ids in 4.5": create_notebook(5),
    "duplicate ids": create_notebook(5, "aa"),
    "missing fields": {"nbformat": 4, "cells": [{"cell_type": "code", "source": ""}]},
    "outputs in Markdown": {
        "nbformat": 4,
        "cells": [{"cell_type": "markdown", "source": "", "outputs": [], "execution_count": None}],
    },
}


@pytest.fixture(scope="module")
def saved_notebooks():
    """Map each name to the notebook as it is saved unchanged, and as it is saved after edits."""
    notebooks = VALID_NOTEBOOKS | REPAIRABLE_NOTEBOOKS
    process = subprocess.run(
        ["node", "--input-type=module", "--eval", ROUND_TRIP_SCRIPT, STATE_URL],
        input=json.dumps([json.dumps(notebook) for notebook in notebooks.values()]),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    results = [[json.loads(text) for text in texts] for texts in json.loads(process.stdout)]
    return dict(zip(notebooks, results, strict=True))


@pytest.mark.parametrize("name", VALID_NOTEBOOKS)
def test_a_round_trip_changes_nothing(saved_notebooks, name):
    assert saved_notebooks[name][0] == VALID_NOTEBOOKS[name]


@pytest.mark.parametrize("name", VALID_NOTEBOOKS | REPAIRABLE_NOTEBOOKS)
def test_a_saved_notebook_is_valid(saved_notebooks, name):
    for notebook in saved_notebooks[name]:
        nbformat.validate(notebook)
