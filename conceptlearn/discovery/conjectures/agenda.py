"""The agenda of Lenat's AM (1976): take up the most interesting concept, and invent others from it."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

import numpy as np

from conceptlearn.discovery.conjectures import concepts
from conceptlearn.discovery.conjectures.concepts import NEARLY, Concept
from conceptlearn.discovery.conjectures.world import World
from conceptlearn.matching.arrays import found_in

MIN_CASES = 3
MAX_COUNTS = 4
MAX_GIVEN = 400
MAX_INVENTIONS = 1_000
MAX_ROWS = 8_000_000
_ROWS_PER_LOOK = 200
_MAX_ROWS_AT_ONCE = MAX_ROWS // 16


class _Allowance:
    """What one operator may spend, so that it cannot starve the others."""

    def __init__(self, operator: str, limits_met: set[str]) -> None:
        self._operator, self._limits_met = operator, limits_met
        self._inventions = self._rows = 0

    def is_left(self, rows: int = 0) -> bool:
        is_left = self._inventions < MAX_INVENTIONS and self._rows < MAX_ROWS and rows <= _MAX_ROWS_AT_ONCE
        if not is_left:
            self._limits_met.add(self._operator)
        return is_left

    def looks(self, rows: int) -> bool:
        """Whether it may go through so many rows. If so, they are spent."""
        if not self.is_left(rows):
            return False
        self._rows += rows + _ROWS_PER_LOOK
        return True

    def invents(self, rows: int) -> bool:
        if not self.looks(rows):
            return False
        self._inventions += 1
        return True


class Agenda:
    """`taken` lists the concepts, most interesting first. `duplicates` maps one to an earlier one with the same
    cases, perhaps with the arguments in another order.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.taken: list[Concept] = []
        self.duplicates: dict[Concept, Concept] = {}
        self.limits_met: set[str] = set()
        self._waiting: list[tuple[float, int, int, int, Concept]] = []
        self._arrivals = count()
        self._first: dict[tuple[int, bytes], Concept] = {}
        self._links: list[tuple[Concept, Concept]] = []  # each with the things that have it
        self._kinds: list[Concept] = []
        self._chains = _Allowance("chained links", self.limits_met)
        self._follows = _Allowance("links to kinds", self.limits_met)
        self._joins = _Allowance("joined kinds", self.limits_met)

    def run(self) -> None:
        commonest = sorted(self.world.given, key=lambda concept: -len(concept.cases))
        if len(commonest) > MAX_GIVEN:
            self.limits_met.add("given predicates")
        for concept in commonest[:MAX_GIVEN]:
            self._offer(concept)
        while self._waiting:
            concept = heappop(self._waiting)[-1]
            self.taken.append(concept)
            if duplicate := self._first.get(concept.extension):
                self.duplicates[concept] = duplicate
                continue
            ways = list({way.extension: way for way in (*concept.permutations, concept)}.values())
            ways.sort(key=lambda way: way is not concept)
            self._first |= {way.extension: concept for way in ways}
            for invented in self._from_kind(concept) if concept.arity == 1 else self._from_link(ways):
                self._offer(self.world.extended(invented))

    def _offer(self, concept: Concept) -> None:
        # A specialization must lose some cases, except a count: that everything has the same count is a finding.
        is_new = concept.origin == "counted" or all(len(concept.cases) < len(wide.cases) for wide in concept.wider)
        if len(concept.cases) >= MIN_CASES and is_new and (concept.origin == "given" or _varies(concept)):
            heappush(self._waiting, (concept.cost, -concept.arity, -len(concept.cases), next(self._arrivals), concept))

    def _from_link(self, ways: list[Concept]) -> Iterator[Concept]:
        """`ways` are one link, in each order of arguments that makes a difference."""
        first = ways[0]
        if not first.is_simple:
            return
        if first.arity == 2 and any(_is_nearly(first, link) for link, _ in self._links):
            return
        yield from concepts.reductions(first)
        if first.arity != 2:
            return
        for link in ways:
            some = self.world.extended(concepts.with_some(link))
            self._offer(some)
            self._links.append((link, some))
            degrees, things = np.unique(link.degrees(some.cases), return_counts=True)
            common = degrees[things >= MIN_CASES].tolist()
            if len(common) > MAX_COUNTS:
                self.limits_met.add(f"counts (the lowest {MAX_COUNTS} of each link)")
            for rank, degree in enumerate(common[:MAX_COUNTS]):
                yield concepts.with_exactly(link, some, degree, rank)
            for other, _ in self._links:
                yield from self._chain(link, other)
                if other is not link:
                    yield from self._chain(other, link)
            for kind in self._kinds:
                yield from self._follow(link, some, kind)

    def _from_kind(self, kind: Concept) -> Iterator[Concept]:
        if kind.origin == "specialized":
            return
        if self._joins.is_left():
            for other in self._kinds:
                yield from self._join(other, kind)
        if kind.is_simple:
            self._kinds.append(kind)
            if self._follows.is_left():
                for link, some in self._links:
                    yield from self._follow(link, some, kind)

    def _join(self, earlier: Concept, kind: Concept) -> Iterator[Concept]:
        smaller = min(len(kind.cases), len(earlier.cases))
        if (kind.is_simple or earlier.origin == "given") and self._joins.looks(smaller):
            is_narrower = MIN_CASES <= kind.shared(earlier) < smaller
            if is_narrower and self._joins.invents(smaller):
                yield concepts.both(earlier, kind)

    def _chain(self, first: Concept, second: Concept) -> Iterator[Concept]:
        if self._chains.looks(len(first.cases)):
            paths = int(second.degrees(first.columns[1]).sum())
            if paths >= MIN_CASES and self._chains.invents(paths):
                yield concepts.chained(first, second)

    def _follow(self, link: Concept, some: Concept, kind: Concept) -> Iterator[Concept]:
        if self._follows.looks(len(link.cases)):
            reached = int(found_in(kind.cases, link.columns[1])[0].sum())
            if MIN_CASES <= reached < len(link.cases) and self._follows.invents(reached):
                yield concepts.with_one_that_is(link, some, kind)


def _varies(concept: Concept) -> bool:
    return all(column.min() < column.max() for column in concept.columns)


def _is_nearly(link: Concept, other: Concept) -> bool:
    fewer, more = sorted((len(link.cases), len(other.cases)))
    return fewer >= NEARLY * more and link.shared(other) >= NEARLY * more
