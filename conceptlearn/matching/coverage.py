"""Which examples a description covers, and with which objects.

A condition that turns on an unknown is neither met nor broken, so there are two questions: is the
description certainly met, and is it `possibly` met, that is, not broken.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from conceptlearn.core.conditions import Condition
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.matching import executor
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.decomposition import MIN_PARTS, Decomposition, with_enough_objects
from conceptlearn.matching.index import Index
from conceptlearn.matching.normal_form import Flattener
from conceptlearn.matching.planner import planned_cases, plans
from conceptlearn.matching.steps import Pattern, PlanStep, Unpack
from conceptlearn.matching.symmetry import in_rising_order

_MANY_VARIABLES = 6
"""Fewer have too few orders to be worth avoiding."""


def cover(index: Index, description: Description, possibly: bool = False, among: Mask | None = None) -> Mask:
    """For each example, whether the description covers it. Those not `among` the asked are false."""
    table = heads(index, description, among)
    met = np.zeros(index.size, bool)
    for steps, shortcut in _plans(index, description, table, possibly):
        met |= executor.solvable(steps, table.where(~met[table.goals]) if met.any() else table, shortcut)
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
    for steps, shortcut in _plans(index, description, table, possibly):
        for found in executor.witnesses(steps, table.where(~met[table.goals]), shortcut):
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


def _plans(
    index: Index, description: Description, table: Bindings, possibly: bool
) -> Iterator[tuple[list[PlanStep], executor.Shortcut | None]]:
    """Each plan, with a way round it for when the scenes have too many like objects for its joins."""
    if not len(table):
        return
    chosen, of_scene = description.variables, description.of_scene
    for case, anchors, steps in planned_cases(index, description.conditions, table.columns, chosen, possibly, of_scene):
        yield steps, partial(_shortcut, index, case, chosen, possibly, steps) if of_scene and not anchors else None


def _shortcut(
    index: Index,
    case: Sequence[Condition],
    chosen: Sequence[Variable],
    possibly: bool,
    steps: Sequence[PlanStep],
    table: Bindings,
) -> list[Bindings] | None:
    """Match by parts. Failing that, join only where there are enough objects, and in one order of like variables."""
    if (
        len(free := {*chosen} - table.columns.keys()) < MIN_PARTS
        or index.arithmetic_error
        or any(map(index.asks, case))
    ):
        return None
    for decomposition in Decomposition.of(index, case, free, possibly):
        if (found := decomposition.witnesses(table)) is not None:
            return found
    if len(free) < _MANY_VARIABLES:
        return None
    table = with_enough_objects(index, case, free, possibly, table)
    lucky = executor.lucky_witnesses(steps, table)
    rest = table.where(~np.isin(table.goals, lucky.goals))
    return [lucky, *executor.witnesses(in_rising_order(index, case, free, steps), rest)]
