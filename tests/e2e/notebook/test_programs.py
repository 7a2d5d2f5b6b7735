"""Writing and running programs in the Code view."""

import io
import re
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from data_files import encode_csv
from sitebuild.tools import ROOT_DIR

PROGRAM_PATHS = sorted((ROOT_DIR / "tests" / "programs").glob("*.py"))
CUSTOM_LAYER_PROGRAM = """import numpy as np
from digitlab import NN, canvas, data_loader
from helpers import Square
training, _, _ = data_loader.read("tiny.csv")
print(len(training), canvas.digits().shape)
nn = NN([16, 8, Square(), 3], "tanh")
nn.train(training, 20, 5, 0.1)
"""
HELPERS_MODULE = """from digitlab import Layer
class Square(Layer):
    def forward(self, w, A, rng): return A * A, A
    def backward(self, w, A, dZ): return 2 * A * dZ
"""
LOOPING_NETWORK_PROGRAM = """class Net:
    def predict(self, x):
        while True: pass
net = Net()"""

REPOSITORY_FILES = {
    "main.py": """import pathlib, numpy as np
from digitlab import NN
from lib.sizes import SIZES
nn = NN(SIZES)
print("saved" if pathlib.Path("w.npz").exists() else "new", open("data/a.csv").read())
np.savez("w.npz", w=np.arange(3))
""",
    "lib/sizes.py": "SIZES = [784, 10]\r\n",
    "data/a.csv": "1,2",
}


