"""A text that is being read, with what has been found wrong in it."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from conceptlearn.core.errors import Place, Problem
from conceptlearn.language.source import Source, with_newlines

MAX_ERRORS = 100


class Page:
    """Everything else speaks in offsets into `text`; only a page turns them into lines and columns."""

    def __init__(self, source: Source, lines_before: int = 0) -> None:
        self.name, self._lines_before = source.name, lines_before
        self.text = with_newlines(source.text.removeprefix("\ufeff"))
        self.errors: set[tuple[int, str]] = set()
        self.warnings: set[tuple[int, str]] = set()

    @cached_property
    def _lines(self) -> tuple[list[str], list[int]]:
        lines = self.text.split("\n")
        return lines, list(accumulate((len(line) + 1 for line in lines), initial=0))

    def place(self, at: int) -> Place:
        lines, starts = self._lines
        line = bisect_right(starts, at)
        return Place(self.name, self._lines_before + line, at - starts[line - 1] + 1, lines[line - 1])

    def start_of_line(self, line: int) -> int:
        return self._lines[1][line - 1]

    def error(self, at: int, message: str) -> None:
        self.errors.add((at, message))

    def warn(self, at: int, message: str) -> None:
        self.warnings.add((at, message))

    @property
    def is_hopeless(self) -> bool:
        """Whether further errors would go unreported, so that looking for them is wasted."""
        return len(self.errors) >= MAX_ERRORS


def problems_of(pages: Iterable[Page]) -> list[Problem]:
    """The first errors and all the warnings, in the order of the text."""
    problems = []
    room = MAX_ERRORS
    for page in pages:
        errors = [(at, message, False) for at, message in sorted(page.errors)[:room]]
        room -= len(errors)
        found = sorted(errors + [(at, message, True) for at, message in page.warnings])
        problems += [Problem(message, page.place(at), is_warning) for at, message, is_warning in found]
    return problems
