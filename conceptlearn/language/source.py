"""Files and streams of bytes to text: reading, decompressing and decoding."""

import codecs
import os
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from conceptlearn.core.errors import InputError, Place, Problem, did_you_mean

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP = zlib.MAX_WBITS | 16
_CHUNK_BYTES = 2**18


class Source(NamedTuple):
    """A text, and the name that messages call it by."""

    name: str
    text: str


class Assumed(Source):
    """A text that was taken to be Windows-1252, as one in any other single-byte encoding would be."""

    def warning(self, lines_before: int = 0) -> Problem:
        """It shows the first line that depends on the encoding."""
        lines = enumerate(with_newlines(self.text).split("\n"), lines_before + 1)
        number, line = next(it for it in lines if not it[1].isascii())
        message = "this is not UTF-8, so it is read as Windows-1252; if its letters look wrong, give --encoding"
        return Problem(message, Place(self.name, number, 1, line), True)


class Decoder:
    """Decodes a whole file, or the chunks of a stream, whose first two bytes are in `start`.

    Unless an `encoding` is named, it is UTF-16 after a byte order mark, or else UTF-8. From the first chunk that is
    not UTF-8 on, Windows-1252 `is_assumed`.
    """

    def __init__(self, start: bytes, encoding: str | None) -> None:
        has_mark = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        codec = encoding or ("utf-16" if has_mark else "utf-8")
        try:
            # `encode` refuses the codecs that are not for text, and shows those that need a byte order mark.
            if "".encode(codec) == codecs.BOM_UTF16 and not has_mark:
                codec = "utf-16-le"
        except (LookupError, ValueError):
            raise InputError(f"unknown encoding '{encoding}'") from None
        self._decoder = codecs.getincrementaldecoder(codec)()
        self._is_settled, self.is_assumed = has_mark or bool(encoding), False

    def decode(self, chunk: bytes, is_last: bool = False) -> str:
        """Raises `UnicodeError`."""
        try:
            return self._decoder.decode(chunk, is_last)
        except UnicodeDecodeError as error:
            if self._is_settled:
                raise
            self._decoder = codecs.getincrementaldecoder("cp1252")()
            self._is_settled = self.is_assumed = True
            return self._decoder.decode(error.object)


def source_from_path(path: str | os.PathLike[str], encoding: str | None = None) -> Source:
    """The text of a file."""
    return source_from_bytes(os.fspath(path), read_bytes(path), encoding)


def source_from_bytes(name: str, data: bytes, encoding: str | None = None) -> Source:
    """The text of some bytes: UTF-8, UTF-16 or Windows-1252, unless `encoding` names another."""
    data = decompressed(name, data)
    decoder = Decoder(data, encoding)
    try:
        text = decoder.decode(data, is_last=True)
    except UnicodeError as error:
        if encoding and isinstance(error, UnicodeDecodeError):
            raise InputError(f"{name}: this is not text in {encoding} (see byte {error.start + 1})") from None
        raise InputError(f"{name}: {not_text(encoding)}") from None
    if "\0" in text:
        raise InputError(f"{name}: {not_text(encoding)}")
    return Assumed(name, text) if decoder.is_assumed else Source(name, without_byte_order_marks(text))


def not_text(encoding: str | None) -> str:
    return f"this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}; if it is text, give its encoding"


def without_byte_order_marks(lines: str) -> str:
    """One may start a file, or each of several files that were joined."""
    return lines.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def with_newlines(text: str) -> str:
    """With a newline for each line end of Windows or the old Mac OS."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    name, file = os.fspath(path), Path(path)
    try:
        if file.is_dir():
            raise InputError(f"{name}: this is a folder, not a file")
        return file.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{name}: no such file{did_you_mean(file.name, _neighbours(file))}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _neighbours(file: Path) -> list[str]:
    try:
        return os.listdir(file.parent)
    except OSError:
        return []


def peeked(chunks: Iterable[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """At least the first two bytes, which tell gzip and UTF-16, and then all the chunks."""
    rest, start = iter(chunks), b""
    while len(start) < 2 and (chunk := next(rest, None)) is not None:
        start += chunk
    return start, chain([start], rest)


def plain_path(name: str) -> Path:
    """The path without a final `.gz`, so that its ending tells its format."""
    path = Path(name)
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def decompressed(name: str, data: bytes) -> bytes:
    """The data itself, unless it is compressed."""
    if not data.startswith(_GZIP_MAGIC):
        return data
    chunks = (data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES))
    return b"".join(decompressed_chunks(name, chunks))


def decompressed_chunks(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same for data that is still arriving, where `gzip.open` would wait to fill its buffer."""
    start, chunks = peeked(chunks)
    if not start.startswith(_GZIP_MAGIC):
        yield from chunks
        return
    member = zlib.decompressobj(_GZIP)
    try:
        for chunk in chunks:
            while chunk:
                if member.eof:
                    member = zlib.decompressobj(_GZIP)
                yield member.decompress(chunk, _CHUNK_BYTES)
                chunk = member.unused_data if member.eof else member.unconsumed_tail
    except zlib.error:
        raise InputError(f"{name}: this gzip file is damaged") from None
    if not member.eof:
        raise InputError(f"{name}: this gzip file is cut short")
