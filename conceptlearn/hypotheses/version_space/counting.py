"""Counting a version space, and listing G, without building either.

A hypothesis picks one option from each factor. It is in the space if its options exclude every
negative between them. Sets of negatives are the bits of an integer.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conceptlearn.core.conditions import Condition

MAX_WORK = 300_000
"""How many steps a count, a vote or the search for members of G may take."""


class Option(NamedTuple):
    """`weaker` lists the factor's options that are one step more general. The first option says nothing."""

    conditions: tuple[Condition, ...]
    excluded: int
    weaker: tuple[int, ...] = ()


Factor = Sequence[Option]
Weights = Sequence[Sequence[float]]


class TooMuchWork(Exception):
    pass


class Product:
    def __init__(self, factors: Sequence[Factor], negatives: int, max_work: int = MAX_WORK) -> None:
        self.factors, self.everyone, self.max_work = factors, (1 << negatives) - 1, max_work
        reach = [_union(option.excluded for option in factor) for factor in factors]
        self.order = _closing_order(reach, negatives)
        self.later = [0] * (len(factors) + 1)
        for place in reversed(range(len(factors))):
            self.later[place] = self.later[place + 1] | reach[self.order[place]]

    def admits(self, weights: Weights) -> bool:
        """Whether the strongest options that have weight exclude every negative."""
        pairs = (pair for both in zip(self.factors, weights, strict=True) for pair in zip(*both, strict=True))
        return _union(option.excluded for option, weight in pairs if weight) == self.everyone

    def total(self, weights: Weights) -> float:
        """The sum over the space of each hypothesis's weight, the product of its options'. Exact for integers."""
        ways: dict[int, float] = {self.everyone: 1}
        work = 0
        for place, at in enumerate(self.order):
            merged: defaultdict[int, float] = defaultdict(int)
            for option, weight in zip(self.factors[at], weights[at], strict=True):
                if weight:
                    merged[option.excluded] += weight
            work += len(ways) * len(merged)
            if work > self.max_work:
                raise TooMuchWork
            after: defaultdict[int, float] = defaultdict(int)
            for left, count in ways.items():
                for excluded, weight in merged.items():
                    if not (rest := left & ~excluded) & ~self.later[place + 1]:
                        after[rest] += count * weight
            ways = after
        return ways.get(0, 0)

    def most_general(self) -> Iterator[list[Condition]]:
        """The members of G, one at a time: the hypotheses in which no option could be weaker."""
        # For each way to weaken a chosen option, `needed` holds the negatives that only it keeps out.
        stack: list[tuple[int, int, list[int], tuple[Option, ...]]] = [(0, self.everyone, [], ())]
        work = 0
        while stack:
            place, left, needed, chosen = stack.pop()
            if not left:
                work = 0
                yield [condition for option in chosen for condition in option.conditions]
            elif not left & ~self.later[place]:
                factor = self.factors[self.order[place]]
                work += len(factor) + len(needed)
                if work > MAX_WORK:
                    raise TooMuchWork
                stack.append((place + 1, left, needed, chosen))
                for option in reversed(factor[1:]):
                    mine = [left & option.excluded & ~factor[weaker].excluded for weaker in option.weaker]
                    if all(mine) and all(rest := [others & ~option.excluded for others in needed]):
                        stack.append((place + 1, left & ~option.excluded, rest + mine, (*chosen, option)))


def weakest_excluding(factor: Factor, negative: int) -> Iterator[Option]:
    bit = 1 << negative
    return (o for o in factor if o.excluded & bit and not any(factor[at].excluded & bit for at in o.weaker))


def _union(masks: Iterator[int]) -> int:
    found = 0
    for mask in masks:
        found |= mask
    return found


def _closing_order(reach: Sequence[int], negatives: int) -> list[int]:
    """The factors, one negative's at a time, so that few negatives are half decided at any point."""
    order: dict[int, None] = {}
    for negative in range(min(negatives, 1000)):
        order |= dict.fromkeys(at for at, mask in enumerate(reach) if mask >> negative & 1)
    return list(order | dict.fromkeys(range(len(reach))))
