"""Recognition accuracy of the pretrained network on real handwriting."""

import csv
import difflib
import gzip
import json
from collections import defaultdict

import numpy as np
from PIL import Image, ImageOps

from digitlab import NN, data_loader, read_image, read_strokes
from harness import Row, create_row

COMPOSED_NUMBER_COUNT = 1000


def load_stroke_samples(directory):
    with gzip.open(directory / "strokes.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def load_labelled_images(directory, row_separator=" "):
    with (directory / "labels.csv").open() as labels:
        for row in csv.DictReader(labels):
            image = ImageOps.exif_transpose(Image.open(directory / row["file"])).convert("RGBA")
            yield row["file"], np.asarray(image), row["label"].replace(row_separator, "\n")


def compose_number(samples, rng):
    """Join digits at their original sizes, with gaps of 0.02 to 0.5 digit heights."""
    strokes, right_edge = [], 0.0
    for sample in samples:
        parts = [np.array(stroke, float) for stroke in sample["strokes"] if stroke]
        low, high = np.vstack(parts).min(axis=0), np.vstack(parts).max(axis=0)
        width, height = high - low
        left = right_edge + rng.uniform(0.02, 0.5) * height
        strokes += [part - low + (left, height * (rng.uniform(-0.1, 0.1) - 0.5)) for part in parts]
        right_edge = left + width
    return strokes, "".join(str(sample["label"]) for sample in samples)


def generate_numbers(samples, count=COMPOSED_NUMBER_COUNT):
    rng, by_writer = np.random.default_rng(0), defaultdict(list)
    for sample in samples:
        by_writer[sample["writer"]].append(sample)
    for writer in rng.choice(sorted(by_writer), count):
        yield compose_number(rng.choice(by_writer[writer], rng.integers(2, 7)), rng)


def count_character_errors(actual, expected):
    edits = difflib.SequenceMatcher(None, actual, expected, autojunk=False).get_opcodes()
    return sum(
        max(actual_end - actual_start, expected_end - expected_start)
        for kind, actual_start, actual_end, expected_start, expected_end in edits
        if kind != "equal"
    )


def compute_accuracy(pairs):
    return round(100 * np.mean([actual == expected for actual, expected in pairs]), 2)


def measure_written_numbers(directory):
    """Settings were tuned on even-numbered samples, so odd-numbered ones are also reported."""
    with gzip.open(directory / "numbers.jsonl.gz", "rt") as lines:
        samples = [json.loads(line) for line in lines]
    readings = [read_strokes(sample["strokes"]) for sample in samples]
    pairs = zip(readings, samples, strict=True)
    is_correct = np.array(
        [
            reading.text.replace(",", ".") == sample["label"].replace(",", ".")
            for reading, sample in pairs
        ]
    )
    is_flagged = np.array(
        [any(symbol.doubtful for symbol in reading.symbols) for reading in readings]
    )
    kinds, odd = np.array([sample["kind"] for sample in samples]), np.arange(len(samples)) % 2 == 1
    for kind in "digits", "decimal", "signs":
        held_out = f"({is_correct[(kinds == kind) & odd].mean():.1%} on odd-numbered samples)"
        yield create_row(f"numbers: {kind}", 100 * is_correct[kinds == kind].mean(), "%", held_out)
    yield create_row(
        "numbers: incorrect, not flagged", 100 * np.mean(~is_correct & ~is_flagged), "%"
    )
    yield create_row("numbers: correct, but flagged", 100 * np.mean(is_correct & is_flagged), "%")
    amounts = [
        ("".join(digit.label for digit in read_image(pixels).digits), text)
        for _, pixels, text in load_labelled_images(directory / "amounts")
    ]
    held_out = f"({compute_accuracy(amounts[1::2])}% on odd-numbered samples)"
    yield create_row("amounts, digits only", compute_accuracy(amounts), "%", held_out)
    awkward = load_labelled_images(directory / "awkward", "/")
    misread_files = [file for file, pixels, text in awkward if read_image(pixels).text != text]
    yield create_row("difficult images", 8 - len(misread_files), "of 8", " ".join(misread_files))


def measure_recognition(bench):
    test, directory = data_loader.load().test, bench.options.handwriting
    yield create_row("MNIST test set", NN.pretrained().evaluate(test) / 100, "%")
    if directory is None:
        yield Row("real handwriting", "skipped: requires --handwriting")
        return
    samples = load_stroke_samples(directory)
    pairs = [(read_strokes(sample["strokes"]).text, str(sample["label"])) for sample in samples]
    # The letterforms and the grouping rules were tuned on even-numbered writers.
    held_out = [
        pair for pair, sample in zip(pairs, samples, strict=True) if sample["writer"][-1] in "13579"
    ]
    yield create_row(
        "strokes",
        compute_accuracy(pairs),
        "%",
        f"({compute_accuracy(held_out)}% on odd-numbered writers)",
    )
    scans, photos = (
        [
            (read_image(pixels).text, text)
            for _, pixels, text in load_labelled_images(directory / name)
        ]
        for name in ("scans", "photos")
    )
    yield create_row("scans", compute_accuracy(scans), "%")
    character_count = sum(len(text.replace("\n", "")) for _, text in photos)
    correct_count = character_count - sum(count_character_errors(*pair) for pair in photos)
    yield create_row(
        "photos, by character",
        100 * correct_count / character_count,
        "%",
        f"({correct_count} of {character_count})",
    )
    composed = [(read_strokes(strokes).text, text) for strokes, text in generate_numbers(samples)]
    yield create_row("numbers of 2 to 6 digits, exact match", compute_accuracy(composed), "%")
    yield from measure_written_numbers(directory)
