"""Where the guess changes once there are many positives: a small margin beyond the interval that they fill.

This is the size principle (Tenenbaum 1999). If the true interval were much wider, some positive would have shown it.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import floor, log

import numpy as np

from conceptlearn.core.conditions import Between, Condition, Test
from conceptlearn.core.terms import Number, number
from conceptlearn.learners.near_miss.gaps import Conjunction
from conceptlearn.matching.index import Index
from conceptlearn.search.bounds import bounds_of, with_bounds
from conceptlearn.search.significance import ENOUGH_TO_TELL, log_chance

_SPACINGS = 2.5
"""The margin, in mean distances between neighbouring positives: false positives against false negatives."""
_UNLIKELY = log(0.05)
"""The log p-value for believing one more end of an attribute that is known to matter: one test, not one of many."""


class Margins:
    """For the `conditions` of a description that covers so many `positives`."""

    def __init__(self, index: Index, positives: int, conditions: Sequence[Condition]) -> None:
        self.index, self.positives, self.conditions = index, positives, conditions

    def guess(self, condition: Condition, halfway: Conjunction) -> Conjunction:
        """The guess for a `must` that gave way, given the bounds that lie `halfway` to the nearest negatives.

        A bound moves in to the margin. An end that no negative supports is added, if chance cannot explain it.
        """
        if self.positives < ENOUGH_TO_TELL or not isinstance(condition, Test):
            return halfway
        vocabulary, wider = self.index.vocabulary, self.with_margin(condition)
        supported = {bound.is_lower: bound for part in halfway for bound in bounds_of(part, vocabulary)}
        bounds = []
        for bound in bounds_of(wider, vocabulary):
            if middle := supported.get(bound.is_lower):
                bounds.append(bound if _numeric_ends(condition) and bound.implies(middle) else middle)
            elif self._is_unlikely(condition, bound.is_lower):
                bounds.append(bound)
        return (*(part for part in halfway if not bounds_of(part, vocabulary)), *with_bounds(condition, bounds))

    def _is_unlikely(self, test: Test, is_lower: bool) -> bool:
        """Whether too many of the values that the other end allows lie beyond this end, for all to be missed."""
        others = [bound for bound in bounds_of(test, self.index.vocabulary) if bound.is_lower != is_lower]
        given = sum(log_chance(self.index, other, self.conditions) for other in with_bounds(test, others))
        return self.positives * (log_chance(self.index, test, self.conditions) - given) < _UNLIKELY

    def with_margin(self, condition: Condition) -> Condition:
        """The positives' interval falls short of the true one, by about its length over their number."""
        if not isinstance(condition, Test) or self.positives < ENOUGH_TO_TELL or not (ends := _numeric_ends(condition)):
            return condition
        low, high = ends
        nodes = self.index.relation(condition.attribute, 2).values[0]
        amounts = self.index.symbols.measure(self.index.symbols_of(nodes))[1]
        amounts = amounts[np.isfinite(amounts)]
        places = next((places for places in range(12) if (amounts.round(places) == amounts).all()), 12)
        margin = floor(_SPACINGS * (high - low) / self.positives * 10**places - 0.5)

        def moved(end: Number, sign: int, room: float) -> Number:
            steps = min(margin, round(room * 10**places))
            return number(round(end + sign * steps / 10**places, places)) if steps > 0 else end

        wider = Between(moved(low, -1, low - amounts.min()), moved(high, 1, amounts.max() - high))
        return replace(condition, allowed=wider)


def _numeric_ends(test: Test) -> tuple[Number, Number] | None:
    match test.allowed:
        case Between(int() | float() as low, int() | float() as high):
            return low, high
    return None
