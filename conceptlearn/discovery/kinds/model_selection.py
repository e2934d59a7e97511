"""Model selection for the mixture: how many groups there are, and which row is in which.

The search starts with too many groups and merges the two most alike, again and again, with EM after each merge.
The evidence (marginal likelihood) for each number of groups then decides.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import networkx as nx
import numpy as np

from conceptlearn.discovery.kinds.mixture import (
    EncodedRows,
    SufficientStatistics,
    expectation_maximization,
    one_hot,
    renumbered,
    responsibilities,
)
from conceptlearn.matching.arrays import Floats, Ints

MAX_GROUPS = 32
MAX_ROWS = 2000
"""Of more rows the search sees a sample, and the rest go to their likeliest group."""

MAX_SUBGROUPS = 8
_MIN_STARTS, _MAX_STARTS, _CELLS_TO_SEARCH = 2, 8, 300_000
"""Random restarts escape poor local optima. There are as many as fit in this amount of work."""
_ROWS_AT_A_TIME = 20_000
_MIN_EVIDENCE, _MIN_EVIDENCE_BELOW = 1.0, 8.0
"""The log Bayes factor that more groups need. Subgroups need more, since every group is searched for them."""
_MAJOR_SHARE, _MINOR_SHARE, _MAX_CLEAR_OVERLAP = 0.15, 0.05, 0.03
"""The share of the earlier groups' gain that a further one must add: the minor one, if it overlaps so little."""
_MIN_AGREEMENT = 0.9
"""The share of the labelled rows that a split by label must put with their label."""
_NO_VALLEY, _MIN_BETWEEN = 0.7, 3
"""Two groups are one mode if the rows midway are so many, and this share of those at the sparser centre."""
_UNLIKE_VARIANCES = 10
"""Groups whose variances differ by this factor are distinct even with no valley between them."""


@dataclass(frozen=True)
class _Clustering:
    """`overlap` is the entropy of the rows' shares: 0 where the groups do not overlap."""

    evidence: float
    overlap: float
    prior_variance: Floats
    groups: Ints
    statistics: SufficientStatistics

    @property
    def count(self) -> int:
        return len(self.statistics.rows)


