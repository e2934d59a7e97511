"""The candidates that one condition offers for a variable, counted before any is listed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from conceptlearn.core.conditions import Condition, shared_variables, variables
from conceptlearn.core.terms import IT, Variable
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.executor import solutions
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import plans
from conceptlearn.matching.steps import Join, Pattern, PlanStep


@dataclass(frozen=True)
class Candidates:
    """`counts` has, for each row, at least the number of its candidates. Where that cannot be told, it has 1."""

    variable: Variable
    rows: Bindings
    plans: Sequence[Sequence[PlanStep]]
    counts: Ints

    @classmethod
    def of(cls, index: Index, table: Bindings, condition: Condition, variable: Variable) -> Candidates:
        free = shared_variables([condition])
        rows = Bindings.start(table.scenes, table.only(variables(condition)).columns)
        return cls._planned(
            variable, rows, list(plans(index, [condition], rows.columns, free, True, needed=[variable]))
        )

    @classmethod
    def of_scene(cls, index: Index, table: Bindings, variable: Variable) -> Candidates:
        """The objects of each row's scene."""
        join = Join(index.scene_objects, Pattern(index, (variable,), frozenset({IT}), unknowns_match=False))
        return cls._planned(variable, Bindings.start(table.scenes, {}), [[join]])

    @classmethod
    def _planned(cls, variable: Variable, rows: Bindings, plans: Sequence[Sequence[PlanStep]]) -> Candidates:
        counts = np.zeros(len(rows), np.int64)
        for steps in plans:
            counts += sum(hits.counts for hits in steps[0].hits(rows)) if steps and isinstance(steps[0], Join) else 1
        return cls(variable, rows, plans, counts)

    def where(self, rows: Mask) -> Candidates:
        """The same candidates, with none for the other rows."""
        return replace(self, counts=self.counts * rows)

    def listed(self, most: Ints) -> Iterator[Bindings]:
        """Candidates, from the first so many facts of each row. A candidate's goal is its row."""
        rows, left = self.rows.where(most > 0), most[most > 0]
        for steps in self.plans if len(rows) else ():
            if not isinstance(join := steps[0], Join):
                yield from solutions(steps, rows, [self.variable])
                continue
            taken = []
            for hits in join.hits(rows):
                taken.append(hits._replace(counts=np.minimum(hits.counts, left)))
                left = left - taken[-1].counts
            yield from solutions(steps[1:], join.joined(rows, taken), [self.variable])
