"""Tests on a column of numbers or dates, answered without a symbol for each amount."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from conceptlearn.core.columns import Amounts
from conceptlearn.core.conditions import Allowed, Among, Between, Compared, IsUnknown
from conceptlearn.core.terms import Term, magnitude
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.matching.arrays import Mask

ORDERS: Mapping[str, Callable[[Any, Any], Mask]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def allowed_amounts(column: Amounts, allowed: Allowed, vocabulary: Vocabulary, possibly: bool) -> Mask:
    match allowed:
        case IsUnknown():
            return column.unknown
        case Among(values):
            passing = _among(column, values, vocabulary)
        case Compared("!=", value):
            passing = ~_among(column, frozenset({value}), vocabulary) & ~column.unknown
        case Compared(sign, bound):
            passing = ORDERS[sign](column.amounts, _amount(column, bound))
        case Between(low, high):
            passing = (column.amounts >= _amount(column, low)) & (column.amounts <= _amount(column, high))
    return passing | column.unknown if possibly else passing


def _amount(column: Amounts, term: Term) -> float:
    """NaN, which no comparison holds for, where the term is not on the column's scale."""
    size = magnitude(term)
    return float(size.amount) if size and size.is_date == column.is_date else np.nan


def _among(column: Amounts, values: frozenset[Term], vocabulary: Vocabulary) -> Mask:
    terms = values.union(*map(vocabulary.below, values))
    return np.isin(column.amounts, [x for term in terms if column.term(x := _amount(column, term)) == term])