def clustered(
    encoded: EncodedRows, rows: Ints, random: np.random.Generator, is_top: bool, fewest: int = 1
) -> list[Ints]:
    """The rows in their main groups, largest first. There are `fewest` or more, if the evidence supports that."""
    seen = rows if len(rows) <= MAX_ROWS else random.choice(rows, MAX_ROWS, replace=False)
    best = _best_of_each_count(encoded.take(seen), MAX_GROUPS if is_top else MAX_SUBGROUPS, random)
    improving = best[:1]
    for clustering in best:
        if clustering.evidence > improving[-1].evidence + (_MIN_EVIDENCE if is_top else _MIN_EVIDENCE_BELOW):
            improving.append(clustering)
    main = next(at for at in range(len(improving)) if _is_enough(improving, at))
    if _is_unimodal(encoded.take(seen), improving[main]):
        main = 0
    chosen = next((clustering for clustering in improving[main:] if clustering.count >= fewest), improving[-1])
    groups = chosen.groups
    if len(seen) < len(rows):
        encoded = replace(encoded, prior_variance=chosen.prior_variance)
        batches = np.array_split(rows, 1 + len(rows) // _ROWS_AT_A_TIME)
        groups = np.concatenate(
            [encoded.take(batch).log_likelihoods(chosen.statistics).argmax(axis=1) for batch in batches]
        )
    return sorted((rows[groups == group] for group in np.unique(groups)), key=lambda part: (-len(part), part[0]))


def clustered_by_label(encoded: EncodedRows, rows: Ints, codes: Ints) -> list[Ints]:
    """A group around the rows of each label, unless the cells contradict the labels. A code below 0 is no label."""
    is_known = codes >= 0
    wanted = renumbered(codes[is_known])
    seeds = encoded.take(rows[is_known])
    statistics = seeds.statistics(one_hot(wanted))
    groups = encoded.take(rows).with_pooled_variance(statistics).log_likelihoods(statistics).argmax(axis=1)
    if (groups[is_known] == wanted).mean() < _MIN_AGREEMENT:
        return [rows]
    return [rows[groups == group] for group in np.unique(groups)]


def _is_enough(improving: list[_Clustering], at: int) -> bool:
    """Whether finer groupings only add detail.

    Real columns are not independent within a group, so the evidence goes on rising a little with each group that
    absorbs their dependence. A further group counts if it gains a fair share of what the earlier ones did; a small
    share will do if it stands apart, with hardly a row in doubt.
    """
    here = improving[at]
    usual = (here.evidence - improving[0].evidence) / max(1, here.count - 1)
    for finer in improving[at + 1 :]:
        share = _MAJOR_SHARE if finer.overlap > _MAX_CLEAR_OVERLAP * _conditional_entropy(here, finer) else _MINOR_SHARE
        if finer.evidence - here.evidence >= share * usual * (finer.count - here.count):
            return False
    return True


def _is_unimodal(encoded: EncodedRows, clustering: _Clustering) -> bool:
    """Whether the groups slice one mode: alike in nominal values and variance, with no valley between them."""
    counts = clustering.statistics.values
    expected = counts @ encoded.owners @ encoded.owners.T * encoded.frequencies
    if (counts * np.log(np.maximum(counts, 1) / np.maximum(expected, 1e-9))).sum() > counts.size:
        return False
    _, centres, variances = encoded.estimates(clustering.statistics)
    if (variances.max(axis=0) > _UNLIKE_VARIANCES * variances.min(axis=0)).any():
        return False
    joined = nx.empty_graph(clustering.count)
    for one, other in combinations(range(clustering.count), 2):
        rows = np.isin(clustering.groups, (one, other))
        way = (centres[other] - centres[one]) * encoded.known[rows]
        lengths = (way**2 / clustering.prior_variance).sum(axis=1)
        along = ((encoded.amounts[rows] - centres[one]) * way / clustering.prior_variance).sum(axis=1)
        near, between, far = np.histogram(along[lengths > 0] / lengths[lengths > 0], 3, (-0.25, 1.25))[0]
        if between >= max(_MIN_BETWEEN, _NO_VALLEY * min(near, far) - min(near, far) ** 0.5 / 2):
            joined.add_edge(one, other)
    return nx.is_connected(joined)


def _conditional_entropy(coarse: _Clustering, fine: _Clustering) -> float:
    """The nats that it takes to give each row's fine group, knowing its coarse one."""
    both = one_hot(coarse.groups).T @ one_hot(fine.groups)
    return float(-(both * np.log(np.maximum(both, 1) / both.sum(axis=1, keepdims=True))).sum())


def _best_of_each_count(encoded: EncodedRows, max_groups: int, random: np.random.Generator) -> list[_Clustering]:
    points = encoded.points()
    best: dict[int, _Clustering] = {}
    for _ in range(min(_MAX_STARTS, max(_MIN_STARTS, _CELLS_TO_SEARCH * max_groups // MAX_GROUPS // points.size))):
        for clustering in _agglomerated(encoded, _kmeans_plus_plus(points, min(max_groups, len(points) // 2), random)):
            if clustering.evidence > best.setdefault(clustering.count, clustering).evidence:
                best[clustering.count] = clustering
    return [best[count] for count in sorted(best)]


def _kmeans_plus_plus(points: Floats, count: int, random: np.random.Generator) -> Ints:
    """Each row with the nearest of some rows that lie far apart, as k-means++ starts."""
    groups, nearest = np.zeros(len(points), np.int64), np.full(len(points), np.inf)
    lengths, centre = (points**2).sum(axis=1), int(random.integers(len(points)))
    for group in range(count):
        distances = np.maximum(lengths - 2 * points @ points[centre] + lengths[centre], 0)
        groups[distances < nearest] = group
        nearest = np.minimum(nearest, distances)
        if nearest.sum() < 1e-9:
            break
        centre = random.choice(len(points), p=nearest / nearest.sum())
    return renumbered(groups)


def _agglomerated(encoded: EncodedRows, groups: Ints) -> Iterator[_Clustering]:
    while True:
        groups = expectation_maximization(encoded.with_pooled_variance(encoded.statistics(one_hot(groups))), groups)
        statistics = encoded.statistics(one_hot(groups))
        encoded = encoded.with_pooled_variance(statistics)
        shares = responsibilities(encoded.log_likelihoods(statistics))
        yield _Clustering(
            encoded.evidence(statistics), -(shares * np.log(shares)).sum(), encoded.prior_variance, groups, statistics
        )
        if len(statistics.rows) == 1:
            return
        one, other = np.triu_indices(len(statistics.rows), 1)
        apart = encoded.fit(statistics)
        together = encoded.fit(SufficientStatistics(*(sums[one] + sums[other] for sums in statistics)))
        pair = (apart[one] + apart[other] - together).argmin()
        groups = renumbered(np.where(groups == other[pair], one[pair], groups))
