"""The base class of interactive figures."""

from collections.abc import Sequence
from typing import Any, ClassVar

from ..fields import Field
from .blocks import Shown
from .context import Context


class Figure:
    """An interactive figure. The page calls `show` again after every event.

    A subclass defines `show`, and overrides `reset_state`, `advance_frame` and the `handle_`
    methods as it needs.

    Attributes:
        values: The current value of each of CONTROLS, by name.
        is_playing: Whether `advance_frame` is called for each animation frame.
    """

    CONTROLS: ClassVar[Sequence[Field]] = ()
    is_playing = False

    def __init__(self, context: Context) -> None:
        self.context = context
        self.values: dict[str, Any] = {field.name: field.default for field in self.CONTROLS}
        self.reset_state()

    def show(self) -> Shown:
        """Yield the blocks of the current state."""
        raise NotImplementedError

    def reset_state(self) -> None:
        """Create the initial state. The constructor calls this."""

    def handle_change(self, control: str) -> None:
        """Respond to a new value in `self.values[control]`."""

    def handle_press(self, button: str) -> None:
        """Respond to a `button` other than "play" and "pause"."""

    def handle_touch(self, title: str, x: float, y: float) -> None:
        """Respond to a touch at (`x`, `y`), in the coordinates of the block with this `title`."""

    def advance_frame(self) -> None:
        """Do the work of one animation frame."""

    def set_control(self, name: str, value: object) -> None:
        """Parse `value`, store it in `values[name]` and call `handle_change`.

        Raises:
            DigitlabError: If `value` is not valid for that control.
        """
        field = next(field for field in self.CONTROLS if field.name == name)
        self.values[name] = field.parse(value)
        self.handle_change(name)

    def press_button(self, button: str) -> None:
        """Start or pause the animation, or pass any other `button` to `handle_press`."""
        if button in ("play", "pause"):
            self.is_playing = button == "play"
        else:
            self.handle_press(button)

    @property
    def play_button(self) -> str:
        """The name of the button that toggles the animation, for a `Controls` block."""
        return "pause" if self.is_playing else "play"
