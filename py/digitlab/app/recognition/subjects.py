"""The input that the page shows (pen strokes, a test example or a photo) and its reading."""

from collections.abc import Callable
from typing import Literal, NotRequired, TypedDict

import numpy as np

from ...nn import Dataset, DigitlabError, Predictor
from ...nn.arrays import Array
from ...recognition import Reading, Symbol, read_image, read_strokes
from ...recognition.classify.classifier import classify_images
from ...recognition.classify.normalize import normalize_strokes
from ...recognition.classify.whole_image import extract_centered_foreground
from ...recognition.geometry import Box
from ...recognition.input_format import MNIST_FORMAT, get_input_format
from ...recognition.preprocess.channels import split_channels
from ..images import CanvasDrawing, decode_strokes
from ..session import Session

MIN_DRAWING_SIZE = 0.03  # fraction of the canvas's height; anything smaller is an accidental tap


class StrokesSubject(CanvasDrawing):
    """The strokes on the canvas. Only the built-in sample has a known `label`."""

    kind: Literal["strokes"]
    label: NotRequired[str]
    symbol_index: int


class ExampleSubject(TypedDict):
    """A test example of the network's data set. `example_index` wraps around."""

    kind: Literal["example"]
    example_index: int
    symbol_index: int


class PhotoSubject(TypedDict):
    """The photo from `set_photo`. `photo_id` only makes requests for different photos differ."""

    kind: Literal["photo"]
    photo_id: int
    symbol_index: int


# `symbol_index` selects one of the symbols that are read, and is clamped to their count.
type Subject = StrokesSubject | ExampleSubject | PhotoSubject


def get_test_example(
    session: Session, network_id: str, subject: ExampleSubject
) -> tuple[str, Dataset]:
    """Return the name of the split that `subject` is from, and a data set of only that example.

    The split is "test" unless the network's data set has no test examples.
    """
    split_name, dataset = session.find_splits(network_id).get_nonempty_split("test")
    index = subject["example_index"] % len(dataset)
    return split_name, dataset[index : index + 1]


def _get_photo(session: Session) -> Array:
    if session.photo is None:
        raise DigitlabError("no_photo", "No photo is open.")
    return session.photo


def _get_first_image(dataset: Dataset, predictor: Predictor) -> Array:
    side = get_input_format(predictor).side
    x, _ = dataset[0]
    return x.reshape(side, side)


def _read_with_cache(
    session: Session,
    predictor: Predictor,
    kind: str,
    content_key: object,
    read_content: Callable[[], Reading],
) -> Reading:
    """Cache the latest reading of each `kind`, because several views request the same one."""
    run = session.run
    weights_version = run.weights_version if run and run.nn is predictor else None
    key = content_key, predictor, weights_version
    if kind not in session.readings or session.readings[kind][0] != key:
        session.readings[kind] = key, read_content()
    return session.readings[kind][1]


def _read_canvas(session: Session, predictor: Predictor, subject: StrokesSubject) -> Reading:
    strokes = decode_strokes(subject)
    size = np.ptp(np.concatenate(strokes), axis=0).max() if strokes else 0
    if size < MIN_DRAWING_SIZE * subject["height"]:
        return Reading([])
    content_key = [stroke.tobytes() for stroke in strokes]
    return _read_with_cache(
        session, predictor, "strokes", content_key, lambda: read_strokes(strokes, predictor)
    )


def read_subject(session: Session, network_id: str, subject: Subject) -> tuple[Reading, Box]:
    """Read `subject` with a network.

    Returns:
        The reading, and the extent of the canvas, example or photo in the same coordinates.

    Raises:
        DigitlabError: If the network, its data set or the photo is not loaded.
    """
    predictor = session.get_predictor(network_id)
    if subject["kind"] == "strokes":
        return _read_canvas(session, predictor, subject), (
            0,
            0,
            subject["width"],
            subject["height"],
        )
    if subject["kind"] == "example":
        _, example = get_test_example(session, network_id, subject)
        image = _get_first_image(example, predictor)
        box = 0, 0, len(image), len(image)
        return Reading([classify_images(predictor, [image], [box])]), box
    photo = _get_photo(session)
    # `set_photo` clears this cache entry, so it needs no key for the content.
    reading = _read_with_cache(
        session, predictor, "photo", None, lambda: read_image(photo, predictor)
    )
    return reading, (0, 0, photo.shape[1], photo.shape[0])


def get_selected_symbol(reading: Reading, subject: Subject) -> Symbol | None:
    """Return the symbol of `reading` that `subject` selects, or None if it has no symbols."""
    symbols = reading.symbols
    return symbols[min(subject["symbol_index"], len(symbols) - 1)] if symbols else None


def get_subject_example(
    session: Session, network_id: str, subject: Subject
) -> tuple[Array, int | None]:
    """Return one input for a network: the selected symbol, or else a validation example.

    Returns:
        The image, shape (side, side), and the index of its true label if that is known.
    """
    predictor = session.get_predictor(network_id)
    reading, _ = read_subject(session, network_id, subject)
    symbol = get_selected_symbol(reading, subject)
    if symbol is None:
        _, validation = session.find_splits(network_id).get_nonempty_split("validation")
        return _get_first_image(validation, predictor), int(validation.targets[0])
    if subject["kind"] == "example":
        _, example = get_test_example(session, network_id, subject)
        return symbol.image, int(example.targets[0])
    if subject["kind"] == "strokes" and subject.get("label") in predictor.names:
        return symbol.image, predictor.names.index(subject["label"])
    return symbol.image, None


def normalize_whole_subject(session: Session, subject: Subject) -> Array:
    """Normalise all the writing of a drawing or photo as one symbol, shape (28, 28).

    Raises:
        ValueError: If `subject` is a test example.
    """
    if subject["kind"] == "strokes":
        return normalize_strokes(decode_strokes(subject))
    if subject["kind"] == "photo":
        channels, _ = split_channels(_get_photo(session))
        return extract_centered_foreground(channels, MNIST_FORMAT)
    raise ValueError('Expected a subject of kind "strokes" or "photo", but got "example".')
