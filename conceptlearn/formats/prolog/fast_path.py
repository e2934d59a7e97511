"""The fast path for the bulk of a file: runs of simple facts or examples, and clauses without operators.

One regular expression takes a whole run as a terminal, and string methods split it. Whatever is
read here, the grammar would read the same; anything in doubt is left to it. So the usual files
do not wait for the grammar to be built.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

from conceptlearn.core.background import Background
from conceptlearn.core.clauses import conjunction_of, list_of
from conceptlearn.core.errors import Place
from conceptlearn.core.example import Example
from conceptlearn.core.prolog_syntax import number_of
from conceptlearn.core.terms import Compound, Fact, Term, Variable
from conceptlearn.language.fast_path import Memo
from conceptlearn.language.page import Page

_NAME = r"[a-z][a-zA-Z0-9_]*+\w*+"  # ASCII first, which is matched twice as fast
_WORD = rf"{_NAME}|-?[0-9]{{1,99}}+(?:\.[0-9]{{1,99}}+)?+|'[^'\\(),\n]*+'"
_ARGS = rf"\( *+(?:{_WORD}) *+(?:, *+(?:{_WORD}) *+)*+\)"
_END = r" *+\.(?:\s++|\Z|(?=%))"
_FACTS = rf"(?:{_NAME}{_ARGS}{_END}){{1,1000}}+"
_EXAMPLES = rf"(?=...\(({_NAME}))(?:(?:pos|neg)\(\1{_ARGS}\){_END}){{1,1000}}+"
_IDLE = rf":- *(?:style_check\([-+][a-z_]+\)|use_module\(library\([a-z_]+\)\)){_END}"
_PIECE = rf"\s*+(?:((?:{_NAME})?\(|\[(?!\s*\]))|({_WORD}|[A-Z_]\w*+|\[\])|([])]|,\)|,|:-(?![-(]))|(\.(?=\s|%|\Z))|)"
_MAX_OPEN_TERMS = 100
"""Open brackets and terms in one. The grammar judges what is deeper or longer."""


def _term_of(text: str) -> Term:
    word = text.lstrip().removeprefix(".").strip()  # a fact's name follows the full stop of the last
    return word if word[0] >= "[" else word[1:-1] if word[0] == "'" else number_of(word)


@dataclass
class FactRun:
    """Facts from `start` to `end` of a page, and whether each is an example: `labels`, if they are."""

    page: Page
    start: int
    end: int
    facts: list[Fact]
    labels: list[bool] | None = None

    @cached_property
    def offsets(self) -> list[int]:
        if len(self.facts) == 1:
            return [self.start]
        clause = re.compile(rf"[^)]*+\)++{_END}")
        return [found.start() for found in clause.finditer(self.page.text, self.start, self.end)]

    def examples(self, background: Background) -> Iterator[Example]:
        # The hot loop: filling `__dict__` at once costs a quarter of the frozen constructor.
        new, fill = object.__new__, object.__setattr__
        for index, ((concept, args), label) in enumerate(zip(self.facts, self.labels or (), strict=True)):
            example = new(ListedExample)
            fields = {"concept": concept, "label": label, "args": args, "background": background, "_at": (self, index)}
            fill(example, "__dict__", fields)
            yield example


class ListedExample(Example):
    """An example that works out its place only when it is asked for it."""

    _at: tuple[FactRun, int]

    @cached_property
    def place(self) -> Place:
        run, index = self._at
        return run.page.place(run.offsets[index])


class PrologFastPath:
    def __init__(self) -> None:
        self._word = Memo(_term_of).__getitem__
        self._match_facts, self._match_examples = re.compile(_FACTS).match, re.compile(_EXAMPLES).match

    def run(self, page: Page, start: int) -> FactRun | None:
        """The run that starts here, if one does. A directive that changes nothing is a run of no facts."""
        if found := self._match_facts(page.text, start):
            parts = found[0].replace(")", "(").split("(")
            return FactRun(page, start, found.end(), self._facts(map(self._word, parts[:-1:2]), parts[1::2]))
        if found := self._match_examples(page.text, start):
            parts = found[0].replace("))", "(").split("(")
            facts = self._facts(repeat(self._word(found[1])), parts[2::3])
            return FactRun(page, start, found.end(), facts, [sign[-1] == "s" for sign in parts[:-1:3]])
        if page.text.startswith(":-", start) and (found := re.compile(_IDLE).match(page.text, start)):
            return FactRun(page, start, found.end(), [])
        return None

    def _facts(self, names: Iterator[Term], listed: list[str]) -> list[Fact]:
        """The hot loop, which stays inside the interpreter's own iterators."""
        words, commas = map(self._word, ",".join(listed).split(",")), list(map(str.count, listed, repeat(",")))
        takers = {count: zip(*[words] * (count + 1), strict=False) for count in set(commas)}
        args = takers[commas[0]] if len(takers) == 1 else map(next, map(takers.__getitem__, commas))
        return list(map(tuple.__new__, repeat(Fact), zip(names, args, strict=False)))

    def clause(self, text: str, start: int) -> tuple[Term, int] | None:
        """A clause of nothing but words, brackets, commas and one `:-`, and where it ends."""
        opened: list[tuple[str, list[Term]]] = []
        terms: list[Term] = []
        head, wants_term = None, True
        for piece in re.compile(_PIECE).finditer(text, start):
            opening, word, sign, stop = piece.groups()
            if not piece.lastindex or wants_term != bool(opening or word) or len(opened) + len(terms) > _MAX_OPEN_TERMS:
                break
            wants_term = bool(opening) or sign in (",", ":-")
            if opening:
                opened.append((opening, terms))
                terms = []
            elif word:
                terms.append(Variable(word) if word[0] == "_" or word[0].isupper() else self._word(word))
            elif stop and not opened:
                body = conjunction_of(terms)
                return body if head is None else Compound(":-", (head, body)), piece.end()
            elif sign == ":-" and head is None and not opened:
                head, terms = conjunction_of(terms), []
            elif sign != ",":
                if not opened or (term := self._closed(opened[-1][0], terms, sign)) is None:
                    break
                terms = opened.pop()[1]
                terms.append(term)
        return None

    def _closed(self, opening: str, terms: list[Term], closing: str | None) -> Term | None:
        if opening == "[":
            return list_of(terms) if closing == "]" else None
        if opening != "(":
            return Compound(str(self._word(opening[:-1])), tuple(terms)) if closing == ")" else None
        if closing == ",)" and len(terms) == 1:  # Popper's tuple of one
            return Compound(",", (terms[0],))
        return conjunction_of(terms) if closing in (")", ",)") else None
