"""Measures: an amount for each object, such as an attribute or the difference of two."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import (
    COMPARATORS,
    Aggregate,
    Arithmetic,
    Compared,
    Comparison,
    Expression,
    Sign,
    Test,
    value_of,
)
from conceptlearn.core.terms import Term, Variable, number
from conceptlearn.matching.arrays import Floats, Mask, distinct
from conceptlearn.search.features.groups import Groups
from conceptlearn.search.features.phrases import Bound, Conditions, LinkPhrase, MeasurePhrase, Names
from conceptlearn.search.features.prices import PRICES, choice
from conceptlearn.search.features.universe import Attribute, Scale
from conceptlearn.search.thresholds import quantiles

_MAX_COMBINED = 24
"""Among more attributes, naming two costs so much that their difference is beyond the enumerator's reach."""
DECIMALS = 9
"""Sums and differences are rounded to so many places, so that 0.1 + 0.2 is 0.3."""


class Measure(NamedTuple):
    cost: int
    amounts: Floats
    """Not a number, where an object has none."""
    scale: Scale
    phrase: MeasurePhrase
    attribute: Attribute | None = None
    """The attribute, if the measure is just that."""

    def term_at(self, amount: float) -> Term:
        return self.attribute.term_at(amount) if self.attribute and self.scale != "number" else plain(amount)

    def test(self, bound: Bound, subject: Variable, names: Names) -> Conditions:
        sign, amount, *_ = names.bound(bound)
        if self.attribute:
            return (Test(subject, self.attribute.name, Compared(sign, self.term_at(amount))),)
        lookups, expression = self.phrase(subject, names)
        return (*lookups, Comparison(expression, sign, plain(amount)))


def plain(amount: float) -> Term:
    return number(round(float(amount), DECIMALS))


def compared(left: NDArray[Any], sign: Sign, right: NDArray[Any] | float) -> Mask:
    """A comparison with a missing amount is false, whatever its sign."""
    return np.asarray((left < right) | (left > right) if sign == "!=" else COMPARATORS[sign](left, right))


def spread_out(ordered: Floats, most: int) -> Floats:
    return ordered if len(ordered) <= most else quantiles(ordered, most)


def values_of(amounts: Floats) -> Floats:
    return np.asarray(distinct(amounts[~np.isnan(amounts)]), float)


def measures(attributes: list[Attribute]) -> list[Measure]:
    """The ordered attributes, then the difference of each two that are both dates or both numbers."""
    cost = choice(len(attributes))
    found = [Measure(cost, it.amounts, it.scale, partial(looked_up, it.name), it) for it in attributes if it.is_ordered]
    for one, other in combinations(list(found), 2) if len(found) <= _MAX_COMBINED else ():
        if one.scale == other.scale and one.scale != "rank" and not np.isnan(one.amounts + other.amounts).all():
            if np.nanmean(one.amounts - other.amounts) < 0:
                one, other = other, one
            # Two dates are nearly always there to be subtracted.
            price = cost + 1 if one.scale == "date" else 2 * cost + PRICES.difference
            found.append(_combined(price, one, "-", other))
            if one.scale == "number":
                found += [_combined(price + 1, one, sign, other) for sign in ("+", "*")]
    return found


def looked_up(attribute: str, subject: Variable, names: Names) -> tuple[Conditions, Expression]:
    return (value_of(subject, attribute, value := names.value(attribute)),), value


def _combined(cost: int, one: Measure, sign: Any, other: Measure) -> Measure:
    def phrase(subject: Variable, names: Names) -> tuple[Conditions, Expression]:
        (first, left), (second, right) = one.phrase(subject, names), other.phrase(subject, names)
        return (*first, *second), Arithmetic(left, sign, right)

    operation: Callable[..., Floats] = {"-": np.subtract, "+": np.add, "*": np.multiply}[sign]
    return Measure(cost, operation(one.amounts, other.amounts).round(DECIMALS), "number", phrase)


def totals_over(cost: int, ends: Groups, link: LinkPhrase, own: list[Measure]) -> Iterator[Measure]:
    """For each numeric attribute, its sum over the objects that each object is linked to."""

    def phrase(measure: Measure, subject: Variable, names: Names) -> tuple[Conditions, Expression]:
        end = names.object()
        return (), aggregate("sum", link(subject, end, names), measure, end, names)

    for measure in own:
        if measure.attribute and measure.scale == "number":
            sums = ends.reduce(np.add, np.nan_to_num(measure.amounts)[:, None], 0)[:, 0].round(DECIMALS)
            yield Measure(cost + PRICES.aggregate + measure.cost, sums, "number", partial(phrase, measure))


def aggregate(function: Any, conditions: Conditions, measure: Measure, member: Variable, names: Names) -> Aggregate:
    """The aggregate of a measure over the members that meet the conditions."""
    lookups, expression = measure.phrase(member, names)
    if not isinstance(expression, Variable):
        lookups, expression = (*lookups, Comparison(value := names.value("amount"), "=", expression)), value
    return Aggregate(function, expression, (*conditions, *lookups))
