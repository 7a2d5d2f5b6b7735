"""Scripts and cells, run through the endpoints that the page calls."""

import io

import numpy as np
import pytest

from digitlab import Dataset
from digitlab.app.notebook import imported_datasets, runner
from digitlab.app.notebook.kernel import Kernel
from digitlab.app.protocol import ITEM_HANDLER
from digitlab.app.session import Session
from digitlab.data_loader import Splits
from digitlab.data_loader.serialization import save_splits
from sitebuild.tools import PACKAGE_DIR

EMPTY_CANVAS = {"kind": "strokes", "strokes": [], "width": 400, "height": 280, "symbol_index": 0}
TRAINING = """import warnings, numpy as np
warnings.simplefilter("ignore")
from digitlab import NN, Dataset
data = Dataset(np.eye(4, dtype=np.float32), np.arange(4))
"""


class Sandbox:
    def __init__(self, stdout):
        self.session = Session(0, False)
        self.datasets = []
        self.subject = EMPTY_CANVAS
        self._stdout = stdout
        self._execution_count = 0

    def write_files(self, texts, deleted=()):
        written = [{"path": path, "bytes": text.encode()} for path, text in texts.items()]
        runner.update_project(self.session, written, deleted)

    def run_script(self, source, path="main.py", execution_count=None):
        request = {"source": source, "path": path, "execution_count": execution_count}
        request |= {"subject": self.subject, "datasets": self.datasets, "exercise": None}
        self.items, start = [], self._stdout.tell()
        with ITEM_HANDLER.set(self.items.append):
            reply = runner.run_program(self.session, request)
        self.file_changes, self.traceback = reply["file_changes"], reply["result"]["traceback"]
        self.networks = reply["result"]["networks"]
        values = [item["data"]["text/plain"] for item in self.items if item["kind"] == "result"]
        error = self.traceback["text"] if self.traceback else ""
        return (self._stdout.getvalue()[start:] + "".join(values) + error).strip()

    def run_cell(self, source):
        self._execution_count += 1
        return self.run_script(source, "notebook.ipynb", self._execution_count)

    def add_dataset(self, name, example_count):
        data = Dataset(np.zeros((example_count, 4), np.uint8), np.arange(example_count) % 2)
        save_splits(Splits(data, data, data), file := io.BytesIO(), compress=False)
        runner.install_dataset(self.session, name, file.getbuffer())
        options = {"file_names": ["train.csv"], "label_column": "", "prepare": "keep"}
        self.datasets.append({"id": name, "name": name, "is_selected": False, **options})


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(imported_datasets, "gettempdir", lambda: tmp_path)
    monkeypatch.setattr("sys.stdout", stdout := io.StringIO())
    # The kernel's snapshot must include the patches, or its first reset would undo them.
    monkeypatch.setattr(runner, "get_kernel", lambda: kernel)
    kernel = Kernel(tmp_path / "project")
    yield Sandbox(stdout)
    kernel.snapshot.restore_all()


def test_a_script_runs_in_its_directory_and_imports_across_the_project(sandbox):
    sandbox.write_files({"lib/shapes.py": "SIDE = 28", "data/a.txt": "hello"})
    source = """import os, sys
from pathlib import Path
sys.path.append(os.path.join(os.path.dirname(__file__), ".."))
from lib.shapes import SIDE
print(SIDE, Path("../data/a.txt").read_text(), sys.argv, os.path.basename(os.getcwd()), __name__)"""
    assert sandbox.run_script(source, "src/main.py") == "28 hello ['main.py'] src __main__"


@pytest.mark.parametrize("name", ["_private", "numpy_tools", "data_loader", "random"])
def test_an_edited_module_is_imported_again_whatever_its_name(sandbox, name):
    for value in "12":
        sandbox.write_files({f"{name}.py": f"VALUE = {value}"})
        assert sandbox.run_script(f"import {name}; print({name}.VALUE)") == value


def test_only_changes_return_and_another_project_starts_empty(sandbox):
    sandbox.write_files({"same.txt": "a", "edited.txt": "a", "deleted.txt": "a"})
    sandbox.run_script(
        "from pathlib import Path\nPath('deleted.txt').unlink()\nPath('edited.txt').write_text('b')"
    )
    written = [{"path": "edited.txt", "bytes": b"b"}]
    assert sandbox.file_changes == {"written": written, "deleted": ["deleted.txt"]}
    sandbox.run_script("pass")
    assert sandbox.file_changes == {"written": [], "deleted": []}
    runner.clear_project(sandbox.session)
    assert sandbox.run_script("import os; print(os.listdir())") == "[]"


def test_cells_share_a_namespace_and_follow_an_edited_module(sandbox):
    source = "class Net:\n    def get_size(self): return {}\n"
    sandbox.write_files({"model.py": source.format(1)})
    assert sandbox.run_cell("from model import Net\nnet = Net()\nnet.get_size()") == "1"
    sandbox.write_files({"model.py": "def broken("})
    assert "SyntaxError" in sandbox.run_cell("net.get_size()")
    assert sandbox.run_cell(f"%%writefile model.py\n{source.format(2)}") == "Overwriting model.py"
    assert sandbox.run_cell("net.get_size(), Net().get_size()") == "(2, 2)"
    assert sandbox.run_cell("net;") == ""
    assert "NameError" in sandbox.run_script("net", execution_count=1)


