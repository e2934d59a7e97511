"""Choosing the columns' weights and the number of neighbours, by leaving one row out at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.hypotheses.nearest.rows import Rows
from conceptlearn.matching.arrays import Floats, Ints

_COUNTS = (1, 3, 5, 9, 15, 25)
_MIN_ROWS = 20
_MAX_TRIED = 1000
_BINS = 8


def tune(rows: Rows, outcomes: NDArray[Any], count: int) -> tuple[int, list[str]]:
    """Set the weights of the rows' columns, and give the number of neighbours: `count`, unless that is 0.

    With it comes a sentence if only a sample of the rows was tried, and some of those were got wrong.
    """
    if rows.size < _MIN_ROWS or not rows.axes:
        return count or 1, []
    counts = [count] if count else [it for it in _COUNTS if it * it <= rows.size]
    tried = np.sort(np.random.default_rng(0).permutation(rows.size)[:_MAX_TRIED])
    relevance = np.array([_information(_binned(column), _binned(outcomes)) for column in rows.cells]) + 1e-4
    choices = [np.ones(len(rows.axes)), (relevance / relevance.mean()).round(6)]
    losses = []
    for rows.weights in choices:
        losses.append(_losses(rows, outcomes, tried, counts))
    best, at = divmod(int(np.argmin(losses)), len(counts))
    rows.weights = choices[best]
    if len(tried) == rows.size or not np.min(losses):
        return counts[at], []
    return counts[at], [f"The weights and the number of neighbours were chosen by trying {len(tried):,} of the rows."]


def _losses(rows: Rows, outcomes: NDArray[Any], tried: Ints, counts: list[int]) -> Floats:
    losses = np.zeros(len(counts))
    for batch, found in rows.neighbours(rows.cells, tried, max(counts) + 1):
        others = found.take(found.kept != batch[found.asked])
        for at, count in enumerate(counts):
            gaps = others.nearest(count).vote(outcomes) - outcomes[batch]
            losses[at] += np.square(gaps).sum() if outcomes.dtype.kind == "f" else np.count_nonzero(gaps)
    return losses


def _binned(cells: NDArray[Any]) -> Ints:
    if cells.dtype.kind != "f":
        return cells
    bins: Ints = np.quantile(cells, np.arange(1, _BINS) / _BINS).searchsorted(cells)
    return bins


def _information(one: Ints, other: Ints) -> float:
    """Symmetric uncertainty, which unlike information gain does not favour a column of many values."""
    apart = _entropy(one) + _entropy(other)
    return max(0, 1 - _entropy(one * (other.max() + 1) + other) / apart) if apart else 0


def _entropy(codes: Ints) -> float:
    shares = np.unique(codes, return_counts=True)[1] / len(codes)
    return float(-shares @ np.log2(shares))
