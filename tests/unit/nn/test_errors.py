"""The formatting of values in error messages."""

import numpy as np
import pytest

from digitlab import DigitlabError


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (465000000000.0, "465,000,000,000"),
        (3.0, "3"),
        (0.4 * 3, "1.2"),
        (np.float32(0.1), "0.1"),
        (1e-7, "1e-7"),
        (4.65e30, "4.65e30"),
        ("3.0", "3.0"),
    ],
)
def test_messages_format_floats(value, expected):
    error = DigitlabError("example", "{value}", value=value)
    assert (str(error), error.values) == (expected, {"value": value})
