"""The matches of what stands in a condition's braces, as a reason quotes them: one, the first few, or a path.

Each function takes a table of rows, and a row's number is the goal of whatever is found for it.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Condition, Link, OneOf, outside_aggregates, shared_variables, variables
from conceptlearn.core.terms import IT, Term, Variable, sort_key, spell
from conceptlearn.matching.arrays import Ints, places_in_run
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.comparisons import values
from conceptlearn.matching.coverage import extensions
from conceptlearn.matching.executor import witnesses
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import distinct_matches, plans

MAX_NAMED = 5
"""Objects or values that a reason names. It counts the rest."""

MAX_VISITED = 500
"""The search for a chain's path gives up on a row after so many objects. The reason then names only the two ends."""

_FROM, _TO = Variable("#from"), Variable("#to")


class Members(NamedTuple):
    """How many values certainly meet some conditions, and the first few."""

    number: int
    first: list[Term]

    def __str__(self) -> str:
        more = f" and {self.number - len(self.first):,} more" if self.number > len(self.first) else ""
        return ", ".join(map(spell, self.first)) + more


def asked(table: Bindings, conditions: Sequence[Condition], own: Collection[Variable] = ()) -> Bindings:
    """The rows as goals, with only the columns that the conditions read. Their `own` variables hide the table's."""
    used = (variable for condition in conditions for variable in variables(condition) if variable not in own)
    return Bindings.start(table.scenes, table.only(used).columns)


def open_variables(conditions: Sequence[Condition], known: Collection[Variable]) -> list[Variable]:
    """The variables to which every match of the conditions gives a value, apart from those that are known."""
    always = {v for condition in conditions if not isinstance(condition, OneOf) for v in outside_aggregates(condition)}
    return [v for v in shared_variables(conditions) if v in always and v not in known and v != IT]


def witness(index: Index, table: Bindings, conditions: Sequence[Condition], possibly: bool = False) -> Bindings:
    """One match for each row that has one."""
    rows = Bindings.start(table.scenes, table.columns)
    columns = {v: np.full(len(rows), index.nobody) for v in open_variables(conditions, rows.columns)}
    met = np.zeros(len(rows), bool)
    local = shared_variables(conditions)
    for steps in plans(index, conditions, rows.columns, local, possibly, local=local):
        for found in witnesses(steps, rows.where(~met)):
            met[found.goals] = True
            for variable, nodes in found.only(columns).columns.items():
                columns[variable][found.goals] = nodes
    return rows.plus(columns).where(met)


def ordered_matches(
    index: Index, table: Bindings, conditions: Sequence[Condition], own: Sequence[Variable], possibly: bool = False
) -> Bindings:
    """The distinct values of the braces' `own` variables, beside their row's. The first belongs to the braces.

    They are in the order of their names, so that a reason does not depend on the examples that are judged with it.
    """
    rows = asked(table, conditions, own)
    found = distinct_matches(index, rows, conditions, own[0], own, possibly)
    order = np.lexsort([*(_ranks(index, found[variable]) for variable in reversed(own)), found.goals])
    return rows.take(found.goals[order]).plus(found.take(order).columns)


def _ranks(index: Index, nodes: Ints) -> Ints:
    symbols, codes = np.unique(index.symbols_of(nodes), return_inverse=True)
    keys = [sort_key(index.symbols[symbol]) for symbol in symbols.tolist()]
    return np.argsort(np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64))[codes]


def first_few(matches: Bindings, most: int = 1) -> Bindings:
    """The first rows of each goal."""
    return matches.where(places_in_run(matches.goals) < most)


def members(index: Index, table: Bindings, variable: Variable, conditions: Sequence[Condition]) -> list[Members]:
    matches = ordered_matches(index, table, conditions, [variable])
    found = [Members(number, []) for number in np.bincount(matches.goals, minlength=len(table)).tolist()]
    named = first_few(matches, MAX_NAMED)
    for row, term in zip(named.goals.tolist(), index.terms(named[variable]), strict=True):
        found[row].first.append(term)
    return found


def paths(index: Index, table: Bindings, name: str, first: Term, last: Term) -> list[list[Term]]:
    """For each row, the objects along a shortest chain of the link, ends included, by breadth-first search.

    The list is empty where the search gave up.
    """
    starts, ends = values(index, table, first), values(index, table, last).tolist()
    parents: list[dict[int, int]] = [{} for _ in ends]
    frontier = Bindings.start(table.scenes, {_FROM: starts})
    while len(frontier):
        steps = extensions(index, frontier, [Link(name, (_FROM, _TO))], [_TO], possibly=False, of_scene=False)
        steps = steps.take(np.lexsort([_ranks(index, steps[_FROM]), _ranks(index, steps[_TO]), steps.goals]))
        is_last = steps[_TO] == np.array(ends)[steps.goals]
        steps = steps.where(is_last | (places_in_run(steps.goals) < MAX_VISITED))
        new = []
        for at, (row, tail, head) in enumerate(np.c_[steps.goals, steps[_FROM], steps[_TO]].tolist()):
            if head not in parents[row]:
                parents[row][head] = tail
                new.append(at)
        steps = steps.take(np.array(new, np.int64))
        goes_on = [ends[row] not in parents[row] and len(parents[row]) < MAX_VISITED for row in steps.goals.tolist()]
        frontier = steps.only(()).plus({_FROM: steps[_TO]}).where(np.array(goes_on, bool))
    return [index.terms(_path(*one)) for one in zip(starts.tolist(), ends, parents, strict=True)]


def _path(start: int, end: int, parents: dict[int, int]) -> Ints:
    path = [end, parents[end]] if end in parents else []
    while path and path[-1] != start:
        path.append(parents[path[-1]])
    return np.array(path[::-1], np.int64)