def encode_zip(contents_by_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, contents in contents_by_path.items():
            archive.writestr(f"net-main/{path}", contents)
    return buffer.getvalue()


@pytest.fixture
def code_view(lab):
    lab.open_view("code")
    return lab


def test_tutorial_programs_run_plot_and_read_the_canvas(code_view):
    lab = code_view
    for path, plot_count in zip(PROGRAM_PATHS, (1, 2, 1), strict=True):
        lab["project-input"].set_input_files(path)
        expect(lab["program"]).to_have_value(path.name)
        lab.run_code()
        expect(lab["code-output"]).to_contain_text(re.compile(r"[89]\d\d of 1000"), timeout=90_000)
        expect(lab["figure"].locator("canvas")).to_have_count(plot_count)
        lab["send-network"].click()
        expect(lab["code-score"]).to_contain_text(re.compile(r"[89]\d\d\d/10000"))
        expect(lab["network"].locator("option:checked")).to_have_text(f"net ({path.name})")
        lab.draw_text("3")
        expect(lab["prediction"]).to_have_text("3")
        lab["clear"].click()
    lab.open_view("train", "mistakes")
    expect(lab["cell"].first).to_be_visible()
    expect(lab.reload()["guest-gone"]).to_be_visible()


def test_a_program_imports_a_module_and_reads_a_data_set_and_the_canvas(lab):
    lab.upload_file("data-input", "tiny.csv", encode_csv())
    lab["data-accept"].click()
    lab.draw_text("42")
    lab.open_view("code")
    lab["program-new"].click()
    lab.type_code(HELPERS_MODULE)
    lab["program-name"].fill("helpers")
    lab["program-name"].blur()
    expect(lab["program"]).to_have_value("helpers.py")
    lab["program-new"].click()
    lab.type_code(CUSTOM_LAYER_PROGRAM)
    lab.reload().open_view("code")
    lab.run_code()
    expect(lab["code-output"]).to_contain_text("30 (784, 2)")
    expect(lab["live-chart"].locator("canvas")).to_be_visible()
    lab["send-network"].click()
    expect(lab["code-score"]).to_be_visible()
    lab.open_view("train")
    expect(lab["diagram"]).to_contain_text("8 units")


def test_a_repository_runs_and_its_edits_files_and_network_survive_a_reload(code_view):
    lab = code_view
    lab.upload_file("project-input", "bad.zip", encode_zip({"../../x.py": ""}))
    expect(lab.page.get_by_role("alert")).to_contain_text("not a valid path")
    lab.upload_file("project-input", "net.zip", encode_zip(REPOSITORY_FILES))
    expect(lab["project-file"]).to_have_count(3)
    expect(lab["editor"]).to_contain_text("np.savez")
    expect(lab["code-output"]).to_have_count(0)
    lab.run_code()
    expect(lab["code-output"]).to_have_text("new 1,2")
    lab["send-network"].click()
    expect(lab["code-score"]).to_be_visible()
    lab["project-file"].get_by_text("a.csv").click()
    lab.type_code("3,4")

    lab.reload().open_view("code")
    expect(lab["editor"].locator(".cm-content")).to_have_text("3,4")
    lab["project-file"].get_by_text("w.npz").click()
    with np.load(lab.download_file("program-download")) as arrays:
        assert arrays["w"].tolist() == [0, 1, 2]
    with zipfile.ZipFile(lab.download_file("project-download")) as archive:
        assert archive.read("net-main/lib/sizes.py").decode() == REPOSITORY_FILES["lib/sizes.py"]
        assert archive.read("net-main/data/a.csv") == b"3,4"
    lab["project-file"].get_by_text("main.py").click()
    lab.run_code()
    expect(lab["code-output"]).to_have_text("saved 3,4")
    expect(lab["network"].locator("option:checked")).to_have_text("nn (main.py)")


def test_a_network_that_never_returns_is_stopped_and_the_page_recovers(code_view):
    lab = code_view
    lab.run_code(LOOPING_NETWORK_PROGRAM)
    lab["send-network"].click()
    lab.draw_text("5")
    expect(lab.page.get_by_role("alert").first).to_contain_text("made no prediction within")
    lab.open_view("train")
    expect(lab["prediction"]).to_have_text("5")


def test_a_program_leaves_no_state_to_the_next(code_view, visitor):
    lab = code_view
    lab.run_code("for n in range(150): print(n)\nwhile True: pass")
    expect(lab["code-output"]).to_contain_text("148\n149")
    lab["code-stop"].click()
    lab.run_code("import sys, numpy as np\nnp.exp = 2\nsys.stderr.write('old')\n\nxrange(3)")
    expect(lab["code-advice"]).to_contain_text("In Python 3, write: range")
    expect(lab["code-output"]).to_have_text("old")
    expect(lab["editor"].locator(".cm-errorLine")).to_have_text("xrange(3)")
    lab.run_code("import numpy as np\nprint(np.exp(0))\nimport pandas")
    lab["package-skip"].click()
    expect(lab["code-advice"]).to_contain_text("pandas is neither installed")
    expect(lab["code-output"]).to_have_text("1.0")

    lab.type_code("x = ")
    lab.page.keyboard.type("np.linsp")
    expect(lab.page.locator(".cm-tooltip-autocomplete")).to_contain_text("linspace")
    lab.page.keyboard.type("ace(")
    expect(lab.page.locator(".cm-signature")).to_contain_text("linspace(start, stop, num=50")

    lab["library"].click()
    lab["library-file"].get_by_text("nn/layers.py").click()
    lab["program-copy"].click()
    expect(lab["project-file"]).to_have_attribute("data-path", "digitlab/nn/layers.py")
    lab.run_code()
    lab.wait_for_state("code", "idle")
    expect(lab["traceback"]).to_have_count(0)
    assert visitor.errors == []

    # Pyodide logs a stack overflow, with Python's stack, before it reports the error.
    visitor.expected_errors += ["fatal error", "call stack", "Stack (most", "File ", "..."]
    lab.run_code("class A:\n    def __getattr__(self, name): return self.other\nA().x")
    expect(lab["code"]).to_contain_text(re.compile("too deeply|RecursionError"))
    lab.page.goto(visitor.site.url + "#view=learn&chapter=neuron")
    expect(lab["exercise"]).to_be_visible()
    lab.run_code("import numpy as np\ndef sigmoid(z): return 1 / (1 + np.exp(-z))\nexit()")
    expect(lab["verdict"]).to_have_attribute("data-code", "passed")
