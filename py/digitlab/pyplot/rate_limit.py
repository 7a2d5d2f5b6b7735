"""Back-pressure for figures. The page cannot acknowledge one while Python runs."""

import time

from .figure_data import FigureData
from .serialization import measure_figure

# The time that a figure reserves, which grows with the page's work to receive it.
SECONDS_PER_FIGURE = 0.03
SECONDS_PER_AXES = 2e-3
SECONDS_PER_ELEMENT = 1e-4
SECONDS_PER_POINT = 1e-6
SECONDS_PER_PIXEL = 2e-7
BURST_SECONDS = 0.6


class FigureRateLimiter:
    """A leaky bucket that delays the program, so that no figure has to be dropped."""

    def __init__(self) -> None:
        self._reserved_until = 0.0

    def wait_for_capacity(self, figure: FigureData) -> None:
        """Sleep until at most `BURST_SECONDS` are reserved, and then reserve time for `figure`."""
        now = time.monotonic()
        if (delay := self._reserved_until - now - BURST_SECONDS) > 0:
            time.sleep(delay)
        element_count, point_count, pixel_count = measure_figure(figure)
        self._reserved_until = max(self._reserved_until, now) + (
            SECONDS_PER_FIGURE
            + SECONDS_PER_AXES * len(figure["plots"])
            + SECONDS_PER_ELEMENT * element_count
            + SECONDS_PER_POINT * point_count
            + SECONDS_PER_PIXEL * pixel_count
        )
