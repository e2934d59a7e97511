"""Files and bytes to text."""

import math
import os
import re
from pathlib import Path
from typing import NamedTuple

from conceptlearn.core.errors import InputError, Place, Problem, did_you_mean
from conceptlearn.language.compression import decompressed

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
