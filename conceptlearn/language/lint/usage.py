"""Where and how often a text uses each name. Counting is quick; places are found only for what is reported."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from conceptlearn.core.terms import IT, Fact, Term, spell
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.language.page import Page
from conceptlearn.language.parser import located
from conceptlearn.language.statements import ExampleStatement, Facts, Statement, StatementWithConditions
from conceptlearn.language.tokens import NAME_CHARACTER

MAX_WARNINGS_OF_A_KIND = 100
MAX_NAMES_COMPARED = 5000
"""More names of one sort than this were not typed by hand, and comparing them would take longer than reading them."""

link_of, args_of = itemgetter(0), itemgetter(1)


class Passage(NamedTuple):
    """The facts that are written in one example or, without an `example`, in one run of the world's."""

    example: ExampleStatement | None
    parts: list[Facts]
    facts: list[Fact]
    page: Page

    def link_at(self, fact: Fact) -> int:
        return self._spot(fact)[0]

    def value_at(self, fact: Fact) -> int:
        return self._spot(fact)[1]

    def object_at(self, fact: Fact, name: str) -> int:
        """A link's arguments follow it, and the subject of a kind or a value in brackets comes before."""
        at, text = self.link_at(fact), self.page.text
        if text.startswith(f"{spell(fact.link)}(", at):
            return next(find_word(text, spell(name), at + 1, len(text)), at)
        return max(find_word(text, spell(name), text.rfind("\n", 0, at) + 1, at), default=at)

    def _spot(self, wanted: Fact) -> tuple[int, int]:
        parts = (part for part in self.parts if wanted in part.facts)
        return next((spot for part in parts for fact, spot in located(part, self.page) if fact == wanted), (0, 0))


class Usage:
    def __init__(self, statements: Sequence[tuple[Statement, Page]], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.passages = list(_passages(statements))
        self.definitions = [(it, page) for it, page in statements if isinstance(it, StatementWithConditions)]
        self.examples = [(it, page) for it, page in statements if isinstance(it, ExampleStatement)]
        self.facts = list(chain.from_iterable(passage.facts for passage in self.passages))

    @cached_property
    def links(self) -> Counter[tuple[str, int]]:
        """How many facts and conditions have each kind, attribute or link with each number of arguments."""
        counts = Counter(zip(map(link_of, self.facts), map(len, map(args_of, self.facts)), strict=True))
        counts.update((name, arity) for it, _ in self.definitions for name, arity, _ in it.notes.mentions)
        return counts

    @cached_property
    def values(self) -> dict[str, Counter[Term]]:
        """How many facts give each attribute each value, for the attributes whose values are not declared."""
        found: dict[str, list[Term]] = {
            name: [] for name, domain in self.vocabulary.attributes.items() if domain.type == "any"
        }
        for link, args in self.facts if found else ():
            if link in found and len(args) == 2:
                found[link].append(args[1])
        return {name: Counter(values) for name, values in found.items()}

    @cached_property
    def terms(self) -> Counter[Term]:
        """How often each object or value is an argument of a fact or of an example."""
        counts = Counter(chain.from_iterable(map(args_of, self.facts)))
        counts.update(chain.from_iterable(it.args or () for it, _ in self.examples))
        del counts[IT]
        return counts

    @cached_property
    def world(self) -> list[Fact]:
        return [fact for passage in self.passages if passage.example is None for fact in passage.facts]

    @cached_property
    def world_terms(self) -> set[Term]:
        return set(chain.from_iterable(map(args_of, self.world)))

    def stating(self, links: Iterable[str]) -> Iterator[tuple[Fact, Passage]]:
        """The facts that have one of these links, in the order of the text."""
        wanted = set(links)
        for passage in self.passages if wanted else ():
            if not wanted.isdisjoint(map(link_of, passage.facts)):
                yield from ((fact, passage) for fact in passage.facts if fact.link in wanted)


def _passages(statements: Iterable[tuple[Statement, Page]]) -> Iterator[Passage]:
    for statement, page in statements:
        if isinstance(statement, Facts):
            yield Passage(None, [statement], statement.facts, page)
        elif isinstance(statement, ExampleStatement):
            parts = [part for part in statement.changes if isinstance(part, Facts)]
            facts = parts[0].facts if len(parts) == 1 else [fact for part in parts for fact in part.facts]
            yield Passage(statement, parts, facts, page)


def find_word(text: str, word: str, start: int, end: int) -> Iterator[int]:
    """The offsets at which a name or a variable stands whole."""
    pattern = re.compile(rf"(?<!{NAME_CHARACTER})(?<!\?){re.escape(word)}(?!{NAME_CHARACTER})")
    return (found.start() for found in pattern.finditer(text, start, end))
