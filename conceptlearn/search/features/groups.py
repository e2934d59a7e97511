"""Aggregating many features at once: over the objects of each scene, or over the ends of each object's links."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.matching.arrays import Ints, Mask, places_in_run, run_starts

_MAX_ROUNDS = 48
_FEW_COLUMNS = 6
"""With a larger group or so few features, one pass over the groups is quicker than a round for each place in one."""


class Groups:
    """Each of `size` owners has some members. A matrix of values has a row for each member, and a column a feature.

    >>> Groups(3, np.array([0, 0, 2]), np.array([1, 2, 2])).count(np.array([[True], [True], [True]])).ravel().tolist()
    [2, 0, 1]
    """

    def __init__(self, size: int, owners: Ints, members: Ints) -> None:
        """The owners are in order."""
        self.size, self.owners, self.members = size, owners, members

    def __len__(self) -> int:
        return len(self.owners)

    @cached_property
    def largest(self) -> int:
        return int(np.bincount(self.owners).max(initial=0))

    @cached_property
    def _rounds(self) -> list[tuple[Ints, Ints]]:
        """The first member of each group, then the second, and so on. No owner occurs twice in a round."""
        places = places_in_run(self.owners)
        rounds = np.split(np.argsort(places.astype(np.uint8), kind="stable"), np.bincount(places).cumsum()[:-1])
        return [(self.owners[rows], self.members[rows]) for rows in rounds]

    def where(self, kept: Mask) -> "Groups":
        return Groups(self.size, self.owners[kept], self.members[kept])

    def count(self, masks: Mask) -> NDArray[Any]:
        return self.reduce(np.add, masks.view(np.uint8) if self.largest < 256 else masks.astype(np.int64), 0)

    def reduce(self, operation: np.ufunc, values: NDArray[Any], start: float) -> NDArray[Any]:
        result = np.full((self.size, values.shape[1]), start, values.dtype)
        if len(self) and (self.largest > _MAX_ROUNDS or values.shape[1] <= _FEW_COLUMNS):
            starts = run_starts(self.owners)
            result[self.owners[starts]] = operation.reduceat(values[self.members], starts, dtype=values.dtype)
        else:
            for owners, members in self._rounds:
                result[owners] = operation(result[owners], values[members])
        return result
