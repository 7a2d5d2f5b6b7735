"""The program that the editor starts with."""

import pytest

from digitlab.app.notebook.reference import CLASSIC_PROGRAM


def test_classic_program_trains_to_95_percent(capsys):
    exec(CLASSIC_PROGRAM, namespace := {})
    correct_count, total_count = map(int, capsys.readouterr().out.split("/"))
    assert total_count == 10_000 and correct_count > 9_500
    costs = namespace["costs"]
    assert len(costs) == 30
    assert costs[-1] == pytest.approx(namespace["nn"].cost(namespace["training_data"]))
