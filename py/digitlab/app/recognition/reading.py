"""The endpoint that reads the canvas, a test example or a photo."""

from typing import TypedDict

from ...recognition import Symbol
from ..images import ByteImage, encode_image
from ..protocol import endpoint
from ..session import Session
from .subjects import Subject, get_test_example, read_subject

MAX_LEFT_OUT_BOX_COUNT = 300  # a texture can give thousands, and each is an element on the page


class SymbolResult(TypedDict):
    """A `Symbol` for the page. `box` is left, top, right and bottom."""

    label: str
    confidence: float
    doubtful: bool
    is_sign: bool
    follows_space: bool
    box: list[float]
    outputs: list[float]
    image: ByteImage


class ReadingResult(TypedDict):
    """A `Reading` for the page, with what it needs to describe the network's outputs."""

    text: str
    symbols: list[SymbolResult]
    row_lengths: list[int]
    left_out: list[list[float]]
    foreground: ByteImage | None
    names: list[str]
    sums_to_one: bool  # whether the outputs are probabilities
    returns_labels: bool  # whether the model returns only a label, and no scores
    true_label: str | None  # of a test example
    is_training_example: bool  # true if the data set has no held-out example to show


def serialize_symbol(symbol: Symbol, follows_space: bool = False) -> SymbolResult:
    """Convert `symbol` for the page. `follows_space` is its entry in `Reading.leading_spaces`."""
    return {
        "label": symbol.label,
        "confidence": symbol.confidence,
        "doubtful": symbol.doubtful,
        "is_sign": symbol.is_sign,
        "follows_space": follows_space,
        "box": list(symbol.box),
        "outputs": symbol.outputs.tolist(),
        "image": encode_image(symbol.image),
    }


@endpoint
def read_input(session: Session, network_id: str, subject: Subject) -> ReadingResult:
    """Read `subject` with the network or external model `network_id`."""
    predictor = session.get_predictor(network_id)
    reading, _ = read_subject(session, network_id, subject)
    true_label = split_name = None
    if subject["kind"] == "example":
        split_name, example = get_test_example(session, network_id, subject)
        true_label = example.names[example.targets[0]]
    return {
        "text": reading.text,
        "symbols": list(
            map(serialize_symbol, reading.symbols, reading.leading_spaces, strict=True)
        ),
        "row_lengths": [len(row) for row in reading.rows],
        "left_out": [list(box) for box in reading.left_out[:MAX_LEFT_OUT_BOX_COUNT]],
        "foreground": None if reading.foreground is None else encode_image(reading.foreground),
        "names": list(predictor.names),
        "sums_to_one": getattr(predictor, "output", None) == "softmax",
        "returns_labels": getattr(predictor, "returns_labels", False),
        "true_label": true_label,
        "is_training_example": split_name == "training",
    }
