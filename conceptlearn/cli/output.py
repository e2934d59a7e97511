"""Results go to standard output, and everything else to standard error. Control characters are escaped in both."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO, cast

from conceptlearn.core.quoting import counted, quoted, visible


def note(*messages: object) -> None:
    for message in messages:
        print(visible(str(message)), file=sys.stderr)


def print_json(*records: Mapping[str, object]) -> None:
    for record in records:
        print(json.dumps(record, ensure_ascii=False))


def printable(name: str) -> str:
    return name if name.isprintable() else quoted(name)


def show_progress(text: str) -> None:
    """One line on a terminal, written over each time."""
    print(f"\r\033[K{visible(text)}", end="", file=sys.stderr, flush=True)


@contextmanager
def progress_line() -> Iterator[Callable[[str], None] | None]:
    """`show_progress` on a terminal, and None elsewhere. The line is cleared at the end."""
    try:
        yield show_progress if sys.stderr.isatty() else None
    finally:
        if sys.stderr.isatty():
            show_progress("")


def note_saved_examples(count: int, file: str) -> None:
    """Warn that a model's file holds examples, since it is easily shared as if it held only the definition."""
    if count:
        note(f"{file} holds {counted(count, 'training example')} in full; the printed definition holds none.")


@contextmanager
def showing_control_characters() -> Iterator[None]:
    """Meanwhile, whatever is written to standard output has its control characters shown as text."""
    with redirect_stdout(cast(TextIO, _VisibleStream(sys.stdout))):
        yield


class _VisibleStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(visible(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
