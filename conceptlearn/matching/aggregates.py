"""Counts and aggregates for each row of a table, and the comparisons that hold them. The planner finds the matches."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from conceptlearn.core.aggregation import Bounds, aggregated, combined, holds
from conceptlearn.core.conditions import (
    Aggregate,
    Arithmetic,
    Comparison,
    Condition,
    Count,
    Expression,
    Link,
    aggregates_in,
    atoms,
    shared_variables,
    variables_in,
    with_aggregates,
)
from conceptlearn.core.terms import IT, UNKNOWN, Binding, Term, Variable, replaced, spell
from conceptlearn.matching.arrays import Ints, Mask, distinct_rows
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.comparisons import comparison_mask, values
from conceptlearn.matching.index import Index

Matcher: TypeAlias = Callable[[Index, Bindings, Sequence[Condition], Variable, Collection[Variable], bool], Bindings]
"""Gives the distinct matches of conditions that own a variable, with a column for each of the variables to keep."""

_NO_LIMIT = 2**62


class _Results(NamedTuple):
    """An aggregate's result for each distinct question, and the question that each row asks."""

    bounds: list[Bounds | None]
    asked: Ints


class Aggregator:
    def __init__(self, index: Index, matcher: Matcher) -> None:
        self.index, self._matcher = index, matcher

    def counts(self, table: Bindings, count: Count | Aggregate, possibly: bool) -> Ints:
        """For each row, how many distinct values meet the conditions: certainly, or else at the most."""
        index, counted = self.index, count.variable
        questions, asked = table.only(variables_in(Aggregate("count", counted, count.conditions))).questions()
        found = self._matcher(index, questions, count.conditions, counted, [counted], possibly)
        is_unknown = found[counted] == index.unknown
        counts = np.bincount(found.goals[~is_unknown], minlength=len(questions))
        if is_unknown.any():
            doubtful = np.unique(found.goals[is_unknown])
            if any(isinstance(atom, Link) and atom.repeated for atom in atoms(count.conditions)):
                counts[doubtful] = _NO_LIMIT  # one unknown end of a chain may stand for several
            else:
                each = self.matches(questions.take(doubtful), count, possibly)
                counts += np.bincount(each.goals[each[counted] == index.unknown], minlength=len(questions))
        return counts[asked]

    def bounds(self, table: Bindings, aggregate: Aggregate) -> list[Bounds | None]:
        """For each row, what the aggregate may come to, or `None` where it has no result."""
        found, asked = self._results(table, aggregate)
        return list(map(found.__getitem__, asked.tolist()))

    def values(self, table: Bindings, expression: Expression) -> Ints:
        """The node that the expression comes to in each row: nobody where it has no result, unknown where in doubt."""
        if not (aggregates := aggregates_in(expression)):
            return values(self.index, table, expression)
        names, _, table, rows = self._with_results(table, aggregates)
        nodes = np.full(len(table), self.index.nobody)
        nodes[rows] = values(self.index, table.take(rows), with_aggregates(expression, names.__getitem__))
        return nodes

    def comparison_mask(self, table: Bindings, comparison: Comparison, possibly: bool) -> Mask:
        index, sign = self.index, comparison.sign
        if not (aggregates := comparison.aggregates):
            return comparison_mask(index, table, comparison, possibly)
        names, results, table, rows = self._with_results(table, aggregates)
        left, right = (with_aggregates(side, names.__getitem__) for side in (comparison.left, comparison.right))
        met = np.zeros(len(table), bool)
        met[rows] = comparison_mask(index, table.take(rows), Comparison(left, sign, right), possibly)
        doubtful = rows[np.any([table[name][rows] == index.unknown for name in results], axis=0)]
        for row, binding in zip(doubtful.tolist(), table.take(doubtful).spelled(index), strict=True):
            known = {name: found.bounds[found.asked[row]] for name, found in results.items()}
            first, second = _bounds_of(left, binding, known), _bounds_of(right, binding, known)
            met[row] = holds(first, sign, second, possibly, index.vocabulary.orders)
        return met

    def _with_results(
        self, table: Bindings, aggregates: Sequence[Aggregate]
    ) -> tuple[dict[Aggregate, Variable], dict[Variable, _Results], Bindings, Ints]:
        """A variable for each aggregate, its results, the table with their columns, and the rows that have them all."""
        names = {aggregate: Variable(f"#result {at}") for at, aggregate in enumerate(aggregates)}
        results = {name: self._results(table, aggregate) for aggregate, name in names.items()}
        columns = {name: self._nodes(found, table.scenes) for name, found in results.items()}
        rows = np.flatnonzero(np.all([nodes != self.index.nobody for nodes in columns.values()], axis=0))
        return names, results, table.plus(columns), rows

    def _nodes(self, results: _Results, scenes: Ints) -> Ints:
        index = self.index
        terms = [UNKNOWN if bounds is None else bounds.value for bounds in results.bounds]
        symbols = index.symbols.intern_all(terms)[results.asked]
        # A declared value is the same in every scene, whereas a date in a link is one of its scene's objects.
        is_declared = np.array([any(term in order for order in index.vocabulary.orders) for term in terms], bool)
        nodes = np.where(is_declared[results.asked], symbols + index.private, index.nodes(symbols, scenes))
        return np.where(np.array([it is None for it in results.bounds], bool)[results.asked], index.nobody, nodes)

    def _results(self, table: Bindings, aggregate: Aggregate) -> _Results:
        index = self.index
        if aggregate.function == "count":
            low = self.counts(table, aggregate, False)
            high = self.counts(table, aggregate, True) if index.has_unknowns else low
            first, asked = distinct_rows([low, np.minimum(high, 2**31)])
            pairs = zip(low[first].tolist(), high[first].tolist(), strict=True)
            return _Results([Bounds(least, math.inf if most == _NO_LIMIT else most) for least, most in pairs], asked)
        questions, asked = table.only(variables_in(aggregate)).questions()
        certain = self.matches(questions, aggregate, False)
        doubtful = certain.take(slice(0))
        if index.has_unknowns:
            doubtful = _without(self.matches(questions, aggregate, True), certain)
        found = []
        for sure, unsure in zip(*(self._by_goal(it, aggregate.variable) for it in (certain, doubtful)), strict=True):
            found.append(aggregated(aggregate.function, sure, unsure, index.vocabulary.orders))
            if found[-1] is None and index.arithmetic_error and aggregate.function in ("sum", "mean") and sure:
                name = next((value for value in sure if not isinstance(value, int | float)), None)
                fault = "is too large" if name is None else f"takes in {spell(name)}, which is not a number"
                raise index.arithmetic_error(f"{aggregate} {fault}")
        return _Results(found, asked)

    def matches(self, questions: Bindings, braces: Count | Aggregate, possibly: bool) -> Bindings:
        """Each distinct match of the braces' own variables, by goal. The columns of `questions` are the outer ones."""
        own = [v for v in shared_variables(braces.conditions) if v not in questions.columns and v != IT]
        keep = list(dict.fromkeys([braces.variable, *own]))
        return self._matcher(self.index, questions, braces.conditions, braces.variable, keep, possibly)

    def _by_goal(self, matches: Bindings, variable: Variable) -> list[list[Term]]:
        terms = self.index.terms(matches[variable])
        starts = matches.goals.searchsorted(np.arange(len(matches.goal_scenes) + 1)).tolist()
        return [terms[start:end] for start, end in pairwise(starts)]


def _without(matches: Bindings, others: Bindings) -> Bindings:
    both = Bindings.stacked([others, matches])
    first = distinct_rows([both.goals, *both.columns.values()])[0]
    return both.take(first[first >= len(others)])


def _bounds_of(expression: Expression, binding: Binding, results: dict[Variable, Bounds | None]) -> Bounds | None:
    if isinstance(expression, Arithmetic):
        left, right = _bounds_of(expression.left, binding, results), _bounds_of(expression.right, binding, results)
        return combined(left, expression.sign, right)
    assert not isinstance(expression, Aggregate)
    if isinstance(expression, Variable) and expression in results:
        return results[expression]
    return Bounds.of(replaced(expression, binding))
