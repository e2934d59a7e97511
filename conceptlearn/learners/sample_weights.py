"""Tables whose rows count for more or less than one, and samples that keep a table's rare classes."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace

import numpy as np

from conceptlearn.core.columns import Rows, items_at
from conceptlearn.core.table import Table
from conceptlearn.core.terms import Number, number
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.search.duplicates import copies_in

MAX_MEAN_REPEATS = 10
"""Whole weights with a higher mean are taken as relative, like any other weights, and not as numbers of copies."""

_DRAWS_PER_ROW, _MIN_DRAWS = 4, 2000
"""In resampling weighted rows. More draws follow the weights more closely, and slow the search."""
_MISLEADING_COPIES = 1.5
"""The mean number of copies of a row from which they are counted as one piece of evidence."""


@dataclass(frozen=True, eq=False, repr=False)
class WeightedTable(Table):
    """The `weights` are positive and have a mean of about 1. They say what a row's error costs, not how sure it is."""

    weights: Floats = field(default_factory=lambda: np.zeros(0))

    def take(self, rows: Rows) -> WeightedTable:
        taken = super().take(rows)
        assert isinstance(taken, WeightedTable)
        return replace(taken, weights=items_at(self.weights, rows))


def weighted(table: Table, sample_weights: Floats, costs: Floats) -> Table:
    """The table without the rows of no weight. Small whole `sample_weights` repeat their rows.

    `costs` multiply the weights, and never repeat a row.
    """
    rows = np.flatnonzero((sample_weights > 0) & (costs > 0))
    own = sample_weights[rows]
    if (own == np.floor(own)).all() and own.max() < 2**53:
        copies = own.astype(np.int64)
        copies //= np.gcd.reduce(copies)
        if copies.mean() <= MAX_MEAN_REPEATS:
            rows = rows.repeat(copies)
            own = np.ones(len(rows))
    weights = own / own.max() * (costs[rows] / costs.max())
    table = table.take(rows)
    if weights.min() == weights.max():
        return table
    parts = {it.name: getattr(table, it.name) for it in fields(Table) if it.init}
    return WeightedTable(**parts, weights=np.maximum(weights / weights.mean(), 1e-9))


def weights_of(table: Table, rows: Mask | slice = slice(None)) -> Floats | None:
    return table.weights[rows] if isinstance(table, WeightedTable) else None


def printed_weight(count: float) -> Number:
    """A sum of weights, as a leaf prints it."""
    return number(round(float(count), 2))


def design_effect(weights: Floats | None) -> float:
    """By what factor unequal weights shrink the effective number of rows (Kish 1965)."""
    return 1.0 if weights is None else float(len(weights) * (weights @ weights) / weights.sum() ** 2)


def representative_rows(table: Table, classes: Ints, max_rows: int, min_of_a_class: int) -> tuple[Ints, float]:
    """Rows for a search that counts each once, and how many of them carry the evidence of one independent row.

    Weighted rows are drawn in proportion to their weights. Of more than `max_rows` plain rows there is a seeded sample,
    in which a rare class keeps `min_of_a_class` rows, or all that it has.
    """
    if (weights := weights_of(table)) is not None:
        count = min(max_rows, max(_MIN_DRAWS, _DRAWS_PER_ROW * len(table)))
        order = np.argsort(classes, kind="stable")
        ends = weights[order].cumsum()
        rows = order[ends.searchsorted((np.arange(count) + 0.5) * (ends[-1] / count))]
        copies = np.bincount(rows, minlength=len(table))
        by_class = np.bincount(classes, copies**2) / np.maximum(np.bincount(classes, copies), 1)
        return np.sort(rows), float(by_class.max())
    if len(table) <= max_rows:
        return np.arange(len(table)), _copies_per_row(table)
    random = np.random.default_rng(0)
    is_drawn = np.zeros(len(table), bool)
    is_drawn[random.choice(len(table), max_rows, replace=False)] = True
    counts = np.bincount(classes)
    drawn = np.bincount(classes[is_drawn], minlength=len(counts))
    missing = np.minimum(counts, min(min_of_a_class, max_rows // len(counts))) - drawn
    for code in np.flatnonzero(missing > 0).tolist():
        is_drawn[random.choice(np.flatnonzero((classes == code) & ~is_drawn), missing[code], replace=False)] = True
    return np.flatnonzero(is_drawn), _copies_per_row(table.take(is_drawn))


def _copies_per_row(table: Table) -> float:
    copies = repeated_rows(table)
    return 1 if copies is None else _usual_copies(copies)


def _usual_copies(copies: Ints) -> float:
    """The mean number of copies of a row, where one row with very many, such as a blank one, counts for little."""
    sizes = np.unique(copies, return_counts=True)[1]
    return float(np.minimum(sizes, 2 * np.median(sizes)).mean())


def repeated_rows(table: Table) -> Ints | None:
    """A number for each row that it shares with its copies, if there are enough of those to mislead a learner."""
    copies = copies_in(table)
    return copies if copies is not None and _usual_copies(copies) >= _MISLEADING_COPIES else None
