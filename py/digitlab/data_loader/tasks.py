"""Imports run as generators, so that the page can cancel them and decode their image files."""

from collections.abc import Generator, Iterable

from ..nn.arrays import Array

# The contents of some image files.
type DecodeRequest = list[bytes]
# The images of the *previous* request, so that the browser decodes one batch while Python
# processes another. Each is RGBA bytes (height, width, 4), one channel of more than 8 bits
# (height, width), or None if the file could not be decoded.
type DecodeResponse = Iterable[Array | None]
# Yields a `DecodeRequest` and receives a `DecodeResponse`, or yields None between units of work.
type ImportTask[Result] = Generator[DecodeRequest | None, DecodeResponse | None, Result]
