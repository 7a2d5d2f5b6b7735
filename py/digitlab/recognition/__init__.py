"""Handwriting recognition: from pen strokes or an image to text.

`pipeline` runs three steps, each in its own package:

1. `preprocess` separates an image's foreground from its background.
2. `segment` groups strokes or foreground pixels into lines and symbols.
3. `classify` normalises each symbol and passes it to a network.
"""

from .pipeline import read_image, read_strokes
from .results import Reading, Symbol

__all__ = ["Reading", "Symbol", "read_image", "read_strokes"]
