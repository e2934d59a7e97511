"""Seeded splits that keep each class's share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.matching.arrays import Ints

_BANDS = 10


class Split(NamedTuple):
    training: Ints
    test: Ints


def stratified_folds(labels: NDArray[Any], folds: int, seed: int) -> list[Split]:
    """Each class is shuffled, and dealt out in turn.

    >>> [sorted(np.array([*"aaaabb"])[split.test].tolist()) for split in stratified_folds(np.array([*"aaaabb"]), 2, 0)]
    [['a', 'a', 'b'], ['a', 'a', 'b']]
    """
    fold_of = np.argsort(_by_stratum(_strata(labels), seed)) % folds
    return [Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(folds)]


def thinned(split: Split, labels: NDArray[Any], size: int, seed: int) -> Split:
    """With only so many training examples. A smaller choice lies within a larger one."""
    strata = _strata(labels[split.training])
    order = _by_stratum(strata, seed)
    ordered = strata[order]
    shares = (np.arange(len(order)) - ordered.searchsorted(ordered)) / np.bincount(strata)[ordered]
    return Split(np.sort(split.training[order[np.argsort(shares, kind="stable")[:size]]]), split.test)


def codes_of(labels: NDArray[Any]) -> Ints:
    """A number for each distinct label, in order of appearance."""
    places: dict[object, int] = {}
    return np.array([places.setdefault(label, len(places)) for label in labels.tolist()], np.int64)


def _strata(labels: NDArray[Any]) -> Ints:
    if labels.dtype != float:
        return codes_of(labels)
    bands = min(_BANDS, max(1, len(labels) // _BANDS))
    return np.sort(labels).searchsorted(labels) * bands // len(labels)


def _by_stratum(strata: Ints, seed: int) -> Ints:
    shuffled = np.random.default_rng(abs(seed)).permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]
