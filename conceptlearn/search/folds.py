"""Folds that keep each stratum's share of the examples."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.matching.arrays import Ints

FEW_ROWS = 20
"""A shorter table has too few rows to hold some out, so its labels are trusted."""


class Fold(NamedTuple):
    training: Ints
    test: Ints


def stratified_folds(strata: NDArray[Any], shuffled: Ints, count: int, copies: Ints | None = None) -> list[Fold]:
    """The `shuffled` examples, a stratum at a time, dealt out in turn to so many folds.

    Examples that share a number in `copies` go to one fold. If there are fewer such groups than folds, each is a fold.

    >>> [fold.test.tolist() for fold in stratified_folds(np.array([*"aabbaa"]), np.arange(6), 2)]
    [[0, 2, 4], [1, 3, 5]]
    >>> copies = np.array([0, 0, 2, 3, 4, 4])
    >>> [fold.test.tolist() for fold in stratified_folds(np.array([*"aabbaa"]), np.arange(6), 2, copies)]
    [[0, 1, 2], [3, 4, 5]]
    """
    examples = by_stratum(strata, shuffled)
    turns = np.arange(len(examples))
    if copies is not None:
        _, firsts, groups, sizes = np.unique(
            copies[examples], return_index=True, return_inverse=True, return_counts=True
        )
        # Dealing each stratum's largest groups first keeps the folds about equal in size.
        order = np.lexsort((firsts, -sizes, strata[examples[firsts]]))
        turns, count = order.argsort()[groups], min(count, len(sizes))
    turns %= count
    return [Fold(np.sort(examples[turns != at]), np.sort(examples[turns == at])) for at in range(count)]


def by_stratum(strata: NDArray[Any], examples: Ints) -> Ints:
    return examples[np.argsort(strata[examples], kind="stable")]
