"""Sparse matrices. The learners take dense columns, so only those that can matter are made dense."""

from typing import Any

import numpy as np

from conceptlearn.matching.arrays import Floats, Ints

MAX_DENSE_CELLS = 10_000_000
MIN_COLUMNS = 200


def varying_columns(matrix: Any) -> Ints:
    """Those that are not zero throughout, or else the first."""
    columns: Ints = np.flatnonzero(np.diff(matrix.indptr))
    return columns if len(columns) else np.zeros(1, np.int64)


def max_columns(rows: int) -> int:
    return max(MIN_COLUMNS, MAX_DENSE_CELLS // rows)


def correlated_columns(matrix: Any, targets: Any, weights: Floats, count: int) -> Ints:
    """The columns whose values, or whose being zero, correlate most with any line of `targets`."""
    weights = weights / weights.sum()
    centred = targets - (targets @ weights)[:, None]
    centred = centred / np.sqrt(np.maximum(centred**2 @ weights, 1e-300))[:, None]
    values = matrix.astype(float)
    values.data = np.nan_to_num(values.data)
    scores = np.zeros(matrix.shape[1])
    for cells in values, (values != 0).astype(float):
        variance = cells.power(2).T @ weights - (cells.T @ weights) ** 2
        covariance = np.abs(cells.T @ (centred * weights).T).max(axis=1)
        scores = np.maximum(scores, np.where(variance > 1e-15, covariance / np.sqrt(np.abs(variance) + 1e-300), 0))
    return np.sort(np.argsort(-scores, kind="stable")[:count])


def dense_columns(matrix: Any, columns: Ints) -> list[Floats]:
    return list(matrix[:, columns].toarray(order="F").T)
