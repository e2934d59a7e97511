"""Results go to standard output, and everything else to standard error. Neither carries a terminal's commands."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO, cast

from conceptlearn.core.quoting import visible


def note(text: str) -> None:
    print(visible(text), file=sys.stderr)


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record, ensure_ascii=False))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def show_progress(text: str) -> None:
    """One line on a terminal, written over each time."""
    print(f"\r\033[K{visible(text)}", end="", file=sys.stderr, flush=True)


def note_saved_examples(count: int, file: str) -> None:
    """A model's file is easily passed on as if it held only the definition."""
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
