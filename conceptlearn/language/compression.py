"""Files compressed with gzip, which are read as the files that they hold."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from conceptlearn.core.errors import InputError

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
