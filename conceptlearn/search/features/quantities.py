"""Quantities: a number for each example, which is an aggregate over a set of its objects."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import Aggregate, Arithmetic, Expression, value_of
from conceptlearn.core.terms import Term
from conceptlearn.matching.arrays import Floats, Mask, distinct_rows
from conceptlearn.search.features.groups import Groups
from conceptlearn.search.features.levels import Batch
from conceptlearn.search.features.measures import DECIMALS, Measure, aggregate, plain
from conceptlearn.search.features.phrases import Conditions, Names, SetPhrase, matching_once
from conceptlearn.search.features.prices import PRICES, embedded_set
from conceptlearn.search.features.sets import SetLevels
from conceptlearn.search.features.universe import Attribute, Scale, Universe


class Family:
    """One aggregate, over each of the sets. A quantity costs what its set does, and the family's `cost` besides."""

    def __init__(
        self,
        sets: SetLevels,
        cost: int,
        values: Callable[[Mask], NDArray[Any]],
        expression: Callable[[SetPhrase, Names], Expression],
        scale: Scale = "number",
        term_at: Callable[[float], Term] = plain,
    ) -> None:
        self.cost, self.expression, self.scale, self.term_at = cost, expression, scale, term_at
        self._sets, self._values = sets, values
        self._levels: dict[int, NDArray[Any]] = {}

    def __getitem__(self, cost: int) -> Batch[SetPhrase]:
        """The quantities whose sets add this to their cost, each under its set's phrase."""
        return self.over(embedded_set(cost))

    def sets(self, cost: int) -> Batch[SetPhrase]:
        """The sets of those quantities."""
        return self._sets[embedded_set(cost)]

    def over(self, cost: int) -> Batch[SetPhrase]:
        """The quantities over the sets of this cost."""
        sets = self._sets[cost]
        if not sets.width:
            return Batch(np.zeros((self._sets.universe.index.size, 0)), sets.syntax)
        if cost not in self._levels:
            self._levels[cost] = self._values(sets.values)
        return Batch(self._levels[cost], sets.syntax)

    def phrase(self, members: SetPhrase, names: Names) -> tuple[Conditions, Expression]:
        return (), self.expression(members, names)


def counts(sets: SetLevels, among: Mask | None = None) -> Family:
    """How many members there are, or how many of them are `among` certain objects."""

    def expression(members: SetPhrase, names: Names) -> Expression:
        return Aggregate("count", member := names.object(), members(member, names))

    groups = sets.universe.by_scene
    return Family(sets, 0, (groups if among is None else groups.where(among)).count, expression)


def distinct_counts(sets: SetLevels, attribute: Attribute, cost: int) -> Family:
    """How many values of the attribute the members have."""
    universe = sets.universe
    holders = np.flatnonzero(attribute.codes >= 0)
    first, kinds = distinct_rows([universe.scenes[holders], attribute.codes[holders]])
    order = np.argsort(kinds, kind="stable")
    by_value = Groups(len(first), kinds[order], holders[order])
    by_scene = Groups(universe.index.size, universe.scenes[holders[first]], np.arange(len(first)))

    def expression(members: SetPhrase, names: Names) -> Aggregate:
        member, value = names.object(), names.value(attribute.name)
        return Aggregate("count", value, (*members(member, names), value_of(member, attribute.name, value)))

    return Family(sets, cost, lambda masks: by_scene.count(by_value.count(masks) > 0), expression)


def aggregates(sets: SetLevels, measure: Measure) -> Iterator[Family]:
    """The sum, the greatest, the least, the mean and the range of a measure, as far as its scale has them."""
    universe, cost = sets.universe, PRICES.aggregate + measure.cost
    total = partial(_reduced, universe, np.add, measure.amounts)

    def mean(masks: Mask) -> Floats:
        sizes = universe.by_scene.count(masks & ~np.isnan(measure.amounts)[:, None])
        return np.asarray(total(masks) / np.where(sizes, sizes, np.nan)).round(DECIMALS)

    if measure.scale == "number":
        yield Family(sets, cost, total, partial(_said, "sum", measure))
        yield Family(sets, cost + 1, mean, partial(_said, "mean", measure))
    for function, operation in ("greatest", np.fmax), ("least", np.fmin):
        values = partial(_reduced, universe, operation, measure.amounts)
        yield Family(sets, cost + 1, values, partial(_said, function, measure), measure.scale, measure.term_at)
    if measure.scale != "rank":
        yield ranges(sets, measure)


def ranges(sets: SetLevels, measure: Measure) -> Family:
    """How far the greatest of a measure is from the least."""

    def values(masks: Mask) -> Floats:
        greatest, least = (_reduced(sets.universe, it, measure.amounts, masks) for it in (np.fmax, np.fmin))
        return (greatest - least).round(DECIMALS)

    def expression(members: SetPhrase, names: Names) -> Expression:
        return Arithmetic(_said("greatest", measure, members, names), "-", _said("least", measure, members, names))

    return Family(sets, PRICES.aggregate + measure.cost + 1, values, expression)


def _said(function: str, measure: Measure, members: SetPhrase, names: Names) -> Expression:
    conditions = members(member := names.object(), names)
    if function in ("sum", "mean"):
        conditions = matching_once(conditions, member, names)
    return aggregate(function, conditions, measure, member, names)


def _reduced(universe: Universe, operation: np.ufunc, amounts: Floats, masks: Mask) -> Floats:
    nothing = 0 if operation is np.add else np.nan
    values = np.where(masks & ~np.isnan(amounts)[:, None], amounts[:, None], nothing)
    return universe.by_scene.reduce(operation, values, nothing).round(DECIMALS)
