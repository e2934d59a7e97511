"""The best split of each feature at each node of a batch, and the best of those for each node."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from conceptlearn.learners.trees.histograms import (
    Histograms,
    Impurity,
    Tally,
    first_best,
    run_lengths,
    running_sums,
    times_log,
)
from conceptlearn.matching.arrays import Floats, Ints, Mask, run_starts


class BestSplits:
    """Holds each segment's best split so far, as the `branch` of each of its cells.

    A split on values is charged for the choice that it had, at `price` a bit, so that a column with many does
    not win by luck. `scores` are after that charge, and `gains` before.
    """

    def __init__(self, cells: Histograms, totals: Tally, impurity: Impurity, price: Floats) -> None:
        self.cells, self.totals, self.impurity, self.price = cells, totals, impurity, price
        self.starts = run_starts(cells.segments)
        self.lengths = run_lengths(self.starts, len(cells.segments))
        self.parent_impurity = impurity(totals)
        self.scores, self.gains = np.full(len(self.starts), -np.inf), np.zeros(len(self.starts))
        self.is_threshold = np.zeros(len(self.starts), bool)
        self.branch = np.zeros(len(cells.segments), np.int64)

    def thresholds(self, segments: Mask) -> None:
        """The unknown values go with the low ones, with the high ones, or alone."""
        self._try_splits(segments, self._cells_in(segments), 0, is_threshold=True)
        if (segments := segments & (self.cells.bins[self.starts] == 0) & (self.lengths > 2)).any():
            self._try_splits(segments, self._ordered(segments, self.cells.bins == 0), 0, is_threshold=True)

    def single_values(self, segments: Mask) -> None:
        self._try_splits(segments, self._cells_in(segments), np.log2(self.lengths) * (self.lengths > 2), is_single=True)

    def value_sets(self, segments: Mask, classes_to_order_by: int) -> None:
        """The best set is a run of the values in order of their mean (Breiman et al. 1984), or of a class's share."""
        if not (segments := segments & (self.lengths > 3)).any():
            return
        tally, rows = self.cells.tally, self.impurity.rows(self.cells.tally)
        if self.impurity.is_numeric or len(tally) == 2:
            shares = [tally[1]]
        else:
            commonest = np.argsort(-self.totals, axis=0, kind="stable")[:classes_to_order_by]
            shares = list(np.take_along_axis(tally, commonest.repeat(self.lengths, axis=1), axis=0))
        for share in shares:
            self._try_splits(segments, self._ordered(segments, share / rows), self.lengths - 1.0)

    def every_value(self, segments: Mask) -> None:
        gains = self.parent_impurity - np.add.reduceat(self.impurity(self.cells.tally), self.starts)
        segments = segments & (self.lengths > 1)
        self.gains[segments] = gains[segments]
        self.scores[segments] = (gains - self.price * (self.lengths - 2))[segments]
        cells = self._cells_in(segments)
        self.branch[cells] = cells - self.starts[self.cells.segments[cells]]

    def merits(self, slots: int) -> Floats:
        """A line for each node. By ratio, only splits of at least average gain compete (C4.5, Quinlan 1993)."""
        scores = self.scores.reshape(-1, slots)
        if self.impurity.criterion != "ratio" or self.impurity.is_numeric:
            return scores
        is_split = scores > -np.inf
        mean = np.where(is_split, scores, 0).sum(axis=1) / np.maximum(is_split.sum(axis=1), 1)
        return np.where(scores >= mean[:, None] - 1e-9, scores / self.split_information().reshape(-1, slots), -np.inf)

    def split_information(self) -> Floats:
        """The gain ratio's divisor: the bits that it takes to say which branch each row takes."""
        places = self.starts[self.cells.segments] + self.branch
        sizes = np.bincount(places, self.impurity.rows(self.cells.tally), len(places))
        rows = self.impurity.rows(self.totals)
        bits = times_log(rows) - np.add.reduceat(times_log(sizes), self.starts)
        return np.asarray(np.maximum(bits, 1e-9))

    def _cells_in(self, segments: Mask) -> Ints:
        return segments.repeat(self.lengths).nonzero()[0]

    def _ordered(self, segments: Mask, keys: Floats | Mask) -> Ints:
        cells = self._cells_in(segments)
        return cells[np.lexsort((keys[cells], self.cells.segments[cells]))]

    def _try_splits(
        self, segments: Mask, cells: Ints, bits: ArrayLike, is_single: bool = False, is_threshold: bool = False
    ) -> None:
        """Try each of the cells against the rest: alone, or with those before it."""
        if not len(cells):
            return
        own = segments.nonzero()[0]
        lengths = self.lengths[own]
        ends = lengths.cumsum()
        starts = ends - lengths
        left = self.cells.tally.take(cells, axis=1)
        left = left if is_single else running_sums(left, starts, lengths)
        kept = -self.impurity(left) - self.impurity(self.totals[:, own].repeat(lengths, axis=1) - left)
        kept[ends[lengths == 1] - 1 if is_single else ends - 1] = -np.inf
        best = first_best(kept, starts, lengths)
        gains = self.parent_impurity[own] + kept[best]
        scores = gains - np.multiply(self.price, bits)[own]
        wins = scores > self.scores[own] + 1e-10
        self.scores[own[wins]], self.gains[own[wins]] = scores[wins], gains[wins]
        self.is_threshold[own[wins]] = is_threshold
        beyond = np.arange(len(cells)) - best.repeat(lengths)
        changed = wins.repeat(lengths)
        self.branch[cells[changed]] = (beyond != 0 if is_single else beyond > 0)[changed]
