"""Recognising the digits on a page."""

import numpy as np

from digitlab.course import Canvas, Context, Figure, Images, Outcome, Say, Shown, experiment
from digitlab.course.race import is_ahead
from digitlab.fields import Field
from digitlab.imaging import resize_image
from digitlab.nn import Dataset
from digitlab.nn.arrays import Array
from digitlab.recognition import Reading, read_image, read_strokes
from digitlab.recognition.classify.classifier import get_pretrained_network
from digitlab.recognition.classify.normalize import (
    normalize_foreground,
    rasterize_lines,
    resample_strokes,
)

MAX_SHOWN_SYMBOLS = 12
LARGE_DROP = 10  # percentage points of accuracy, as stated in the texts of the guesses
FOREGROUND_THRESHOLD = 0.1  # as a fraction of an image's brightest pixel


class Segmentation(Figure):
    """The symbols into which the learner's drawing is segmented."""

    def show(self) -> Shown:
        reading = read_strokes(self.context.strokes)
        images = [
            (f"{symbol.label}?" if symbol.doubtful else symbol.label, symbol.image)
            for symbol in reading.symbols[:MAX_SHOWN_SYMBOLS]
        ]
        yield Canvas()
        yield Say("text", {"text": reading.text.replace("\n", " / ") or "–"})
        yield Images("symbols", images)


def synthesize_photo(context: Context, rng: np.random.Generator) -> Array:
    """Render the learner's drawing, or else three MNIST digits, on unevenly lit paper."""
    if context.strokes:
        # The strokes fill 86 pixels of a 96-pixel image, which is then enlarged.
        scale = 86 / max(float(np.abs(np.concatenate(context.strokes)).max()), 1e-9)
        lines = resample_strokes([stroke * scale for stroke in context.strokes], spacing=1.5)
        foreground = resize_image(rasterize_lines(*lines, 2.2, 96), 192, 192)
    else:
        digits = rng.choice(context.data.test.inputs, 3).reshape(3, 28, 28) / np.float32(255)
        foreground = resize_image(np.pad(np.hstack(list(digits)), ((4, 24), (14, 14))), 168, 336)
    illumination = np.linspace(0.55, 0.95, foreground.shape[1])
    noise = rng.normal(0, 0.01, foreground.shape)
    return np.asarray(illumination * (1 - 0.75 * foreground) + noise)


def show_pipeline(photo: Array, reading: Reading) -> Shown:
    assert reading.foreground is not None
    grayscale = photo[..., 1] if photo.ndim == 3 else photo  # the green channel
    yield Images("preprocessing", [("before", grayscale), ("after", reading.foreground)])
    digits = reading.digits[:MAX_SHOWN_SYMBOLS]
    yield Images("classification", [(digit.label, digit.image) for digit in digits])


def translate_image(image: Array, distance: int, angle: float) -> Array:
    """Move a 28x28 `image` by `distance` pixels, in a direction given by `angle` in radians."""
    top = round(distance * (1 + np.sin(angle)))
    left = round(distance * (1 + np.cos(angle)))
    return np.pad(image, distance)[top : top + 28, left : left + 28]


def center_image(image: Array) -> Array:
    """Crop `image` to its foreground, and then scale and centre it as in MNIST."""
    is_foreground = image > FOREGROUND_THRESHOLD * image.max()
    rows, columns = np.nonzero(is_foreground) if image.any() else ([0], [0])
    return normalize_foreground(image[min(rows) : max(rows) + 1, min(columns) : max(columns) + 1])


def compute_centering_outcome(uncentered: float, centered: float, shift: int, text: str) -> Outcome:
    """`uncentered` and `centered` are accuracies in percent on digits moved by `shift` pixels."""
    parts = {"centring": is_ahead(centered, uncentered) if shift else None}
    answer = "falls_far" if is_ahead(centered, uncentered, LARGE_DROP) else "barely_changes"
    return Outcome(
        parts, [answer], {"text": text, "without": uncentered, "with": centered, "shift": shift}
    )


@experiment(
    ("barely_changes", "falls_far"),
    Field("shift", 7, 0, 10),
    Field("examples", 300, 10, 2000),
    name="reading",
)
def measure_centering_effect(context: Context, seed: int, shift: int, examples: int) -> Shown:
    """Claim: the pretrained network is accurate only on centred digits."""
    rng = np.random.default_rng(seed)
    photo = synthesize_photo(context, rng) if context.photo is None else context.photo
    reading = read_image(photo)
    yield from show_pipeline(photo, reading)

    data = context.data.test[:examples]
    shifted_images, centered_images = [], []
    for pixels, angle in zip(data.inputs, rng.uniform(0, 2 * np.pi, len(data)), strict=True):
        image = translate_image(pixels.reshape(28, 28) / np.float32(255), shift, angle)
        shifted_images.append(image.ravel())
        centered_images.append(center_image(image).ravel())
        yield None
    uncentered, centered = (
        round(100 * get_pretrained_network().evaluate(Dataset(images, data.targets)) / len(data), 1)
        for images in (shifted_images, centered_images)
    )
    yield compute_centering_outcome(
        uncentered, centered, shift, reading.text.replace("\n", " ") or "–"
    )
