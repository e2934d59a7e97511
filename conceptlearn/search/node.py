"""A node of the search: a description under construction, with every way in which it matches the examples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from conceptlearn.core.conditions import Condition, Link, is_prohibition, variables, variables_in
from conceptlearn.core.description import Description
from conceptlearn.core.terms import Term, Variable
from conceptlearn.matching.arrays import Ints, Mask, places_in_run, run_starts
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import extensions, heads, witnesses
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import meets

_ROWS_IN_ALL = 2**16
_ROWS_AN_EXAMPLE = 128
_MIN_ROWS = 8
_ROWS_AT_ONCE = 2**19
_USUAL_CROWDING = 4
"""A row costs a search as much as its objects have links, and it gains more objects, so dense scenes get few rows."""


@dataclass(frozen=True)
class Refinement:
    """Conditions to add, the variables that they bring, and what a search should make of them.

    `surprise` is in nats: minus the logarithm of how many such matches chance would give a row.
    `stage` is 0 for a link, 1 for a kind or value, and 2 for what chance fits more easily.
    """

    conditions: tuple[Condition, ...]
    fresh: tuple[Variable, ...] = ()
    surprise: float = 0
    cost: float = 0
    stage: int = 0


@dataclass(frozen=True, eq=False)
class SearchNode:
    """`table` holds the possible matches in order of example: all of them, unless it is `cut`."""

    index: Index
    head: tuple[Term, ...]
    among: Mask
    table: Bindings
    steps: tuple[Refinement, ...] = ()
    cut: bool = False
    of_scene: bool = True

    @classmethod
    def empty(cls, index: Index, head: tuple[Term, ...], among: Mask, of_scene: bool = True) -> SearchNode:
        return cls(index, head, among, heads(index, Description(head, (), of_scene), among), of_scene=of_scene)

    @property
    def variables(self) -> list[Variable]:
        return list(self.table.columns)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(condition for step in self.steps for condition in step.conditions)

    @property
    def description(self) -> Description:
        return Description(self.head, self.conditions, self.of_scene, chosen=frozenset(self.variables))

    @property
    def added_objects(self) -> int:
        return len(self.table.columns) - len(variables_in(*self.head))

    @cached_property
    def starts(self) -> Ints:
        """The first row of each example that has one."""
        return run_starts(self.table.goals)

    @cached_property
    def covered(self) -> Ints:
        return self.table.goals[self.starts]

    @cached_property
    def cost(self) -> float:
        return sum(step.cost for step in self.steps)

    @cached_property
    def surprise(self) -> float:
        return sum(step.surprise for step in self.steps)

    @cached_property
    def stage(self) -> int:
        return max((step.stage for step in self.steps), default=0)

    @property
    def checksum(self) -> tuple[int, ...]:
        """The same for nodes that match in the same ways, whatever the order of their variables."""
        sums = sorted(int((nodes * (nodes + 1)).sum()) for nodes in self.table.columns.values())
        return len(self.table), int(self.covered.sum()), *sums

    def refined(self, refinement: Refinement) -> SearchNode:
        steps = (*self.steps, refinement)
        if not refinement.fresh:
            table = self.table.where(meets(self.index, self.table, refinement.conditions, possibly=True))
            return replace(self, table=table, steps=steps)
        density = max(1, self.index.crowding / _USUAL_CROWDING)
        most = max(_ROWS_AN_EXAMPLE, int(_ROWS_IN_ALL / density) // max(8, len(self.covered)))
        most = max(_MIN_ROWS, int(most / density))
        table, *more = self._extensions(refinement, most)
        if more:
            table = Bindings.stacked([table, *more])
            table = table.take(np.argsort(table.goals, kind="stable"))
        if len(table) > most and (spare := places_in_run(table.goals) >= most).any():
            return replace(self, table=table.where(~spare), steps=steps, cut=True)
        return replace(self, table=table, steps=steps)

    def _extensions(self, refinement: Refinement, enough: int) -> Iterator[Bindings]:
        """Of ever more of each example's rows, until it has more than enough: one row may give thousands."""
        index, waiting, counts = self.index, self.table, np.zeros(self.index.size, np.int64)
        # Where no link narrows the choice, each row grows by a scene's objects, and a few rows give enough.
        is_unlinked = all(set(variables(condition)) <= set(refinement.fresh) for condition in refinement.conditions)
        at_once = min(_ROWS_AT_ONCE, 2 * enough * len(self.covered)) if is_unlinked else _ROWS_AT_ONCE
        share = max(1, at_once * index.size // (1 + len(index.scene_objects) * len(self.covered)))
        while True:
            is_next = places_in_run(waiting.goals) < share if len(waiting) > share else np.ones(len(waiting), bool)
            rows = waiting if is_next.all() else waiting.where(is_next)
            found = extensions(index, rows, refinement.conditions, refinement.fresh, True, self.of_scene)
            found = found.without_repeats() if (found.goals[1:] < found.goals[:-1]).any() else found
            yield found
            if rows is waiting:
                return
            counts += np.bincount(found.goals, minlength=index.size)
            waiting, share = waiting.where(~is_next & (counts[waiting.goals] <= enough)), 4 * share

    def says_more(self, positives: Mask) -> bool:
        """Whether the last step rests on a known fact of a positive, and on one that no other step has used."""
        *earlier, step = self.steps
        match step.conditions:
            case [Link(name, args)] if step.fresh and not any(map(self.stands_for_objects, step.fresh)):
                links = (c for other in earlier for c in other.conditions if isinstance(c, Link) and c.name == name)
                pairs = (zip(args, link.args, strict=True) for link in links if len(link.args) == len(args))
                if any(all(new == old or new in step.fresh for new, old in pair) for pair in pairs):
                    return False
        if not self.index.has_unknowns or all(map(is_prohibition, step.conditions)):
            return True
        return bool(meets(self.index, self.restricted(positives).table, step.conditions, possibly=False).any())

    def stands_for_objects(self, variable: Variable) -> bool:
        return bool(self.index.is_object.has(self.table[variable], self.table.scenes).any())

    def completed(self) -> SearchNode:
        """With a row again for each example that lost all its own to the cut."""
        if not self.cut:
            return self
        lost = self.among.copy()
        lost[self.covered] = False
        found = witnesses(self.index, self.description, possibly=True, among=lost)
        return replace(self, table=Bindings.stacked([self.table, found]).without_repeats()) if len(found) else self

    def restricted(self, among: Mask) -> SearchNode:
        return replace(self, among=among, table=self.table.where(among[self.table.goals]))

    def meeting(self, conditions: Sequence[Condition]) -> SearchNode:
        """Refined by the conditions, each as soon as it adds the fewest objects."""
        node, pending = self, list(conditions)
        chosen = Description(self.head, tuple(conditions)).variables
        while pending:
            fresh = {c: tuple(v for v in variables(c) if v in chosen and v not in node.table.columns) for c in pending}
            condition = min(
                pending, key=lambda c: (bool(fresh[c]), not isinstance(c, Link), len(fresh[c]) - len(variables(c)))
            )
            pending.remove(condition)
            node = node.refined(Refinement((condition,), fresh[condition]))
        return node.completed()

    def fresh_variables(self, count: int) -> tuple[Variable, ...]:
        unused = (Variable(f"v{i}") for i in range(len(self.table.columns) + count))
        return tuple(variable for variable in unused if variable not in self.table.columns)[:count]

    def rebuilt(self, steps: Sequence[Refinement], among: Mask) -> SearchNode:
        node = SearchNode.empty(self.index, self.head, among, self.of_scene)
        for step in steps:
            node = node.refined(step)
        return node.completed()

    def count(self, examples: Mask) -> int:
        return int(np.count_nonzero(examples[self.covered]))


def head_for(args: tuple[Term, ...]) -> tuple[Term, ...]:
    """A variable for each argument: the same one where a positive has one object twice."""
    return tuple(Variable(f"x{args.index(arg) if isinstance(arg, str) else at}") for at, arg in enumerate(args))
