"""Every format gives the same examples, and an invalid file gives an error that names it."""

import gzip
import io
import os
import pickle
import struct
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_files import (
    EXPECTED_EXAMPLES,
    FORMATS,
    HEADER,
    IMAGE_FILES,
    IMAGES,
    LABELS,
    ROWS,
    encode_csv,
    encode_idx,
    encode_npy,
    encode_npz,
    encode_png,
    encode_zip,
    list_examples,
)
from digitlab import NN, DigitlabError, data_loader
from digitlab.data_loader import mnist as mnist_files
from digitlab.data_loader.errors import DataWarning
from digitlab.nn.errors import Advice


@pytest.mark.parametrize("files", [*FORMATS.values(), IMAGE_FILES], ids=[*FORMATS, "directory"])
@pytest.mark.filterwarnings("ignore:Skipped files")
def test_every_format_gives_the_same_data(read, files):
    splits = read(files)
    assert list_examples(splits) == EXPECTED_EXAMPLES
    assert [len(data) for data in splits] == [30, 6, 6]
    assert all(len(set(data.targets)) == 3 for data in splits)
    assert splits.training[0][1].shape == (3, 1) and isinstance(splits.test[0][1], int)


def test_reading_the_mnist_files_matches_load(mnist):
    for actual, expected in zip(
        data_loader.read(*mnist_files.DIRECTORY.iterdir()), mnist, strict=True
    ):
        assert np.array_equal(actual.inputs, expected.inputs)
        assert np.array_equal(actual.targets, expected.targets)


WITH_HEADER = [HEADER, *ROWS]
CSV_VARIANTS = {
    "semicolons": encode_csv(WITH_HEADER, ";"),
    "tabs": encode_csv(WITH_HEADER, "\t"),
    "spaces": encode_csv(WITH_HEADER, "   "),
    "comma and space": encode_csv(WITH_HEADER, ", "),
    "byte-order mark": b"\xef\xbb\xbf" + encode_csv(),
    "windows": encode_csv(WITH_HEADER, end="\r\n"),
    "old mac": encode_csv(end="\r"),
    "empty rows": encode_csv([[], HEADER, [""] * 17, *ROWS[:9], [], [" "], *ROWS[9:], [], []]),
    "title": encode_csv([["Chữ số lớp 7A, năm 2026"], ["Exported", *[""] * 16], [], *WITH_HEADER]),
    "upper case": encode_csv([[name.upper() for name in HEADER], *ROWS]),
    "label last": encode_csv([[*row[1:], row[0]] for row in ROWS]),
    "quoted": encode_csv([[f'"{cell}"' for cell in row] for row in WITH_HEADER]),
    "trailing separator": encode_csv([[*row, ""] for row in WITH_HEADER]),
    "decimal commas": encode_csv([[f"{cell},0" for cell in row] for row in ROWS], ";"),
    "savetxt": encode_csv([[f"{int(cell):.18e}" for cell in row] for row in ROWS], " "),
    "zero to one": encode_csv(
        [[row[0], *(f"{int(cell) / 255:.6f}" for cell in row[1:])] for row in ROWS]
    ),
    "numbered columns": encode_csv([[str(n) for n in range(17)], *ROWS]),
    "row numbers": encode_csv([["", *HEADER], *([str(n), *row] for n, row in enumerate(ROWS))]),
    "sorted columns": encode_csv(
        [[row[0], *(row[1 + n] for n in sorted(range(16), key=str))] for row in WITH_HEADER]
    ),
    "no last line end": encode_csv()[:-1],
}


@pytest.mark.parametrize("variant", CSV_VARIANTS)
def test_csv_variants_give_the_same_examples(read, variant):
    assert list_examples(read({"digits.csv": CSV_VARIANTS[variant]})) == EXPECTED_EXAMPLES


