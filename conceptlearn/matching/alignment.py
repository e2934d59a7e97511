"""The closest attempt: the objects that come nearest to meeting a description, and what they break.

A beam search gives one variable its object at a time, for many examples at once. It is exact for
small scenes. It looks at structure alone, never at the objects' names.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Comparison, Condition, Link, OneOf, variables
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, Variable
from conceptlearn.matching.arrays import Floats, Ints, Mask, places_in_run
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import heads
from conceptlearn.matching.index import Index
from conceptlearn.matching.planning import meets, plans
from conceptlearn.matching.running import MOST_ROWS, solutions
from conceptlearn.matching.steps import clashes

_ROWS_AN_EXAMPLE = 1024
_NARROWEST_BEAM = 12


class Attempts(NamedTuple):
    """A row for each example whose arguments fit the head; `broken` has a column for each condition."""

    table: Bindings
    broken: Mask


def closest(
    index: Index,
    description: Description,
    costs: Sequence[float],
    among: Mask | None = None,
    start: Bindings | None = None,
) -> Attempts:
    """The attempt of each example whose broken conditions cost least, going on from `start` if given."""
    table = heads(index, description, among) if start is None else start
    objects = np.bincount(index.scene_objects.scenes, minlength=index.size) + 1
    widths = np.maximum(_NARROWEST_BEAM, _ROWS_AN_EXAMPLE // objects)
    batches = (widths * objects)[table.goals].cumsum() // MOST_ROWS
    found = [
        _Beam(index, description, np.array(costs, float), widths).run(table.take(rows))
        for rows in np.split(np.arange(len(table)), np.flatnonzero(np.diff(batches)) + 1)
    ]
    return Attempts(Bindings.stacked([table for table, _ in found]), np.concatenate([broken for _, broken in found]))


class _Beam:
    def __init__(self, index: Index, description: Description, costs: Floats, widths: Ints) -> None:
        self.index, self.description, self.costs, self.widths = index, description, costs, widths
        self.conditions = description.conditions
        open_ = {v for c in self.conditions if not isinstance(c, OneOf) for v in variables(c)}
        self.parts = [variable for variable in description.variables if variable in open_]
        self.reads = [{v for v in variables(condition) if v in self.parts} for condition in self.conditions]

    def run(self, table: Bindings) -> Attempts:
        broken = np.zeros((len(self.conditions), len(table)), bool)
        self._judge(table, broken, None)
        while free := [variable for variable in self.parts if variable not in table.columns]:
            variable = max(free, key=lambda candidate: self._ties(candidate, table))
            rows, nodes = self._candidates(table, variable)
            table, broken = table.take(rows).plus({variable: nodes}), broken[:, rows]
            self._judge(table, broken, variable)
            best = self._best(table, broken, self.widths)
            table, broken = table.take(best), broken[:, best]
        best = self._best(table, broken, np.ones_like(self.widths))
        return Attempts(table.take(best), broken[:, best].T)

    def _ties(self, variable: Variable, table: Bindings) -> tuple[bool, int, int]:
        mine = [(c, reads) for c, reads in zip(self.conditions, self.reads, strict=True) if variable in reads]
        links = sum(isinstance(c, Link) and not reads.isdisjoint(table.columns) for c, reads in mine)
        return links > 0 or not self._is_value(variable), links, len(mine)

    def _is_value(self, variable: Variable) -> bool:
        attributes = self.index.vocabulary.attributes
        return any(
            (isinstance(c, Link) and c.name in attributes and c.args[1:] == (variable,))
            or (isinstance(c, Comparison) and c.sign == "=" and c.left == variable)
            for c in self.conditions
        )

    def _candidates(self, table: Bindings, variable: Variable) -> tuple[Ints, Ints]:
        """For each row: the scene's objects, what the variable's links lead to, and nobody."""
        index, rows = self.index, Bindings.start(table.scenes, table.columns)
        found = []
        if not self._is_value(variable):
            for hits in index.scene_objects.find({}, rows.scenes):
                goals, objects = hits.pairs()
                found.append(Bindings(goals, rows.goal_scenes, {variable: index.scene_objects.columns[0][objects]}))
        for condition in filter(lambda c: self._leads_out(c, variable, table), self.conditions):
            for steps in plans(index, [condition], rows.columns, variables(condition), True):
                found += solutions(steps, rows, [variable])
        found.append(rows.only(()).plus({variable: np.full(len(rows), index.nobody)}))
        tried = Bindings.stacked(found)
        tried = tried.without_repeats() if len(found) > 2 else tried
        if self.description.of_scene:
            whole = table.take(tried.goals).plus(tried.columns)
            tried = tried.where(~clashes(index, whole, variable, list(table.columns)))
        return tried.goals, tried[variable]

    def _leads_out(self, condition: Condition, variable: Variable, table: Bindings) -> bool:
        """Whether the condition can give the variable something that is not an object of the scene."""
        others = set(variables(condition)) - {variable}
        if variable not in variables(condition):
            return False
        if isinstance(condition, Comparison):
            return condition.sign == "=" and condition.left == variable and others <= table.columns.keys()
        if not isinstance(condition, Link) or (self.description.of_scene and others.isdisjoint([IT, *table.columns])):
            return False
        if self.index.asks(condition):
            return others <= table.columns.keys() and condition.args[-1] == variable
        private = self.index.relation(condition.name, len(condition.args)).is_private
        return not any(own and arg == variable for arg, own in zip(condition.args, private, strict=True))

    def _judge(self, table: Bindings, broken: Mask, newest: Variable | None) -> None:
        """Mark what the newest variable breaks. A link with an open end is broken if nothing can end it."""
        for i, (condition, reads) in enumerate(zip(self.conditions, self.reads, strict=True)):
            ready = reads <= table.columns.keys()
            if (newest is None and ready) or (
                newest in reads and (ready or (isinstance(condition, Link) and not self.index.asks(condition)))
            ):
                options = condition.options if isinstance(condition, OneOf) else [[condition]]
                broken[i] = ~np.logical_or.reduce([self._is_met(table, option) for option in options])

    def _is_met(self, table: Bindings, conditions: Sequence[Condition]) -> Mask:
        met = meets(self.index, table, conditions, possibly=True)
        for nodes in table.only(v for condition in conditions for v in variables(condition)).columns.values():
            met = met & (nodes != self.index.nobody)
        return met

    def _best(self, table: Bindings, broken: Mask, widths: Ints) -> Ints:
        absent = sum((nodes == self.index.nobody for nodes in table.columns.values()), np.zeros(len(table)))
        cost = self.costs @ broken + absent / 1024
        order = np.argsort(table.goals * (self.costs.sum() + 1) + cost, kind="stable")
        goals = table.goals[order]
        return order[places_in_run(goals) < widths[goals]]
