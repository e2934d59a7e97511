"""How many groups there are, and which row is in which.

The search starts with too many groups and merges the two most alike, again and again, with EM after each merge.
The evidence for each number of groups then decides.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import networkx as nx
import numpy as np

from conceptlearn.discovery.kinds.mixture import (
    EncodedRows,
    SufficientStatistics,
    memberships,
    renumbered,
    settled,
    shares_of,
)
from conceptlearn.matching.arrays import Floats, Ints

MAX_GROUPS = 32
MAX_ROWS = 2000
"""Of more rows the search sees a sample, and the rest go to their likeliest group."""

MAX_SUBGROUPS = 8
_MIN_STARTS, _MAX_STARTS = 2, 8
_CELLS_TO_SEARCH = 300_000
_ROWS_AT_A_TIME = 20_000
_MIN_EVIDENCE = 1.0
_MIN_EVIDENCE_BELOW = 8.0
_MAJOR_SHARE, _MINOR_SHARE = 0.15, 0.05
_CLEAR_DOUBT = 0.03
_BORNE_OUT = 0.9
_NO_VALLEY, _MIN_BETWEEN, _UNLIKE_VARIANCES = 0.7, 3, 10


@dataclass(frozen=True)
class _Grouping:
    """`doubt` is the entropy of the rows' shares: 0 where the groups do not overlap."""

    evidence: float
    doubt: float
    spread: Floats
    groups: Ints
    tally: SufficientStatistics

    @property
    def count(self) -> int:
        return len(self.tally.rows)


