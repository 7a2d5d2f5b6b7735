"""Which packages a program needs, and the backend for real matplotlib."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import digitlab
from digitlab.app.notebook.packages import scan_requirements


def scan_project(root, source, files=None, path="main.py"):
    for name, text in (files or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return {key: value for key, value in scan_requirements(source, root, path).items() if value}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import os.path, numpy.linalg, data_loader\ntext = 'import pandas'  # import scipy", {}),
        ("from scipy.special import expit\nimport PIL.Image", {"modules": ["PIL", "scipy"]}),
        (
            "try:\n  import torch\nexcept ImportError:\n  import h5py",
            {"guarded_modules": ["torch"], "modules": ["h5py"]},
        ),
        ("try:\n  import scipy\nexcept KeyError:\n  pass", {"modules": ["scipy"]}),
        ("def compare():\n  import torch, scipy", {"modules": ["scipy"]}),
        ("if use_gpu:\n  import cupy", {}),
        ("import torch.nn as nn", {"unavailable": ["torch"]}),
        ("from keras.datasets import mnist\nmnist.load_data()\nimport mnist", {}),
        ("import tensorflow as tf\ntf.keras.datasets.mnist.load_data()[0][0].shape", {}),
        ("import tensorflow as tf\ntf.keras.Sequential()", {"unavailable": ["tensorflow"]}),
        ("from keras.models import Sequential", {"unavailable": ["keras"]}),
        ("from sklearn.datasets import fetch_openml", {}),
        ("from sklearn.datasets import fetch_openml, load_iris", {"modules": ["sklearn"]}),
        ("from matplotlib import pylab, rcParams\nfrom pylab import *", {"uses_pyplot": True}),
        ("import matplotlib.pyplot as plt", {"uses_pyplot": True}),
        ("from matplotlib.widgets import Slider", {"modules": ["matplotlib"], "uses_pyplot": True}),
        ("%matplotlib inline\nif True:\n  !ls\nimport scipy", {"modules": ["scipy"]}),
        ("%%time\nimport scipy", {"modules": ["scipy"]}),
        ("%%writefile a.py\nimport scipy", {}),
        (
            "%pip install -q numpy 'Scikit_Learn>=1' -r a.txt  # b",
            {"distributions": ["scikit-learn"]},
        ),
        ("import scipy\nprint 'Python 2'", {}),
    ],
)
def test_requirements_follow_from_the_parsed_source(tmp_path, source, expected):
    assert scan_project(tmp_path, source) == expected


def test_only_the_project_modules_that_a_program_reaches_are_scanned(tmp_path):
    files = {
        "common/__init__.py": "",
        "common/layers.py": "from . import util\nimport common.layers",
        "common/util.py": "from PIL import Image",
        "common/unused.py": "import torch",
        "ch1/net.py": "import scipy",
        "ch1/setup_data.py": "import xarray",
        "ch1/tqdm.py": "",
        "ch2/net.py": "import h5py",
        "gpu.py": "import cupy",
    }
    source = "%run setup_data.py\nimport net, tqdm\nfrom common.layers import *\n"
    source += "try:\n  import gpu\nexcept Exception:\n  pass"
    assert scan_project(tmp_path, source, files, "ch1/train.ipynb") == {
        "modules": ["PIL", "scipy", "xarray"],
        "guarded_modules": ["cupy"],
    }


BACKEND_PROGRAM = """
import base64, io, json
from PIL import Image
from digitlab.app.notebook import matplotlib_backend as backend

colors = []
def record_color(bundle):
    image = Image.open(io.BytesIO(base64.b64decode(bundle["image/png"])), formats=["PNG"])
    colors.append(image.getpixel((image.width // 2, image.height // 2))[:3])
backend.display_mime_bundle = record_color

backend.reset_matplotlib()
import matplotlib.pyplot as plt
def draw_color(color):
    plt.figure(figsize=(1, 1)).add_subplot(facecolor=color).set(xticks=[], yticks=[])

draw_color("red"), draw_color("blue"), plt.figure()
plt.show()
plt.show()
draw_color("black")
plt.rcParams["lines.linewidth"] = 9
backend.reset_matplotlib()
draw_color("lime")
backend.show()
print(json.dumps([colors, plt.rcParams["lines.linewidth"]]))
"""


def test_real_matplotlib_displays_each_figure_once_as_png():
    environment = os.environ | {"PYTHONPATH": str(Path(digitlab.__file__).parent.parent)}
    command = [sys.executable, "-W", "error", "-c", BACKEND_PROGRAM]
    colors, line_width = json.loads(subprocess.check_output(command, env=environment))
    assert colors == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]
    assert line_width == 1.5
