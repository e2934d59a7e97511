"""What enough examples guarantee of any hypothesis that fits them, if they are drawn as later ones will be.

For a finite language the bound is Haussler's (1988); for intervals, that of Blumer and others (1989).
"""

from math import ceil, log, log2

from conceptlearn.core.errors import InputError
from conceptlearn.hypotheses.version_space.space import Capacity


def examples_needed(capacity: Capacity, error: float, confidence: float) -> int:
    """
    >>> examples_needed(Capacity(log(973), None), error=0.05, confidence=0.95)
    198
    """
    if not (0 < error <= 1 and 0 < confidence < 1):
        raise InputError(f"the error and the confidence lie between 0 and 1, unlike {error} and {confidence}")
    bounds = []
    if capacity.log_size is not None:
        bounds.append((capacity.log_size - log(1 - confidence)) / error)
    if capacity.dimension is not None:
        bounds.append((4 * log2(2 / (1 - confidence)) + 8 * capacity.dimension * log2(13 / error)) / error)
    if not bounds:
        raise InputError("there is no bound for scenes before a positive, or with numbers that have no declared range")
    return ceil(min(bounds))


def error_bound(capacity: Capacity, examples: int, confidence: float) -> float:
    """The least error that so many examples guarantee: 1 if they guarantee nothing."""
    low, high = 0.0, 1.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if examples_needed(capacity, middle, confidence) <= examples else (middle, high)
    return high