@pytest.mark.filterwarnings("ignore:These labels have very few examples")
def test_text_labels_and_a_nonstandard_pixel_range_are_accepted(read):
    names = ["mèo", "=1+1", '"big, dog"']
    rows = [[*(str(int(cell) // 15) for cell in row[1:10]), names[int(row[0])]] for row in ROWS]
    training, _, _ = read({"pets.csv": encode_csv(rows)})
    assert training.names == ("=1+1", "big, dog", "mèo")
    assert training.inputs.shape[1] == 9 and training.inputs.max() <= 1 < 2 * training.inputs.max()
    nn = NN([9, 3])
    with pytest.warns(Advice, match="no better than guessing"):  # the pixels are random
        nn.train(training, 1, 5, 0.1)
    assert nn.names == training.names


def test_images_of_mixed_sizes_are_resized_to_28_by_28(read):
    files = {
        f"p/{'ab'[n % 2]}/{n}.png": encode_png(np.full((30 + n, 200), 255 * (n % 2), np.uint8))
        for n in range(12)
    }
    for x, y in read(files, prepare="keep").test:
        assert x.shape == (784, 1) and (x == y).all()


def test_the_order_of_zip_members_does_not_affect_the_result(read):
    files = {f"{n % 3}/{n:03}.png": encode_png(np.full((4, 4), n, np.uint8)) for n in range(200)}
    splits = read({"a.zip": encode_zip(files)})
    assert sum(map(len, splits)) == 200
    for data, other in zip(
        splits, read({"b.zip": encode_zip(dict(reversed(files.items())))}), strict=True
    ):
        assert np.array_equal(data.inputs, other.inputs)
        assert np.array_equal(data.inputs[:, 0] % 3, data.targets)


@pytest.mark.parametrize("foreground", [0, 255])
def test_a_transparent_background_gets_the_opposite_of_the_foreground(read, foreground):
    rgba = np.full((4, 4, 4), foreground, np.uint8)
    rgba[..., 3] = 255 * np.eye(4)
    splits = read({f"p/{n % 2}/{n}.png": encode_png(rgba) for n in range(12)}, prepare="keep")
    assert (splits.test.inputs == np.where(np.eye(4), foreground, 255 - foreground).ravel()).all()


def test_a_large_opaque_region_is_still_the_foreground(read):
    rgba = np.zeros((10, 10, 4), np.uint8)
    rgba[1:-1, 1:-1], rgba[4, 4] = (10, 10, 10, 255), 255
    assert (
        read(
            {f"p/{n % 2}/{n}.png": encode_png(rgba) for n in range(12)}, prepare="keep"
        ).test.inputs[:, 0]
        == 255
    ).all()


def test_ambiguous_labels_require_label_column(read):
    files = {"d.csv": encode_csv([[*row[:-1], str(n % 2)] for n, row in enumerate(ROWS)])}
    with pytest.raises(DigitlabError, match="label_column"):
        read(files)
    assert read(files, label_column="first").training.names == ("0", "1", "2")
    assert read(files, label_column=-1).training.names == ("0", "1")


@pytest.mark.parametrize("kind", ["idx", "csv", "both", "images"])
def test_directories_named_train_and_test_define_the_splits(read, kind):
    files = {"set/preview.png": encode_png(IMAGES[0])}
    for directory, rows in ("train", slice(30)), ("test", slice(30, None)):
        if kind in ("idx", "both"):
            files[f"set/{directory}/images.idx"] = encode_idx(IMAGES[rows])
            files[f"set/{directory}/labels.gz"] = gzip.compress(encode_idx(LABELS[rows]))
        if kind in ("csv", "both"):
            files[f"set/{directory}/data.csv"] = encode_csv(ROWS[rows])
        for n in range(42)[rows] if kind == "images" else []:
            files[f"set/{directory}/{LABELS[n]}/writer {n % 2}/{n}.png"] = encode_png(IMAGES[n])
    for source in files, {"set.zip": encode_zip(files)}:
        with pytest.warns(DataWarning) as notes:
            splits = read(source)
        duplicate_count = 2 if kind == "both" else 0
        assert [n.message.code for n in notes] == ["skipped_files"] + [
            "duplicate_images"
        ] * duplicate_count
        assert list_examples(splits) == EXPECTED_EXAMPLES and len(splits.test) == 12


class CodeExecutingPickle:
    def __reduce__(self):
        return os.getcwd, ()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"d.csv": encode_csv([HEADER, [], *ROWS[:4], ROWS[4][:-2], *ROWS[5:]])},
            "line 7: expected 17.*found 15",
        ),
        ({"d.csv": encode_csv([ROWS[0][:3], *ROWS[1:]])}, "line 1: expected 17.*found 3"),
        ({"d.csv": encode_csv()[:-20]}, "line 42: expected 17"),
        (
            {"d.csv": encode_csv([*ROWS[:2], [*ROWS[2][:5], "x", *ROWS[2][6:]], *ROWS[3:]])},
            "line 3.*'x'",
        ),
        (
            {"d.csv": encode_csv([*ROWS[:2], [*ROWS[2][:5], "nan", *ROWS[2][6:]], *ROWS[3:]])},
            "line 3.*'nan'",
        ),
        ({"d.csv": encode_csv([row[1:] for row in ROWS])}, "no labels"),
        ({"d.csv": encode_csv(ROWS[:3])}, "at least 6"),
        ({"d.csv": encode_csv([*ROWS, ["#REF!", *ROWS[0][1:]]])}, "line 43.*#REF"),
        ({"d.csv": encode_csv([[str(n), *row[1:]] for n, row in enumerate(ROWS)])}, "no labels"),
        ({"d.csv": bytes(range(256))}, "not in a supported format"),
        ({"d.csv": encode_csv().decode().encode("utf-16")}, "UTF-8"),
        ({"i": encode_idx(IMAGES)}, "no labels"),
        ({"i": encode_idx(IMAGES), "l": encode_idx(LABELS[1:])}, "42 labels"),
        ({"i": encode_idx(IMAGES)[:-1], "l": encode_idx(LABELS)}, "truncated"),
        ({"d.npz": encode_npz(x=IMAGES[:, :3], y=LABELS)}, "square"),
        ({"d.npz": encode_npz(x=IMAGES, y=np.array([{}] * 42))}, "pickle of Python objects"),
        ({"d.pkl": pickle.dumps(CodeExecutingPickle())}, "getcwd. Only arrays"),
        (
            {"d.zip": encode_zip(IMAGE_FILES | {"set/1/bad.png": b"no"})},
            "set/1/bad.png is not an image",
        ),
        ({"d.zip": encode_zip({"a.png": encode_png(IMAGES[0])})}, "one directory for each label"),
    ],
)
def test_an_invalid_file_raises_an_error_that_names_the_cause(read, files, message):
    with pytest.raises(DigitlabError, match=message):
        read(files)


