"""Experiments: the learner guesses a result, and then measures it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..fields import SEED, Field
from .blocks import Shown


class Experiment(NamedTuple):
    name: str
    run: Callable[..., Shown]
    guesses: Sequence[str]
    settings: Sequence[Field]


def experiment(
    guesses: Sequence[str], *settings: Field, name: str | None = None
) -> Callable[[Callable[..., Shown]], Experiment]:
    """Return a decorator that turns a generator function into an experiment.

    The function receives a `Context`, and then `seed` and each setting as keyword arguments. It
    yields blocks, and an `Outcome` last.

    Args:
        guesses: The keys of the answers that the learner chooses from.
        settings: The settings that the learner can change after the first run.
        name: The name in the fence and in saved progress. By default it is the function's name.
    """

    def create_experiment(run: Callable[..., Shown]) -> Experiment:
        return Experiment(name or run.__name__, run, guesses, [*settings, SEED])

    return create_experiment
