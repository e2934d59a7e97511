"""Placing a definition's thresholds: each in the middle of the gap that the examples leave, with its ends as rivals."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from conceptlearn.search.features.phrases import Bound
from conceptlearn.search.thresholds import rule_threshold

Placement = Mapping[int, Bound]


def placed(bounds: Sequence[Bound], is_as_good: Callable[[Placement], bool]) -> tuple[Placement, list[Placement]]:
    """The bounds in their middles, and the same with one of them at an end of its gap, for each such end."""
    middles: dict[int, Bound] = {}
    ends: list[tuple[int, Bound]] = []
    for at, bound in enumerate(bounds):
        middles[at], own = _centred(bound, lambda moved, at=at: is_as_good({**middles, at: moved}))  # type: ignore[misc]
        ends += [(at, end) for end in own]
    placements = ({**middles, at: end} for at, end in ends)
    return middles, [placement for placement in placements if is_as_good(placement)]


def _centred(bound: Bound, is_as_good: Callable[[Bound], bool]) -> tuple[Bound, list[Bound]]:
    # An upper bound is a lower bound on the negated amounts.
    side = 1 if bound.sign == ">=" else -1
    amounts = np.sort(side * bound.shown).tolist()
    start = bisect_left(amounts, side * bound.amount)

    def at(amount: float) -> Bound:
        return bound._replace(amount=side * amount)

    lowest = bisect_left(range(start), True, key=lambda place: is_as_good(at(amounts[place])))
    highest = start + bisect_left(
        range(start + 1, len(amounts)), True, key=lambda place: not is_as_good(at(amounts[place]))
    )
    if not lowest:
        return bound, []
    excluded, included = amounts[lowest - 1], amounts[highest]
    middle = at(rule_threshold(excluded, included) if bound.is_number else amounts[(lowest + highest) // 2])
    if not is_as_good(middle):
        return bound, []
    loosest = at(excluded)._replace(sign=">" if side == 1 else "<")
    is_next_whole_number = excluded + 1 == side * middle.amount and all(it.is_integer() for it in amounts)
    return middle, [
        *([] if is_next_whole_number else [loosest]),
        *([] if middle.amount == side * included else [at(included)]),
    ]
