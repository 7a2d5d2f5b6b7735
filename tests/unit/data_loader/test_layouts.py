"""Real-world layouts of arrays, tables and images give the expected examples, or an error."""

import csv
import io
import pickle

import numpy as np
import pytest
from PIL import Image

from data_files import (
    EXPECTED_EXAMPLES,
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
from digitlab import NN, Dataset, DigitlabError
from digitlab.data_loader.errors import DataWarning

FLAT_IMAGES = IMAGES.reshape(42, -1)
ONE_HOT = [[*row[1:], *("1" if n == int(row[0]) else "0" for n in range(3))] for row in ROWS]


def encode_image_as(image, kind):
    Image.fromarray(image).save(file := io.BytesIO(), kind)
    return file.getvalue()


def make_image_zip(get_path, encode=encode_png):
    return {"p.zip": encode_zip({get_path(n, LABELS[n]): encode(IMAGES[n]) for n in range(42)})}


def encode_qmnist_labels():
    rows = np.column_stack([LABELS, np.arange(42 * 7).reshape(42, 7)]).astype(">i4")
    return b"\0\0\x0c\x02" + np.array(rows.shape, ">u4").tobytes() + rows.tobytes()


LAYOUTS = {
    "npy": {"X.npy": encode_npy(IMAGES), "y.npy": encode_npy(LABELS)},
    "npy column": {
        "a.npy": encode_npy(np.asfortranarray(FLAT_IMAGES)),
        "b.npy": encode_npy(LABELS[:, None]),
    },
    "kuzushiji": {
        f"k-{split}-{kind}.npz": encode_npz(arr_0=array[part])
        for split, part in (("train", slice(21)), ("test", slice(21, None)))
        for kind, array in (("imgs", IMAGES), ("labels", LABELS))
    },
    "quick draw": {
        f"full_numpy_bitmap_{n}.npy": encode_npy(FLAT_IMAGES[n == LABELS]) for n in range(3)
    },
    "one-hot array": {"d.npz": encode_npz(x=IMAGES, y=np.eye(3)[LABELS])},
    "qmnist": {"images": encode_idx(IMAGES), "labels-idx2-int": encode_qmnist_labels()},
    "semeion": {"d.data": encode_csv([[*row, ""] for row in ONE_HOT], " ")},
    "titled one-hot": {"d.csv": encode_csv([[*HEADER[1:], "y0", "y1", "y2"], *ONE_HOT])},
    "id first": {"d.csv": encode_csv([[f"im{n}.png", *row] for n, row in enumerate(ROWS)])},
    "id last": {"d.csv": encode_csv([[*row, str(900 - n)] for n, row in enumerate(ROWS)])},
    "titled extras": {
        "d.csv": encode_csv(
            [["Writer", "Label", "Id", *HEADER[1:], "Note"]]
            + [["An", r[0], str(n), *r[1:], "smudged" * (n == 9)] for n, r in enumerate(ROWS)]
        )
    },
    "row and column titles": {
        "d.csv": encode_csv(
            [["label", *(f"p{r}{c}" for r in (0, 1, 10, 11) for c in (0, 9, 10, 11))], *ROWS]
        )
    },
    **{
        f"protocol {n}": {"d.pkl": pickle.dumps((FLAT_IMAGES, LABELS), protocol=n)}
        for n in range(6)
    },
    "pickled dictionary": {
        "d.pkl": pickle.dumps({"data": FLAT_IMAGES, "labels": LABELS.tolist()}, 0)
    },
    "two scales": {
        "train.npz": encode_npz(x=FLAT_IMAGES[:30] / 127.5 - 1, y=LABELS[:30]),
        "test.npz": encode_npz(x=FLAT_IMAGES[30:] / 255, y=LABELS[30:]),
    },
    "leading axis": {
        f"class_{n}.npy": encode_npy(FLAT_IMAGES[n == LABELS][:, None]) for n in range(3)
    },
    "trailing axes": {
        "d.npz": encode_npz(x=FLAT_IMAGES[..., None], y=np.eye(3)[LABELS][..., None])
    },
    "label, then index": make_image_zip(lambda n, label: f"img/{label}_{n}.png"),
    "index, then label": make_image_zip(
        lambda n, label: f"{'test' if n > 29 else 'train'}/im{n}-{label}.png"
    ),
    "examples as columns": {"d.npz": encode_npz(x=FLAT_IMAGES.T, y=LABELS)},
    "CSV index": {
        "p.zip": encode_zip(
            {f"all/{n}.png": encode_png(image) for n, image in enumerate(IMAGES)}
            | {
                "labels.csv": encode_csv(
                    [["file", "Label"], *([f"{n}.png", r[0]] for n, r in enumerate(ROWS))], ";"
                )
            }
        )
    },
    "by student": make_image_zip(lambda n, label: f"{['An', 'Bình'][n % 2]}/{label}/{n}.png"),
    "label, then set": make_image_zip(
        lambda n, label: f"{label}/{'test' if n > 29 else 'train'}/{n}.png"
    ),
    "jfif": make_image_zip(lambda n, label: f"{label}/{n}.{'JFIF' if n % 2 else 'png'}"),
    "low 16 bits": make_image_zip(
        lambda n, label: f"{label}/{n}.png", lambda x: encode_png(x.astype("u2"))
    ),
    "all 16 bits": make_image_zip(
        lambda n, label: f"{label}/{n}.png", lambda x: encode_png(x.astype("u2") * 257)
    ),
    "floats": make_image_zip(
        lambda n, k: f"{k}/{n}.tif", lambda x: encode_image_as(x / np.float32(255), "tiff")
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_common_layout_gives_the_expected_examples(read, layout):
    assert list_examples(read(LAYOUTS[layout])) == EXPECTED_EXAMPLES


@pytest.mark.parametrize("is_zipped", [False, True])
def test_the_skipped_files_of_a_kaggle_download_are_reported(read, is_zipped):
    files = {
        "test.csv": encode_csv(
            [["id", *HEADER[1:]], *([str(n), *r[1:]] for n, r in enumerate(ROWS))]
        ),
        "train.csv": encode_csv([HEADER, *ROWS]),
        "sample_submission.csv": encode_csv(
            [["ImageId", "Label"], *([str(n), "0"] for n in range(9))]
        ),
    }
    with pytest.warns(DataWarning) as warnings:
        assert (
            list_examples(read({"all.zip": encode_zip(files)} if is_zipped else files))
            == EXPECTED_EXAMPLES
        )
    assert "test.csv was skipped" in str(warnings[0].message)
    assert "sample_submission.csv" in str(warnings[1].message)


def test_sibling_names_decide_whether_a_directory_is_a_split_or_a_label(read):
    splits = read(
        make_image_zip(lambda n, label: f"{'eval' if n > 29 else 'train'}/{label}/{n}.png")
    )
    assert list_examples(splits) == EXPECTED_EXAMPLES and len(splits.test) == 12
    vehicles = ("car", "plane", "train")
    assert (
        read(make_image_zip(lambda n, label: f"{vehicles[label]}/{n}.png")).test.names == vehicles
    )
    ambiguous_files = make_image_zip(
        lambda n, label: f"{['An', 'Bình'][n % 2]}/{vehicles[label]}/{n}.png"
    )
    with pytest.raises(DigitlabError, match="An, Bình.*car, plane, train"):
        read(ambiguous_files)
    assert read(ambiguous_files, label_column="last").test.names == vehicles


@pytest.mark.parametrize("figure", ["docs/figure.png", "docs/img/figure.png"])
@pytest.mark.parametrize(
    "template",
    ["images/{label}/{n}", "digits/{label}/{n}", "{split}/{label}/{n}", "img/{label}_{n}"],
)
def test_an_image_beside_the_data_set_is_reported_and_omitted(read, template, figure):
    files = {f"repo/{figure}": encode_png(IMAGES[0])}
    for n, label in enumerate(LABELS):
        stem = template.format(label=label, n=n, split="test" if n > 29 else "train")
        files[f"repo/{stem}.png"] = encode_png(IMAGES[n])
    with pytest.warns(DataWarning, match=rf"\(1\): repo/{figure}"):
        assert list_examples(read({"repo.zip": encode_zip(files)})) == EXPECTED_EXAMPLES


def test_a_label_with_subdirectories_stays_a_label(read):
    directories = ("cat/indoor", "cat/outdoor", "dog")
    assert read(make_image_zip(lambda n, k: f"{directories[k]}/{n}.png")).test.names == (
        "cat",
        "dog",
    )


def test_file_names_give_labels_or_require_label_column(read):
    names = ("cake", "ice_cream", "tea")
    assert read(make_image_zip(lambda n, label: f"{names[label]}.{n}.png")).test.names == names
    ambiguous = make_image_zip(lambda n, label: f"{n // 3}_{label}.png")
    with pytest.raises(DigitlabError, match="label_column"):
        read(ambiguous)
    assert list_examples(read(ambiguous, label_column="last")) == EXPECTED_EXAMPLES


PAIRS = list(zip(IMAGES, LABELS, strict=True))
ONE_HOT_PAIRS = [(x.reshape(16, 1), np.eye(3)[y][:, None]) for x, y in PAIRS]
PICKLED = {
    "permuted axes": (IMAGES.swapaxes(0, 1).copy().swapaxes(0, 1), LABELS),
    "pairs": PAIRS,
    "pairs, label first": [(int(y), x) for x, y in PAIRS],
    "sets of pairs": (ONE_HOT_PAIRS[:30], PAIRS[30:36], PAIRS[36:]),
    "dictionary of sets": {"train": PAIRS[:30], "test": (FLAT_IMAGES[30:], LABELS[30:])},
    "lists": (list(IMAGES), list(LABELS)),
    "string pairs": [(x, str(y)) for x, y in PAIRS],
    **{f"{code} labels": (FLAT_IMAGES, LABELS.astype("U1").astype(code)) for code in "USOT"},
}


@pytest.mark.parametrize("layout", PICKLED)
def test_a_valid_pickle_gives_the_expected_examples(read, layout):
    for protocol in 2, 5:
        assert (
            list_examples(read({"d.pkl": pickle.dumps(PICKLED[layout], protocol)}))
            == EXPECTED_EXAMPLES
        )


def test_repeated_references_in_a_pickle_count_towards_the_size_limit(read):
    with pytest.raises(DigitlabError, match="limit of 800 MB"):
        read({"d.pkl": pickle.dumps({"images": [[0] * 20_000] * 20_000})})


def test_an_explicit_test_split_is_preserved(read):
    rows = [["test" if n % 4 == 0 else "train", *row] for n, row in enumerate(ROWS)]
    for files in (
        {"d.csv": encode_csv([["Usage", "emotion", *HEADER[1:]], *rows])},
        make_image_zip(lambda n, label: f"{'huấn luyện' if n % 4 else 'Kiểm tra'}/{label}/{n}.png"),
    ):
        assert list_examples(splits := read(files)) == EXPECTED_EXAMPLES and len(splits.test) == 11


def test_decomposed_unicode_names_in_a_zip_are_normalized(read):
    content = make_image_zip(lambda n, label: f"{['ba', 'bQQQy', 'Ba'][label]}/{n}.png")["p.zip"]
    content = content.replace(b"QQQ", "a\u0309".encode())  # decomposed, and not marked as UTF-8
    assert [name.lower() for name in read({"p.zip": content}).test.names] == ["ba", "bảy"]


def test_quoted_labels_may_hold_any_separator(read):
    names = ("1,5", 'a "b"; c', "x|y")
    csv.writer(text := io.StringIO()).writerows([names[int(r[0])], *r[1:]] for r in ROWS)
    assert read({"d.csv": text.getvalue().encode()}).test.names == names


def test_standardization_is_undone(read, subset):
    x, y = subset.training.inputs[:600] / 255, subset.training.targets[:600]
    standard = (x - x[:500].mean(axis=0)) / (x[:500].std(axis=0) + 1e-8)
    test = read(
        {"d.npz": encode_npz(x=standard[:500], y=y[:500], x_test=standard[500:], y_test=y[500:])}
    ).test
    assert np.abs(test.inputs - x[500:]).mean() < 0.005


@pytest.mark.parametrize("name", ["emnist-digits", "renamed"])
def test_transposed_emnist_images_are_restored(read, subset, name):
    upright, y = subset.training.inputs[:70], subset.training.targets[:70].astype("u1")
    files = {
        f"{name}-images": encode_idx(upright.reshape(-1, 28, 28).swapaxes(1, 2)),
        "labels": encode_idx(y),
    }
    with pytest.warns(DataWarning, match="upright"):
        actual = list_examples(read(files))
    assert actual == list_examples(read({"emnist.npz": encode_npz(x=upright, y=y)}))


def make_csv_with_cell(value, column=5, rows=ROWS):
    return {
        "d.csv": encode_csv(
            [*rows[:6], [*rows[6][:column], value, *rows[6][column + 1 :]], *rows[7:]]
        )
    }


def make_zip_with_latin_1_name():
    return encode_zip(IMAGE_FILES | {"set/Q/a.png": b""}).replace(b"/Q/", b"/\xe9/")


PDF = b"%PDF-1.4\n%\xe2\xe3\n1 0 obj\n<< /Title (Digits, class 7A) >>\nendobj\n%%EOF\n"
FOUR_BIT_ROWS = [[row[0], *(str(int(cell) // 16) for cell in row[1:])] for row in ROWS]
INVALID_FILES = [
    (make_csv_with_cell("2555"), "line 7: found 2555 among pixels from 0 to 255"),
    (make_csv_with_cell("-40"), "line 7: found -40"),
    (make_csv_with_cell("150", rows=FOUR_BIT_ROWS), "line 7: found 150"),
    (make_csv_with_cell("NaN"), "line 7.*'NaN'"),
    (make_csv_with_cell("about 8", column=0), "line 7: the label is 'about 8'"),
    (
        {
            "d.npz": encode_npz(
                x=np.where(np.arange(672).reshape(42, 16) == 50, 9, FLAT_IMAGES / 255), y=LABELS
            )
        },
        "image 3",
    ),
    (
        {"train.csv": encode_csv(), "test.csv": encode_csv(FOUR_BIT_ROWS)},
        "test.csv has pixels from 0 to 15",
    ),
    ({"d.npz": encode_npz(x=FLAT_IMAGES, y=np.ones((42, 3)))}, "3 values a row"),
    (
        {
            "d.csv": encode_csv(
                [["id", *HEADER[1:]], *([str(n), *r[1:]] for n, r in enumerate(ROWS))]
            )
        },
        "no labels",
    ),
    ({"d.csv": b"\xef\xbb\xbf\r\n"}, "is empty"),
    ({"d.csv": encode_csv([HEADER])}, "a header, but no examples"),
    ({"d.txt": encode_csv().decode().encode("utf-16-le")}, "UTF-16.*CSV UTF-8"),
    ({"d.xlsx": encode_zip({"xl/workbook.xml": b"<a/>"})}, "spreadsheet.*CSV UTF-8"),
    ({"d.mat": b"MATLAB 5.0 MAT-file"}, "MATLAB file.*writematrix"),
    ({"d.h5": b"\x89HDF\r\n\x1a\n"}, "HDF5 file.*savez"),
    ({"d": b"5 153:3 154:18 155:18\n" * 9}, "libsvm.*savez"),
    ({"a.zip": encode_zip({"d.mat": b"MATLAB 5.0", "README.md": b"Hello"})}, "d.mat is a MATLAB"),
    ({"train.csv": b"", "test.csv": encode_csv()}, "train.csv is empty"),
    ({"d.zip": make_zip_with_latin_1_name()}, "not in UTF-8"),
    ({"d.pdf": PDF}, r"d.pdf is a document \(PDF\)"),
    ({"a.zip": encode_zip({"d.pdf": PDF})}, r"d.pdf is a document \(PDF\)"),
    ({"d.docx": encode_zip({"word/document.xml": b"<a/>"})}, r"document \(Word\)"),
    ({"d.json": b'{\n"x": [\n0,\n1,\n2\n]}'}, "not in a supported format"),
    ({"d.pkl": pickle.dumps([FLAT_IMAGES] * 5)}, "unsupported layout"),
    ({"d.pkl": pickle.dumps([(FLAT_IMAGES[0, :n], 0) for n in range(9)])}, "unsupported layout"),
    (
        make_image_zip(lambda n, label: f"IMG_2026010{label}_{n}.png"),
        "one directory for each label",
    ),
]


@pytest.mark.parametrize(("files", "message"), INVALID_FILES)
def test_an_invalid_layout_raises_an_error_that_names_the_cause(read, files, message):
    with pytest.raises(DigitlabError, match=message):
        read(files)


def test_labels_are_matched_by_class_name(read, subset):
    rows = np.flatnonzero(subset.test.targets)[:90]
    splits = read({"d.npz": encode_npz(x=subset.test.inputs[rows], y=subset.test.targets[rows])})
    assert sum(map(NN.pretrained().evaluate, splits)) == NN.pretrained().evaluate(subset.test[rows])
    assert (subset.test[:0] + subset.test[:1] + splits.test).targets[1:].min() == 1
    with pytest.raises(DigitlabError, match="also has cat"):
        NN.pretrained().evaluate(Dataset(subset.test.inputs[:2], [0, 1], ["0", "cat"]))


def test_integer_inputs_train_or_raise_a_scaling_error(subset, tmp_path):
    bits = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.uint8)
    nn = NN([2, 8, 2], "tanh", seed=0)
    nn.train(Dataset(bits, [0, 1, 1, 0], np.arange(2)), 500, 4, 1)
    nn.save(tmp_path / "xor.npz")
    assert [NN.load(tmp_path / "xor.npz").predict(x) for x in bits] == [0, 1, 1, 0]
    wide = subset.test.inputs[:50].astype(np.int64)
    for use in lambda: Dataset(wide, [0] * 50), lambda: NN.pretrained().predict(wide[0]):
        with pytest.raises(DigitlabError, match="int64.*Divide them by 255"):
            use()
    with pytest.warns(UserWarning, match="divide them by 255"):
        NN([784, 30, 10], seed=0).train(Dataset(wide * 4.0, subset.test.targets[:50]), 1, 10, 1)
