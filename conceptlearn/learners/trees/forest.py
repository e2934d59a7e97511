"""A random forest (Breiman 2001): trees on resampled rows, whose nodes each see a few of the features."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from math import ceil, sqrt
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.decision import Decision, Leaf
from conceptlearn.core.errors import InputError
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.table import Table
from conceptlearn.core.terms import Term, number
from conceptlearn.core.verdict import Verdict
from conceptlearn.learners.base import Start
from conceptlearn.learners.trees.binning import BinnedTable
from conceptlearn.learners.trees.induction import Grower
from conceptlearn.learners.trees.learner import TreeLearner
from conceptlearn.learners.trees.nodes import Nodes
from conceptlearn.learners.trees.pruning import pruned
from conceptlearn.learners.trees.settings import TreeSettings
from conceptlearn.learners.trees.to_decision import Writer
from conceptlearn.learners.trees.tree import class_leaves
from conceptlearn.matching import decisions
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.index import Index
from conceptlearn.parallel import is_parallel, parallel_map
from conceptlearn.search.budget import Budget
from conceptlearn.search.thresholds import rounded
from conceptlearn.search.trace import Step

_ROWS_AT_A_TIME = 200_000
_ROWS_A_SPLIT = 8000
"""A node needs one more row to be split for each so many of the table's."""
_MANY_ROWS = 1_000_000
"""With so many in all the trees' samples, the workers are started at once."""
_MAX_SHOWN = 20
_IMPORTANCE = "importance of "
"""How a saved model's settings name a feature's share."""


