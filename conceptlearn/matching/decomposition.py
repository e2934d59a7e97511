"""Matching a description that falls into independent parts, such as a dozen eggs or the spokes of a wheel.

Joins would try the parts' objects in every order. But once a few hubs have their objects (cutset conditioning,
Dechter 1990), the parts only compete for objects. So each part's matches are listed once, and then packed.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Condition, Kind, Link, Test, substituted, variables
from conceptlearn.core.terms import Term, Variable
from conceptlearn.matching.arrays import Ints
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.executor import MAX_ROWS, solutions
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import plan_of_part
from conceptlearn.matching.set_packing import Demand, Option, packing

MIN_PARTS = 3
_MAX_PART_SIZE = 4
_MAX_HUBS = 6
"""A description with fewer parts, or with more variables in one or among its hubs, is left to the joins."""
_GOALS_AT_ONCE = 256


class _LeftToJoins(Exception):
    pass


class _LikeParts(NamedTuple):
    """The conditions of the first of some parts that differ only in their variables, and the variables of each."""

    conditions: list[Condition]
    members: list[list[Variable]]


@dataclass(frozen=True)
class Decomposition:
    """The `core` has the conditions on the hubs alone, and for each hub a link that supplies its objects."""

    index: Index
    possibly: bool
    hubs: list[Variable]
    core: list[Condition]
    groups: list[_LikeParts]

    @classmethod
    def of(
        cls, index: Index, case: Sequence[Condition], free: Collection[Variable], possibly: bool
    ) -> Iterator[Decomposition]:
        """Of a plain conjunction whose `free` variables stand for different objects, with ever more hubs."""
        reads = {condition: [v for v in variables(condition) if v in free] for condition in case}
        suppliers = {v: c for c in reversed(case) if isinstance(c, Link) for v in reads[c]}
        for hubs, parts in _cuts(list(reads.values()), suppliers):
            part_of = {variable: at for at, part in enumerate(parts) for variable in part}
            about: dict[int | None, list[Condition]] = {None: []}
            for condition, read in reads.items():
                about.setdefault(next((part_of[v] for v in read if v in part_of), None), []).append(condition)
            groups: dict[frozenset[Condition], _LikeParts] = {}
            for at, part in enumerate(parts):
                blanks: dict[Variable, Term] = {v: Variable(f"#part {place}") for place, v in enumerate(part)}
                form = frozenset(substituted(condition, blanks) for condition in about[at])
                groups.setdefault(form, _LikeParts(about[at], [])).members.append(part)
            core = list(dict.fromkeys([*about[None], *(suppliers[hub] for hub in hubs)]))
            yield cls(index, possibly, hubs, core, list(groups.values()))

    def witnesses(self, table: Bindings) -> list[Bindings] | None:
        """A match for each goal that has one; or `None` if a hub is unknown, or a part has too many matches to list."""
        try:
            batches = (table.take(slice(at, at + _GOALS_AT_ONCE)) for at in range(0, len(table), _GOALS_AT_ONCE))
            return [self._packed(self._matches(batch, self.core, self.hubs)) for batch in batches]
        except _LeftToJoins:
            return None

    def _matches(self, table: Bindings, conditions: Sequence[Condition], fresh: Sequence[Variable]) -> Bindings:
        """Each distinct way to add the fresh variables to a row, in order of goal."""
        if self.possibly and any((nodes == self.index.unknown).any() for nodes in table.columns.values()):
            raise _LeftToJoins  # one part could make the unknown definite, and so restrict the others
        keep = [*table.columns, *fresh]
        steps = plan_of_part(self.index, conditions, table.columns, keep, self.possibly)
        nothing = table.take(slice(0))
        found = [*solutions(steps, table, keep, _refuse_many), nothing.plus(dict.fromkeys(fresh, nothing.goals))]
        return Bindings.stacked(found).without_repeats()

    def _packed(self, table: Bindings) -> Bindings:
        """For each goal, the first of its rows around which the parts can be packed, with their objects."""
        rows = Bindings.start(table.scenes, table.columns)
        listed = [self._matches(rows, conditions, members[0]) for conditions, members in self.groups]
        counts = [np.bincount(matches.goals, minlength=len(rows)) for matches in listed]
        hopeful = np.flatnonzero(np.all(counts, axis=0))
        objects = [self._objects(it, group.members[0]) for it, group in zip(listed, self.groups, strict=True)]
        spans = [list(pairwise([0, *count.cumsum().tolist()])) for count in counts]
        solved: dict[int, int] = {}
        picks: list[list[list[int]]] = []
        for row, goal in zip(hopeful.tolist(), table.goals[hopeful].tolist(), strict=True):
            if goal in solved:
                continue
            demands = [
                Demand(len(group.members), [Option(at, held[at]) for at in range(*span[row])])
                for group, held, span in zip(self.groups, objects, spans, strict=True)
            ]
            if chosen := packing(demands):
                solved[goal] = row
                picks.append([[option.row for option in options] for options in chosen])
        columns: dict[Variable, Ints] = {}
        for at, ((_, members), matches) in enumerate(zip(self.groups, listed, strict=True)):
            picked = np.array([pick[at] for pick in picks], np.int64).reshape(-1, len(members))
            for member, places in zip(members, picked.T, strict=True):
                columns |= {own: matches[first][places] for own, first in zip(member, members[0], strict=True)}
        return table.take(np.array(list(solved.values()), np.int64)).plus(columns)

    def _objects(self, matches: Bindings, part: Sequence[Variable]) -> list[tuple[int | None, ...]]:
        are_objects = [self.index.is_object.has(matches[v], matches.scenes) for v in part]
        columns = (np.where(mask, matches[v].astype(object), None) for v, mask in zip(part, are_objects, strict=True))  # type: ignore[call-overload]
        return list(zip(*columns, strict=True))


def with_enough_objects(
    index: Index, case: Sequence[Condition], free: Collection[Variable], possibly: bool, table: Bindings
) -> Bindings:
    """The pigeonhole test: the rows in which each linked variable, taken alone, can have an object to itself."""
    groups = []
    for variable, link in {v: c for c in reversed(case) if isinstance(c, Link) for v in variables(c)}.items():
        if variable in free:
            own = (it for it in case if isinstance(it, Kind | Test) and it.subject == variable)
            groups.append(_LikeParts([link, *own], [[variable]]))
    found = Decomposition(index, possibly, [], [], groups).witnesses(table) if groups else None
    return Bindings.stacked(found).only(table.columns) if found else table


def _refuse_many(rows: int) -> None:
    if rows > MAX_ROWS:
        raise _LeftToJoins


def _cuts(
    reads: Sequence[Sequence[Variable]], linked: Collection[Variable]
) -> Iterator[tuple[list[Variable], list[list[Variable]]]]:
    """The hubs, each the `linked` variable with the most neighbours in its turn, and the parts that they leave."""
    neighbours: dict[Variable, set[Variable]] = {}
    for read in reads:
        for variable in read:
            neighbours.setdefault(variable, set()).update(read)
    hubs: list[Variable] = []
    while neighbours and len(hubs) <= _MAX_HUBS:
        parts = _components(neighbours)
        largest = max(parts, key=len)
        if len(parts) >= MIN_PARTS and len(largest) <= _MAX_PART_SIZE:
            yield hubs, parts
        hub = max((v for v in largest if v in linked), key=lambda v: len(neighbours[v]), default=None)
        if hub is None:
            break
        hubs = [*hubs, hub]
        neighbours = {variable: others - {hub} for variable, others in neighbours.items() if variable != hub}


def _components(neighbours: Mapping[Variable, set[Variable]]) -> list[list[Variable]]:
    """The connected sets of variables, each in the order given."""
    first_of: dict[Variable, Variable] = {}
    parts: dict[Variable, list[Variable]] = {}
    for variable in neighbours:
        reached = [variable]
        while reached:
            if (other := reached.pop()) not in first_of:
                first_of[other] = variable
                reached += neighbours[other]
        parts.setdefault(first_of[variable], []).append(variable)
    return list(parts.values())
