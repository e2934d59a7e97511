"""The nodes of one or more trees, as arrays. They are numbered level by level, so siblings stand together."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from conceptlearn.learners.trees.binning import BinnedTable
from conceptlearn.learners.trees.histograms import Tally
from conceptlearn.matching.arrays import Floats, Ints


class Splits(NamedTuple):
    """How some nodes send their rows on.

    A threshold lies between `low` and `high`, which are NaN for any other split. Each of `keys` is a node's number
    times the width, plus a bin that it saw; `branch` is the way of that bin. A threshold has a key only for unknowns.
    """

    feature: Ints
    branches: Ints
    low: Floats
    high: Floats
    gain: Floats
    keys: Ints
    branch: Ints

    @classmethod
    def none(cls, count: int) -> Splits:
        feature, branches, no_keys = np.zeros(count, np.int64), np.zeros(count, np.int64), np.zeros(0, np.int64)
        return cls(feature, branches, np.full(count, np.nan), np.full(count, np.nan), np.zeros(count), no_keys, no_keys)

    def ways(self, data: BinnedTable, rows: Ints, nodes: Ints) -> Ints:
        """The branch that each row takes at its node, or -1 if the node never saw its value."""
        features, cuts = self.feature[nodes], (self.low / 2 + self.high / 2)
        cuts = np.where((cuts < self.high) & (cuts >= self.low), cuts, self.low)[nodes]
        bins = data.bins[rows, features]
        is_compared = (bins > 0) & ~np.isnan(cuts)
        ways = np.full(len(rows), -1)
        if is_compared.any():
            ways[is_compared] = (data.amounts[data.line_of[features], rows] > cuts)[is_compared]
        if len(self.keys) and len(rest := (~is_compared).nonzero()[0]):
            keys = nodes[rest] * data.width + bins[rest]
            places = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
            ways[rest] = np.where(self.keys[places] == keys, self.branch[places], -1)
        return np.where(self.branches[nodes] == 1, 0, ways)


@dataclass(frozen=True, eq=False)
class Nodes:
    """`levels` has the first node of each level, and the number of nodes. The first level is the roots.

    `errors` are a node's as a leaf: wrong rows, or the squared error. A node with one branch found no split among
    the features that it drew. `merits` are each feature's at each node, if they were asked for.
    """

    splits: Splits
    tally: Tally
    errors: Floats
    levels: list[int]
    merits: dict[int, Floats] = field(default_factory=dict)
    is_numeric: bool = False

    def __len__(self) -> int:
        return self.levels[-1]

    @cached_property
    def rows(self) -> Tally:
        """How many rows each has or, if they are weighted, how much they weigh."""
        return np.asarray(self.tally[0] if self.is_numeric else self.tally.sum(axis=0))

    @cached_property
    def first_child(self) -> Ints:
        return np.asarray(self.splits.branches.cumsum() - self.splits.branches + self.levels[1])

    @cached_property
    def parent(self) -> Ints:
        return np.concatenate([np.full(self.levels[1], -1), np.arange(len(self)).repeat(self.splits.branches)])

    @cached_property
    def largest_child(self) -> Ints:
        """The last, among equals."""
        largest = np.zeros(len(self), np.int64)
        order = np.lexsort((self.rows, self.parent))[self.levels[1] :]
        last = order[self.splits.branches.cumsum()[self.splits.branches > 0] - 1]
        largest[self.parent[last]] = last
        return largest

    @cached_property
    def majority(self) -> Ints:
        """Each node's commonest class. A tie goes to the table's commoner one, then to the positive one."""
        return np.asarray(self.tally.argmax(axis=0))

    def inner(self, level: int) -> Ints:
        """The nodes of a level that have children."""
        start, stop = self.levels[level : level + 2]
        return start + self.splits.branches[start:stop].nonzero()[0]

    def visits(self, data: BinnedTable, rows: Ints, nodes: Ints) -> list[tuple[Ints, Ints]]:
        """Level by level, the rows that are still on their way down from these nodes, and where they are."""
        levels = []
        while len(rows):
            levels.append((rows, nodes))
            goes_on = self.splits.branches[nodes] > 0
            rows, nodes = rows[goes_on], nodes[goes_on]
            ways = self.splits.ways(data, rows, nodes)
            nodes = np.where(ways < 0, self.largest_child[nodes], self.first_child[nodes] + ways)
        return levels
