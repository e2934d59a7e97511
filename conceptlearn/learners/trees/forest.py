"""A random forest (Breiman 2001): trees on resampled rows, whose nodes each see a few of the features."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from math import ceil, sqrt
from typing import Any, ClassVar, NamedTuple

import numpy as np

from conceptlearn.core.decision import Decision, Leaf
from conceptlearn.core.errors import InputError
from conceptlearn.core.table import Table
from conceptlearn.hypotheses.base import Statements
from conceptlearn.hypotheses.forest import Forest, importances_in
from conceptlearn.learners.base import Fit, LearningTask
from conceptlearn.learners.decision_learner import background_features
from conceptlearn.learners.trees.binning import BinnedTable, binned
from conceptlearn.learners.trees.induction import Grower
from conceptlearn.learners.trees.learner import TreeLearner
from conceptlearn.learners.trees.nodes import Nodes
from conceptlearn.learners.trees.pruning import pruned
from conceptlearn.learners.trees.settings import TreeSettings
from conceptlearn.learners.trees.to_decision import Writer
from conceptlearn.learners.trees.tree import class_leaves
from conceptlearn.matching.arrays import Floats, Ints
from conceptlearn.parallel import is_parallel, parallel_map
from conceptlearn.search.budget import Budget
from conceptlearn.search.thresholds import rounded
from conceptlearn.search.trace import Step

_ROWS_AT_A_TIME = 200_000
_ROWS_A_SPLIT = 8000
"""A node needs one more row to be split for each so many of the table's."""
_MANY_ROWS = 1_000_000
"""With so many in all the trees' samples, the workers are started at once."""


class RandomForest(TreeLearner):
    method = "forest"
    tags = replace(TreeLearner.tags, obeys_bias=False)
    options: ClassVar[Mapping[str, Any]] = {
        "trees": 100,
        "features": 0,
        "criterion": ("gain", "ratio", "gini"),
        "depth": 0,
    }

    def check_options(self) -> None:
        if self.chosen["trees"] < 1:
            raise InputError(f"a forest needs 1 tree or more, not {self.chosen['trees']}")

    def restore(self, task: LearningTask, saved: Statements) -> Forest:
        return Forest(task.concept, task.target, saved.decisions, importances_in(saved.settings))

    def fit_rows(self, task: LearningTask, table: Table, budget: Budget) -> Fit:
        return self._grow(task, binned(table, background_features(task, table, budget)), budget)

    def _grow(self, task: LearningTask, data: BinnedTable, budget: Budget) -> Fit:
        trees: list[Decision] = []
        gains = np.zeros(len(data.features))
        # A deadline cannot travel, so a forest that is spread looks at the clock only between batches.
        shared = data, Budget() if is_parallel(self.jobs) else budget
        is_large = len(data) * self.chosen["trees"] >= _MANY_ROWS
        with closing(
            parallel_map(_grow_batch, shared, self._bootstrap_samples(data), self.jobs, is_large=is_large)
        ) as batches:
            for batch in batches:
                np.add.at(gains, batch.features, batch.gains)
                trees += batch.trees
                for sentence in batch.limits:
                    budget.cut_short(sentence)
                budget.tell(f"{len(trees)} trees")
                if budget.is_spent:
                    break
        shares: defaultdict[str, float] = defaultdict(float)
        for feature, share in zip(data.features, (gains / (gains.sum() or 1)).tolist(), strict=True):
            shares[feature.name] += share
        importances = {name: round(shares[name], 4) for name in sorted(shares, key=lambda name: -shares[name])}
        steps = [
            Step("grow", None, f"tree {at} has {it.leaves:,} leaves")
            for at, it in enumerate(trees, 1)
            if task.is_traced
        ]
        return Fit(Forest(task.concept, task.target, trees, importances), steps)

    def _bootstrap_samples(self, data: BinnedTable) -> Iterator[tuple[Ints, TreeSettings]]:
        """Samples of the rows, for as many trees at a time as is quick."""
        count, width = self.chosen["trees"], len(data.features)
        features = self.chosen["features"] or ceil(sqrt(width) if data.classes else width / 2)
        settings = TreeSettings(self.chosen["criterion"], prune=False, depth=self.chosen["depth"], features=features)
        random, together = np.random.default_rng(abs(self.seed)), 1 + _ROWS_AT_A_TIME // len(data)
        for done in range(0, count, together):
            samples = np.sort(random.integers(len(data), size=(min(together, count - done), len(data))))
            yield samples, replace(settings, seed=int(random.integers(2**32)))


class _TreeBatch(NamedTuple):
    """Trees that were grown together, with the feature and the gain of each split."""

    trees: list[Decision]
    features: Ints
    gains: Floats
    limits: list[str]


def _grow_batch(shared: tuple[BinnedTable, Budget], job: tuple[Ints, TreeSettings]) -> _TreeBatch:
    (data, budget), (samples, settings) = shared, job
    least_rows = (2 if data.classes else 4) + len(data) // _ROWS_A_SPLIT
    nodes = Grower(data, settings, least_rows, budget=budget).grown(list(samples))
    # A split that leaves every vote as it is need not be written.
    is_written = pruned(nodes, nodes.errors, nodes.errors, np.zeros(1)).is_split[:, 0]
    writer = Writer(data, nodes, is_written, (class_leaves if data.classes else _means)(data, nodes), settings)
    trees, is_split = list(map(writer.decision, range(nodes.levels[1]))), nodes.splits.branches > 0
    limits = [*budget.limits, *writer.limits(trees)]
    return _TreeBatch(trees, nodes.splits.feature[is_split], np.maximum(nodes.splits.gain[is_split], 0), limits)


def _means(data: BinnedTable, nodes: Nodes) -> Callable[[int], Leaf]:
    means = (data.centre + data.scale * nodes.tally[1] / nodes.rows).tolist()
    rows = nodes.rows.astype(np.int64).tolist()
    return lambda node: Leaf(rounded(means[node], data.scale * 1e-7), rows[node])