def test_an_oversized_file_is_rejected_from_its_header(read, tmp_path):
    oversized_zip = bytearray(encode_zip({"x.npy": b"0"}))
    struct.pack_into("<I", oversized_zip, oversized_zip.rindex(b"PK\x01\x02") + 24, 2 * 10**9)
    assert zipfile.ZipFile(io.BytesIO(oversized_zip)).infolist()[0].file_size == 2 * 10**9
    for content in [
        gzip.compress(struct.pack(">HBB3I", 0, 8, 3, 10**7, 28, 28)),
        encode_npy(IMAGES).replace(b"(42, 4, 4), }       ", b"(420000000, 4, 4), }"),
        b"\x80\x02T" + struct.pack("<i", 2 * 10**9),
        bytes(oversized_zip),
    ]:
        with pytest.raises(DigitlabError, match="limit of 800 MB"):
            read({"big": content})


@st.composite
def corrupt_bytes(draw, content):
    offset = draw(st.integers(0, len(content) - 1))
    noise = draw(st.binary(min_size=1, max_size=4))
    truncated, overwritten, inserted = (
        b"",
        noise + content[offset + len(noise) :],
        noise + content[offset:],
    )
    return content[:offset] + draw(
        st.sampled_from([truncated, overwritten, inserted, content[offset + 9 :]])
    )


@pytest.mark.parametrize("kind", FORMATS)
@settings(max_examples=120)
@given(data=st.data())
@pytest.mark.filterwarnings("ignore:Skipped files")
@pytest.mark.filterwarnings("ignore:These labels have very few examples")
def test_a_corrupted_file_gives_a_short_error_or_usable_data(read, kind, data):
    name = data.draw(st.sampled_from(list(FORMATS[kind])))
    try:
        splits = read(FORMATS[kind] | {name: data.draw(corrupt_bytes(FORMATS[kind][name]))})
    except DigitlabError as error:
        assert len(str(error)) < 400
        return
    if kind in ("csv.gz", "idx.gz", "npz", "pickle 2", "zipped csv"):  # these have checksums
        assert list_examples(splits) == EXPECTED_EXAMPLES
    assert all(len(data) and np.abs(data[0][0]).max() < 20 for data in splits)


@settings(max_examples=200)
@given(data=st.data())
def test_a_damaged_model_gives_a_clear_error_or_the_same_weights(data):
    nn = NN([4, 3, 2], seed=0)
    nn.save(file := io.BytesIO())
    try:
        loaded = NN.load(io.BytesIO(data.draw(corrupt_bytes(file.getvalue()))))
    except DigitlabError as error:
        assert error.code in ("not_a_model", "model_too_large")
    else:
        assert all(map(np.array_equal, loaded.w, nn.w, strict=True))
