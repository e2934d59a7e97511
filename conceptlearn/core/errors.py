"""What can go wrong, in the terms of whoever wrote the input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

_SHOWN_WIDTH = 120


@dataclass(frozen=True, slots=True)
class Place:
    """A position in a file, counted from 1, with the text of its line."""

    file: str
    line: int = 1
    column: int = 1
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The line, or the part of it near the column, above a caret."""
        start = max(0, self.column - _SHOWN_WIDTH * 3 // 4) if len(self.text) > _SHOWN_WIDTH else 0
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : start + _SHOWN_WIDTH])
        return f"  {shown.rstrip()}\n  {' ' * (self.column - 1 - start)}^"


@dataclass(frozen=True, slots=True)
class Problem:
    """One error or warning."""

    message: str
    place: Place | None = None
    is_warning: bool = False

    def __str__(self) -> str:
        message = f"warning: {self.message}" if self.is_warning else self.message
        if self.place is None:
            return message
        excerpt = f"\n{self.place.excerpt()}" if self.place.text.strip() else ""
        return f"{self.place}: {message}{excerpt}"


class ConceptError(Exception):
    """The base of every error that the library raises."""


class InputError(ConceptError):
    """Bad input or a wrong call. `problems` lists everything found, in the order of the input."""

    def __init__(self, problems: str | Sequence[Problem], place: Place | None = None) -> None:
        self.problems = (Problem(problems, place),) if isinstance(problems, str) else tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class NoAnswer(ConceptError):
    """The input was read, but no definition fits it. `examples` names those that cannot all hold."""

    def __init__(self, message: str, examples: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.examples = tuple(examples)
        self.trace = ""
        """The trace of the examples up to here, if one was being recorded."""


class NotExpressible(ConceptError):
    """A hypothesis cannot be written in the form or language asked for. The message says why."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The end of a message: the nearest choice, or nothing when none is near.

    >>> "unknown link 'suports'" + did_you_mean("suports", ["supports", "touches"])
    "unknown link 'suports'; did you mean 'supports'?"
    """
    by_lower_case = {choice.lower(): choice for choice in sorted(choices)}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
