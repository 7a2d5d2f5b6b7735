"""The warning class of imports, and the errors that more than one module raises."""

from collections.abc import Sequence

from ..nn import DigitlabError
from ..nn.errors import TranslatableError

# These bound the length of a message that lists names.
MAX_LISTED_NAMES = 6
MAX_LISTED_NAME_LENGTH = 60
MAX_QUOTED_VALUE_LENGTH = 30


class DataWarning(TranslatableError, UserWarning):
    """Reports something that an import skipped or changed."""


def format_names(names: Sequence[object]) -> str:
    """Join the first few `names` with commas. A long name keeps its end, as paths differ there."""
    listed = ", ".join(str(name)[-MAX_LISTED_NAME_LENGTH:] for name in names[:MAX_LISTED_NAMES])
    return f"{listed}, …" if len(names) > MAX_LISTED_NAMES else listed


def quote_value(value: str) -> str:
    """Return the start of `value` in quotes, for use in a message."""
    return repr(value[:MAX_QUOTED_VALUE_LENGTH])


def make_skipped_files_warning(names: Sequence[object]) -> DataWarning:
    """Return the warning that the files `names` were not used."""
    return DataWarning(
        "skipped_files",
        "Skipped files that contain neither examples nor labels ({count}): {names}",
        count=len(names),
        names=format_names(names),
    )


def make_no_images_error(name: str) -> DigitlabError:
    """Return the error for a source `name` without images."""
    return DigitlabError("no_images", "{name} contains no images.", name=name)


def make_no_labels_error(name: str) -> DigitlabError:
    """Return the error for a table or an array `name` without labels."""
    return DigitlabError(
        "no_labels",
        "{name} contains images but no labels. A table needs a label column; an array of images "
        "needs an array of labels.",
        name=name,
    )


def make_no_label_directories_error(name: str) -> DigitlabError:
    """Return the error for image files in `name` whose paths give no labels."""
    return DigitlabError(
        "no_label_directories",
        "Expected the images of {name} to be in one directory for each label, such as 0/a.png "
        "and 1/b.png.",
        name=name,
    )


def make_ambiguous_labels_error(
    name: str, first_values: Sequence[str], last_values: Sequence[str]
) -> DigitlabError:
    """Return the error for a source `name` in which either list of values could be the labels."""
    return DigitlabError(
        "ambiguous_labels",
        "In {name} the labels could be the first ({first}) or the last ({last}). Specify "
        'label_column="first" or "last".',
        name=name,
        first=format_names(first_values),
        last=format_names(last_values),
    )


def make_encoding_error(name: str, line_number: int) -> DigitlabError:
    """Return the error for a line of the file `name` that is not valid UTF-8."""
    return DigitlabError(
        "text_encoding",
        '{name}, line {line}: the text encoding is not UTF-8. Open the file, and save it as "CSV '
        'UTF-8".',
        name=name,
        line=line_number,
    )
