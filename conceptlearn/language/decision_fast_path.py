"""The fast path for a saved tree or forest: a `predict` on a row's columns, laid out as the library writes it.

As with plain facts, the grammar would read the same, and anything in doubt is left to it.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from conceptlearn.core.conditions import Allowed, Among, Compared, Condition, IsUnknown, OneOf, Test
from conceptlearn.core.decision import MAX_CASES_DEPTH, Case, Decision, Leaf
from conceptlearn.core.terms import IT, UNKNOWN, Term
from conceptlearn.language.fast_path import END, WORD, Memo
from conceptlearn.language.page import Page
from conceptlearn.language.statements import DecisionStatement, Mention, Named, Notes
from conceptlearn.language.tokens import QUOTED, BadWord, term_of

_HEADING = rf"predict ({WORD}) \{{\n"
_LEAF = rf"({WORD})(?: \((?:([0-9]{{1,15}}) of ([0-9]{{1,15}})|([0-9]{{1,15}}) rows?)\))?"
_LINE = (
    rf' *+(?:(\}}){END}|(?:if \[(?P<tests>(?:[^"\]\n]++|{QUOTED})++)\] (?:\{{|then (?P<then>.++))'
    r"|else (?:\{|(?P<else>.++))))\n?"
)
_TEST = rf"({WORD}) (?:([<>!]?=|[<>]) ({WORD})|in ({WORD}(?: \| {WORD})*+)|is unknown)( or unknown)?(?:, (?!$)|$)"


class _Bracket(NamedTuple):
    """What a pair of square brackets holds, and the offset there of each attribute and each value."""

    conditions: tuple[Condition, ...]
    attributes: list[Named]
    values: list[tuple[tuple[str, Term], int]]


class DecisionFastPath:
    """Reads from `page.text[:end]`, and tells `note_attribute` of each name met in square brackets."""

    def __init__(self, page: Page, end: int, note_attribute: Callable[[str], None]) -> None:
        self._page, self._end, self._note_attribute = page, end, note_attribute
        self._tests, self._leaves = Memo(_tests), Memo(_leaf)

    def decision(self, start: int) -> tuple[DecisionStatement, int] | None:
        """The plain `predict` that starts here, and where it ends."""
        text, notes = self._page.text, Notes()
        heading = text.startswith("predict ", start) and re.compile(_HEADING).match(text, start, self._end)
        if not heading:
            return None
        try:
            cases, end = self._cases(heading.end(), notes)
            decision = Decision(_name(heading[1]), cases, (), self._page.place(start))
        except (BadWord, ValueError):
            return None
        for name in dict.fromkeys(mention.name for mention in notes.mentions):
            self._note_attribute(name)
        return DecisionStatement(decision, notes, heading.start(1)), end

    def _cases(self, at: int, notes: Notes) -> tuple[tuple[Case, ...], int]:
        match, text, new = re.compile(_LINE).match, self._page.text, tuple.__new__
        cases: list[Case] = []
        conditions: tuple[Condition, ...]
        outer: list[tuple[tuple[Condition, ...], list[Case]]] = []
        while (line := match(text, at, self._end)) and len(outer) < MAX_CASES_DEPTH:
            at, conditions = line.end(), ()
            if line[1] and not outer:
                return tuple(cases), line.end(1)
            if line[1]:
                inner, (conditions, cases) = tuple(cases), outer.pop()
                cases.append(Case(conditions, inner))
                continue
            if line["tests"]:
                (conditions, attributes, values), start = self._tests[line["tests"]], line.start("tests")
                notes.mentions += [new(Mention, (name, 2, start + offset)) for name, offset in attributes]
                for value, offset in values:
                    notes.values.setdefault(value, []).append(start + offset)
            if written := line[part := "then" if conditions else "else"]:
                leaf, spelling = self._leaves[written]
                notes.leaves.append(new(Named, (spelling, line.start(part))))
                cases.append(Case(conditions, leaf))
            else:
                outer.append((conditions, cases))
                cases = []
        raise BadWord


def _tests(text: str) -> _Bracket:
    conditions: list[Condition] = []
    attributes, noted, at = [], [], 0
    while at < len(text):
        if not (found := re.compile(_TEST).match(text, at)):
            raise BadWord(text)
        name, sign, at = _name(found[1]), found[2], found.end()
        part = 3 if sign else 4
        words = re.compile(WORD).finditer(text, *found.span(part)) if found[part] else ()
        values = [(_known(word[0]), word.start()) for word in words]
        allowed: Allowed = Among(frozenset(value for value, _ in values)) if values else IsUnknown()
        test = Test(IT, name, Compared(sign, values[0][0]) if sign not in (None, "=") else allowed)  # type: ignore[arg-type]
        conditions.append(OneOf(((test,), (Test(IT, name, IsUnknown()),))) if found[5] else test)
        attributes.append(Named(name, found.start()))
        noted += [((name, value), offset) for value, offset in values]
    return _Bracket(tuple(conditions), attributes, noted)


def _leaf(text: str) -> tuple[Leaf, str]:
    """With its class as text, in which a number keeps its digits."""
    if not (found := re.fullmatch(_LEAF, text)):
        raise BadWord(text)
    value = _known(found[1])
    counts = [int(digits) for digits in found.group(3, 2, 4) if digits]  # all the rows, then those that are right
    if counts and counts[-1] > counts[0]:
        raise BadWord(text)
    return Leaf(value, *counts), value if isinstance(value, str) else found[1]


def _known(word: str) -> Any:
    if (term := term_of(word)) is UNKNOWN:
        raise BadWord(word)
    return term


def _name(word: str) -> str:
    if not isinstance(name := term_of(word), str):
        raise BadWord(word)
    return name
