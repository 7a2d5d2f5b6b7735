"""Errors and warnings for users, and the validation of scalar arguments.

Each message has a code and named values, from which the page translates it.
"""

import math
import re
from collections.abc import Mapping
from numbers import Integral, Real
from string import Formatter


class MessageFormatter(Formatter):
    """Formats a float that has no format spec: 465,000,000,000, 3, 0.25 or 1e-7."""

    def format_field(self, value: object, format_spec: str) -> str:
        if format_spec or not isinstance(value, Real) or isinstance(value, Integral):
            return format(value, format_spec)
        number = float(value)
        if number.is_integer() and abs(number) < 1e12:
            return f"{int(number):,}"
        return re.sub(r"e\+?(-?)0*", r"e\1", f"{number:.6g}")


class TranslatableError(Exception):
    """An exception with an English message that the page can translate.

    Args:
        code: Selects the translation `error.<code>` in the page's catalogs.
        template: The English message, with `str.format` fields.
        **values: The value of each field. They must be serializable as JSON.
    """

    def __init__(self, code: str, template: str, /, **values: object) -> None:
        super().__init__(MessageFormatter().vformat(template, (), values))
        self.code = code
        self.values = values

    def __reduce__(self) -> tuple[object, ...]:
        # By default, unpickling would call the constructor with only the formatted message.
        return type(self).__new__, (type(self), *self.args), self.__dict__


class DigitlabError(TranslatableError, ValueError):
    """Invalid input. The message states the expected and the actual value."""


class Advice(TranslatableError, UserWarning):
    """The likely cause of a poor training result, and a change to try."""


class DivergedError(DigitlabError):
    """Training diverged. The network holds the last weights that had an acceptable cost."""


def validate_choice[T](name: str, value: object, options: Mapping[str, T]) -> T:
    """Return `options[value]`.

    Raises:
        DigitlabError: If `value` is not a key of `options`. The message calls it `name`.
    """
    if not isinstance(value, str) or value not in options:
        raise DigitlabError(
            "choice",
            "Expected {name} to be one of {expected}, but got {actual}.",
            name=name,
            actual=repr(value),
            expected=", ".join(options),
        )
    return options[value]


def validate_integer(name: str, value: object, minimum: int) -> int:
    """Return `value` as an `int`.

    Raises:
        DigitlabError: If `value` is not an integer of at least `minimum`. Booleans are rejected.
    """
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise DigitlabError(
            "invalid_integer",
            "Expected {name} to be an integer, {minimum} or more, but got {actual}.",
            name=name,
            actual=repr(value),
            minimum=minimum,
        )
    return int(value)


def validate_positive_number(name: str, value: object, *, allow_zero: bool = False) -> float:
    """Return `value` as a `float`.

    Raises:
        DigitlabError: If `value` is not finite and positive, or zero with `allow_zero`.
    """
    number = float(value) if isinstance(value, Real) else math.nan
    if not math.isfinite(number) or number < 0 or (number == 0 and not allow_zero):
        raise DigitlabError(
            "positive_number",
            "Expected {name} to be a finite number {bound}, but got {actual}.",
            name=name,
            actual=repr(value),
            bound=">= 0" if allow_zero else "> 0",
        )
    return number
