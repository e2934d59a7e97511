"""Writing a file so that it is either whole or as it was, and never over another writer's work."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from conceptlearn.core.errors import InputError


class Destination:
    """A file as it was when this was made. If someone else has written it since, a write goes beside it, and fails."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.name, self.path = os.fspath(path), os.path.realpath(path)
        self._stamp = self._current()

    def __fspath__(self) -> str:
        return self.name

    def write(self, text: str) -> None:
        with _only_writer(os.path.dirname(self.path)):
            if self._current() in (self._stamp, None):
                write_atomically(self.name, text)
                self._stamp = self._current()
                return
        stem, ending = os.path.splitext(self.name)
        write_atomically(aside := f"{stem}-{os.urandom(4).hex()}{ending}", text)
        raise InputError(f"{self.name}: another writer has changed it, so it is left alone; this model is in {aside}")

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


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    try:
        data = content.encode() if isinstance(content, str) else content
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # a device or a pipe cannot be replaced
        else:
            _replace(Path(os.path.realpath(path)), data)
    except (OSError, ValueError) as error:
        raise InputError(f"{os.fspath(path)}: cannot be written: {getattr(error, 'strerror', None) or error}") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".{os.urandom(16).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
