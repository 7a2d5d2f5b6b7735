"""The data-loading functions of Keras, scikit-learn and the two packages named `mnist`."""

from array import array
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ....data_loader.formats.idx import read_idx_array
from ....data_loader.streams import decompress_if_gzipped
from ....nn.arrays import Array
from . import notes
from .downloads import NoNetworkError
from .formats import PIXEL_COUNT, SplitName, load_images, load_labels, load_rows

OPENML_NAME = "mnist_784"
OPENML_ID = 554


def load_bundled_array(split: SplitName, is_images: bool) -> Array:
    values = load_images(split) if is_images else load_labels(split)
    notes.report_bundled_copy()
    return values


def load_data(path: str = "mnist.npz") -> tuple[tuple[Array, Array], tuple[Array, Array]]:
    """Return ((x_train, y_train), (x_test, y_test)). Keras uses `path` only for its cache."""
    notes.report_bundled_copy()
    return (load_images("train"), load_labels("train")), (load_images("t10k"), load_labels("t10k"))


def to_categorical(
    x: ArrayLike, num_classes: int | None = None, dtype: DTypeLike = np.float64
) -> Array:
    """One-hot encode the labels `x` along a new last axis, which replaces one of length 1."""
    labels = np.asarray(x).astype(np.int64)
    if labels.ndim > 1 and labels.shape[-1] == 1:
        labels = labels[..., 0]
    return np.eye(num_classes or labels.max() + 1, dtype=dtype).take(labels, axis=0)


class MNIST:
    """The loader of the python-mnist package, which returns lists unless asked for arrays."""

    def __init__(
        self, path: str = ".", mode: str = "vanilla", return_type: str = "lists", gz: bool = False
    ) -> None:
        if mode != "vanilla":
            raise ValueError(f"Expected mode to be 'vanilla', but got {mode!r}.")
        self.path, self.return_type, self.gz = path, return_type, gz

    def _load_split(self, split: SplitName) -> tuple[Any, Any]:
        arrays = []
        for name in f"{split}-images-idx3-ubyte", f"{split}-labels-idx1-ubyte":
            with open(f"{self.path}/{name}{'.gz' * self.gz}", "rb") as file:
                arrays.append(read_idx_array(decompress_if_gzipped(file), name))
        pixels, labels = arrays[0].reshape(len(arrays[0]), -1), arrays[1]
        if self.return_type == "numpy":
            return pixels.astype(int), np.array(labels)
        return pixels.tolist(), array("B", labels.tobytes())

    def load_training(self) -> tuple[Any, Any]:
        self.train_images, self.train_labels = self._load_split("train")
        return self.train_images, self.train_labels

    def load_testing(self) -> tuple[Any, Any]:
        self.test_images, self.test_labels = self._load_split("t10k")
        return self.test_images, self.test_labels


class Bunch(dict[str, Any]):
    """A dictionary whose keys are also attributes, as scikit-learn's loaders return."""

    def __init__(self, **values: Any) -> None:
        super().__init__(values)
        self.__dict__ = self


def fetch_openml(
    name: str | None = None,
    *,
    data_id: int | None = None,
    return_X_y: bool = False,
    as_frame: bool | str = "auto",
    parser: str = "auto",
    **_download_options: object,
) -> Any:
    """Return OpenML's mnist_784: the training examples, then the test examples, with text labels.

    Raises:
        NoNetworkError: If `name` or `data_id` selects another data set.
    """
    if str(name).lower() != OPENML_NAME and data_id != OPENML_ID:
        raise NoNetworkError(f"openml.org: {name or data_id}")
    pixels, digits = load_rows("train", "t10k")
    notes.report_bundled_copy()
    data: Any = pixels.astype(np.float64 if parser == "liac-arff" else np.int64)
    target: Any = digits.astype(str).astype(object)
    feature_names = [f"pixel{number}" for number in range(1, PIXEL_COUNT + 1)]
    frame = None
    if as_frame == "auto" and not find_spec("pandas"):
        notes.report_missing_pandas()
    elif as_frame:
        pandas = import_module("pandas")
        data = pandas.DataFrame(data, columns=feature_names, copy=False)
        target = pandas.Series(target, name="class", dtype="category")
        frame = pandas.concat([data, target], axis=1)
    if return_X_y:
        return data, target
    return Bunch(
        data=data,
        target=target,
        frame=frame,
        categories={"class": list("0123456789")} if frame is None else None,
        feature_names=feature_names,
        target_names=["class"],
        DESCR="MNIST, by Yann LeCun, Corinna Cortes and Christopher J. C. Burges.",
        details={"id": str(OPENML_ID), "name": OPENML_NAME, "version": "1"},
        url=f"https://www.openml.org/d/{OPENML_ID}",
    )
