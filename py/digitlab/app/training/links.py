"""Settings as the parameters of a shareable link."""

from collections.abc import Mapping

from ...fields import Field
from ...nn.serialization.model_file import require_known_version
from ..protocol import endpoint
from ..session import Session
from .settings import SettingsInput, TrainingSettings, parse_settings

LINK_VERSION = 1
VERSION_FIELD = Field("v", LINK_VERSION, 1, 10**6)


def _format_parameter(value: object) -> str:
    text = "-".join(map(str, value)) if isinstance(value, list) else str(value)
    return text.lower()


@endpoint
def encode_link(_: Session, values: SettingsInput) -> dict[str, str]:
    """Return the link's format version and one parameter per setting."""
    parameters = {name: _format_parameter(value) for name, value in parse_settings(values).items()}
    return {VERSION_FIELD.name: str(LINK_VERSION), **parameters}


@endpoint
def decode_link(_: Session, parameters: Mapping[str, str]) -> TrainingSettings:
    """Return the settings in a link's `parameters`. A missing one takes its default.

    Raises:
        DigitlabError: If the link is from a newer release, or a value is invalid.
    """
    version = VERSION_FIELD.parse_integer(parameters[VERSION_FIELD.name])
    require_known_version("link", version, LINK_VERSION)
    return parse_settings(parameters)
