"""The leaves that a table's rows reach, straight from its columns. Each case looks only at the rows that get to it."""

from __future__ import annotations

import operator

import numpy as np

from conceptlearn.core.columns import Words
from conceptlearn.core.conditions import Among, Between, Compared, Condition, IsUnknown, OneOf, Test
from conceptlearn.core.decision import Decision, Leaf
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, UNKNOWN, Term, magnitude
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.matching.arrays import Ints, Mask

_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class _NeedsMatcher(Exception):
    """The condition is more than a plain test of a column."""


class Router:
    def __init__(self, table: Table, vocabulary: Vocabulary) -> None:
        self.columns, self.vocabulary, self.size = table.columns, vocabulary, len(table)
        self._allowed: dict[Test, Mask] = {}

    def leaves(self, decision: Decision, among: Mask) -> Ints | None:
        """As `decisions.outcomes` gives them, or `None` if that takes the matcher."""
        leaves, count, runs = np.full(self.size, -1), 0, [np.flatnonzero(among)]
        try:
            for depth, case in decision.walk():
                del runs[depth:]
                rows = runs[-1]
                if case.conditions and len(rows):
                    met = self._meets(case.conditions[0], rows)
                    for condition in case.conditions[1:]:
                        met &= self._meets(condition, rows)
                    rows, runs[-1] = rows[met], rows[~met]
                if isinstance(case.then, Leaf):
                    leaves[rows] = count
                    count += 1
                else:
                    runs.append(rows)
        except _NeedsMatcher:
            return None
        return leaves

    def _meets(self, condition: Condition, rows: Ints) -> Mask:
        if isinstance(condition, OneOf) and condition.lenient_test:
            return self._meets(condition.options[0][0], rows) | self._meets(condition.options[1][0], rows)
        if not isinstance(condition, Test) or condition.subject != IT or condition.attribute not in self.columns:
            raise _NeedsMatcher
        column = self.columns[condition.attribute]
        if isinstance(column, Words):
            if condition not in self._allowed:
                self._allowed[condition] = self._allowed_words(condition, column)
            return self._allowed[condition][column.codes[rows]]
        amounts = column.amounts[rows]
        match condition.allowed:
            case IsUnknown():
                return np.isnan(amounts)
            case Compared("!=", bound):
                return np.asarray((amounts != _amount(bound, column.is_date)) & ~np.isnan(amounts))
            case Compared(sign, bound) if sign in _SIGNS:
                return np.asarray(_SIGNS[sign](amounts, _amount(bound, column.is_date)))
            case Between(low, high):
                return (amounts >= _amount(low, column.is_date)) & (amounts <= _amount(high, column.is_date))
            case Among(values) if not column.is_date:
                return np.asarray(np.logical_or.reduce([amounts == _amount(value, False) for value in values]))
        raise _NeedsMatcher

    def _allowed_words(self, test: Test, column: Words) -> Mask:
        match test.allowed:
            case IsUnknown():
                return np.array([value is UNKNOWN for value in column.values])
            case Among(values) if UNKNOWN not in values:
                below = frozenset().union(*map(self.vocabulary.below, values))
                return np.array([value in below for value in column.values])
            case Compared("!=", bound) if bound not in self.vocabulary.children and magnitude(bound) is None:
                return np.array([value not in (bound, UNKNOWN) for value in column.values])
        raise _NeedsMatcher


def _amount(bound: Term, is_date: bool) -> float:
    size = magnitude(bound)
    if size is None or size.is_date != is_date or float(size.amount) != size.amount:
        raise _NeedsMatcher
    return size.amount
