"""A new format needs only a module in the registry, and no parser loads at start-up."""

import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np

from data_files import EXPECTED_EXAMPLES, IMAGES, LABELS, list_examples
from digitlab.data_loader.formats import registry
from sitebuild.tools import PACKAGE_DIR


def test_a_registered_format_is_read_like_the_others(read, monkeypatch):
    json_format = SimpleNamespace(
        matches_file=lambda file: file.head.startswith(b"{"),
        read_file=lambda file: {
            key: np.array(values) for key, values in json.load(file.stream).items()
        },
    )
    monkeypatch.setattr(registry, "FORMATS", (*registry.FORMATS, json_format))
    content = json.dumps({"images": IMAGES.tolist(), "labels": LABELS.tolist()}).encode()
    assert list_examples(read({"digits.json": content})) == EXPECTED_EXAMPLES


def test_the_data_set_store_does_not_import_the_parsers():
    program = "import sys, digitlab.app.datasets.store; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", program], cwd=PACKAGE_DIR.parent)
    module_names = output.decode().split()
    assert "digitlab.data_loader.mnist" in module_names
    for name in "importer", "formats.registry", "interpretation", "preprocessing":
        assert f"digitlab.data_loader.{name}" not in module_names
