"""A run's exported history, script and notebook."""

import ast
import csv
import io
import json

import nbformat
import pytest

from digitlab import DigitlabError

SMALL_RUN = {"hidden": "12", "examples": 700, "epochs": 2, "batch": 16}
HOSTILE_NAME = '=cmd|"x"\'\n"""\nraise SystemExit(9) # </script>\\'
HISTORY_COLUMNS = [
    *("run", "epoch", "batch_cost", "epoch_cost", "validation_cost", "validation_accuracy"),
    *("training_accuracy", "format_version"),
]


@pytest.mark.parametrize("example_count", [700, 10_050])
def test_exports_reproduce_the_run_and_keep_its_name_as_text(call, capsys, example_count):
    settings = SMALL_RUN | {"examples": example_count, "distort": True}
    call("training.runs.start_run", settings, "mnist")
    report = call.finish_run()

    script = call("training.exports.export_script", HOSTILE_NAME, report, None)
    notebook = json.loads(call("training.exports.export_notebook", HOSTILE_NAME, report, None))
    nbformat.validate(notebook)
    introduction, *code_cells = notebook["cells"]
    assert "`pip install .` in a clone" in introduction["source"]
    notebook_source = "\n".join(cell["source"] for cell in code_cells)
    assert ast.dump(ast.parse(notebook_source)) == ast.dump(ast.parse(script))
    exec(script, namespace := {})
    assert namespace["name"] == HOSTILE_NAME
    assert f"{report['test_correct_count'] / report['test_size']:.2%}" in capsys.readouterr().out

    history = call("training.exports.export_history", HOSTILE_NAME, report)
    assert history.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(history[1:])))
    assert list(rows[0]) == HISTORY_COLUMNS
    assert all(row["run"].startswith("'=cmd") and row["format_version"] == "1" for row in rows)
    assert [float(row["epoch_cost"]) for row in rows if row["epoch_cost"]] == namespace["costs"]


def test_a_report_with_invalid_settings_does_not_become_code(call):
    report = call("training.runs.start_run", SMALL_RUN, "mnist")
    report["settings"] = report["settings"] | {"hidden": ["print(1)"]}
    with pytest.raises(DigitlabError, match="Expected a number of units"):
        call("training.exports.export_script", "", report, None)
