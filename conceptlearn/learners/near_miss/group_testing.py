"""Bayesian group testing: which changes to a scene are to blame for the answers so far.

Each slot of the scene has one of a few possible demands, and a scene is a positive if it meets them all. A yes rules
out demands slot by slot. A no says only that some demand is broken, so it splits each *case* into one for every
slot that may be the first to blame. Within a case the slots stay independent, and the likeliest cases are kept.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.terms import Term
from conceptlearn.matching.arrays import Mask

_MAX_CASES = 128

Slot = TypeVar("Slot", bound=Hashable)
Chances = NDArray[np.float64]


class SlotHypotheses(NamedTuple):
    """What a concept may ask of one slot: how likely each demand is, and which of them each value `meets`."""

    prior: Chances
    meets: dict[Term | None, Mask]


class Blame(Generic[Slot]):
    """The belief after some answers, each given as the slots that were changed, with their new values."""

    def __init__(
        self,
        demands: Mapping[Slot, SlotHypotheses],
        positives: Iterable[Mapping[Slot, Term | None]],
        negatives: Iterable[Mapping[Slot, Term | None]],
    ) -> None:
        self._demands = demands
        self._open = {slot: demand.prior.copy() for slot, demand in demands.items()}
        for changes in positives:
            for slot, value in changes.items():
                self._open[slot] *= demands[slot].meets[value]
        for chances in self._open.values():
            chances /= chances.sum()
        self.weights: Chances = np.ones(1)
        """How likely each case is."""
        self._by_case: dict[Slot, Chances] = {}
        suspects = [[change for change in changes.items() if self._may_fail(*change)] for changes in negatives]
        for some in sorted(filter(None, suspects), key=len):
            self._split(some)

    def passing(self, slot: Slot, value: Term | None) -> Chances:
        """In each case, the chance that the value is harmless."""
        chances = self._by_case.get(slot, self._open[slot])
        return np.broadcast_to(chances @ self._demands[slot].meets[value], self.weights.shape)

    def _may_fail(self, slot: Slot, value: Term | None) -> bool:
        return bool(self._open[slot][~self._demands[slot].meets[value]].any())

    def _split(self, changes: Sequence[tuple[Slot, Term | None]]) -> None:
        passing = np.column_stack([self.passing(*change) for change in changes]).round(12)
        masses = self.weights[:, None] * (1 - passing)
        masses[:, 1:] *= passing.cumprod(axis=1)[:, :-1]
        likeliest = np.argsort(-masses, axis=None, kind="stable")[: min(_MAX_CASES, np.count_nonzero(masses))]
        cases, culprits = np.divmod(likeliest, len(changes))
        for slot, _ in changes:
            self._by_case.setdefault(slot, np.tile(self._open[slot], (len(self.weights), 1)))
        self._by_case = {slot: chances[cases] for slot, chances in self._by_case.items()}
        self.weights = masses[cases, culprits] / masses[cases, culprits].sum()
        for at, (slot, value) in enumerate(changes):
            chances, meets = self._by_case[slot], self._demands[slot].meets[value]
            chances[culprits > at] *= meets
            chances[culprits == at] *= ~meets
            chances /= chances.sum(axis=1, keepdims=True)
