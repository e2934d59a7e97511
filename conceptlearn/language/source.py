"""Files and bytes to text."""

import math
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from conceptlearn.core.errors import InputError, Place, Problem, did_you_mean

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class Source(NamedTuple):
    """A text, and the name that messages call it by."""

    name: str
    text: str


class Assumed(Source):
    """A text that was taken to be Windows-1252, as one in any other single-byte encoding would be."""

    def warning(self) -> Problem:
        """It shows the first line that depends on the encoding."""
        number, line = next(it for it in enumerate(re.split(r"\r\n?|\n", self.text), 1) if not it[1].isascii())
        message = "this is not UTF-8, so it is read as Windows-1252; if its letters look wrong, give --encoding"
        return Problem(message, Place(self.name, number, 1, line), True)


def source_from_path(path: str | os.PathLike[str], encoding: str | None = None) -> Source:
    """The text of a file."""
    name, file = os.fspath(path), Path(path)
    try:
        if file.is_dir():
            raise InputError(f"{name}: this is a folder, not a file")
        data = file.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{name}: no such file{did_you_mean(file.name, _neighbours(file))}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}") from None
    return source_from_bytes(name, data, encoding)


def source_from_bytes(name: str, data: bytes, encoding: str | None = None) -> Source:
    """The text of some bytes: UTF-8, UTF-16 or Windows-1252, unless `encoding` names another."""
    data = decompressed(name, data)
    text, detected = _detected(data) if encoding is None else (_decoded(name, data, encoding), None)
    if text is None or "\0" in text:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise InputError(f"{name}: this is not text in {tried}; if it is text, give its encoding")
    if detected == "cp1252" and not text.isascii():
        return Assumed(name, text)
    return Source(name, text.removeprefix("\ufeff"))


def _detected(data: bytes) -> tuple[str | None, str | None]:
    """The text and its encoding."""
    from charset_normalizer import from_bytes

    # The library ranks by likeness to prose, which a short file of facts lacks. So no reading is
    # dropped as messy, and the strictest encoding that fits wins.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    return (None, None) if match is None else (str(match), match.encoding)


def _decoded(name: str, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: this is not text in {encoding} (see byte {error.start + 1})") from None
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding '{encoding}'") from None


def _neighbours(file: Path) -> list[str]:
    try:
        return os.listdir(file.parent)
    except OSError:
        return []


_MAGIC = b"\x1f\x8b"
_GZIP = zlib.MAX_WBITS | 16
_CHUNK_BYTES = 2**18


def plain_path(name: str) -> Path:
    """The path without a final `.gz`, so that its ending tells its format."""
    path = Path(name)
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def decompressed(name: str, data: bytes) -> bytes:
    """The data itself, unless it is compressed."""
    if not data.startswith(_MAGIC):
        return data
    chunks = (data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES))
    return b"".join(decompressed_chunks(name, chunks))


def decompressed_chunks(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same for data that is still arriving, where `gzip.open` would wait to fill its buffer."""
    chunks, start = iter(chunks), b""
    while len(start) < len(_MAGIC) and (chunk := next(chunks, None)) is not None:
        start += chunk
    if not start.startswith(_MAGIC):
        yield from chain([start], chunks)
        return
    member = zlib.decompressobj(_GZIP)
    try:
        for chunk in chain([start], chunks):
            while chunk:
                if member.eof:
                    member = zlib.decompressobj(_GZIP)
                yield member.decompress(chunk, _CHUNK_BYTES)
                chunk = member.unused_data if member.eof else member.unconsumed_tail
    except zlib.error:
        raise InputError(f"{name}: this gzip file is damaged") from None
    if not member.eof:
        raise InputError(f"{name}: this gzip file is cut short")
