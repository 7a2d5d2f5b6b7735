"""Size limits of imported data. All 280,000 images of EMNIST Digits are within them."""

from ..nn import DigitlabError

MIN_EXAMPLE_COUNT = 6  # enough to hold out a validation and a test example
MAX_DATA_MEGABYTES = 800
MIN_IMAGE_SIDE, MAX_IMAGE_SIDE = 2, 128  # pixels
MAX_CLASS_COUNT = 200  # a saved data set stores each label in one byte
MAX_IMAGE_FILE_COUNT = 100_000


def check_data_size(name: str, byte_count: int) -> None:
    """Raise `DigitlabError`, naming `name`, if `byte_count` exceeds `MAX_DATA_MEGABYTES`."""
    if byte_count > MAX_DATA_MEGABYTES * 1e6:
        raise DigitlabError(
            "data_too_large",
            "{name} is larger than the limit of {limit} MB, compressed or uncompressed.",
            name=name,
            limit=MAX_DATA_MEGABYTES,
        )


def check_example_count(example_count: int) -> None:
    """Raise `DigitlabError` if `example_count` is less than `MIN_EXAMPLE_COUNT`."""
    if example_count < MIN_EXAMPLE_COUNT:
        raise DigitlabError(
            "too_few_examples",
            "Expected at least {minimum} examples, but found {actual}.",
            minimum=MIN_EXAMPLE_COUNT,
            actual=example_count,
        )
