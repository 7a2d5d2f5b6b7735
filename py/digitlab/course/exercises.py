"""Exercises, and the grading of a learner's answer."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypedDict


class Verdict(TypedDict):
    """`code` is "passed", or that of the `WrongError` which the check raised."""

    code: str
    values: dict[str, object]


class WrongError(Exception):
    """Raised by a check when the answer is wrong.

    Args:
        code: The key of a text in the exercise's fence, or of a `verdict.` message of the page.
        values: The placeholder values of that text.
    """

    def __init__(self, code: str, **values: object) -> None:
        self.code = code
        self.values = values


class Exercise(NamedTuple):
    """A function or a program for the learner to write.

    Attributes:
        name: The function's name, or a file name that ends in ".py" for a whole program.
        check: Receives the function, or a program's global variables, and raises `WrongError`.
        parts: The exercises whose answers replace "{parts}" in `starter`.
    """

    name: str
    starter: str
    solution: str
    check: Callable[..., object]
    parts: Sequence[str] = ()

    def grade(self, variables: Mapping[str, object]) -> Verdict:
        """Check the answer in `variables`, the globals of the learner's code after it has run.

        An exception from the learner's code propagates, so that the caller can show its traceback.
        """
        try:
            if self.name.endswith(".py"):
                self.check(variables)
            elif callable(variables.get(self.name)):
                self.check(variables[self.name])
            else:
                raise WrongError("missing", name=self.name)
        except WrongError as error:
            return {"code": error.code, "values": error.values}
        return {"code": "passed", "values": {}}
