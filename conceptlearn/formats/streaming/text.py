"""Chunks of bytes to blocks of whole lines."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.language.source import (
    Assumed,
    Decoder,
    decompressed_chunks,
    not_text,
    peeked,
    with_newlines,
    without_byte_order_marks,
)

MAX_LENGTH = 2**24
"""Characters in a line, or in a statement of several lines."""


def blocks(chunks: Iterable[bytes], encoding: str | None, name: str, warn: Callable[[Problem], None]) -> Iterator[str]:
    """The lines that each chunk completes. Each ends in a newline, except perhaps the last of all."""
    start, chunks = peeked(decompressed_chunks(name, chunks))
    decoder, has_warned = Decoder(start, encoding), False
    unfinished, lines_before = "", 0
    for text in _decoded(decoder, chunks):
        text, nul, _ = text.partition("\0")
        if decoder.is_assumed and not (has_warned or nul or text.isascii()):
            warn(Assumed(name, unfinished + text).warning(lines_before))
            has_warned = True
        if end := text.rfind("\n") + 1:
            yield without_byte_order_marks(unfinished + text[:end])
            unfinished, lines_before = "", lines_before + text.count("\n")
        unfinished += text[end:]
        if nul:
            raise InputError(not_text(encoding), Place(name, lines_before + 1))
        if len(unfinished) > MAX_LENGTH:
            raise InputError(f"this line is longer than {MAX_LENGTH:,} characters", Place(name, lines_before + 1))
    if last := without_byte_order_marks(unfinished):
        yield last


def _decoded(decoder: Decoder, chunks: Iterable[bytes]) -> Iterator[str]:
    """Each chunk's text, with newlines for line ends."""
    after_return = False
    for chunk in chain(filter(None, chunks), [b""]):
        if text := _up_to_an_error(decoder, chunk):
            # A chunk may end between the two characters of a line end, and its line must not wait for the next.
            yield with_newlines(text.removeprefix("\n") if after_return else text)
            after_return = text.endswith("\r")


def _up_to_an_error(decoder: Decoder, chunk: bytes) -> str:
    """An empty chunk is the last. A NUL stands for the first byte that cannot be decoded."""
    try:
        return decoder.decode(chunk, is_last=not chunk)
    except UnicodeDecodeError as error:
        good = chunk[: error.start - len(error.object)]
        return (_up_to_an_error(decoder, good) if 0 < len(good) < len(chunk) else "") + "\0"
    except UnicodeError:
        return "\0"
