"""Links as features: a stated link, its inverse or closure, a comparison of two objects, or two of these together."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from conceptlearn.core import quantifiers
from conceptlearn.core.conditions import Arithmetic, Comparison, Link, Not, OneOf, Sign, absolute, value_of
from conceptlearn.core.terms import Variable
from conceptlearn.matching.arrays import NO_INTS, Floats, Mask, distinct
from conceptlearn.search.features.groups import Groups
from conceptlearn.search.features.measures import DECIMALS, compared, plain, values_of
from conceptlearn.search.features.phrases import Bound, Conditions, LinkPhrase, Names
from conceptlearn.search.features.prices import PRICES, choice
from conceptlearn.search.features.universe import Attribute, Universe

MAX_PAIRS = 400_000
"""Past so many pairs of objects, two objects are compared only where a stated link joins them."""
_MAX_DISTANCES = 10

_X, _Y = Variable("x"), Variable("y")


class LinkFeature(NamedTuple):
    cost: int
    ends: Groups
    phrase: LinkPhrase
    is_comparison: bool = False
    name: str = ""
    """Of the stated link that this is, in either direction."""


class _PairTest(NamedTuple):
    cost: int
    holds: Callable[[Groups], Mask]
    phrase: LinkPhrase
    needs_link: bool = False
    """Whether it is only tried on the two ends of a stated link."""


class Links:
    def __init__(self, universe: Universe) -> None:
        self.universe = universe
        self._levels: dict[int, list[LinkFeature]] = {}
        self._seen = {b""}

    def costing(self, cost: int) -> list[LinkFeature]:
        """Those that no cheaper one equals. Ask for the cheaper ones first."""
        if cost not in self._levels:
            self._levels[cost] = [link for link in self._made(cost) if self._is_new(link.ends)]
        return self._levels[cost]

    @cached_property
    def stated(self) -> list[LinkFeature]:
        """Each stated link, and its inverse."""
        found, universe = [], self.universe
        for name, ends in universe.links.items():
            cost = PRICES.link + choice(len(universe.links))
            found.append(LinkFeature(cost, ends, _stated(name), name=name))
            if name not in universe.vocabulary.symmetric:
                found.append(self._inverse(found[-1]))
        return found

    @cached_property
    def closures(self) -> list[LinkFeature]:
        found, universe = [], self.universe
        for name in universe.links if universe.pair_count <= MAX_PAIRS else ():
            cost = PRICES.link + choice(len(universe.links)) + PRICES.closure
            found.append(LinkFeature(cost, universe.matches(quantifiers.chain(name, _X, _Y), _X, _Y), _chain(name)))
            if name not in universe.vocabulary.symmetric:
                found.append(self._inverse(found[-1]))
        return found

    def _is_new(self, ends: Groups) -> bool:
        key = ends.owners.tobytes() + ends.members.tobytes()
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _inverse(self, link: LinkFeature) -> LinkFeature:
        ends = self.universe.pairs_of(link.ends.members, link.ends.owners)
        return link._replace(ends=ends, phrase=lambda first, second, names: link.phrase(second, first, names))

    def _made(self, cost: int) -> Iterator[LinkFeature]:
        universe, links = self.universe, [*self.stated, *self.closures]
        yield from (link for link in links if link.cost == cost)
        if universe.pair_count <= MAX_PAIRS:
            for test in self._tests:
                if test.cost == cost and not test.needs_link:
                    yield LinkFeature(cost, universe.pairs.where(test.holds(universe.pairs)), test.phrase, True)
            for link in links:
                if link.cost + PRICES.rare_link == cost:
                    absent = ~np.isin(_keys(universe.pairs), _keys(link.ends))
                    yield LinkFeature(cost, universe.pairs.where(absent), partial(_absent, link.phrase))
        for link in self.stated:
            for test in self._tests:
                if link.cost + test.cost == cost:
                    yield LinkFeature(cost, link.ends.where(test.holds(link.ends)), _both(link.phrase, test.phrase))
        for one, other in combinations(self.stated, 2):
            naming = 0 if one.name == other.name else choice(len(universe.links))
            if one.cost + PRICES.rare_link + naming == cost:
                keys, others = _keys(one.ends), _keys(other.ends)
                yield LinkFeature(cost, one.ends.where(np.isin(keys, others)), _both(one.phrase, other.phrase))
                keys = np.union1d(keys, others)
                ends = universe.pairs_of(keys >> 32, keys & 0xFFFFFFFF)
                yield LinkFeature(cost, ends, partial(_either, one.phrase, other.phrase))

    @cached_property
    def _tests(self) -> list[_PairTest]:
        attributes = self.universe.attributes
        cost = PRICES.comparison + choice(len(attributes)) + 1
        tests = [test for attribute in attributes for test in self._comparisons(attribute, cost)]
        for one, other in permutations(attributes, 2):
            if one.scale == other.scale and one.scale in ("number", "date"):
                tests += [_compared(one, sign, other, 2 * cost, needs_link=True) for sign in (">", "<=", "<", ">=")]
        return tests

    def _comparisons(self, attribute: Attribute, cost: int) -> Iterator[_PairTest]:
        yield _compared(attribute, "=", attribute, cost)
        yield _compared(attribute, "!=", attribute, cost + 1)
        if attribute.is_ordered:
            yield from (_compared(attribute, sign, attribute, cost + 1) for sign in (">", "<"))
            yield from (_compared(attribute, sign, attribute, cost + 2, needs_link=True) for sign in (">=", "<="))
        if attribute.scale in ("number", "date"):
            yield _next(attribute, cost + 2)
            if self.universe.pair_count <= MAX_PAIRS:
                yield from self._distances(
                    attribute, cost + (PRICES.threshold + 1 if attribute.scale == "number" else PRICES.difference)
                )

    def _distances(self, attribute: Attribute, cost: int) -> Iterator[_PairTest]:
        """That two values are near each other, or far apart. The distances that are tried grow geometrically."""
        pairs = self.universe.pairs
        shown = values_of(np.abs(_differences(attribute, pairs.where(self.universe.is_shown[pairs.owners]))))
        places = distinct(np.geomspace(1, len(shown) - 1, _MAX_DISTANCES).astype(int)) if len(shown) > 2 else NO_INTS
        for gap in shown[places].tolist():
            yield _apart(attribute, Bound("<=", gap, shown, is_number=True), cost)
            yield _apart(attribute, Bound(">=", gap, shown, is_number=True), cost + 1)._replace(needs_link=True)


def _keys(ends: Groups) -> np.ndarray:
    return ends.owners << 32 | ends.members


def _stated(name: str) -> LinkPhrase:
    return lambda first, second, names: (Link(name, (first, second)),)


def _chain(name: str) -> LinkPhrase:
    return lambda first, second, names: (quantifiers.chain(name, first, second),)


def _both(one: LinkPhrase, other: LinkPhrase) -> LinkPhrase:
    """The first is a stated link, whose two ends need not be said to differ."""

    def phrase(first: Variable, second: Variable, names: Names) -> Conditions:
        both = (*one(first, second, names), *other(first, second, names))
        return tuple(it for it in both if it != Comparison(first, "!=", second))

    return phrase


def _either(one: LinkPhrase, other: LinkPhrase, first: Variable, second: Variable, names: Names) -> Conditions:
    return (OneOf((one(first, second, names), other(first, second, names))),)


def _absent(link: LinkPhrase, first: Variable, second: Variable, names: Names) -> Conditions:
    return Comparison(first, "!=", second), Not(link(first, second, names))


def _compared(one: Attribute, sign: Sign, other: Attribute, cost: int, needs_link: bool = False) -> _PairTest:
    def holds(pairs: Groups) -> Mask:
        return compared(one.amounts[pairs.owners], sign, other.amounts[pairs.members])

    def phrase(first: Variable, second: Variable, names: Names) -> Conditions:
        own = names.value(one.name)
        if sign == "=":
            return value_of(first, one.name, own), value_of(second, other.name, own), Comparison(first, "!=", second)
        theirs = names.value(other.name)
        return value_of(first, one.name, own), value_of(second, other.name, theirs), Comparison(own, sign, theirs)

    return _PairTest(cost, holds, phrase, needs_link)


def _differences(attribute: Attribute, pairs: Groups) -> Floats:
    return (attribute.amounts[pairs.members] - attribute.amounts[pairs.owners]).round(DECIMALS)


def _next(attribute: Attribute, cost: int) -> _PairTest:
    def phrase(first: Variable, second: Variable, names: Names) -> Conditions:
        lookups, difference = _difference(attribute, first, second, names)
        return (*lookups, Comparison(difference, "=", 1))

    return _PairTest(cost, lambda pairs: _differences(attribute, pairs) == 1, phrase)


def _apart(attribute: Attribute, bound: Bound, cost: int) -> _PairTest:
    def phrase(first: Variable, second: Variable, names: Names) -> Conditions:
        lookups, difference = _difference(attribute, first, second, names)
        sign, amount, *_ = names.bound(bound)
        return (*lookups, Comparison(first, "!=", second), Comparison(absolute(difference), sign, plain(amount)))

    return _PairTest(
        cost, lambda pairs: compared(np.abs(_differences(attribute, pairs)), bound.sign, bound.amount), phrase
    )


def _difference(attribute: Attribute, first: Variable, second: Variable, names: Names) -> tuple[Conditions, Arithmetic]:
    own, theirs = names.value(attribute.name), names.value(attribute.name)
    return (value_of(first, attribute.name, own), value_of(second, attribute.name, theirs)), Arithmetic(
        theirs, "-", own
    )
