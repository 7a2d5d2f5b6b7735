"""Infers a split from the name of a file, an array or a directory."""

import re
import unicodedata

from .splits import SplitName

# In order of precedence, for a name that contains the keywords of more than one split.
SPLIT_KEYWORDS: dict[SplitName, str] = {
    "test": r"test(s|ing)?|t10k|eval(uation)?|hold ?out|kiểm tra|kiem.?tra",
    "validation": r"val(id(ation)?)?|dev|kiểm định|kiem.?dinh",
    "training": r"train(ing)?|huấn luyện|huan.?luyen",
}


def normalize_name(name: str) -> str:
    """Convert `name` to lower-case NFC, with a space at each camelCase word boundary."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", name)).lower()


def find_named_split(name: str) -> SplitName | None:
    """Return the split whose keyword occurs in `name`, as in "x_test" or "trainset", or None.

    If `name` is a path, a later component takes precedence over an earlier one.
    """
    for component in reversed(normalize_name(name).split("/")):
        for split, keywords in SPLIT_KEYWORDS.items():
            if re.search(rf"(?<![a-z])[xy]?({keywords})(set|data|[xy])?(?![a-z])", component):
                return split
    return None


def infer_split(name: str) -> SplitName:
    """Return the split whose keyword occurs in `name`, or "training" if there is none."""
    return find_named_split(name) or "training"
