"""The result types of `read_strokes` and `read_image`."""

from dataclasses import dataclass, field

from ..nn.arrays import Array
from .geometry import Box, Segment


@dataclass(frozen=True)
class Symbol:
    """One recognised digit, sign or custom symbol.

    Attributes:
        label: The predicted label.
        confidence: The score of `label`, from 0 to 1.
        doubtful: Whether the prediction or the segmentation is uncertain.
        box: The bounding box, in the coordinates of the input strokes or image.
        outputs: The score of each of the network's labels, shape (labels,).
        image: The network's input, shape (side, side).
        is_sign: Whether the line network supplied `label`. `outputs` is then all zeros.
        follows_space: Whether a space separates this symbol from the previous one.
        segment: The symbol as written, or None if the input was not segmented.
    """

    label: str
    confidence: float
    doubtful: bool
    box: Box
    outputs: Array = field(repr=False)
    image: Array = field(repr=False)
    is_sign: bool = False
    follows_space: bool = False
    segment: Segment | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Reading:
    """Everything that was recognised in one input.

    Attributes:
        rows: The symbols of each line, top to bottom and left to right.
        left_out: The bounding boxes of strokes that belong to no symbol.
        foreground: The preprocessed image, shape (height, width), or None for pen strokes.
    """

    rows: list[list[Symbol]]
    left_out: list[Box] = field(default_factory=list)
    foreground: Array | None = field(default=None, repr=False)

    @property
    def symbols(self) -> list[Symbol]:
        """All symbols, in reading order."""
        return [symbol for row in self.rows for symbol in row]

    @property
    def digits(self) -> list[Symbol]:
        """All symbols except the signs."""
        return [symbol for symbol in self.symbols if not symbol.is_sign]

    @property
    def leading_spaces(self) -> list[bool]:
        """For each symbol, whether `text` has a space before it. Words are always separated."""
        has_word_labels = any(len(symbol.label) > 1 for symbol in self.symbols)
        return [
            index > 0 and bool(has_word_labels or symbol.follows_space)
            for row in self.rows
            for index, symbol in enumerate(row)
        ]

    @property
    def text(self) -> str:
        """The labels, with one line for each row."""
        leading_spaces = iter(self.leading_spaces)
        lines = (
            "".join(f" {symbol.label}" if next(leading_spaces) else symbol.label for symbol in row)
            for row in self.rows
        )
        return "\n".join(lines)
