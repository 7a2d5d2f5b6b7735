"""Convolution and pooling."""

import numpy as np

from digitlab.course import (
    Canvas,
    Chart,
    Context,
    Controls,
    Exercise,
    Figure,
    Matrix,
    Outcome,
    Plane,
    Say,
    Shown,
    Table,
    experiment,
)
from digitlab.course.blocks import TableRow, create_square_path
from digitlab.course.checks import Function, assert_close
from digitlab.course.race import Scores, find_best, is_ahead, measure_accuracy, train_until
from digitlab.fields import Field
from digitlab.nn import NN, Conv, Dataset, MaxPool, Recipe, Trainer
from digitlab.nn.architecture import LayerSpec
from digitlab.nn.arrays import Array

KERNELS = {
    "vertical": [[-1, 0, 1], [-1, 0, 1], [-1, 0, 1]],
    "horizontal": [[-1, -1, -1], [0, 0, 0], [1, 1, 1]],
    "blur": [[1, 1, 1], [1, 1, 1], [1, 1, 1]],
}
MAX_SHIFT = 8  # pixels


def apply_kernel(image: Array, kernel: Array) -> Array:
    """Return the feature map of `Conv` with this square `kernel` and no bias, for a 2D `image`."""
    w = np.insert(kernel, 0, 0)[None]
    outputs, _ = Conv(1, len(kernel)).forward(w, image[None, :, :, None], None)
    return outputs[0, :, :, 0]


class Kernel(Figure):
    """An editable 3x3 kernel, applied to the learner's drawing."""

    top, left = 12, 14

    def reset_state(self) -> None:
        self.handle_press("vertical")

    def handle_press(self, button: str) -> None:
        self.kernel = np.array(KERNELS[button], np.float32)

    def handle_touch(self, title: str, x: float, y: float) -> None:
        if title == "kernel":
            cell = int(y), int(x)
            self.kernel[cell] = (self.kernel[cell] + 2) % 3 - 1  # cycles through -1, 0 and 1
            return
        offset = 1 if title == "image" else 0  # a touch on the image selects the patch's centre
        self.top = int(np.clip(y - offset, 0, 25))
        self.left = int(np.clip(x - offset, 0, 25))

    def show(self) -> Shown:
        image, top, left = self.context.rasterize_drawing().round(1), self.top, self.left
        feature_map = apply_kernel(image, self.kernel)
        patch = image[top : top + 3, left : left + 3]
        yield Canvas()
        yield Plane(
            "image",
            image,
            bounds=(0, 28, 28, 0),
            path=create_square_path(left, top, 3),
            is_touchable=True,
            is_grayscale=True,
        )
        yield Plane(
            "feature_map",
            feature_map / (np.abs(feature_map).max() or 1),
            bounds=(0, 26, 26, 0),
            path=create_square_path(left, top, 1),
            is_touchable=True,
        )
        yield Matrix("kernel", self.kernel, is_touchable=True)
        yield Matrix("patch", patch)
        yield Matrix("products", patch * self.kernel)
        yield Say("sum", {"sum": round(float(feature_map[top, left]), 1)})
        yield Controls([], [*KERNELS])


def create_trainers(training: Dataset, seed: int) -> dict[str, Trainer]:
    """Return trainers for one epoch of a dense and of a convolutional network."""
    architectures: dict[str, list[LayerSpec]] = {
        "dense": [784, 64, 10],
        "convolution": [784, Conv(8, 5), MaxPool(2), Conv(24, 5), MaxPool(4), 10],
    }
    recipe = Recipe(1, 16, 0.01, "adam", "warmup_decay")
    return {
        name: Trainer(NN(layers, "relu", "softmax", seed=seed), training, recipe)
        for name, layers in architectures.items()
    }


def shift_images(images: Array, shift: int) -> Array:
    """Move 28x28 `images` right by `shift` pixels, filling with 0. Returns shape (count, 784)."""
    padded = np.pad(images.reshape(-1, 28, 28), [(0, 0), (0, 0), (MAX_SHIFT, MAX_SHIFT)])
    left = MAX_SHIFT - shift
    return padded[:, :, left : left + 28].reshape(-1, 784)


def compute_shifting_outcome(scores: Scores, shift: int) -> Outcome:
    is_more_robust = is_ahead(scores["convolution"], scores["dense"]) if shift else None
    return Outcome({"copes": is_more_robust}, find_best(scores), {"shift": shift}, scores)


@experiment(("dense", "convolution"), Field("shift", 4, 0, MAX_SHIFT), name="shifting")
def compare_shift_robustness(context: Context, seed: int, shift: int) -> Shown:
    """Claim: trained on centred digits, a convolutional network does better on shifted ones."""
    trainers = create_trainers(context.data.training, seed)
    validation = context.data.validation[:1000]
    series: dict[str, list[list[float]]] = {name: [[], []] for name in trainers}
    scores: dict[str, float | None] = dict.fromkeys(trainers)
    for name, trainer in trainers.items():
        if not (yield from train_until(trainer, 1)):
            continue
        offsets, accuracies = series[name]
        for offset in range(shift + 1):
            shifted = Dataset(shift_images(validation.inputs, offset), validation.targets)
            offsets.append(offset)
            accuracies.append(measure_accuracy(trainer, shifted))
            yield Chart("accuracy", "shift", series)
        scores[name] = accuracies[-1]
    yield compute_shifting_outcome(scores, shift)


class Shift(Figure):
    """Both networks' predictions for the learner's drawing, as it is shifted."""

    CONTROLS = (Field("shift", 0, -MAX_SHIFT, MAX_SHIFT),)
    STEPS_PER_FRAME = 8

    def reset_state(self) -> None:
        self.trainers = create_trainers(self.context.data.training, seed=1)

    def advance_frame(self) -> None:
        for trainer in self.trainers.values():
            for _ in range(min(self.STEPS_PER_FRAME, trainer.total_steps - trainer.steps)):
                trainer.step()
        self.is_playing = not self.trainers["dense"].done

    def show(self) -> Shown:
        [image] = shift_images(self.context.rasterize_drawing(), self.values["shift"])
        rows: list[TableRow] = []
        for name, trainer in self.trainers.items():
            outputs = trainer.nn.outputs(image)
            rows.append([name, int(outputs.argmax()), round(100 * float(outputs.max()))])
        dense_trainer = self.trainers["dense"]  # both trainers are always at the same step
        yield Plane("image", image.reshape(28, 28), is_grayscale=True)
        yield Controls(["shift"], [] if dense_trainer.done else [self.play_button])
        yield Table("predictions", ["network", "prediction", "confidence"], rows)
        yield Say("progress", {"count": dense_trainer.examples_seen})


def check_convolve(function: Function) -> None:
    rng = np.random.default_rng(0)
    for image_shape, kernel_size in ((6, 6), 3), ((5, 8), 2), ((9, 7), 4):
        image = rng.normal(size=image_shape)
        kernel = rng.normal(size=(kernel_size, kernel_size))
        expected = apply_kernel(image, kernel)
        mistakes = {"transposed": apply_kernel(image, kernel.T), "averaged": expected / kernel.size}
        assert_close(function(image.copy(), kernel.copy()), expected, mistakes)


STARTER = """import numpy as np


def convolve(image, kernel):
    size = len(kernel)
    out = np.zeros((image.shape[0] - size + 1, image.shape[1] - size + 1))
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            ...
    return out
"""
LOOP_BODY = "out[y, x] = np.sum(image[y : y + size, x : x + size] * kernel)"
CONVOLVE = Exercise("convolve", STARTER, STARTER.replace("...", LOOP_BODY), check_convolve)
