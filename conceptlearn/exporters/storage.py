"""Writing a file so that nothing is lost: whole or not at all, and only over a writable file of the same kind."""

import mmap
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from conceptlearn.core.errors import InputError


class FileKind(NamedTuple):
    """What a command writes. `signature` is a regular expression that matches such a file from its first byte."""

    description: str
    signature: bytes


MODEL = FileKind(
    "a saved model",
    rb"""(?mx)
    (?:\xef\xbb\xbf)? (?:[ \t\r]* (?:\#.*)? \n)* format\ +\d+ [ \t\r]* $
    # A lesson may start with `format 1` too. It has examples, and does not say how it was learned.
    (?: (?s:.*?) ^learned\s | (?! (?s:.*?) ^[ \t]* (?:positive|negative|ask)\s ) )
    """,
)
DOMAIN_FILE = FileKind(
    "a domain that conceptlearn wrote", rb"(?s)\(define \(domain .*?\n *(?:; Steps learned from: |;conceptlearn )"
)
"""Its comments tell it from a hand-written domain, which must never be overwritten."""


class Destination:
    """A file as it was when this was made. If someone else has written it since, a write goes beside it, and fails."""

    def __init__(self, path: str | os.PathLike[str], kind: FileKind = MODEL) -> None:
        self.name, self.path, self.kind = os.fspath(path), os.path.realpath(path), kind
        self._stamp = self._current()

    def __fspath__(self) -> str:
        return self.name

    @property
    def has_content(self) -> bool:
        """Whether a write would replace something. An empty file, as `mktemp` makes, has nothing to lose."""
        return os.path.isfile(self.path) and os.path.getsize(self.path) > 0

    @property
    def is_of_its_kind(self) -> bool:
        if not self.has_content:
            return False
        with (
            _reporting_failure(self.name),
            open(self.path, "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            return re.match(self.kind.signature, content) is not None

    def checked(self, inputs: Iterable[str | None] = ()) -> "Destination":
        """Itself, unless a write would fail or lose data. A command calls this before it starts its work."""
        from conceptlearn.formats.files import file_of  # loads NumPy

        sources = filter(os.path.exists, map(file_of, filter(None, inputs)))
        if os.path.isfile(self.path) and any(os.path.samefile(source, self.path) for source in sources):
            raise InputError(f"{self.name}: the result would overwrite one of the files that it is made from")
        self._check_kind()
        check_writable(self.name)
        return self

    def write(self, content: str | bytes) -> None:
        with _only_writer(os.path.dirname(self.path)):
            if self._current() in (self._stamp, None):
                self._check_kind()
                write_atomically(self.name, content)
                self._stamp = self._current()
                return
        stem, ending = os.path.splitext(self.name)
        write_atomically(aside := f"{stem}-{os.urandom(4).hex()}{ending}", content)
        raise InputError(f"{self.name}: another writer has changed it, so it is left alone; this result is in {aside}")

    def _check_kind(self) -> None:
        if self.has_content and not self.is_of_its_kind:
            raise InputError(
                f"{self.name}: this file is not {self.kind.description}, so it is not overwritten; "
                "give another name, or remove the file first"
            )

    def _current(self) -> tuple[int, ...] | None:
        if not os.path.isfile(self.path):
            return None
        status = os.stat(self.path)
        return status.st_ino, status.st_mtime_ns, status.st_size


@contextmanager
def _only_writer(folder: str) -> Iterator[None]:
    """The lock is on the folder, so that none is left behind. Where there are no locks, the check stands alone."""
    handle = None
    with suppress(OSError):
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(handle := os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
    try:
        yield
    finally:
        if handle is not None:
            os.close(handle)


def check_writable(path: str | os.PathLike[str]) -> None:
    """The mode bits decide whether a file is read-only, since root could write it, and anyone could rename over it."""
    name, target = os.fspath(path), Path(os.path.realpath(path))
    with _reporting_failure(name):
        if target.is_dir() or not os.path.basename(name):
            raise ValueError("it names a folder, not a file")
        if os.path.exists(name) and not os.path.isfile(name):
            return
        if not target.parent.is_dir():
            raise ValueError("its folder does not exist")
        if target.exists() and not (os.access(target, os.W_OK) and _has_write_bit(target)):
            raise ValueError("it is read-only")
        if not os.access(target.parent, os.W_OK):
            raise ValueError("its folder is read-only")


def _has_write_bit(path: Path) -> bool:
    return bool(path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace a writable file, whatever it holds. For a path that the user named, use a `Destination`."""
    check_writable(path)
    with _reporting_failure(os.fspath(path)):
        data = content.encode() if isinstance(content, str) else content
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # a device or a pipe cannot be replaced
        else:
            _replace(Path(os.path.realpath(path)), data)


@contextmanager
def _reporting_failure(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be written: {getattr(error, 'strerror', None) or error}") from None


def _replace(target: Path, data: bytes) -> None:
    temporary = target.with_name(f".{os.urandom(16).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
