"""The files in which MNIST is published, each with its source's shapes, dtypes and order."""

import gzip
import pickle
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from ....data_loader import mnist
from ....nn.arrays import Array

type SplitName = Literal["train", "t10k"]
type FileWriter = Callable[[Path], None]

IMAGE_SIDE = 28
PIXEL_COUNT = IMAGE_SIDE**2
KAGGLE_TRAINING_SIZE = 42_000
CSV_CHUNK_ROW_COUNT = 2_000


@dataclass(frozen=True)
class FileFormat:
    write: FileWriter
    # Two files with this name are published, with and without a header. This writes the former.
    write_with_header: FileWriter | None = None
    # The name is common to many data sets, and the rows are not those of the original.
    is_kaggle_stand_in: bool = False
    # Programs write their own layout under this name unless it exists, so `os.stat` omits it.
    is_common_cache_name: bool = False


def load_images(split: SplitName) -> Array:
    """Return a writable `uint8` array of shape (examples, 28, 28)."""
    return np.array(mnist.read_array(f"{split}-images-idx3-ubyte.gz"))


def load_labels(split: SplitName) -> Array:
    """Return a writable `uint8` array of shape (examples,)."""
    return np.array(mnist.read_array(f"{split}-labels-idx1-ubyte.gz"))


def load_rows(*splits: SplitName) -> tuple[Array, Array]:
    """Return the flattened images and the labels of `splits`, concatenated."""
    pixels = np.concatenate([load_images(split) for split in splits]).reshape(-1, PIXEL_COUNT)
    return pixels, np.concatenate([load_labels(split) for split in splits])


def _open_gzip_writer(path: Path) -> gzip.GzipFile:
    # The file is never transferred, so compression would only cost time.
    return gzip.GzipFile(path, "wb", compresslevel=0)


def _write_idx(bundled_name: str, is_gzipped: bool, path: Path) -> None:
    with (
        mnist.open_file(bundled_name) as source,
        _open_gzip_writer(path) if is_gzipped else path.open("wb") as destination,
    ):
        shutil.copyfileobj(source, destination, 2**23)


def _write_keras_archive(path: Path) -> None:
    with path.open("wb") as file:
        np.savez(
            file,
            x_test=load_images("t10k"),
            x_train=load_images("train"),
            y_train=load_labels("train"),
            y_test=load_labels("t10k"),
        )


@dataclass(frozen=True)
class _ScaledPixels:
    """Unpickles as the `float32` array `pixels / 256`, in a quarter of that array's file size."""

    pixels: Array

    def __reduce__(self) -> tuple[object, ...]:
        return np.divide, (self.pixels, np.float32(256))


def _write_pickle(path: Path) -> None:
    """Write the (training, validation, test) tuple of the Theano tutorials and Nielsen's book."""
    pixels, labels = load_rows("train", "t10k")
    boundaries = [mnist.TRAINING_SIZE, len(load_labels("train"))]
    splits = zip(np.split(pixels, boundaries), np.split(labels, boundaries), strict=True)
    with _open_gzip_writer(path) as file:
        pickle.dump(tuple((_ScaledPixels(x), y.astype(np.int64)) for x, y in splits), file, 4)


def _write_csv(path: Path, rows: Array, header: Sequence[str] = ()) -> None:
    """Write the `uint8` matrix `rows` by table lookup, since `np.savetxt` formats each number."""
    fields, last_fields = (
        np.array([f"{value}{separator}" for value in range(256)], "S4").view(np.uint32)
        for separator in ",\n"
    )
    with path.open("wb") as file:
        if header:
            file.write(f"{','.join(header)}\n".encode())
        for start in range(0, len(rows), CSV_CHUNK_ROW_COUNT):
            chunk = rows[start : start + CSV_CHUNK_ROW_COUNT]
            padded_fields = fields.take(chunk)
            padded_fields[:, -1] = last_fields[chunk[:, -1]]
            file.write(padded_fields.tobytes().translate(None, b"\0"))


def _write_split_csv(
    split: SplitName, path: Path, row_count: int | None = None, header: Sequence[str] = ()
) -> None:
    pixels, labels = load_rows(split)
    _write_csv(path, np.column_stack([labels[:row_count], pixels[:row_count]]), header)


def _create_csv_format(split: SplitName) -> FileFormat:
    indices = range(1, IMAGE_SIDE + 1)
    header = ["label", *(f"{row}x{column}" for row in indices for column in indices)]
    write = partial(_write_split_csv, split)
    return FileFormat(write, write_with_header=partial(write, header=header))


def _list_kaggle_pixel_names() -> list[str]:
    return [f"pixel{index}" for index in range(PIXEL_COUNT)]


def _write_kaggle_training_csv(path: Path) -> None:
    _write_split_csv("train", path, KAGGLE_TRAINING_SIZE, ["label", *_list_kaggle_pixel_names()])


def _write_kaggle_test_csv(path: Path) -> None:
    pixels, _ = load_rows("train", "t10k")
    _write_csv(path, pixels[KAGGLE_TRAINING_SIZE:], _list_kaggle_pixel_names())


FORMATS_BY_FILE_NAME: dict[str, FileFormat] = {
    "mnist.npz": FileFormat(_write_keras_archive, is_common_cache_name=True),
    "mnist.pkl.gz": FileFormat(_write_pickle),
    "mnist_train.csv": _create_csv_format("train"),
    "mnist_test.csv": _create_csv_format("t10k"),
    "mnist_train_100.csv": FileFormat(partial(_write_split_csv, "train", row_count=100)),
    "mnist_test_10.csv": FileFormat(partial(_write_split_csv, "t10k", row_count=10)),
    "train.csv": FileFormat(_write_kaggle_training_csv, is_kaggle_stand_in=True),
    "test.csv": FileFormat(_write_kaggle_test_csv, is_kaggle_stand_in=True),
    **{
        f"{split}-{content}{separator}{idx_type}-ubyte{extension}": FileFormat(
            partial(_write_idx, f"{split}-{content}-{idx_type}-ubyte.gz", bool(extension))
        )
        for split in ("train", "t10k")
        for content, idx_type in (("images", "idx3"), ("labels", "idx1"))
        for separator in "-."
        for extension in ("", ".gz")
    },
}
