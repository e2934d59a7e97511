"""A table as small integers: each row's bin for each feature. Bin 0 is the unknown value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.columns import Nominal, Numeric
from conceptlearn.core.conditions import Condition, has_value, size
from conceptlearn.core.decision import spell_conjunction
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, UNKNOWN, Term, sort_key
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.learners.sample_weights import repeated_rows, weights_of
from conceptlearn.learners.trees.settings import TREE_TUNING, TreeTuning
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.search.thresholds import quantiles

MET = 1
"""The bin of the rows that meet a flag's conditions."""

_SAMPLE = 20_000
"""The rows from which a column's quantiles are estimated."""
_EXACT_CELLS = 500_000
"""In a table with no more cells, each amount has a bin of its own."""
_BINS_OF_A_TABLE, _MIN_BINS = 4096, 255
"""A larger table's columns share so many bins, and each has at least so many."""
_BITS_PER_CONDITION = 0.5


@dataclass(frozen=True, eq=False)
class Feature:
    """`digits` are a few whole numbers, which may stand for names. A `flag` is conditions that are met or not.

    `values` names the bins from 1 on, for nominal values and digits.
    """

    name: str
    type: Literal["nominal", "numeric", "digits", "flag"]
    codes: NDArray[Any]
    values: Sequence[Term] = ()
    column: Numeric | None = None
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True, eq=False)
class BinnedTable:
    """`outcome` holds places in `classes` or, if there are none, numbers."""

    concept: str
    features: Sequence[Feature]
    outcome: NDArray[Any]
    classes: tuple[str, ...] = ()
    head: tuple[Term, ...] = ()
    weights: Floats | None = None
    table: Table | None = None
    omission: str = ""
    """A sentence on the features that a limit left out, if one did."""

    def __len__(self) -> int:
        return len(self.outcome)

    def weights_at(self, rows: Ints) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    @property
    def copies(self) -> Ints | None:
        return None if self.table is None else repeated_rows(self.table)

    @cached_property
    def width(self) -> int:
        """More than any bin."""
        return 1 + max((int(feature.codes.max()) for feature in self.features), default=0)

    @cached_property
    def bins(self) -> NDArray[Any]:
        """A line a row."""
        lines = np.array([feature.codes for feature in self.features], np.min_scalar_type(self.width))
        return np.ascontiguousarray(lines.reshape(len(self.features), len(self)).T)

    @cached_property
    def amounts(self) -> Floats:
        """A line for each feature that is ordered; `line_of` says which."""
        return np.array([it.column.amounts for it in self.features if it.column is not None]).reshape(-1, len(self))

    @cached_property
    def line_of(self) -> Ints:
        return np.cumsum(self.is_ordered) - 1

    @cached_property
    def is_ordered(self) -> Mask:
        return np.array([feature.column is not None for feature in self.features], bool)

    @cached_property
    def is_nominal(self) -> Mask:
        return np.array([feature.type != "numeric" for feature in self.features], bool)

    @cached_property
    def code_lengths(self) -> Floats:
        """What a split is charged for the length of a flag."""
        return np.array([_BITS_PER_CONDITION * max(size(feature.conditions) - 1, 0) for feature in self.features])

    @cached_property
    def centre(self) -> float:
        return float((self.outcome / len(self)).sum())

    @cached_property
    def scale(self) -> float:
        return float(np.abs(self.outcome - self.centre).max()) or 1.0

    @cached_property
    def goal(self) -> NDArray[Any]:
        """The outcome, with numbers brought near 1 so that their squares are safe."""
        return self.outcome if self.classes else (self.outcome - self.centre) / self.scale


def binned(
    table: Table, flags: Sequence[tuple[tuple[Condition, ...], Mask]] = (), tuning: TreeTuning = TREE_TUNING
) -> BinnedTable:
    """`flags` are conditions that may be tested beside the columns, each with the rows that meet them."""
    features: list[Feature] = []
    count = len(table.columns) or 1
    bins = len(table) if len(table) * count <= _EXACT_CELLS else max(_MIN_BINS, _BINS_OF_A_TABLE // count)
    for name, column in table.columns.items():
        if isinstance(column, Numeric):
            features.append(_numeric_feature(name, column, bins, tuning))
        else:
            # Kinds come first, so that they win a tie with the set of their values.
            features += [*_kind_flags(name, column, table.background.vocabulary), _nominal_feature(name, column)]
    features += [flag(spell_conjunction(conditions), conditions, met) for conditions, met in flags]
    outcome, weights = table.outcome, weights_of(table)
    assert outcome is not None
    if isinstance(outcome, Numeric):
        return BinnedTable(table.concept, features, outcome.amounts, weights=weights, table=table)
    counts, values = outcome.counts, outcome.values
    order = sorted(np.flatnonzero(counts), key=lambda at: (-counts[at], values[at] != table.positive, str(values[at])))
    places = np.zeros(len(values), np.int64)
    places[order] = np.arange(len(order))
    classes = tuple(str(values[at]) for at in order)
    return BinnedTable(table.concept, features, places[outcome.codes], classes, weights=weights, table=table)


def flag(name: str, conditions: tuple[Condition, ...], met: Mask) -> Feature:
    return Feature(name, "flag", np.where(met, MET, MET + 1).astype(np.uint8), conditions=conditions)


def _nominal_feature(name: str, column: Nominal) -> Feature:
    present = (column.values[at] for at in np.flatnonzero(column.counts))
    values = sorted((value for value in present if value is not UNKNOWN), key=sort_key)
    places: dict[Term, int] = {value: at for at, value in enumerate(values, 1)}
    return Feature(name, "nominal", np.array([places.get(value, 0) for value in column.values])[column.codes], values)


def _kind_flags(name: str, column: Nominal, vocabulary: Vocabulary) -> Iterator[Feature]:
    above = [vocabulary.above(value) for value in column.values] if vocabulary.children else []
    for kind in sorted({kind for kinds in above for kind in kinds if kind in vocabulary.children}, key=sort_key):
        is_under = np.array([kind in kinds for kinds in above])
        if is_under.sum() > 1 or kind in column.values:
            yield flag(name, (has_value(IT, name, kind),), is_under[column.codes])


def _numeric_feature(name: str, column: Numeric, max_bins: int, tuning: TreeTuning) -> Feature:
    """A bin for each amount or, where they are many, for each quantile."""
    amounts, unknown = column.amounts, column.unknown
    known = amounts[~unknown]
    tops = np.unique(known)
    if len(tops) > max_bins:
        sample = np.sort(known[:: len(known) // _SAMPLE + 1])
        tops = np.unique([*quantiles(sample, max_bins)[1:], tops[-1]])
    codes = np.where(unknown, 0, tops.searchsorted(amounts) + 1).astype(np.min_scalar_type(len(tops)))
    if 2 < len(tops) <= tuning.few_numbers and not column.is_date and np.isin(known, np.floor(tops)).all():
        return Feature(name, "digits", codes, [column.term(top) for top in tops.tolist()], column)
    return Feature(name, "numeric", codes, (), column)
