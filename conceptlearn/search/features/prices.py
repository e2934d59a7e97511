"""The length of a description in bits, which follows from its syntax alone (Rissanen's minimum description length).

Naming one of n kinds, links, attributes or values takes about log2(n) bits, and each construct adds a few of its own.
"""

from dataclasses import dataclass
from functools import cache
from math import log2

import numpy as np


@dataclass(frozen=True)
class Prices:
    """A higher price makes a construct wait for more evidence, and lets the enumerator reach further without it."""

    # Sets of objects
    atom: int = 1
    """A kind or a test, besides its names."""
    defined_kind: int = 2
    """In all, for a concept that was taught earlier, which is likelier to be meant than its parts."""
    own_value: int = 4
    """For a kind or a value where none occurs twice, since it then picks out one object."""
    threshold: int = 3
    """At most, for a bound's value, since a few examples fix only its first few bits."""
    extreme: int = 3
    negation: int = 2
    conjunction: int = 1
    disjunction: int = 4
    has_link: int = 2
    plain_set: int = 4
    """People count, add up and follow links to plain sets, so there each further bit of a set's cost counts more."""

    # Links and measures
    link: int = 1
    closure: int = 1
    rare_link: int = 3
    """A link in either direction, in both, or absent."""
    comparison: int = 1
    """That two objects have the same value. Each other way to compare them takes one or two bits more."""
    counted_comparison: int = 1
    """For counting the objects that compare with an object in some way, rather than those that it is linked to."""
    difference: int = 2

    # Sentences
    quantifier: int = 1
    """`some`, `no` or `every`."""
    number: int = 3
    """`at least`, `at most` or `exactly`, besides the number."""
    consecutive: int = 3
    """What it adds to `all different` that the values leave no gap."""
    parity: int = 8
    aggregate: int = 3
    """A sum or an extreme. A mean or a range takes one bit more."""
    more_than: int = 3
    intricate_count: int = 3
    """For comparing counts of sets that take more than one kind or test to say."""

    # Hypotheses
    both: int = 2
    either: int = 3
    error: int = 14
    least_error: int = 9
    """For each example that is taken to be labelled wrongly: in a lesson of 20, and in one of 40 or more."""


PRICES = Prices()


def choice(options: int) -> int:
    """The bits that it takes to name one of so many.

    >>> [choice(options) for options in (1, 2, 3, 6)]
    [0, 1, 2, 3]
    """
    return round(log2(max(options, 1)))


@cache
def embedded_set(added: int) -> int:
    """The cost of the sets that add so much to a feature in which they are embedded, or -1 if none do.

    >>> [embedded_set(added) for added in range(3, 10)]
    [3, 4, -1, 5, 6, -1, 7]
    """
    costs = (cost for cost in range(added + 1) if cost + max(0, cost - PRICES.plain_set + 1) // 2 == added)
    return next(costs, -1)


def error_price(examples: int) -> int:
    """The longer a lesson is, the likelier it is that a label is wrong, and that a real condition has several cases.

    >>> [error_price(examples) for examples in (16, 20, 32, 40, 1000)]
    [14, 14, 11, 9, 9]
    """
    return round(np.interp(examples, [20, 40], [PRICES.error, PRICES.least_error]))


def whole_number(number: int) -> int:
    """Small numbers are likelier than large ones."""
    return choice(abs(number))
