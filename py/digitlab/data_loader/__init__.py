"""Data sets: MNIST, the user's own files, and data augmentation.

`read` has four stages, which `importer` runs in order:

1. `formats` parses each file into arrays, a table or a directory.
2. `interpretation` decides which values are images and which are labels.
3. `preprocessing` converts the images to one shape, scale and polarity.
4. `assembly` builds the training, validation and test sets.
"""

import os

from .augmentation import distort
from .mnist import label_2_vec, load
from .splits import Splits, sample

__all__ = ["Splits", "distort", "label_2_vec", "load", "read", "sample"]


def read(
    *paths: str | os.PathLike[str], label_column: str | int | None = None, prepare: str = "auto"
) -> Splits:
    """Read labelled images from files or directories.

    Anything that is skipped or changed is reported with `warnings.warn`.

    Args:
        *paths: Files or directories, in any of the formats in docs/data.md.
        label_column: "first", "last" or a column's title, for data in which more than one
            column, directory level or file name field could hold the labels.
        prepare: The preprocessing mode: "auto", "ink", "invert", "level" or "keep".

    Returns:
        The training, validation and test sets.

    Raises:
        DigitlabError: If the data is invalid, ambiguous or larger than the limits.
        FileNotFoundError: If one of `paths` does not exist.
    """
    from .importer import read_splits  # imported lazily, to keep the page's start-up fast

    return read_splits(paths, label_column, prepare)
