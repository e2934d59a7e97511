"""A page cut into clauses. One that cannot be read is handed on as such, and reading goes on after it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from conceptlearn.core.prolog_operators import Misread, OperatorTable
from conceptlearn.core.terms import Term
from conceptlearn.formats.prolog.fast_path import FactRun, PrologFastPath
from conceptlearn.language.page import Page
from conceptlearn.language.prolog_parser import term_of

_COMMENT = r"%[^\n]*+|/\*[\s\S]*?\*/"
_GAP = rf"(?:\s++|{_COMMENT})*+"
_STOP = r"\.(?=\s|%|\Z)"
_ESCAPE = r"\\(?:x[0-9a-fA-F]+\\?|[0-7]+\\?|[\s\S])"
_QUOTED = "|".join(rf"{quote}(?:[^{quote}\\]|{_ESCAPE})*+{quote}" for quote in "'\"`")
_SYMBOLS = r"(?!/\*)[-+*/\\^<>=~:.?@#$&]++"
_CLAUSE = rf"(?:0'(?:{_ESCAPE}|''|.)|[1-9][0-9]?'\w|\w++|{_QUOTED}|{_COMMENT}|(?!{_STOP}){_SYMBOLS}|[^.'\"`/])*+"
_CLINGO_DIRECTIVE = r"#(?:const|defined|show|external|include|script|heuristic|minimize)\b"
_ONE_OF_A_TYPE = (
    r":-\s*clause\((\w+)\)\s*,\s*#count\s*\{\s*(\w+)\s*:\s*var_type\(\s*\1\s*,\s*\2\s*,\s*([a-z]\w*)\s*\)\s*\}"
    r"\s*!=\s*1\s*\."
)


class SourceClause(NamedTuple):
    term: Term
    page: Page
    at: int


class SingleType(NamedTuple):
    """Popper's constraint that a rule has exactly one variable of a type. It is clingo, not Prolog."""

    type: str


class Unreadable(NamedTuple):
    """`text` is the clause, which starts at `start`; the fault is at `at`."""

    text: str
    start: int
    at: int
    message: str


class ClauseReader:
    """Without `fast`, the grammar alone reads the clauses: the result is the same."""

    def __init__(self, fast: bool = True) -> None:
        self.operators = OperatorTable()
        self._fast_path = PrologFastPath() if fast else None

    def clauses(self, page: Page) -> Iterator[FactRun | SourceClause | SingleType | Unreadable]:
        text, skip = page.text, re.compile(_GAP).match
        at = 0
        if text.startswith("#") and not re.match(_CLINGO_DIRECTIVE, text):  # SWI-Prolog skips such a first line
            at = text.find("\n") + 1 or len(text)
        while (gap := skip(text, at)) and (at := gap.end()) < len(text):
            if self._fast_path and (run := self._fast_path.run(page, at)):
                yield run
                at = run.end
            elif self._fast_path and (read := self._fast_path.clause(text, at)):
                yield SourceClause(read[0], page, at)
                at = read[1]
            elif found := re.compile(_ONE_OF_A_TYPE).match(text, at):
                yield SingleType(found[3])
                at = found.end()
            else:
                end = _end_of_clause(text, at)
                yield self._clause(page, at, end)
                at = end + 1

    def _clause(self, page: Page, start: int, end: int) -> SourceClause | Unreadable:
        text = page.text[start:end]
        try:
            term = term_of(text, self.operators)
        except Misread as error:
            return Unreadable(text, start, start + min(error.at, len(text.rstrip())), error.message)
        if end == len(page.text):
            return Unreadable(text, start, start + len(text.rstrip()), "expected a full stop at the end of the clause")
        return SourceClause(term, page, start)


def _end_of_clause(text: str, start: int) -> int:
    """Where its full stop is. After an unclosed quote, the next that could be one."""
    found = re.compile(_CLAUSE).match(text, start)
    stop = re.compile(_STOP).search(text, found.end() if found else start)
    return stop.start() if stop else len(text)
