"""A problem's ground actions, found by the matcher, as arrays of numbered facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from math import prod
from typing import NamedTuple

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Kind
from conceptlearn.core.example import Example
from conceptlearn.core.strips import EQUAL, Action, Task
from conceptlearn.core.terms import Fact, Term, Variable
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import extensions
from conceptlearn.matching.index import Index
from conceptlearn.planning.macros.candidates import MacroCandidate

ALWAYS = 0
"""The number of a fact that is true in every state, and pads the rows of `needs` and `adds`."""
NEVER = 1
"""The same for one that is false, in `forbids` and `deletes`."""


class GroundActions(NamedTuple):
    """A row for each ground action, with its facts that can change."""

    needs: Ints
    forbids: Ints
    adds: Ints
    deletes: Ints

    def where(self, rows: Ints | Mask) -> GroundActions:
        return GroundActions(*(table[rows] for table in self))

    @classmethod
    def stacked(cls, parts: Sequence[GroundActions]) -> GroundActions:
        return cls(*map(_padded, zip(*parts, strict=True), (ALWAYS, NEVER, ALWAYS, NEVER)))


def _padded(tables: Sequence[Ints], filler: int) -> Ints:
    whole = np.full((sum(map(len, tables)), max(1, *(table.shape[1] for table in tables))), filler)
    start = 0
    for table in tables:
        whole[start : start + len(table), : table.shape[1]] = table
        start += len(table)
    return whole


class Grounder:
    """Only static facts restrict an action's arguments, as in a planner with no reachability analysis."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._changing = task.domain.changing
        self._numbers: dict[tuple[str, tuple[Term, ...]], int] = {("always ", ()): ALWAYS, ("never ", ()): NEVER}
        self._macros: dict[MacroCandidate, GroundActions] = {}
        # A space keeps these links apart from the domain's own.
        self._facts = [*self._static(task.init)]
        self._facts += [Fact(f"init {name}", args) for name, args in task.init]
        self._facts += [Fact(f"goal {name}", args) for name, args in task.goal]
        for name, types in task.everything.items():
            self._facts += [Fact(f"type {kind}", (name,)) for kind in sorted(task.domain.above(types))]
        self._columns: defaultdict[tuple[str, int], set[Term]] = defaultdict(set)
        for name, args in self._facts:
            for position, arg in enumerate(args):
                self._columns[name, position].add(arg)

    @cached_property
    def primitive(self) -> list[GroundActions]:
        """The ground actions of each of the domain's own actions."""
        return list(map(self._ground, self.task.domain.actions.values()))

    @cached_property
    def primitive_count(self) -> int:
        return sum(len(self._bindings(action)) for action in self.task.domain.actions.values())

    @cached_property
    def primitive_tuples(self) -> int:
        return sum(map(self._tuples, self.task.domain.actions.values()))

    def of(self, candidate: MacroCandidate) -> GroundActions:
        if candidate not in self._macros:
            self._macros[candidate] = self._ground(_guarded(candidate))
        return self._macros[candidate]

    def count(self, candidate: MacroCandidate) -> int:
        return len(self._bindings(_guarded(candidate)))

    def tuples(self, candidate: MacroCandidate) -> int:
        """How many tuples a grounder without joins would try: the product of the parameters' domain sizes."""
        return self._tuples(_guarded(candidate))

    @property
    def fact_count(self) -> int:
        """How many facts have been numbered so far."""
        return len(self._numbers)

    def numbered(self, facts: Iterable[tuple[str, tuple[Term, ...]]]) -> Ints:
        """The numbers of the facts that are fluents. Static facts are left out."""
        numbers, changing = self._numbers, self._changing
        return np.array([numbers.setdefault(fact, len(numbers)) for fact in facts if fact[0] in changing], np.int64)

    @cached_property
    def _index(self) -> Index:
        return Index([Example("task")], Background(world=tuple(dict.fromkeys(self._facts))))

    def _static(self, facts: Iterable[Fact]) -> tuple[Fact, ...]:
        return tuple(fact for fact in facts if fact.link not in self._changing)

    def _tuples(self, action: Action) -> int:
        choices = {
            variable: {name for kind in types for name in self._columns[f"type {kind}", 0]}
            for variable, types in action.parameters.items()
        }
        for name, args in self._static(action.needs):
            for position, arg in enumerate(args):
                if isinstance(arg, Variable) and name != EQUAL:
                    choices[arg] &= self._columns[name, position]
        return prod(map(len, choices.values()))

    def _bindings(self, action: Action) -> Bindings:
        static = Action("", action.parameters, self._static(action.needs), self._static(action.forbids))
        typed = [Kind(variable, frozenset(f"type {t}" for t in types)) for variable, types in action.parameters.items()]
        start = Bindings.start(np.zeros(1, np.int64), {})
        conditions = [*typed, *static.precondition.conditions]
        return extensions(self._index, start, conditions, list(action.parameters), possibly=False, of_scene=False)

    def _ground(self, action: Action) -> GroundActions:
        table = self._bindings(action)
        objects: dict[Term, list[Term]] = {v: self._index.terms(nodes) for v, nodes in table.columns.items()}

        def column(fact: Fact) -> Ints:
            columns = [objects.get(arg, [arg] * len(table)) for arg in fact.args]
            return self.numbered(zip(repeat(fact.link), zip(*columns, strict=True) if columns else [()] * len(table)))

        def numbers(facts: Iterable[Fact]) -> Ints:
            columns = [column(fact) for fact in facts if fact.link in self._changing]
            return np.array(columns, np.int64).reshape(len(columns), len(table)).T

        return GroundActions(*map(numbers, (action.needs, action.forbids, action.adds, action.deletes)))


def _guarded(candidate: MacroCandidate) -> Action:
    """The macro with its guards, in the links that a `Grounder` knows."""
    entanglements = [Fact(" ".join(supply), args) for supply, args in candidate.entanglements]
    inequalities = [Fact(EQUAL, pair) for pair in candidate.inequalities]
    return replace(
        candidate.macro,
        needs=(*entanglements, *candidate.macro.needs),
        forbids=(*inequalities, *candidate.macro.forbids),
    )
