"""Descriptions of settings. One description drives a control, its validation and its link."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypedDict, cast

from .nn import DigitlabError
from .nn.architecture import validate_layer
from .nn.errors import validate_choice
from .nn.serialization.layer_config import LayerConfig, create_layer, format_layer, parse_layer

type FieldKind = Literal["choice", "boolean", "integer", "number", "list"]
type FieldValue = str | bool | int | float | list[int] | list[int | str]

MAX_LIST_LENGTH = 12
MAX_QUOTED_LENGTH = 40  # characters of invalid input that an error message repeats

# One item of a typed list: a call such as "Conv(8, 3)", a word, or text between separators.
LIST_ITEM_PATTERN = r"[A-Za-z]+\s*\([^)]*\)?|[A-Za-z]{2,}|[^\s,;\-×x→\[\]]+"
GROUPED_INTEGER_PATTERN = r"[1-9]\d{0,2}([.,\s]\d{3})+"  # "10,000", "10.000" or "10 000"
AMBIGUOUS_NUMBER_PATTERN = r"[1-9]\d{0,2}(,\d{3}|\.000)"  # "1,000": one, or one thousand
AMBIGUOUS_LIST_PATTERN = r"(?<!\d)\d,\d{3}|,0\d\d"  # "1,024": one item, or two


class Field(NamedTuple):
    """A setting that the user can edit.

    Attributes:
        name: The key of the setting's value.
        default: The initial value. Its type decides the field's `kind`.
        low: The minimum of a number, or of each size in a list.
        high: The corresponding maximum.
        choices: The allowed values, if the setting is a choice.
        takes_layers: Whether a list may hold layers, such as `Conv(8, 5)`, besides sizes.
    """

    name: str
    default: str | bool | int | float | list[int]
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()
    takes_layers: bool = False

    @property
    def kind(self) -> FieldKind:
        """The type of the field's values, which selects its control on the page."""
        match self.default:
            case str():
                return "choice"
            case bool():
                return "boolean"
            case int():
                return "integer"
            case list():
                return "list"
        return "number"

    def parse(self, value: object) -> FieldValue:
        """Return `value` converted to the field's type.

        Args:
            value: Text that a user typed, or a stored value. A list may hold `LayerConfig`s if
                the field `takes_layers`.

        Raises:
            DigitlabError: If `value` is malformed, ambiguous or out of range.
        """
        match self.kind:
            case "choice":
                options = {choice: choice for choice in self.choices}
                return validate_choice(self.name, value, options)
            case "boolean":
                booleans = {"true": True, "false": False}
                return validate_choice(self.name, str(value).lower(), booleans)
            case "list":
                return self._parse_list(value)
            case "integer":
                return self.parse_integer(value)
            case "number":
                return self._parse_number(value)

    def parse_integer(self, value: object) -> int:
        """Return `value` as an integer from `low` to `high`. Thousands may be grouped.

        Raises:
            DigitlabError: If `value` is not such an integer.
        """
        text = str(value).strip()
        if re.fullmatch(GROUPED_INTEGER_PATTERN, text):
            text = re.sub(r"\D", "", text)
        number = _convert_to_float(text)
        if not (self.low <= number <= self.high and number.is_integer()):
            raise DigitlabError(
                "integer_range",
                "Expected {name} to be an integer from {low} to {high}, but got {actual}.",
                name=self.name,
                low=self.low,
                high=self.high,
                actual=_quote_text(text),
            )
        return int(number)

    def _parse_number(self, value: object) -> float:
        text = str(value).strip()
        if re.fullmatch(AMBIGUOUS_NUMBER_PATTERN, text):
            raise self._create_ambiguity_error(text)
        number = _convert_to_float(text)
        if not self.low <= number <= self.high:
            raise DigitlabError(
                "number_range",
                "Expected {name} to be a number from {low} to {high}, but got {actual}.",
                name=self.name,
                low=self.low,
                high=self.high,
                actual=_quote_text(text),
            )
        return number

    def _parse_list(self, value: object) -> list[int | str]:
        if isinstance(value, list):
            items: list[object] = value
        else:
            items = self._split_list_text(str(value))
        if len(items) > MAX_LIST_LENGTH:
            raise DigitlabError(
                "layer_count",
                "Expected at most {limit} hidden layers, but got {actual}.",
                name=self.name,
                limit=MAX_LIST_LENGTH,
                actual=len(items),
            )
        return [self._parse_list_item(item) for item in items]

    def _split_list_text(self, text: str) -> list[object]:
        if text.lstrip().startswith("-"):  # elsewhere a hyphen is a separator
            raise DigitlabError(
                "negative_layer_size",
                "Expected positive layer sizes, but got {actual}.",
                name=self.name,
                actual=_quote_text(text),
            )
        if re.search(AMBIGUOUS_LIST_PATTERN, text):
            raise self._create_ambiguity_error(text)
        return re.findall(LIST_ITEM_PATTERN, text)

    def _parse_list_item(self, item: object) -> int | str:
        """Return a size as an integer, and any other layer as its canonical text."""
        if self.takes_layers and isinstance(item, Mapping):
            layer = validate_layer(create_layer(cast(LayerConfig, item)))
        elif self.takes_layers and re.match(r"\s*[A-Za-z]", str(item)):
            layer = validate_layer(parse_layer(str(item)))
        else:
            return self.parse_integer(item)
        return self.parse_integer(layer) if isinstance(layer, int) else format_layer(layer)

    def _create_ambiguity_error(self, text: str) -> DigitlabError:
        return DigitlabError(
            "ambiguous_number",
            "{name}: {actual} can be read in two ways. Write thousands without a separator, as "
            "in 1000.",
            name=self.name,
            actual=_quote_text(text),
        )


class FieldDescription(TypedDict):
    """A `Field` as the page receives it."""

    name: str
    kind: FieldKind
    default: str | bool | float | list[int]
    low: float
    high: float
    choices: list[str]


SEED = Field("seed", 1, 0, 2**32 - 1)


def _convert_to_float(text: str) -> float:
    """Return NaN if `text` is not a number. A decimal comma, as in Vietnamese, is accepted."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _quote_text(text: str) -> str:
    return repr(text[:MAX_QUOTED_LENGTH])


def parse_fields(fields: Iterable[Field], values: Mapping[str, object]) -> dict[str, FieldValue]:
    """Parse the value of each field.

    Args:
        fields: The fields to parse.
        values: Raw values by field name. A missing one takes the field's default.

    Returns:
        The parsed values by field name.

    Raises:
        DigitlabError: For the first invalid value.
    """
    return {field.name: field.parse(values.get(field.name, field.default)) for field in fields}


def describe_fields(fields: Iterable[Field]) -> list[FieldDescription]:
    """Return what the page needs to render a control for each of `fields`."""
    return [
        {
            "name": field.name,
            "kind": field.kind,
            "default": field.default,
            "low": field.low,
            "high": field.high,
            "choices": list(field.choices),
        }
        for field in fields
    ]
