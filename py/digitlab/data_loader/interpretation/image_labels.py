"""Finds each image file's label and split: from its directories, a CSV index or its name."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from ...nn.errors import validate_choice
from ..errors import (
    make_ambiguous_labels_error,
    make_encoding_error,
    make_no_label_directories_error,
)
from ..examples import LabelColumn
from ..formats.base import FileReaders
from ..limits import MAX_CLASS_COUNT
from ..split_names import find_named_split, infer_split, normalize_name
from ..splits import SplitName
from .columns import is_label_title

DATA_DIRECTORY_PATTERN = re.compile(r"im(a?ge?)?s?|pictures|data(sets?)?|ảnh|dữ liệu", re.I)
# A directory is more likely the data set if it has this many times the images of its siblings.
DOMINANT_DIRECTORY_RATIO = 10
FILE_NAME_SEPARATOR_PATTERN = re.compile(r"[-_. ]+|(?<=[^\W\d_])(?=\d)")
MAX_FILE_NAME_FIELDS = 4  # a name with more is a timestamp or a sentence
MIN_IMAGES_PER_LABEL = 3  # on average; a field with fewer is an index
DATE_OR_SERIAL_PATTERN = re.compile(r"\d{4}")


class Annotation(NamedTuple):
    """The split and the label of one image file."""

    split: SplitName
    label: str


type Annotations = dict[PurePosixPath, Annotation]
type DirectoryPath = tuple[str, ...]  # the directory's name at each level


def _list_directories(paths: Sequence[PurePosixPath]) -> list[DirectoryPath]:
    return list({path.parts[:-1] for path in paths})


def _list_level_names(directories: Sequence[DirectoryPath], level: int) -> list[str]:
    return sorted({directory[level] for directory in directories if len(directory) > level})


def _find_branching_levels(directories: Sequence[DirectoryPath]) -> list[int]:
    """Return the levels at which there is more than one name."""
    depth = max(map(len, directories))
    return [level for level in range(depth) if len(_list_level_names(directories, level)) > 1]


def _find_split_level(directories: Sequence[DirectoryPath], levels: list[int]) -> int | None:
    """Return the level that names splits. "train" beside "car" and "plane" is a label instead."""
    for level in levels:
        splits = [find_named_split(name) for name in _list_level_names(directories, level)]
        are_mostly_splits = splits.count(None) <= len(splits) / 2
        if all(splits) or (are_mostly_splits and level < levels[-1]):
            return level
    return None


def _find_label_level(
    directories: Sequence[DirectoryPath], levels: list[int], label_column: LabelColumn, name: str
) -> int:
    """Return the one of `levels` that names labels: 7 in both An/7/a.png and 7/An/a.png."""
    outer_level, inner_level = levels[0], levels[-1]
    parents_by_name = defaultdict(set)
    for directory in directories:
        if len(directory) > inner_level:
            parents_by_name[directory[inner_level]].add(directory[outer_level])
    repeated_name_count = sum(len(parents) > 1 for parents in parents_by_name.values())
    if inner_level == outer_level or repeated_name_count < len(parents_by_name) / 2:
        return outer_level  # the inner directories only subdivide each outer one
    if label_column is not None:
        level_by_position = {"first": outer_level, "last": inner_level}
        return validate_choice("label_column", str(label_column).casefold(), level_by_position)
    names = {level: _list_level_names(directories, level) for level in levels}
    digit_levels = [
        level for level in levels if "0" in names[level] and max(map(len, names[level])) == 1
    ]
    if len(digit_levels) != 1:
        raise make_ambiguous_labels_error(name, names[outer_level], names[inner_level])
    return digit_levels[0]


def _annotate_from_directories(
    paths: Sequence[PurePosixPath], name: str, label_column: LabelColumn
) -> Annotations:
    """Use directory names as labels. An image above the label level gets no annotation."""
    directories = _list_directories(paths)
    branching_levels = _find_branching_levels(directories)
    split_level = _find_split_level(directories, branching_levels)
    other_levels = [level for level in branching_levels if level != split_level]
    if not other_levels:
        return {}
    label_level = _find_label_level(directories, other_levels, label_column, name)

    def get_split(directory: DirectoryPath) -> SplitName:
        if split_level is None or len(directory) <= split_level:
            return infer_split("/".join([name, *directory[: branching_levels[0]]]))
        if split := find_named_split(directory[split_level]):
            return split
        sibling_splits = map(find_named_split, _list_level_names(directories, split_level))
        return "training" if "test" in sibling_splits else "test"

    annotation_by_directory = {
        directory: Annotation(get_split(directory), directory[label_level])
        for directory in directories
        if len(directory) > label_level
    }
    return {
        path: annotation
        for path in paths
        if (annotation := annotation_by_directory.get(path.parts[:-1]))
    }


def _annotate_from_index(paths: Sequence[PurePosixPath], text: str, name: str) -> Annotations:
    """Use a CSV with a file name column and a label column. Empty if `text` is not one."""
    lines = text.splitlines() or [""]
    header, *rows = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count))
    columns = list(zip(*(row for row in rows if len(row) == len(header)), strict=True))
    path_by_key = {key: path for path in paths for key in (path.stem, path.name, str(path))}
    file_columns = [
        cells for cells in columns if len(set(cells) & path_by_key.keys()) > len(cells) / 2
    ]
    label_indices = [index for index, title in enumerate(header) if is_label_title(title)]
    has_unique_names = len({path.name for path in paths}) == len(paths)
    if not (file_columns and label_indices and has_unique_names):
        return {}
    for line_number, line in enumerate(lines[1:], start=2):
        if "\ufffd" in line:
            raise make_encoding_error(name, line_number)
    split = infer_split(name)
    return {
        path_by_key[key]: Annotation(split, label)
        for key, label in zip(file_columns[0], columns[label_indices[0]], strict=True)
        if key in path_by_key and label
    }


def _is_label_field(values: Sequence[str]) -> bool:
    distinct_values = set(values)
    max_count = min(MAX_CLASS_COUNT, len(values) // MIN_IMAGES_PER_LABEL)
    has_long_numbers = any(map(DATE_OR_SERIAL_PATTERN.search, distinct_values))
    return 2 <= len(distinct_values) <= max_count and not has_long_numbers


def _annotate_from_file_names(
    paths: Sequence[PurePosixPath], name: str, label_column: LabelColumn
) -> Annotations:
    """Use the repeating field of names such as 5_0.png or cat.12.jpg. Empty if there is none."""
    fields = {path: FILE_NAME_SEPARATOR_PATTERN.split(path.stem) for path in paths}
    fields = {path: row for path, row in fields.items() if 1 < len(row) <= MAX_FILE_NAME_FIELDS}
    if len({len(row) for row in fields.values()}) > 1:  # ice_cream_1 beside cake_2
        fields = {path: ["_".join(row[:-1]), row[-1]] for path, row in fields.items()}
    candidates = list(filter(_is_label_field, zip(*fields.values(), strict=True)))
    if not candidates:
        return {}
    labels, last_labels = candidates[0], candidates[-1]
    if len(candidates) > 1:
        if label_column is None:
            raise make_ambiguous_labels_error(name, sorted(set(labels)), sorted(set(last_labels)))
        labels_by_position = {"first": labels, "last": last_labels}
        labels = validate_choice("label_column", str(label_column).casefold(), labels_by_position)
    return {
        path: Annotation(infer_split(f"{name}/{path.parent}"), label)
        for path, label in zip(fields, labels, strict=True)
    }


def _exclude_unrelated_images(paths: Sequence[PurePosixPath]) -> Sequence[PurePosixPath]:
    """Omit directories beside the data set, such as docs/figure.png beside images/7/a.png."""
    branching_levels = _find_branching_levels(_list_directories(paths))
    if not branching_levels:
        return paths
    level = branching_levels[0]
    branches = defaultdict(list)
    for path in paths:
        if len(path.parts) > level + 1:
            branches[path.parts[level]].append(path)
    largest_branch = max(sorted(branches), key=lambda name: len(branches[name]))
    roots = [name for name in branches if find_named_split(name)] or [largest_branch]
    subdirectories = {
        name: {component for path in branch for component in path.parts[level + 1 : -1]}
        for name, branch in branches.items()
    }
    labels = set().union(*(subdirectories[root] for root in roots))
    other_names = [name for name in branches if name not in roots]
    if any(not labels.isdisjoint(subdirectories[name]) for name in other_names):
        return paths  # the branches are peers, such as one for each writer
    unrelated_paths = {path for name in other_names for path in branches[name]}
    root_image_count = sum(len(branches[root]) for root in roots)
    # Any single one of these can also be true where each branch is a label.
    evidence = (
        root_image_count >= DOMINANT_DIRECTORY_RATIO * len(unrelated_paths),
        bool(DATA_DIRECTORY_PATTERN.fullmatch(normalize_name(roots[0]))),
        len(labels) > 1,
    )
    if sum(evidence) < 2:
        return paths
    return [path for path in paths if path not in unrelated_paths]


def annotate_images(
    image_paths: Sequence[PurePosixPath], files: FileReaders, name: str, label_column: LabelColumn
) -> tuple[Annotations, list[PurePosixPath]]:
    """Label images by their directories, or else by CSV indexes, or else by their file names.

    Args:
        image_paths: The paths of the images among `files`.
        files: All files of the directory or archive.
        name: Its name, which may also name a split.
        label_column: "first" or "last", where two levels or fields could be the labels.

    Returns:
        The annotation of each image that has a label, and the CSV indexes that were used.

    Raises:
        DigitlabError: If no labels are found, or if they are ambiguous.
    """
    related_paths = _exclude_unrelated_images(image_paths)
    if annotations := _annotate_from_directories(related_paths, name, label_column):
        return annotations, []
    index_paths = []
    for path, read_bytes in files.items():
        # Kaggle's sample_submission.csv has the same columns, but placeholder labels.
        if path.suffix.lower() == ".csv" and "submission" not in path.name:
            text = read_bytes().decode("utf-8-sig", "replace")
            if indexed_annotations := _annotate_from_index(image_paths, text, path.name):
                annotations |= indexed_annotations
                index_paths.append(path)
    annotations = annotations or _annotate_from_file_names(related_paths, name, label_column)
    if not annotations:
        raise make_no_label_directories_error(name)
    return annotations, index_paths
