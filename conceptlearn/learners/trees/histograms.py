"""Histograms of many nodes at once, and the impurity of what they hold.

A *tally* has a column for each group of rows, and a line for each class; for numbers, a count and a sum.
A *segment* is one feature at one node, and a *cell* is one of its bins that holds some rows.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from conceptlearn.matching.arrays import Floats, Ints, run_starts

Tally: TypeAlias = NDArray[Any]

_MAX_CELLS_PER_ENTRY = 3
"""With more cells than this for each row and feature, most are empty, and sorting is quicker than counting."""
_TINY = 1e-10
"""Less than any row's weight, and more than the rounding in a sum of weights."""


class Impurity:
    """Summed over the rows: entropy in bits, Gini's index, or for numbers the squared error less a constant."""

    def __init__(self, criterion: str, is_numeric: bool, max_rows: int) -> None:
        self.criterion, self.is_numeric = criterion, is_numeric
        self._times_log = times_log(np.arange(max_rows + 1.0))

    def rows(self, tally: Tally) -> NDArray[Any]:
        counts: NDArray[Any] = tally[0] if self.is_numeric else tally.sum(axis=0)
        return counts

    def __call__(self, tally: Tally) -> Floats:
        if self.is_numeric:
            return np.asarray(-(tally[1] ** 2) / np.maximum(tally[0], _TINY))
        if self.criterion != "gini":
            return self.entropy(tally)
        rows = tally.sum(axis=0)
        return np.asarray(rows - (tally * tally).sum(axis=0) / np.maximum(rows, _TINY))

    def entropy(self, tally: Tally) -> Floats:
        bits = times_log if tally.dtype.kind == "f" else self._times_log.take
        return np.asarray(bits(tally.sum(axis=0)) - bits(tally).sum(axis=0))


def times_log(amounts: NDArray[Any]) -> Floats:
    return np.asarray(amounts * np.log2(np.maximum(amounts, _TINY)))


class Histograms(NamedTuple):
    """In order of segment, then of bin."""

    segments: Ints
    bins: Ints
    tally: Tally


def tallied(groups: Ints, count: int, goal: NDArray[Any], classes: int, weights: Floats | None = None) -> Tally:
    """The tally of each of `count` groups. With no classes, the goal is numbers."""
    if not classes:
        sums = np.bincount(groups, goal if weights is None else goal * weights, count)
        return np.array([np.bincount(groups, weights, count), sums])
    return np.bincount(goal * count + groups, weights, classes * count).reshape(classes, count)


def histograms_of(
    bins: NDArray[Any], nodes: Ints, goal: NDArray[Any], classes: int, width: int, weights: Floats | None = None
) -> Histograms:
    """`bins` has a line for each row, and `nodes` says in order where each row is."""
    slots = bins.shape[1]
    count = (int(nodes[-1]) + 1) * slots * width
    if count * max(classes, 1) <= _MAX_CELLS_PER_ENTRY * bins.size:
        keys = bins + np.arange(slots) * width
        keys += (nodes * (slots * width) + (goal * count if classes else 0))[:, None]
        each = None if weights is None else weights.repeat(slots)
        if classes:
            tally = np.bincount(keys.ravel(), each, classes * count).reshape(classes, count)
        else:
            tally = tallied(keys.ravel(), count, goal.repeat(slots), 0, each)
        held = np.flatnonzero(tally.any(axis=0))
        return Histograms(*np.divmod(held, width), tally.take(held, axis=1))
    # Small nodes leave most bins empty, so sorting is cheaper. The low bits carry each row's class or number.
    carries_class = bool(classes) and weights is None
    shift = (classes if carries_class else len(goal)).bit_length()
    integer: Any = np.int32 if count << shift < 2**31 else np.int64
    keys = bins.astype(integer) + np.arange(slots, dtype=integer) * width
    keys <<= shift
    low_bits = goal if carries_class else np.arange(len(goal))
    keys += ((nodes * (slots * width) << shift) + low_bits).astype(integer)[:, None]
    keys = np.sort(keys, axis=None)
    places, carried = keys >> shift, (keys & ((1 << shift) - 1)).astype(np.int64)
    starts = run_starts(places)
    groups = np.arange(len(starts)).repeat(run_lengths(starts, len(places)))
    held = places[starts].astype(np.int64)
    segments = held // width
    goal, weights = carried if carries_class else goal[carried], None if weights is None else weights[carried]
    return Histograms(segments, held - segments * width, tallied(groups, len(held), goal, classes, weights))


def run_lengths(starts: Ints, total: int) -> Ints:
    return np.asarray(np.concatenate([starts[1:], [total]]) - starts)


def running_sums(tally: Tally, starts: Ints, lengths: Ints) -> Tally:
    """The sums so far, begun again in each run."""
    sums = tally.cumsum(axis=1)
    sums -= (sums[:, starts] - tally[:, starts]).repeat(lengths, axis=1)
    return sums


def first_best(scores: Floats, starts: Ints, lengths: Ints) -> Ints:
    """The place of each run's highest score: the first, where they differ only by rounding."""
    best = np.maximum.reduceat(scores, starts)
    near = (scores >= (best - 1e-10 * np.abs(best) - 1e-13).repeat(lengths)).nonzero()[0]
    return near[near.searchsorted(starts)]
