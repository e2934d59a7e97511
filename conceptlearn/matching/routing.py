"""Routing examples to the leaves of a decision: a table's rows by its columns, and any others by the matcher."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from conceptlearn.core.columns import Numeric
from conceptlearn.core.conditions import Condition, OneOf, Test, variables, variables_in
from conceptlearn.core.decision import Case, Decision, Leaf
from conceptlearn.core.description import Description
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, Term
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.matching.allowed import AmountArray, acceptor, allowed_mask
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index

Conditions = tuple[Condition, ...]


def descend(decision: Decision, among: Mask, meets: Callable[[Conditions, Conditions, Ints], Mask]) -> Ints:
    """The leaf that each example reaches. `meets` gets the conditions met so far, a case's own, and who is left."""
    leaves = np.full(len(among), -1)
    waiting: list[tuple[tuple[Case, ...], Conditions, Ints, int]] = [(decision.cases, (), np.flatnonzero(among), 0)]
    while waiting:
        cases, above, rest, first = waiting.pop()
        for case in cases:
            if not len(taken := rest):
                break
            if case.conditions:
                met = meets(above, case.conditions, rest)
                taken, rest = rest[met], rest[~met]
            if isinstance(case.then, Leaf):
                leaves[taken] = first
            else:
                waiting.append((case.then, above + case.conditions, taken, first))
            first += case.leaves
    return leaves


class Matcher:
    """Routes by matching. A description that recurs, as in a forest, is matched for all examples and memoized."""

    def __init__(self, index: Index, among: Mask) -> None:
        self.index, self.among = index, among
        self._covers: dict[Description, Mask | None] = {}
        self._descriptions: dict[tuple[tuple[Term, ...], Conditions], Description] = {}

    def leaves(self, decision: Decision) -> Ints:
        return descend(decision, self.among, partial(self._meets, decision.head))

    def _meets(self, head: tuple[Term, ...], above: Conditions, conditions: Conditions, rows: Ints) -> Mask:
        own = {variable for condition in conditions for variable in variables(condition)} - {IT, *variables_in(*head)}
        if own and any(not own.isdisjoint(variables(condition)) for condition in above):
            conditions = above + conditions
        description = self._descriptions.setdefault((head, conditions), Description(head, conditions, of_scene=False))
        if description not in self._covers:
            self._covers[description], asked = None, np.zeros_like(self.among)
            asked[rows] = True
            return cover(self.index, description, among=asked)[rows]
        if (met := self._covers[description]) is None:
            met = self._covers[description] = cover(self.index, description, among=self.among)
        return met[rows]


class _NeedsMatcher(Exception):
    """The condition is more than a plain test of a column."""


class Router:
    """The fast path for a table: it reads the columns, and builds no description or plan."""

    def __init__(self, table: Table, vocabulary: Vocabulary) -> None:
        self.columns, self.vocabulary = table.columns, vocabulary
        self._allowed: dict[Test, Mask] = {}

    def leaves(self, decision: Decision, among: Mask) -> Ints | None:
        """As `decisions.outcomes` gives them, or `None` if that takes the matcher."""
        try:
            return descend(decision, among, self._meets_all)
        except _NeedsMatcher:
            return None

    def _meets_all(self, _above: Conditions, conditions: Conditions, rows: Ints) -> Mask:
        return reduce(operator.and_, [self._meets(condition, rows) for condition in conditions])

    def _meets(self, condition: Condition, rows: Ints) -> Mask:
        if isinstance(condition, OneOf) and condition.lenient_test:
            return self._meets(condition.options[0][0], rows) | self._meets(condition.options[1][0], rows)
        if not isinstance(condition, Test) or condition.subject != IT or condition.attribute not in self.columns:
            raise _NeedsMatcher
        column = self.columns[condition.attribute]
        if isinstance(column, Numeric):
            return allowed_mask(condition.allowed, AmountArray(column, column.amounts[rows]), self.vocabulary)
        if (allowed := self._allowed.get(condition)) is None:
            accepts = acceptor(condition.allowed, self.vocabulary)
            allowed = self._allowed[condition] = np.fromiter(map(accepts, column.values), bool, len(column.values))
        return allowed[column.codes[rows]]