def divided(cells: EncodedRows, rows: Ints, chance: np.random.Generator, is_top: bool, fewest: int = 1) -> list[Ints]:
    """The rows in their main groups, largest first. There are `fewest` or more, if the evidence bears that."""
    seen = rows if len(rows) <= MAX_ROWS else chance.choice(rows, MAX_ROWS, replace=False)
    best = _best_of_each_count(cells.take(seen), MAX_GROUPS if is_top else MAX_SUBGROUPS, chance)
    ladder = best[:1]
    for grouping in best:
        if grouping.evidence > ladder[-1].evidence + (_MIN_EVIDENCE if is_top else _MIN_EVIDENCE_BELOW):
            ladder.append(grouping)
    main = next(at for at in range(len(ladder)) if _is_enough(ladder, at))
    if _is_one_cloud(cells.take(seen), ladder[main]):
        main = 0
    chosen = next((grouping for grouping in ladder[main:] if grouping.count >= fewest), ladder[-1])
    groups = chosen.groups
    if len(seen) < len(rows):
        cells = replace(cells, spread=chosen.spread)
        batches = np.array_split(rows, 1 + len(rows) // _ROWS_AT_A_TIME)
        groups = np.concatenate([cells.take(batch).likelihoods(chosen.tally).argmax(axis=1) for batch in batches])
    return sorted((rows[groups == group] for group in np.unique(groups)), key=lambda part: (-len(part), part[0]))


def parted_by_label(cells: EncodedRows, rows: Ints, codes: Ints) -> list[Ints]:
    """The rows around their labelled ones, if the cells bear the labels out. A code below 0 is no label."""
    is_known = codes >= 0
    wanted = renumbered(codes[is_known])
    seeds = cells.take(rows[is_known])
    tally = seeds.tally(memberships(wanted))
    groups = cells.take(rows).expecting(tally).likelihoods(tally).argmax(axis=1)
    if (groups[is_known] == wanted).mean() < _BORNE_OUT:
        return [rows]
    return [rows[groups == group] for group in np.unique(groups)]


def _is_enough(ladder: list[_Grouping], at: int) -> bool:
    """Whether finer groupings only add detail.

    Real columns are not independent within a group, so the evidence goes on rising a little with each group that
    soaks up their dependence. A further group counts if it gains a fair share of what the earlier ones did; a small
    share will do if it stands apart, with hardly a row in doubt.
    """
    here = ladder[at]
    usual = (here.evidence - ladder[0].evidence) / max(1, here.count - 1)
    for finer in ladder[at + 1 :]:
        share = _MAJOR_SHARE if finer.doubt > _CLEAR_DOUBT * _cost_to_tell(here, finer) else _MINOR_SHARE
        if finer.evidence - here.evidence >= share * usual * (finer.count - here.count):
            return False
    return True


def _is_one_cloud(cells: EncodedRows, grouping: _Grouping) -> bool:
    """Whether the groups are mere slices: alike in nominal values and spread, with no thin stretch between them."""
    counts = grouping.tally.values
    expected = counts @ cells.owners @ cells.owners.T * cells.frequencies
    if (counts * np.log(np.maximum(counts, 1) / np.maximum(expected, 1e-9))).sum() > counts.size:
        return False
    _, centres, variances = cells.estimates(grouping.tally)
    if (variances.max(axis=0) > _UNLIKE_VARIANCES * variances.min(axis=0)).any():
        return False
    joined = nx.empty_graph(grouping.count)
    for one, other in combinations(range(grouping.count), 2):
        rows = np.isin(grouping.groups, (one, other))
        way = (centres[other] - centres[one]) * cells.known[rows]
        lengths = (way**2 / grouping.spread).sum(axis=1)
        along = ((cells.amounts[rows] - centres[one]) * way / grouping.spread).sum(axis=1)
        near, between, far = np.histogram(along[lengths > 0] / lengths[lengths > 0], 3, (-0.25, 1.25))[0]
        if between >= max(_MIN_BETWEEN, _NO_VALLEY * min(near, far) - min(near, far) ** 0.5 / 2):
            joined.add_edge(one, other)
    return nx.is_connected(joined)


def _cost_to_tell(coarse: _Grouping, fine: _Grouping) -> float:
    """The nats that it takes to give each row's fine group, knowing its coarse one."""
    both = memberships(coarse.groups).T @ memberships(fine.groups)
    return float(-(both * np.log(np.maximum(both, 1) / both.sum(axis=1, keepdims=True))).sum())


def _best_of_each_count(cells: EncodedRows, most: int, chance: np.random.Generator) -> list[_Grouping]:
    points = cells.points()
    best: dict[int, _Grouping] = {}
    for _ in range(min(_MAX_STARTS, max(_MIN_STARTS, _CELLS_TO_SEARCH * most // MAX_GROUPS // points.size))):
        for grouping in _merged_down(cells, _scattered(points, min(most, len(points) // 2), chance)):
            if grouping.evidence > best.setdefault(grouping.count, grouping).evidence:
                best[grouping.count] = grouping
    return [best[count] for count in sorted(best)]


def _scattered(points: Floats, count: int, chance: np.random.Generator) -> Ints:
    """Each row with the nearest of some rows that lie far apart, as k-means++ starts."""
    groups, nearest = np.zeros(len(points), np.int64), np.full(len(points), np.inf)
    lengths, centre = (points**2).sum(axis=1), int(chance.integers(len(points)))
    for group in range(count):
        distances = np.maximum(lengths - 2 * points @ points[centre] + lengths[centre], 0)
        groups[distances < nearest] = group
        nearest = np.minimum(nearest, distances)
        if nearest.sum() < 1e-9:
            break
        centre = chance.choice(len(points), p=nearest / nearest.sum())
    return renumbered(groups)


def _merged_down(cells: EncodedRows, groups: Ints) -> Iterator[_Grouping]:
    while True:
        groups = settled(cells.expecting(cells.tally(memberships(groups))), groups)
        tally = cells.tally(memberships(groups))
        cells = cells.expecting(tally)
        shares = shares_of(cells.likelihoods(tally))
        yield _Grouping(cells.evidence(tally), -(shares * np.log(shares)).sum(), cells.spread, groups, tally)
        if len(tally.rows) == 1:
            return
        one, other = np.triu_indices(len(tally.rows), 1)
        apart, together = (
            cells.fit(tally),
            cells.fit(SufficientStatistics(*(sums[one] + sums[other] for sums in tally))),
        )
        pair = (apart[one] + apart[other] - together).argmin()
        groups = renumbered(np.where(groups == other[pair], one[pair], groups))
