"""Each way of requesting MNIST gives the data of the IDX files, in its source's layout."""

import builtins
import gzip
import io
import os
import pickle
import sys
import urllib.request
from pathlib import Path
from urllib.error import URLError

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from digitlab.app.notebook import mnist_sources
from digitlab.app.notebook.mnist_sources import file_system, modules, notes
from digitlab.data_loader.mnist import DIRECTORY

BASE_URL = "https://example.invalid/mnist/"
LABELS_FILE = "t10k-labels-idx1-ubyte.gz"


def read_idx_bytes(name):
    return gzip.decompress((DIRECTORY / f"{name}-ubyte.gz").read_bytes())


@pytest.fixture(scope="module")
def expected():
    """The 70,000 images and labels: the training split, then the test split."""
    splits = "train", "t10k"
    pixels = b"".join(read_idx_bytes(f"{split}-images-idx3")[16:] for split in splits)
    labels = b"".join(read_idx_bytes(f"{split}-labels-idx1")[8:] for split in splits)
    return np.frombuffer(pixels, np.uint8).reshape(-1, 784), np.frombuffer(labels, np.uint8)


@pytest.fixture(autouse=True)
def note_codes(tmp_path, monkeypatch):
    """Install the hooks for a project in `tmp_path`, and return the codes of displayed notes."""
    codes = []
    monkeypatch.setattr(notes, "display_note", lambda code, *_, **__: codes.append(code))
    for module, names in {
        builtins: ["open"],
        io: ["open"],
        os: ["stat", "remove", "unlink"],
        np.lib._datasource: ["open"],
        urllib.request: ["urlopen", "urlretrieve"],
    }.items():
        for name in names:
            monkeypatch.setattr(module, name, getattr(module, name))
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    mnist_sources.install_mnist_sources(tmp_path)
    yield codes
    file_system.delete_generated_files()
    modules.unload_provided_modules()


def test_keras_loader_and_archive_have_the_official_splits(expected, note_codes):
    import tensorflow as tf
    from keras.datasets import mnist

    pixels, labels = expected
    (x_train, y_train), (x_test, y_test) = mnist.load_data()
    assert tf.keras.datasets.mnist.load_data is mnist.load_data
    assert x_train.dtype == np.uint8
    assert np.array_equal(x_train, pixels[:60_000].reshape(-1, 28, 28))
    assert_array_equal(x_test, pixels[60_000:].reshape(-1, 28, 28), strict=True)
    assert_array_equal(np.concatenate([y_train, y_test]), labels, strict=True)
    assert x_train.flags.writeable
    with np.load(Path("data/mnist.npz").absolute()) as archive:
        arrays = {"x_train": x_train, "y_train": y_train, "x_test": x_test, "y_test": y_test}
        for name, array in arrays.items():
            assert_array_equal(archive[name][::99], array[::99], strict=True)
    assert note_codes == ["mnist_bundled"]
    assert os.listdir() == []


def test_a_program_can_create_its_own_cache_named_mnist_npz():
    if not os.path.exists("mnist.npz"):
        np.savez("mnist.npz", X_train=[1])
    with np.load("mnist.npz") as archive:
        assert archive.files == ["X_train"]


def test_to_categorical_adds_a_class_axis():
    from keras.utils import np_utils
    from tensorflow.keras.utils import to_categorical

    assert_array_equal(to_categorical([[2], [0]]), np.array([[0.0, 0, 1], [1, 0, 0]]), strict=True)
    assert np_utils.to_categorical(["1"], num_classes=3).tolist() == [[0, 1, 0]]


def test_the_rest_of_a_library_is_not_provided():
    import tensorflow as tf

    with pytest.raises(AttributeError, match="only the MNIST loader of tensorflow"):
        tf.keras.Sequential()
    with pytest.raises(ModuleNotFoundError):
        import keras.layers  # noqa: F401
    provided = "keras.datasets.mnist", "keras.utils.to_categorical", "sklearn.datasets.fetch_openml"
    assert all(map(mnist_sources.is_provided_module, provided))
    assert not any(map(mnist_sources.is_provided_module, ["keras.layers", "sklearn.datasets"]))


def test_mnist_packages_load_beside_a_data_directory_of_that_name(expected):
    os.mkdir("mnist")
    import mnist

    pixels, labels = (array[60_000:] for array in expected)
    assert_array_equal(mnist.test_images(), pixels.reshape(-1, 28, 28), strict=True)
    assert_array_equal(mnist.train_labels(), expected[1][:60_000], strict=True)
    actual_pixels, actual_labels = mnist.MNIST("samples").load_testing()
    assert actual_pixels[-1] == pixels[-1].tolist() and list(actual_labels) == labels.tolist()


def test_project_module_and_file_take_precedence(note_codes):
    Path("mnist.py").write_text("is_from_project = True")
    Path("data").mkdir()
    Path("data/mnist_test.csv").write_text("7,0")
    import mnist

    assert mnist.is_from_project
    assert Path("data/mnist_test.csv").read_text() == "7,0" and note_codes == []
    assert Path("/content/mnist_test.csv").read_text() == "7,0"
    assert note_codes == ["mnist_project_file"]


def test_pickle_has_three_splits_scaled_by_256(expected):
    with gzip.open("../data/mnist.pkl.gz", "rb") as file:
        splits = pickle.load(file, encoding="latin1")
    assert [x.shape for x, _ in splits] == [(50_000, 784), (10_000, 784), (10_000, 784)]
    assert splits[0][0][0, 152:154].tolist() == [0.01171875, 0.0703125]  # as in the original
    assert_array_equal(splits[1][0], np.float32(expected[0][50_000:60_000] / 256), strict=True)
    assert_array_equal(np.concatenate([y for _, y in splits]), np.int64(expected[1]), strict=True)


