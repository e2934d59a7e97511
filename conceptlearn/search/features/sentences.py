"""Sentences as features: a bit for each example. A sentence quantifies over a set, or compares a quantity."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, product

import numpy as np

from conceptlearn.core import quantifiers
from conceptlearn.core.conditions import Aggregate, Arithmetic, Comparison, Condition, Count, Link, Not, Sign
from conceptlearn.core.terms import IT
from conceptlearn.search.features import phrases
from conceptlearn.search.features.levels import Batch, Levels
from conceptlearn.search.features.measures import Measure, compared, measures
from conceptlearn.search.features.phrases import (
    Bound,
    Conditions,
    Names,
    QuantityPhrase,
    SentencePhrase,
    SetPhrase,
    Side,
)
from conceptlearn.search.features.prices import PRICES, choice, whole_number
from conceptlearn.search.features.quantities import Family, aggregates, counts, distinct_counts, ranges
from conceptlearn.search.features.sets import SetBatch, Sets, crossed, measures_compared, threshold_tests, value_tests
from conceptlearn.search.features.universe import Attribute, Universe

SentenceBatch = Batch[SentencePhrase]

_CHUNK = 2000
_PRICED_SIGNS: dict[Sign, int] = {">=": 1, "<=": 1, "=": 3}
_SIGNS: dict[Side, Sign] = {"least": ">=", "most": "<=", "exactly": "="}


class Sentences(Levels[SentencePhrase]):
    """Each row is a scene of the universe."""

    def __init__(self, sets: Sets) -> None:
        universe = sets.universe
        super().__init__(universe.index.size)
        self.sets, self.universe, self.counts = sets, universe, counts(sets)
        self._plain_counts, cost = counts(sets.plain), choice(len(universe.attributes))
        self._distinct = [(it, distinct_counts(sets, it, cost)) for it in universe.attributes]
        self._aggregates = [family for measure in sets.measures for family in aggregates(sets, measure)]
        self._ranges = {it.attribute: ranges(sets, it) for it in sets.measures if it.attribute and it.scale != "rank"}
        self._own_measures = [it._replace(cost=it.cost + 1) for it in measures(universe.own_attributes)]
        self._own_tests = list(_own_tests(universe, self._own_measures))

    def candidates(self, cost: int) -> Iterator[SentenceBatch]:
        """The sentences of this cost, the plainest first. All the cheaper sets have been added."""
        yield from self._of_the_example(cost)
        yield from self._quantified(cost)
        for attribute, family in self._distinct:
            yield from self._of_values(attribute, family, cost - family.cost)
        yield from self._counted(self.counts, cost)
        if self.universe.scenes_have_several_objects:
            yield from self._counts_compared(self._plain_counts, cost)
            yield from self._counts_compared(self.counts, cost - PRICES.intricate_count)
            yield from self._parities(cost - PRICES.parity)
        for family in self._aggregates:
            yield from self._bounded(family, cost - family.cost)
            yield from _within_family(family, cost - family.cost - PRICES.more_than - 1)
        yield from self._across_families(cost - PRICES.more_than)

    def _of_the_example(self, cost: int) -> Iterator[SentenceBatch]:
        for price, make in self._own_tests:
            if price == cost:
                yield _said(make(), lambda phrase: partial(phrase, IT))
            if price + PRICES.negation == cost:
                tests = make()
                yield _said(Batch(~tests.values, tests.syntax), lambda phrase: lambda names: (Not(phrase(IT, names)),))

    def _quantified(self, cost: int) -> Iterator[SentenceBatch]:
        sizes = self.counts.over(cost - PRICES.quantifier)
        yield _said(Batch(sizes.values > 0, sizes.syntax), phrases.some)
        yield _said(Batch(sizes.values == 0, sizes.syntax), phrases.no)
        for price in range(cost):
            sorts, demands = (
                self.sets[price],
                self.sets[cost - PRICES.quantifier - price - (PRICES.conjunction if price else 0)],
            )
            for start in range(0, sorts.width if demands.width else 0, step := 1 + _CHUNK // (demands.width or 1)):
                breaking = crossed(sorts.part(start, start + step), demands, np.greater, phrases.every)
                yield Batch(self.universe.by_scene.count(breaking.values) == 0, breaking.syntax)

    def _counted(self, family: Family, cost: int) -> Iterator[SentenceBatch]:
        for limit in range(1, self.universe.by_scene.largest + 1):
            sizes = family[cost - PRICES.number - whole_number(limit)]
            if sizes.width and sizes.values[: self.universe.training].max() >= limit:
                for side, sign in _SIGNS.items():
                    holds = compared(sizes.values, sign, limit)
                    yield _said(Batch(holds, sizes.syntax), partial(_so_many, family, side, limit))

    def _of_values(self, attribute: Attribute, family: Family, cost: int) -> Iterator[SentenceBatch]:
        level = cost - PRICES.number
        if (values := family[level]).width:
            holders = counts(self.sets, attribute.codes >= 0)[level].values
            for make, holds in (
                (quantifiers.all_same, values.values <= 1),
                (quantifiers.all_different, values.values == holders),
            ):
                yield _said(Batch(holds, values.syntax), partial(_all_have, make, attribute.name))
        yield from self._counted(family, cost - PRICES.comparison)
        if attribute in self._ranges and (values := family[level := level - PRICES.consecutive]).width:
            spans, sizes = self._ranges[attribute], self.counts[level].values
            holders = counts(self.sets, attribute.codes >= 0)[level].values
            holds = (values.values == holders) & (spans[level].values + 1 == sizes)
            yield _said(Batch(holds, values.syntax), partial(_consecutive, attribute.name, spans, self.counts))

    def _counts_compared(self, family: Family, cost: int) -> Iterator[SentenceBatch]:
        yield from _within_family(family, cost - PRICES.more_than)
        if (sizes := family[level := cost - PRICES.more_than - 1]).width:
            for sign in ">", "<=", ">=", "<":
                holds = compared(sizes.values, sign, family[0].values / 2)
                yield Batch(holds, partial(self._against_the_rest, sign, family.sets(level)))

    def _parities(self, cost: int) -> Iterator[SentenceBatch]:
        if (sizes := self._plain_counts[cost]).width:
            for rest in 0, 1:
                yield _said(Batch(sizes.values % 2 == rest, sizes.syntax), partial(_parity, self.counts, rest))

    def _against_the_rest(self, sign: Sign, sets: SetBatch, column: int) -> SentencePhrase:
        members = sets.syntax(column)
        rest = self.sets.cheapest(~sets.values[:, column]) or phrases.unlike(members)
        return _comparison(sign, partial(self.counts.phrase, members), partial(self.counts.phrase, rest))

    def _bounded(self, family: Family, cost: int) -> Iterator[SentenceBatch]:
        """A quantity against each value that it takes in a training example."""
        for sign, price in _PRICED_SIGNS.items():
            if (amounts := family[cost - price - PRICES.threshold]).width:
                bounds = np.sort(amounts.values[: self.universe.training], axis=0)
                is_new = ~np.isnan(bounds) & (np.diff(bounds, axis=0, prepend=np.nan) != 0)
                columns, bounds = np.nonzero(is_new.T)[0], bounds.T[is_new.T]
                holds = compared(amounts.values[:, columns], sign, bounds[None, :])
                yield Batch(holds, partial(_bound, family, amounts.syntax, sign, columns, bounds))

    def _across_families(self, cost: int) -> Iterator[SentenceBatch]:
        """Two different quantities, or a quantity and an attribute of the example."""
        cheap = [family for family in self._aggregates if family.cost + PRICES.aggregate <= cost]
        for one, other in combinations(cheap, 2):
            rest = cost - one.cost - other.cost
            for price in range(rest + 1) if one.scale == other.scale != "rank" else ():
                yield from _compared(_phrased(one, price), _phrased(other, rest - price), (">", "<", ">=", "<="))
        for family, own in product([self.counts, *self._aggregates], self._own_measures):
            if family.scale == own.scale != "rank":
                attribute: Batch[QuantityPhrase] = Batch(own.amounts[:, None], partial(_own_amount, own))
                yield from _compared(
                    _phrased(family, cost - family.cost - own.cost), attribute, (">", "<", ">=", "<=", "=")
                )


def _own_tests(universe: Universe, own: list[Measure]) -> Iterator[tuple[int, Callable[[], SetBatch]]]:
    """The tests on the example itself, as sets of examples."""
    for attribute in universe.own_attributes:
        yield from value_tests(attribute, choice(len(universe.own_attributes)) + 1, universe)
    for measure in own:
        yield from threshold_tests(measure, np.arange(universe.index.size) < universe.training)
    for one, other in combinations([it for it in own if it.attribute], 2):
        if one.scale == other.scale != "rank":
            yield PRICES.atom + one.cost + other.cost + PRICES.comparison, partial(measures_compared, one, other)
    for link in universe.propositions:
        yield PRICES.atom + 1 + choice(len(universe.propositions)), partial(_proposition, universe, link)


def _proposition(universe: Universe, link: Link) -> SetBatch:
    return Batch(universe.holds_of_examples(link)[:, None], lambda column: lambda subject, names: (link,))


def _own_amount(measure: Measure, column: int) -> QuantityPhrase:
    return partial(measure.phrase, IT)


def _said(batch: SetBatch, sentence: Callable[[SetPhrase], SentencePhrase]) -> SentenceBatch:
    syntax = batch.syntax
    return Batch(batch.values, lambda column: sentence(syntax(column)))


def _phrased(family: Family, cost: int) -> Batch[QuantityPhrase]:
    values, syntax = family[cost]
    return Batch(values, lambda column: partial(family.phrase, syntax(column)))


def _within_family(family: Family, cost: int) -> Iterator[SentenceBatch]:
    """One aggregate over two sets."""
    for price in range(cost // 2 + 1):
        yield from _compared(_phrased(family, price), _phrased(family, cost - price), (">", "<", "="))
        yield from _compared(_phrased(family, price), _phrased(family, cost - price - 1), (">=", "<=", "!="))


def _compared(
    first: Batch[QuantityPhrase], second: Batch[QuantityPhrase], signs: tuple[Sign, ...]
) -> Iterator[SentenceBatch]:
    for sign in signs if first.width and second.width else ():
        yield crossed(first, second, partial(_by_sign, sign), partial(_comparison, sign))


def _by_sign(sign: Sign, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return compared(left, sign, right)


def _comparison(sign: Sign, one: QuantityPhrase, other: QuantityPhrase) -> SentencePhrase:
    def sentence(names: Names) -> Conditions:
        (first, left), (second, right) = (other(names), one(names)) if sign == "<" else (one(names), other(names))
        return (*first, *second, Comparison(left, ">" if sign == "<" else sign, right))

    return sentence


def _bound(
    family: Family, sets: Callable[[int], SetPhrase], sign: Sign, columns: np.ndarray, bounds: np.ndarray, at: int
) -> SentencePhrase:
    members = sets(int(columns[at]))
    bound = Bound(sign, bounds[at], bounds[columns == columns[at]], family.scale == "number")

    def sentence(names: Names) -> Conditions:
        placed = bound if sign == "=" else names.bound(bound)
        return (Comparison(family.expression(members, names), placed.sign, family.term_at(placed.rounded)),)

    return sentence


def _so_many(family: Family, side: Side, limit: int, members: SetPhrase) -> SentencePhrase:
    def sentence(names: Names) -> Conditions:
        count = family.expression(members, names)
        assert isinstance(count, Aggregate)
        return (Count(side, limit, count.variable, count.conditions),)

    return sentence


def _all_have(make: Callable[..., Condition], attribute: str, members: SetPhrase) -> SentencePhrase:
    return lambda names: (make(member := names.object(), members(member, names), attribute),)


def _consecutive(attribute: str, spans: Family, counts: Family, members: SetPhrase) -> SentencePhrase:
    def sentence(names: Names) -> Conditions:
        different = _all_have(quantifiers.all_different, attribute, members)(names)
        steps = Arithmetic(spans.expression(members, names), "+", 1)
        return (*different, Comparison(steps, "=", counts.expression(members, names)))

    return sentence


def _parity(counts: Family, rest: int, members: SetPhrase) -> SentencePhrase:
    return lambda names: (Comparison(Arithmetic(counts.expression(members, names), "%", 2), "=", rest),)
