"""Many substitutions as one table: a row for each partial match, and a column of nodes for each variable."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

import numpy as np

from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.matching.arrays import Ints, Mask, distinct_rows


class NodeNames(Protocol):
    """The part of an `Index` that turns nodes back into terms."""

    nobody: int

    def terms(self, nodes: Ints) -> list[Term]: ...


class Bindings:
    """Each row works towards a goal, and each goal lies in one scene."""

    __slots__ = ("columns", "goal_scenes", "goals")

    def __init__(self, goals: Ints, goal_scenes: Ints, columns: Mapping[Variable, Ints]) -> None:
        self.goals = goals
        self.goal_scenes = goal_scenes
        self.columns = columns

    @classmethod
    def start(cls, scenes: Ints, columns: Mapping[Variable, Ints]) -> Bindings:
        """A table in which each row is a goal of its own."""
        return cls(np.arange(len(scenes)), scenes, columns)

    @classmethod
    def stacked(cls, tables: Sequence[Bindings]) -> Bindings:
        """The rows of tables that have the same goals and variables."""
        first = tables[0]
        if len(tables) == 1:
            return first
        columns = {v: np.concatenate([table.columns[v] for table in tables]) for v in first.columns}
        return cls(np.concatenate([table.goals for table in tables]), first.goal_scenes, columns)

    def __len__(self) -> int:
        return len(self.goals)

    def __getitem__(self, variable: Variable) -> Ints:
        return self.scenes if variable == IT else self.columns[variable]

    @property
    def scenes(self) -> Ints:
        return self.goal_scenes[self.goals]

    def scenes_if(self, needed: bool) -> Ints:
        """The scenes or, to spare looking them up, any array of their length."""
        return self.scenes if needed else self.goals

    def take(self, rows: Ints | slice) -> Bindings:
        return Bindings(self.goals[rows], self.goal_scenes, {v: nodes[rows] for v, nodes in self.columns.items()})

    def where(self, mask: Mask) -> Bindings:
        return self.take(mask.nonzero()[0])

    def plus(self, columns: Mapping[Variable, Ints]) -> Bindings:
        return Bindings(self.goals, self.goal_scenes, {**self.columns, **columns})

    def only(self, variables: Iterable[Variable]) -> Bindings:
        return Bindings(self.goals, self.goal_scenes, {v: self.columns[v] for v in variables if v in self.columns})

    def without_repeats(self) -> Bindings:
        """Each row once, in order of goal."""
        return self.take(distinct_rows([self.goals, *self.columns.values()])[0])

    def questions(self, private: int = 0) -> tuple[Bindings, Ints]:
        """A goal for each distinct row, whatever its goal was, and for every row its new goal.

        Nodes below `private` belong to one scene, so a column of them spares comparing the scenes.
        """
        scenes, columns = self.scenes, list(self.columns.values())
        implies_scenes = private > 0 and any(nodes.max(initial=0) < private for nodes in columns)
        first, asked = distinct_rows(columns if implies_scenes else [scenes, *columns])
        return Bindings.start(scenes[first], {v: nodes[first] for v, nodes in self.columns.items()}), asked

    def spelled(self, index: NodeNames) -> list[dict[Variable, Term]]:
        """Each row as a substitution of terms, without the variables that it leaves unfilled."""
        rows: list[dict[Variable, Term]] = [{} for _ in range(len(self))]
        for variable, nodes in self.columns.items():
            for row, term, played in zip(rows, index.terms(nodes), (nodes != index.nobody).tolist(), strict=True):
                if played:
                    row[variable] = term
        return rows
