"""Folds that keep each stratum's share of the examples."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.matching.arrays import Ints


class Fold(NamedTuple):
    training: Ints
    test: Ints


def dealt(strata: NDArray[Any], shuffled: Ints, count: int) -> list[Fold]:
    """The `shuffled` examples, a stratum at a time, dealt out in turn to so many folds.

    >>> [fold.test.tolist() for fold in dealt(np.array([*"aabbaa"]), np.arange(6), 2)]
    [[0, 2, 4], [1, 3, 5]]
    """
    examples, turns = by_stratum(strata, shuffled), np.arange(len(shuffled)) % count
    return [Fold(np.sort(examples[turns != at]), np.sort(examples[turns == at])) for at in range(count)]


def by_stratum(strata: NDArray[Any], examples: Ints) -> Ints:
    return examples[np.argsort(strata[examples], kind="stable")]
