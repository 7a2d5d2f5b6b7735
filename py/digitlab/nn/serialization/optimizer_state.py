"""An optimizer's state as the named arrays of a checkpoint. The stored keys never change."""

from collections.abc import Iterator, Mapping

from ..arrays import Array, require_shapes
from ..optimizers import BETA1, BETA2
from ..trainer import Trainer

# The key of each name in `Optimizer.state_names`. The field is the index into `nn.w`.
STORED_KEYS = {"velocity": "memory{}_0", "exp_avg": "exp_avg{}", "exp_avg_sq": "exp_avg_sq{}"}
# Formats 1 and 2 hold Adam's decayed sums. Times 1 - β, they are its moving averages.
DECAYED_SUMS = {"exp_avg": ("memory{}_0", 1 - BETA1), "exp_avg_sq": ("memory{}_1", 1 - BETA2)}


def _iterate_state(trainer: Trainer) -> Iterator[tuple[int, str, Array]]:
    for index, state in enumerate(trainer.optimizer_state):
        for name, array in zip(trainer.optimizer.state_names, state, strict=True):
            yield index, name, array


def serialize_optimizer_state(trainer: Trainer) -> dict[str, Array]:
    """Return the state's arrays, not copies, under their stored keys."""
    return {
        STORED_KEYS[name].format(index): array for index, name, array in _iterate_state(trainer)
    }


def restore_optimizer_state(trainer: Trainer, arrays: Mapping[str, Array]) -> None:
    """Overwrite the state of `trainer` with the `arrays` of a checkpoint.

    Raises:
        DigitlabError: If an array has the wrong shape.
    """
    for index, name, array in _iterate_state(trainer):
        key, factor = STORED_KEYS[name].format(index), 1.0
        if key not in arrays and name in DECAYED_SUMS:
            key_template, factor = DECAYED_SUMS[name]
            key = key_template.format(index)
        require_shapes(key, [arrays[key]], [array.shape])
        array[...] = factor * arrays[key]
