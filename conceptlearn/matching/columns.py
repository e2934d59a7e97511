"""A table's column as a relation that the matcher can join."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.terms import Term
from conceptlearn.matching.arrays import Ints
from conceptlearn.matching.relation import Hits, Relation
from conceptlearn.matching.symbols import Symbols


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
        return [Hits(wanted[0] * is_row, is_row.astype(np.int64), self.scenes, {})]

    def column_in(self, hits: Hits, position: int) -> Ints:
        return self.columns[position] if hits.order is self.scenes else super().column_in(hits, position)


def coded(column: Column) -> tuple[Sequence[Term], NDArray[np.int32]]:
    """The column's distinct terms, and each row's place among them."""
    if isinstance(column, Nominal):
        return column.values, column.codes
    amounts, codes = column.distinct()
    return Numeric(np.array(amounts), column.is_date).terms(), codes
