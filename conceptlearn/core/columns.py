"""The two kinds of column that a table has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from math import isnan
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.errors import Problem
from conceptlearn.core.terms import UNKNOWN, Duration, Term, number

Rows: TypeAlias = NDArray[np.integer[Any]] | NDArray[np.bool_] | Sequence[int] | slice
"""Some rows of a table: their numbers, a mask, or a slice."""

MAX_COMPARED = 1000
"""A column with more different names than this is not compared with another."""

INFINITY = 1e100
"""What an infinite cell is read as. It lies beyond every measurement, and can still be added up and squared."""


def negated_class(positive: str) -> str:
    """The one class that all the others make, beside a positive one."""
    return f"not {positive}"


def items_at(array: NDArray[Any], rows: Rows) -> NDArray[Any]:
    return array[rows if isinstance(rows, slice | np.ndarray) else np.array(rows, np.int64)]


@dataclass(frozen=True, eq=False)
class Nominal:
    """A column of names: each row's place in `values`, where `UNKNOWN` may stand too."""

    values: tuple[Term, ...]
    codes: NDArray[np.int32]
    written: Nominal | None = field(default=None, repr=False)
    """The cells before several spellings were read as one, since a model may tell those apart."""

    @staticmethod
    def of(terms: Sequence[Term]) -> Nominal:
        places = {term: at for at, term in enumerate(dict.fromkeys(terms))}
        return Nominal(tuple(places), np.array([places[term] for term in terms], np.int32))

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Rows) -> Nominal:
        """These rows. `values` stays whole, so codes keep their meaning."""
        return Nominal(self.values, items_at(self.codes, rows), self.written and self.written.take(rows))

    def as_written(self) -> Nominal:
        return self.written or self

    def terms(self, rows: Rows = slice(None)) -> list[Term]:
        return list(map(self.values.__getitem__, items_at(self.codes, rows).tolist()))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each of `values`."""
        return np.bincount(self.codes, minlength=len(self.values))

    @property
    def unknown(self) -> NDArray[np.bool_]:
        if UNKNOWN not in self.values:
            return np.zeros(len(self), bool)
        return np.equal(self.codes, self.values.index(UNKNOWN))

    def as_array(self) -> NDArray[Any]:
        return np.fromiter(self.values, object, len(self.values))[self.codes]

    def renamed(self, values: Sequence[Term]) -> Nominal:
        """With another term for each of `values`. Those that get the same one become one."""
        places = {value: at for at, value in enumerate(dict.fromkeys(values))}
        if len(places) == len(values):
            return Nominal(tuple(values), self.codes)
        return Nominal(tuple(places), np.array([places[value] for value in values], np.int32)[self.codes])

    def against_the_rest(self, positive: str) -> Nominal:
        return self.renamed(
            [value if value in (positive, UNKNOWN) else negated_class(positive) for value in self.values]
        )


@dataclass(frozen=True, eq=False)
class Numeric:
    """A column of numbers, or of dates as days since 1970. NaN is unknown.

    A column with few distinct amounts keeps their `spellings`, since it may turn out to hold classes.
    """

    amounts: NDArray[np.float64]
    is_date: bool = False
    spellings: Mapping[float, str] = field(default_factory=dict, repr=False)
    is_guessed: bool = False
    """Whether the cells could be read in another way, so that a model's own notation holds instead."""
    time_parts: int = 0
    """For seconds that were written as `3:45` or `1:02:03`, how many parts a threshold is spelled with."""
    doubt: Problem | None = None
    """Why the amounts must not be used, unless a model's notation settles how to read the cells."""

    def __len__(self) -> int:
        return len(self.amounts)

    def take(self, rows: Rows) -> Numeric:
        return replace(self, amounts=items_at(self.amounts, rows))

    def term(self, amount: float) -> Term:
        """The number or ISO date that an amount stands for.

        >>> Numeric(np.empty(0)).term(3.0), Numeric(np.empty(0), is_date=True).term(1.5)
        (3, '1970-01-02T12:00:00')
        """
        if isnan(amount):
            return UNKNOWN
        if not self.is_date:
            return Duration(amount, self.time_parts == 3) if self.time_parts else number(float(amount))
        moment = datetime(1970, 1, 1) + timedelta(milliseconds=round(amount * 86_400_000))
        return moment.isoformat().removesuffix("T00:00:00")

    def terms(self, rows: Rows = slice(None)) -> list[Term]:
        if self.time_parts:  # Equal terms are shared between columns, so an age of 45 could be shown as 0:45.
            return replace(self, time_parts=0).terms(rows)
        amounts = items_at(self.amounts, rows)
        terms: list[Term] = amounts.tolist()
        for at in np.flatnonzero(self.is_date | ~(amounts > np.floor(amounts))).tolist():
            terms[at] = self.term(amounts.item(at))
        return terms

    @property
    def unknown(self) -> NDArray[np.bool_]:
        return np.isnan(self.amounts)

    def as_array(self) -> NDArray[Any]:
        return self.amounts

    def distinct(self) -> tuple[list[float], NDArray[np.int32]]:
        """The amounts in order, with NaN last, and each row's place among them."""
        amounts = np.unique(self.amounts)
        # A binary search beats a second sort only among a few amounts.
        codes = (
            amounts.searchsorted(self.amounts) if len(amounts) < 64 else np.unique(self.amounts, return_inverse=True)[1]
        )
        return amounts.tolist(), codes.astype(np.int32)

    def as_written(self) -> Nominal:
        """The cells as names, with any word that was taken for unknown."""
        return self.as_words()

    def as_words(self) -> Nominal:
        """The same cells as text, spelled as they were written."""
        amounts, codes = self.distinct()
        return Nominal(
            tuple(UNKNOWN if isnan(x) else self.spellings.get(x) or str(self.term(x)) for x in amounts), codes
        )


Column: TypeAlias = Nominal | Numeric
