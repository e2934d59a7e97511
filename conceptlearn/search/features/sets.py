"""Sets of objects as features: kinds, values and thresholds, and what `not`, `and`, `or` and links make of them."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import TypeVar

import numpy as np

from conceptlearn.core.conditions import Comparison, Condition, Kind, Sign, has_value
from conceptlearn.core.terms import Variable, sort_key
from conceptlearn.matching.arrays import Mask
from conceptlearn.search.features import phrases
from conceptlearn.search.features.groups import Groups
from conceptlearn.search.features.levels import Batch, Levels, Syntax
from conceptlearn.search.features.links import LinkFeature, Links
from conceptlearn.search.features.measures import Measure, compared, measures, spread_out, totals_over, values_of
from conceptlearn.search.features.phrases import Bound, Conditions, Names, SetPhrase, Side
from conceptlearn.search.features.prices import PRICES, choice, embedded_set, whole_number
from conceptlearn.search.features.universe import Attribute, Universe

SetBatch = Batch[SetPhrase]
Part = TypeVar("Part")

_MAX_THRESHOLDS = 32
_MAX_NUMBERS_TO_NAME = 16
"""A numeric attribute with more values than this is tested only against bounds."""
_MAX_LINKS_COUNTED = 5


class SetLevels(Levels[SetPhrase]):
    """Each row is an object of the universe."""

    def __init__(self, universe: Universe) -> None:
        super().__init__(universe.size)
        self.universe = universe


class Sets(SetLevels):
    def __init__(self, universe: Universe) -> None:
        super().__init__(universe)
        self.links = Links(universe)
        self.plain = SetLevels(universe)
        """Those that one kind or one test picks out."""
        self.measures = measures(universe.attributes)
        self._primitives = [*self._kinds_and_arguments(), *self._cycles(), *self._measure_tests()]
        for attribute in universe.attributes:
            self._primitives += value_tests(attribute, choice(len(universe.attributes)), universe)

    def primitives(self, cost: int) -> Iterator[SetBatch]:
        return (make() for price, make in self._primitives if price == cost)

    def candidates(self, cost: int) -> Iterator[SetBatch]:
        """The sets of this cost, the plainest first. All the cheaper levels have been added."""
        yield from self.primitives(cost)
        yield from self._extremes(cost)
        yield from self._pairs(cost - PRICES.conjunction, np.logical_and, phrases.in_both)
        for price in range(cost):
            for link in self.links.costing(price):
                yield from self._linked(link, cost - price - PRICES.has_link)
        if (plain := self[cost - PRICES.negation]).width:
            yield Batch(~plain.values, lambda column: phrases.unlike(plain.syntax(column)))
        yield from self._pairs(cost - PRICES.disjunction, np.logical_or, phrases.in_either)

    def _kinds_and_arguments(self) -> Iterator[tuple[int, Callable[[], SetBatch]]]:
        universe = self.universe
        yield 0, partial(_one, np.ones(universe.size, bool), lambda subject, names: ())
        for at, members in enumerate(universe.arguments):
            yield 1, partial(_one, members, partial(_is_argument, at))
        price = PRICES.atom + max(1, choice(len(universe.kinds)))
        if all(np.count_nonzero(members & universe.is_shown) == 1 for members in universe.kinds.values()):
            price += PRICES.own_value  # each kind picks out one object, as a name does
        for name in sorted(universe.kinds, key=lambda name: not universe.index.is_derived(name, 1)):
            own = min(price, PRICES.defined_kind) if universe.index.is_derived(name, 1) else price
            yield own, partial(_one, universe.kinds[name], partial(_is_kind, name))

    def _cycles(self) -> Iterator[tuple[int, Callable[[], SetBatch]]]:
        for link in (*self.links.stated, *self.links.closures):
            members = np.zeros(self.rows, bool)
            members[link.ends.owners[link.ends.owners == link.ends.members]] = True
            yield link.cost + PRICES.rare_link, partial(_one, members, partial(_leads_to_itself, link))

    def _measure_tests(self) -> Iterator[tuple[int, Callable[[], SetBatch]]]:
        plain = [it for it in self.measures if it.attribute]
        links = [*self.links.stated, *self.links.closures]
        totals = [it for link in links for it in totals_over(link.cost, link.ends, link.phrase, plain)]
        for measure in (*self.measures, *totals):
            yield from threshold_tests(measure, self.universe.is_shown)
        for one, other in [*combinations(plain, 2), *((total, it) for total in totals for it in plain)]:
            if one.scale == other.scale != "rank":
                yield PRICES.atom + one.cost + other.cost + PRICES.comparison, partial(measures_compared, one, other)

    def _extremes(self, cost: int) -> Iterator[SetBatch]:
        for measure in self.measures:
            among = self[cost - PRICES.atom - PRICES.extreme - measure.cost]
            if measure.attribute and among.width:
                yield self._extreme(among, measure.attribute, is_greatest=True)
                yield self._extreme(among, measure.attribute, is_greatest=False)

    def _extreme(self, among: SetBatch, attribute: Attribute, is_greatest: bool) -> SetBatch:
        places = np.where(is_greatest, attribute.codes + 1, len(attribute.terms) - attribute.codes).astype(np.int32)
        ranks = among.values * (places * (attribute.codes >= 0))[:, None]
        tops = self.universe.by_scene.reduce(np.maximum, ranks, 1)[self.universe.scenes]
        return Batch(ranks == tops, lambda at: phrases.extreme_among(attribute.name, is_greatest, among.syntax(at)))

    def _linked(self, link: LinkFeature, cost: int) -> Iterator[SetBatch]:
        """The objects that have the link to some member of a set, to another member, or to so many members."""
        if (ends := self[embedded_set(cost)]).width:
            yield Batch(
                link.ends.count(ends.values) > 0, lambda column: phrases.linked(link.phrase, ends.syntax(column))
            )
        if cost > PRICES.conjunction and (both := self[embedded_set(cost - PRICES.conjunction)]).width:
            within = both.values & (link.ends.count(both.values) > 0)
            yield Batch(within, lambda column: phrases.linked_within(link.phrase, both.syntax(column)))
        cost -= link.is_comparison * PRICES.counted_comparison
        for limit in range(1, min(link.ends.largest, _MAX_LINKS_COUNTED) + 1):
            if (counted := self[embedded_set(cost - PRICES.number - whole_number(limit) + 1)]).width and limit > 1:
                yield _counting(link, link.ends, counted, "least", limit)
            if (counted := self[embedded_set(cost - PRICES.number - whole_number(limit))]).width:
                yield _counting(link, link.ends, counted, "exactly", limit)

    def _pairs(
        self, cost: int, operation: np.ufunc, phrase: Callable[[SetPhrase, SetPhrase], SetPhrase]
    ) -> Iterator[SetBatch]:
        for price in range(1, cost // 2 + 1):
            if self[price].width and self[cost - price].width:
                yield crossed(self[price], self[cost - price], operation, phrase)


def crossed(
    first: Batch[Part], second: Batch[Part], operation: Callable[..., Mask], syntax: Callable[[Part, Part], Syntax]
) -> Batch[Syntax]:
    """Each feature of the first with each of the second."""
    shape = len(first.values), first.width * second.width
    values = operation(first.values[:, :, None], second.values[:, None, :]).reshape(shape)
    width, left, right = second.width, first.syntax, second.syntax
    return Batch(values, lambda column: syntax(left(column // width), right(column % width)))


def value_tests(attribute: Attribute, cost: int, universe: Universe) -> Iterator[tuple[int, Callable[[], SetBatch]]]:
    """That the attribute has one value, or a value of one kind."""
    if attribute.scale in ("number", "date") and len(attribute.shown) > _MAX_NUMBERS_TO_NAME:
        return
    above = [universe.vocabulary.above(term) for term in attribute.terms]
    values = sorted({kind for at in attribute.shown.tolist() for kind in above[at]}, key=sort_key)

    def make() -> SetBatch:
        holds = attribute.all_codes.count(np.array([[value in kinds for value in values] for kinds in above])) > 0
        return Batch(holds, lambda at: lambda it, names: (has_value(it, attribute.name, values[at]),))

    cost += 0 if attribute.has_repeats else PRICES.own_value
    # A number is far more often meant as a bound than as itself.
    yield PRICES.atom + cost + max(1, choice(len(values))) + 2 * (attribute.scale in ("number", "date")), make


def threshold_tests(measure: Measure, is_shown: Mask) -> Iterator[tuple[int, Callable[[], SetBatch]]]:
    values, is_number = values_of(measure.amounts[is_shown]), measure.scale == "number"

    def make(sign: Sign, bounds: np.ndarray) -> SetBatch:
        holds = compared(measure.amounts[:, None], sign, bounds[None, :])
        return Batch(holds, lambda column: partial(measure.test, Bound(sign, bounds[column], values, is_number)))

    cost = PRICES.atom + measure.cost + 1 + min(choice(len(values) - 1), PRICES.threshold)
    yield cost, partial(make, ">=", spread_out(values[1:], _MAX_THRESHOLDS))
    yield cost, partial(make, "<=", spread_out(values[:-1], _MAX_THRESHOLDS))


def measures_compared(one: Measure, other: Measure) -> SetBatch:
    signs: tuple[Sign, ...] = ">", "<", "=", ">=", "<="

    def phrase(sign: Sign, subject: Variable, names: Names) -> Conditions:
        (first, left), (second, right) = one.phrase(subject, names), other.phrase(subject, names)
        return (*first, *second, Comparison(left, sign, right))

    values = np.column_stack([compared(one.amounts, sign, other.amounts) for sign in signs])
    return Batch(values, lambda column: partial(phrase, signs[column]))


def _one(members: Mask, phrase: SetPhrase) -> SetBatch:
    return Batch(members[:, None], lambda column: phrase)


def _is_argument(at: int, subject: Variable, names: Names) -> tuple[Condition]:
    return (Comparison(subject, "=", names.head[at]),)


def _is_kind(name: str, subject: Variable, names: Names) -> tuple[Condition]:
    return (Kind(subject, frozenset({name})),)


def _leads_to_itself(link: LinkFeature, subject: Variable, names: Names) -> Conditions:
    return link.phrase(subject, subject, names)


def _counting(link: LinkFeature, ends: Groups, counted: SetBatch, side: Side, limit: int) -> SetBatch:
    counts = ends.count(counted.values)
    holds = counts >= limit if side == "least" else counts == limit
    return Batch(holds, lambda column: phrases.linked_to_so_many(link.phrase, side, limit, counted.syntax(column)))
