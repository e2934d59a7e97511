"""Whether the rows of a table were sorted by their target, or stand in the order of a measurement that decides it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.columns import Column, Nominal, Numeric

MIN_SHARE_OF_A_TREND = 0.5
"""Of the variance of the row numbers within a class, what a column must explain to follow their order."""
MAX_CLASSES_COMPARED = 10
_CRITICAL_Z = 3.5


def is_sorted_by_target(target: Column, others: Sequence[Column]) -> bool:
    """A dose that rises from row to row puts the target in order too, so the order alone does not show it.

    The other columns must tell of the target as well, and must not go on rising or falling within a class.
    """
    rows = np.flatnonzero(~target.unknown)
    values = (target.codes if isinstance(target, Nominal) else target.amounts)[rows]
    steps = np.diff(values)
    starts = np.flatnonzero(steps) + 1
    is_monotonic = bool((steps >= 0).all() or (steps <= 0).all())
    if not len(starts) or not (is_monotonic or len(starts) + 1 == len(np.unique(values))):
        return False
    others = [column.take(rows) for column in others]
    positions = np.arange(len(rows), dtype=float)
    if 2 * len(starts) > len(rows):
        return is_monotonic and any(_explained(positions, column) for column in others)
    classes = sorted(np.split(np.arange(len(rows)), starts), key=len, reverse=True)[:MAX_CLASSES_COMPARED]
    if any(_explained(positions[classes[0]], it.take(classes[0])) >= MIN_SHARE_OF_A_TREND for it in others):
        return False
    return any(_explained(np.isin(positions, own).astype(float), it) for own in classes for it in others)


def _explained(numbers: NDArray[np.float64], column: Column) -> float:
    """The share of the numbers' variance that the column explains, or 0 if chance could explain as much.

    It is the squared correlation, or for names the correlation ratio. Times the rows, either is about chi-squared.
    """
    known = ~column.unknown
    if known.sum() < 3 or not np.ptp(numbers[known]):
        return 0
    deviations = numbers[known] - numbers[known].mean()
    if isinstance(column, Numeric):
        ranks = np.unique(column.amounts[known], return_inverse=True)[1]
        share, freedom = np.corrcoef(deviations, ranks)[0, 1] ** 2 if ranks.any() else 0, 1
    else:
        counts, sums = np.bincount(column.codes[known]), np.bincount(column.codes[known], deviations)
        share = (sums**2 / np.maximum(counts, 1)).sum() / (deviations**2).sum()
        freedom = int(np.count_nonzero(counts)) - 1
    # Fisher's approximation of the chi-squared distribution.
    z = np.sqrt(2 * len(deviations) * share) - np.sqrt(max(2 * freedom - 1, 0))
    return float(share) if z > _CRITICAL_Z else 0
