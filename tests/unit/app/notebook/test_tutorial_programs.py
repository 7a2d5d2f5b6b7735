"""The programs that the end-to-end tests run in the page also run in ordinary Python."""

import os
import subprocess
import sys

import pytest

from sitebuild.tools import PACKAGE_DIR, ROOT_DIR

PROGRAM_PATHS = sorted((ROOT_DIR / "tests" / "programs").glob("*.py"))


@pytest.mark.parametrize("path", PROGRAM_PATHS, ids=lambda path: path.stem)
def test_program_runs_natively_with_matplotlib(path):
    environment = os.environ | {"PYTHONPATH": str(PACKAGE_DIR.parent), "MPLBACKEND": "Agg"}
    process = subprocess.run(
        [sys.executable, path], env=environment, capture_output=True, text=True
    )
    assert not process.returncode, process.stderr
    assert int(process.stdout.split()[0]) > 820
