"""The user's labelled drawings: extracting one from the canvas, and using all of them as data."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from math import isqrt
from typing import TypedDict

import numpy as np

from ...data_loader import Splits
from ...data_loader.labels import DRAWINGS_MARKER, normalize_label, sort_class_names
from ...data_loader.limits import MAX_CLASS_COUNT
from ...nn import Dataset, DigitlabError
from ...nn.arrays import Array, convert_to_floats
from ...recognition.classify.classifier import (
    compute_label_scores,
    get_pretrained_network,
)
from ...recognition.classify.normalize import normalize_foreground, normalize_segment
from ...recognition.classify.whole_image import (
    crop_to_foreground,
    normalize_whole_image,
    resize_photo,
)
from ...recognition.input_format import MNIST_FORMAT, InputFormat, get_input_format
from ...recognition.preprocess.channels import split_channels
from ..images import ByteImage, encode_image
from ..protocol import endpoint
from ..recognition.subjects import Subject, normalize_whole_subject, read_subject
from ..session import Session
from ..spreadsheet import EXPORT_FORMAT_VERSION, escape_cell
from .store import DatasetPreview, create_preview

# Each label's first drawings are all used for training. After those, every third is held out.
MIN_TRAINING_COUNT = 5
HOLD_OUT_INTERVAL = 3
# A drawing may be one symbol that was wrongly segmented if it has at most this many segments and
# at most this ratio of width to height.
MAX_SEGMENTS_PER_SYMBOL = 3
MAX_SYMBOL_ASPECT_RATIO = 1.3
# The label then refers to the whole drawing if the pretrained network's scores are as follows.
MAX_SEGMENT_SCORE, MIN_WHOLE_SCORE = 0.5, 0.1


class LabeledDrawing(TypedDict):
    """A saved drawing. Functions take lists of them in the order in which they were saved.

    Attributes:
        label: Its class name.
        pixels: Its foreground in MNIST's format, 784 bytes.
        photo: The whole square greyscale photo, if it was labelled under a whole-image network.
        is_correction: Whether the label corrects a prediction.
    """

    label: str
    pixels: memoryview
    photo: memoryview | None
    is_correction: bool


class ExtractedExample(TypedDict):
    """A new example. `symbol_index` is None if `image` shows all of the `symbol_count` symbols."""

    label: str
    image: ByteImage
    photo: ByteImage | None
    symbol_index: int | None
    symbol_count: int


def _is_label_for_whole_drawing(
    label: str, whole_image: Array, segment_image: Array, boxes: Array
) -> bool:
    """Guess what `label` refers to: all of a 4 that was read as 11, but one digit of 23."""
    nn = get_pretrained_network()
    if label not in nn.names:
        return True
    width, height = boxes[:, 2:].max(axis=0) - boxes[:, :2].min(axis=0)
    if len(boxes) > MAX_SEGMENTS_PER_SYMBOL or width >= MAX_SYMBOL_ASPECT_RATIO * height:
        return False
    scores = compute_label_scores(nn, [whole_image, segment_image])
    whole_score, segment_score = scores[:, nn.names.index(label)]
    return bool(
        segment_score < MAX_SEGMENT_SCORE and whole_score > max(segment_score, MIN_WHOLE_SCORE)
    )


@endpoint
def extract_example(
    session: Session, network_id: str, subject: Subject, label: str, is_symbol_picked: bool
) -> ExtractedExample | None:
    """Extract the image that the user means by `label`: the whole drawing, or one symbol of it.

    Args:
        session: The worker's state.
        network_id: The network that reads `subject`.
        subject: The drawing or photo, with the index of its selected symbol.
        label: The label as the user typed it.
        is_symbol_picked: Whether the user selected that symbol explicitly.

    Returns:
        The example, or None if `subject` is blank.
    """
    label = normalize_label(label)
    symbols = read_subject(session, network_id, subject)[0].symbols
    if not symbols:
        return None
    image, symbol_index = normalize_whole_subject(session, subject), None
    selected_index = min(subject["symbol_index"], len(symbols) - 1)
    if len(symbols) > 1 and (segment := symbols[selected_index].segment):
        segment_image = normalize_segment(segment)
        boxes = np.array([symbol.box for symbol in symbols])
        if is_symbol_picked or not _is_label_for_whole_drawing(label, image, segment_image, boxes):
            image, symbol_index = segment_image, selected_index
    photo = None
    input_format = get_input_format(session.get_predictor(network_id))
    if input_format.uses_whole_image and subject["kind"] == "photo" and session.photo is not None:
        # This network reads the whole photo, not its foreground, so fine-tuning needs it too.
        photo = encode_image(resize_photo(split_channels(session.photo)[0], input_format.side))
    return {
        "label": label,
        "image": encode_image(image),
        "photo": photo,
        "symbol_index": symbol_index,
        "symbol_count": len(symbols),
    }


def _compute_held_out_mask(drawings: Sequence[LabeledDrawing]) -> list[bool]:
    counts: Counter[str] = Counter()
    mask = []
    for drawing in drawings:
        if drawing["is_correction"]:  # the user made it so that the network would learn it
            mask.append(False)
            continue
        surplus_count = counts[drawing["label"]] - MIN_TRAINING_COUNT
        mask.append(surplus_count >= 0 and surplus_count % HOLD_OUT_INTERVAL == 0)
        counts[drawing["label"]] += 1
    return mask


@endpoint
def get_held_out_mask(_: Session, drawings: Sequence[LabeledDrawing]) -> list[bool]:
    """Return, for each of `drawings`, whether it belongs to the test set."""
    return _compute_held_out_mask(drawings)


def decode_square_image(pixels: memoryview) -> Array:
    """Convert the bytes of a square image to floats from 0 to 1, shape (side, side)."""
    values = convert_to_floats(np.frombuffer(pixels, np.uint8), np.float32)
    return values.reshape(isqrt(len(values)), -1)


def _preprocess_drawing(drawing: LabeledDrawing, input_format: InputFormat) -> Array:
    """Return the input vector of `drawing` for a network with `input_format`."""
    if input_format == MNIST_FORMAT:
        return np.frombuffer(drawing["pixels"], np.uint8)
    if input_format.uses_whole_image and drawing["photo"] is not None:
        return normalize_whole_image([decode_square_image(drawing["photo"])], input_format).ravel()
    foreground = crop_to_foreground(decode_square_image(drawing["pixels"]))
    return input_format.apply_tone(normalize_foreground(foreground, input_format)).ravel()


def create_splits(
    drawings: Sequence[LabeledDrawing],
    input_format: InputFormat = MNIST_FORMAT,
    known_names: Sequence[str] = (),
) -> Splits:
    """Build a data set from `drawings`. It has no validation examples.

    Args:
        drawings: The examples.
        input_format: The format to convert the images to.
        known_names: Class names that keep their indices. New labels follow them.

    Raises:
        DigitlabError: If there are no drawings, or the number of classes is out of range.
    """
    new_names = {drawing["label"] for drawing in drawings} - set(known_names)
    names = [*known_names, *sort_class_names(new_names)]
    if not drawings or not 2 <= len(names) <= MAX_CLASS_COUNT:
        raise DigitlabError(
            "too_few_classes",
            "Draw examples of 2 to {limit} different labels first.",
            limit=MAX_CLASS_COUNT,
        )
    inputs = np.array([_preprocess_drawing(drawing, input_format) for drawing in drawings])
    labels = [names.index(drawing["label"]) for drawing in drawings]
    data = Dataset(inputs, labels, names, metadata=input_format.to_metadata())
    is_held_out = np.array(_compute_held_out_mask(drawings))
    splits = Splits(training=data[~is_held_out], validation=data[:0], test=data[is_held_out])
    return splits.assign_source_id()


@endpoint
def import_drawings(session: Session, drawings: Sequence[LabeledDrawing]) -> DatasetPreview:
    """Make `drawings` the pending import, as if they had been read from a file.

    Raises:
        DigitlabError: If they have fewer than 2 or too many different labels.
    """
    session.pending_import = create_splits(drawings)
    return create_preview(session.pending_import)


@endpoint
def export_drawings(_: Session, drawings: Sequence[LabeledDrawing]) -> str:
    """Return `drawings` as CSV text that `data_loader.read` accepts."""
    text = io.StringIO()
    text.write(f"\ufeff{DRAWINGS_MARKER}, format version {EXPORT_FORMAT_VERSION}\n")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["label", *(f"pixel{index}" for index in range(MNIST_FORMAT.side**2))])
    for drawing in drawings:
        writer.writerow([escape_cell(drawing["label"]), *drawing["pixels"].tolist()])
    return text.getvalue()
