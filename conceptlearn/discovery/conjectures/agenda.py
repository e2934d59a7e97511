"""The agenda of Lenat's AM (1976): take up the most interesting concept, and invent others from it."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

import numpy as np

from conceptlearn.discovery.conjectures import concepts
from conceptlearn.discovery.conjectures.concepts import Concept
from conceptlearn.discovery.conjectures.world import World

FEWEST_CASES = 3
MOST_COUNTS = 4
MOST_INVENTIONS = 1_000
"""For each of three operators: chaining links, following a link to a kind, and joining kinds."""
MOST_ROWS = 4_000_000
"""The rows that each of those may work through. One invention may take an eighth."""
MOST_GIVEN = 400


class Agenda:
    """`taken` lists the concepts, most interesting first. `twins` maps one to an earlier one with the same cases,
    perhaps with the arguments in another order.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.taken: list[Concept] = []
        self.twins: dict[Concept, Concept] = {}
        self.limits_met: set[str] = set()
        self._waiting: list[tuple[float, int, int, int, Concept]] = []
        self._arrivals = count()
        self._first: dict[tuple[int, bytes], Concept] = {}
        self._links: list[tuple[Concept, Concept]] = []  # each with the things that have it
        self._kinds: list[Concept] = []
        self._spent: dict[str, tuple[int, int]] = {}

    def run(self) -> None:
        commonest = sorted(self.world.given, key=lambda concept: -len(concept.cases))
        if len(commonest) > MOST_GIVEN:
            self.limits_met.add("given predicates")
        for concept in commonest[:MOST_GIVEN]:
            self._offer(concept)
        while self._waiting:
            concept = heappop(self._waiting)[-1]
            self.taken.append(concept)
            if twin := self._first.get(concept.extension):
                self.twins[concept] = twin
                continue
            ways = list({way.extension: way for way in (*concept.turnings, concept)}.values())
            ways.sort(key=lambda way: way is not concept)
            self._first |= {way.extension: concept for way in ways}
            for invented in self._from_kind(concept) if concept.arity == 1 else self._from_link(ways):
                self._offer(self.world.extended(invented))

    def _offer(self, concept: Concept) -> None:
        # What narrows nothing is no new concept, but it is news that everything has the same count.
        is_new = concept.origin == "counted" or all(len(concept.cases) < len(wide.cases) for wide in concept.wider)
        if len(concept.cases) >= FEWEST_CASES and is_new and (concept.origin == "given" or _varies(concept)):
            heappush(self._waiting, (concept.cost, -concept.arity, -len(concept.cases), next(self._arrivals), concept))

    def _from_link(self, ways: list[Concept]) -> Iterator[Concept]:
        """`ways` are one link, in each order of arguments that makes a difference."""
        first = ways[0]
        if not first.is_simple:
            return
        if first.arity == 2 and any(_is_nearly(first, link) for link, _ in self._links):
            return
        yield from concepts.reductions(first)
        for link in ways if first.arity == 2 else ():
            some = self.world.extended(concepts.with_some(link))
            self._offer(some)
            self._links.append((link, some))
            degrees, things = np.unique(link.degrees[some.cases], return_counts=True)
            for rank, degree in enumerate(degrees[things >= FEWEST_CASES][:MOST_COUNTS].tolist()):
                yield concepts.with_exactly(link, some, degree, rank)
            for other, _ in self._links:
                yield from self._chain(link, other)
                yield from self._chain(other, link) if other is not link else ()
            for kind in self._kinds:
                yield from self._follow(link, some, kind)

    def _from_kind(self, kind: Concept) -> Iterator[Concept]:
        if kind.origin == "specialized":
            return
        for other in self._kinds if self._has_room("joined kinds") else ():
            if kind.is_simple or other.origin == "given":
                shared = len(np.intersect1d(kind.cases, other.cases, assume_unique=True))
                is_narrower = FEWEST_CASES <= shared < min(len(kind.cases), len(other.cases))
                if is_narrower and self._affords("joined kinds", len(kind.cases) + len(other.cases)):
                    yield concepts.both(other, kind)
        if kind.is_simple:
            self._kinds.append(kind)
            for link, some in self._links:
                yield from self._follow(link, some, kind)

    def _chain(self, first: Concept, second: Concept) -> Iterator[Concept]:
        paths = int(second.degrees[first.columns[1]].sum()) if self._has_room("chained links") else 0
        if paths >= FEWEST_CASES and self._affords("chained links", paths + len(first.cases)):
            yield concepts.chained(first, second)

    def _follow(self, link: Concept, some: Concept, kind: Concept) -> Iterator[Concept]:
        reached = int(kind.degrees[link.columns[1]].sum()) if self._has_room("links to kinds") else 0
        if FEWEST_CASES <= reached < len(link.cases) and self._affords("links to kinds", len(link.cases)):
            yield concepts.with_one_that_is(link, some, kind)

    def _has_room(self, operator: str) -> bool:
        inventions, rows = self._spent.get(operator, (0, 0))
        if inventions < MOST_INVENTIONS and rows < MOST_ROWS:
            return True
        self.limits_met.add(operator)
        return False

    def _affords(self, operator: str, work: int) -> bool:
        if work > MOST_ROWS // 8 or not self._has_room(operator):
            self.limits_met.add(operator)
            return False
        inventions, rows = self._spent.get(operator, (0, 0))
        self._spent[operator] = inventions + 1, rows + work
        return True


def _varies(concept: Concept) -> bool:
    return all(column.min() < column.max() for column in concept.columns)


def _is_nearly(link: Concept, other: Concept) -> bool:
    """Whether two links are so alike that the second would only repeat what the first gave."""
    needed = 0.9 * max(len(link.cases), len(other.cases))
    if min(len(link.cases), len(other.cases)) < needed:
        return False
    return len(np.intersect1d(link.cases, other.cases, assume_unique=True)) >= needed
