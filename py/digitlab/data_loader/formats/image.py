"""Image files inside a directory or a zip archive. The browser or Pillow decodes them."""

import io
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import PurePosixPath

import numpy as np

from ...imaging import composite_alpha
from ...nn import DigitlabError
from ...nn.arrays import Array
from ..tasks import ImportTask
from .base import FileReaders

BROWSER_SUFFIXES = {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".gif", ".bmp", ".webp", ".avif"}
# Most browsers cannot decode these.
OTHER_SUFFIXES = {".tif", ".tiff", ".heic", ".heif", ".pgm", ".ppm", ".pbm", ".jp2", ".tga"}
MAX_DECODED_SIDE = 224  # pixels, as in the page; a pen stroke is still visible at this size
# Files are decoded in batches, because each request to the page has a high latency.
MAX_BATCH_FILE_COUNT = 64
MAX_BATCH_BYTES = 400_000
# The value of white in floating-point, 8-bit, 12-bit and 16-bit images.
WHITE_LEVELS = (1, 255, 4095, 65535)
PNG_BIT_DEPTH_OFFSET = 24
# A browser keeps the upper 8 of 16 bits. Of 12-bit data, that leaves values up to 16 / 255.
MAX_TRUNCATED_INTENSITY = 0.07

type ImageCallback = Callable[[PurePosixPath, Array], None]


def is_image_path(path: PurePosixPath) -> bool:
    """Return whether `path` has the suffix of an image format."""
    suffix = path.suffix.lower()
    return suffix in BROWSER_SUFFIXES or suffix in OTHER_SUFFIXES


def decode_with_pillow(content: bytes) -> Array | None:
    """Decode the `content` of an image file as an item of a `DecodeResponse`."""
    from PIL import Image, ImageOps  # not available in the browser, which has its own decoders

    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
        has_wide_channel = image.mode.startswith(("I", "F"))
        image = image.convert("F" if has_wide_channel else "RGBA")
        image.thumbnail((MAX_DECODED_SIDE, MAX_DECODED_SIDE))
        return np.nan_to_num(np.asarray(image))
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        return None


def _make_format_error(path: PurePosixPath, kind: str) -> DigitlabError:
    return DigitlabError(
        "image_format",
        "{name} cannot be decoded here as {kind}. Save the images as 8-bit PNG or JPEG.",
        name=str(path),
        kind=kind,
    )


def _convert_to_greyscale(pixels: Array | None, path: PurePosixPath, content: bytes) -> Array:
    """Convert the decoded `pixels` of a file to shape (height, width), from 0 to 1."""
    if pixels is None:
        if path.suffix.lower() in OTHER_SUFFIXES:
            raise _make_format_error(path, path.suffix[1:].upper())
        template = "{name} is not an image that can be decoded."
        raise DigitlabError("unreadable_image", template, name=str(path))
    if pixels.ndim == 2:
        maximum = float(pixels.max())
        white = next((level for level in WHITE_LEVELS if maximum <= level), maximum)
        return np.maximum(pixels.astype(np.float32) / np.float32(white), 0)
    greyscale = pixels[..., :3] @ np.full(3, 1 / (3 * 255), np.float32)
    is_16_bit_png = content.startswith(b"PNG", 1) and content[PNG_BIT_DEPTH_OFFSET] == 16
    if is_16_bit_png and greyscale.max() < MAX_TRUNCATED_INTENSITY:
        raise _make_format_error(path, "16-bit PNG")
    alpha = pixels[..., 3]
    if alpha.min() < 255:
        return composite_alpha([greyscale], alpha / np.float32(255))[0]
    return greyscale


def _read_batches(files: FileReaders) -> Iterator[dict[PurePosixPath, bytes]]:
    batch: dict[PurePosixPath, bytes] = {}
    for path, read_bytes in files.items():
        batch[path] = read_bytes()
        if len(batch) == MAX_BATCH_FILE_COUNT or sum(map(len, batch.values())) > MAX_BATCH_BYTES:
            yield batch
            batch = {}
    if batch:
        yield batch


def decode_images(files: FileReaders, on_image: ImageCallback) -> ImportTask[None]:
    """Decode `files` one batch at a time, so that they are never all in memory.

    Args:
        files: The image files.
        on_image: Called with each path and its greyscale image, shape (height, width), 0 to 1.

    Raises:
        DigitlabError: If a file cannot be decoded.
    """
    previous_batch: dict[PurePosixPath, bytes] = {}
    # Each response is for the previous request, so a final empty request collects the last one.
    for batch in chain(_read_batches(files), [{}]):
        response = yield list(batch.values())
        assert response is not None
        for (path, content), pixels in zip(previous_batch.items(), response, strict=True):
            on_image(path, _convert_to_greyscale(pixels, path, content))
            yield None
        previous_batch = batch
