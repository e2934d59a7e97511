"""The fast way through the bulk of a file: runs of facts or examples whose arguments are simple words.

One regular expression takes a whole run as a terminal, and string methods split it. Whatever is
read here, the grammar would read the same; anything in doubt is left to it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from conceptlearn.core.background import Background
from conceptlearn.core.errors import Place
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Compound, Fact, Term
from conceptlearn.formats.prolog.terms import number_of
from conceptlearn.language.page import Page

_NAME = r"[a-z]\w*+"
_NUMBER = r"-?[0-9]{1,99}+(?:\.[0-9]{1,99}+)?+"
_WORD = rf" *+(?:{_NAME}|{_NUMBER}|'[^'\\(),\n]*+') *+"
_CALL = rf"{_NAME}\({_WORD}(?:,{_WORD})*+\)"
_END = r" *+\.(?:\s++|\Z|(?=%))"
_FACTS = rf"(?:{_CALL}{_END}){{1,1000}}+"
_EXAMPLES = rf"(pos|neg)\(({_NAME})\({_WORD}(?:,{_WORD})*+\)\){_END}"
_EXAMPLES += rf"(?:(?:pos|neg)\(\2\({_WORD}(?:,{_WORD})*+\)\){_END}){{0,1000}}+"
# With these two, a usual bias file does not wait for the grammar to be built.
_SWITCH = rf"(enable_\w++){_END}"
_TUPLE = rf"(type|direction)\( *({_NAME}) *, *\(((?: *{_NAME} *,){{1,99}}(?: *{_NAME})?) *\) *\){_END}"


class _Words(dict[str, Term]):
    """Reads each word once, which also makes equal names one object."""

    def __missing__(self, text: str) -> Term:
        word = text.strip()
        term = self[text] = word if word[0] >= "a" else word[1:-1] if word[0] == "'" else number_of(word)
        return term


@dataclass
class Run:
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

    _at: tuple[Run, int]

    @cached_property
    def place(self) -> Place:
        run, index = self._at
        return run.page.place(run.offsets[index])


class PlainReader:
    def __init__(self) -> None:
        self._word = _Words().__getitem__
        self._match_facts, self._match_examples = re.compile(_FACTS).match, re.compile(_EXAMPLES).match
        self._match_tuple, self._match_switch = re.compile(_TUPLE).match, re.compile(_SWITCH).match
        self._split_facts = re.compile(r"(\w++)\(([^)]*+)\)[\s.]*+").findall
        self._split_examples = re.compile(r"(p|n)..\(\w++\(([^)]*+)\)[\s.)]*+").findall

    def run(self, page: Page, start: int) -> Run | None:
        """The run that starts here, if one does."""
        text, word, new = page.text, self._word, tuple.__new__
        if found := self._match_facts(text, start):
            pairs = self._split_facts(text, start, found.end())
            facts = [new(Fact, (word(name), tuple(map(word, args.split(","))))) for name, args in pairs]
            return Run(page, start, found.end(), facts)
        if found := self._match_examples(text, start):
            name, pairs = word(found[2]), self._split_examples(text, start, found.end())
            facts = [new(Fact, (name, tuple(map(word, args.split(","))))) for _, args in pairs]
            return Run(page, start, found.end(), facts, [sign == "p" for sign, _ in pairs])
        if found := self._match_tuple(text, start):
            return Run(page, start, found.end(), [Fact(found[1], (found[2], _tuple(found[3])))])
        if found := self._match_switch(text, start):
            return Run(page, start, found.end(), [Fact(found[1], ())])
        return None


def _tuple(text: str) -> Term:
    *first, last = text.replace(",", " ").split()
    term: Term = last if first else Compound(",", (last,))
    for name in reversed(first):
        term = Compound(",", (name, term))
    return term
