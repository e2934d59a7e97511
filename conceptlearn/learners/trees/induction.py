"""Top-down induction of decision trees (ID3, Quinlan 1986; CART, Breiman et al. 1984), from histograms.

Trees grow level by level, and the nodes of a level, of all the trees, are split together.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.learners.trees.binning import BinnedTable
from conceptlearn.learners.trees.histograms import (
    Impurity,
    Tally,
    first_best,
    histograms_of,
    run_lengths,
    running_sums,
    tallied,
)
from conceptlearn.learners.trees.nodes import Nodes, Splits
from conceptlearn.learners.trees.settings import TreeSettings
from conceptlearn.learners.trees.splits import BestSplits
from conceptlearn.matching.arrays import Floats, Ints, Mask, run_starts
from conceptlearn.search.budget import Budget

MAX_LEVELS = 2000
_MAX_DRAWS = 6
"""How often a forest's node draws other features, when those that it drew give no split."""
_ENTRIES_PER_BATCH = 400_000
"""Rows times features times classes: few enough to stay in the processor's cache."""


@dataclass
class Grower:
    """A node is split while it has at least `min_rows` rows, and some error."""

    data: BinnedTable
    settings: TreeSettings
    min_rows: int = 2
    keeps_merits: bool = False
    budget: Budget = field(default_factory=Budget)

    def __post_init__(self) -> None:
        self._impurity = Impurity(self.settings.criterion, not self.data.classes, len(self.data))
        self._random = np.random.default_rng(abs(self.settings.seed))
        self._slots = min(self.settings.features or len(self.data.features), len(self.data.features))

    def grown(self, samples: Sequence[Ints]) -> Nodes:
        """A tree for each sample of the rows."""
        data, rows = self.data, np.concatenate(samples)
        nodes = np.arange(len(samples)).repeat([len(sample) for sample in samples])
        levels, draws, depths = [0, len(samples)], np.zeros(len(samples), np.int64), np.zeros(len(samples), np.int64)
        grown_levels: list[tuple[Splits, Tally, Floats]] = []
        merits: dict[int, Floats] = {}
        while count := levels[-1] - levels[-2]:
            tally, errors = self._tally_and_errors(rows, nodes, count)
            rows_held = self._impurity.rows(tally) if data.weights is None else np.bincount(nodes, minlength=count)
            is_open = (errors > 0) & (rows_held >= self.min_rows)
            if not self.settings.depth and (is_open & (depths >= MAX_LEVELS)).any():
                self.budget.cut_short(f"A path reached the limit of {MAX_LEVELS:,} splits. --set depth=N allows more.")
            is_open &= depths < (self.settings.depth or MAX_LEVELS)
            is_open &= self._slots > 0 and (len(levels) == 2 or not self.budget.is_spent)
            rows, nodes = rows[stays := is_open[nodes]], nodes[stays]
            splits, traced = self._split_level(rows, nodes, errors)
            merits |= {levels[-2] + node: line for node, line in traced.items()}
            if self._slots < len(data.features):
                splits.branches[is_open & (splits.branches == 0) & (draws < _MAX_DRAWS)] = 1
            grown_levels.append((splits._replace(keys=splits.keys + levels[-2] * data.width), tally, errors))
            rows, nodes = self._descended(splits, rows, nodes)
            draws = ((draws + 1) * (splits.branches == 1)).repeat(splits.branches)
            depths = (depths + (splits.branches > 1)).repeat(splits.branches)
            levels.append(levels[-1] + len(draws))
        every, tallies, all_errors = zip(*grown_levels, strict=True)
        joined = Splits(*map(np.concatenate, zip(*every, strict=True)))
        return Nodes(joined, np.hstack(tallies), np.concatenate(all_errors), levels[:-1], merits, not data.classes)

    def _tally_and_errors(self, rows: Ints, nodes: Ints, count: int) -> tuple[Tally, Floats]:
        goal, weights = self.data.goal[rows], self.data.weights_at(rows)
        tally = tallied(nodes, count, goal, len(self.data.classes), weights)
        if self.data.classes:
            return tally, (tally.sum(axis=0) - tally.max(axis=0)).astype(float)
        squares = (goal - (tally[1] / tally[0])[nodes]) ** 2
        errors = np.bincount(nodes, squares if weights is None else squares * weights, count)
        return tally, np.where(errors > 1e-24 * tally[0], errors, 0)

    def _descended(self, splits: Splits, rows: Ints, nodes: Ints) -> tuple[Ints, Ints]:
        rows, nodes = rows[goes_on := splits.branches[nodes] > 0], nodes[goes_on]
        if not len(rows):
            return rows, nodes
        nodes = (splits.branches.cumsum() - splits.branches)[nodes] + splits.ways(self.data, rows, nodes)
        # Short integers are sorted by radix.
        order = np.argsort(nodes.astype(np.min_scalar_type(nodes.max())), kind="stable")
        return rows[order], nodes[order]

    def _split_level(self, rows: Ints, nodes: Ints, errors: Floats) -> tuple[Splits, dict[int, Floats]]:
        level = Splits.none(len(errors))
        merits: dict[int, Floats] = {}
        keys, branch = [level.keys], [level.branch]
        for part, own, places in self._batches(nodes):
            splits, traced = self._split_batch(rows[part], places, errors[own])
            for whole, piece in zip(level[:5], splits[:5], strict=True):
                whole[own] = piece
            at, bins = np.divmod(splits.keys, self.data.width)
            keys.append(own[at] * self.data.width + bins)
            branch.append(splits.branch)
            merits |= dict(zip(own.tolist(), traced, strict=False))
        return level._replace(keys=np.concatenate(keys), branch=np.concatenate(branch)), merits

    def _batches(self, nodes: Ints) -> Iterator[tuple[slice, Ints, Ints]]:
        """Runs of whole nodes: their rows, their numbers, and each row's place among them."""
        if not len(nodes):
            return
        starts = run_starts(nodes)
        lengths = run_lengths(starts, len(nodes))
        max_rows = 1 + _ENTRIES_PER_BATCH // (self._slots * min(max(len(self.data.classes), 2), 8))
        for first, stop in pairwise([*run_starts(starts // max_rows).tolist(), len(starts)]):
            part = slice(starts[first], starts[stop - 1] + lengths[stop - 1])
            yield part, nodes[starts[first:stop]], np.arange(stop - first).repeat(lengths[first:stop])

    def _split_batch(self, rows: Ints, nodes: Ints, errors: Floats) -> tuple[Splits, Sequence[Floats]]:
        data, count, slots = self.data, len(errors), self._slots
        goal, totals = self._local_goal(rows, nodes, count)
        if slots < len(data.features):
            features = self._random.random((count, len(data.features))).argsort(axis=1)[:, :slots]
            bins = data.bins[rows[:, None], features[nodes]]
        else:
            features, bins = np.arange(slots)[None].repeat(count, axis=0), data.bins.take(rows, axis=0)
        cells = histograms_of(bins, nodes, goal, len(totals) if data.classes else 0, data.width, data.weights_at(rows))
        best = BestSplits(
            cells, totals.repeat(slots, axis=1), self._impurity, self._price(totals, errors).repeat(slots)
        )
        self._search_splits(best, features.ravel())
        merits = best.merits(slots).ravel()
        winners = first_best(merits, np.arange(count) * slots, np.full(count, slots))
        is_split, feature = merits[winners] > -np.inf, features.ravel()[winners]
        is_winner = np.zeros(len(merits), bool)
        is_winner[winners[is_split]] = True
        own = is_winner.repeat(best.lengths).nonzero()[0]
        at, own_bins, branch = cells.segments[own] // slots, cells.bins[own], best.branch[own]
        splits = Splits.none(count)._replace(feature=feature, gain=best.gains[winners])
        np.maximum.at(splits.branches, at, branch + 1)
        is_compared = best.is_threshold[winners][at] & (own_bins > 0)
        # The bins on each side of a threshold. If one is missing, the unknown values stand alone.
        edges = np.zeros(count, np.int64), np.full(count, data.width)
        np.maximum.at(edges[0], at[is_low := is_compared & (branch == 0)], own_bins[is_low])
        np.minimum.at(edges[1], at[is_high := is_compared & (branch == 1)], own_bins[is_high])
        if (is_cut := (edges[0] > 0) & (edges[1] < data.width)).any():
            is_settled_left = (branch == 0) & (own_bins != edges[0][at])
            settled_left = np.array(
                [np.bincount(at, line[own] * is_settled_left, count) for line in cells.tally], totals.dtype
            )
            row_bins = data.bins[rows, feature[nodes]]
            near = is_cut[nodes] & ((row_bins == edges[0][nodes]) | (row_bins == edges[1][nodes]))
            self._place_thresholds(splits, rows[near], nodes[near], goal[near], settled_left, totals)
        is_kept = ~(is_compared & is_cut[at])
        splits = splits._replace(keys=(at * data.width + own_bins)[is_kept], branch=branch[is_kept])
        return splits, list(self._traced_merits(best).reshape(count, slots)) if self.keeps_merits else []

    def _local_goal(self, rows: Ints, nodes: Ints, count: int) -> tuple[NDArray[Any], Tally]:
        """The goal and its tally. Each node numbers only its own classes, or measures from its own mean."""
        goal, classes = self.data.goal[rows], len(self.data.classes)
        weights = self.data.weights_at(rows)
        totals = tallied(nodes, count, goal, classes, weights)
        if classes in (1, 2):
            return goal, totals
        if classes:
            goal = ((totals > 0).cumsum(axis=0) - 1)[goal, nodes]
            return goal, tallied(nodes, count, goal, int(goal.max()) + 1, weights)
        goal = goal - (totals[1] / totals[0])[nodes]
        return goal, tallied(nodes, count, goal, 0, weights)

    def _price(self, totals: Tally, errors: Floats) -> Floats:
        """What a bit is worth at each node, in the units of the impurity."""
        if not self.settings.prune:
            return np.zeros(len(errors))
        if not self.data.classes:
            return np.asarray(errors / totals[0] * self.settings.tuning.variance_per_bit)
        per_bit = self._impurity(totals) / np.maximum(self._impurity.entropy(totals), 1e-12)
        return per_bit * self.settings.tuning.choice_price

    def _search_splits(self, best: BestSplits, features: Ints) -> None:
        is_ordered: Mask = self.data.is_ordered[features]
        best.thresholds(is_ordered)
        if self.settings.split == "values":
            best.every_value(~is_ordered)
        elif (is_nominal := self.data.is_nominal[features]).any():
            best.single_values(is_nominal)
            best.value_sets(~is_ordered, self.settings.tuning.classes_to_order_by)
        best.scores -= best.price * self.data.code_lengths[features]

    def _place_thresholds(
        self, splits: Splits, rows: Ints, nodes: Ints, goal: NDArray[Any], settled_left: Tally, totals: Tally
    ) -> None:
        """A bin may hold many amounts, so the exact place is sought among the rows of the two beside the cut."""
        amounts = self.data.amounts[self.data.line_of[splits.feature[nodes]], rows]
        order = np.lexsort((amounts, nodes))
        amounts, is_new = amounts[order], np.ones(len(rows), bool)
        is_new[1:] = (amounts[1:] != amounts[:-1]) | (nodes[1:] != nodes[:-1])
        amounts, nodes = amounts[is_new], nodes[is_new]
        classes, weights = len(totals) if self.data.classes else 0, self.data.weights_at(rows[order])
        tally = tallied(is_new.cumsum() - 1, len(nodes), goal[order], classes, weights)
        starts = run_starts(nodes)
        lengths = run_lengths(starts, len(nodes))
        left = running_sums(tally, starts, lengths) + settled_left[:, nodes]
        kept = -self._impurity(left) - self._impurity(totals[:, nodes] - left)
        kept[starts + lengths - 1] = -np.inf
        best = first_best(kept, starts, lengths)
        splits.low[nodes[best]], splits.high[nodes[best]] = amounts[best], amounts[best + 1]

    def _traced_merits(self, best: BestSplits) -> Floats:
        """The gains as textbooks give them: for one row, or as a ratio."""
        is_ratio = self.settings.criterion == "ratio" and self.data.classes
        gains = best.gains / (best.split_information() if is_ratio else self._impurity.rows(best.totals))
        return np.where(best.scores > -np.inf, np.maximum(gains, 0), np.nan)
