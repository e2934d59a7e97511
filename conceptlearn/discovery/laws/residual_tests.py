"""Telling a law's noise from a wrong shape, which errs alike in rows that are alike."""

from itertools import combinations_with_replacement
from math import lgamma, log

import numpy as np

from conceptlearn.discovery.laws.measurements import Array

_BY_CHANCE = log(2e-4)
_HIGHEST_DEGREE, _MAX_TERMS, _MAX_ROWS, _MIN_FREEDOM = 6, 60, 1000, 4
_ENOUGH_TO_BEND = 7


def share_of_noise(gaps: Array, amounts: Array) -> float:
    """How much of the gaps is left by a polynomial in the amounts; 1 unless one explains most of them beyond chance."""
    gaps = gaps[:_MAX_ROWS] - gaps[:_MAX_ROWS].mean()
    lines = np.array([np.log(line) if (line > 0).all() else line for line in amounts[:, :_MAX_ROWS]])
    lines = np.nan_to_num((lines - lines.mean(axis=1, keepdims=True)) / lines.std(axis=1, keepdims=True))
    basis, share = [np.ones(len(gaps))], 1.0
    for degree in range(1, _HIGHEST_DEGREE + 1):
        basis += [np.prod(some, axis=0) for some in combinations_with_replacement(lines, degree)]
        freedom = len(gaps) - len(basis)
        if freedom < max(_MIN_FREEDOM, len(gaps) / 3) or len(basis) > _MAX_TERMS:
            break
        rest = gaps - np.linalg.lstsq(np.transpose(basis), gaps)[0] @ basis
        unexplained = max(float(rest @ rest / (gaps @ gaps)), 1e-30)
        variance = unexplained * len(gaps) / freedom
        if variance < min(0.5, share**2) and _luck(unexplained, freedom / 2, (len(basis) - 1) / 2) < _BY_CHANCE:
            share = variance**0.5
    return share


def _luck(x: float, a: float, b: float) -> float:
    """The F test: the logarithm of the beta distribution's tail below x, to its first term."""
    return a * log(x) + (b - 1) * log(1 - x) - log(a) - lgamma(a) - lgamma(b) + lgamma(a + b)


def bends_away(gaps: Array, amounts: Array) -> bool:
    """Whether neighbouring rows err alike (von Neumann, 1941). It needs few rows, and sees a corner too."""
    # Any fit to the measurements' own noise has a ratio near 2.
    ratios = (np.mean(np.diff(gaps[np.argsort(line, kind="stable")]) ** 2) / gaps.var() for line in amounts)
    return len(gaps) >= _ENOUGH_TO_BEND and min(ratios) < 1
