"""Interprets a directory or a zip archive of image files as labelled examples."""

from collections import defaultdict
from pathlib import PurePosixPath

import numpy as np

from ...imaging import resize_to_square, to_uint8
from ...nn import DigitlabError
from ...nn.arrays import Array
from ..errors import DataWarning, format_names, make_skipped_files_warning
from ..examples import LabelColumn, RawExamples
from ..formats.base import FileReaders
from ..formats.image import decode_images, is_image_path
from ..limits import MAX_IMAGE_FILE_COUNT, MAX_IMAGE_SIDE, check_data_size
from ..preprocessing.modes import SAMPLE_SIZE, RequestedMode, select_mode
from ..preprocessing.writing import extract_writing
from ..splits import SplitName
from ..tasks import ImportTask
from .image_labels import annotate_images

DEFAULT_SIDE = 28  # pixels, for images that are large, not square, or of different sizes

type ImagesByPath = dict[PurePosixPath, Array]


class ImageDirectoryReader:
    """Reads directories of images. The first one determines the size and the mode of all.

    Attributes:
        mode: The preprocessing mode. "auto" is replaced when the first directory is read.
    """

    def __init__(
        self, label_column: LabelColumn, mode: RequestedMode, warnings: list[DataWarning]
    ) -> None:
        self.mode = mode
        self._label_column = label_column
        self._warnings = warnings
        self._side = 0  # until the first directory is read

    def read_directory(self, files: FileReaders, name: str) -> ImportTask[list[RawExamples]]:
        """Decode and resize the labelled images among `files`, the contents of `name`.

        Returns:
            The examples of each split, as `uint8` arrays of shape (examples, pixels).

        Raises:
            DigitlabError: If there are too many images, if their labels cannot be determined, or
                if one of them cannot be decoded.
        """
        image_paths = list(filter(is_image_path, files))
        if len(image_paths) > MAX_IMAGE_FILE_COUNT:
            raise DigitlabError(
                "too_many_images",
                "{name} contains {actual} images; the limit is {limit}.",
                name=name,
                actual=len(image_paths),
                limit=MAX_IMAGE_FILE_COUNT,
            )
        annotations, index_paths = annotate_images(image_paths, files, name, self._label_column)
        skipped = [path for path in files if path not in annotations and path not in index_paths]
        if skipped:
            self._warnings.append(make_skipped_files_warning(skipped))
        # Not sorted, because random access to a zip archive is slow.
        images = yield from self._load_images({path: files[path] for path in annotations}, name)

        if self.mode == "ink":
            self._warn_about_blank_images([path for path in annotations if not images[path].any()])
        paths_by_split: dict[SplitName, list[PurePosixPath]] = defaultdict(list)
        for path in sorted(images, key=lambda path: path.parts):
            paths_by_split[annotations[path].split].append(path)
        return [
            RawExamples(
                name=name,
                split=split,
                images=np.array([images[path] for path in paths]),
                labels=np.array([annotations[path].label for path in paths]),
                is_preprocessed=self.mode == "ink",
            )
            for split, paths in paths_by_split.items()
        ]

    def _load_images(self, files: FileReaders, name: str) -> ImportTask[ImagesByPath]:
        images: ImagesByPath = {}

        def add_image(path: PurePosixPath, image: Array) -> None:
            images[path] = self._convert_image(image)

        if not self._side:
            sampled_images = yield from self._configure_from_sample(files)
            for path, image in sampled_images.items():
                add_image(path, image)
        if self.mode != "ink":
            check_data_size(name, len(files) * self._side**2)
        remaining_files = {path: read for path, read in files.items() if path not in images}
        yield from decode_images(remaining_files, add_image)
        return images

    def _configure_from_sample(self, files: FileReaders) -> ImportTask[ImagesByPath]:
        """Choose the size and the mode from a sample of `files`, and return its decoded images."""
        paths = sorted(files, key=lambda path: path.parts)
        sampled_paths = paths[:: len(paths) // SAMPLE_SIZE + 1]
        images: ImagesByPath = {}
        yield from decode_images({path: files[path] for path in sampled_paths}, images.__setitem__)
        (height, width), *other_shapes = {image.shape for image in images.values()}
        has_uniform_size = height == width <= MAX_IMAGE_SIDE and not other_shapes
        self._side = height if has_uniform_size else DEFAULT_SIDE
        if self.mode == "auto":
            self.mode = select_mode(list(images.values()), self._side, has_uniform_size)
        return images

    def _convert_image(self, image: Array) -> Array:
        """Convert a greyscale `image` of any size to a flat `uint8` array of the chosen size."""
        if self.mode == "ink":
            return extract_writing(image)
        if image.shape != (self._side, self._side):
            image = resize_to_square(image, self._side)
        return to_uint8(image).ravel()

    def _warn_about_blank_images(self, paths: list[PurePosixPath]) -> None:
        if paths:
            template = "No writing was found in these images ({count}): {names}"
            self._warnings.append(
                DataWarning("no_writing", template, count=len(paths), names=format_names(paths))
            )
