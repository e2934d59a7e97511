"""The cost of any conditions at the enumerator's prices, so that the results of other searches compare with its own."""

from collections.abc import Sequence
from typing import NamedTuple, assert_never

from conceptlearn.core.conditions import (
    Among,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
)
from conceptlearn.search.features.prices import PRICES, choice, whole_number
from conceptlearn.search.features.universe import Universe


class Choices(NamedTuple):
    """How many kinds and links there are to choose from."""

    kinds: int
    links: int


def description_length(conditions: Sequence[Condition], universe: Universe, choices: Choices) -> int:
    # A bound and a tighter one that decides the guess are one bound.
    conditions = list({_bounded(it) or it: it for it in conditions}.values())
    return sum(_length(it, universe, choices) for it in conditions) + PRICES.conjunction * max(len(conditions) - 1, 0)


def _bounded(condition: Condition) -> tuple[object, ...]:
    match condition:
        case Test(subject, attribute, Compared(sign)):
            return subject, attribute, sign[0]
    return ()


def _length(condition: Condition, universe: Universe, choices: Choices) -> int:
    match condition:
        case Kind(kinds=kinds):
            if all(universe.index.is_derived(kind, 1) for kind in kinds):
                return _alternatives(PRICES.defined_kind, len(kinds))
            return _alternatives(PRICES.atom + max(1, choice(choices.kinds)), len(kinds))
        case Test():
            return _test_length(condition, universe)
        case Link(name) if name in universe.vocabulary.attributes and name not in universe.links:
            return choice(len(universe.attributes)) + 1
        case Link():
            return PRICES.has_link + PRICES.link + choice(choices.links) - PRICES.conjunction
        case Comparison():
            return 0  # its two lookups have paid for it
        case Not(conditions):
            return PRICES.negation + description_length(conditions, universe, choices)
        case Count(limit=limit, conditions=conditions):
            return PRICES.number + whole_number(limit) + description_length(conditions, universe, choices)
        case OneOf(options):
            # Each option is a definition that fits, so the choice costs no more than the cheapest.
            return min(description_length(option, universe, choices) for option in options)
        case _:
            assert_never(condition)


def _test_length(test: Test, universe: Universe) -> int:
    attributes = [*universe.attributes, *universe.own_attributes]
    values = max((len(it.shown) for it in attributes if it.name == test.attribute), default=2)
    naming = PRICES.atom + choice(len(attributes))
    if isinstance(test.allowed, Among):
        return _alternatives(naming + max(1, choice(values)), len(test.allowed.values))
    bound = 1 + min(choice(values - 1), PRICES.threshold)
    return naming + bound * (2 if isinstance(test.allowed, Between) else 1)


def _alternatives(price: int, count: int) -> int:
    return price * count + PRICES.disjunction * (count - 1)
