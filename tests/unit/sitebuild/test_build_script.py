"""How build.py chooses a Python, and the versions that the project requires."""

import json
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from sitebuild import tools

BUILD_SCRIPT = runpy.run_path(str(tools.ROOT_DIR / "build.py"))


def test_every_file_requires_the_same_versions():
    project = tomllib.loads((tools.ROOT_DIR / "pyproject.toml").read_text(encoding="utf-8"))
    python_version = ".".join(map(str, BUILD_SCRIPT["MINIMUM_VERSION"]))
    assert project["project"]["requires-python"] == f">={python_version}"
    for directory in tools.ROOT_DIR, tools.ROOT_DIR / "tests" / "benchmarks":
        package = json.loads((directory / "package.json").read_text(encoding="utf-8"))
        assert package["engines"]["node"] == f">={tools.MINIMUM_NODE_VERSION}"
    readme = (tools.ROOT_DIR / "README.md").read_text(encoding="utf-8")
    assert f"Python {python_version}+ and Node {tools.MINIMUM_NODE_VERSION}+" in readme


def test_the_tests_run_under_the_pinned_python():
    assert sys.version.startswith(BUILD_SCRIPT["PINNED_VERSION"] + ".")


def test_a_missing_python_is_named_in_one_line(monkeypatch):
    find_base_interpreter = BUILD_SCRIPT["find_base_interpreter"]
    monkeypatch.setitem(find_base_interpreter.__globals__, "prepare_environment", lambda *_: Path())
    monkeypatch.setattr(subprocess, "run", lambda command, **_: subprocess.CompletedProcess([], 2))
    with pytest.raises(SystemExit, match=r"\AInstall Python 3\.99 [^\n]*\Z"):
        find_base_interpreter("3.99")


def test_an_old_node_is_refused(monkeypatch):
    monkeypatch.setattr(subprocess, "check_output", lambda *_, **__: "v22.1.0\n")
    with pytest.raises(SystemExit, match=r"needs Node 26 or newer, but this is v22\.1\.0"):
        tools.check_node_version()
