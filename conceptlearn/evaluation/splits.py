"""Seeded, stratified splits. A numeric target is stratified by quantile."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.matching.arrays import Ints
from conceptlearn.search.folds import Fold, by_stratum, stratified_folds

_QUANTILES = 10


def cross_validation_folds(labels: NDArray[Any], folds: int, seed: int, copies: Ints | None = None) -> list[Fold]:
    """Each class is shuffled, and dealt out in turn. Examples that share a number in `copies` stay together.

    >>> labels = np.array([*"aaaabb"])
    >>> [sorted(labels[split.test].tolist()) for split in cross_validation_folds(labels, 2, 0)]
    [['a', 'a', 'b'], ['a', 'a', 'b']]
    """
    return stratified_folds(_strata(labels), _shuffled(len(labels), seed), folds, copies)


def with_fewer_examples(split: Fold, labels: NDArray[Any], size: int, seed: int) -> Fold:
    """The split with a stratified subsample of its training set. The subsamples of different sizes are nested."""
    strata = _strata(labels[split.training])
    order = by_stratum(strata, _shuffled(len(strata), seed))
    ordered = strata[order]
    shares = (np.arange(len(order)) - ordered.searchsorted(ordered)) / np.bincount(strata)[ordered]
    return Fold(np.sort(split.training[order[np.argsort(shares, kind="stable")[:size]]]), split.test)


def label_codes(labels: NDArray[Any]) -> Ints:
    """A number for each distinct label, in order of appearance."""
    places: dict[object, int] = {}
    return np.array([places.setdefault(label, len(places)) for label in labels.tolist()], np.int64)


def _strata(labels: NDArray[Any]) -> Ints:
    if labels.dtype != float:
        return label_codes(labels)
    quantiles = min(_QUANTILES, max(1, len(labels) // _QUANTILES))
    return np.sort(labels).searchsorted(labels) * quantiles // len(labels)


def _shuffled(count: int, seed: int) -> Ints:
    return np.random.default_rng(abs(seed)).permutation(count)
