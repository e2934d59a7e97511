"""A table's column for the matcher: as a relation, and tested without a symbol for each amount."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.conditions import Allowed, Among, Between, Compared, IsUnknown
from conceptlearn.core.terms import Term, magnitude
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.relation import Hits, Relation
from conceptlearn.matching.symbols import Symbols

ORDERS: Mapping[str, Callable[[Any, Any], Mask]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


class ColumnRelation(Relation):
    """Fact `i` is about row `i`, so finding a row's fact needs no index. Values get symbols when first read."""

    def __init__(self, column: Column, symbols: Symbols, private: int) -> None:
        self._column, self._symbols = column, symbols
        self.private = private
        self._lookups = {}

    def __len__(self) -> int:
        return len(self._column)

    @cached_property
    def scenes(self) -> Ints:  # type: ignore[override]
        return np.arange(len(self))

    @cached_property
    def columns(self) -> tuple[Ints, ...]:  # type: ignore[override]
        terms, codes = coded(self._column)
        return self.scenes, (self._symbols.intern_all(terms) + self.private)[codes]

    def find(self, wanted: Mapping[int, Ints], scenes: Ints) -> list[Hits]:
        if not len(scenes):
            return []
        if list(wanted) != [0]:
            return super().find(wanted, scenes)
        is_row = wanted[0] < len(self)
        return [Hits(wanted[0] * is_row, is_row.astype(np.int64), self.scenes)]


def coded(column: Column) -> tuple[Sequence[Term], NDArray[np.int32]]:
    """The column's distinct terms, and each row's place among them."""
    if isinstance(column, Nominal):
        return column.values, column.codes
    amounts, codes = column.distinct()
    return Numeric(np.array(amounts), column.is_date).terms(), codes


def allowed_amounts(column: Numeric, allowed: Allowed, vocabulary: Vocabulary, possibly: bool) -> Mask:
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


def _amount(column: Numeric, term: Term) -> float:
    """NaN, which no comparison holds for, where the term is not on the column's scale."""
    size = magnitude(term)
    return float(size.amount) if size and size.is_date == column.is_date else np.nan


def _among(column: Numeric, values: frozenset[Term], vocabulary: Vocabulary) -> Mask:
    terms = values.union(*map(vocabulary.below, values))
    return np.isin(column.amounts, [x for term in terms if column.term(x := _amount(column, term)) == term])
