"""The exponents of a power law that need not be whole numbers, by least squares on the logarithms."""

import numpy as np

from conceptlearn.discovery.laws.measurements import Array

_STANDARD_ERRORS = 3
"""An exponent is rounded to the simplest number that lies within so many standard errors of its estimate."""
_STEPS_IN_ONE = (1, 2, 10, 4, 100, 10**3, 10**4, 10**5, 10**6)
"""Whole numbers are simplest, then halves, tenths, quarters and further decimal places."""


def fitted_exponents(amounts: Array, groups: Array) -> list[float] | None:
    """The powers of the lines whose product varies least within each group. The first line's power is 1.

    There are none if the rows are too few, a line has no part, or negative values would need a fractional power.
    """
    usable = (amounts != 0).all(axis=0)
    present, groups = np.unique(groups[usable], return_inverse=True)
    freedom = len(groups) - len(present) - len(amounts) + 1
    if freedom < 1:
        return None
    logarithms = np.log(abs(amounts[:, usable]))
    means = np.array([np.bincount(groups, line) / np.bincount(groups) for line in logarithms])
    centred = logarithms - means[:, groups]
    dependent, others = centred[0], centred[1:]
    inverse = np.linalg.pinv(others @ others.T)
    slopes = inverse @ others @ dependent
    residuals = dependent - slopes @ others
    errors = np.sqrt(np.diag(inverse) * (residuals @ residuals) / freedom)
    if not np.isfinite(errors).all():
        return None
    powers = [1, *map(_rounded, (-slopes).tolist(), errors.tolist())]
    is_defined = all(power % 1 == 0 or (line >= 0).all() for power, line in zip(powers, amounts, strict=True))
    return powers if is_defined and all(powers) else None


def _rounded(estimate: float, error: float) -> float:
    """
    >>> _rounded(1.497, 0.002), _rounded(1.8523, 0.002), _rounded(7.999, 0.002)
    (1.5, 1.85, 8)
    """
    for steps in _STEPS_IN_ONE:
        rounded = round(estimate * steps) / steps
        if abs(rounded - estimate) <= _STANDARD_ERRORS * error:
            break
    return rounded if rounded % 1 else int(rounded)
