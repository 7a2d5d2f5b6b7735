"""A digit is 784 numbers."""

import numpy as np

from digitlab.course import Canvas, Controls, Figure, Images, Matrix, Plane, Say, Shown
from digitlab.course.blocks import create_square_path
from digitlab.fields import Field


class Pixels(Figure):
    """The learner's drawing, and the pixel values in a movable window."""

    WINDOW_SIZE = 5
    top, left = 11, 11

    def handle_touch(self, title: str, x: float, y: float) -> None:
        radius, max_offset = self.WINDOW_SIZE // 2, 28 - self.WINDOW_SIZE
        self.top = int(np.clip(y - radius, 0, max_offset))
        self.left = int(np.clip(x - radius, 0, max_offset))

    def show(self) -> Shown:
        image = self.context.rasterize_drawing()
        top, left, size = self.top, self.left, self.WINDOW_SIZE
        yield Canvas()
        yield Plane(
            "pixels",
            image,
            bounds=(0, 28, 28, 0),
            path=create_square_path(left, top, size),
            is_touchable=True,
            is_grayscale=True,
        )
        yield Matrix("window", image[top : top + size, left : left + size])
        row, column = top + size // 2, left + size // 2
        values = {
            "row": row,
            "column": column,
            "index": 28 * row + column,
            "value": round(float(image[row, column]), 2),
            "zero_count": int((image == 0).sum()),
        }
        yield Say("center", values)


class Examples(Figure):
    """Training examples with the selected label."""

    CONTROLS = (Field("label", 4, 0, 9),)

    def show(self) -> Shown:
        data = self.context.data.training
        images = data.inputs[data.targets == self.values["label"]].reshape(-1, 28, 28)
        yield Controls(["label"])
        yield Images("examples", [("", image) for image in images[:16]])
