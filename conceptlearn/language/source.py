"""Files and bytes to text."""

import math
import os
from pathlib import Path
from typing import NamedTuple

from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.language.compression import decompressed

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class Source(NamedTuple):
    """A text, and the name that messages call it by."""

    name: str
    text: str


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
    text = _detected(data) if encoding is None else _decoded(name, data, encoding)
    if text is None or "\0" in text:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise InputError(f"{name}: this is not text in {tried}; if it is text, give its encoding")
    return Source(name, text.removeprefix("\ufeff"))


def _detected(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # The library ranks by likeness to prose, which a short file of facts lacks. So no reading is
    # dropped as messy, and the strictest encoding that fits wins.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    return None if match is None else str(match)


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
