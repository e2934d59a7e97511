"""Chunks of bytes to blocks of whole lines."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from conceptlearn.core.errors import InputError, Place

MAX_LENGTH = 2**24
"""Characters in a line, or in a statement of several lines."""

_UNDECODED = "[\0\ud800-\udfff]"
_LINE = r"[^\r\n]+"


def blocks(chunks: Iterable[bytes], encoding: str | None, name: str) -> Iterator[str]:
    """The lines that each chunk completes, with their own line ends. Only the last may lack one."""
    lines_before, after_return = 0, False
    try:
        for block in _whole_lines(_decoded(iter(chunks), encoding)):
            if _has_undecoded(block):
                block = re.sub(_LINE, _as_windows, block) if encoding is None else block
                if bad := re.search(_UNDECODED, block):
                    block = block[: _after_last_line(block[: bad.start()])]
            else:
                bad = None
            lines_before += count_lines(block) - (after_return and block.startswith("\n"))
            after_return = block.endswith("\r")
            if block:
                yield block
            if bad:
                raise _NotText
    except _NotText:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        message = f"this is not text in {tried}; if it is text, give its encoding"
        raise InputError(message, Place(name, lines_before + 1)) from None
    except _Endless:
        raise InputError(f"this line is longer than {MAX_LENGTH:,} characters", Place(name, lines_before + 1)) from None


def with_newlines(blocks: Iterable[str]) -> Iterator[str]:
    """The blocks with a newline for each line end, even one that was cut in two."""
    after_return = False
    for block in blocks:
        text = block.removeprefix("\n") if after_return else block
        after_return = block.endswith("\r")
        yield text.replace("\r\n", "\n").replace("\r", "\n")


def count_lines(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


class _NotText(Exception):
    pass


class _Endless(Exception):
    pass


def _decoded(chunks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    start = b""
    while len(start) < 2 and (chunk := next(chunks, None)) is not None:
        start += chunk
    encoding = encoding or ("utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8")
    try:
        "".encode(encoding)  # refuses codecs that are not for text
        decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding '{encoding}'") from None
    for chunk in chain([start], chunks, [None]):
        try:
            yield decoder.decode(chunk or b"", final=chunk is None)
        except UnicodeError:
            raise _NotText from None


def _whole_lines(texts: Iterable[str]) -> Iterator[str]:
    """Without the byte order mark that starts a file, or each of several files in a row."""
    held: list[str] = []
    size = 0
    for text in texts:
        if end := _after_last_line(text):
            yield "".join([*held, text[:end]]).removeprefix("\ufeff").replace("\n\ufeff", "\n")
            held, size = [], 0
        held.append(text[end:])
        size += len(text) - end
        if size > MAX_LENGTH:
            raise _Endless
    yield "".join(held).removeprefix("\ufeff")


def _after_last_line(text: str) -> int:
    return max(text.rfind("\n"), text.rfind("\r")) + 1


def _has_undecoded(text: str) -> bool:
    return "\0" in text or (not text.isascii() and re.search(_UNDECODED, text) is not None)


def _as_windows(line: re.Match[str]) -> str:
    """A stream cannot be judged whole, so each line that is not UTF-8 is taken for Windows-1252."""
    if not _has_undecoded(line[0]):
        return line[0]
    return line[0].encode(errors="surrogateescape").decode("cp1252", "surrogateescape")
