"""Results go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Mapping


def note(text: str) -> None:
    print(text, file=sys.stderr)


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record, ensure_ascii=False))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def show_progress(text: str) -> None:
    """One line on a terminal, written over each time."""
    print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
