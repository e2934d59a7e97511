"""Tests for lack of fit: noise is independent, but a wrong form has like residuals in neighbouring rows."""

from itertools import combinations_with_replacement
from math import lgamma, log

import numpy as np

from conceptlearn.discovery.laws.measurements import Array

_LOG_SIGNIFICANCE = log(2e-4)
_HIGHEST_DEGREE, _MAX_TERMS, _MAX_ROWS, _MIN_FREEDOM = 6, 60, 1000, 4
_MIN_ROWS_TO_CORRELATE = 7


def share_of_noise(residuals: Array, amounts: Array) -> float:
    """The share of the residuals that a polynomial leaves; 1 unless one significantly explains most of them."""
    residuals = residuals[:_MAX_ROWS] - residuals[:_MAX_ROWS].mean()
    lines = np.array([np.log(line) if (line > 0).all() else line for line in amounts[:, :_MAX_ROWS]])
    lines = np.nan_to_num((lines - lines.mean(axis=1, keepdims=True)) / lines.std(axis=1, keepdims=True))
    basis, share = [np.ones(len(residuals))], 1.0
    for degree in range(1, _HIGHEST_DEGREE + 1):
        basis += [np.prod(some, axis=0) for some in combinations_with_replacement(lines, degree)]
        freedom = len(residuals) - len(basis)
        if freedom < max(_MIN_FREEDOM, len(residuals) / 3) or len(basis) > _MAX_TERMS:
            break
        rest = residuals - np.linalg.lstsq(np.transpose(basis), residuals)[0] @ basis
        unexplained = max(float(rest @ rest / (residuals @ residuals)), 1e-30)
        variance = unexplained * len(residuals) / freedom
        if (
            variance < min(0.5, share**2)
            and _log_p_value(unexplained, freedom / 2, (len(basis) - 1) / 2) < _LOG_SIGNIFICANCE
        ):
            share = variance**0.5
    return share


def _log_p_value(x: float, a: float, b: float) -> float:
    """The F test: the logarithm of the beta distribution's tail below x, to its first term."""
    return a * log(x) + (b - 1) * log(1 - x) - log(a) - lgamma(a) - lgamma(b) + lgamma(a + b)


def is_autocorrelated(residuals: Array, amounts: Array) -> bool:
    """Whether neighbouring rows err alike (von Neumann, 1941). It needs few rows, and sees a corner too."""
    # Any fit to the measurements' own noise has a ratio near 2.
    ratios = (np.mean(np.diff(residuals[np.argsort(line, kind="stable")]) ** 2) / residuals.var() for line in amounts)
    return len(residuals) >= _MIN_ROWS_TO_CORRELATE and min(ratios) < 1