class Forest(TreeLearner):
    method = "forest"
    prints_definition = False
    options: ClassVar[Mapping[str, Any]] = {
        "trees": 100,
        "features": 0,
        "criterion": ("gain", "ratio", "gini"),
        "depth": 0,
    }

    def __init__(self, start: Start) -> None:
        super().__init__(start)
        if self.chosen["trees"] < 1:
            raise InputError(f"a forest needs 1 tree or more, not {self.chosen['trees']}")
        self.importances: dict[str, float] = {
            name.removeprefix(_IMPORTANCE): share
            for name, share in start.settings.items()
            if name.startswith(_IMPORTANCE) and isinstance(share, int | float)
        }
        """Each feature's share of the gain of all the splits, largest first."""
        self._ballots: _Ballots | None = None

    @property
    def settings(self) -> Mapping[str, Term]:
        return {**super().settings, **{_IMPORTANCE + name: number(it) for name, it in self.importances.items()}}

    def report(self) -> dict[str, object]:
        return {"trees": len(self.decisions), "importances": self.importances}

    def _grown(self, data: BinnedTable) -> list[Decision]:
        trees: list[Decision] = []
        gains = np.zeros(len(data.features))
        # A deadline cannot travel, so a forest that is spread looks at the clock only between groves.
        shared = data, Budget() if is_parallel(self.jobs) else self.budget
        is_large = len(data) * self.chosen["trees"] >= _MANY_ROWS
        with closing(parallel_map(_grove, shared, self._sowings(data), self.jobs, is_large=is_large)) as groves:
            for grove in groves:
                np.add.at(gains, grove.features, grove.gains)
                trees += grove.trees
                for sentence in grove.limits:
                    self.budget.cut_short(sentence)
                self.budget.tell(f"{len(trees)} trees")
                if self.budget.is_spent:
                    break
        shares: defaultdict[str, float] = defaultdict(float)
        for feature, share in zip(data.features, (gains / (gains.sum() or 1)).tolist(), strict=True):
            shares[feature.name] += share
        self.importances = {name: round(shares[name], 4) for name in sorted(shares, key=lambda name: -shares[name])}
        if self.is_tracing:
            self.trace += [Step("grow", None, f"tree {at} has {it.leaves:,} leaves") for at, it in enumerate(trees, 1)]
        return trees

    def _with_pockets(self, trees: list[Decision], table: Table) -> list[Decision]:
        return trees

    def _sowings(self, data: BinnedTable) -> Iterator[tuple[Ints, TreeSettings]]:
        """Samples of the rows, for as many trees at a time as is quick."""
        count, width = self.chosen["trees"], len(data.features)
        features = self.chosen["features"] or ceil(sqrt(width) if data.classes else width / 2)
        settings = TreeSettings(self.chosen["criterion"], prune=False, depth=self.chosen["depth"], features=features)
        random, together = np.random.default_rng(abs(self.seed)), 1 + _ROWS_AT_A_TIME // len(data)
        for done in range(0, count, together):
            samples = np.sort(random.integers(len(data), size=(min(together, count - done), len(data))))
            yield samples, replace(settings, seed=int(random.integers(2**32)))

    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]:
        if not self.decisions:
            return super().outcomes(index, among)
        if self.target and not self.target.classes:
            return self._amounts(index, among)[0]
        classes, votes = self._votes(index, among)
        return np.asarray(np.array(classes, object)[votes.argmax(axis=1)])

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        asked, count = np.flatnonzero(among).tolist() if self.decisions else [], len(self.decisions)
        if self.target and not self.target.classes and asked:
            mean, low, high = (line.tolist() for line in self._amounts(index, among))
            reason = f"the mean of {count} trees, which say from {{:.6g}} to {{:.6g}}"
            return {at: Verdict(None, number(mean[at]), reason.format(low[at], high[at])) for at in asked}
        classes, votes = self._votes(index, among)
        found = {}
        for at in asked:
            first, *others = (it for it in np.argsort(-votes[at], kind="stable")[:3] if votes[at, it])
            reason = f"{votes[at, first]} of {count} trees vote for {spell_name(classes[first])}"
            reason += "".join(f", {votes[at, other]} for {spell_name(classes[other])}" for other in others)
            found[at] = Verdict(decisions.answer_for(classes[first], self.aim), classes[first], reason)
        return found

    def _votes(self, index: Index, among: Mask | None) -> tuple[list[str], Ints]:
        """A line for each example. The classes come commonest first, which settles a tie."""
        if self._ballots is None or self._ballots.trees is not self.decisions:
            places = {name: at for at, name in enumerate(self.aim.classes)}
            said = [[places.setdefault(str(it.value), len(places)) for it in tree.outcomes] for tree in self.decisions]
            self._ballots = _Ballots(self.decisions, list(places), list(map(np.array, said)))
        trees, classes, ballots = self._ballots
        votes = np.zeros((index.size, len(classes)), np.int64)
        for ballot, leaves in zip(ballots, decisions.leaves_in(index, trees, among), strict=True):
            votes[np.arange(index.size), ballot[leaves]] += 1
        return classes, votes

    def _amounts(self, index: Index, among: Mask | None) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The mean, the least and the most that the trees say."""
        said = np.array([decisions.outcomes(index, tree, among).predictions for tree in self.decisions])
        low, high = said.min(axis=0), said.max(axis=0)
        return np.clip((said / len(said)).sum(axis=0), low, high), low, high

    def __str__(self) -> str:
        if not self.decisions:
            return super().__str__()
        shown = list(self.importances.items())[:_MAX_SHOWN]
        lines = [f"{len(self.decisions):,} trees with {self.size:,} leaves vote on {spell_name(self.concept)}."]
        lines += ["Each feature's share of the gain:"] * bool(self.importances)
        lines += [f"  {share:6.1%}  {' '.join(name.splitlines())}" for name, share in shown]
        lines += [f"  and {len(self.importances) - _MAX_SHOWN:,} more"] * (len(self.importances) > _MAX_SHOWN)
        return "\n".join(f"# {line}" for line in lines)


class _Ballots(NamedTuple):
    """For each of the trees, the place among the classes of each leaf's."""

    trees: list[Decision]
    classes: list[str]
    places: list[Ints]


class _Grove(NamedTuple):
    """Trees that were grown together, with the feature and the gain of each split."""

    trees: list[Decision]
    features: Ints
    gains: Floats
    limits: list[str]


def _grove(shared: tuple[BinnedTable, Budget], sowing: tuple[Ints, TreeSettings]) -> _Grove:
    (data, budget), (samples, settings) = shared, sowing
    least_rows = (2 if data.classes else 4) + len(data) // _ROWS_A_SPLIT
    nodes = Grower(data, settings, least_rows, budget=budget).grown(list(samples))
    # A split that leaves every vote as it is need not be written.
    is_written = pruned(nodes, nodes.errors, nodes.errors, np.zeros(1)).is_split[:, 0]
    writer = Writer(data, nodes, is_written, (class_leaves if data.classes else _means)(data, nodes), settings)
    trees, is_split = list(map(writer.decision, range(nodes.levels[1]))), nodes.splits.branches > 0
    limits = [*budget.limits, *writer.limits(trees)]
    return _Grove(trees, nodes.splits.feature[is_split], np.maximum(nodes.splits.gain[is_split], 0), limits)


def _means(data: BinnedTable, nodes: Nodes) -> Callable[[int], Leaf]:
    means = (data.centre + data.scale * nodes.tally[1] / nodes.rows).tolist()
    rows = nodes.rows.astype(np.int64).tolist()
    return lambda node: Leaf(rounded(means[node], data.scale * 1e-7), rows[node])
