"""Thresholds on numbers: which to try, what each covers, and which number to print for it.

A search tries a few quantiles, then moves the chosen one to the best gap between two neighbouring values. Every
number in that gap splits the training examples alike, so a short one is printed.
"""

from __future__ import annotations

from math import floor, log10
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Sign
from conceptlearn.core.terms import Number, number
from conceptlearn.matching.arrays import Floats, Ints, Mask, distinct


def quantiles(ordered: Floats, parts: int) -> Floats:
    """The first value of each of so many equally long parts of a sorted array (equal-frequency discretization).

    >>> quantiles(np.arange(10, 22), 4).tolist()
    [10, 13, 16, 19]
    """
    return ordered[np.arange(parts) * len(ordered) // parts] if len(ordered) else ordered


def count_at_least(amounts: Floats, thresholds: Floats | Ints) -> Ints:
    """How many of the amounts reach each threshold."""
    return np.asarray(len(amounts) - np.sort(amounts).searchsorted(thresholds))


class Gaps(NamedTuple):
    """For each gap between two neighbouring values, its ends and what a threshold in it covers."""

    lows: Floats
    highs: Floats
    true_positives: Ints
    false_positives: Ints

    @classmethod
    def of(cls, amounts: Floats, is_positive: Mask, is_upper_bound: bool) -> Gaps:
        values = distinct(amounts).astype(float)
        counts = []
        for own in amounts[is_positive], amounts[~is_positive]:
            above = count_at_least(own, values[1:])
            counts.append(len(own) - above if is_upper_bound else above)
        return cls(values[:-1], values[1:], *counts)

    def ends(self, gap: int) -> tuple[float, float]:
        return float(self.lows[gap]), float(self.highs[gap])


def rule_threshold(low: float, high: float, is_date: bool = False) -> float:
    """For `<` and `>=`: the middle, rounded to the fewest decimals that leave it above `low` and at most `high`.

    >>> rule_threshold(1.9, 3.3), rule_threshold(2, 3), rule_threshold(0.11, 0.14)
    (3.0, 3.0, 0.13)
    """
    middle = (low + high) / 2 + 1e-12  # so that a half rounds up
    candidates = (round(middle, decimals) for decimals in range(1 if is_date else 16))
    return next((it for it in candidates if low < it <= high), high)


def rule_bound(low: float, high: float, sign: Sign) -> tuple[Sign, Number]:
    """A bound for `>=` or `<=`: zero, if the gap parts the negative numbers from the rest. For `<=` the gap is negated.

    >>> rule_bound(-4, 9, ">="), rule_bound(-3.3, -1.9, "<=")
    (('>=', 0), ('<=', 3))
    """
    if sign == ">=":
        return sign, 0 if low < 0 <= high else number(rule_threshold(low, high))
    return ("<", 0) if low <= 0 < high else (sign, number(-rule_threshold(low, high)))


def tree_threshold(low: float, high: float, is_date: bool = False) -> float:
    """For `<=` and `>`: a short number that is at least `low` and less than `high`.

    It stays near the middle, because that is where the tree sent the held-out rows by which it was pruned.

    >>> tree_threshold(1.9, 3.3), tree_threshold(2, 3), tree_threshold(0.1, 0.10000000000000002)
    (2.6, 2.5, 0.1)
    """
    middle = low / 2 + high / 2
    short = floor(middle) if is_date else rounded(middle, (high / 2 - low / 2) / 2)
    return next(float(it) for it in (short, middle, low) if low <= it < high)


def rounded(amount: float, precision: float) -> Number:
    """To the largest power of ten that is no more than the precision.

    >>> rounded(1234.5678, 0.03), rounded(1234.5678, 20)
    (1234.57, 1230)
    """
    return number(round(float(amount), -floor(log10(precision))) if precision > 0 else float(amount))
