"""The result of segmentation for one symbol."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...nn.arrays import Array
from ..geometry import Segment
from .line_network import SIGNS

# Probabilities.
HIGH_CONFIDENCE = 0.9  # a prediction above this needs no second opinion
DOUBTFUL_CONFIDENCE = 0.5  # assigned after a heuristic decision, so that it is reported as doubtful

# Returns the pretrained network's scores for the digits 0 to 9, shape (segments, 10).
type DigitScorer = Callable[[Sequence[Segment]], Array]


@dataclass
class LocatedSymbol:
    """The strokes or pixels of one symbol, before the selected network classifies it.

    Attributes:
        segment: Its strokes or pixels.
        label: The line network's label, or "" if it has none.
        confidence: In the segmentation and in `label`, from 0 to 1.
        follows_space: Whether a space separates it from the previous symbol.
        is_cut: Whether it shares a stroke or a component with a neighbour.
        variant: The version of `segment`, possibly reshaped, that the pretrained network prefers.
        unfiltered: `segment` before small parts were removed from it, if any were.
    """

    segment: Segment
    label: str = ""
    confidence: float = 1
    follows_space: bool = False
    is_cut: bool = False
    variant: Segment | None = None
    unfiltered: Segment | None = None

    @property
    def is_sign(self) -> bool:
        return self.label != "" and self.label in SIGNS

    @property
    def original_segment(self) -> Segment:
        """The symbol as written, without the adjustments for the pretrained network."""
        return self.unfiltered or self.segment

    @property
    def adjusted_segment(self) -> Segment:
        """The symbol with the adjustments for the pretrained network."""
        return self.variant or self.segment

    def flag_as_doubtful(self) -> None:
        """Lower `confidence` to at most `DOUBTFUL_CONFIDENCE`."""
        self.confidence = min(self.confidence, DOUBTFUL_CONFIDENCE)
