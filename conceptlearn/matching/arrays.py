"""The few array idioms that joins are made of."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]

NO_INTS: Ints = np.empty(0, np.int64)

_SPARSE = 24
_CACHED = 2**17
"""While a table of all possible keys is no longer than this, it beats sorting even with `_SPARSE` keys to a row."""


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every member of every range, and before that, which range each came from.

    >>> [part.tolist() for part in ranges(np.array([5, 0, 2]), np.array([2, 0, 1]))]
    [[0, 0, 2], [5, 6, 2]]
    """
    ends = counts.cumsum()
    owners = stretch_numbers(ends)
    members = (starts + counts - ends).take(owners)
    members += np.arange(len(owners))
    return owners, members


def stretch_numbers(ends: Ints) -> Ints:
    """For stretches that lie end to end from 0, which of them each place is in.

    `np.repeat` takes twice as long over short stretches, since the processor cannot predict their lengths.

    >>> stretch_numbers(np.array([2, 2, 3])).tolist()
    [0, 0, 2]
    """
    return np.bincount(ends)[:-1].cumsum()


def row_keys(columns: Sequence[Ints]) -> Ints:
    """One number a row, equal for equal rows and in the rows' order. Columns hold -1 or more."""
    keys = columns[0] + 1
    for column in columns[1:]:
        radix = int(column.max(initial=0)) + 2
        if int(keys.max(initial=0)) >= 2**62 // radix:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * radix + column + 1
    return keys


def distinct_rows(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """The first row of each kind, in sorted order, and for every row its place among those."""
    keys = row_keys(columns)
    span = int(keys.max(initial=0)) + 1
    if span > max(4 * len(keys), min(_SPARSE * len(keys), _CACHED)):
        return np.unique(keys, return_index=True, return_inverse=True)[1:]
    first = np.full(span, len(keys))
    np.minimum.at(first, keys, np.arange(len(keys)))
    seen = (first < len(keys)).nonzero()[0]
    rows = first.take(seen)
    first[seen] = np.arange(len(seen))
    return rows, first.take(keys)


def run_starts(groups: NDArray[Any]) -> Ints:
    """Where each run of equal numbers begins."""
    changes = np.ones(len(groups), bool)
    np.not_equal(groups[1:], groups[:-1], out=changes[1:])
    return changes.nonzero()[0]


def distinct(numbers: NDArray[Any]) -> Ints:
    """In order. `np.unique` is slower at this, and imports masked arrays."""
    ordered = np.sort(numbers)
    return ordered[run_starts(ordered)]


def places_in_run(groups: Ints) -> Ints:
    """For each row, how many rows of its run of equal numbers come before it."""
    starts = run_starts(groups)
    return np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))


def found_in(ordered: Ints, keys: Ints) -> tuple[Mask, Ints]:
    """Which keys are in a sorted array that is not empty, and where."""
    places = np.minimum(ordered.searchsorted(keys), len(ordered) - 1)
    return ordered[places] == keys, places
