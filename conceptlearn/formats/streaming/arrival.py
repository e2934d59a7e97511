"""The bytes of a pipe, as they come."""

import io
import os
from collections.abc import Callable, Iterator
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread
from typing import BinaryIO, TypeAlias

_CHUNK_BYTES = 2**18
_POLL_SECONDS = 0.25

_Read: TypeAlias = Callable[[], bytes]


def arriving(file: BinaryIO, waiting: Callable[[], None] | None = None) -> Iterator[bytes]:
    """Whatever has come, in chunks. `waiting` is called four times a second while nothing does.

    A real file is read by its descriptor, so nothing may have been read from it before.
    """
    read = _reader(file)
    return iter(read, b"") if waiting is None else _awaited(read, waiting)


def _reader(file: BinaryIO) -> _Read:
    # A thread that blocks in a buffered file holds its lock, and Python aborts if it finds that at exit.
    if isinstance(getattr(file, "raw", file), io.FileIO):
        return lambda: os.read(file.fileno(), _CHUNK_BYTES)
    return partial(getattr(file, "read1", file.read), _CHUNK_BYTES)


def _awaited(read: _Read, waiting: Callable[[], None]) -> Iterator[bytes]:
    wanted: SimpleQueue[bool] = SimpleQueue()
    answers: SimpleQueue[bytes | Exception] = SimpleQueue()
    Thread(target=_serve, args=(read, wanted, answers), daemon=True).start()
    try:
        while True:
            wanted.put(True)
            while (answer := _soon(answers)) is None:
                waiting()
            if isinstance(answer, Exception):
                raise answer
            if not answer:
                return
            yield answer
    finally:
        wanted.put(False)


def _soon(answers: SimpleQueue[bytes | Exception]) -> bytes | Exception | None:
    try:
        return answers.get(timeout=_POLL_SECONDS)
    except Empty:
        return None


def _serve(read: _Read, wanted: SimpleQueue[bool], answers: SimpleQueue[bytes | Exception]) -> None:
    while wanted.get():
        try:
            answers.put(read())
        except Exception as error:
            answers.put(error)
