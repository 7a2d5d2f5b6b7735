"""An encoder for the subset of the Protocol Buffers wire format that ONNX export needs."""

import struct
from collections.abc import Mapping, Sequence

type Scalar = int | float | str | bytes  # bytes may be an encoded message

VARINT, LENGTH_DELIMITED, FIXED32 = 0, 2, 5  # wire types


def _encode_varint(number: int) -> bytes:
    """Encode 7 bits in each byte, least significant first. The high bit marks a continuation."""
    number &= 2**64 - 1
    encoded = bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def _encode_field(field_number: int, value: Scalar) -> bytes:
    if isinstance(value, int):
        wire_type, payload = VARINT, _encode_varint(value)
    elif isinstance(value, float):
        wire_type, payload = FIXED32, struct.pack("<f", value)
    else:
        content = value.encode() if isinstance(value, str) else value
        wire_type, payload = LENGTH_DELIMITED, _encode_varint(len(content)) + content
    return _encode_varint(field_number << 3 | wire_type) + payload


def encode_message(
    field_numbers: Mapping[str, int], /, **fields: Scalar | Sequence[Scalar]
) -> bytes:
    """Encode one message.

    Args:
        field_numbers: The number of each field of the message type, by name.
        **fields: The value of each field. A list or a tuple is a repeated field.
    """
    parts = []
    for name, value in fields.items():
        elements = [value] if isinstance(value, int | float | str | bytes) else value
        parts += [_encode_field(field_numbers[name], element) for element in elements]
    return b"".join(parts)