def test_idx_files_are_found_under_each_spelling():
    content = read_idx_bytes("t10k-labels-idx1")
    assert os.path.exists(f"MNIST/raw/{LABELS_FILE}") and Path(LABELS_FILE).is_file()
    assert gzip.decompress(Path(f"MNIST/raw/{LABELS_FILE}").read_bytes()) == content
    assert np.fromfile("t10k-labels.idx1-ubyte", np.uint8).tobytes() == content
    assert os.path.getsize("data/t10k-labels-idx1-ubyte") == len(content)
    os.remove(LABELS_FILE)


def test_csv_files_have_the_label_first_and_no_header(expected):
    rows = np.column_stack([expected[1][60_000:], expected[0][60_000:]])
    lines = Path("mnist_dataset/mnist_test.csv").read_text().splitlines()
    assert len(lines) == 10_000 and lines[-1] == ",".join(map(str, rows[-1]))
    assert_array_equal(np.loadtxt("mnist_test_10.csv", delimiter=","), rows[:10])


def test_kaggle_files_are_reported_as_a_stand_in(expected, note_codes):
    with open("/kaggle/input/digit-recognizer/train.csv") as file:
        header, first_row, *other_rows = file
    assert header.startswith("label,pixel0,") and header.endswith(",pixel783\n")
    assert first_row == ",".join(map(str, [5, *expected[0][0]])) + "\n"
    assert len(other_rows) == 41_999
    lines = Path("test.csv").read_text().splitlines()
    assert len(lines) == 28_001 and lines[1] == ",".join(map(str, expected[0][42_000]))
    assert note_codes == ["mnist_stand_in"]


@pytest.mark.parametrize(
    "path",
    [
        "/kaggle/input/titanic/train.csv",
        "/kaggle/input/Kannada-MNIST/train.csv",
        "test.csv",
        f"data/fashion/{LABELS_FILE}",
        f"data/KMNIST/raw/{LABELS_FILE}",
    ],
)
def test_files_of_other_data_sets_are_not_replaced(path):
    assert not os.path.exists(path) and not os.path.exists("train.csv")
    with pytest.raises(FileNotFoundError):
        Path(path).read_bytes()


def test_downloads_give_the_bundled_file_without_adding_it_to_the_project():
    content = read_idx_bytes("t10k-labels-idx1")
    request = urllib.request.Request(f"{BASE_URL}{LABELS_FILE}?raw=true")
    with urllib.request.urlopen(request) as response:
        assert gzip.decompress(response.read()) == content
    urllib.request.urlretrieve(BASE_URL + LABELS_FILE, "labels.gz")
    assert gzip.decompress(Path("labels.gz").read_bytes()) == content
    assert os.path.islink("labels.gz")
    Path("labels.gz").write_bytes(b"output")
    assert not os.path.islink("labels.gz")
    assert gzip.decompress(Path(LABELS_FILE).read_bytes()) == content


@pytest.mark.parametrize(
    "url", [f"{BASE_URL}iris.csv", f"https://example.invalid/fashion-mnist/{LABELS_FILE}"]
)
def test_other_downloads_are_refused(url):
    for download in urllib.request.urlopen, urllib.request.urlretrieve:
        with pytest.raises(URLError, match="no network access"):
            download(url)


def test_fetch_openml_returns_all_examples_with_text_labels(expected):
    from sklearn.datasets import fetch_openml

    bunch = fetch_openml("mnist_784", version=1, as_frame=False)
    assert bunch.data.dtype == np.int64 and bunch.target.dtype == object
    assert_array_equal(bunch["data"][::100], expected[0][::100])
    assert bunch.target.tolist() == list(map(str, expected[1]))
    with pytest.raises(URLError, match="Fashion-MNIST"):
        fetch_openml("Fashion-MNIST")


def test_fetch_openml_works_without_scikit_learn_and_pandas(monkeypatch, note_codes):
    monkeypatch.setattr(sys, "path", [path for path in sys.path if "site-packages" not in path])
    for name in "sklearn", "sklearn.datasets", "pandas":
        monkeypatch.delitem(sys.modules, name, raising=False)
    from sklearn import datasets

    data, target = datasets.fetch_openml("mnist_784", return_X_y=True)
    assert not hasattr(datasets, "load_iris")
    assert type(data) is np.ndarray and data.shape == (70_000, 784) and target[0] == "5"
    assert note_codes == ["mnist_bundled", "mnist_without_pandas"]


def test_pandas_receives_the_header_that_it_expects(expected):
    import pandas as pd
    from sklearn.datasets import fetch_openml

    labelled = pd.read_csv("mnist_test.csv", nrows=3)
    assert list(labelled.columns[[0, 1, -1]]) == ["label", "1x1", "28x28"]
    assert labelled["label"].tolist() == [7, 2, 1]
    assert pd.read_csv("mnist_test.csv", header=None, nrows=3)[0].tolist() == [7, 2, 1]
    data, target = fetch_openml("mnist_784", return_X_y=True)
    assert data.shape == (70_000, 784) and data["pixel153"][0] == expected[0][0, 152]
    assert target.dtype == "category" and target[:3].tolist() == ["5", "0", "4"]
