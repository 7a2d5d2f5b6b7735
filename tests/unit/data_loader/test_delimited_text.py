"""CSV files: every row and label is read as written, or the error names its line."""

import csv
import io

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from data_files import (
    EXPECTED_EXAMPLES,
    HEADER,
    IMAGES,
    ROWS,
    encode_csv,
    encode_png,
    encode_zip,
    list_examples,
)
from digitlab import DigitlabError
from digitlab.app.datasets.drawings import export_drawings
from digitlab.data_loader.labels import normalize_label

LABEL_TEXTS = st.one_of(
    st.text("#'\"=+-@,;| 1x", min_size=1, max_size=4),
    st.text(st.characters(exclude_categories=["C"], exclude_characters="\ufffd"), max_size=6),
    st.sampled_from(["NA", "nan", "null", "#REF!", "Cat", "cat", "label", "train", "test"]),
)


@settings(max_examples=60)
@given(labels=st.lists(LABEL_TEXTS.map(normalize_label).filter(bool), min_size=4, max_size=8))
@example(labels=["x", "x'", "'x", "'x'", "'", "''", "=", "'=", "+'", "'1"])
@example(labels=["# 1", "##", "#", "# digitlab drawings"])
@example(labels=["NA", "nan", "null", "Cat", "cat"])
@example(labels=["0"] * 9 + ["△"])
@pytest.mark.filterwarnings("ignore:These labels have very few examples")
def test_exported_drawings_round_trip(read, labels):
    drawings = [
        {"label": label, "pixels": np.where(np.arange(784) == 300 + index, 255, 0)}
        for index, label in enumerate([*labels, "0", "1"])
    ]
    splits = read({"d.csv": export_drawings(None, drawings).encode()}, prepare="keep")
    assert list_examples(splits) == sorted((d["label"], d["pixels"].tolist()) for d in drawings)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("is_label_first", [True, False])
@pytest.mark.parametrize("names", [("x", "x'", "x''"), ("# 1", "##", "#"), (";", "|", "a,")])
def test_punctuation_in_labels_is_preserved(read, names, is_label_first, separator):
    rows = [HEADER, *([names[int(row[0])], *row[1:]] for row in ROWS)]
    writer = csv.writer(text := io.StringIO(), delimiter=separator)
    writer.writerows(row if is_label_first else [*row[1:], row[0]] for row in rows)
    expected = sorted((names[int(label)], pixels) for label, pixels in EXPECTED_EXAMPLES)
    assert list_examples(read({"d.csv": text.getvalue().encode()})) == expected


@pytest.mark.parametrize(
    "rows",
    [
        [["# Digits, class 7A"], ["# label", *HEADER[1:]], *ROWS[:9], ["## part 2"], *ROWS[9:]],
        [[f"'{cell}'" for cell in row] for row in ROWS],
        [[f"'{row[0]}", *row[1:]] for row in ROWS],
        [[*row[:-1], f"{row[-1]};;"] for row in ROWS],
        [["```csv"], *ROWS, ["```"]],
    ],
    ids=["comments", "single quotes", "text marker", "trailing semicolons", "Markdown fence"],
)
def test_comments_and_quoting_are_ignored(read, rows):
    assert list_examples(read({"d.csv": encode_csv(rows)})) == EXPECTED_EXAMPLES


@pytest.mark.parametrize("value", ["NA", "nan", "?", "#N/A"])
@pytest.mark.parametrize("header", [[HEADER], []])
@pytest.mark.parametrize("row_count", [1, 3, 70])
def test_leading_rows_of_missing_values_are_reported(read, value, header, row_count):
    rows = [*header, *[["1", *[value] * 16]] * row_count, *ROWS]
    with pytest.raises(DigitlabError, match=f"line {len(header) + 1}: expected a number"):
        read({"d.csv": encode_csv(rows)})


@pytest.mark.parametrize(
    ("index", "row", "message"),
    [
        (0, ["unknown"] * 17, "line 2: expected a number"),
        (0, ["1", *[""] * 16], "line 2: the cell in column 2 is empty"),
        (0, [*ROWS[0][:-1], ""], "line 2: the cell in column 17 is empty"),
        (9, [*ROWS[0][:-1], ""], "line 11: the cell in column 17 is empty"),
        (9, [*ROWS[0][:4], "", *ROWS[0][5:]], "line 11: the cell in column 5 is empty"),
        (42, ["1", *map(str, IMAGES.sum(axis=0).ravel())], "line 44: found 5027 among pixels"),
        (9, ["# 1", *ROWS[0][1:]], "line 11: the label is '# 1'"),
    ],
)
def test_an_invalid_row_is_reported_by_line(read, index, row, message):
    with pytest.raises(DigitlabError, match=message):
        read({"d.csv": encode_csv([HEADER, *ROWS[:index], row, *ROWS[index:]])})


def test_a_legacy_encoding_is_reported_where_it_affects_the_data(read):
    def encode_rows(rows):
        return encode_csv(rows).decode().encode("cp1252")

    names = ["mèo", "méo", "gà"]
    labelled = [[names[int(row[0])], *row[1:]] for row in ROWS]
    one_hot = [[*row[1:], *(str(int(row[0] == n)) for n in "012")] for row in ROWS]
    file_list = [["file", "label"], *([f"{n}.png", row[0]] for n, row in enumerate(labelled))]
    images = {f"{n}.png": encode_png(image) for n, image in enumerate(IMAGES)}
    for content, line in [
        (encode_rows([HEADER, *labelled]), 2),
        (encode_rows([[*HEADER[1:], *names], *one_hot]), 1),
        (encode_zip(images | {"labels.csv": encode_rows(file_list)}), 2),
    ]:
        with pytest.raises(DigitlabError, match=f"line {line}: the text encoding is not UTF-8"):
            read({"data": content})
    assert (
        list_examples(read({"d.csv": encode_rows([["Données"], HEADER, *ROWS])}))
        == EXPECTED_EXAMPLES
    )