def test_ipython_syntax(sandbox):
    sandbox.write_files({"setup.py": "import sys\nrate = float(sys.argv[1])"})
    source = """%matplotlib inline
%load_ext autoreload
!echo don't \\
  stop
%pip install numpy
if True:
    %cd data
%run setup.py 0.5
text = '''
%kept'''
remainder = (7
% 4)
rate, text, remainder"""
    assert sandbox.run_cell(source) == r"(0.5, '\n%kept', 3)"
    codes = [item["code"] for item in sandbox.items if item["kind"] == "note"]
    assert codes == ["magic_skipped", "pip_install", "magic_skipped"]
    assert sandbox.run_cell("%time a = 2\nb = %time a + 1\nb").endswith("ms\n3")
    assert sandbox.run_cell("%%time\nb * 2").endswith("ms\n6")
    assert sandbox.run_cell("%%bash\nls -l") == ""
    assert sandbox.run_cell("%%time\n\n1 / 0").splitlines()[1:3] == [
        '  File "In[5]", line 3, in <module>',
        "    1 / 0",
    ]
    sandbox.run_cell("from IPython.display import HTML, display\ndisplay(HTML('<b>a</b>'))")
    assert sandbox.items[0]["data"]["text/html"] == "<b>a</b>"


def test_an_edited_copy_of_the_library_is_what_trains(sandbox):
    source = (PACKAGE_DIR / "nn" / "layers.py").read_text(encoding="utf-8")
    edit = "\ndef fail(*_, **__): raise KeyError('edited')\nDense.forward = fail"
    program = f"{TRAINING}NN([4, 4]).train(data, 1, 2, 0.1)"
    sandbox.write_files({"digitlab/nn/layers.py": source + edit})
    assert sandbox.run_script(program).endswith("KeyError: 'edited'")
    sandbox.run_script("from digitlab import NN; NN([4])")
    assert sandbox.traceback["advice"]["message"] == sandbox.traceback["value"]
    sandbox.write_files({}, ["digitlab/nn/layers.py"])
    sandbox.run_script(program)
    assert sandbox.traceback is None


def test_each_training_has_its_own_chart(sandbox):
    sandbox.run_script(f"{TRAINING}for _ in 1, 2: NN([4, 4]).train(data, 6, 1, 0.1)")
    assert {item["id"] for item in sandbox.items} == {0, 1}


def test_data_sets_from_files_of_one_name_are_not_confused(sandbox):
    def read_dataset(arguments):
        source = f"import data_loader; print(len(data_loader.read({arguments}).training))"
        output = sandbox.run_script(source)
        return sandbox.traceback["advice"]["code"] if sandbox.traceback else output

    sandbox.add_dataset("first", 4)
    assert read_dataset("'train.csv', prepare='keep'") == "4"
    assert read_dataset("'train.csv', prepare='invert'") == "dataset_options_differ"
    sandbox.add_dataset("second", 6)
    assert read_dataset("'train.csv'") == "ambiguous_dataset"
    sandbox.datasets[1]["is_selected"] = True
    assert [read_dataset("'first'"), read_dataset("'train.csv'")] == ["4", "6"]
    assert sandbox.run_script("import os; print(os.listdir())") == "[]"


def test_canvas_digits_are_those_of_the_photo_or_the_strokes_on_display(sandbox):
    source = "from digitlab import canvas; print(canvas.digits().shape)"
    sandbox.subject = EMPTY_CANVAS | {"strokes": [[100, 50, 100, 200], [250, 50, 250, 200]]}
    assert sandbox.run_script(source) == "(784, 2)"
    sandbox.session.photo = np.full((100, 100), 255, np.uint8)
    sandbox.session.photo[20:80, 47:53] = 0
    sandbox.subject = {"kind": "photo", "photo_id": 1, "symbol_index": 0}
    assert sandbox.run_script(source) == "(784, 1)"


def test_mnist_is_provided_to_imported_modules_and_is_not_saved(sandbox):
    loader = """import gzip, urllib.request
urllib.request.urlretrieve("https://example.invalid/t10k-labels-idx1-ubyte.gz", "labels.gz")
labels = list(gzip.open("labels.gz").read()[8:11])"""
    sandbox.write_files({"loader.py": loader})
    for _ in range(2):
        assert sandbox.run_script("import loader; print(loader.labels)") == "[7, 2, 1]"
        assert [item["code"] for item in sandbox.items] == ["mnist_bundled"]
        assert sandbox.file_changes == {"written": [], "deleted": []}
    sandbox.run_script("from urllib.request import urlopen; urlopen('https://example.invalid/a')")
    assert sandbox.traceback["advice"]["code"] == "program_no_network"
