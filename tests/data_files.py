"""One small data set, written in each of the formats that `data_loader.read` supports."""

import gzip
import io
import pickle
import struct
import zipfile

import numpy as np
from PIL import Image

IMAGES = np.random.default_rng(0).integers(0, 256, (42, 4, 4)).astype(np.uint8)
IMAGES[:, 0, 0] = IMAGES[:, -1, -1] = 0
LABELS = (np.arange(42) % 3).astype(np.uint8)
ROWS = [
    [str(n) for n in (label, *image.ravel())] for label, image in zip(LABELS, IMAGES, strict=True)
]
HEADER = ["label", *(f"pixel{n}" for n in range(16))]


def encode_csv(rows=ROWS, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows).encode()


def encode_idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


def encode_npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def encode_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def encode_png(image):
    Image.fromarray(image).save(file := io.BytesIO(), "png")
    return file.getvalue()


def encode_zip(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def encode_python_2_pickle(pairs):
    """Return the opcodes that Python 2 and an old NumPy wrote, with array data as byte strings."""

    def encode_array(values):
        shape = b"(" + b"".join(b"J" + struct.pack("<i", n) for n in values.shape) + b"t"
        dtype = b"cnumpy\ndtype\nU\x02" + values.dtype.str[1:].encode() + b"K\x00K\x01\x87R"
        dtype += b"(K\x03U\x01<NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb"
        content = b"T" + struct.pack("<i", values.nbytes) + values.tobytes()
        empty = b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R"
        return empty + b"(K\x01" + shape + dtype + b"\x89" + content + b"tb"

    return (
        b"\x80\x02("
        + b"".join(encode_array(x) + encode_array(y) + b"\x86" for x, y in pairs)
        + b"t."
    )


IMAGE_FILES = {f"set/{label}/{n:02}.png": encode_png(IMAGES[n]) for n, label in enumerate(LABELS)}
SPLITS = [
    (IMAGES[rows].reshape(-1, 16), LABELS[rows]) for rows in np.split(np.arange(42), [30, 36])
]
FORMATS = {
    "csv": {"digits.csv": encode_csv([HEADER, *ROWS])},
    "csv.gz": {"digits.csv.gz": gzip.compress(encode_csv(), mtime=0)},
    "idx": {"images-idx3-ubyte": encode_idx(IMAGES), "labels-idx1-ubyte": encode_idx(LABELS)},
    "idx.gz": {
        "a.gz": gzip.compress(encode_idx(IMAGES), mtime=0),
        "b.gz": gzip.compress(encode_idx(LABELS), mtime=0),
    },
    "npz": {
        "d.npz": encode_npz(
            x_train=IMAGES[:36], y_train=LABELS[:36], x_test=IMAGES[36:], y_test=LABELS[36:]
        )
    },
    "pickle 2": {
        "mnist.pkl.gz": gzip.compress(
            encode_python_2_pickle((x / np.float32(255), y.astype("i8")) for x, y in SPLITS),
            mtime=0,
        )
    },
    "pickle 3": {"mnist.pkl": pickle.dumps(SPLITS, protocol=2)},
    "pickle 5": {"mnist.pkl": pickle.dumps(SPLITS, protocol=5)},
    "zip": {
        "images.zip": encode_zip(
            IMAGE_FILES | {"__MACOSX/set/0/._a.png": b"", "set/notes.txt": b"x"}
        )
    },
    "zipped csv": {"archive.zip": encode_zip({"digits.csv": encode_csv()})},
}


def list_examples(splits):
    """Return the (label, pixels) of every example in `splits`, sorted."""
    return sorted(
        (data.names[label], np.round(255 * x).ravel().tolist())
        for data in splits
        for (x, _), label in zip(data, data.targets, strict=True)
    )


EXPECTED_EXAMPLES = sorted(
    (str(label), image.ravel().tolist()) for label, image in zip(LABELS, IMAGES, strict=True)
)
