"""What a test means: which values it allows. `acceptor` says so for one value, and `allowed_mask` for an array.

A kind of values stands for every value below it. Numbers are ordered among numbers, dates among dates, and the
values of an ordered attribute among each other. An unknown value certainly passes `is unknown`, and possibly passes
any other test.
"""

from collections.abc import Callable
from typing import NamedTuple, assert_never

import numpy as np

from conceptlearn.core.columns import Numeric
from conceptlearn.core.conditions import COMPARATORS, Allowed, Among, Between, Compared, IsUnknown, Sign, compares
from conceptlearn.core.terms import UNKNOWN, Term, magnitude
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.symbols import Symbols, measured


def acceptor(allowed: Allowed, vocabulary: Vocabulary) -> Callable[[Term], bool]:
    """A function that says whether a value certainly passes the test."""
    orders = vocabulary.orders
    match allowed:
        case Among():
            return _listed(allowed, vocabulary).__contains__
        case Between(low, high):
            return lambda value: compares(low, "<=", value, orders) and compares(value, "<=", high, orders)
        case Compared("!=", bound):
            excluded = vocabulary.below(bound)
            return lambda value: value is not UNKNOWN and value not in excluded
        case Compared(sign, bound):
            return lambda value: compares(value, sign, bound, orders)
        case IsUnknown():
            return lambda value: value is UNKNOWN
        case _:
            assert_never(allowed)


def allowed_mask(
    allowed: Allowed, values: "SymbolArray | AmountArray", vocabulary: Vocabulary, possibly: bool = False
) -> Mask:
    """Which values pass the test: certainly, or else `possibly`."""
    match allowed:
        case Compared("!=", bound):
            passing = ~values.among(vocabulary.below(bound)) & ~values.unknown()
        case Compared(sign, bound):
            passing = _compared(values, sign, bound, vocabulary)
        case Among():
            passing = values.among(_listed(allowed, vocabulary))
        case Between(low, high):
            passing = _compared(values, ">=", low, vocabulary) & _compared(values, "<=", high, vocabulary)
        case IsUnknown():
            return values.unknown()
        case _:
            assert_never(allowed)
    return passing | values.unknown() if possibly else passing


def _compared(values: "SymbolArray | AmountArray", sign: Sign, bound: Term, vocabulary: Vocabulary) -> Mask:
    passing = values.compared(sign, bound)
    for order in vocabulary.orders:
        if bound in order:
            passing = passing | values.among(frozenset(it for it in order if compares(it, sign, bound, [order])))
    return passing


def _listed(allowed: Among, vocabulary: Vocabulary) -> frozenset[Term]:
    values = vocabulary.below_any(allowed.values)
    return values - {UNKNOWN} if UNKNOWN in values else values


class SymbolArray(NamedTuple):
    """Terms of any type, as their numbers in a table of symbols."""

    table: Symbols
    symbols: Ints

    def unknown(self) -> Mask:
        return np.equal(self.symbols, self.table.intern(UNKNOWN))

    def among(self, terms: frozenset[Term]) -> Mask:
        wanted = self.table.intern_all(terms)
        mask = np.zeros(len(self.table), bool)
        mask[wanted] = True
        return mask[self.symbols]

    def compared(self, sign: Sign, bound: Term) -> Mask:
        scale, amount = measured(bound)
        scales, amounts = self.table.measure(self.symbols)
        return np.asarray(COMPARATORS[sign](amounts, amount) & (scales == scale))


class AmountArray(NamedTuple):
    """Some or all of a numeric column's amounts, which are too many to give each a symbol."""

    column: Numeric
    amounts: Floats

    def unknown(self) -> Mask:
        return np.isnan(self.amounts)

    def among(self, terms: frozenset[Term]) -> Mask:
        return np.isin(self.amounts, [x for term in terms if self.column.term(x := self._amount(term)) == term])

    def compared(self, sign: Sign, bound: Term) -> Mask:
        return np.asarray(COMPARATORS[sign](self.amounts, self._amount(bound)))

    def _amount(self, term: Term) -> float:
        """NaN, for which no comparison holds, where the term is not on the column's scale."""
        size = magnitude(term)
        return float(size.amount) if size and size.is_date == self.column.is_date else np.nan
