"""Which examples a description covers, and with which objects.

A condition that turns on an unknown is neither met nor broken, so there are two questions: is the
description certainly met, and is it `possibly` met, that is, not broken.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from conceptlearn.core.conditions import Condition
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.matching import executor
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.normal_form import Flattener
from conceptlearn.matching.planner import plans
from conceptlearn.matching.steps import Pattern, PlanStep, Unpack


def cover(index: Index, description: Description, possibly: bool = False, among: Mask | None = None) -> Mask:
    """For each example, whether the description covers it. Those not `among` the asked are false."""
    table = heads(index, description, among)
    met = np.zeros(index.size, bool)
    for steps in _plans(index, description, table, possibly):
        met |= executor.solvable(steps, table.where(~met[table.goals]) if met.any() else table)
    return met


def cover_any(
    index: Index, descriptions: Iterable[Description], possibly: bool = False, among: Mask | None = None
) -> Mask:
    met = np.zeros(index.size, bool)
    for description in descriptions:
        met |= cover(index, description, possibly, ~met if among is None else among & ~met)
    return met


def witnesses(index: Index, description: Description, possibly: bool = False, among: Mask | None = None) -> Bindings:
    """One match for each covered example, in the examples' order. A row's goal is its example."""
    table = heads(index, description, among)
    columns = {variable: np.full(index.size, index.nobody) for variable in description.variables}
    met = np.zeros(index.size, bool)
    for steps in _plans(index, description, table, possibly):
        for found in executor.witnesses(steps, table.where(~met[table.goals])):
            met[found.goals] = True
            for variable, nodes in found.only(columns).columns.items():
                columns[variable][found.goals] = nodes
    return Bindings.start(table.goal_scenes, columns).where(met)


def extensions(
    index: Index,
    table: Bindings,
    conditions: Sequence[Condition],
    fresh: Sequence[Variable],
    possibly: bool,
    of_scene: bool,
) -> Bindings:
    """Every way to meet the conditions by adding the `fresh` variables to a row, in any order."""
    keep = [*table.columns, *fresh]
    found = [
        part
        for steps in plans(index, conditions, table.columns, keep, possibly, of_scene, needed=fresh)
        for part in executor.solutions(steps, table, keep)
    ]
    nothing = table.take(slice(0))
    return Bindings.stacked(found) if found else nothing.plus(dict.fromkeys(fresh, nothing.goals))


def heads(index: Index, description: Description, among: Mask | None = None) -> Bindings:
    """A row for each example whose arguments fit the head, with the example as its goal."""
    everything: Ints = np.arange(index.size)
    head = description.head
    if head == (IT,) and not description.of_scene:
        head = ()
    arguments = index.arguments(len(head), everything if among is None else np.flatnonzero(among))
    table = Bindings(arguments.scenes, everything, {})
    return matched(index, table, head, arguments.columns).only(description.variables) if head else table


def matched(
    index: Index, table: Bindings, terms: Sequence[Term], nodes: Sequence[Ints], unknowns_match: bool = False
) -> Bindings:
    """The rows whose nodes, a column for each term, fit the terms; with the values of the terms' variables."""
    flattener = Flattener(index, table.columns)
    pattern = Pattern(index, tuple(map(flattener.term, terms)), frozenset({IT, *table.columns}), unknowns_match)
    table = pattern.unify(table, np.arange(len(table)), dict(enumerate(nodes)))
    for whole, functor, args in reversed(flattener.unpackings):
        table = Unpack(whole, functor, Pattern(index, args, frozenset({IT, *table.columns}), unknowns_match)).apply(
            table
        )
    return table


def _plans(index: Index, description: Description, table: Bindings, possibly: bool) -> Iterator[list[PlanStep]]:
    if not len(table):
        return iter(())
    return plans(index, description.conditions, table.columns, description.variables, possibly, description.of_scene)
