"""Interning: terms as integers."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import count, islice

import numpy as np

from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable, magnitude
from conceptlearn.matching.arrays import Floats, Ints

NOBODY = Variable("")
"""The value of a variable that a partial match leaves unfilled."""

UNORDERED, NUMBER, DATE = 0, 1, 2
_NOT_MEASURED = -1


class Symbols:
    """A growing table of terms. `UNKNOWN`, `IT` and `NOBODY` are symbols 0, 1 and 2."""

    def __init__(self) -> None:
        self._ids: defaultdict[Term, int] = defaultdict(count().__next__)
        self._terms: list[Term] = []
        self._scales = np.empty(0, np.int64)
        self._amounts = np.empty(0)
        self.intern_all([UNKNOWN, IT, NOBODY])

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, symbol: int) -> Term:
        return self.terms[symbol]

    @property
    def terms(self) -> list[Term]:
        if missing := len(self._ids) - len(self._terms):
            self._terms += reversed(list(islice(reversed(self._ids), missing)))
        return self._terms

    def intern(self, term: Term) -> int:
        return self._ids[term]

    def intern_all(self, terms: Collection[Term]) -> Ints:
        return np.fromiter(map(self._ids.__getitem__, terms), np.int64, len(terms))

    def measure(self, symbols: Ints) -> tuple[Ints, Floats]:
        """Each symbol's scale (`UNORDERED`, `NUMBER` or `DATE`) and its amount on that scale."""
        if len(self) > len(self._scales):
            missing = len(self) + len(self) // 4 - len(self._scales)  # with room, since each round may add a number
            self._scales = np.append(self._scales, np.full(missing, _NOT_MEASURED))
            self._amounts = np.append(self._amounts, np.full(missing, np.nan))
        scales = self._scales[symbols]
        if (new := symbols[scales == _NOT_MEASURED]).size:
            terms = self.terms
            for symbol in set(new.tolist()):
                self._scales[symbol], self._amounts[symbol] = measured(terms[symbol])
            scales = self._scales[symbols]
        return scales, self._amounts[symbols]

    def places(self, order: Mapping[Term, int], symbols: Ints) -> Ints:
        """Each symbol's place in the order, or -1."""
        ordered = self.intern_all(order)
        table = np.full(int(ordered.max()) + 2, -1)
        table[ordered] = list(order.values())
        return table.take(symbols, mode="clip")

    def term_at(self, scale: int, amount: float) -> Term:
        """The term, among those measured so far, that has this amount."""
        return self[int(np.argmax((self._amounts == amount) & (self._scales == scale)))]


def measured(term: Term) -> tuple[int, float]:
    size = magnitude(term)
    if size is None:
        return UNORDERED, np.nan
    return DATE if size.is_date else NUMBER, float(size.amount)
