"""The closest alignment: the objects that come nearest to meeting a description, and what they break.

A beam search gives one variable its object at a time, for many examples at once. It is exact for
small scenes. It looks at structure alone, never at the objects' names. Learners compare examples by it, so
any object may play any part. The attempt that a reason quotes is in `attempts`.
"""

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Expression,
    Link,
    OneOf,
    aggregates_in,
    shared_variables,
    variables,
)
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, Variable
from conceptlearn.matching.arrays import Floats, Ints, Mask, places_in_run, run_starts
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.candidates import Candidates
from conceptlearn.matching.coverage import heads
from conceptlearn.matching.executor import MAX_ROWS, solutions
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import meets, plans
from conceptlearn.matching.steps import clashes

_ROWS_AN_EXAMPLE = 1024
_NARROWEST_BEAM = 12
"""The beam's width is the first over the number of objects, and at least the second. Wider is closer, and slower."""
_ABSENCE = 1 / 1024
"""The cost of a part that nobody plays. It only settles ties."""


class Alignments(NamedTuple):
    """A row for each example whose arguments fit the head; `broken` has a column for each condition."""

    table: Bindings
    broken: Mask


def closest_alignment(
    index: Index,
    description: Description,
    costs: Sequence[float],
    among: Mask | None = None,
    start: Bindings | None = None,
) -> Alignments:
    """The attempt of each example whose broken conditions cost least, going on from `start` if given."""
    table = heads(index, description, among) if start is None else start
    objects = np.bincount(index.scene_objects.scenes, minlength=index.size) + 1
    widths = np.maximum(_NARROWEST_BEAM, _ROWS_AN_EXAMPLE // objects)
    batches = (widths * objects)[table.goals].cumsum() // MAX_ROWS
    found = [
        _Beam(index, description, np.array(costs, float), widths).run(table.take(rows))
        for rows in np.split(np.arange(len(table)), np.flatnonzero(np.diff(batches)) + 1)
    ]
    return Alignments(Bindings.stacked([table for table, _ in found]), np.concatenate([broken for _, broken in found]))


class PartialMatcher:
    """A description's `parts`, the variables that an attempt fills, and the conditions that an attempt breaks.

    Conditions go by their numbers: `about` has those of each part, and `reads` has the parts of each condition.
    """

    def __init__(self, index: Index, description: Description) -> None:
        self.index, self.description = index, description
        self.conditions = description.conditions
        open_ = {v for c in self.conditions if not isinstance(c, OneOf) for v in variables(c)}
        self.parts = [variable for variable in description.variables if variable in open_]
        self.about: dict[Variable, list[int]] = {variable: [] for variable in self.parts}
        self.reads = [{v for v in variables(condition) if v in self.about} for condition in self.conditions]
        for at, reads in enumerate(self.reads):
            for variable in reads:
                self.about[variable].append(at)
        self.values = set(filter(None, map(self._value_in, self.conditions)))

    def is_listed(self, condition: Condition) -> bool:
        return isinstance(condition, Link) and not self.index.asks(condition)

    def ties(self, variable: Variable, known: Set[Variable]) -> tuple[bool, int, int]:
        """How closely the variable is tied to the known ones. The closest is filled next."""
        mine = self.about[variable]
        links = sum(isinstance(self.conditions[at], Link) and not known.isdisjoint(self.reads[at]) for at in mine)
        return links > 0 or variable not in self.values, links, len(mine)

    def _value_in(self, condition: Condition) -> Expression | None:
        """What the condition makes a value, and so no object."""
        if isinstance(condition, Link) and condition.name in self.index.vocabulary.attributes:
            return condition.args[1] if len(condition.args) == 2 else None
        if isinstance(condition, Comparison) and condition.sign == "=":
            return condition.right if aggregates_in(condition.left) else condition.left
        return None

    def judged(self, table: Bindings, numbers: list[int]) -> Mask:
        """For each of these conditions, the rows that break it."""
        broken = np.zeros((len(numbers), len(table)), bool)
        for line, condition in zip(broken, map(self.conditions.__getitem__, numbers), strict=True):
            options = condition.options if isinstance(condition, OneOf) else [[condition]]
            line[:] = ~np.logical_or.reduce([self._is_met(table, option) for option in options])
        return broken

    def _is_met(self, table: Bindings, conditions: Sequence[Condition]) -> Mask:
        met = meets(self.index, table, conditions, possibly=True, outer=self.description.variables)
        for nodes in table.only(v for condition in conditions for v in variables(condition)).columns.values():
            met = met & (nodes != self.index.nobody)
        return met


class _Beam(PartialMatcher):
    def __init__(self, index: Index, description: Description, costs: Floats, widths: Ints) -> None:
        super().__init__(index, description)
        self.costs, self.widths = costs, widths

    def run(self, table: Bindings) -> Alignments:
        broken = np.zeros((len(self.conditions), len(table)), bool)
        ready = [at for at, reads in enumerate(self.reads) if reads <= table.columns.keys()]
        broken[ready] = self.judged(table, ready)
        free = {
            variable: self.ties(variable, table.columns.keys())
            for variable in self.parts
            if variable not in table.columns
        }
        while free:
            del free[variable := max(free, key=free.__getitem__)]
            table, broken = self._extended_in_parts(table, broken, variable)
            neighbours = {other for at in self.about[variable] for other in self.reads[at] if other in free}
            free |= {other: self.ties(other, table.columns.keys()) for other in neighbours}
        best = self._best(table.goals, self._costs_of(table, broken), np.ones_like(self.widths))
        return Alignments(table.take(best), broken[:, best].T)

    def _extended_in_parts(self, table: Bindings, broken: Mask, variable: Variable) -> tuple[Bindings, Mask]:
        """A link into the world may offer thousands of objects for each row, so the rows go in batches."""
        mine = (self.conditions[at] for at in self.about[variable]) if self.index.has_world else ()
        offers = [Candidates.of(self.index, table, it, variable) for it in mine if self._leads_out(it, variable, table)]
        turns = sum((offer.counts for offer in offers), np.zeros(len(table), np.int64)).cumsum() // MAX_ROWS
        if not turns.any():
            return self._extended(table, broken, variable)
        first, *later = np.split(np.arange(len(table)), run_starts(turns)[1:])
        grown, failed = self._extended(table.take(first), broken[:, first], variable)
        for rows in later:
            more, also_failed = self._extended(table.take(rows), broken[:, rows], variable)
            grown, failed = Bindings.stacked([grown, more]), np.hstack([failed, also_failed])
            best = self._best(grown.goals, self._costs_of(grown, failed), self.widths)
            grown, failed = grown.take(best), failed[:, best]
        return grown, failed

    def _extended(self, table: Bindings, broken: Mask, variable: Variable) -> tuple[Bindings, Mask]:
        """The best rows with one more variable. A link with an open end is broken if nothing can end it."""
        rows, nodes = self._candidates(table, variable)
        known = {variable, *table.columns}
        judged = [at for at in self.about[variable] if self.reads[at] <= known or self.is_listed(self.conditions[at])]
        near = table.only(other for at in judged for other in variables(self.conditions[at]))
        newly = self.judged(near.take(rows).plus({variable: nodes}), judged)
        before = self._costs_of(table, broken) - self.costs[judged] @ broken[judged]
        costs = before[rows] + self.costs[judged] @ newly + (nodes == self.index.nobody) * _ABSENCE
        best = self._best(table.goals[rows], costs, self.widths)
        broken = broken[:, rows[best]]
        broken[judged] = newly[:, best]
        return table.take(rows[best]).plus({variable: nodes[best]}), broken

    def _candidates(self, table: Bindings, variable: Variable) -> tuple[Ints, Ints]:
        """For each row: the scene's objects, what the variable's links lead to, and nobody."""
        index, rows = self.index, Bindings.start(table.scenes, table.columns)
        found = []
        if variable not in self.values:
            for hits in index.scene_objects.find({}, rows.scenes):
                goals, objects = hits.pairs()
                found.append(Bindings(goals, rows.goal_scenes, {variable: index.scene_objects.columns[0][objects]}))
        mine = (self.conditions[at] for at in self.about[variable])
        for condition in filter(lambda c: self._leads_out(c, variable, table), mine):
            for steps in plans(index, [condition], rows.columns, shared_variables([condition]), True):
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
        if isinstance(condition, Comparison):
            return self._value_in(condition) == variable and others & self.about.keys() <= table.columns.keys()
        if not isinstance(condition, Link) or (self.description.of_scene and others.isdisjoint([IT, *table.columns])):
            return False
        if self.index.asks(condition):
            return others <= table.columns.keys() and condition.args[-1] == variable
        private = self.index.relation(condition.repeated or condition.name, len(condition.args)).is_private
        return not any(own and arg == variable for arg, own in zip(condition.args, private, strict=True))

    def _costs_of(self, table: Bindings, broken: Mask) -> Floats:
        absent = sum((nodes == self.index.nobody for nodes in table.columns.values()), np.zeros(len(table)))
        return self.costs @ broken + absent * _ABSENCE

    def _best(self, goals: Ints, costs: Floats, widths: Ints) -> Ints:
        order = np.argsort(goals * (self.costs.sum() + 1) + costs, kind="stable")
        return order[places_in_run(goals[order]) < widths[goals[order]]]
