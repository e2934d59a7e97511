"""The neighbours of some examples, and what they vote for."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.matching.arrays import Floats, Ints, places_in_run


class Neighbours(NamedTuple):
    """Pairs of an asked example and a kept one. Every asked example has at least one."""

    asked: Ints
    kept: Ints
    distances: Floats

    def take(self, pairs: NDArray[Any]) -> Neighbours:
        return Neighbours(self.asked[pairs], self.kept[pairs], self.distances[pairs])

    def nearest(self, count: int) -> Neighbours:
        """So many for each asked example, nearest first, and any that are no further than the last of them."""
        found = self.take(np.lexsort((self.kept, self.distances, self.asked)))
        is_among = places_in_run(found.asked) < count
        reach = np.zeros(self.asked.max() + 1)
        np.maximum.at(reach, found.asked[is_among], found.distances[is_among])
        return found.take(found.distances <= reach[found.asked])

    def vote(self, outcomes: NDArray[Any]) -> NDArray[Any]:
        """The mean of numbers, or the commonest class: a tie goes to the nearer, and then to the lower number."""
        theirs = outcomes[self.kept]
        if outcomes.dtype.kind == "f":
            return np.bincount(self.asked, theirs / np.bincount(self.asked)[self.asked])
        classes = int(theirs.max()) + 1
        ballots, places, votes = np.unique(self.asked * classes + theirs, return_inverse=True, return_counts=True)
        order = np.lexsort((np.bincount(places, self.distances), -votes, ballots // classes))
        winners: Ints = ballots[order][places_in_run(ballots[order] // classes) == 0] % classes
        return winners
